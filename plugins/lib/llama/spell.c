#include "spell.h"

#include "flags.h"
#include "ik.h"
#include "kit/kit.h"

#include <inttypes.h>
#include <string.h>

static const char SERVERS_OWN[] =
    "^(-np|-n?cb|-kvu|-md|-ngld|-hfr?d|-cram|--(host|port|alias|api-key|jinja|cache-r\\w+|"
    "kv-unified|(no-)?cont-batching|spec-.*|.*draft.*))\\z";

static bool lacks(const bfw_host *host, const bfw_value *help, const char *name)
{
    return help && !host->get(help, name);
}

static void adapt_experts(const bfw_host *host, bfw_value *flags)
{
    int64_t count = host->integer(host->at(host->get(flags, "-ncmoe"), 0));
    bfw_value *rules = host->new_list(), *values = host->new_list();
    if (count >= host->integer(host->new_text(FLAGS_ALL_LAYERS)))
        words_add(host, rules, "exps=CPU", NULL);
    else
        for (int64_t layer = 0; layer < count; layer++)
            words_add(host, rules, host->format("blk\\.%" PRId64 "\\.ffn_.*exps=CPU", layer), NULL);
    const char *added = words_join(host, rules, ";");
    EACH_ITEM (own, host->get(flags, "-ot"))
        words_add(host, values, host->format("%s;%s", host->text(own), added), NULL);
    if (!host->count(values))
        words_add(host, values, added, NULL);
    flags_set(host, flags, "-ncmoe", NULL);
    if (count)
        host->put(flags, "-ot", values);
}

void spell_adapt(const bfw_host *host, const bfw_value *help, bfw_value *flags)
{
    if (lacks(host, help, "-ncmoe") && flags_count(host, flags, "-ncmoe") == 1)
        adapt_experts(host, flags);
    if (lacks(host, help, "-dev") && flags_is_only(host, flags, "-dev", "none")) {
        flags_set(host, flags, "-dev", NULL);
        flags_set(host, flags, "-ngl", "0");
        if (!lacks(host, help, "-nopo"))
            flags_set(host, flags, "-nopo", "1");
    }
}

static const char *on_or_off(const char *value)
{
    return text_is(value, "1") ? "on" : text_is(value, "0") ? "off" : value;
}

/* Before -lm there were two switches, and commas sweep their product. */
static const char *spell_old_load_mode(const bfw_host *host, const bfw_value *help,
                                       const bfw_value *modes, bfw_value *words)
{
    bool plain = words_have(host, modes, "none"), mapped = words_have(host, modes, "mmap");
    bool direct = words_have(host, modes, "dio");
    if ((size_t)plain + mapped + direct != host->count(modes))
        return host->format("this llama-bench has no --mlock and no -lm %s; leave it out, or use a "
                            "newer build",
                            words_join(host, modes, ","));
    if (direct && lacks(host, help, "-dio"))
        return "this llama-bench has no -dio; leave it out, or use a newer build";
    if (plain && mapped && direct)
        return "this llama-bench cannot sweep both --mmap and -dio; make one an axis";
    words_add(host, words, "--mmap", plain && mapped ? "0,1" : mapped ? "1" : "0");
    if (!lacks(host, help, "-dio") && direct)
        words_add(host, words, "-dio", plain || mapped ? "0,1" : "1");
    return NULL;
}

/* Where --help lists the choices, as in "<none|layer|row>", another word may be misread. A fork may
 * have forgotten its own default there. */
static const char *spell_values(const bfw_host *host, const char *name, const bfw_value *entry,
                                const bfw_value *values, bfw_value *spelt)
{
    const bfw_value *choices = words_split(host, text_at(host, entry, "values"), "|");
    for (const char *const *value = host->words(values); *value; value++) {
        const char *word =
            words_have(host, choices, on_or_off(*value)) ? on_or_off(*value) : *value;
        if (host->count(choices) > 1 && !words_have(host, choices, word) &&
            !text_is(word, text_at(host, entry, "default")))
            return host->format("this llama-bench cannot honour %s %s; it takes %s", name, word,
                                words_join(host, choices, ", "));
        words_add(host, spelt, word, NULL);
    }
    return NULL;
}

static const char *spell_flag(const bfw_host *host, const bfw_value *help, const char *name,
                              const bfw_value *values, bfw_value *words)
{
    const flag *known = flags_find(name);
    if (lacks(host, help, name)) {
        if (text_is(name, "-lm"))
            return spell_old_load_mode(host, help, values, words);
        if (host->match(SERVERS_OWN, name))
            return host->format("%s is llama-server's, and llama-bench serves nobody; use the "
                                "runner native-llama-server or docker-llama-server, which take "
                                "users and draft",
                                name);
        return host->format("this llama-bench has no flag %s%s; leave it out, or use a build whose "
                            "--help lists it",
                            name,
                            known && *known->aliases ? host->format(" (%s)", known->aliases) : "");
    }
    if (known && known->kind == FLAG_PAIR) {
        EACH_ITEM (pair, values)
            words_add(host, words, name, host->text(pair));
        return NULL;
    }
    const bfw_value *entry = host->get(help, name);
    const char *offered = text_at(host, entry, "values");
    /* A fork's own switch is translated like a known one, since a word would read as 0. */
    if (!known && text_is(offered, "0|1") && !host->count(values))
        values = words_split(host, "1", "");
    bfw_value *spelt = host->new_list();
    const char *fault = spell_values(host, name, entry, values, spelt);
    words_add(host, words, entry ? text_at(host, entry, "spelling") : name,
              host->count(spelt) ? words_join(host, spelt, ",") : NULL);
    return fault;
}

const char *spell_bench(const bfw_host *host, const bfw_value *help, const bfw_value *asked,
                        bfw_value *words)
{
    bfw_value *flags = map_copy(host, asked);
    const char *fault = ik_spell(host, help, flags, words);
    for (const char *name = NULL; !fault && (name = host->next_key(flags, name));) {
        const flag *known = flags_find(name);
        if (host->get(flags, name) && !(known && known->takers == FLAG_FITTER))
            fault = spell_flag(host, help, name, host->get(flags, name), words);
    }
    return fault;
}

/* Returns false unless `name` is one of the switches that llama-server takes bare. */
static bool spell_bare(const bfw_host *host, const char *name, const char *value, bfw_value *words)
{
    static const char *const switches[][3] = {
        {"-nkvo", "1", "-nkvo"},          {"-nopo", "1", "--no-op-offload"},
        {"--no-host", "1", "--no-host"},  {"-embd", "1", "--embeddings"},
        {"--repack", "0", "--no-repack"},
    };
    for (size_t i = 0; i < LENGTH(switches); i++) {
        if (!text_is(name, switches[i][0]))
            continue;
        if (text_is(value, switches[i][1]))
            words_add(host, words, switches[i][2], NULL);
        return true;
    }
    return false;
}

bool spell_has_bare_attention(const bfw_host *host, const bfw_value *help)
{
    return text_is(text_at(host, host->get(help, "-fa"), "default"), "disabled");
}

static void spell_common_flag(const bfw_host *host, const bfw_value *help, const flag *known,
                              const char *value, bfw_value *words)
{
    if (spell_bare(host, known->name, value, words))
        return;
    if (text_is(known->name, "-fa") && spell_has_bare_attention(host, help)) {
        if (text_is(value, "1"))
            words_add(host, words, "-fa", NULL);
        return;
    }
    if (text_is(known->name, "-lm") && lacks(host, help, "-lm")) {
        if (!strstr(value, "mmap"))
            words_add(host, words, "--no-mmap", text_is(value, "dio") ? "-dio" : NULL);
        if (strstr(value, "mlock"))
            words_add(host, words, "--mlock", NULL);
        return;
    }
    if (text_is(known->name, "-ncmoe") && text_is(value, FLAGS_ALL_LAYERS)) {
        words_add(host, words, "-cmoe", NULL);
        return;
    }
    if (known->kind == FLAG_DEVICES && text_is(value, "auto"))
        return;
    if (known->kind == FLAG_CHOICE)
        value = on_or_off(value);
    else if (known->kind == FLAG_SPLIT || known->kind == FLAG_DEVICES)
        value = text_swap(host, value, '/', ',');
    else if (known->kind == FLAG_RULES)
        value = text_swap(host, value, ';', ',');
    words_add(host, words, known->name, value);
}

void spell_common(const bfw_host *host, const bfw_value *help, const bfw_value *flags,
                  unsigned taker, bfw_value *words)
{
    for (const char *name = NULL; (name = host->next_key(flags, name));) {
        const flag *known = flags_find(name);
        if (known && (known->takers & taker) && flags_count(host, flags, name) == 1)
            spell_common_flag(host, help, known, flags_first(host, flags, name), words);
    }
    /* The other programs turn flash attention on by default, where this llama-bench does not. */
    if (!host->get(flags, "-fa") && text_is(text_at(host, host->get(help, "-fa"), "default"), "0"))
        words_add(host, words, "-fa", "off");
}
