#include "space.h"

#include "lines/lines.h"

#include <inttypes.h>

enum { QUANT_BLOCK = 32, MIB = 1 << 20 };

/* What is left free on a GPU. Leaving none is tried where a server can prove that it holds. */
enum { SAFE_SPARE_MIB = 1024 };

static void note(space *self, const char *what, const char *value)
{
    const bfw_host *host = self->in->host;
    bfw_value *values = host->new_list();
    words_extend(host, values, host->words(host->get(self->values, what)));
    words_add_once(host, values, value);
    host->put(self->values, what, values);
}

/* The usual count comes first. A model that is all on the GPU hardly uses the processor. */
static const bfw_value *thread_counts(space *self, const choice *one)
{
    const bfw_host *host = self->in->host;
    const bfw_value *cpu = host->get(host->get(host->context, "machine"), "cpu");
    int64_t cores = host->integer(host->get(cpu, "cores"));
    const int64_t tried[] = {cores, (cores + 1) / 2, (3 * cores + 3) / 4,
                             host->integer(host->get(cpu, "cpus"))};
    bfw_value *counts = host->new_list();
    for (size_t i = 0; i < (choice_is_all_on_gpu(one) ? 1 : LENGTH(tried)); i++) {
        const bfw_value *count = host->new_integer(tried[i] > 0 ? tried[i] : 1);
        if (!words_have(host, counts, host->text(count)))
            host->push(counts, count);
        note(self, "threads", host->text(count));
    }
    return counts;
}

static void add_group(space *self, const choice *one, const char *margin)
{
    const bfw_host *host = self->in->host;
    const bfw_value *threads = thread_counts(self, one);
    bfw_value *group = host->new_map();
    host->put(group, "model", lines_literal(host, one->model->spec));
    host->put(group, "cache", host->new_text(one->cache));
    host->put(group, "flash", host->new_text(one->flash ? "on" : "off"));
    host->put(group, "ubatch", host->new_integer(one->ubatch));
    host->put(group, "threads", threads);
    if (self->in->on_gpu) {
        bfw_value *placement = lines_group(host, lines_group(host, group, "placement"), margin);
        host->put(placement, "layers", host->new_integer(one->layers));
        host->put(placement, "cpu_experts",
                  one->cpu_experts ? host->new_integer(one->cpu_experts) : NULL);
    }
    host->push(self->matrix, group);
    self->cases += host->count(threads);
    self->outputs +=
        one->ubatch <= FLAGS_DEFAULT_UBATCH; /* quality is scored in batches no larger */
    self->moves_experts |= one->cpu_experts > 0;
    note(self, "cache", one->cache);
    note(self, "flash attention", one->flash ? "on" : "off");
    note(self, "micro-batch", host->format("%" PRId64, one->ubatch));
    if (self->in->on_gpu && !choice_is_all_on_gpu(one))
        note(self, "on the GPU", one->cpu_experts ? "experts" : "layers");
}

/* Returns NULL, or why there is none. */
static const char *add_placements(space *self, choice safe)
{
    const survey *in = self->in;
    const bfw_value *reserve = in->host->get(in->host->params, "reserve");
    int64_t safe_mib = reserve ? in->host->integer(reserve) / MIB : SAFE_SPARE_MIB;
    choice edge = safe;
    const char *fault = choice_place(in, &safe, safe_mib * MIB);
    if (!fault)
        add_group(self, &safe, "safe");
    if (reserve || !in->has_server || choice_place(in, &edge, 0))
        return fault;
    if (fault || edge.layers != safe.layers || edge.cpu_experts != safe.cpu_experts)
        add_group(self, &edge, "edge");
    return NULL;
}

/* To generation, a batch matters only by the memory that it takes from the layers. */
static const char *add_batches(space *self, choice one, int64_t prompt)
{
    static const int64_t sizes[] = {FLAGS_DEFAULT_UBATCH, 256, 1024, 2048};
    const survey *in = self->in;
    choice usual = one;
    bool is_tight = choice_place(in, &usual, (int64_t)SAFE_SPARE_MIB * MIB) ||
                    (in->on_gpu && !choice_is_all_on_gpu(&usual));
    const char *fault = NULL;
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        one.ubatch = sizes[i];
        bool frees_memory = is_tight && one.ubatch < FLAGS_DEFAULT_UBATCH;
        if (!i || frees_memory || (in->for_prompts && one.ubatch <= prompt))
            fault = add_placements(self, one);
    }
    return fault;
}

static bool takes_quantised_cache(const model_shape *shape)
{
    bool has_cache = !shape->cache_known;
    for (const model_layer *layer = shape->layers; layer < shape->layers + shape->layer_count;
         layer++) {
        if (layer->key_width % QUANT_BLOCK || layer->value_width % QUANT_BLOCK)
            return false;
        has_cache |= layer->key_width > 0;
    }
    return has_cache;
}

static void add_model(space *self, const weights *model, int64_t prompt)
{
    /* A quantised cache needs flash attention. The last takes the least memory. */
    static const choice ways[] = {{.cache = "f16", .flash = true},
                                  {.cache = "f16", .flash = false},
                                  {.cache = "q8_0", .flash = true},
                                  {.cache = "q4_0", .flash = true}};
    const bfw_host *host = self->in->host;
    size_t before = self->cases;
    const char *fault = NULL;
    for (const choice *way = ways; way < ways + LENGTH(ways); way++) {
        choice one = {model, way->cache, way->flash, FLAGS_DEFAULT_UBATCH};
        if ((!one.flash || survey_offers(self->in, "-fa")) &&
            (text_is(one.cache, "f16") || takes_quantised_cache(model->shape)))
            fault = add_batches(self, one, prompt);
    }
    if (self->cases > before)
        words_add(host, self->fitting, model->spec, NULL);
    else
        words_add(host, self->too_big,
                  host->format("%s does not fit: %s", model->source.name, fault), NULL);
}

space space_of(const survey *in, const bfw_value *usable, int64_t prompt)
{
    const bfw_host *host = in->host;
    space made = {in, host->new_list(), host->new_map(), host->new_list(), host->new_list()};
    for (const weights *model = in->found.models; model < in->found.end; model++)
        if (!usable || words_have(host, usable, model->spec))
            add_model(&made, model, prompt);
    return made;
}

const char *space_flags(const space *self)
{
    return self->in->host->format("%s%s%s-ctk ${cache} -ctv ${cache} -ub ${ubatch} -t ${threads}",
                                  self->in->on_gpu ? "-ngl ${layers} " : "",
                                  self->moves_experts ? "-ncmoe ${cpu_experts} " : "",
                                  survey_offers(self->in, "-fa") ? "-fa ${flash} " : "");
}

const char *space_summary(const space *self)
{
    const bfw_host *host = self->in->host;
    size_t models = host->count(self->fitting);
    bfw_value *parts = host->new_list();
    words_add(host, parts, host->format("%zu file%s", models, models == 1 ? "" : "s"), NULL);
    EACH_MEMBER (what, self->values) {
        const bfw_value *values = host->get(self->values, what);
        if (text_is(what, "on the GPU"))
            words_add(host, parts,
                      host->format("%s on the GPU, up to the edge of its memory",
                                   words_join(host, values, " or ")),
                      NULL);
        else if (host->count(values) > 1)
            words_add(host, parts, host->format("%s %s", what, words_join(host, values, ", ")),
                      NULL);
    }
    return words_join(host, parts, "; ");
}
