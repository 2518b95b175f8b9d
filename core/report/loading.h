/* Reading campaigns from a store. */
#ifndef REPORT_LOADING_H
#define REPORT_LOADING_H

#include "report/campaign.h"

typedef struct campaign_query {
    const char *name;    /* NULL for all */
    const char *sitting; /* only what this sitting measured; its id may be abbreviated */
    /* In place of those: just the campaign to which a sitting like this one belongs. Its
     * `definitions`, if it has them, stand for the stored plan. */
    const json_t *around;
    bool without_searches; /* shows the campaigns that a later tune or bisection would cover */
} campaign_query;

bool campaign_load(campaign_list *list, store *db, const campaign_query *query, failure *why);

#endif
