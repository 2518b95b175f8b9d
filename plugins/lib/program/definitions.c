#include "program/definitions.h"

#include "kit/kit.h"
#include "program/units.h"

#include <ctype.h>
#include <string.h>

bool definitions_is_named(const char *group)
{
    return !isdigit((unsigned char)*group);
}

const char *definitions_value_group(const bfw_host *host, const char *pattern)
{
    const bfw_value *list = NULL;
    host->check_regex(pattern, &list);
    const char *const *groups = host->words(list), *unnamed = NULL;
    size_t unnamed_count = 0;
    for (const char *const *group = groups; *group; group++) {
        if (strcmp(*group, "value") == 0)
            return *group;
        if (!definitions_is_named(*group)) {
            unnamed = *group;
            unnamed_count++;
        }
    }
    if (host->count(list) == 1)
        return groups[0];
    return unnamed_count == 1 ? unnamed : NULL;
}

static const char *fault_in_keys(const bfw_host *host, const bfw_value *entry)
{
    if (host->type(entry) != BFW_MAP)
        return "write it as { name = \"...\"; pattern = \"...\"; }";
    EACH_MEMBER (key, entry) {
        if (!host->match("^(name|pattern|unit|better|exact)$", key))
            return host->format("unknown setting \"%s\"; use name, pattern, unit, better and exact",
                                key);
        bool is_switch = text_is(key, "exact");
        if (host->type(host->get(entry, key)) != (is_switch ? BFW_BOOL : BFW_STRING))
            return host->format("`%s` must be %s", key, is_switch ? "true or false" : "a string");
    }
    if (!host->get(entry, "name") || !host->get(entry, "pattern"))
        return "it needs both `name` and `pattern`";
    return NULL;
}

static const char *fault_in(const bfw_host *host, const bfw_value *entry, const bfw_value *taken)
{
    const char *why = fault_in_keys(host, entry);
    if (why)
        return why;
    const char *name = host->text(host->get(entry, "name")),
               *better = host->text(host->get(entry, "better"));
    const char *pattern = host->text(host->get(entry, "pattern"));
    if (!*name || strchr(name, '*'))
        return "its name may not be empty or contain \"*\"";
    if (host->get(taken, name))
        return host->format("there is a metric \"%s\" already; choose another name", name);
    if (better && strcmp(better, "higher") != 0 && strcmp(better, "lower") != 0)
        return host->format("`better` is \"%s\"; write \"higher\" or \"lower\"", better);
    if ((why = host->check_regex(pattern, NULL)))
        return host->format("bad pattern \"%s\": %s", pattern, why);
    if (!definitions_value_group(host, pattern))
        return host->format("the pattern \"%s\" does not say which part is the number; put "
                            "(?<value>...) around it",
                            pattern);
    return NULL;
}

uint64_t definitions_direction(const bfw_host *host, const bfw_value *entry)
{
    const char *better = text_at(host, entry, "better");
    if (better)
        return text_is(better, "lower") ? BFW_LOWER : BFW_HIGHER;
    return units_direction(host, text_at(host, entry, "unit"));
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

int32_t definitions_declare(const bfw_host *host, const bfw_metric *own)
{
    const bfw_value *list = host->get(host->params, "metrics");
    bfw_value *taken = host->new_map();
    for (; own->name; own++)
        host->put(taken, own->name, host->new_bool(1));
    for (size_t i = 0; i < host->count(list); i++) {
        const bfw_value *entry = host->at(list, i);
        const char *why = fault_in(host, entry, taken);
        if (why)
            return host->refuse(host, "metrics", host->format("metric %zu: %s", i + 1, why));
        const char *name = text_at(host, entry, "name");
        uint64_t better = definitions_direction(host, entry);
        host->declare(host,
                      &(bfw_metric){name, member_text(host, entry, "unit"),
                                    better ? better : BFW_HIGHER, "read from the output",
                                    host->integer(host->get(entry, "exact")) ? BFW_EXACT : 0});
        host->put(taken, name, host->new_bool(1));
    }
    return BFW_OK;
}
