/* How far a sitting has come, and a guess at what is left. Nothing that is stored depends on it. */
#ifndef RUN_PROGRESS_H
#define RUN_PROGRESS_H

#include "store/runs.h"

typedef struct expectation {
    size_t runs_left;
    double typical_s; /* 0 while nothing says how long a run takes */
} expectation;

typedef struct progress progress;
struct progress {
    char *title, *verdicts;
    const char *stage;
    int64_t round;
    size_t done, left, left_unestimated;
    double left_estimated_s, measured_s;
    bool open_ended;    /* `left` is a guess, since rounds stop at a verdict */
    expectation *cases; /* by index in the plan */
    void (*on_run)(const progress *shown, const run *ended, const char *metric);
};

progress progress_new(size_t case_count);
void progress_free(progress *shown);

/* Takes over `title`. `round` is 0 outside a round. */
void progress_enter(progress *shown, char *title, const char *stage, int64_t round);
void progress_expect(progress *shown, size_t index, size_t runs_left);
void progress_set_typical(progress *shown, size_t index, double seconds);
void progress_count_run(progress *shown, size_t index, const run *ended, double cost_s,
                        const char *metric);
/* NaN while nothing says how long a run takes. */
double progress_seconds_left(const progress *shown);

#endif
