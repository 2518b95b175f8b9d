/* A campaign: the cases of one name as they now stand, each with its runs. */
#ifndef ANALYSIS_CAMPAIGN_H
#define ANALYSIS_CAMPAIGN_H

#include "judge/series.h"

typedef struct entry {
    json_t *definition; /* {runner, axes, group, variant, baseline, metric, labels} */
    /* {status, reason, log, params, command, details, fingerprint, machine, stale, warnings,
     * finished}; a status here outranks that of the runs */
    json_t *state;
    run_list runs;
    bool hidden;
} entry;

typedef struct campaign {
    store *db; /* may be NULL */
    char *name;
    const char *kind; /* run, tune, bisect or import */
    json_t *settings; /* {axis, margin, alpha, automatic} */
    json_t *findings;
    entry *entries;
    size_t count;
} campaign;

typedef struct campaign_list {
    campaign *items;
    size_t count;
} campaign_list;

typedef struct campaign_query {
    const char *name;    /* NULL for all */
    const char *sitting; /* only what this sitting measured; its id may be abbreviated */
    /* In place of those: just the campaign to which a sitting like this one belongs. Its
     * `definitions`, if it has them, stand for the stored plan. */
    const json_t *around;
} campaign_query;

/* The sittings, by id, that add up to one campaign with `newest`: those of its name and kind on
 * its machine, and the shards. */
json_t *campaign_sittings(const json_t *all_sittings, const json_t *newest);
bool campaign_load(campaign_list *list, store *db, const campaign_query *query, failure *why);
/* An empty one with the name, kind and settings of that sitting. */
campaign *campaign_add(campaign_list *list, store *db, const json_t *sitting);
void campaign_list_free(campaign_list *list);

#endif
