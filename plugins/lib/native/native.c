#include "native.h"

#include "kit/kit.h"
#include "llama/engine.h"
#include "llama/libraries.h"
#include "llama/runner.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Besides the usual: where this machine keeps its drivers, which means nothing in a container. */
const char *const native_inherit[] = {LLAMA_INHERIT,         "VK_ICD_FILENAMES", "VK_DRIVER_FILES",
                                      "VK_ADD_DRIVER_FILES", "OCL_ICD_*",        "ROCM_PATH",
                                      "ROCBLAS_*",           "HIPBLASLT_*",      NULL};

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

static bool is_installed(const bfw_host *host, const char *path)
{
    if (strchr(path, '/'))
        return access(path, X_OK) == 0;
    EACH_ITEM (directory,
               words_split(host, text_at(host, host->get(host->context, "env"), "PATH"), ":"))
        if (access(host->format("%s/%s", host->text(directory), path), X_OK) == 0)
            return true;
    return false;
}

/* llama.cpp's installer provides one program, in which llama-bench is `llama bench`. */
static bfw_value *program_words(const bfw_host *host, const char *program)
{
    const char *own = program_path(host, program), *single = program_path(host, "llama");
    const char *verb = engine_verb(program);
    bfw_value *words = host->new_list();
    if (verb && !is_installed(host, own) && is_installed(host, single))
        words_add(host, words, single, verb);
    else
        words_add(host, words, own, NULL);
    return words;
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
    for (size_t i = 0; real && status == BFW_OK && i < LENGTH(places); i++)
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
    const char *path = host->words(program_words(host, program))[0], *found = NULL;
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
    bfw_value *words = program_words(host, job->program);
    words_extend(host, words, job->args);
    return host->words(words);
}

static bfw_command launch(const bfw_host *host, const llama_job *job)
{
    return (bfw_command){.size = sizeof(bfw_command),
                         .argv = command(host, job),
                         .env = job->env,
                         .flags = job->measured ? 0 : BFW_UNMEASURED,
                         .timeout_s = job->timeout_s,
                         .on_line = job->on_line,
                         .user = job->user};
}

static int32_t explain(const bfw_host *host, const llama_job *job, bool starved,
                       const bfw_process **process)
{
    (void)job;
    if (starved && (*process)->signal == SIGKILL)
        return host->stop(host, BFW_OOM, "out of memory (the system killed it)");
    return BFW_FAILED;
}

const llama_launcher native_launcher = {
    .describe = describe, .command = command, .launch = launch, .explain = explain};
