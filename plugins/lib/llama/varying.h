/* The one flag whose repeated values, as in "-t 1,2,2,1", let cases take turns in a process. */
#ifndef LLAMA_VARYING_H
#define LLAMA_VARYING_H

#include "flags.h"

bool varying_needs_no_reload(const flag *varied);

/* From prepare: derives `defaults`, for a build in which cases may take turns. */
void varying_prepare(const bfw_host *host, const bfw_value *help);

/* For prepared `cases`, each {params, context}. NULL unless they can share a process. */
const flag *varying_flag(const bfw_host *host, const bfw_value *cases);

/* A case's value of that flag as flags.h spells it, which may be the build's default. */
const char *varying_value(const bfw_host *host, const bfw_value *one, const flag *varied);

/* `args`, which are one case's, with the flag's value for each turn in place of its own. */
const char *const *varying_args(const bfw_host *host, const char *const *args,
                                const bfw_value *cases, const bfw_value *order, const flag *varied);

#endif
