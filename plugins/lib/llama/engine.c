#include "engine.h"

#include "flags.h"
#include "hardware.h"
#include "kit/kit.h"
#include "log.h"

#include <string.h>

/* A GPU runtime may compile its kernels when it first starts. */
enum { PROBE_TIMEOUT_S = 300 };

int32_t engine_identify(llama_engine *self)
{
    int32_t status = self->launcher->describe(self->host, self->request->program, &self->id);
    if (status != BFW_PENDING)
        return status;
    self->id = NULL;
    return BFW_OK;
}

int32_t engine_fetch(llama_engine *self)
{
    return self->launcher->prepare
               ? self->launcher->prepare(self->host, &self->id)
               : self->launcher->describe(self->host, self->request->program, &self->id);
}

int32_t engine_pending(const llama_engine *self)
{
    const bfw_host *host = self->host;
    const bfw_value *build = host->get(host->context, "build");
    bool unbuilt = build && !host->integer(host->get(build, "ready"));
    return host->stop(host, BFW_PENDING,
                      unbuilt ? "not built yet" : "llama.cpp is not fetched yet");
}

/* `gpus` counts among the devices that are visible already, as under a job scheduler. */
static const char *narrowed(const bfw_host *host, const bfw_value *gpus, const char *variable)
{
    const char *inherited = text_at(host, host->get(host->context, "case_env"), variable);
    if (!inherited)
        return words_join(host, gpus, ",");
    const bfw_value *visible = words_split(host, inherited, ", ");
    bfw_value *chosen = host->new_list();
    for (size_t i = 0; i < host->count(gpus); i++) {
        const bfw_value *device = host->at(visible, (size_t)host->integer(host->at(gpus, i)));
        if (device)
            host->push(chosen, device);
    }
    return words_join(host, chosen, ",");
}

void engine_select_gpus(const bfw_host *host, const bfw_value *gpus, bfw_value *env)
{
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                            "GGML_VK_VISIBLE_DEVICES"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        words_add(host, env,
                  host->format("%s=%s", variables[i], narrowed(host, gpus, variables[i])), NULL);
    words_add(host, env,
              host->format("ONEAPI_DEVICE_SELECTOR=level_zero:%s", words_join(host, gpus, ",")),
              NULL);
    /* CUDA would count from the fastest card, where nvidia-smi counts along the bus. */
    if (!host->get(host->get(host->context, "case_env"), "CUDA_DEVICE_ORDER"))
        words_add(host, env, "CUDA_DEVICE_ORDER=PCI_BUS_ID", NULL);
}

llama_job engine_job(const llama_engine *self, const char *program, const bfw_value *args)
{
    const bfw_host *host = self->host;
    bool needs_gpu = self->request->offload != OFFLOAD_NONE;
    bfw_value *env = host->new_list();
    /* Decimal points; and a crash must not attach gdb, which prints among the rows. */
    words_add(host, env, "LC_ALL=C", "GGML_NO_BACKTRACE=1");
    if (self->request->gpus && needs_gpu)
        engine_select_gpus(host, self->request->gpus, env);
    return (llama_job){.program = program,
                       .args = host->words(args),
                       .env = host->words(env),
                       .reads = host->words(NULL),
                       .needs_gpu = needs_gpu};
}

engine_launch engine_begin(const llama_engine *self, const llama_job *job)
{
    return (engine_launch){job, self->launcher->launch(self->host, job), hardware_oom_kills()};
}

int32_t engine_end(const llama_engine *self, const engine_launch *launch, int32_t status,
                   const bfw_process **process)
{
    if (status != BFW_FAILED)
        return status;
    bool starved = hardware_oom_kills() > launch->oom_kills;
    return self->launcher->explain(self->host, launch->job, starved, process);
}

int32_t engine_run(const llama_engine *self, const llama_job *job, const bfw_process **out)
{
    engine_launch launch = engine_begin(self, job);
    return engine_end(self, &launch, self->host->exec(self->host, &launch.command, out), out);
}

const char *engine_path(const llama_engine *self, const char *file)
{
    return self->launcher->path ? self->launcher->path(self->host, file) : file;
}

static int32_t ask(const llama_engine *self, const char *key, const char *program,
                   const char *const *args, const bfw_value **answer)
{
    const bfw_host *host = self->host;
    if (!(*answer = host->memo_get(host, key))) {
        const bfw_process *process;
        llama_job job = engine_job(self, program, NULL);
        job.args = args;
        job.timeout_s = PROBE_TIMEOUT_S;
        int32_t status = engine_run(self, &job, &process);
        if (status == BFW_CANCELLED)
            return status;
        bfw_value *said = host->new_map();
        host->put(said, "out", host->new_text(process->out));
        host->put(said, "err", host->new_text(process->err));
        host->put(said, "exit_code", host->new_integer(process->exit_code));
        if (status != BFW_OK &&
            (process->exit_code <= 0 || process->exit_code >= LLAMA_EXIT_NOT_STARTED))
            host->put(said, "fault", host->new_text(log_ending(host, program, process)));
        host->memo_put(host, key, *answer = said);
    }
    const char *fault = text_at(host, *answer, "fault");
    return fault ? host->stop(host, BFW_FAILED, fault) : BFW_OK;
}

int32_t engine_ask(const llama_engine *self, const char *program, const char *const *args,
                   const bfw_value **answer)
{
    const bfw_host *host = self->host;
    bfw_value *key = host->new_list();
    words_add(host, key, self->id, program);
    words_extend(host, key, args);
    words_extend(host, key, engine_job(self, program, NULL).env);
    host->push(key, host->new_bool(self->request->offload == OFFLOAD_NONE));
    host->push(key, host->get(host->context, "case_env"));
    return ask(self, host->to_json(key, 0), program, args, answer);
}

/* llama-bench indents its flags, and the other programs line up their aliases with blanks. */
static void read_help_line(const bfw_host *host, const char *line, bfw_value *flags)
{
    const bfw_value *parts = host->match("^ {0,4}(?<names>(?:--?[A-Za-z][\\w-]*(?:, *| ?))+)"
                                         "(?:[<[](?<values>[^]>]*)[]>])?"
                                         "(?:.*\\(default: (?<default>[^)]*)\\))?",
                                         line);
    const bfw_value *names = words_split(host, text_at(host, parts, "names"), ", ");
    for (const char *const *name = host->words(names); *name; name++) {
        const flag *known = flags_find(*name);
        const char *key = known ? known->name : *name;
        if (host->get(flags, key))
            continue;
        bfw_value *entry = host->new_map();
        host->put(entry, "spelling", host->new_text(*name));
        host->put(entry, "values", host->get(parts, "values"));
        host->put(entry, "default", host->get(parts, "default"));
        host->put(flags, key, entry);
    }
}

int32_t engine_flags(const llama_engine *self, const bfw_value **flags)
{
    const bfw_host *host = self->host;
    const char *program = self->request->program;
    const char *key = host->format("flags of %s %s", program, self->id);
    if ((*flags = host->memo_get(host, key)))
        return BFW_OK;
    const bfw_value *help;
    int32_t status = ask(self, host->format("help of %s %s", program, self->id), program,
                         (const char *const[]){"--help", NULL}, &help);
    if (status != BFW_OK)
        return status;
    bfw_value *found = host->new_map();
    const bfw_value *lines = words_split(host, text_at(host, help, "out"), "\r\n");
    for (const char *const *line = host->words(lines); *line; line++)
        read_help_line(host, *line, found);
    const char *formats = text_at(host, host->get(found, "-o"), "values");
    if (!self->request->serves && (!formats || !strstr(formats, "jsonl")))
        return host->stop(
            host, BFW_FAILED,
            "the --help of this llama-bench does not offer -o jsonl; point bin_dir at "
            "a newer llama.cpp");
    host->memo_put(host, key, *flags = found);
    return BFW_OK;
}

bool engine_is_host(const char *device)
{
    return strncmp(device, "CPU", 3) == 0 || strstr(device, "_Host") || text_is(device, "BLAS") ||
           text_is(device, "AMX") || text_is(device, "ZenDNN");
}

static const bfw_value *read_gpus(const bfw_host *host, const char *text, const char *pattern)
{
    bfw_value *gpus = host->new_list();
    for (const char *const *line = host->words(words_split(host, text, "\r\n")); *line; line++) {
        const bfw_value *device = host->match(pattern, *line);
        if (!device || engine_is_host(text_at(host, device, "name")))
            continue;
        bfw_value *gpu = host->new_map();
        host->put(gpu, "name", host->get(device, "name"));
        host->put(gpu, "bytes", host->new_integer(host->integer(host->get(device, "mib")) << 20));
        host->push(gpus, gpu);
    }
    return gpus;
}

/* test-backend-ops names each device, even where -b lets it test none. */
static int32_t ops_gpus(const llama_engine *self, const bfw_value **gpus)
{
    const bfw_value *answer;
    int32_t status = engine_ask(self, "test-backend-ops",
                                (const char *const[]){"perf", "-b", "none", NULL}, &answer);
    const char *text = status == BFW_OK ? text_at(self->host, answer, "out") : NULL;
    if (text && strstr(text, "Backend 1/"))
        *gpus = read_gpus(self->host, text, "^Backend [0-9]+/[0-9]+(?:: | \\()(?<name>[^\\s)]+)");
    return status;
}

int32_t engine_gpus(const llama_engine *self, const bfw_value **gpus)
{
    const bfw_host *host = self->host;
    const bfw_value *flags, *answer;
    *gpus = NULL;
    if (!self->id)
        return BFW_OK;
    if (self->request->ops)
        return ops_gpus(self, gpus);
    int32_t status = engine_flags(self, &flags);
    if (status != BFW_OK || !host->get(flags, "--list-devices"))
        return status;
    status = engine_ask(self, self->request->program, (const char *const[]){"--list-devices", NULL},
                        &answer);
    const char *text = status == BFW_OK ? text_at(host, answer, "out") : NULL;
    if (text && (text = strstr(text, "Available devices:")))
        *gpus = read_gpus(host, text, "^ +(?<name>\\S+): .*\\((?<mib>[0-9]{1,9}) MiB, ");
    return status;
}
