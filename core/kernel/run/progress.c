#include "run/progress.h"

#include <math.h>

progress progress_new(size_t case_count)
{
    return (progress){.cases = NEW(expectation, case_count)};
}

void progress_free(progress *shown)
{
    free(shown->title);
    free(shown->verdicts);
    free(shown->cases);
}

void progress_enter(progress *shown, char *title, const char *stage, int64_t round)
{
    free(shown->title);
    shown->title = title;
    shown->stage = stage;
    shown->round = round;
}

void progress_expect(progress *shown, size_t index, size_t runs_left)
{
    expectation *own = &shown->cases[index];
    shown->left += runs_left - own->runs_left;
    if (own->typical_s > 0)
        shown->left_estimated_s += ((double)runs_left - (double)own->runs_left) * own->typical_s;
    else
        shown->left_unestimated += runs_left - own->runs_left;
    own->runs_left = runs_left;
}

void progress_set_typical(progress *shown, size_t index, double seconds)
{
    size_t runs_left = shown->cases[index].runs_left;
    progress_expect(shown, index, 0);
    shown->cases[index].typical_s = seconds;
    progress_expect(shown, index, runs_left);
}

void progress_count_run(progress *shown, size_t index, const run *ended, double cost_s,
                        const char *metric)
{
    expectation before = shown->cases[index];
    progress_expect(shown, index, ended->decisive || !before.runs_left ? 0 : before.runs_left - 1);
    if (ended->status == BFW_OK)
        progress_set_typical(shown, index,
                             before.typical_s > 0 ? 0.7 * before.typical_s + 0.3 * cost_s : cost_s);
    shown->done++;
    shown->measured_s += cost_s;
    if (shown->on_run)
        shown->on_run(shown, ended, metric);
}

double progress_seconds_left(const progress *shown)
{
    size_t estimated = shown->left - shown->left_unestimated;
    double usual = shown->done ? shown->measured_s / (double)shown->done
                   : estimated ? shown->left_estimated_s / (double)estimated
                               : NAN;
    return fmax(shown->left_estimated_s, 0) +
           (shown->left_unestimated ? usual * (double)shown->left_unestimated : 0);
}
