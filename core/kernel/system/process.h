/* The one place where commands are started. Each runs under this process's keeper. */
#ifndef SYSTEM_PROCESS_H
#define SYSTEM_PROCESS_H

#include "base/failure.h"
#include "base/value.h"
#include "system/capture.h"

#include <sys/types.h>

typedef struct process_request {
    const char *const *argv;
    const json_t *variables; /* the whole environment as a map; NULL for bfw's own */
    const char *directory;
    const char *const *cleanup;
    double timeout_s;
    line_handler on_line;
    void *user;
} process_request;

typedef struct process_result {
    int status;   /* BFW_OK, BFW_FAILED, BFW_TIMEOUT or BFW_CANCELLED */
    char *reason; /* unless BFW_OK */
    char *out, *err;
    int exit_code, signal;
    bool truncated;
    bool left_work; /* something that it had started was still running, and was killed */
    double wall_s, user_s, system_s;
    int64_t max_rss_bytes;
} process_result;

/* Returns once the command, all that it started and its cleanup have ended. */
process_result process_run(const process_request *request);
void process_result_free(process_result *result);
#define AUTO_PROCESS CLEANUP(process_result_free)

/* The same in steps, for work beside a command. What the request points to must last. */
typedef struct process process;
process *process_start(const process_request *request);
/* Takes in output, waiting up to `wait_s` for some. False once the command has ended. */
bool process_poll(process *running, double wait_s);
/* Asks it to end, which is then no failure. */
void process_stop(process *running);
/* Waits for its end, and frees it. */
process_result process_finish(process *running);
/* The process of which the command and all that it starts are descendants; 0 if it never began. */
pid_t process_keeper(const process *running);
/* What it has printed since the last call. */
char *process_new_output(process *running, int stream);

/* The output of a helper that exits 0, without trailing newlines; else NULL. */
char *process_output(const char *const *argv, double timeout_s, failure *why);
/* The same, of a process that has run. */
char *process_answer(const process_result *result, failure *why);

/* Where the shell would find `name` with this PATH; NULL if nowhere. A relative path starts at
 * the current directory, or failing that at `directory`. */
char *process_find(const char *name, const char *search_path, const char *directory);

#endif
