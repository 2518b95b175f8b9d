/* A placed case as the words of llama-server, in the spelling of the build at hand. */
#ifndef LLAMA_SERVER_LINE_H
#define LLAMA_SERVER_LINE_H

#include "llama/setup.h"

/* As stages_speller. The address is left to each run. */
const char *line_spell(const setup *self, llama_job *job);

/* The words with which a user would serve as this case does. */
const bfw_value *line_for_user(const setup *self);

#endif
