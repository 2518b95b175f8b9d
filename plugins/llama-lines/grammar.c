#include "grammar.h"

#include "kit/kit.h"
#include "llama/flags.h"
#include "llama/values.h"

#include <string.h>

/* Their values choose llama-bench's tests, which are series of every variant. */
static const char TESTS[] = "-p|-n|-d|-pg|-gp";
/* Repeating these gives no variant: they add up, or change nothing that is measured. */
static const char BENCH_REPEATS[] = "-r|-oe?|--delay";
static const char SERVER_REPEATS[] =
    "-otd?|-l|--(override-(kv|tensor-draft)|lora.*|control-vector(-scaled)?|logit-bias|"
    "dry-sequence-breaker|host|port|alias)|-a";
/* Flags that the table lacks, or has as llama-bench takes them, whose one value has commas. */
static const char BENCH_LISTS[] = "-ser|-cuda|--smart-expert-reduction|--cuda-params";
static const char SERVER_LISTS[] = "-fitt|-tsd|--.*(tensor-split|tags).*";
static const char SERVER_CHOICES[] = "-md|-hfr?d|-ct[kv]d|--(model|hf-repo|cache-type-[kv])-draft";
static const char BFWS_OWN[] = "--(set|store|reporter|gate|bundle|fresh|print-config)";

typedef struct typed_flag {
    const char *spelling; /* as typed */
    const char *name;     /* as in flags.h */
    const flag *known;
    bfw_value *values;
} typed_flag;

static bool is(const bfw_host *host, const char *text, const char *pattern)
{
    return host->match(host->format("\\A(?:%s)\\z", pattern), text) != NULL;
}

static typed_flag take_flag(const bfw_host *host, const char *const **words)
{
    const char *word = *(*words)++, *equals = strchr(word, '=');
    typed_flag typed = {host->format("%.*s", (int)strcspn(word, "="), word),
                        .values = host->new_list()};
    typed.name = word[1] == '-' ? text_swap(host, typed.spelling, '_', '-') : typed.spelling;
    if ((typed.known = flags_find(typed.name)))
        typed.name = typed.known->name;
    if (equals)
        words_add(host, typed.values, equals + 1, NULL);
    while (**words && !flags_is_flag(**words))
        words_add(host, typed.values, *(*words)++, NULL);
    return typed;
}

/* To llama-server a comma often joins a list, so it sweeps only where it can mean nothing else. */
static bool commas_sweep(const bfw_host *host, const typed_flag *typed, bool serves)
{
    const flag *known = typed->known;
    if (host->count(typed->values) != 1 ||
        is(host, typed->name, serves ? SERVER_LISTS : BENCH_LISTS))
        return false;
    if (!serves)
        return !known || known->kind >= FLAG_SPLIT;
    if (known)
        return known->kind >= FLAG_NUMBERS || known->kind == FLAG_COUNT;
    return is(host, typed->name, SERVER_CHOICES) ||
           is(host, host->words(typed->values)[0], "(?<one>-?[0-9.]+|on|off|auto)(,(?&one))+");
}

/* The values behind commas and ranges. Returns NULL, or what is wrong. */
static const char *expand(const bfw_host *host, const typed_flag *typed, bfw_value *values)
{
    const flag *known = typed->known;
    bool counts = !known || known->kind == FLAG_NUMBERS || known->kind == FLAG_LAYERS;
    EACH_ITEM (part, words_split(host, host->words(typed->values)[0], ",")) {
        bfw_value *numbers = host->new_list();
        if (!counts || !is(host, host->text(part), "[0-9]+-[0-9]+([+*][0-9]+)?")) {
            host->push(values, part);
            continue;
        }
        const char *fault = values_parse(host, FLAG_NUMBERS, host->text(part), numbers);
        if (fault)
            return fault;
        words_extend(host, values, host->words(numbers));
    }
    return host->count(values) ? NULL : "needs a value";
}

static bfw_value *list_of(const bfw_host *host, const bfw_value *items)
{
    bfw_value *copy = host->new_list();
    EACH_ITEM (item, items)
        host->push(copy, item);
    return copy;
}

/* The words of a setting that has one choice, to be added to. */
static bfw_value *only_choice(const bfw_host *host, bfw_value *settings, const char *name)
{
    bfw_value *choices = host->new_list();
    bfw_value *words = list_of(host, host->at(host->get(settings, name), 0));
    host->push(choices, words);
    host->put(settings, name, choices);
    return words;
}

static void add_tests(const bfw_host *host, const typed_flag *typed, bfw_value *settings)
{
    const char *const *earlier = host->words(host->at(host->get(settings, typed->name), 0));
    const char *value = host->words(typed->values)[0];
    if (earlier[0] && earlier[1])
        value =
            host->format(typed->known->kind == FLAG_PAIR ? "%s;%s" : "%s,%s", earlier[1], value);
    host->put(settings, typed->name, NULL);
    words_add(host, only_choice(host, settings, typed->name), typed->spelling, value);
}

static const char *add_choices(const bfw_host *host, const typed_flag *typed, bool serves,
                               bfw_value *settings)
{
    /* To llama-bench, files and repositories are all models to try. */
    const char *name = !serves && is(host, typed->name, "-mu|-hf") ? "-m" : typed->name;
    bfw_value *choices = list_of(host, host->get(settings, name)), *values = host->new_list();
    bool sweeps = commas_sweep(host, typed, serves);
    const char *fault = sweeps ? expand(host, typed, values) : NULL;
    for (size_t i = 0; i < (sweeps ? host->count(values) : 1); i++) {
        bfw_value *words = host->new_list();
        words_add(host, words, typed->spelling, host->text(host->at(values, i)));
        if (!sweeps)
            words_extend(host, words, host->words(typed->values));
        bool repeats_switch = host->count(words) == 1 && host->count(host->at(choices, 0)) == 1;
        if (!repeats_switch)
            host->push(choices, words);
    }
    host->put(settings, name, choices);
    return fault;
}

/* llama-bench gives the first file of -hff to the first repository, and so on. */
static const char *pair_hub_files(const bfw_host *host, bfw_value *settings)
{
    const bfw_value *files = host->get(settings, "-hff");
    bfw_value *models = host->new_list();
    size_t paired = 0;
    EACH_ITEM (choice, host->get(settings, "-m")) {
        bfw_value *words = list_of(host, choice);
        if (flags_find(host->words(choice)[0]) == flags_find("-hf"))
            words_extend(host, words, host->words(host->at(files, paired++)));
        host->push(models, words);
    }
    host->put(settings, "-m", models);
    host->put(settings, "-hff", NULL);
    return paired < host->count(files) ? "each file of -hff needs a repository in -hf" : NULL;
}

static const char *add_flag(const bfw_host *host, const typed_flag *typed, bool serves,
                            bfw_value *settings)
{
    if (is(host, typed->name, BFWS_OWN))
        return host->format("is bfw's own option; put it before %s",
                            serves ? "llama-server" : "llama-bench");
    if (host->count(typed->values) > 1 && (typed->known || !serves))
        return host->format("takes one value, so \"%s\" is not understood; for several, put "
                            "commas between them, without blanks",
                            host->words(typed->values)[1]);
    if (!serves && host->count(typed->values) && is(host, typed->name, TESTS)) {
        add_tests(host, typed, settings);
    } else if (is(host, typed->name, serves ? SERVER_REPEATS : BENCH_REPEATS)) {
        bfw_value *words = only_choice(host, settings, typed->name);
        words_add(host, words, typed->spelling, NULL);
        words_extend(host, words, host->words(typed->values));
    } else {
        return add_choices(host, typed, serves, settings);
    }
    return NULL;
}

const char *grammar_read(const bfw_host *host, const char *const *words, bool serves,
                         bfw_value *settings)
{
    if (!flags_is_flag(*words))
        return host->format("\"%s\" follows no flag; a model follows -m", *words);
    while (*words) {
        typed_flag typed = take_flag(host, &words);
        const char *fault = add_flag(host, &typed, serves, settings);
        if (fault)
            return host->format("%s %s", typed.spelling, fault);
    }
    return !serves && host->get(settings, "-hff") ? pair_hub_files(host, settings) : NULL;
}
