/* The shared libraries of a llama.cpp build, as parts of a fingerprint. */
#ifndef LLAMA_LIBRARIES_H
#define LLAMA_LIBRARIES_H

#include <bfw/plugin.h>

/* Adds one file. A container may read what the user cannot, and that counts by size and time. A
 * link that leads nowhere on this machine counts by the name of its target. */
int32_t libraries_fingerprint_file(const bfw_host *host, const char *part, const char *path);

/* Adds each file of `directory` whose name matches the shell's `pattern`, as the part
 * "KIND NAME". A directory that is missing has none. */
int32_t libraries_fingerprint(const bfw_host *host, const char *kind, const char *directory,
                              const char *pattern);

#endif
