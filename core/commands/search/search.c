#include "search/search.h"

#include "judge/stats.h"

#include <math.h>

static size_t field_size(size_t entrants, size_t round)
{
    return (size_t)fmax(2, ceil((double)entrants * pow(2, (double)round) / pow(3, (double)round)));
}

size_t search_race_size(size_t entrants, size_t round)
{
    if (entrants < 2)
        return round ? 0 : entrants;
    return round >= 2 && field_size(entrants, round - 2) == 2 ? 0 : field_size(entrants, round);
}

void search_race_scores(const double *const *logs, size_t survivors, size_t rounds, double *scores)
{
    AUTO_FREE double *centres = NEW(double, rounds), *scratch = NEW(double, survivors + rounds);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < survivors; i++)
            scratch[i] = logs[i][round];
        centres[round] = stats_median(scratch, survivors);
    }
    for (size_t i = 0; i < survivors; i++) {
        for (size_t round = 0; round < rounds; round++)
            scratch[round] = logs[i][round] - centres[round];
        scores[i] = stats_median(scratch, rounds);
    }
}

void search_bisect_posterior(const trial *probes, size_t count, double step, size_t last,
                             double *posterior)
{
    /* Moving the suspect past a value turns its "bad" votes wrong and its "good" votes right. */
    AUTO_FREE double *change = NEW(double, last + 1);
    double wrong = 0, best = -INFINITY, total = 0;
    for (size_t i = 0; i < count; i++) {
        bool votes_bad = probes[i].difference < step / 2;
        wrong += !votes_bad;
        change[probes[i].index] += votes_bad ? 1 : -1;
    }
    posterior[0] = 0;
    for (size_t c = 1; c <= last; c++) {
        wrong += change[c - 1];
        posterior[c] = lgamma(wrong + 1) + lgamma((double)count - wrong + 4);
        best = fmax(best, posterior[c]);
    }
    for (size_t c = 1; c <= last; c++)
        total += posterior[c] = exp(posterior[c] - best);
    for (size_t c = 1; c <= last; c++)
        posterior[c] /= total;
}

double search_bisect_step(const trial *probes, size_t count, size_t suspect)
{
    AUTO_FREE double *differences = NEW(double, count);
    size_t after = 0;
    for (size_t i = 0; i < count; i++)
        if (probes[i].index >= suspect)
            differences[after++] = probes[i].difference;
    return stats_median(differences, after);
}
