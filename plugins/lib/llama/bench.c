#include "bench.h"

#include "fit.h"
#include "flags.h"
#include "kit/kit.h"
#include "spell.h"
#include "stages.h"
#include "varying.h"

#include <inttypes.h>
#include <string.h>

/* llama-bench's --help does not list its cache types, and forks add their own. */
static const char *check_cache_types(const setup *self, const char *name)
{
    const bfw_host *host = self->build->host;
    for (const char *const *type = host->words(host->get(self->flags, name)); *type; type++) {
        const bfw_value *answer;
        if (self->help && !host->match("^(b?f16|q[458]_0|q[45]_1|iq4_nl)\\z", *type) &&
            engine_ask(self->build, "llama-bench",
                       (const char *const[]){name, *type, "--help", NULL}, &answer) == BFW_OK &&
            host->integer(host->get(answer, "exit_code")))
            return host->format("this llama-bench cannot honour %s %s; it takes f16, bf16, q8_0, "
                                "q5_1, q5_0, q4_1, q4_0 and iq4_nl",
                                name, *type);
    }
    return NULL;
}

static const char *spell_job(const setup *self, llama_job *job)
{
    const bfw_host *host = self->build->host;
    bfw_value *args = host->new_list();
    const char *formats = text_at(host, host->get(self->help, "-o"), "values");
    bool lines = !formats || strstr(formats, "jsonl");
    /* -o comes first: a later one would erase llama-bench's complaint about -ot. */
    words_extend(host, args, (const char *const[]){"-o", lines ? "jsonl" : "json", "-v", NULL});
    for (const weights *model = self->models; model < self->end; model++)
        words_add(host, args, "-m",
                  model->path ? engine_path(self->build, model->path) : model->spec);
    const char *fault = spell_bench(host, self->help, self->flags, args);
    job->args = host->words(args);
    if (!fault)
        fault = check_cache_types(self, "-ctk");
    return fault ? fault : check_cache_types(self, "-ctv");
}

/* The llama-server command that runs the model as this case does. A sweep has no single one. */
static void detail_server(const setup *self)
{
    const bfw_host *host = self->build->host;
    const request *asked = self->build->request;
    for (const flag *known = flags_known; known->name; known++)
        if ((known->takers & FLAG_SERVER) && flags_count(host, self->flags, known->name) > 1)
            return;
    if (self->model_count > 1 || !self->models[0].path)
        return;
    bfw_value *words = host->new_list();
    words_add(host, words, "-m", self->models[0].path);
    int64_t context =
        (self->context + FLAGS_CONTEXT_STEP - 1) / FLAGS_CONTEXT_STEP * FLAGS_CONTEXT_STEP;
    if (asked->context || asked->fit || asked->offload || host->get(self->flags, "-d"))
        words_add(host, words, "-c", host->format("%" PRId64, context));
    spell_common(host, self->help, self->flags, FLAG_SERVER, words);
    stages_detail_use(self, words);
}

/* 1.0 fused the values of these flags into one, so its results are for something else. */
static void fingerprint_sweeps(const llama_engine *build)
{
    for (const char *const *name = (const char *const[]){"-ts", "-dev", "-ot", NULL}; *name; name++)
        if (flags_count(build->host, build->request->flags, *name) > 1)
            build->host->fingerprint(build->host, build->host->format("meaning of %s", *name),
                                     "sweep");
}

static void warn_of_variables(const bfw_host *host)
{
    EACH_MEMBER (name, host->get(host->context, "case_env"))
        if (text_begins(name, "LLAMA_ARG_"))
            host->warn(host, host->format("llama-bench ignores %s; give its flag in args", name));
}

int32_t bench_describe(const llama_engine *build)
{
    const bfw_host *host = build->host;
    const bfw_value *fitted = case_derived(host, "fitted");
    setup self;
    int32_t status = stages_describe(build, spell_job, &self);
    if (status != BFW_OK && status != BFW_PENDING)
        return status;
    fingerprint_sweeps(build);
    warn_of_variables(host);
    if (fitted)
        fit_detail(&self, fitted);
    detail_server(&self);
    return status;
}

int32_t bench_prepare(const llama_engine *build)
{
    const bfw_host *host = build->host;
    setup self;
    int32_t status = stages_prepare(build, spell_job, &self);
    if (status != BFW_OK)
        return status;
    if (build->request->auto_depths && !host->get(self.flags, "-d"))
        return host->stop(host, BFW_FAILED,
                          "the model does not state its context, which automatic "
                          "depths need; set context");
    bfw_value *models = host->new_map(), *flags = map_copy(host, self.flags);
    for (const weights *model = self.models; model < self.end; model++)
        host->put(models, engine_path(build, model->path), host->new_text(model->spec));
    host->put(flags, "-m", build->request->models);
    host->derive(host, "flags", flags);
    host->derive(host, "models", models);
    host->derive(host, "progress", host->new_bool(host->get(self.help, "--progress") != NULL));
    varying_prepare(host, self.help);
    return BFW_OK;
}
