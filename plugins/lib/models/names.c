#include "names.h"

#include <string.h>

enum { NO_MATCH, LOOSE_MATCH, EXACT_MATCH };
enum { MAX_CHOICES_SHOWN = 40 };

#define ENDING "(?:-00001-of-\\d{5})?\\.gguf$"

const bfw_value *names_of_shards(const bfw_host *host, const char *name)
{
    const bfw_value *parts =
        host->match("(?s)\\A(.*)-\\d{5}-of-0*([1-9]\\d{0,4})(\\.gguf(?:\\?.*)?)\\z", name);
    int64_t count = host->integer(host->get(parts, "2"));
    bfw_value *names = host->new_list();
    if (count < 1 || count > MODEL_MAX_SHARDS)
        host->push(names, host->new_text(name));
    else
        for (int i = 1; i <= count; i++)
            host->push(names, host->new_text(host->format(
                                  "%s-%05d-of-%05d%s", host->text(host->get(parts, "1")), i,
                                  (int)count, host->text(host->get(parts, "3")))));
    return names;
}

const char *names_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Projectors, importance matrices and draft heads carry quants in their names too. */
static bool is_model(const bfw_host *host, const char *name)
{
    const char *base = names_base(name);
    return host->match("(?i)\\.gguf$", base) &&
           !host->match("(?i)mmproj|imatrix[^-]*$|^(imatrix|mtp|eagle3|dflash|dspark)[-_.]",
                        base) &&
           !host->match("-(?!00001)\\d{5}-of-\\d{5}\\.gguf$", base);
}

/* A quant is a whole part of a name: F16 is not in BF16, nor Q4_K in Q4_K_M. */
static int rank(const bfw_host *host, const char *name, const char *quant)
{
    if (!quant)
        return LOOSE_MATCH;
    if (host->match(host->format("(?i)(^|[-._/])(?<!UD-)\\Q%s\\E" ENDING, quant), name))
        return EXACT_MATCH;
    return host->match(host->format("(?i)(^|[-._/])\\Q%s\\E[-./]", quant), name) ? LOOSE_MATCH
                                                                                 : NO_MATCH;
}

static const bfw_value *best_matches(const bfw_host *host, const bfw_value *names,
                                     const char *quant, int *best)
{
    bfw_value *matches = host->new_list();
    *best = LOOSE_MATCH;
    for (size_t i = 0; i < host->count(names); i++) {
        const char *name = host->text(host->at(names, i));
        int found = is_model(host, name) ? rank(host, name, quant) : NO_MATCH;
        if (found > *best) {
            *best = found;
            matches = host->new_list();
        }
        if (found == *best)
            host->push(matches, host->at(names, i));
    }
    return matches;
}

static const char *list_choices(const bfw_host *host, const bfw_value *names, bool as_quants)
{
    static const char quant_regex[] =
        "(?i)(?:^|[-._/])((?:UD-)?(?:[IT]?Q|B?F|[A-Z]*FP)\\d\\w*)" ENDING;
    const char *text = "";
    size_t count = host->count(names);
    for (size_t i = 0; i < count && i < MAX_CHOICES_SHOWN; i++) {
        const char *name = host->text(host->at(names, i));
        const char *quant = host->text(host->get(host->match(quant_regex, name), "1"));
        text = host->format("%s%s%s", text, i ? ", " : "", as_quants && quant ? quant : name);
    }
    if (count > MAX_CHOICES_SHOWN)
        return host->format("%s and %zu more", text, count - MAX_CHOICES_SHOWN);
    return text;
}

name_choice names_choose(const bfw_host *host, const bfw_value *names, const char *quant)
{
    int best, unused;
    const bfw_value *matches = best_matches(host, names, quant ? quant : "Q4_K_M", &best);
    if (host->count(matches) == 1)
        return (name_choice){host->text(host->at(matches, 0)), best == EXACT_MATCH};
    if (host->count(matches) > 1)
        return (name_choice){.error = host->format("several files match; write one of them as "
                                                   "hf:OWNER/REPO/FILE.gguf: %s",
                                                   list_choices(host, matches, false))};

    const bfw_value *models = best_matches(host, names, NULL, &unused);
    if (host->count(models) == 0)
        return (name_choice){.error = "the repository holds no GGUF model; look for one whose "
                                      "name ends in -GGUF"};
    if (!quant && host->count(models) == 1)
        return (name_choice){host->text(host->at(models, 0))};
    return (name_choice){.error = host->format("%s; choose one of %s",
                                               quant ? "no such quant" : "no quant is named",
                                               list_choices(host, models, true))};
}

const char *names_list_models(const bfw_host *host, const bfw_value *names)
{
    int unused;
    const bfw_value *models = best_matches(host, names, NULL, &unused);
    return host->count(models) ? list_choices(host, models, false) : "no GGUF model";
}
