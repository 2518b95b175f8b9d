/* Flags (see flags.h) as the words that each program of llama.cpp takes. */
#ifndef LLAMA_SPELL_H
#define LLAMA_SPELL_H

#include <bfw/plugin.h>
#include <stdbool.h>

/*
 * `help` is from engine_flags(), or NULL before the build exists.
 */

/* Replaces flags that the build lacks by older ones of the same effect. */
void spell_adapt(const bfw_host *host, const bfw_value *help, bfw_value *flags);

/* Appends llama-bench's words. Returns NULL, or names what the build cannot honour. */
const char *spell_bench(const bfw_host *host, const bfw_value *help, const bfw_value *asked,
                        bfw_value *words);

/* Whether -fa takes no value, as in the first builds of all programs but llama-bench. */
bool spell_has_bare_attention(const bfw_host *host, const bfw_value *help);

/* Appends the words for FLAG_SERVER or FLAG_FITTER, which parse their flags alike. */
void spell_common(const bfw_host *host, const bfw_value *help, const bfw_value *flags,
                  unsigned taker, bfw_value *words);

#endif
