/* A llama-server line, sorted by who deals with each flag. */
#ifndef LLAMA_SERVER_ARGS_H
#define LLAMA_SERVER_ARGS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Each list holds words, in the order in which they were given. */
typedef struct sorted_args {
    bfw_value *shared; /* for flags_parse(), since llama-bench or the fitter has them too */
    bfw_value *own;    /* llama-server's alone, passed on as they are */
    bfw_value *aside;  /* its address and its log, which are bfw's to choose while it measures */
    const char *draft; /* from -md or -hfd, as for the parameter; or NULL */
} sorted_args;

/* Returns NULL, or what is wrong. */
const char *args_sort(const bfw_host *host, const bfw_value *args, sorted_args *out);

/* Whether one of `words` is a flag among `spellings`, which is a regular expression. */
bool args_have(const bfw_host *host, const bfw_value *words, const char *spellings);

#endif
