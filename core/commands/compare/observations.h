/* What `bfw compare` works on: single records, each with the columns that it can be matched on. */
#ifndef COMPARE_OBSERVATIONS_H
#define COMPARE_OBSERVATIONS_H

#include "store/runs.h"

typedef struct observation {
    run run;         /* with just this record; a failed one may have no figures */
    json_t *columns; /* settings, axes, host, sitting, file and REVISION_COLUMN */
    json_t *labels;
    json_t *take, *sitting;
    store *db;
    const char *tool;
    const char *metric; /* where its record is compared on several, the one that it stands for */
} observation;

#define REVISION_COLUMN "revision"
#define NAMESAKE_SUFFIX "_setting" /* of an axis with the name of a column that bfw adds */

/* Starts zeroed. */
typedef struct observations {
    observation *items;
    size_t count;
    json_t *tools; /* their descriptions, by name */
    json_t *seen;
    size_t excluded; /* the runs that the user has left out */
    size_t replaced; /* the runs that are left out since their cases have other results now */
    char *unseen;    /* what is wrong with a value of --only that no row has, or NULL */
} observations;

typedef struct observation_filter {
    const json_t *revisions; /* NULL for all */
    const char *name;
    bool repeats;       /* whether a run counts again if another input has it too */
    const char *by;     /* the compared column, or NULL if it is not known yet */
    const json_t *only; /* --only, parsed */
} observation_filter;

/* `db` must stay open for as long as the list is used. */
void observations_load(observations *list, store *db, const char *file,
                       const observation_filter *filter);

/* Keeps what --only selects, and says why if that is nothing. Sets `unseen`. */
bool observations_narrow(observations *list, const json_t *only, failure *why);

void observations_free(observations *list);

bool observation_has_figures(const observation *one);
/* Whether bfw measured it. */
bool observation_is_own(const observation *one);
/* The name of the configuration that shows it now, or else of the one that measured it. */
const json_t *observation_configuration(const observation *one);
/* Whether it gives that column itself, and does not just take the tool's default. */
bool observation_states(const observation *one, const char *name);
/* The metric that it is compared on, or NULL. */
const char *observation_metric(const observations *list, const observation *one);
/* A column or a label as text; NULL if it has neither. */
char *observation_value(const observation *one, const char *name);

#endif
