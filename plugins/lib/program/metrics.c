#include "program/metrics.h"

#include "kit/kit.h"
#include "program/colours.h"
#include "program/definitions.h"
#include "program/lookalikes.h"
#include "program/qualifiers.h"
#include "program/redraws.h"

#include <math.h>
#include <string.h>

enum { MAX_LABEL_SETS = 10000 };

#define AVERAGED                                                                                   \
    " were averaged; if they measure different things, narrow the pattern, or tell them apart "    \
    "with a named group"

typedef struct user_metric {
    const char *name, *pattern, *value_group, *unit;
    const char *const *groups;
    search matches, trials; /* the same pattern: one keeps its place while the other is tried */
    lookalikes skipped;
    bool matched, redrawn, direction_assumed;
} user_metric;

/* A running mean and sum of squared deviations, by Welford's method. */
typedef struct {
    double n, mean, squares, step;
} tally;

static user_metric start_metric(const bfw_host *h, const bfw_value *entry)
{
    const char *pattern = text_at(h, entry, "pattern");
    const bfw_value *groups;
    h->check_regex(pattern, &groups);
    return (user_metric){
        .name = text_at(h, entry, "name"),
        .pattern = pattern,
        .value_group = definitions_value_group(h, pattern),
        .unit = text_at(h, entry, "unit"),
        .groups = h->words(groups),
        .matches = search_compile(pattern),
        .trials = search_compile(pattern),
        .skipped = lookalikes_start(h),
        .direction_assumed = definitions_direction(h, entry) == BFW_NEUTRAL,
    };
}

metrics metrics_start(const bfw_host *h)
{
    const bfw_value *list = h->get(h->params, "metrics");
    metrics all = {h,
                   h->count(list),
                   .warned = h->new_map(),
                   .tallies = h->new_map(),
                   .faults = h->new_map(),
                   .wordings = h->new_map()};
    all.list = h->alloc((all.count + 1) * sizeof *all.list);
    for (size_t i = 0; i < all.count; i++)
        all.list[i] = start_metric(h, h->at(list, i));
    if (all.count) {
        all.numbers = numbers_start(h);
        all.wording = wording_start(h);
    }
    return all;
}

void metrics_free(metrics *all)
{
    for (user_metric *metric = all->list; metric->name; metric++) {
        search_free(&metric->matches);
        search_free(&metric->trials);
        lookalikes_free(&metric->skipped);
    }
    numbers_free(&all->numbers);
    wording_free(&all->wording);
}

/* `doubt` holds no figure, so that all runs give the same warning and a report shows it once. */
static void warn_once(const metrics *all, const user_metric *metric, const char *doubt)
{
    const bfw_host *h = all->host;
    const char *warning = h->format("%s: %s", metric->name, doubt);
    if (!h->get(all->warned, warning))
        h->warn(h, warning);
    h->put(all->warned, warning, h->new_bool(1));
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

/* The labels of the last match, as JSON. */
static const char *labels_of(const bfw_host *h, const user_metric *metric)
{
    bfw_value *labels = h->new_map();
    place label;
    for (const char *const *key = metric->groups; *key; key++)
        if (definitions_is_named(*key) && !text_is(*key, metric->value_group) &&
            search_group(&metric->matches, *key, &label))
            h->put(labels, *key, h->new_text(place_text(h, metric->matches.line, label)));
    return h->to_json(labels, 0);
}

static bfw_value *wording_of(const metrics *all, const user_metric *metric, const char *labels)
{
    const bfw_host *h = all->host;
    const char *key = h->format("%s %s", metric->name, labels);
    if (!h->get(all->wordings, key))
        h->put(all->wordings, key, h->new_map());
    return (bfw_value *)h->get(all->wordings, key);
}

/* Counts a match that was found from the byte `from`. Returns why it cannot, or NULL. */
static const char *take(metrics *all, user_metric *metric, const char *labels, place value,
                        size_t from)
{
    const bfw_host *h = all->host;
    const char *line = metric->matches.line, *text = place_text(h, line, value);
    capture figure = {line, value, &metric->trials, metric->value_group, from};
    const char *why = numbers_fault(&all->numbers, &figure);
    if (why || (why = qualifiers_fault(h, &figure, metric->unit)))
        return h->format("in the line \"%.200s\", \"%.60s\" %s", line, text, why);
    const char *doubt = qualifiers_doubt(h, &figure, metric->unit);
    if (doubt)
        warn_once(all, metric, doubt);

    if (!h->get(all->tallies, labels)) {
        if (h->count(all->tallies) == MAX_LABEL_SETS)
            return h->format("more than %d sets of labels in one run; name only the groups that "
                             "tell results apart",
                             MAX_LABEL_SETS);
        h->put(all->tallies, labels, h->new_map());
    }
    wording_add(&all->wording, wording_of(all, metric, labels), line, value);
    bfw_value *series = (bfw_value *)h->get(all->tallies, labels);
    tally old = tally_load(h, h->get(series, metric->name));
    h->put(series, metric->name, tally_add(h, old, h->number(h->new_text(text)), h->step(text)));
    return NULL;
}

/* Takes a line's first match for each set of labels. Returns why one cannot be taken, or NULL. */
static const char *take_matches(metrics *all, user_metric *metric, const char *line)
{
    const bfw_host *h = all->host;
    bfw_value *taken = h->new_map();
    const char *why = NULL;
    place value, match;
    search_start(&metric->matches, line, 0);
    for (size_t from = 0; !why && search_next(&metric->matches); from = metric->matches.from) {
        if (!search_group(&metric->matches, metric->value_group, &value))
            continue;
        metric->matched = true;
        search_group(&metric->matches, "0", &match);
        const char *labels = labels_of(h, metric);
        lookalikes_matched(&metric->skipped, labels, line, (place){match.start, value.start});
        if (!h->get(taken, labels))
            why = take(all, metric, labels, value, from);
        else if (strpbrk(place_text(h, line, value), "0123456789"))
            warn_once(all, metric,
                      "the pattern matches a line more than once, and only the first match counts; "
                      "narrow it, or tell the matches apart with a named group");
        h->put(taken, labels, h->new_bool(1));
    }
    return metric->matches.gave_up ? "the pattern backtracks too much on this output; simplify it"
                                   : why;
}

static size_t count_matches(const bfw_host *h, user_metric *metric, const char *line)
{
    size_t count = 0;
    place value;
    if (!h->match(metric->pattern, line))
        return 0;
    for (search_start(&metric->trials, line, 0); search_next(&metric->trials);)
        count += search_group(&metric->trials, metric->value_group, &value);
    return count;
}

/* Whether the pattern finds more figures in `changed`, which may be NULL, than in `line`. */
static bool finds_more(const bfw_host *h, user_metric *metric, const char *changed,
                       const char *line)
{
    size_t count = changed ? count_matches(h, metric, changed) : 0;
    return count && count > count_matches(h, metric, line);
}

/* A pattern that suits 999.5 may pass over 1,000.5, 1e+06 or nan, and the figure would be missed.
 */
static const char *near_miss(metrics *all, user_metric *metric, const char *line)
{
    const bfw_host *h = all->host;
    for (const char *const *with = (const char *[]){"", ".", NULL}; *with; with++)
        if (finds_more(h, metric, numbers_simplify(&all->numbers, line, *with), line))
            return h->format("the pattern misses a figure in the line \"%.200s\" only for a comma, "
                             "another separator or an exponent; " NUMBERS_REMEDY
                             ", or let the pattern take the exponent",
                             line);
    /* A pattern may ask for a certain number of decimals. */
    const char *finite;
    for (const char *const *number = (const char *[]){"1", "1.0", "1.00", "1.000", NULL};
         *number && (finite = numbers_make_finite(&all->numbers, line, *number)); number++)
        if (finds_more(h, metric, finite, line))
            return h->format("in the line \"%.200s\", a figure is not a finite number; mend its "
                             "cause, or narrow the pattern if that line is no measurement",
                             line);
    return NULL;
}

void metrics_line(metrics *all, const char *printed)
{
    const bfw_host *h = all->host;
    const char *valid = all->count ? h->text(h->new_text(printed)) : ""; /* as UTF-8 */
    const char *plain = colours_drop(h, valid);
    if (all->count)
        wording_line(&all->wording, plain);
    for (user_metric *metric = all->list; metric->name; metric++) {
        if (h->get(all->faults, metric->name))
            continue;
        /* A pattern may spell the colours out. */
        bool in_colour = plain != valid && h->match(metric->pattern, valid) &&
                         !finds_more(h, metric, plain, valid);
        const char *why = NULL, *line = in_colour ? valid : plain;
        if (h->match(metric->pattern, line))
            why = take_matches(all, metric, line);
        else
            lookalikes_missed(&metric->skipped, line);
        if (!why && in_colour)
            why = near_miss(all, metric, valid);
        if (why || (why = near_miss(all, metric, plain)))
            h->put(all->faults, metric->name, h->new_text(why));
    }
}

void metrics_find_redrawn(const metrics *all, const bfw_process *process)
{
    for (user_metric *metric = all->list; metric->name; metric++)
        metric->redrawn = redraws_match(all->host, metric->pattern, process->out) ||
                          redraws_match(all->host, metric->pattern, process->err);
}

static const char *fault_of(const metrics *all, const user_metric *metric)
{
    const bfw_host *h = all->host;
    const char *why = h->text(h->get(all->faults, metric->name));
    if (why)
        return h->format("%s: %s", metric->name, why);
    if (metric->matched)
        return NULL;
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

static bfw_figure figure_of(const metrics *all, const user_metric *metric, const char *labels,
                            tally sum)
{
    bfw_figure figure = {.metric = metric->name, .value = sum.mean, .step = sum.step};
    if (sum.n > 1) {
        figure.n = (uint64_t)sum.n;
        figure.stddev = sqrt(sum.squares / (sum.n - 1));
    }
    const bfw_value *seen = wording_of(all, metric, labels);
    if (wording_differs(all->host, seen))
        warn_once(all, metric, "lines that are worded differently" AVERAGED);
    if (wording_has_sizes(all->host, seen))
        warn_once(all, metric, "lines for different sizes or counts" AVERAGED);
    if (wording_has_warmup(all->host, seen))
        warn_once(all, metric,
                  "the lines of the program's warm-up were averaged with those of its benchmark; "
                  "have a script drop them from the output");
    if (figure.stddev > fabs(figure.value) / 2)
        warn_once(all, metric, "lines with very different figures" AVERAGED);
    if (metric->redrawn && figure.stddev > 0)
        warn_once(all, metric,
                  "the readings of a progress line were averaged, though a terminal shows only the "
                  "last; narrow the pattern to the final one, or turn the progress line off");
    if (metric->skipped.found)
        warn_once(all, metric,
                  "the pattern passes over a line that differs from a counted one only in its "
                  "numbers or their units; widen it, unless that line is no measurement");
    if (metric->skipped.found_closer)
        warn_once(all, metric,
                  "the pattern counts the end of a longer line, and misses the shorter line only "
                  "for its numbers or their units; anchor it with ^ to the line that you mean");
    if (metric->direction_assumed)
        figure.note = all->host->format("bfw assumes that a higher %s is better; set `better` in "
                                        "the metric to \"higher\" or \"lower\"",
                                        metric->name);
    return figure;
}

static int32_t record_series(const metrics *all, const char *labels)
{
    const bfw_host *h = all->host;
    const bfw_value *series = h->get(all->tallies, labels);
    bfw_figure *figures = h->alloc((all->count + 1) * sizeof *figures), *next = figures;
    for (const user_metric *metric = all->list; metric->name; metric++)
        if (h->get(series, metric->name))
            *next++ = figure_of(all, metric, labels, tally_load(h, h->get(series, metric->name)));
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
        status = record_series(all, labels);
    return status;
}
