/* What a GPU case's log must show, if the backend can do all that the model needs. */
#ifndef LLAMA_EXPECTED_H
#define LLAMA_EXPECTED_H

#include "log.h"
#include "models/shape.h"

/* For every test that `flags` send to a GPU; NULL where it is not known, and nothing is judged. */
const bfw_value *expected_of(const bfw_host *host, const model_shape *shape,
                             const bfw_value *flags);

/* Returns NULL, or how far the test `name` fell short. Unless the case is `for_gpu`, only warns. */
const char *expected_judge_weights(const bfw_host *host, const bfw_value *expected,
                                   const char *name, const bfw_value *buffers, bool for_gpu);

/* Warns of attention on the CPU, in a run that used so many `devices`. */
void expected_judge_attention(const bfw_host *host, const bfw_value *expected,
                              const log_reader *log, size_t devices);

#endif
