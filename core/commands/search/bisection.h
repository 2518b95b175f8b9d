/* One search of `bfw bisect`: its values, and what their runs show. */
#ifndef SEARCH_BISECTION_H
#define SEARCH_BISECTION_H

#include "run/sitting.h"
#include "search/locate.h"

typedef struct bisection {
    sitting *in;
    player *values; /* from the good end to the bad one, once those are known */
    size_t last;
    const json_t *axes; /* the other axes, which name the search */
    bool opened;        /* whether this sitting has stored it as unfinished */
    bool lost_an_end;   /* to a crash, a timeout or the like, which may be the very change */
    identifier scope;
    json_t *labels; /* of the series in which the ends differ most; NULL while they do not */
    sighting *runs;
    bool *usable;
    evidence seen; /* of those two */
    location where;
    const char *outcome, *reason;
} bisection;

/* A value that failed to build or run stays out, in later sittings too, unless it is retried. */
bool bisection_can_use(const bisection *state, player value);
/* Of a value that cannot be used: whether it is merely not to be had here. */
bool bisection_was_skipped(const bisection *state, player value);
/* Reads the runs of all values, in the order in which they were made, and weighs them. */
void bisection_weigh(bisection *state);
/* {good, bad, report}, where `report` is an item of `first_bad`. */
json_t *bisection_finding(const bisection *state, const json_t *axes);

#endif
