/*
 * What the llama.cpp runners differ in: how a program is started and how it sees files.
 * Everything else is in runner.h.
 */
#ifndef LLAMA_LAUNCHER_H
#define LLAMA_LAUNCHER_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Exit codes from the first up are the launcher's, or a signal's, and not the program's. */
enum { LLAMA_EXIT_NOT_STARTED = 125, LLAMA_EXIT_NOT_FOUND = 127 };

/* One start of a program of llama.cpp. No list is NULL. */
typedef struct llama_job {
    const char *program;      /* "llama-bench", to be found in the parameter `bin_dir` */
    const char *const *args;  /* the files in them are spelt as path() gave them */
    const char *const *env;   /* "K=V", over the case's environment; `gpus` is applied here */
    const char *const *reads; /* absolute host paths of the files that it reads; may be symlinks */
    const char *writes;       /* an existing host directory that it writes to, or NULL */
    bool measured;            /* the run itself, and not a probe, a fit or a conversion */
    bool needs_gpu;           /* false where it needs no GPU: `offload = "none"`, a conversion */
    bool listens;             /* a server, which must be within reach at 127.0.0.1 */
    int port;                 /* where it listens, if it is isolated(); else 0 */
    double timeout_s;         /* as in bfw_command, like the next two */
    void (*on_line)(const bfw_host *, void *user, int32_t stream, const char *line);
    void *user;
} llama_job;

typedef struct llama_launcher {
    /* Optional. Checks the launcher's own parameters. */
    int32_t (*check)(const bfw_host *);

    /* From describe: gives the engine's part of the fingerprint, for a case that runs `program`.
     * BFW_PENDING while the engine is still to be built or pulled; no job is started then.
     * Otherwise sets *engine to a text that is equal only for the same programs, under which what
     * they say of themselves is remembered. Called for every case, so it must be quick. */
    int32_t (*describe)(const bfw_host *, const char *program, const char **engine);

    /* Optional. From prepare, before anything else: fetches the engine. Sets *engine as above. */
    int32_t (*prepare)(const bfw_host *, const char **engine);

    /* Optional. How a job names `file`, one of its `reads` or a file in its `writes`. The files of
     * one directory must stay together, under their own names. Default: as the host does. */
    const char *(*path)(const bfw_host *, const char *file);

    /* The command that starts the job, as a user would type it. Works while BFW_PENDING too. */
    const char *const *(*command)(const bfw_host *, const llama_job *);

    /* What the host must start, in the foreground or the background, for the job to run once. The
     * exit code is 127 where there is no such program. */
    bfw_command (*launch)(const bfw_host *, const llama_job *);

    /* Looks at a job that failed, and returns its status: BFW_OOM where a memory limit killed it.
     * `starved` tells that the kernel killed some process for want of memory meanwhile. Where the
     * launcher itself failed, *process becomes one whose last words say why. BFW_PENDING: it has
     * another way to start the program, which it takes from now on. */
    int32_t (*explain)(const bfw_host *, const llama_job *, bool starved,
                       const bfw_process **process);

    /* Optional. Whether a job has a network of its own, so that only its `port` can be reached. */
    bool (*isolated)(const bfw_host *);
} llama_launcher;

#endif
