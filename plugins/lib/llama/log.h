/* What llama.cpp's verbose log tells: where the work really ran, and why it ended. */
#ifndef LLAMA_LOG_H
#define LLAMA_LOG_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Starts zeroed. */
typedef struct log_reader {
    /* For each test so far, a map from device to {model_bytes, kv_bytes, compute_bytes, ...}. */
    bfw_value *tests;
    const char *cause; /* the first complaint since a test was last set up */
    bool out_of_memory;
    bfw_value *names;       /* from a device to its description */
    bool attention_refused; /* a GPU cannot do flash attention, so "-fa auto" turned it off */
    unsigned refusals;      /* a bit for each flag that the system did not allow */
    /* The most parts into which a graph was cut, each on one device: for one token, and where the
     * log does not say for how many. */
    int64_t token_splits, splits;

    bfw_value *weights, *current; /* of the loaded model, and of the test being set up */
    bool loading, reserved;       /* the last buffer was a model's, or a compute buffer */
} log_reader;

/* Takes the next line of standard error. */
void log_read(const bfw_host *host, log_reader *log, const char *line);

/* Reads a whole log. */
log_reader log_read_all(const bfw_host *host, const char *text);

/* The cause with its remedy, where one is known; NULL without a cause. */
const char *log_explain(const bfw_host *host, const log_reader *log);

void log_warn_of_refusals(const bfw_host *host, const log_reader *log);

/* How a process ended, and its last words. */
const char *log_ending(const bfw_host *host, const char *program, const bfw_process *process);

#endif
