/* Rounds in one llama-bench process: the hooks of BFW_EXT_TURNS. */
#ifndef LLAMA_TURNS_H
#define LLAMA_TURNS_H

#include "launcher.h"

int32_t turns_can_share(const bfw_host *host, const bfw_value *cases);

int32_t turns_run(const bfw_host *host, const llama_launcher *launcher, const bfw_value *cases,
                  const bfw_value *order, bfw_end_turn end_turn);

#endif
