#include "search/locate.h"

#include "judge/stats.h"

#include <math.h>

#define SURE 0.999
#define NEGLIGIBLE 0.05
#define SLOW_RUN_SIZE 0.2
#define T3_AT_ZERO 0.3676
#define GRADUAL_SHARE (1.0 / 3)
enum { MEETINGS = 3, WIDEST_WINDOW = 21, SCALES = 7, GRADUAL_AFTER_RUNS = 40 };

/* Nothing is assumed of the step's size, the machine's memory, its noise or its share of slow
 * runs: the likelihood is summed over these guesses. */
static const double sizes[] = {0.5, 0.71, 1, 1.41, 2}, slow_shares[] = {0.05, 0.35};
static const size_t windows[] = {1, 5, WIDEST_WINDOW};

static double log_sum(double a, double b)
{
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

/* Slides a sorted window: takes `leaving` out unless it is NULL, and puts `entering` in. */
static void slide(double *sorted, size_t *count, const double *leaving, double entering)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (leaving && sorted[i] == *leaving)
            leaving = NULL;
        else
            sorted[kept++] = sorted[i];
    *count = kept + 1;
    for (; kept && sorted[kept - 1] > entering; kept--)
        sorted[kept] = sorted[kept - 1];
    sorted[kept] = entering;
}

/* Each run's figure without the step, less the median of the latest such; NaN while none is. */
static void find_errors(const evidence *seen, size_t changed, double step, size_t window,
                        double *errors)
{
    AUTO_FREE double *history = NEW(double, seen->run_count);
    double sorted[WIDEST_WINDOW];
    for (size_t i = 0, had = 0, held = 0; i < seen->run_count; i++) {
        double level = seen->runs[i].figure - step * (seen->runs[i].value >= changed);
        errors[i] = held ? level - (sorted[(held - 1) / 2] + sorted[held / 2]) / 2 : NAN;
        if (seen->runs[i].first)
            continue;
        slide(sorted, &held, had >= window ? &history[had - window] : NULL, level);
        history[had++] = level;
    }
}

/* An error is Student's with 3 degrees of freedom, or else that of a disturbed run. */
static double log_likelihood(const evidence *seen, const double *errors, const double *disturbed,
                             double scale, double slow_share)
{
    double sum = 0, product = 1;
    for (size_t i = 0; i < seen->run_count; i++) {
        if (isnan(errors[i]))
            continue;
        double share = seen->runs[i].first ? 0.5 : slow_share;
        double base = 1 + errors[i] * errors[i] / (3 * scale * scale);
        product *= (1 - share) * T3_AT_ZERO / (scale * base * base) + share * disturbed[i];
        if (product < 1e-100 || product > 1e100) { /* a log for each run would take most time */
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

static double log_evidence(const evidence *seen, size_t changed)
{
    AUTO_FREE double *errors = NEW(double, seen->run_count);
    AUTO_FREE double *disturbed = NEW(double, seen->run_count);
    double total = -INFINITY;
    for (size_t guess = 0; guess < LENGTH(sizes) * LENGTH(windows); guess++) {
        find_errors(seen, changed, sizes[guess / LENGTH(windows)] * seen->difference,
                    windows[guess % LENGTH(windows)], errors);
        for (size_t i = 0; i < seen->run_count; i++)
            disturbed[i] =
                (errors[i] < 0 ? 0.9 : 0.1) * exp(-fabs(errors[i]) / SLOW_RUN_SIZE) / SLOW_RUN_SIZE;
        for (int scale = 0; scale < SCALES; scale++)
            for (size_t share = 0; share < LENGTH(slow_shares); share++)
                total = log_sum(total, log_likelihood(seen, errors, disturbed,
                                                      0.007 * pow(1.7, scale), slow_shares[share]));
    }
    return total;
}

static void weigh_stretches(const evidence *seen, location *where)
{
    AUTO_FREE bool *has_run = NEW(bool, seen->last + 1);
    for (size_t i = 0; i < seen->run_count; i++)
        has_run[seen->runs[i].value] = true;
    double total = -INFINITY;
    for (size_t low = 0, high = 1; high <= seen->last; high++) {
        if (!has_run[high])
            continue;
        double weight = log((double)(high - low)) + log_evidence(seen, high);
        APPEND(where->stretches, where->count, (stretch){low, high, weight});
        total = log_sum(total, weight);
        low = high;
    }
    for (size_t i = 0; i < where->count; i++)
        where->stretches[i].weight = exp(where->stretches[i].weight - total);
}

/* The usable value inside a stretch that is nearest to its middle, or else its low end. */
static size_t usable_inside(const evidence *seen, stretch part)
{
    size_t middle = (part.low + part.high) / 2;
    for (size_t apart = 0; middle + apart < part.high; apart++) {
        if (middle - apart > part.low && seen->usable[middle - apart])
            return middle - apart;
        if (middle + apart > part.low && seen->usable[middle + apart])
            return middle + apart;
    }
    return part.low;
}

/* The steps seen where two values ran next to each other, first runs aside. */
static double *meetings(const evidence *seen, size_t low, size_t high, size_t *count)
{
    double *steps = NEW(double, seen->run_count);
    *count = 0;
    for (const sighting *now = seen->runs + 1; now < seen->runs + seen->run_count; now++) {
        const sighting *before = now - 1;
        if (now->first || before->first)
            continue;
        if (before->value == low && now->value == high)
            steps[(*count)++] = now->figure - before->figure;
        else if (before->value == high && now->value == low)
            steps[(*count)++] = before->figure - now->figure;
    }
    return steps;
}

double locate_level(const evidence *seen, size_t value)
{
    AUTO_FREE double *figures = NEW(double, seen->run_count);
    size_t count = 0;
    for (size_t i = 0; i < seen->run_count; i++)
        if (seen->runs[i].value == value)
            figures[count++] = seen->runs[i].figure;
    return count > 1 ? stats_median(figures + 1, count - 1) : count ? figures[0] : NAN;
}

double locate_step_between(const evidence *seen, size_t low, size_t high)
{
    size_t count;
    AUTO_FREE double *steps = meetings(seen, low, high, &count);
    return count ? stats_median(steps, count) : locate_level(seen, high) - locate_level(seen, low);
}

static double share_of(const evidence *seen, stretch part)
{
    return (locate_level(seen, part.high) - locate_level(seen, part.low)) / seen->difference;
}

/* Noise makes the largest of the steps look larger, so this errs on the side of "no". */
static bool is_gradual(const evidence *seen, const location *where)
{
    EACH_OF (const stretch, part, where->stretches, where->count)
        if (share_of(seen, *part) >= GRADUAL_SHARE)
            return false;
    return true;
}

/* The weights assume one step, and keep the search where half of a gradual loss has come. So
 * while no stretch holds most of the loss, those that might hide a step are looked into. */
static void look_into_wide_stretches(const evidence *seen, location *where)
{
    size_t next = 0;
    EACH_OF (const stretch, part, where->stretches, where->count) {
        double share = share_of(seen, *part);
        if (share >= 1 - GRADUAL_SHARE)
            return;
        if (share >= GRADUAL_SHARE && usable_inside(seen, *part) != part->low)
            next = usable_inside(seen, *part);
    }
    where->next = next ? next : where->next;
    where->settled &= !next;
}

location locate_step(const evidence *seen)
{
    location where = {0};
    weigh_stretches(seen, &where);
    if (!where.count)
        return where;
    double below = 0;
    size_t at = 0, met;
    for (; at + 1 < where.count && below + where.stretches[at].weight < 0.5; at++)
        below += where.stretches[at].weight;
    stretch part = where.middle = where.stretches[at];
    double above = 1 - below - part.weight;
    const sighting *latest = &seen->runs[seen->run_count - 1];
    size_t inside = usable_inside(seen, part);
    if (inside == part.low && part.weight >= SURE) {
        free(meetings(seen, part.low, part.high, &met));
        where.settled = met >= MEETINGS;
        where.next = latest->value == part.low ? part.high : part.low;
    } else if (inside != part.low && fmax(below, above) < NEGLIGIBLE) {
        where.next = inside;
    } else {
        size_t end = below > above ? part.low : part.high;
        where.next = end == latest->value && !latest->first ? part.low + part.high - end : end;
    }
    if (where.settled ? share_of(seen, part) < GRADUAL_SHARE
                      : seen->run_count >= GRADUAL_AFTER_RUNS)
        look_into_wide_stretches(seen, &where);
    where.gradual =
        (where.settled || seen->run_count >= GRADUAL_AFTER_RUNS) && is_gradual(seen, &where);
    where.settled |= where.gradual;
    return where;
}

void location_free(location *where)
{
    free(where->stretches);
    *where = (location){0};
}
