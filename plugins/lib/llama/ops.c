#include "ops.h"

#include "hardware.h"
#include "kit/kit.h"
#include "libraries.h"
#include "llama-rows/record.h"
#include "log.h"

#include <string.h>
#include <unistd.h>

static const char PROGRAM[] = "test-backend-ops";

static bool is_for_gpu(const request *asked)
{
    return asked->offload ? asked->offload != OFFLOAD_NONE : asked->gpus != NULL;
}

/* Without -b the program tests every device except the CPU, and so on most machines none. */
static const char *choose_device(const llama_engine *build, const hardware *have)
{
    if (have->listed.seen.count == 1)
        return have->listed.seen.at->id;
    bool has_gpu = (have->listed.told ? have->listed.seen : have->detected).count;
    if (build->request->offload == OFFLOAD_NONE || (!has_gpu && !is_for_gpu(build->request)))
        return "CPU";
    return NULL;
}

static int32_t make_args(const llama_engine *build, hardware *have, bfw_value **args)
{
    const bfw_host *host = build->host;
    const bfw_value *given = host->get(host->params, "args"), *usage = NULL;
    int32_t status = hardware_read(build, have);
    if (status == BFW_OK && is_for_gpu(build->request))
        status = hardware_require_gpu(build, have);
    if (status == BFW_OK && build->id)
        status = engine_ask(build, PROGRAM, (const char *const[]){"--help", NULL}, &usage);
    if (status != BFW_OK)
        return status;
    *args = host->new_list();
    words_extend(host, *args, (const char *const[]){"perf", "-o", build->request->ops, NULL});
    const char *chosen = choose_device(build, have), *help = text_at(host, usage, "out");
    if (chosen && !words_have(host, given, "-b"))
        words_add(host, *args, "-b", chosen);
    /* SQL has more digits than the console. */
    if (!help || strstr(help, "--output"))
        words_add(host, *args, "--output", "sql");
    words_extend(host, *args, host->words(given));
    return BFW_OK;
}

static int32_t fingerprint_tests(const bfw_host *host)
{
    const char *cwd = text_at(host, host->params, "cwd"), *path = NULL;
    for (const char *const *word = host->words(host->get(host->params, "args")); *word; word += 2)
        if (text_is(*word, "--test-file"))
            path = cwd && *word[1] != '/' ? host->format("%s/%s", cwd, word[1]) : word[1];
    if (path && access(path, F_OK) != 0) /* as in a container */
        host->warn(host, host->format("args names %s, which is not on this machine, so bfw would "
                                      "not notice a change of it",
                                      path));
    return path ? libraries_fingerprint_file(host, "test file", path) : BFW_OK;
}

int32_t ops_describe(const llama_engine *build)
{
    hardware have;
    bfw_value *args;
    int32_t status = make_args(build, &have, &args);
    if (status != BFW_OK)
        return status;
    llama_job job = engine_job(build, PROGRAM, args);
    job.measured = true;
    build->host->show_command(build->host, build->launcher->command(build->host, &job));
    return build->id ? fingerprint_tests(build->host) : engine_pending(build);
}

int32_t ops_prepare(const llama_engine *build)
{
    hardware have;
    bfw_value *args;
    int32_t status = make_args(build, &have, &args);
    if (status != BFW_OK)
        return status;
    const char *fault = is_for_gpu(build->request) ? hardware_fallback(&have) : NULL;
    if (fault)
        return build->host->stop(build->host, BFW_INVALID, fault);
    build->host->derive(build->host, "args", args);
    return BFW_OK;
}

typedef struct ops_run_state {
    llama_ops_reader reader;
    log_reader log;
    const char *unreadable;
} ops_run_state;

static void read_line(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    ops_run_state *run = user;
    if (stream == BFW_STDERR) {
        log_read(host, &run->log, line);
        return;
    }
    const char *fault = llama_ops_line(host, &run->reader, line);
    if (fault && !run->unreadable)
        run->unreadable = host->format("a result of %s is unusable: %s", PROGRAM, fault);
}

/* A filter that matches nothing is no error to the program. */
static const char *operation_without_result(const llama_engine *build, const bfw_process *process)
{
    const bfw_host *host = build->host;
    const char *ops = build->request->ops;
    if (process->truncated || strchr(ops, '('))
        return NULL;
    for (const char *const *op = host->words(words_split(host, ops, ",")); *op; op++)
        if (!strstr(process->out, host->format("'%s'", *op)) &&
            !strstr(process->out, host->format(" %s(", *op)))
            return *op;
    return NULL;
}

int32_t ops_run(const llama_engine *build)
{
    const bfw_host *host = build->host;
    ops_run_state run = {0};
    llama_job job = engine_job(build, PROGRAM, case_derived(host, "args"));
    job.measured = true;
    job.on_line = read_line;
    job.user = &run;
    const bfw_process *process;
    int32_t status = engine_run(build, &job, &process);
    if (status == BFW_CANCELLED || status == BFW_OOM)
        return status;
    if (status != BFW_OK)
        return host->stop(host, status == BFW_FAILED && run.log.out_of_memory ? BFW_OOM : status,
                          log_ending(host, PROGRAM, process));
    if (run.unreadable)
        return host->stop(host, BFW_FAILED, run.unreadable);
    if (!run.reader.records && run.reader.unsupported)
        return host->stop(host, BFW_SKIPPED,
                          host->format("this backend supports no case of %s", build->request->ops));
    const char *absent =
        run.reader.records ? operation_without_result(build, process) : build->request->ops;
    if (absent)
        return host->stop(host, BFW_FAILED,
                          host->format("no measurements: %s has no case of %s here; check the name "
                                       "(--list-ops), and -p and -b in args",
                                       PROGRAM, absent));
    if (run.reader.unsupported)
        host->warn(host, host->format("the backend does not support %zu of the cases",
                                      run.reader.unsupported));
    return BFW_OK;
}
