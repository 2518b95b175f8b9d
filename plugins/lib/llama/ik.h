/* ik_llama.cpp, a fork whose llama-bench says some things in its own way. */
#ifndef LLAMA_IK_H
#define LLAMA_IK_H

#include <bfw/plugin.h>

/* If `help` (see spell.h) is that fork's, takes out of `flags` what it spells differently, and
 * appends its words for that. Returns NULL, or names what it cannot honour. */
const char *ik_spell(const bfw_host *host, const bfw_value *help, bfw_value *flags,
                     bfw_value *words);

#endif
