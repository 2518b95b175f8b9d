/* A campaign: the cases of one name as they now stand, each with its runs. */
#ifndef REPORT_CAMPAIGN_H
#define REPORT_CAMPAIGN_H

#include "judge/series.h"
#include "store/outcome.h"
#include "store/sittings.h"

typedef struct stored_case {
    json_t *definition; /* {runner, axes, group, variant, baseline, metric, labels} */
    outcome outcome;
    run_list runs;
    bool hidden;
} stored_case;

typedef struct campaign {
    store *db; /* may be NULL */
    char *name;
    sitting_kind kind;
    json_t *settings; /* {axis, margin, alpha, automatic} */
    json_t *findings;
    stored_case *cases;
    size_t count;
} campaign;

typedef struct campaign_list {
    campaign *items;
    size_t count;
    const json_t *unread; /* why each of some inputs is left out, or NULL */
} campaign_list;

/* An empty one with the name, kind and settings of that sitting. */
campaign *campaign_add(campaign_list *list, store *db, const json_t *sitting);
/* The status of a case, and the run that gave it one other than ok, if any did. */
int campaign_status(const stored_case *stored, const run **cause);
/* The id of the take that a case shows; "" if it has no runs. */
const char *campaign_take(const stored_case *stored);
void campaign_free(campaign *loaded);
void campaign_list_free(campaign_list *list);

#endif
