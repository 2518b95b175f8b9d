#include "report/campaign.h"

campaign *campaign_add(campaign_list *list, store *db, const json_t *sitting)
{
    APPEND(list->items, list->count,
           (campaign){db, text_copy(text_or(value_get_text(sitting, "name"), "")),
                      sitting_kind_of(sitting), value_copy_map(value_get(sitting, "settings")),
                      json_array()});
    return &list->items[list->count - 1];
}

int campaign_status(const stored_case *stored, const run **cause)
{
    int of_runs = series_standing(&stored->runs, cause);
    return outcome_has_failed(&stored->outcome) ? stored->outcome.status : of_runs;
}

const char *campaign_take(const stored_case *stored)
{
    return stored->runs.count ? stored->runs.items[0].take.hex : "";
}

void campaign_free(campaign *loaded)
{
    for (size_t i = 0; i < loaded->count; i++) {
        json_decref(loaded->cases[i].definition);
        outcome_free(&loaded->cases[i].outcome);
        run_list_free(&loaded->cases[i].runs);
    }
    free(loaded->cases);
    free(loaded->name);
    json_decref(loaded->settings);
    json_decref(loaded->findings);
}

void campaign_list_free(campaign_list *list)
{
    EACH_OF (campaign, loaded, list->items, list->count)
        campaign_free(loaded);
    free(list->items);
    *list = (campaign_list){0};
}
