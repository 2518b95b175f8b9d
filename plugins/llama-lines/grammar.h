/* Which flags of a llama-bench or llama-server line have several values. */
#ifndef LLAMA_LINES_GRAMMAR_H
#define LLAMA_LINES_GRAMMAR_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Gives `settings`, in the order of the line, a list of choices for each flag, under its name in
 * llama/flags.h. A choice is a list of words, spelt as the user did. Returns NULL, or what is
 * wrong; the runner checks the rest. */
const char *grammar_read(const bfw_host *host, const char *const *words, bool serves,
                         bfw_value *settings);

#endif
