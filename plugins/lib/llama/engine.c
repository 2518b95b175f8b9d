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
    const bfw_host *host = self->host;
    int32_t status = self->launcher->describe(host, self->request->program, &self->id);
    if (status == BFW_PENDING)
        self->id = NULL;
    else if (status != BFW_OK)
        return status;
    bool renumbered;
    status = gpus_select(self, &renumbered);
    /* 1.0 took the indexes as typed, and so measured another device. */
    if (renumbered)
        host->fingerprint(host, "gpus", words_join(host, self->selection, " "));
    return status;
}

int32_t engine_fetch(llama_engine *self)
{
    const bfw_host *host = self->host;
    int32_t status = self->launcher->prepare
                         ? self->launcher->prepare(host, &self->id)
                         : self->launcher->describe(host, self->request->program, &self->id);
    if (status == BFW_OK)
        status = gpus_select(self, &(bool){false});
    host->derive(host, "selection", self->selection);
    return status;
}

int32_t engine_pending(const llama_engine *self)
{
    const bfw_host *host = self->host;
    const bfw_value *build = host->get(host->context, "build");
    bool unbuilt = build && !host->integer(host->get(build, "ready"));
    return host->stop(host, BFW_PENDING,
                      unbuilt ? "not built yet" : "llama.cpp is not fetched yet");
}

llama_job engine_job(const llama_engine *self, const char *program, const bfw_value *args)
{
    const bfw_host *host = self->host;
    bool needs_gpu = self->request->offload != OFFLOAD_NONE;
    bfw_value *env = host->new_list();
    /* Decimal points; and a crash must not attach gdb, which prints among the rows. */
    words_add(host, env, "LC_ALL=C", "GGML_NO_BACKTRACE=1");
    const bfw_value *prepared = case_derived(host, "selection");
    words_extend(host, env, host->words(self->selection ? self->selection : prepared));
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
    int32_t status = self->host->exec(self->host, &launch.command, out);
    status = engine_end(self, &launch, status, out);
    return status == BFW_PENDING ? engine_run(self, job, out) : status;
}

const char *engine_verb(const char *program)
{
    return text_is(program, "llama-server") ? "serve" : text_after(program, "llama-");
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
    if (!self->request->serves && (!formats || !strstr(formats, "json")))
        return host->stop(
            host, BFW_FAILED,
            "the --help of this llama-bench does not offer -o json; check that bin_dir has "
            "llama.cpp or a fork of it");
    host->memo_put(host, key, *flags = found);
    return BFW_OK;
}

bool engine_is_host(const char *name)
{
    return strncmp(name, "CPU", 3) == 0 || strstr(name, "_Host") || text_is(name, "BLAS") ||
           text_is(name, "AMX") || text_is(name, "ZenDNN");
}
