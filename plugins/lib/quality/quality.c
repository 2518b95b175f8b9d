#include "quality.h"

#include "kit/kit.h"
#include "trial.h"

#include <inttypes.h>
#include <math.h>

/* With the same weights, a harmless change of kernels gives a KLD of up to 0.01, and of 0.05 where
 * the cache has 4 bits. A broken kernel or matrix gives 1 and more. */
static const double BROKEN_KLD = 0.05, BROKEN_KLD_WITH_COARSE_CACHE = 0.5, FAR_KLD = 1;

int32_t quality_check(const bfw_host *host, const request *asked)
{
    if (!settings_ask_for_quality(host))
        return BFW_OK;
    if (asked->ops)
        return host->refuse(host, "quality", "ops runs no model; leave quality or ops out");
    const char *swept = scorer_swept_flag(host, asked);
    if (swept)
        return host->refuse(host, "args",
                            host->format("%s can change the output, so with quality commas cannot "
                                         "sweep it; make it an axis",
                                         swept));
    quality_settings settings;
    return settings_read(host, &settings);
}

int32_t quality_describe(const llama_engine *build, quality_plan *out)
{
    const bfw_host *host = build->host;
    *out = (quality_plan){0};
    if (!settings_ask_for_quality(host))
        return BFW_OK;
    reference *against = out->reference = host->alloc(sizeof *against);
    int32_t status = reference_find(build, against);
    if (status != BFW_OK || against->is_baselines)
        return status;
    int64_t bytes = reference_bytes(against);
    host->detail(host, "logits_bytes", bytes ? host->new_integer(bytes) : NULL);
    out->note = host->format("the reference's logits take %s",
                             bytes ? text_of_bytes(host, bytes) : "a space that is not known yet");
    out->source = against->model.present ? NULL : &against->model.source;
    return BFW_OK;
}

int32_t quality_fingerprint(const llama_engine *build, const quality_plan *plan)
{
    const char *engine;
    if (!plan->reference)
        return BFW_OK;
    int32_t status = build->launcher->describe(build->host, "llama-perplexity", &engine);
    return status == BFW_OK ? reference_fingerprint(build->host, plan->reference) : status;
}

static double figure(const bfw_host *host, const bfw_value *found, const char *name)
{
    return host->number(host->get(found, name));
}

static const char *fault_in_decoding(const scorer *own, const bfw_value *found)
{
    const bfw_host *host = own->build->host;
    bool coarse = !text_is(scorer_cache(own), SCORER_PLAIN_CACHE);
    double limit = coarse ? BROKEN_KLD_WITH_COARSE_CACHE : BROKEN_KLD;
    double kld = figure(host, found, "decode_kld");
    /* A model that is far off anyway may also answer wildly to the least rounding. */
    if (kld <= limit || (figure(host, found, "kld") > FAR_KLD && kld <= FAR_KLD))
        return NULL;
    return host->format("decoding token by token, it has a KLD of %.3g from its own batches, where "
                        "at most %g is sound",
                        kld, limit);
}

/* Weights that the reference or the baseline has too must come out much as they do there. */
static const char *fault_in_distance(const scorer *own, const reference *against,
                                     const bfw_value *found)
{
    const bfw_host *host = own->build->host;
    const bfw_value *baseline = host->get(host->get(against->baseline, "derived"), "quality");
    const char *own_weights = scorer_weights(own);
    double kld = figure(host, found, "kld"), theirs = figure(host, baseline, "kld");
    if (!text_is(scorer_cache(own), SCORER_PLAIN_CACHE))
        return NULL;
    if (text_is(own_weights, against->weights) && kld > BROKEN_KLD)
        return host->format("with the weights and cache types of the reference, it has a KLD of "
                            "%.3g from it, where at most %g is sound",
                            kld, BROKEN_KLD);
    if (against->is_baselines && text_is(own_weights, text_at(host, baseline, "weights")) &&
        kld > 2 * theirs + BROKEN_KLD)
        return host->format("with the weights of the baseline, it has a KLD of %.3g from the "
                            "reference, where the baseline has %.3g",
                            kld, theirs);
    return NULL;
}

static int32_t judge(const scorer *own, const reference *against, const bfw_value *found)
{
    const bfw_host *host = own->build->host;
    const char *nan = text_at(host, found, "nan");
    const char *fault =
        nan ? host->format("it is NaN %s", nan) : fault_in_distance(own, against, found);
    if (!fault)
        fault = fault_in_decoding(own, found);
    if (fault) {
        fault = host->format("the output is broken: %s; check the model, the flags and this "
                             "llama.cpp",
                             fault);
        if (case_verifies(host))
            return host->stop(host, BFW_INVALID, fault);
        host->warn(host, fault);
    } else if (figure(host, found, "kld") > FAR_KLD) {
        host->warn(host, host->format("the output is far from that of %s, with a KLD of %.3g; "
                                      "check that the model is whole, and read what it writes",
                                      against->model.source.name, figure(host, found, "kld")));
    }
    return BFW_OK;
}

static const char *note_of(const bfw_host *host, const reference *against, const bfw_value *found)
{
    const quality_settings *settings = &against->settings;
    const char *name = against->model.source.name;
    if (host->get(found, "nan"))
        return "an output that is NaN has no quality figures";
    if (!host->get(found, "kld"))
        return host->format("a model with another vocabulary than the reference %s has no quality "
                            "figures; give it a quality.reference of its own",
                            name);
    return host->format(
        "quality is measured against %s with an f16 cache%s, on %" PRId32 " chunks of %" PRId32
        " tokens of %s (SHA-256 %.12s)",
        name,
        against->baseline && !against->is_baselines ? ", as the case's own llama.cpp computes it"
                                                    : "",
        against->output.chunks, against->output.context,
        settings->text_path ? settings->text_path : "the shipped text", settings->text.sha256);
}

/* By this detail a search can test its limits before it times anything. */
static void detail_exact(const bfw_host *host, const bfw_value *found)
{
    static const bfw_metric metrics[] = {QUALITY_METRICS};
    bfw_value *exact = host->new_map();
    for (size_t i = 0; host->get(found, "kld") && i < LENGTH(metrics); i++)
        host->put(exact, metrics[i].name, host->get(found, metrics[i].name));
    host->detail(host, "exact", exact);
}

int32_t quality_prepare(const setup *placed, const char *const *reads)
{
    const bfw_host *host = placed->build->host;
    if (!settings_ask_for_quality(host))
        return BFW_OK;
    scorer own;
    reference against;
    const bfw_value *found = NULL;
    int32_t status = reference_find(placed->build, &against);
    if (status == BFW_OK)
        status = scorer_open(placed, reads, &own);
    if (status == BFW_OK)
        status = reference_open(&own, &against);
    if (status == BFW_OK)
        status = trial_find(&own, &against, &found);
    if (status != BFW_OK)
        return status;
    if (against.settings.chunks_given && against.output.chunks < against.settings.chunks)
        host->warn(host, host->format("the text has only %" PRId32 " of the %" PRId64
                                      " chunks asked for; give a longer quality.text",
                                      against.output.chunks, against.settings.chunks));
    bfw_value *derived = map_copy(host, found);
    host->put(derived, "weights", host->new_text(scorer_weights(&own)));
    host->put(derived, "note", host->new_text(note_of(host, &against, found)));
    host->derive(host, "quality", derived);
    detail_exact(host, found);
    return judge(&own, &against, found);
}

const bfw_figure *quality_figures(const bfw_host *host)
{
    const bfw_value *found = case_derived(host, "quality");
    const bfw_value *blocks = host->get(found, "blocks");
    bfw_figure *figures = host->alloc(4 * sizeof *figures);
    if (!found)
        return figures;
    double *samples = blocks ? host->alloc(host->count(blocks) * sizeof *samples) : NULL;
    for (size_t i = 0; samples && i < host->count(blocks); i++)
        samples[i] = host->number(host->at(blocks, i));
    figures[0] = (bfw_figure){"kld",
                              figure(host, found, "kld"),
                              1e-5,
                              .n = host->count(blocks),
                              .samples = samples,
                              .note = text_at(host, found, "note")};
    figures[1] = (bfw_figure){"same_top_pct", figure(host, found, "same_top_pct"), 1e-3};
    figures[2] = (bfw_figure){"ppl", figure(host, found, "ppl"), 1e-4};
    return figures;
}
