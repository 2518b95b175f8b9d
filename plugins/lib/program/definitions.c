#include "program/definitions.h"

#include "kit/kit.h"
#include "program/units.h"

#include <ctype.h>
#include <string.h>

bool definitions_is_named(const char *group)
{
    return !isdigit((unsigned char)*group);
}

const char *definitions_value_group(const bfw_host *h, const char *pattern)
{
    const bfw_value *list = NULL;
    h->check_regex(pattern, &list);
    const char *const *groups = h->words(list), *unnamed = NULL;
    size_t unnamed_count = 0;
    for (const char *const *group = groups; *group; group++) {
        if (strcmp(*group, "value") == 0)
            return *group;
        if (!definitions_is_named(*group)) {
            unnamed = *group;
            unnamed_count++;
        }
    }
    if (h->count(list) == 1)
        return groups[0];
    return unnamed_count == 1 ? unnamed : NULL;
}

static const char *fault_in_keys(const bfw_host *h, const bfw_value *entry)
{
    if (h->type(entry) != BFW_MAP)
        return "write it as { name = \"...\"; pattern = \"...\"; }";
    for (const char *key = h->next_key(entry, NULL); key; key = h->next_key(entry, key)) {
        if (!h->match("^(name|pattern|unit|better|exact)$", key))
            return h->format("unknown setting \"%s\"; use name, pattern, unit, better and exact",
                             key);
        bool is_switch = text_is(key, "exact");
        if (h->type(h->get(entry, key)) != (is_switch ? BFW_BOOL : BFW_STRING))
            return h->format("`%s` must be %s", key, is_switch ? "true or false" : "a string");
    }
    if (!h->get(entry, "name") || !h->get(entry, "pattern"))
        return "it needs both `name` and `pattern`";
    return NULL;
}

static const char *fault_in(const bfw_host *h, const bfw_value *entry, const bfw_value *taken)
{
    const char *why = fault_in_keys(h, entry);
    if (why)
        return why;
    const char *name = h->text(h->get(entry, "name")), *better = h->text(h->get(entry, "better"));
    const char *pattern = h->text(h->get(entry, "pattern"));
    if (!*name || strchr(name, '*'))
        return "its name may not be empty or contain \"*\"";
    if (h->get(taken, name))
        return h->format("there is a metric \"%s\" already; choose another name", name);
    if (better && strcmp(better, "higher") != 0 && strcmp(better, "lower") != 0)
        return h->format("`better` is \"%s\"; write \"higher\" or \"lower\"", better);
    if ((why = h->check_regex(pattern, NULL)))
        return h->format("bad pattern \"%s\": %s", pattern, why);
    if (!definitions_value_group(h, pattern))
        return h->format("the pattern \"%s\" does not say which part is the number; put "
                         "(?<value>...) around it",
                         pattern);
    return NULL;
}

uint64_t definitions_direction(const bfw_host *h, const bfw_value *entry)
{
    const char *better = text_at(h, entry, "better");
    if (better)
        return text_is(better, "lower") ? BFW_LOWER : BFW_HIGHER;
    return units_direction(h, text_at(h, entry, "unit"));
}

void definitions_fingerprint(const bfw_host *host)
{
    bfw_value *turned = host->new_list();
    EACH_ITEM (entry, host->get(host->params, "metrics"))
        if (!host->get(entry, "better") && definitions_direction(host, entry) == BFW_LOWER &&
            !host->match("^(m|u|µ|n)?s$", text_at(host, entry, "unit")))
            host->push(turned, host->get(entry, "name"));
    if (host->count(turned))
        host->fingerprint(host, "direction", words_join(host, turned, ", "));
}

int32_t definitions_declare(const bfw_host *h, const bfw_metric *own)
{
    const bfw_value *list = h->get(h->params, "metrics");
    bfw_value *taken = h->new_map();
    for (; own->name; own++)
        h->put(taken, own->name, h->new_bool(1));
    for (size_t i = 0; i < h->count(list); i++) {
        const bfw_value *entry = h->at(list, i);
        const char *why = fault_in(h, entry, taken);
        if (why)
            return h->refuse(h, "metrics", h->format("metric %zu: %s", i + 1, why));
        const char *name = text_at(h, entry, "name");
        uint64_t better = definitions_direction(h, entry);
        h->declare(h, &(bfw_metric){name, member_text(h, entry, "unit"),
                                    better ? better : BFW_HIGHER, "read from the output",
                                    h->integer(h->get(entry, "exact")) ? BFW_EXACT : 0});
        h->put(taken, name, h->new_bool(1));
    }
    return BFW_OK;
}
