/* The hooks and tables that the llama-server runners share. Link the target llama-serving. */
#ifndef LLAMA_SERVER_RUNNER_H
#define LLAMA_SERVER_RUNNER_H

#include "llama/runner.h"
#include "serving/serving.h"

/* Changing it makes the stored results of both runners stale. */
#define SERVER_RUNNER_VERSION "1"

/* clang-format off */
#define SERVER_PARAMS                                                                              \
    LLAMA_SHARED_PARAMS,                                                                           \
    {"draft", BFW_STRING, BFW_PATH, NULL, "a small model that drafts for it, or none"},            \
    {"context", BFW_INT, 0, NULL, "of all slots together; by default, what the load needs"},       \
    SERVING_PARAMS
/* clang-format on */

extern const bfw_metric server_metrics[];

int32_t server_check(const bfw_host *host, const llama_launcher *launcher);
int32_t server_describe(const bfw_host *host, const llama_launcher *launcher);
int32_t server_prepare(const bfw_host *host, const llama_launcher *launcher);
int32_t server_run(const bfw_host *host, const llama_launcher *launcher);

#endif
