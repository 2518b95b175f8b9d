#include "report/loading.h"

#include "base/words.h"
#include "report/imported.h"
#include "store/sittings.h"

/* A case was finished by the rounds of its day, and the configuration may now ask for more. */
static bool lacks_rounds(const stored_case *stored, const json_t *settings)
{
    const run *cause;
    int64_t had = 0;
    EACH_RUN (one, stored->runs) {
        had += one->role == ROLE_MEASURED;
        EACH_RECORD (own, one->records) {
            const figure *found = record_figure(own, value_get_text(stored->definition, "metric"));
            if (found && found->flags & BFW_EXACT)
                return false;
        }
    }
    return had < value_get_integer(settings, "wanted_rounds") &&
           campaign_status(stored, &cause) == BFW_OK;
}

static void load_planned(campaign_list *list, store *db, const json_t *sitting,
                         const json_t *together, const char *only_sitting)
{
    campaign *loaded = campaign_add(list, db, sitting);
    AUTO_JSON json_t *definitions = value_get(sitting, "definitions")
                                        ? value_share(value_get(sitting, "definitions"))
                                        : store_plan(db, value_get_text(sitting, "plan"));
    AUTO_JSON json_t *outcomes = store_newest_outcomes(db, together);
    EACH_ITEM (definition, definitions) {
        const json_t *row = value_get(outcomes, value_get_text(definition, "key"));
        stored_case added = {value_share(definition), outcome_read(value_get(row, "state"))};
        if (value_get(row, "take"))
            added.runs = store_runs_of_take(db, value_get_text(row, "take"), only_sitting, true);
        added.outcome.finished &= !lacks_rounds(&added, loaded->settings);
        APPEND(loaded->cases, loaded->count, added);
    }
    EACH_MEMBER (id, other, together)
        if (value_get(other, "host"))
            value_set(value_map_at(loaded->settings, "hosts"),
                      text_or(value_get_text(other, "machine"), ""),
                      value_share(value_get(other, "host")));
    AUTO_JSON json_t *findings = store_findings_of_plan(db, together, sitting);
    EACH_MEMBER (slot, row, findings)
        value_push(loaded->findings, value_share(value_get(row, "finding")));
}

static void load(campaign_list *list, store *db, const json_t *sitting, const json_t *together,
                 const char *only_sitting)
{
    if (sitting_kind_of(sitting) == SITTING_IMPORT)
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
        if (matches || (found && sitting_kind_of(found) != SITTING_IMPORT))
            value_push(until_then, value_share(sitting));
    }
    if (!found)
        return FAIL(why, "there is no sitting \"%s\"; `bfw history` lists them", prefix);
    AUTO_JSON json_t *together = sittings_together(until_then, found);
    load(list, db, found, together, value_get_text(found, "id"));
    return true;
}

static bool has_same_results(const campaign *a, const campaign *b)
{
    bool same = a->kind == SITTING_RUN && b->kind == SITTING_RUN && a->count == b->count &&
                text_equal(a->name, b->name);
    for (size_t i = 0; same && i < a->count; i++)
        same = text_equal(campaign_take(&a->cases[i]), campaign_take(&b->cases[i]));
    return same;
}

/* A machine that only reused another's results would show them twice. */
static void drop_if_repeated(campaign_list *list, size_t first)
{
    for (size_t i = first; i + 1 < list->count; i++)
        if (has_same_results(&list->items[i], &list->items[list->count - 1])) {
            campaign_free(&list->items[--list->count]);
            return;
        }
}

/* Of each name, each machine's newest campaign; and what was imported under it. */
static bool load_named(campaign_list *list, store *db, const json_t *all, const char *wanted,
                       failure *why)
{
    AUTO_JSON json_t *covered = json_object(), *names = json_object();
    size_t first = list->count;
    EACH_ITEM (sitting, all) {
        const char *name = text_or(value_get_text(sitting, "name"), "");
        AUTO_FREE char *place =
            text_format("%s\n%s", name, text_or(value_get_text(sitting, "machine"), ""));
        value_set(names, name, NULL);
        if ((wanted && !text_equal(name, wanted)) ||
            value_get(covered, value_get_text(sitting, "id")) || value_get(covered, place))
            continue;
        AUTO_JSON json_t *together = sittings_together(all, sitting), *fresh = json_object();
        EACH_MEMBER (id, other, together)
            if (!value_get(covered, id))
                value_set(fresh, id, value_share(other));
        json_object_update(covered, fresh);
        value_set(covered, place, json_true());
        load(list, db, sitting, fresh, NULL);
        drop_if_repeated(list, first);
    }
    AUTO_JSON json_t *known = value_keys(names);
    return !wanted || list->count || words_unknown(why, NULL, "name", wanted, known);
}

static json_t *read_sittings(store *db, const campaign_query *query)
{
    AUTO_JSON json_t *all = store_sittings(db);
    json_t *kept = json_array();
    EACH_ITEM (one, all)
        if (!query->without_searches || !sitting_kind_is_search(sitting_kind_of(one)))
            value_push(kept, value_share(one));
    return kept;
}

bool campaign_load(campaign_list *list, store *db, const campaign_query *query, failure *why)
{
    AUTO_JSON json_t *all = read_sittings(db, query);
    if (!store_check(db, why))
        return false;
    if (query->around) {
        AUTO_JSON json_t *together = sittings_together(all, query->around);
        load(list, db, query->around, together, NULL);
        return store_check(db, why);
    }
    return (query->sitting ? load_sitting(list, db, all, query->sitting, why)
                           : load_named(list, db, all, query->name, why)) &&
           store_check(db, why);
}
