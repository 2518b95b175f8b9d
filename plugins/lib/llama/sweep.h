/* The tests that a set of flags asks llama-bench for, and which of them a row answers. */
#ifndef LLAMA_SWEEP_H
#define LLAMA_SWEEP_H

#include "llama-rows/label.h"

#include <bfw/plugin.h>

/* How many there are. */
double sweep_size(const bfw_host *host, const bfw_value *flags);

/* The context that the largest of them needs. */
int64_t sweep_context(const bfw_host *host, const bfw_value *flags);

/* Sets -d to the powers of two from 4096, and then the deepest that `context` has room for. */
void sweep_fill_context(const bfw_host *host, bfw_value *flags, int64_t context);

/* Puts -d in rising order, so that a test that is too deep costs no shallower one. */
void sweep_sort_depths(const bfw_host *host, bfw_value *flags);

/* The tests, whatever other flags sweep, followed by one without tokens. */
const test_label *sweep_tests(const bfw_host *host, const bfw_value *flags);

/* Their names: "tg128@d4096", or "tg128 n_threads=2" where other flags sweep. */
bfw_value *sweep_names(const bfw_host *host, const bfw_value *flags);

typedef struct sweep_answer {
    const char *name;
    bfw_value *labels; /* the row's value of each swept flag */
    const char *fault; /* where the row differs from the flags, or NULL */
} sweep_answer;

/* Here "-m" holds the models' names, and so does the row's `model`. */
sweep_answer sweep_identify(const bfw_host *host, const bfw_value *flags, const bfw_value *row);

#endif
