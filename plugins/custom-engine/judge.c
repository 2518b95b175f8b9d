#include "custom-engine/judge.h"

#include "custom-engine/figures.h"
#include "kit/text.h"
#include "program/numbers.h"

#include <string.h>

static const char autopinned[] = "the engine pinned %.0f experts from the .coli_usage in the model "
                                 "directory, though PIN is not set; set AUTOPIN = \"0\"";

static const char *variable(const bfw_host *h, const bfw_value *env, const char *name)
{
    return h->text(h->get(env, name));
}

static bool is_on(const bfw_host *h, const char *value)
{
    return value && !h->match("(?i)^(?:0*\\.?0*|false|no|off)$", value);
}

static const char *unreadable(const engine_log *log)
{
    const bfw_host *h = log->host;
    if (*log->damaged)
        return h->format("\"%.200s\" has a number with a comma, another separator or a sign that "
                         "is not ASCII; " NUMBERS_REMEDY,
                         log->damaged);
    if (*log->crowded)
        return h->format(
            "\"%.200s\" holds the results of several runs; put each on a line of its own",
            log->crowded);
    if (!(log->seen & LINE_SPEED))
        return NULL;
    if (!log_has(log, FIELD_tokens) || (log->seen & LINE_REPLAY && !log_has(log, FIELD_rate)))
        return "the line with the speed is cut off or damaged; it must give tokens, seconds and "
               "tok/s";
    return figures_rate(log).value > 0 ? NULL : "the speed is zero; decode more tokens";
}

static const char *wrong_cache(const engine_log *log)
{
    double asked = log->value[FIELD_slots_asked], slots = log->value[FIELD_slots];
    if (slots > asked)
        return log->host->format("the engine raised its cache from %.0f to %.0f experts per layer, "
                                 "so it streamed less than asked; set CAP_RAISE = \"0\"",
                                 asked, slots);
    if (slots < asked)
        return log->host->format("the engine lowered its cache from %.0f to %.0f experts per layer "
                                 "to fit in memory; raise RAM_GB, or lower CTX or PIN_GB",
                                 asked, slots);
    return NULL;
}

static const char *wrong_device(const engine_log *log)
{
    if (log->seen & LINE_FALLBACK)
        return "CUDA calls failed and fell back to the CPU; lower CUDA_EXPERT_GB to leave room on "
               "the GPU, and check its driver";
    if (log->value[FIELD_cuda_experts] == 0)
        return "no expert was placed on the GPU; free more than the 2 GB of VRAM that the engine "
               "keeps in reserve, or raise CUDA_EXPERT_GB";
    if (log->value[FIELD_cuda_tensors] == 0)
        return "CUDA was on, but nothing was on the GPU; set CUDA_DENSE = \"1\", or PIN and "
               "CUDA_EXPERT_GB";
    if (log->value[FIELD_metal_blocks] == 0)
        return "Metal was on, but no block ran on the GPU; use a model whose format the Metal "
               "backend takes, or unset COLI_METAL";
    return NULL;
}

static const char *wrong_pins(const engine_log *log, const bfw_value *env)
{
    const bfw_host *h = log->host;
    const char *file = variable(h, env, "PIN"), *budget = variable(h, env, "PIN_GB");
    if (!file)
        return log_pinned(log) > 0 ? h->format(autopinned, log_pinned(log)) : NULL;
    if (log_pinned(log) > 0)
        return NULL;
    if (budget && !(h->number(h->get(env, "PIN_GB")) > 0))
        return h->format("nothing was pinned with PIN_GB = \"%s\"; give a number above 0, with a "
                         "decimal point",
                         budget);
    if (*file && strstr(log->last_error, file))
        return h->format("nothing was pinned (%.300s); have a `setup` run write it, with STATS",
                         log->last_error);
    return h->format("nothing was pinned from \"%s\"; have a `setup` run write it, with STATS, and "
                     "give PIN_GB room for an expert",
                     file);
}

static const char *ignored_backend(const engine_log *log, const bfw_value *env)
{
    static const struct {
        const char *variable, *name;
        unsigned kind;
    } backends[] = {
        {"COLI_CUDA", "CUDA", LINE_CUDA},
        {"COLI_METAL", "Metal", LINE_METAL},
        {"COLI_VULKAN", "Vulkan", LINE_VULKAN},
    };
    const bfw_host *h = log->host;
    for (size_t i = 0; i < LENGTH(backends); i++) {
        const char *value = variable(h, env, backends[i].variable);
        if (is_on(h, value) && !(log->seen & backends[i].kind))
            return h->format("%s is \"%s\", but the engine ran on the CPU; set it to \"1\", and "
                             "use a build with %s",
                             backends[i].variable, value, backends[i].name);
    }
    const char *budget = variable(h, env, "CUDA_EXPERT_GB");
    if (log->seen & LINE_CUDA && is_on(h, budget) && h->get(env, "PIN") &&
        !log_has(log, FIELD_cuda_experts))
        return h->format("no expert was placed on the GPU with CUDA_EXPERT_GB = \"%s\"; give a "
                         "number above 0, with a decimal point",
                         budget);
    return NULL;
}

static const char *why_no_replay(const engine_log *log, const bfw_value *env)
{
    static const char *const modes[] = {"SCORE",       "SERVE",        "PROMPT",
                                        "COLI_PROMPT", "ABLATE_SCORE", NULL};
    const bfw_host *h = log->host;
    for (const char *const *mode = modes; *mode; mode++)
        if (h->get(env, *mode))
            return h->format("%s outranks REPLAY, so unset it", *mode);
    if (!h->get(env, "REPLAY"))
        return "set REPLAY = \"1\" in `env`";
    if (*log->last_error)
        return h->format("the engine said \"%.300s\"", log->last_error);
    return "see `bfw log` for the output";
}

void judge_warn_of_log(const engine_log *log)
{
    const bfw_host *h = log->host;
    if (figures_other_includes_disk(log))
        h->warn(h, "this build counts the time of expert loads in profile_s.other as well as in "
                   "profile_s.disk; subtract it, or update the engine");
    if (log->value[FIELD_metal_fallbacks] > 0)
        h->warn(h, "some Metal blocks fell back to the CPU; see the METAL line of the log");
}

static void warn_of_doubts(const engine_log *log, const bfw_value *env, const bfw_process *process)
{
    const bfw_host *h = log->host;
    judge_warn_of_log(log);
    /* Only a warning, since a run that mostly waits for its disk looks the same. */
    bool bound = h->get(env, "OMP_PLACES") && h->get(env, "OMP_PROC_BIND") &&
                 !h->get(env, "COLI_NO_OMP_TUNE") && h->number(h->get(env, "OMP_NUM_THREADS")) != 1;
    if (bound && process->user_s + process->system_s < 1.1 * process->wall_s)
        h->warn(h, "the engine kept only one core busy: with OMP_PLACES and OMP_PROC_BIND, some "
                   "builds put every thread on one; unset OMP_PLACES");
}

program_finding judge_log(const engine_log *log)
{
    const char *why = unreadable(log);
    if (why)
        return (program_finding){BFW_FAILED, why};
    why = wrong_device(log);
    /* In text generation, adapting to the machine is the engine's job. */
    if (!why && log->seen & LINE_REPLAY)
        why = wrong_cache(log);
    if (!why && log->seen & LINE_REPLAY && log->seen & LINE_AUTOPIN)
        why = log->host->format(autopinned, log_pinned(log));
    return (program_finding){why ? BFW_INVALID : BFW_OK, why};
}

program_finding judge_run(const engine_log *log, const bfw_value *env, const bfw_process *process)
{
    const bfw_host *h = log->host;
    bool gave_up = process->exit_code > 0 && !process->timed_out;
    if (gave_up && log->seen & (LINE_REFUSAL | LINE_OOM))
        return (program_finding){log->seen & LINE_OOM ? BFW_OOM : BFW_SKIPPED, log->refusal};
    if (!(log->seen & LINE_REPLAY))
        return (program_finding){
            BFW_FAILED, h->format("no measurements: no REPLAY line; %s", why_no_replay(log, env))};

    program_finding finding = judge_log(log);
    if (finding.status != BFW_OK)
        return finding;
    const char *why = wrong_pins(log, env);
    if (!why)
        why = ignored_backend(log, env);
    warn_of_doubts(log, env, process);
    return (program_finding){why ? BFW_INVALID : BFW_OK, why};
}
