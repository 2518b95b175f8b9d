#include "scorer.h"

#include "kit/kit.h"
#include "llama/spell.h"
#include "models/digest.h"
#include "models/disk.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Flags that bfw passes on unread, and that are about threads, logs, slots or the draft. */
static const char IDLE_FLAGS[] = "^(-(tb|Cr?b?|lv|s|kvu|no-kvu|ct[kv]d|hfr?d)|--(threads|cpu|poll|"
                                 "prio|log|verbos|progress|seed|spec|.*draft|.*kv-unified|"
                                 ".*context-shift|.*perf).*)\\z";
static const char ADAPTER_FLAGS[] = "^--(lora|control-vector)";
static const char IDLE_VARIABLES[] = "^OMP_|_NUM_THREADS\\z";

static const char *const cache_variables[][2] = {{"-ctk", "LLAMA_ARG_CACHE_TYPE_K"},
                                                 {"-ctv", "LLAMA_ARG_CACHE_TYPE_V"}};

static const char *cache_variable(const bfw_host *host, size_t index)
{
    return text_at(host, host->get(host->context, "case_env"), cache_variables[index][1]);
}

/* What the fitter must know of a case is what says where and how the model is computed. */
static bool changes_output(const flag *known)
{
    return (known->takers & FLAG_FITTER) && (known->takers & FLAG_SERVER) &&
           !text_is(known->name, "-np");
}

const char *scorer_swept_flag(const bfw_host *host, const request *asked)
{
    for (const flag *known = flags_known; known->name; known++)
        if (changes_output(known) && flags_count(host, asked->flags, known->name) > 1)
            return known->name;
    return host->count(asked->models) > 1 ? "-m" : NULL;
}

/* In the order of the table and without the default cache type, so equal settings read alike. */
static bfw_value *output_flags(const bfw_host *host, const bfw_value *flags)
{
    bfw_value *kept = host->new_map();
    for (const flag *known = flags_known; known->name; known++)
        if (changes_output(known) && host->get(flags, known->name) &&
            !text_is(flags_first(host, flags, known->name), "f16"))
            host->put(kept, known->name, host->get(flags, known->name));
    return kept;
}

/* The flags that bfw does not know and that may matter, each as a list of its words. */
static const bfw_value *unknown_flags(const bfw_host *host, const bfw_value *flags,
                                      const bfw_value *unparsed)
{
    bfw_value *words = host->new_list(), *groups = host->new_list(), *group = NULL;
    EACH_MEMBER (name, flags)
        if (!flags_find(name) && host->get(flags, name))
            words_add(host, words, name, flags_first(host, flags, name));
    words_extend(host, words, host->words(unparsed));
    for (const char *const *word = host->words(words); *word; word++) {
        if (flags_is_flag(*word)) {
            group = host->match(IDLE_FLAGS, *word) ? NULL : host->new_list();
            if (group)
                host->push(groups, group);
        }
        if (group)
            words_add(host, group, *word, NULL);
    }
    return groups;
}

static const char *digest_value(const bfw_host *host, const bfw_value *value)
{
    return host->format("%.16s", digest_text(host, host->to_json(value, 0)));
}

const char *scorer_digest_request(const bfw_host *host, const request *asked)
{
    bfw_value *parts = host->new_list();
    host->push(parts, output_flags(host, asked->flags));
    host->push(parts, unknown_flags(host, asked->flags, asked->unparsed));
    host->push(parts, asked->gpus);
    host->push(parts, host->new_integer(asked->offload));
    host->push(parts, host->new_bool(asked->fit));
    return digest_value(host, parts);
}

static const bfw_value *members_except(const bfw_host *host, const bfw_value *map,
                                       const char *pattern)
{
    bfw_value *kept = host->new_map();
    EACH_MEMBER (name, map)
        if (!host->match(pattern, name))
            host->put(kept, name, host->get(map, name));
    return kept;
}

const char *scorer_digest_engine(const bfw_host *host, const bfw_value *fingerprint)
{
    return digest_value(host, members_except(host, fingerprint,
                                             "^(model|draft|text|quality text|reference|runner "
                                             "version|lead_in|cooldown|wrap|before)\\z"));
}

const char *scorer_digest_variables(const bfw_host *host, const bfw_value *params)
{
    const char *left_out = host->format("%s|(?i)(TOKEN|KEY|SECRET|PASSWORD)\\z", IDLE_VARIABLES);
    return digest_value(host, members_except(host, host->get(params, "env"), left_out));
}

/* Most of a server's own flags are about serving, but all of llama-bench's are about the model. */
static const bfw_value *accepted_words(const scorer *self, const bfw_value *groups)
{
    const bfw_host *host = self->build->host;
    bfw_value *words = host->new_list();
    EACH_ITEM (group, groups) {
        const char *name = host->text(host->at(group, 0));
        if (host->get(self->help, name))
            words_extend(host, words, host->words(group));
        else if (!self->build->request->serves)
            host->warn(host, host->format("llama-perplexity has no flag %s, so the quality figures "
                                          "do not show its effect",
                                          name));
    }
    return words;
}

static int32_t read_help(const llama_engine *build, const bfw_value **help)
{
    llama_engine other = *build;
    request asked = *build->request;
    asked.program = "llama-perplexity";
    asked.serves = true; /* it has llama-server's flags, and no -o */
    other.request = &asked;
    return engine_flags(&other, help);
}

int32_t scorer_open(const setup *placed, const char *const *reads, scorer *out)
{
    const bfw_host *host = placed->build->host;
    bfw_value *flags = map_copy(host, placed->flags);
    /* Where llama-bench's defaults are not those of the other programs. */
    if (!placed->build->request->serves && !host->get(flags, "-ngl"))
        flags_set(host, flags, "-ngl", FLAGS_ALL_LAYERS);
    if (!host->get(flags, "-fa") &&
        text_is(text_at(host, host->get(placed->help, "-fa"), "default"), "0"))
        flags_set(host, flags, "-fa", "0");
    for (size_t i = 0; placed->build->request->serves && i < LENGTH(cache_variables); i++)
        if (!host->get(flags, cache_variables[i][0]))
            flags_set(host, flags, cache_variables[i][0], cache_variable(host, i));
    const bfw_value *threads = host->get(flags, "-t");
    *out = (scorer){.build = placed->build,
                    .model = placed->models,
                    .reads = reads,
                    .flags = output_flags(host, flags),
                    .threads = host->text(host->at(threads, host->count(threads) - 1))};
    int32_t status = read_help(placed->build, &out->help);
    if (status == BFW_OK)
        out->more =
            accepted_words(out, unknown_flags(host, flags, placed->build->request->unparsed));
    return status;
}

scorer scorer_with(const scorer *self, const char *name, const char *value)
{
    scorer changed = *self;
    bfw_value *flags = map_copy(self->build->host, self->flags);
    flags_set(self->build->host, flags, name, value);
    changed.flags = flags;
    return changed;
}

static int64_t at_most(const bfw_host *host, const bfw_value *flags, const char *name,
                       int64_t fallback, int64_t limit)
{
    int64_t given = host->integer(host->at(host->get(flags, name), 0));
    int64_t count = given > 0 ? given : fallback;
    return count < limit ? count : limit;
}

/* A larger batch than the context would run several chunks at once, with a cache for each. */
static bfw_value *output_words(const scorer *self, int64_t context)
{
    const bfw_host *host = self->build->host;
    bfw_value *words = host->new_list(), *flags = map_copy(host, self->flags);
    int64_t batch = at_most(host, flags, "-b", context, context);
    words_add(host, words, "-c", host->format("%" PRId64, context));
    words_add(host, words, "-b", host->format("%" PRId64, context));
    words_add(host, words, "-ub",
              host->format("%" PRId64, at_most(host, flags, "-ub", FLAGS_DEFAULT_UBATCH, batch)));
    flags_set(host, flags, "-b", NULL);
    flags_set(host, flags, "-ub", NULL);
    /* Or a variable would give even the reference a coarse cache. */
    for (size_t i = 0; i < LENGTH(cache_variables); i++)
        if (cache_variable(host, i) && !host->get(flags, cache_variables[i][0]))
            flags_set(host, flags, cache_variables[i][0], "f16");
    spell_common(host, self->help, flags, FLAG_FITTER, words);
    words_extend(host, words, host->words(self->more));
    return words;
}

bfw_value *scorer_arguments(const scorer *self, int64_t context)
{
    const bfw_host *host = self->build->host;
    bfw_value *words = host->new_list();
    words_add(host, words, "-m", engine_path(self->build, self->model->path));
    words_extend(host, words, host->words(output_words(self, context)));
    if (self->threads)
        words_add(host, words, "-t", self->threads);
    if (host->get(self->help, "-fit"))
        words_add(host, words, "-fit", "off");
    if (host->get(self->help, "--no-warmup"))
        words_add(host, words, "--no-warmup", NULL);
    return words;
}

/* The path counts, since archives and images give many files one size and time. */
const char *scorer_weights(const scorer *self)
{
    const bfw_host *host = self->build->host;
    const char *real = realpath(self->model->path, host->alloc(PATH_MAX));
    bfw_value *parts = host->new_list();
    words_add(host, parts, real ? real : self->model->path, self->model->fingerprint);
    bool adapts = false;
    for (const char *const *word = host->words(self->more); *word; word++) {
        if (flags_is_flag(*word))
            adapts = host->match(ADAPTER_FLAGS, *word);
        if (adapts)
            words_add(host, parts, *word, disk_stat(host, *word).stamp);
    }
    return digest_value(host, parts);
}

const char *scorer_cache(const scorer *self)
{
    const bfw_host *host = self->build->host;
    const char *keys = flags_first(host, self->flags, "-ctk");
    const char *values = flags_first(host, self->flags, "-ctv");
    return host->format("%s %s", keys ? keys : "f16", values ? values : "f16");
}

const char *scorer_key(const scorer *self, const quality_settings *settings)
{
    const bfw_host *host = self->build->host;
    bfw_value *parts = output_words(self, settings->context);
    words_add(host, parts, scorer_weights(self), settings->text.sha256);
    host->push(parts, host->new_integer(settings->chunks));
    words_add(host, parts, self->build->id,
              scorer_digest_engine(host, host->get(host->context, "fingerprint")));
    words_extend(host, parts, engine_job(self->build, NULL, NULL).env);
    host->push(parts, members_except(host, host->get(host->context, "case_env"), IDLE_VARIABLES));
    return digest_value(host, parts);
}
