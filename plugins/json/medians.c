#include "medians.h"

#include "reporting/reporting.h"
#include <string.h>

static bool has_values(const bfw_host *host, const bfw_value *metric)
{
    return host->count(host->get(metric, "values")) > 0;
}

static bool has_data(const bfw_host *host, const bfw_value *series)
{
    const bfw_value *metrics = host->get(series, "metrics");
    EACH_MEMBER (name, metrics)
        if (has_values(host, host->get(metrics, name)))
            return true;
    return false;
}

static const char *spell(const bfw_host *host, const bfw_value *value)
{
    const char *text = host->text(value);
    return text ? text : value ? host->to_json(value, 0) : "null";
}

static void add_traits(const bfw_host *host, bfw_value *traits, const bfw_value *map,
                       const char *except)
{
    EACH_MEMBER (key, map) {
        if (strcmp(key, except) == 0)
            continue;
        const char *unique = host->get(traits, key) ? host->format("label.%s", key) : key;
        host->put(traits, unique, host->new_text(spell(host, host->get(map, key))));
    }
}

/* {case, series, traits} for each series with data. Traits are what may tell it from others. */
static const bfw_value *list_entries(const bfw_host *host, const bfw_value *cases)
{
    bfw_value *entries = host->new_list();
    EACH_ITEM (item, cases) {
        const bfw_value *all = host->get(item, "series");
        EACH_ITEM (series, all) {
            if (!has_data(host, series))
                continue;
            bfw_value *entry = host->new_map(), *traits = host->new_map();
            add_traits(host, traits, host->get(item, "axes"),
                       member_text(host, item, "compared_axis"));
            add_traits(host, traits, host->get(series, "labels"), "");
            static const char *const origins[] = {"name", "host"};
            for (size_t k = 0; k < LENGTH(origins); k++)
                if (!host->get(traits, origins[k]) && host->get(item, origins[k]))
                    host->put(traits, origins[k], host->get(item, origins[k]));
            host->put(entry, "case", item);
            host->put(entry, "series", series);
            host->put(entry, "traits", traits);
            host->push(entries, entry);
        }
    }
    return entries;
}

/* The traits that every entry has with one value: they tell nothing apart. */
static const bfw_value *common_traits(const bfw_host *host, const bfw_value *entries)
{
    const bfw_value *first = host->get(host->at(entries, 0), "traits");
    bfw_value *common = host->new_map();
    EACH_MEMBER (key, first) {
        const char *value = member_text(host, first, key);
        bool everywhere = true;
        EACH_ITEM (entry, entries) {
            const bfw_value *other = host->get(host->get(entry, "traits"), key);
            everywhere = everywhere && other && strcmp(host->text(other), value) == 0;
        }
        if (everywhere)
            host->put(common, key, host->new_bool(true));
    }
    return common;
}

static const char *entry_key(const bfw_host *host, const bfw_value *entry, const bfw_value *common)
{
    const bfw_value *item = host->get(entry, "case"), *traits = host->get(entry, "traits");
    const char *key = text_at(host, item, "variant");
    EACH_MEMBER (name, traits)
        if (!host->get(common, name))
            key = host->format("%s%s%s=%s", key ? key : "", key ? " " : "", name,
                               member_text(host, traits, name));
    return key ? key : member_text(host, item, "name");
}

/* `key`, or "key #2" and so on where `layout` has it already. `uses` keeps that linear. */
static const char *unused_key(const bfw_host *host, const bfw_value *layout, bfw_value *uses,
                              const char *key)
{
    const char *candidate = key;
    long long repeats = host->integer(host->get(uses, key));
    while (host->get(layout, candidate))
        candidate = host->format("%s #%lld", key, ++repeats + 1);
    host->put(uses, key, host->new_integer(repeats));
    return candidate;
}

/* Members of a family, such as "profile_s.disk", nest, unless a metric has the family's name. */
static void put_median(const bfw_host *host, bfw_value *figures, const bfw_value *metrics,
                       const char *name)
{
    const bfw_value *median = host->get(host->get(metrics, name), "median");
    const char *dot = strchr(name, '.');
    const char *family = dot ? host->format("%.*s", (int)(dot - name), name) : NULL;
    if (!family || host->get(metrics, family)) {
        host->put(figures, host->format("median_%s", name), median);
        return;
    }
    const char *key = host->format("median_%s", family);
    const bfw_value *before = host->get(figures, key);
    bfw_value *members = host->new_map();
    EACH_MEMBER (member, before)
        host->put(members, member, host->get(before, member));
    host->put(members, dot + 1, median);
    host->put(figures, key, members);
}

static void put_metric(const bfw_host *host, bfw_value *figures, const bfw_value *metrics,
                       const char *name, bool with_runs)
{
    if (with_runs)
        host->put(figures, host->format("runs_%s", name),
                  host->get(host->get(metrics, name), "values"));
    put_median(host, figures, metrics, name);
}

/* The case's own metric, then the families, then the rest. */
static const bfw_value *entry_figures(const bfw_host *host, const bfw_value *entry)
{
    const bfw_value *metrics = host->get(host->get(entry, "series"), "metrics");
    const char *lead = member_text(host, host->get(entry, "case"), "metric");
    bfw_value *figures = host->new_map();
    if (host->get(metrics, lead))
        put_metric(host, figures, metrics, lead, true);
    EACH_MEMBER (name, metrics)
        if (strcmp(name, lead) != 0 && strchr(name, '.'))
            put_metric(host, figures, metrics, name, false);
    EACH_MEMBER (name, metrics)
        if (strcmp(name, lead) != 0 && !strchr(name, '.'))
            put_metric(host, figures, metrics, name, true);
    return figures;
}

const bfw_value *medians_layout(const bfw_host *host, const bfw_value *report)
{
    const bfw_value *entries = list_entries(host, host->get(report, "cases"));
    const bfw_value *common = common_traits(host, entries);
    bfw_value *layout = host->new_map(), *uses = host->new_map();
    EACH_ITEM (entry, entries) {
        const char *key = unused_key(host, layout, uses, entry_key(host, entry, common));
        host->put(layout, key, entry_figures(host, entry));
    }
    return layout;
}
