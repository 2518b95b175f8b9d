/* Running any program: the parameters and hooks of `command`, which `custom-engine` extends. */
#ifndef PROGRAM_PROGRAM_H
#define PROGRAM_PROGRAM_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* The rows of a runner's metric table that program_run() fills in. */
// clang-format off
#define PROGRAM_METRICS                                                                            \
    {"wall_s", "s", BFW_LOWER, "time from start to exit"},                                         \
    {"cpu_s", "s", BFW_LOWER, "user and system time"},                                             \
    {"max_rss_bytes", "B", BFW_LOWER, "peak resident memory"}
// clang-format on

/* A status with its reason. */
typedef struct {
    int32_t status;
    const char *why;
} program_finding;

/* A runner's own knowledge of its engine's output. */
typedef struct {
    void *state;
    /* What the host returns here is released after each line, unless an older value holds it. */
    void (*line)(void *state, int32_t stream, const char *line);
    /* What the output says of the run. BFW_FAILED means that it holds no result. */
    program_finding (*judge)(void *state, const bfw_process *);
    /* Emits the result, if there is one. */
    int32_t (*record)(void *state);
} program_reader;

extern const bfw_param program_params[];
extern const char *const program_inherit[];

/* `own` is the runner's metric table, whose names the user's metrics may not take. */
int32_t program_check(const bfw_host *, const bfw_metric *own);
int32_t program_describe(const bfw_host *);
/* `reader` may be NULL. */
int32_t program_run(const bfw_host *, const program_reader *reader);

#endif
