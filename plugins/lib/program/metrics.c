#include "program/metrics.h"

#include "program/commas.h"
#include "program/definitions.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_LABEL_SETS = 10000 };

typedef struct user_metric {
    const char *name, *pattern, *value_group;
    bool matched, matches_with_points;
} user_metric;

/* A running mean and sum of squared deviations, by Welford's method. */
typedef struct {
    double n, mean, squares, step;
} tally;

metrics metrics_start(const bfw_host *h)
{
    const bfw_value *list = h->get(h->params, "metrics");
    metrics all = {h, h->count(list), NULL, h->new_map(), h->new_map()};
    all.list = h->alloc((all.count + 1) * sizeof *all.list);
    for (size_t i = 0; i < all.count; i++) {
        user_metric *metric = &all.list[i];
        metric->name = h->text(h->get(h->at(list, i), "name"));
        metric->pattern = h->text(h->get(h->at(list, i), "pattern"));
        metric->value_group = definitions_value_group(h, metric->pattern);
    }
    return all;
}

static tally tally_load(const bfw_host *h, const bfw_value *list)
{
    if (!list)
        return (tally){0};
    return (tally){h->number(h->at(list, 0)), h->number(h->at(list, 1)), h->number(h->at(list, 2)),
                   h->number(h->at(list, 3))};
}

static const bfw_value *tally_add(const bfw_host *h, tally old, double value, double step)
{
    double mean = old.mean + (value - old.mean) / (old.n + 1);
    bfw_value *list = h->new_list();
    h->push(list, h->new_number(old.n + 1));
    h->push(list, h->new_number(mean));
    h->push(list, h->new_number(old.squares + (value - old.mean) * (value - mean)));
    h->push(list, h->new_number(fmax(old.step, step)));
    return list;
}

static const bfw_value *labels_of(const bfw_host *h, const user_metric *metric,
                                  const bfw_value *groups)
{
    bfw_value *labels = h->new_map();
    for (const char *key = h->next_key(groups, NULL); key; key = h->next_key(groups, key))
        if (definitions_is_named(key) && strcmp(key, metric->value_group) != 0)
            h->put(labels, key, h->get(groups, key));
    return labels;
}

/* A pattern that took the 06 of 1.2e+06 takes something else once a digit stands for the "e+". */
static bool is_cut_at_exponent(const bfw_host *h, const user_metric *metric, const char *text,
                               const char *line)
{
    if (strpbrk(text, "eE"))
        return false;
    for (const char *at = line; (at = strpbrk(at, "eE")); at++) {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        if (at == line || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)*digits))
            continue;
        size_t mark = h->mark();
        const bfw_value *other =
            h->match(metric->pattern, h->format("%.*s7%s", (int)(at - line), line, digits));
        const char *other_text = h->text(h->get(other, metric->value_group));
        bool cut = other_text && strcmp(other_text, text) != 0;
        h->release(mark);
        if (cut)
            return true;
    }
    return false;
}

/* Returns why the figure cannot be taken, or NULL. */
static const char *take(metrics *all, const user_metric *metric, const bfw_value *groups,
                        const char *line)
{
    const bfw_host *h = all->host;
    const bfw_value *printed = h->get(groups, metric->value_group);
    const char *text = h->text(printed);
    double value = h->number(printed);
    if (!isfinite(value) && h->match("\\d,\\d", text))
        return h->format("\"%.60s\" has a comma; " COMMAS_REMEDY, text);
    if (!isfinite(value))
        return h->format("\"%.60s\" in the line \"%.200s\" is not a finite number", text, line);

    /* A pattern that took the 39 of 50,39 takes something else once the comma is gone. */
    const char *joined = commas_replace(h, line, "");
    const bfw_value *other = joined ? h->match(metric->pattern, joined) : NULL;
    const char *other_text = h->text(h->get(other, metric->value_group));
    if (other_text && strcmp(other_text, text) != 0)
        return h->format("\"%.60s\" is only part of a number with a comma in \"%.200s\"; %s, or "
                         "write the comma in the pattern if it separates two numbers",
                         text, line, COMMAS_REMEDY);

    if (is_cut_at_exponent(h, metric, text, line))
        return h->format("\"%.60s\" is only part of a number with an exponent in \"%.200s\"; let "
                         "the pattern take all of it, as ([0-9.eE+-]+) does",
                         text, line);

    const char *key = h->to_json(labels_of(h, metric, groups), 0);
    if (!h->get(all->tallies, key)) {
        if (h->count(all->tallies) == MAX_LABEL_SETS)
            return h->format("more than %d sets of labels in one run; name only the groups that "
                             "tell results apart",
                             MAX_LABEL_SETS);
        h->put(all->tallies, key, h->new_map());
    }
    bfw_value *series = (bfw_value *)h->get(all->tallies, key);
    tally old = tally_load(h, h->get(series, metric->name));
    h->put(series, metric->name, tally_add(h, old, value, h->step(text)));
    return NULL;
}

void metrics_line(metrics *all, const char *line)
{
    const bfw_host *h = all->host;
    for (user_metric *metric = all->list; metric->name; metric++) {
        const bfw_value *groups = h->match(metric->pattern, line);
        if (h->get(groups, metric->value_group)) {
            metric->matched = true;
            const char *why = take(all, metric, groups, line);
            if (why && !h->get(all->faults, metric->name))
                h->put(all->faults, metric->name, h->new_text(why));
            continue;
        }
        const char *pointed = commas_replace(h, line, ".");
        if (pointed && h->match(metric->pattern, pointed))
            metric->matches_with_points = true;
    }
}

static const char *fault_of(const metrics *all, const user_metric *metric)
{
    const bfw_host *h = all->host;
    const char *why = h->text(h->get(all->faults, metric->name));
    if (why)
        return h->format("%s: %s", metric->name, why);
    if (metric->matched)
        return NULL;
    if (metric->matches_with_points)
        return h->format("%s is printed with a decimal comma; " COMMAS_REMEDY, metric->name);
    return h->format("no measurements of %s: no line matches \"%s\"; see `bfw log` for the output",
                     metric->name, metric->pattern);
}

program_finding metrics_judge(const metrics *all)
{
    for (const user_metric *metric = all->list; metric->name; metric++) {
        const char *why = fault_of(all, metric);
        if (why)
            return (program_finding){BFW_FAILED, why};
    }
    return (program_finding){BFW_OK, NULL};
}

static int32_t record_series(const bfw_host *h, const char *labels, const bfw_value *series)
{
    bfw_figure *figures = h->alloc((h->count(series) + 1) * sizeof *figures), *next = figures;
    for (const char *name = h->next_key(series, NULL); name; name = h->next_key(series, name)) {
        tally sum = tally_load(h, h->get(series, name));
        *next = (bfw_figure){.metric = name, .value = sum.mean, .step = sum.step};
        if (sum.n > 1) {
            next->n = (uint64_t)sum.n;
            next->stddev = sqrt(sum.squares / (sum.n - 1));
        }
        next++;
    }
    bfw_record record = {sizeof record, .figures = figures, .labels = h->parse_json(labels)};
    return h->record(h, &record);
}

int32_t metrics_record(const metrics *all)
{
    const bfw_host *h = all->host;
    int32_t status = BFW_OK;
    if (h->count(all->faults))
        return status;
    for (const char *labels = h->next_key(all->tallies, NULL); labels && status == BFW_OK;
         labels = h->next_key(all->tallies, labels))
        status = record_series(h, labels, h->get(all->tallies, labels));
    return status;
}
