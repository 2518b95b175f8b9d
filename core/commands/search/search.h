/* The arithmetic of `tune` and `bisect`, as pure functions. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "base/memory.h"

/* How many of `entrants` run in `round`, counted from 0; 0 once the race is over. */
size_t search_race_size(size_t entrants, size_t round);
/* logs[i][r] is the log speed of survivor i in round r. The highest scores stay. */
void search_race_scores(const double *const *logs, size_t survivors, size_t rounds, double *scores);

typedef struct trial {
    size_t index;      /* 0 is the good end */
    double difference; /* the log ratio to the good end; negative where it is bad */
} trial;

/* posterior[c] = P(c is the first bad value), for c from 1 to `last`, given a negative step. */
void search_bisect_posterior(const trial *probes, size_t count, double step, size_t last,
                             double *posterior);
/* The step as the probes at and after `suspect` show it. */
double search_bisect_step(const trial *probes, size_t count, size_t suspect);

#endif
