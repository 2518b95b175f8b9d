#include "report/campaign.h"

#include "base/words.h"
#include "report/imported.h"
#include "store/sittings.h"

static bool share(const json_t *a, const json_t *b, const char *key)
{
    return text_equal(value_get_text(a, key), value_get_text(b, key));
}

/* Shards belong with whichever sitting of their name is the newest. */
static bool belong_together(const json_t *newest, const json_t *other)
{
    return share(newest, other, "name") && share(newest, other, "kind") &&
           (share(newest, other, "machine") || value_get_integer(other, "shared"));
}

json_t *campaign_sittings(const json_t *all_sittings, const json_t *newest)
{
    json_t *together = json_object();
    EACH_ITEM (other, all_sittings)
        if (belong_together(newest, other) && value_get_text(other, "id"))
            value_set(together, value_get_text(other, "id"), value_share(other));
    return together;
}

static const char *known_kind(const char *kind)
{
    static const char *const kinds[] = {"tune", "bisect", "import"};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (text_equal(kinds[i], kind))
            return kinds[i];
    return "run";
}

campaign *campaign_add(campaign_list *list, store *db, const json_t *sitting)
{
    APPEND(list->items, list->count,
           (campaign){db, text_copy(text_or(value_get_text(sitting, "name"), "")),
                      known_kind(value_get_text(sitting, "kind")),
                      value_copy_map(value_get(sitting, "settings")), json_array()});
    return &list->items[list->count - 1];
}

static void load_planned(campaign_list *list, store *db, const json_t *sitting,
                         const json_t *together, const char *only_sitting)
{
    campaign *loaded = campaign_add(list, db, sitting);
    AUTO_JSON json_t *definitions = value_get(sitting, "definitions")
                                        ? value_share(value_get(sitting, "definitions"))
                                        : store_plan(db, value_get_text(sitting, "plan"));
    AUTO_JSON json_t *outcomes = store_newest_outcomes(db, together), *same_plan = json_object();
    EACH_ITEM (definition, definitions) {
        const json_t *outcome = value_get(outcomes, value_get_text(definition, "key"));
        entry added = {value_share(definition), value_copy_map(value_get(outcome, "state"))};
        if (value_get(outcome, "take"))
            added.runs =
                store_runs_of_take(db, value_get_text(outcome, "take"), only_sitting, true);
        APPEND(loaded->entries, loaded->count, added);
    }
    EACH_MEMBER (id, other, together) {
        if (share(sitting, other, "plan"))
            value_set(same_plan, id, json_true());
        if (value_get(other, "host"))
            value_set(value_map_at(loaded->settings, "hosts"),
                      text_or(value_get_text(other, "machine"), ""),
                      value_share(value_get(other, "host")));
    }
    AUTO_JSON json_t *findings = store_newest_findings(db, same_plan);
    EACH_MEMBER (slot, row, findings)
        value_push(loaded->findings, value_share(value_get(row, "finding")));
}

static void load(campaign_list *list, store *db, const json_t *sitting, const json_t *together,
                 const char *only_sitting)
{
    if (text_equal(value_get_text(sitting, "kind"), "import"))
        imported_load(list, db, sitting, together, only_sitting);
    else
        load_planned(list, db, sitting, together, only_sitting);
}

static bool load_sitting(campaign_list *list, store *db, const json_t *all, const char *prefix,
                         failure *why)
{
    const json_t *found = NULL;
    AUTO_JSON json_t *until_then = json_array();
    EACH_ITEM (sitting, all) {
        bool matches = text_starts(value_get_text(sitting, "id"), prefix);
        if (found && matches)
            return FAIL(why, "several sittings start with \"%s\"; give more digits", prefix);
        found = matches ? sitting : found;
        if (matches || (found && !text_equal(value_get_text(found, "kind"), "import")))
            value_push(until_then, value_share(sitting));
    }
    if (!found)
        return FAIL(why, "there is no sitting \"%s\"; `bfw history` lists them", prefix);
    AUTO_JSON json_t *together = campaign_sittings(until_then, found);
    load(list, db, found, together, value_get_text(found, "id"));
    return true;
}

/* Of each name, each machine's newest campaign; and what was imported under it. */
static bool load_named(campaign_list *list, store *db, const json_t *all, const char *wanted,
                       failure *why)
{
    AUTO_JSON json_t *covered = json_object(), *names = json_object();
    EACH_ITEM (sitting, all) {
        const char *name = text_or(value_get_text(sitting, "name"), "");
        AUTO_FREE char *place =
            text_format("%s\n%s", name, text_or(value_get_text(sitting, "machine"), ""));
        value_set(names, name, NULL);
        if ((wanted && !text_equal(name, wanted)) ||
            value_get(covered, value_get_text(sitting, "id")) || value_get(covered, place))
            continue;
        AUTO_JSON json_t *together = campaign_sittings(all, sitting), *fresh = json_object();
        EACH_MEMBER (id, other, together)
            if (!value_get(covered, id))
                value_set(fresh, id, value_share(other));
        json_object_update(covered, fresh);
        value_set(covered, place, json_true());
        load(list, db, sitting, fresh, NULL);
    }
    AUTO_JSON json_t *known = value_keys(names);
    return !wanted || list->count || words_unknown(why, NULL, "name", wanted, known);
}

bool campaign_load(campaign_list *list, store *db, const campaign_query *query, failure *why)
{
    AUTO_JSON json_t *all = store_sittings(db);
    if (!store_check(db, why))
        return false;
    if (query->around) {
        AUTO_JSON json_t *together = campaign_sittings(all, query->around);
        load(list, db, query->around, together, NULL);
        return store_check(db, why);
    }
    return (query->sitting ? load_sitting(list, db, all, query->sitting, why)
                           : load_named(list, db, all, query->name, why)) &&
           store_check(db, why);
}

void campaign_list_free(campaign_list *list)
{
    for (size_t c = 0; c < list->count; c++) {
        campaign *loaded = &list->items[c];
        for (size_t i = 0; i < loaded->count; i++) {
            json_decref(loaded->entries[i].definition);
            json_decref(loaded->entries[i].state);
            run_list_free(&loaded->entries[i].runs);
        }
        free(loaded->entries);
        free(loaded->name);
        json_decref(loaded->settings);
        json_decref(loaded->findings);
    }
    free(list->items);
    *list = (campaign_list){0};
}
