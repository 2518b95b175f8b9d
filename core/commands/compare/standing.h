/* How a store's cases now stand. A take keeps the settings that it began with, and a later sitting
 * may go back to an older take, so `bfw compare` asks the campaigns, as `bfw report` does. */
#ifndef COMPARE_STANDING_H
#define COMPARE_STANDING_H

#include "report/campaign.h"

typedef struct standing {
    campaign_list campaigns; /* newest first */
    json_t *definitions;     /* of the takes in use, by id */
    json_t *places; /* by the name, axes and machine of each case: its take's stamp, or 0 */
} standing;

/* Of the sweeps with this name or, for NULL, of all. A damaged store shows in store_check(). */
standing standing_read(store *db, const json_t *sittings, const char *name);
void standing_free(standing *now);

/* What a take of this case would store if it began now. */
json_t *standing_definition(const campaign *loaded, const stored_case *stored);
/* Gives a row of `takes` the flag "current" and today's definition, or the flag "replaced",
 * with "abandoned" if an older take has replaced it. */
void standing_mark(const standing *now, json_t *take, const char *name);

#endif
