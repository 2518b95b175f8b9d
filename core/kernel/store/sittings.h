/*
 * What surrounds the runs. A sitting names a plan, a list of cases. An outcome says what a sitting
 * made of one case: which take holds its runs, or why there is none. A finding is the result of a
 * race or a bisection. The newest outcome of a case counts. Rows are maps of their columns.
 */
#ifndef STORE_SITTINGS_H
#define STORE_SITTINGS_H

#include "store/store.h"

typedef enum sitting_kind {
    SITTING_RUN,
    SITTING_TUNE,
    SITTING_BISECT,
    SITTING_IMPORT
} sitting_kind;

const char *sitting_kind_name(sitting_kind kind);
sitting_kind sitting_kind_of(const json_t *row);
bool sitting_kind_is_search(sitting_kind kind);
/* The sittings, by id, that add up to one campaign with `newest`: those of its name and kind on
 * its machine, and the shards. */
json_t *sittings_together(const json_t *all_sittings, const json_t *newest);

void store_add_machine(store *db, const json_t *facts);
void store_add_tools(store *db, const json_t *descriptions);
/* Does nothing if the plan is there. */
void store_add_plan(store *db, const char *id, const json_t *definitions);

/* Newest first, each with its machine's `host`, without its `config`. */
json_t *store_sittings(store *db);
/* The same, oldest first, with `runs` and `wrong` counted. */
json_t *store_history(store *db);
/* {files, sets} of a sitting. */
json_t *store_config(store *db, const char *sitting);
json_t *store_plan(store *db, const char *id);
json_t *store_machine(store *db, const char *id);
/* Each tool's newest description, by name. */
json_t *store_tools(store *db);

/* By portable key or by slot: the newest row among those of `sittings`, a map by id. */
json_t *store_newest_outcomes(store *db, const json_t *sittings);
json_t *store_newest_findings(store *db, const json_t *sittings);
/* The same, among those that have the plan of `sitting`. */
json_t *store_findings_of_plan(store *db, const json_t *sittings, const json_t *sitting);

json_t *store_take(store *db, const char *id);
/* Newest first. */
json_t *store_takes_of_case(store *db, const char *portable_key, const char *kind,
                            const char *scope);
/* The newest take of a case with this name and these axes, whatever its parameters were. */
json_t *store_take_in_slot(store *db, const char *slot);
/* The takes with runs in one of `sittings`, oldest first. */
json_t *store_takes_of_sittings(store *db, const json_t *sittings);
/* The mean duration of a case's runs, stale ones too; 0 if there are none. */
double store_typical_duration(store *db, const char *portable_key);

#endif
