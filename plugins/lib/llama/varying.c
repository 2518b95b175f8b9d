#include "varying.h"

#include "kit/kit.h"

/* llama-bench applies these to each test's new context, and loops over them outside the depths and
 * the tests. --poll is inside the depths. What -C and --cpu-strict pin stays pinned for later
 * tests. The first serves where no flag differs. */
static const char *const without_reload[] = {"-b", "-ub",   "-ctk",  "-ctv",  "-fa",
                                             "-t", "-nkvo", "-nopo", "-embd", NULL};

bool varying_needs_no_reload(const flag *varied)
{
    for (const char *const *name = without_reload; *name; name++)
        if (flags_find(*name) == varied)
            return true;
    return false;
}

void varying_prepare(const bfw_host *host, const bfw_value *help)
{
    /* ik_llama.cpp, which has -gp, loops in its own way. --progress tells the turns' logs apart. */
    if (host->get(help, "-gp") || !host->get(help, "--progress"))
        return;
    bfw_value *defaults = host->new_map();
    for (const char *const *name = without_reload; *name; name++)
        host->put(defaults, *name, host->get(host->get(help, *name), "default"));
    /* It depends on where the process runs, and --help was not asked under `wrap`. */
    host->put(defaults, "-t", NULL);
    host->derive(host, "defaults", defaults);
}

static const bfw_value *derived(const bfw_host *host, const bfw_value *one, const char *key)
{
    return host->get(host->get(host->get(one, "context"), "derived"), key);
}

const char *varying_value(const bfw_host *host, const bfw_value *one, const flag *varied)
{
    const char *given = flags_first(host, derived(host, one, "flags"), varied->name);
    return given ? given : text_at(host, derived(host, one, "defaults"), varied->name);
}

/* A sweep would put other tests between a turn's, and a fork's own flag might sweep or reload. */
static bool is_plain(const bfw_host *host, const bfw_value *one)
{
    const bfw_value *flags = derived(host, one, "flags");
    EACH_MEMBER (name, flags) {
        const flag *known = flags_find(name);
        size_t count = flags_count(host, flags, name);
        if (known ? count > 1 && (known->field || text_is(name, "-m"))
                  : host->get(flags, name) != NULL)
            return false;
    }
    return derived(host, one, "defaults") != NULL;
}

static bool are_equal(const bfw_host *host, const bfw_value *a, const bfw_value *b)
{
    return a && b ? text_is(host->to_json(a, 0), host->to_json(b, 0)) : a == b;
}

static bool are_equal_but(const bfw_host *host, const bfw_value *a, const bfw_value *b,
                          const char *exception)
{
    bfw_value *both = map_copy(host, a);
    map_merge(host, both, b);
    EACH_MEMBER (key, both)
        if (!text_is(key, exception) && !are_equal(host, host->get(a, key), host->get(b, key)))
            return false;
    return true;
}

static bool differ_at_most_in(const bfw_host *host, const bfw_value *a, const bfw_value *b,
                              const flag *varied)
{
    const bfw_value *of_a = host->get(a, "context"), *of_b = host->get(b, "context");
    return are_equal_but(host, host->get(a, "params"), host->get(b, "params"), "args") &&
           are_equal_but(host, derived(host, a, "flags"), derived(host, b, "flags"),
                         varied->name) &&
           are_equal(host, derived(host, a, "files"), derived(host, b, "files")) &&
           are_equal(host, host->get(of_a, "env"), host->get(of_b, "env")) &&
           are_equal(host, host->get(of_a, "build"), host->get(of_b, "build"));
}

const flag *varying_flag(const bfw_host *host, const bfw_value *cases)
{
    for (const char *const *name = without_reload; *name; name++) {
        const flag *varied = flags_find(*name);
        bool serves = true;
        EACH_ITEM (one, cases)
            serves = serves && is_plain(host, one) && varying_value(host, one, varied) &&
                     differ_at_most_in(host, host->at(cases, 0), one, varied);
        if (serves)
            return varied;
    }
    return NULL;
}

/* As the case's own command has it: some builds take "-fa on" and others "-fa 1". */
static const char *spelt_value(const bfw_host *host, const bfw_value *one, const flag *varied)
{
    for (const char *const *word = host->words(derived(host, one, "args")); *word; word++)
        if (flags_find(*word) == varied)
            return word[1];
    return varying_value(host, one, varied);
}

const char *const *varying_args(const bfw_host *host, const char *const *args,
                                const bfw_value *cases, const bfw_value *order, const flag *varied)
{
    bfw_value *values = host->new_list(), *words = host->new_list();
    EACH_ITEM (index, order)
        words_add(host, values, spelt_value(host, host->at(cases, host->integer(index)), varied),
                  NULL);
    /* In front, since a later flag is blamed for a wrong -ot. */
    words_add(host, words, varied->name, words_join(host, values, ","));
    for (; *args; args++) {
        if (flags_find(*args) == varied)
            args++;
        else
            words_add(host, words, *args, NULL);
    }
    return host->words(words);
}
