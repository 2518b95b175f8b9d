/* The files that llama-server's own flags name: adapters, projectors, templates and grammars. */
#ifndef LLAMA_SERVER_FILES_H
#define LLAMA_SERVER_FILES_H

#include "llama/engine.h"

typedef struct named_files {
    bfw_value *words;  /* the flags, with each file that was found as the job must name it */
    bfw_value *found;  /* absolute paths on this machine */
    bfw_value *unseen; /* as they were given; they may be inside a container */
} named_files;

named_files files_find(const llama_engine *build, const bfw_value *words);

/* From describe. A change of any of them makes the stored results stale. */
int32_t files_fingerprint(const llama_engine *build, const bfw_value *words);

#endif
