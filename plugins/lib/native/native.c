#include "native.h"

#include "kit/kit.h"
#include "llama/engine.h"
#include "llama/libraries.h"
#include "llama/runner.h"
#include "models/disk.h"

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

/* Each directory once, since lib64 may be a link to lib. */
static bfw_value *packaged_places(const bfw_host *host, const char *bin)
{
    static const char *const patterns[] = {"/../lib*/ggml", "/../lib*/ggml/backends*",
                                           "/../lib*/*-linux-*/ggml",
                                           "/../lib*/*-linux-*/ggml/backends*", "/../libexec"};
    bfw_value *places = host->new_list();
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        for (const char *const *at = host->words(disk_glob(host, bin, patterns[i])); *at; at++) {
            const char *real = realpath(*at, host->alloc(PATH_MAX));
            words_add_once(host, places, real ? real : *at);
        }
    }
    return places;
}

/* ggml loads backends at run time: from where packages put them, from beside the program, from the
 * working directory, and the one that GGML_BACKEND_PATH names. */
static int32_t fingerprint_loadable(const bfw_host *host, const char *program)
{
    const char *real = realpath(program, host->alloc(PATH_MAX));
    const char *cwd = text_at(host, host->params, "cwd");
    const char *extra = text_at(host, host->get(host->context, "env"), "GGML_BACKEND_PATH");
    int32_t status = BFW_OK;
    const char *bin = disk_parent(host, real ? real : program);
    bfw_value *places = packaged_places(host, bin);
    words_add(host, places, bin, cwd ? cwd : ".");
    for (const char *const *place = host->words(places); *place && status == BFW_OK; place++)
        status = libraries_fingerprint(host, "backend", *place, "libggml-*.so");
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
