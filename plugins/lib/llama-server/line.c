#include "line.h"

#include "files.h"
#include "kit/kit.h"
#include "llama/flags.h"
#include "llama/spell.h"
#include "served.h"
#include "serving/serving.h"

#include <inttypes.h>
#include <string.h>

/* The present name, and then the older ones. Newer builds list those only to refuse them. */
static const char *const renamed[][5] = {
    {"--spec-draft-n-max", "--draft-max", "--draft-n", "--draft", NULL},
    {"--spec-draft-n-min", "--draft-min", "--draft-n-min", NULL},
    {"--spec-draft-p-min", "--draft-p-min", NULL},
};

/* A build that is still to come is taken to be a recent one. */
static bool offers(const setup *self, const char *spelling)
{
    const flag *known = flags_find(spelling);
    return !self->help || self->build->host->get(self->help, known ? known->name : spelling);
}

static void add_model(const llama_engine *build, const char *name, const weights *model,
                      bfw_value *words)
{
    words_add(build->host, words, name,
              model->path ? engine_path(build, model->path) : model->spec);
}

static const char *add_shared(const setup *self, bfw_value *words)
{
    const bfw_host *host = self->build->host;
    if (spell_has_bare_attention(host, self->help) &&
        text_is(flags_first(host, self->flags, "-fa"), "auto"))
        return "this llama-server cannot honour -fa auto; it takes on, off";
    spell_common(host, self->help, self->flags, FLAG_SERVER, words);
    return NULL;
}

/* The server gives the draft none of the model's placement. */
static void place_draft(const setup *self, bfw_value *words)
{
    const bfw_host *host = self->build->host;
    const char *devices = flags_first(host, self->flags, "-dev");
    if (devices && !text_is(devices, "auto"))
        words_add(host, words, "-devd", text_swap(host, devices, '/', ','));
    if (setup_is_for_gpu(self))
        words_add(host, words, "-ngld", FLAGS_ALL_LAYERS);
    else if (text_is(flags_first(host, self->flags, "-ngl"), "0"))
        words_add(host, words, "-ngld", "0");
}

static void add_draft(const setup *self, const llama_engine *build, bfw_value *words)
{
    const bfw_host *host = build->host;
    const served *asked = served_of(build->request);
    add_model(build, "-md", self->draft, words);
    if (!served_places_draft(host, asked))
        place_draft(self, words);
    /* The newest builds load a draft without using it. Older lists of types lack this one. */
    const char *types = text_at(host, host->get(self->help, "--spec-type"), "values");
    /* A later --spec-type adds to it, and one such as ngram-mod leaves the draft idle too. */
    if (offers(self, "--spec-type") && (!types || strstr(types, "draft-simple")) &&
        !host->match("--spec-type \\S*(none|draft)", words_join(host, asked->args.own, " ")))
        words_add(host, words, "--spec-type", "draft-simple");
}

static const char *name_in_build(const setup *self, const char *word)
{
    for (size_t i = 0; i < LENGTH(renamed); i++)
        if (text_among(word, renamed[i]))
            return renamed[i][offers(self, renamed[i][0]) ? 0 : 1];
    return word;
}

/* `build` decides how files are named. */
static const char *spell(const setup *self, const llama_engine *build, bfw_value *words)
{
    const bfw_host *host = build->host;
    add_model(build, "-m", &self->models[0], words);
    words_add(host, words, "-c", host->format("%" PRId64, self->context));
    const char *fault = add_shared(self, words);
    if (self->draft)
        add_draft(self, build, words);
    /* A shared cache would drop each user's depth as soon as another user's request came. */
    if (serving_most_depth(host) && served_shares_cache(host, served_of(build->request)) &&
        offers(self, "--no-cache-idle-slots"))
        words_add(host, words, "--no-cache-idle-slots", NULL);
    EACH_ITEM (word, files_find(build, served_of(build->request)->args.own).words)
        words_add(host, words, name_in_build(self, host->text(word)), NULL);
    /* It would go by the memory that is free at each start, so that two runs could differ. */
    if (offers(self, "--fit"))
        words_add(host, words, "--fit", "off");
    return fault;
}

const char *line_spell(const setup *self, llama_job *job)
{
    const bfw_host *host = self->build->host;
    bfw_value *words = host->new_list();
    const char *fault = spell(self, self->build, words);
    for (const char *const *word = host->words(words); *word && !fault; word++)
        if (flags_is_flag(*word) && !offers(self, *word))
            fault = host->format("this llama-server has no flag %s; leave it out, or use a build "
                                 "whose --help lists it",
                                 *word);
    /* The builds that prefix their log by default also leave the buffers out of it. On the ones
     * before them, this level would print at every token. */
    if (offers(self, "--no-log-prefix"))
        words_add(host, words, "-lv", "4");
    job->args = host->words(words);
    job->listens = true;

    bfw_value *reads = files_find(self->build, served_of(self->build->request)->args.own).found;
    words_extend(host, reads, job->reads);
    job->reads = host->words(reads);
    return fault;
}

const bfw_value *line_for_user(const setup *self)
{
    static const llama_launcher on_this_machine = {0};
    const bfw_host *host = self->build->host;
    llama_engine build = *self->build;
    build.launcher = &on_this_machine;
    bfw_value *words = host->new_list();
    spell(self, &build, words);
    words_extend(host, words, host->words(served_of(build.request)->args.aside));
    return words;
}
