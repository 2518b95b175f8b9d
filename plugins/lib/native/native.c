#include "native.h"

#include "kit/kit.h"
#include "llama/hardware.h"
#include "llama/libraries.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Absolute, so that it means the same whatever the case's `cwd`. */
static const char *program_path(const bfw_host *host, const char *program)
{
    const char *directory = text_at(host, host->params, "bin_dir");
    if (!directory || !*directory)
        return program;
    const char *here = *directory == '/' ? NULL : getcwd(host->alloc(PATH_MAX), PATH_MAX);
    return here ? host->format("%s/%s/%s", here, directory, program)
                : host->format("%s/%s", directory, program);
}

static int32_t fingerprint_backends(const bfw_host *host, const char *directory)
{
    return libraries_fingerprint(host, "backend", directory, "libggml-*.so");
}

/* ggml loads backends at run time: from where packages put them, from beside the program, from the
 * working directory, and the one that GGML_BACKEND_PATH names. */
static int32_t fingerprint_loadable(const bfw_host *host, const char *program)
{
    static const char *const places[] = {"/../lib/ggml", "/../libexec", ""};
    const char *real = realpath(program, host->alloc(PATH_MAX));
    const char *cwd = text_at(host, host->params, "cwd");
    const char *extra = text_at(host, host->get(host->context, "env"), "GGML_BACKEND_PATH");
    int32_t status = BFW_OK;
    for (size_t i = 0; real && status == BFW_OK && i < sizeof places / sizeof *places; i++)
        status = fingerprint_backends(
            host, host->format("%.*s%s", (int)(strrchr(real, '/') - real), real, places[i]));
    if (status == BFW_OK)
        status = fingerprint_backends(host, cwd ? cwd : ".");
    if (status == BFW_OK && extra && access(extra, R_OK) == 0)
        status = host->fingerprint_file(host, "GGML_BACKEND_PATH", extra, BFW_BY_CONTENT);
    return status;
}

static int32_t describe(const bfw_host *host, const char *program, const char **engine)
{
    const char *path = program_path(host, program), *found = NULL;
    int32_t status = host->fingerprint_program(host, (const char *const[]){path, NULL}, &found);
    if (status == BFW_FAILED && !found)
        return host->stop(host, status,
                          host->format("cannot run %s; install llama.cpp, or set bin_dir to where "
                                       "its programs are",
                                       path));
    if (status != BFW_OK)
        return status;
    /* The libraries that it gets may be another build's. */
    const char *libraries = text_at(host, host->get(host->context, "env"), "LD_LIBRARY_PATH");
    *engine = host->format("%s %s", found, libraries ? libraries : "");
    return fingerprint_loadable(host, found);
}

static const char *const *command(const bfw_host *host, const llama_job *job)
{
    bfw_value *words = host->new_list();
    words_add(host, words, program_path(host, job->program), NULL);
    words_extend(host, words, job->args);
    return host->words(words);
}

static int32_t start(const bfw_host *host, const llama_job *job, const bfw_process **out)
{
    int64_t kills = hardware_oom_kills();
    int32_t status = host->exec(host,
                                &(bfw_command){.size = sizeof(bfw_command),
                                               .argv = command(host, job),
                                               .env = job->env,
                                               .flags = job->measured ? 0 : BFW_UNMEASURED,
                                               .timeout_s = job->timeout_s,
                                               .on_line = job->on_line,
                                               .user = job->user},
                                out);
    if (status == BFW_FAILED && (*out)->signal == SIGKILL && hardware_oom_kills() > kills)
        return host->stop(host, BFW_OOM, "out of memory (the system killed it)");
    return status;
}

const llama_launcher native_launcher = {.describe = describe, .command = command, .start = start};
