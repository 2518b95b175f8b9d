/* Other tools' rows as campaigns: one for each tool, with a case for each set of settings. */
#ifndef REPORT_IMPORTED_H
#define REPORT_IMPORTED_H

#include "report/campaign.h"

/* `sittings` maps each id to its row, and `newest` is one of them. */
void imported_load(campaign_list *list, store *db, const json_t *newest, const json_t *sittings,
                   const char *only_sitting);
/* The file of each sitting. One that was written anew between two imports is another file, and so
 * gets a number. */
json_t *imported_files(const json_t *sittings);

#endif
