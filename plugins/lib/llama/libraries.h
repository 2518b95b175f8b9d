/* The shared libraries of a llama.cpp build, as parts of a fingerprint. */
#ifndef LLAMA_LIBRARIES_H
#define LLAMA_LIBRARIES_H

#include <bfw/plugin.h>

/* Adds each readable file of `directory` whose name matches the shell's `pattern`, as the part
 * "KIND NAME". A directory that is missing has none. */
int32_t libraries_fingerprint(const bfw_host *host, const char *kind, const char *directory,
                              const char *pattern);

#endif
