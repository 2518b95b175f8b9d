#include "fit.h"

#include "flags.h"
#include "kit/kit.h"
#include "log.h"
#include "spell.h"
#include "values.h"

#include <inttypes.h>
#include <string.h>

/* Backslashes in the rules are literal, and only newer builds put quotes around them. */
static const char FITTED[] = "^-c (?<c>[0-9]+) -ngl (?<ngl>-?[0-9]+)(?: -ts (?<ts>\\S+))?"
                             "(?: -ot \"?(?<ot>[^\"\\r\\n]+)\"?)?\\r?$";

/* The fitter sees the real memory, so a smaller `vram` becomes a larger margin. */
static void set_margin(const setup *self, bfw_value *flags)
{
    const bfw_host *host = self->build->host;
    const hardware *have = &self->have;
    const bfw_value *given = host->at(host->get(flags, "-fitt"), 0);
    int64_t hidden = have->real_vram > have->vram ? have->real_vram - have->vram : 0;
    int64_t margin = given ? host->integer(given) : have->reserve >> 20;
    if (hidden || host->get(host->params, "reserve"))
        flags_set(host, flags, "-fitt",
                  host->format("%" PRId64, margin + (hidden >> 20) / (int64_t)have->gpus));
}

static bfw_value *fitter_input(const setup *self, int64_t context)
{
    const bfw_host *host = self->build->host;
    bfw_value *flags = map_copy(host, self->build->request->flags), *words = host->new_list();
    set_margin(self, flags);
    if (self->build->request->history.open_layers)
        flags_set(host, flags, "-ngl", NULL);
    spell_common(host, self->help, flags, FLAG_FITTER, words);
    if (context)
        words_add(host, words, "-c", host->format("%" PRId64, context));
    return words;
}

static int32_t ask_fitter(const setup *self, const bfw_value *input, const bfw_value **printed)
{
    const bfw_host *host = self->build->host;
    bfw_value *args = host->new_list();
    words_add(host, args, "-m", engine_path(self->build, self->models[0].path));
    words_extend(host, args, host->words(input));
    llama_job job = engine_job(self->build, "llama-fit-params", args);
    job.reads = host->words(setup_files(self));
    const bfw_process *process;
    int32_t status = engine_run(self->build, &job, &process);
    if (status == BFW_CANCELLED)
        return status;
    if (process->exit_code == LLAMA_EXIT_NOT_FOUND)
        return host->stop(host, BFW_FAILED,
                          "fit needs a build with llama-fit-params; use a newer one, or offload");
    if (process->exit_code >= LLAMA_EXIT_NOT_STARTED && process->exit_code < LLAMA_EXIT_NOT_FOUND)
        return host->stop(host, BFW_FAILED, log_ending(host, job.program, process));
    /* Some builds print their defaults and exit with 0 after a failure. */
    bool gave_up = process->err && strstr(process->err, "failed to fit");
    *printed = status == BFW_OK && !gave_up ? host->match(FITTED, process->out) : NULL;
    if (*printed)
        return BFW_OK;
    log_reader log = log_read_all(host, process->err);
    const char *why = log_explain(host, &log);
    if (!why)
        why = status == BFW_OK ? "it printed no flags" : log_ending(host, job.program, process);
    return host->stop(host, BFW_SKIPPED, host->format("llama-fit-params found no fit: %s", why));
}

static const char *read_placement(const setup *self, const bfw_value *printed, bfw_value *flags)
{
    static const char *const names[] = {"-ngl", "-ts", "-ot"};
    const bfw_host *host = self->build->host;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *text = text_at(host, printed, names[i] + 1);
        /* The user's own split comes back cut to whole numbers. */
        if (!text || (text_is(names[i], "-ts") && host->get(self->build->request->flags, "-ts")))
            continue;
        bfw_value *values = host->new_list();
        const char *fault = values_parse(host, flags_find(names[i])->kind, text, values);
        if (fault)
            return host->format("cannot read what llama-fit-params printed: %s %s", names[i],
                                fault);
        host->put(flags, names[i], values);
    }
    /* It came back as rules. */
    if (host->get(printed, "ot"))
        host->put(flags, "-ncmoe", NULL);
    return NULL;
}

static const bfw_value *fitter_output(const bfw_host *host, const bfw_value *printed)
{
    static const char *const names[] = {"-c", "-ngl", "-ts", "-ot"};
    bfw_value *words = host->new_list();
    for (size_t i = 0; i < LENGTH(names); i++)
        if (host->get(printed, names[i] + 1))
            words_add(host, words, names[i], text_at(host, printed, names[i] + 1));
    return words;
}

static int32_t fit_for(const setup *self, int64_t context, bfw_value *fitted)
{
    const bfw_host *host = self->build->host;
    const bfw_value *input = fitter_input(self, context), *printed = NULL;
    int32_t status = ask_fitter(self, input, &printed);
    if (status != BFW_OK)
        return status;
    bfw_value *flags = host->new_map();
    const char *fault = read_placement(self, printed, flags);
    if (fault)
        return host->stop(host, BFW_FAILED, fault);
    if (text_is(flags_first(host, flags, "-ngl"), "0") && setup_is_for_gpu(self))
        return host->stop(host, BFW_SKIPPED,
                          "too big: llama-fit-params found room for no layer on the GPU; lower "
                          "context, or measure the CPU with offload = \"none\"");
    context = host->integer(host->get(printed, "c"));
    if (!context && self->models[0].shape)
        context = self->models[0].shape->trained_context;
    host->put(fitted, "context", host->new_integer(context));
    host->put(fitted, "flags", flags);
    host->put(fitted, "input", input);
    host->put(fitted, "output", fitter_output(host, printed));
    return BFW_OK;
}

int32_t fit_run(const setup *self, const bfw_value **fitted)
{
    const bfw_host *host = self->build->host;
    bfw_value *result = host->new_map();
    *fitted = result;
    int32_t status = fit_for(self, self->build->request->context, result);
    int64_t needed = request_tokens(host, self->build->request, self->build->request->flags);
    if (status == BFW_OK && host->integer(host->get(result, "context")) < needed)
        status = fit_for(self, needed, result);
    return status;
}

/* [["-fa", "on"], ["-cmoe"]] */
static const bfw_value *grouped(const bfw_host *host, const bfw_value *words)
{
    bfw_value *groups = host->new_list(), *group = NULL;
    for (const char *const *word = host->words(words); *word; word++) {
        if (!group || host->match("^--?[A-Za-z]", *word))
            host->push(groups, group = host->new_list());
        words_add(host, group, *word, NULL);
    }
    return groups;
}

static void detail_command(const bfw_host *host, const char *key, const char *reference,
                           const char *path, const bfw_value *words)
{
    bfw_value *all = host->new_list();
    words_add(host, all, reference ? "-hf" : "-m", reference ? reference : path);
    words_extend(host, all, host->words(words));
    host->detail(host, key, host->new_text(words_quote(host, all)));
}

void fit_detail(const setup *self, const bfw_value *fitted)
{
    const bfw_host *host = self->build->host;
    const weights *model = &self->models[0];
    const char *quantize = self->build->request->quantize;
    const bfw_value *hub =
        host->match("^hf:(?<reference>(?<repository>[^/:]+/[^/:]+)(?::(?<quant>.+))?)(?<file>/.+)?",
                    model->spec);
    host->detail(host, "hf_model", host->get(hub, "reference"));
    host->detail(host, "hf_repo", host->get(hub, "repository"));
    host->detail(host, "quantization",
                 quantize ? host->new_text(quantize) : host->get(hub, "quant"));
    host->detail(host, "notes", host->new_text(""));
    host->detail(host, "context_size", host->new_integer(self->context));
    host->detail(host, "base_params",
                 host->new_text(words_quote(host, host->get(host->params, "args"))));

    const char *reference =
        quantize || host->get(hub, "file") ? NULL : text_at(host, hub, "reference");
    bfw_value *bench = host->new_list(), *params = host->new_map();
    spell_bench(host, self->help, self->flags, bench);
    detail_command(host, "fit_params", reference, model->path, host->get(fitted, "input"));
    host->detail(host, "fit_result_params",
                 host->new_text(words_quote(host, host->get(fitted, "output"))));
    detail_command(host, "bench_params", reference, model->path, bench);
    host->put(params, "fit", grouped(host, host->get(fitted, "input")));
    host->put(params, "bench", grouped(host, bench));
    host->detail(host, "params", params);
}
