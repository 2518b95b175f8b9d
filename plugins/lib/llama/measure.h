/* One run of llama-bench: records its rows as they come, and judges them against the request. */
#ifndef LLAMA_MEASURE_H
#define LLAMA_MEASURE_H

#include "engine.h"
#include "log.h"
#include "spans.h"

/* Runs what bench_prepare() derived. */
int32_t measure_run(const llama_engine *build);

/* The rest is the steps of that, for a process that holds several runs. */

typedef struct measuring {
    const bfw_value *derived, *flags;
    const bfw_value *expected;                 /* the names of the tests */
    size_t tests_before;                       /* of earlier runs in the same process */
    bfw_value *arrived;                        /* the names of the rows so far */
    bfw_value *rows;                           /* from name to row, in the order of the tests */
    const char *mismatch, *unreadable, *stray; /* the first of each */
    bfw_value *lines;    /* of a row that is printed over several; NULL between rows */
    bfw_value *arrivals; /* {row, labels, name, time} for each row */
    span_reader spans;
    log_reader log;
} measuring;

/* Call it just before the process starts. */
measuring measure_open(const bfw_host *host);

/* The prepared job, with its --progress lines turned on. */
llama_job measure_job(const llama_engine *build);

/* An on_line, whose `user` is a measuring. */
void measure_read(const bfw_host *host, void *user, int32_t stream, const char *line);

/* Records the rows, and gives the run's status. `process` is read unless `status` is BFW_OK. */
int32_t measure_close(const llama_engine *build, measuring *run, int32_t status,
                      const bfw_process *process);

#endif
