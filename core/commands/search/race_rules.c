#include "search/race_rules.h"

#include "judge/stats.h"

#include <math.h>

static size_t field_size(size_t entrants, size_t round)
{
    return (size_t)fmax(2, ceil((double)entrants * pow(2, (double)round) / pow(3, (double)round)));
}

size_t race_rules_size(size_t entrants, size_t round)
{
    if (entrants < 2)
        return round ? 0 : entrants;
    return round >= 2 && field_size(entrants, round - 2) == 2 ? 0 : field_size(entrants, round);
}

void race_rules_scores(const double *const *logs, size_t survivors, size_t rounds, double *scores)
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
