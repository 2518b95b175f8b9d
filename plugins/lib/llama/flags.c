#include "flags.h"

#include "kit/kit.h"
#include "values.h"

#include <string.h>

enum { MEMORY = FLAG_SERVER | FLAG_FITTER };

const flag flags_known[] = {
    {"-m", "--model", FLAG_TEXTS},
    {"-mu", "--model-url", FLAG_TEXTS},
    {"-hf", "-hfr --hf-repo", FLAG_TEXTS},
    {"-hff", "--hf-file", FLAG_TEXTS},
    {"-c", "--ctx-size", FLAG_COUNT},
    {"-fit", "--fit", FLAG_SWITCH},
    {"-fitt", "--fit-target", FLAG_NUMBERS, FLAG_FITTER},
    {"-fitc", "--fit-ctx", FLAG_NUMBERS, FLAG_FITTER},

    {"-p", "--n-prompt", FLAG_NUMBERS},
    {"-n", "--n-gen --predict --n-predict", FLAG_NUMBERS},
    {"-pg", "", FLAG_PAIR},
    {"-gp", "", FLAG_PAIR},
    {"-d", "--n-depth", FLAG_NUMBERS},
    {"-r", "--repetitions", FLAG_COUNT},
    {"--delay", "", FLAG_COUNT},
    {"--no-warmup", "", FLAG_BARE},
    {"-o", "--output", FLAG_TEXT},
    {"-oe", "--output-err", FLAG_TEXT},
    {"-v", "--verbose --log-verbose", FLAG_BARE},

    {"--numa", "", FLAG_TEXT, FLAG_SERVER},
    {"--prio", "", FLAG_TEXT, FLAG_SERVER},
    {"-t", "--threads", FLAG_NUMBERS, FLAG_SERVER, "n_threads"},
    {"-C", "--cpu-mask", FLAG_TEXTS, FLAG_SERVER, "cpu_mask"},
    {"--cpu-strict", "", FLAG_SWITCH, FLAG_SERVER, "cpu_strict"},
    {"--poll", "", FLAG_NUMBERS, FLAG_SERVER, "poll"},
    {"-dt", "--defrag-thold", FLAG_TEXT, FLAG_SERVER},
    {"-embd", "--embeddings --embedding", FLAG_SWITCH, FLAG_SERVER, "embeddings"},
    {"-lm", "--load-mode", FLAG_NAMES, FLAG_SERVER, "load_mode"},
    {"-mmp", "--mmap", FLAG_SWITCH},
    {"-dio", "--direct-io", FLAG_SWITCH},
    {"--mlock", "", FLAG_BARE},

    {"--rpc", "-rpc", FLAG_TEXT, MEMORY},
    {"-np", "--parallel", FLAG_COUNT, MEMORY},
    {"-b", "--batch-size", FLAG_NUMBERS, MEMORY, "n_batch"},
    {"-ub", "--ubatch-size", FLAG_NUMBERS, MEMORY, "n_ubatch"},
    {"-ctk", "--cache-type-k", FLAG_NAMES, MEMORY, "type_k"},
    {"-ctv", "--cache-type-v", FLAG_NAMES, MEMORY, "type_v"},
    {"-fa", "--flash-attn", FLAG_CHOICE, MEMORY, "flash_attn"},
    {"-ngl", "--n-gpu-layers --gpu-layers", FLAG_LAYERS, MEMORY, "n_gpu_layers"},
    {"-ncmoe", "--n-cpu-moe", FLAG_NUMBERS, MEMORY, "n_cpu_moe"},
    {"-sm", "--split-mode", FLAG_NAMES, MEMORY, "split_mode"},
    {"-mg", "--main-gpu", FLAG_NUMBERS, MEMORY, "main_gpu"},
    {"-nkvo", "--no-kv-offload", FLAG_SWITCH, MEMORY, "no_kv_offload"},
    {"-nopo", "--no-op-offload", FLAG_SWITCH, MEMORY, "no_op_offload"},
    {"--no-host", "", FLAG_SWITCH, MEMORY, "no_host"},
    {"--repack", "", FLAG_SWITCH, MEMORY, "repack"},
    {"-dev", "--device", FLAG_DEVICES, MEMORY, "devices"},
    {"-ts", "--tensor-split", FLAG_SPLIT, MEMORY, "tensor_split"},
    {"-ot", "--override-tensor --override-tensors", FLAG_RULES, MEMORY, "tensor_buft_overrides"},
    {NULL},
};

/* llama-server's bare flags that stand for a value of another flag, or for its absence. */
static const struct shorthand {
    const char *spellings, *name, *value;
} shorthands[] = {
    {"--no-mmap", "-mmp", "0"},           {"-ndio --no-direct-io", "-dio", "0"},
    {"-kvo --kv-offload", "-nkvo", "0"},  {"--op-offload", "-nopo", "0"},
    {"-nr --no-repack", "--repack", "0"}, {"-cmoe --cpu-moe", "-ncmoe", FLAGS_ALL_LAYERS},
    {"--warmup", "--no-warmup", NULL},
};

static bool lists(const char *spellings, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = spellings; *at; at += strspn(at, " ")) {
        size_t span = strcspn(at, " ");
        if (span == length && strncmp(at, word, length) == 0)
            return true;
        at += span;
    }
    return false;
}

const flag *flags_find(const char *spelling)
{
    for (const flag *known = flags_known; known->name; known++)
        if (text_is(known->name, spelling) || lists(known->aliases, spelling))
            return known;
    return NULL;
}

const char *flags_first(const bfw_host *host, const bfw_value *flags, const char *name)
{
    return host->text(host->at(host->get(flags, name), 0));
}

size_t flags_count(const bfw_host *host, const bfw_value *flags, const char *name)
{
    return host->count(host->get(flags, name));
}

bool flags_is_only(const bfw_host *host, const bfw_value *flags, const char *name,
                   const char *value)
{
    return flags_count(host, flags, name) == 1 && text_is(flags_first(host, flags, name), value);
}

static bfw_value *one_value(const bfw_host *host, const char *value)
{
    bfw_value *values = host->new_list();
    if (value)
        words_add(host, values, value, NULL);
    return values;
}

void flags_set(const bfw_host *host, bfw_value *flags, const char *name, const char *value)
{
    host->put(flags, name, value ? one_value(host, value) : NULL);
}

/* Of -lm and the three flags that it succeeds, the later counts. */
static void store(const bfw_host *host, bfw_value *flags, const char *name, const bfw_value *values)
{
    static const char *const older[] = {"-mmp", "-dio", "--mlock"};
    for (size_t i = 0; i < LENGTH(older); i++) {
        if (text_is(name, "-lm"))
            host->put(flags, older[i], NULL);
        else if (text_is(name, older[i]))
            host->put(flags, "-lm", NULL);
    }
    host->put(flags, name, values);
}

static const char *load_mode(bool mapped, bool direct, bool locked)
{
    if (direct)
        return "dio";
    if (locked)
        return mapped ? "mmap+mlock" : "mlock";
    return mapped ? "mmap" : "none";
}

static const char *fold_load_mode(const bfw_host *host, bfw_value *flags)
{
    const bfw_value *mmap = host->get(flags, "-mmp"), *dio = host->get(flags, "-dio");
    bool locked = host->get(flags, "--mlock");
    if (!mmap && !dio && !locked)
        return NULL;
    if (locked && words_have(host, dio, "1"))
        return "no load mode has both --mlock and -dio; leave one out";
    bfw_value *modes = host->new_list();
    for (const char *const *m = host->words(mmap ? mmap : one_value(host, "1")); *m; m++) {
        for (const char *const *d = host->words(dio ? dio : one_value(host, "0")); *d; d++) {
            const char *mode = load_mode(text_is(*m, "1"), text_is(*d, "1"), locked);
            words_add_once(host, modes, mode);
        }
    }
    store(host, flags, "-lm", modes);
    return NULL;
}

bool flags_is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]);
}

static const char *objection(const char *spelling)
{
    if (lists("-hft --hf-token", spelling))
        return "would be stored with the results; set the variable HF_TOKEN instead";
    if (lists("-h --help --usage --version --list-devices", spelling))
        return "measures nothing; leave it out";
    return NULL;
}

bool flags_knows(const char *spelling)
{
    for (size_t i = 0; i < LENGTH(shorthands); i++)
        if (lists(shorthands[i].spellings, spelling))
            return true;
    return flags_find(spelling) || objection(spelling);
}

static const char *read_flag(const bfw_host *host, bfw_value *flags, const char *spelling,
                             const char *value)
{
    for (size_t i = 0; i < LENGTH(shorthands); i++) {
        const struct shorthand *known = &shorthands[i];
        if (!lists(known->spellings, spelling))
            continue;
        store(host, flags, known->name, known->value ? one_value(host, known->value) : NULL);
        return value ? "takes no value" : NULL;
    }
    const flag *known = flags_find(spelling);
    if (!known) {
        host->put(flags, spelling, one_value(host, value));
        return objection(spelling);
    }
    if (known->kind == FLAG_LAYERS && text_is(value, "auto")) {
        host->put(flags, known->name, NULL);
        return NULL;
    }
    bfw_value *values = host->new_list();
    store(host, flags, known->name, values);
    return values_parse(host, known->kind, value, values);
}

static void note_replaced(const bfw_host *host, const bfw_value *before, const bfw_value *after,
                          const char *spelling, bfw_value *notes)
{
    EACH_MEMBER (name, before) {
        const bfw_value *earlier = host->get(before, name), *later = host->get(after, name);
        const char *values = earlier && earlier != later ? words_join(host, earlier, ",") : NULL;
        if (!values || (later && text_is(values, words_join(host, later, ","))))
            continue;
        const flag *known = flags_find(name);
        flag_kind kind = known ? known->kind : FLAG_TEXT;
        const char *remedy = kind == FLAG_RULES     ? "to keep both, join their rules with a comma"
                             : kind == FLAG_PAIR    ? "to measure both, join them with a semicolon"
                             : kind >= FLAG_NUMBERS ? "to measure both, join them with a comma"
                                                    : "to measure both, make it an axis";
        /* What bfw does not know may be a secret. */
        words_add(host, notes,
                  host->format("a later %s replaces an earlier one (%s%s%s); %s", spelling, name,
                               known && *values ? " " : "", known ? values : "", remedy),
                  NULL);
    }
}

const char *flags_parse(const bfw_host *host, const bfw_value *args, bfw_value **flags,
                        flags_history *history)
{
    *flags = host->new_map();
    *history = (flags_history){.notes = host->new_list()};
    for (const char *const *word = host->words(args); *word; word++) {
        const char *spelling = *word, *value = strchr(spelling, '=');
        if (!flags_is_flag(spelling))
            return host->format("\"%s\" follows no flag; quote a value that has blanks", spelling);
        if (value) {
            spelling = host->format("%.*s", (int)(value - spelling), spelling);
            value++;
        } else if (word[1] && !flags_is_flag(word[1])) {
            value = *++word;
        }
        if (spelling[1] == '-')
            spelling = text_swap(host, spelling, '_', '-');
        const bfw_value *before = map_copy(host, *flags);
        const char *fault = read_flag(host, *flags, spelling, value);
        if (fault)
            return host->format("%s %s", spelling, fault);
        note_replaced(host, before, *flags, spelling, history->notes);
        const flag *known = flags_find(spelling);
        if (known && known->kind == FLAG_LAYERS)
            history->open_layers = text_is(value, "-1");
    }
    return fold_load_mode(host, *flags);
}
