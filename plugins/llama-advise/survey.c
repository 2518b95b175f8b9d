#include "survey.h"

#include "lines/lines.h"
#include "native/native.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_MODELS = 16, MOST_USERS = 256, USUAL_CONTEXT = 8192, LEAST_CONTEXT = 256 };
enum { LEAST_TIME_S = 10 };

static int32_t refuse(const bfw_host *host, const char *option, const char *fault)
{
    const char *typed = text_at(host, host->get(host->context, "options"), option);
    return host->stop(host, BFW_FAILED,
                      host->format("--%s %s: %s", option, typed ? typed : "", fault));
}

static int32_t read_options(const bfw_host *host, survey *out)
{
    const bfw_value *params = host->params;
    const char *prefer = text_at(host, params, "prefer");
    out->users = host->integer(host->get(params, "users"));
    out->context = host->integer(host->get(params, "context"));
    out->memory = host->integer(host->get(params, "memory"));
    out->time_s = host->number(host->get(params, "time"));
    out->max_kld = host->number(host->get(params, "max-kld"));
    out->for_prompts = text_is(prefer, "prompt");
    if (out->users < 1 || out->users > MOST_USERS)
        return refuse(host, "users", host->format("llama-server takes 1 to %d", MOST_USERS));
    if (host->get(params, "context") &&
        (out->context < LEAST_CONTEXT || out->context > INT32_MAX / out->users))
        return refuse(host, "context",
                      host->format("give each user from %d to %" PRId64 " tokens", LEAST_CONTEXT,
                                   INT32_MAX / out->users));
    if (!out->for_prompts && !text_is(prefer, "generation"))
        return refuse(host, "prefer", "choose generation or prompt");
    if (out->max_kld < 0)
        return refuse(host, "max-kld", "a divergence is 0 or more; 0.02 is hard to notice");
    if (host->get(params, "memory") && out->memory < 1 << 20)
        return refuse(host, "memory", "give a size with its unit, such as 12G");
    if (out->time_s < LEAST_TIME_S)
        return refuse(host, "time", host->format("a search needs at least %ds", LEAST_TIME_S));
    return BFW_OK;
}

static int32_t name_models(const bfw_host *host, const char *const *models, request *asked)
{
    bfw_value *distinct = host->new_list();
    for (; *models; models++) {
        const char *fault = model_check_spec(host, *models);
        if (fault)
            return host->stop(host, BFW_FAILED, fault);
        words_add_once(host, distinct, *models);
    }
    asked->models = distinct;
    return host->count(distinct) <= MOST_MODELS
               ? BFW_OK
               : host->stop(host, BFW_FAILED,
                            host->format("advise takes at most %d models", MOST_MODELS));
}

static int largest_first(const void *left, const void *right)
{
    const weights *a = left, *b = right;
    return (a->source.bytes < b->source.bytes) - (a->source.bytes > b->source.bytes);
}

static int32_t choose_context(survey *self)
{
    const bfw_host *host = self->host;
    bool given = self->context;
    self->context = given ? self->context : USUAL_CONTEXT;
    for (const weights *model = self->found.models; model < self->found.end; model++) {
        if (!model->shape)
            return host->stop(
                host, BFW_FAILED,
                host->format("%s cannot be sized: %s", model->spec, model->source.unknown));
        int64_t trained = model->shape->trained_context;
        if (trained && trained < self->context && given)
            return refuse(host, "context",
                          host->format("%s was trained for %" PRId64 " tokens; ask for no more",
                                       model->source.name, trained));
        self->context = trained && trained < self->context ? trained : self->context;
    }
    int64_t depth = host->integer(host->get(host->params, "depth"));
    if (depth < 0 || depth > self->context - LEAST_CONTEXT / 2)
        return refuse(host, "depth",
                      host->format("in a context of %" PRId64 " it can be from 0 to %" PRId64,
                                   self->context, self->context - LEAST_CONTEXT / 2));
    return BFW_OK;
}

static bool is_installed(const bfw_host *host, const char *program)
{
    const char *engine;
    return native_launcher.describe(host, program, &engine) == BFW_OK;
}

int32_t survey_open(const bfw_host *host, const char *const *models, survey *out)
{
    const char *gpus = text_at(host, host->params, "gpus");
    *out = (survey){
        host,
        .asked = {"llama-bench", .flags = host->new_map(),
                  .gpus = gpus && !text_is(gpus, "all") ? words_split(host, gpus, ", ") : NULL},
        .build = {host, &native_launcher, &out->asked},
    };
    if (read_options(host, out) || name_models(host, models, &out->asked))
        return BFW_FAILED;
    out->has_server = is_installed(host, "llama-server");
    out->has_fitter = is_installed(host, "llama-fit-params");
    out->has_scorer =
        !text_is(lines_set(host, "quality"), "false") && is_installed(host, "llama-perplexity");
    if (!isnan(out->max_kld) && !out->has_scorer)
        return refuse(host, "max-kld", "only llama-perplexity can tell; install it, or ask less");
    int32_t status = engine_identify(&out->build);
    if (status == BFW_OK)
        status = setup_open(&out->build, &out->found);
    if (status != BFW_OK)
        return BFW_FAILED; /* BFW_SKIPPED would disown the line */
    out->on_gpu = out->found.have.has_gpu && !hardware_fallback(&out->found.have);
    qsort(out->found.models, out->found.model_count, sizeof(weights), largest_first);
    return choose_context(out);
}

bool survey_offers(const survey *self, const char *name)
{
    return self->host->get(self->found.help, name) != NULL;
}

const weights *survey_model(const survey *self, const char *spec)
{
    for (const weights *model = self->found.models; model < self->found.end; model++)
        if (text_is(model->spec, spec))
            return model;
    return NULL;
}

int64_t survey_tokens(const survey *self)
{
    return self->users * self->context;
}
