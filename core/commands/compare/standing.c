#include "compare/standing.h"

#include "report/loading.h"

static identifier place_of(const char *name, const json_t *definition, const char *machine)
{
    AUTO_JSON json_t *parts = json_pack("[sos]", text_or(name, ""),
                                        value_copy_map(value_get(definition, "axes")), machine);
    return identifier_of_value(parts);
}

json_t *standing_definition(const campaign *loaded, const stored_case *stored)
{
    json_t *definition = outcome_write(&stored->outcome);
    json_object_update(definition, loaded->settings);
    json_object_update(definition, stored->definition);
    value_set_text(definition, "name", loaded->name);
    return definition;
}

static void index_cases(standing *now, const campaign *loaded)
{
    EACH_OF (const stored_case, stored, loaded->cases, loaded->count) {
        const char *take = stored->runs.count ? stored->runs.items[0].take.hex : NULL;
        AUTO_JSON json_t *row = take ? store_take(loaded->db, take) : NULL;
        value_set(now->places,
                  place_of(loaded->name, stored->definition, stored->outcome.machine.hex).hex,
                  json_integer(value_get_integer(row, "stamp")));
        if (take && !value_get(now->definitions, take))
            value_set(now->definitions, take, standing_definition(loaded, stored));
    }
}

standing standing_read(store *db, const json_t *sittings, const char *name)
{
    standing now = {.definitions = json_object(), .places = json_object()};
    AUTO_JSON json_t *names = json_array();
    EACH_ITEM (one, sittings)
        if (sitting_kind_of(one) == SITTING_RUN &&
            (!name || text_equal(name, value_get_text(one, "name"))))
            value_push_once(names, value_share(value_get(one, "name")));
    failure damage;
    EACH_ITEM (one, names)
        campaign_load(&now.campaigns, db,
                      &(campaign_query){json_string_value(one), .without_searches = true}, &damage);
    EACH_OF (const campaign, loaded, now.campaigns.items, now.campaigns.count)
        if (loaded->kind == SITTING_RUN)
            index_cases(&now, loaded);
    return now;
}

void standing_free(standing *now)
{
    campaign_list_free(&now->campaigns);
    json_decref(now->definitions);
    json_decref(now->places);
}

void standing_mark(const standing *now, json_t *take, const char *name)
{
    const json_t *current = value_get(now->definitions, value_get_text(take, "id")),
                 *stored = value_get(take, "definition");
    if (current) {
        value_set(take, "current", json_true());
        value_set(take, "definition", value_share(current));
        return;
    }
    /* A case that has not begun is on no machine yet. */
    const char *machine = text_or(value_get_text(take, "machine"), "");
    int64_t standing_since = value_get_integer(now->places, place_of(name, stored, machine).hex);
    value_set(take, "abandoned",
              json_boolean(standing_since && standing_since < value_get_integer(take, "stamp")));
    value_set(take, "replaced",
              json_boolean(value_get(now->places, place_of(name, stored, machine).hex) ||
                           value_get(now->places, place_of(name, stored, "").hex)));
}
