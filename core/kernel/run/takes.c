#include "run/takes.h"

#include "base/words.h"
#include "store/tables.h"
#include "system/fingerprint.h"

static json_t *changed_keys(const json_t *before, const json_t *now)
{
    AUTO_JSON json_t *changed = json_object();
    value_note_differences(changed, before, now);
    return value_keys(changed);
}

static char *describe_change(const json_t *before, const json_t *now)
{
    AUTO_JSON json_t *changed = changed_keys(before, now);
    AUTO_FREE char *names = words_join(changed, ", ");
    return *names ? text_format("%s changed", names) : NULL;
}

static json_t *candidates(const sitting *in, const case_state *state, take_kind kind,
                          identifier scope)
{
    json_t *usable = json_array();
    AUTO_JSON json_t *all = in->db
                                ? store_takes_of_case(in->db, state->recipe->portable_key.hex,
                                                      take_kind_name(kind), identifier_text(&scope))
                                : NULL;
    EACH_ITEM (row, all)
        if (!in->options.fresh || value_get_integer(row, "stamp") >= in->options.as_of)
            value_push(usable, value_share(row));
    return usable;
}

json_t *takes_first_fingerprint(const json_t *fingerprint)
{
    static const char *const later[] = {PART_NAMED,       PART_NAMED_LIBRARIES, PART_PACKAGES,
                                        PART_BUILD_TOOLS, PART_HIDDEN,          PART_FOLDERS};
    json_t *first = value_copy_map(fingerprint);
    for (size_t i = 0; i < LENGTH(later); i++)
        json_object_del(first, later[i]);
    return first;
}

/* What the stored take's fingerprint would be, if the case were unchanged. */
static json_t *expected_fingerprint(const json_t *row, const case_state *state)
{
    return value_get(value_get(row, "definition"), "method")
               ? value_share(state->fingerprint)
               : takes_first_fingerprint(state->fingerprint);
}

/* "model changed", or NULL. */
static char *change_since(const json_t *row, const case_state *state)
{
    AUTO_JSON json_t *expected = expected_fingerprint(row, state);
    return describe_change(value_get(row, "fingerprint"), expected);
}

static void adopt(const sitting *in, player who, const json_t *row)
{
    take *own = who.take;
    if (!own->row || !text_equal(own->id.hex, value_get_text(row, "id"))) {
        take_clear(own);
        own->id = identifier_from(value_get_text(row, "id"));
        own->runs = store_runs_of_take(in->db, own->id.hex, NULL, false);
    }
    value_replace(&own->row, value_share(row));
    AUTO_JSON json_t *expected = expected_fingerprint(row, who.state),
                     *lacking = changed_keys(expected, who.state->fingerprint);
    free(own->unchecked);
    own->unchecked = json_array_size(lacking) ? words_join(lacking, ", ") : NULL;
    text_assign(&own->stale, NULL);
}

static bool is_own(const sitting *in, const json_t *row)
{
    return json_equal(value_get(row, "machine"), value_get(in->row, "machine"));
}

void takes_attach(const sitting *in, player who, take_kind kind, identifier scope)
{
    const case_state *state = who.state;
    AUTO_JSON json_t *rows = state->status == BFW_OK ? candidates(in, state, kind, scope) : NULL;
    const json_t *current = NULL, *stale = NULL;
    bool superseded = false;
    EACH_ITEM (row, rows) {
        if (!text_equal(value_get_text(row, "key"), state->recipe->key.hex))
            continue;
        AUTO_FREE char *change = change_since(row, state);
        bool complete = json_equal(value_get(row, "fingerprint"), state->fingerprint);
        /* A newer take with other parts shows that what 1.0 could not see has changed. */
        if (!current && !change && is_own(in, row) && (complete || !superseded))
            current = row;
        if (!stale && change && in->options.keep_stale)
            stale = row;
        superseded |= is_own(in, row) && value_get(value_get(row, "definition"), "method");
    }
    who.take->kind = kind;
    who.take->scope = scope;
    if (current || stale)
        adopt(in, who, current ? current : stale);
    else
        take_clear(who.take);
    if (stale && !current)
        who.take->stale = change_since(stale, state);
}

void takes_drop_older(const sitting *in, player who)
{
    if (value_get_integer(who.take->row, "stamp") < in->options.as_of)
        take_clear(who.take);
}

void takes_drop_overtaken(const player *group, size_t count)
{
    int64_t fresh_as_of = 0;
    EACH_OF (const player, who, group, count) {
        int64_t own = value_get_integer(value_get(who->take->row, "definition"), "fresh_as_of");
        fresh_as_of = own > fresh_as_of ? own : fresh_as_of;
    }
    EACH_OF (const player, who, group, count)
        if (value_get_integer(who->take->row, "stamp") < fresh_as_of)
            take_clear(who->take);
}

bool takes_is_closed(const take *own)
{
    return own->stale || own->unchecked;
}

static bool is_from_a_bundle(const sitting *in, const json_t *row)
{
    AUTO_JSON json_t *machine = store_machine(in->db, value_get_text(row, "machine"));
    return value_get_flag(machine, "anonymous");
}

/* Across a cluster the hardware differs, and with it the libraries and whatever is built there. */
static bool is_of_the_node(const char *part, const case_state *state)
{
    static const char *const of_any_node[] = {
        "hardware",           "driver",         "libraries", "environment",
        PART_NAMED_LIBRARIES, PART_BUILD_TOOLS, NULL};
    static const char *const of_its_engine[] = {"program",  "scripts",     "wrap", "before",
                                                PART_NAMED, PART_PACKAGES, NULL};
    AUTO_JSON json_t *ignored = value_words(of_any_node), *of_engine = value_words(of_its_engine);
    if (state->build || state->status == BFW_PENDING)
        json_array_extend(ignored, of_engine);
    return value_has_text(ignored, part);
}

static bool fits_elsewhere(const sitting *in, const case_state *state, const json_t *row)
{
    AUTO_JSON json_t *expected = expected_fingerprint(row, state),
                     *changed = changed_keys(value_get(row, "fingerprint"), expected);
    if (!in->options.any_machine)
        return state->status == BFW_OK && !is_from_a_bundle(in, row) &&
               text_equal(value_get_text(row, "key"), state->recipe->key.hex) &&
               !json_array_size(changed);
    EACH_ITEM (item, changed) {
        const char *part = json_string_value(item);
        bool unknown_here = state->status == BFW_PENDING && !value_get(state->fingerprint, part);
        if (!unknown_here && !is_of_the_node(part, state))
            return false;
    }
    return state->status == BFW_OK || state->status == BFW_PENDING;
}

json_t *takes_other_machines(const sitting *in, const case_state *state)
{
    json_t *machines = json_array();
    AUTO_JSON json_t *rows = candidates(in, state, TAKE_RUN, identifier_from(NULL));
    EACH_ITEM (row, rows)
        if ((!is_own(in, row) || state->status == BFW_PENDING) && fits_elsewhere(in, state, row))
            value_push_once(machines, value_share(value_get(row, "machine")));
    return machines;
}

bool takes_attach_from(const sitting *in, case_state *state, const char *machine)
{
    AUTO_JSON json_t *rows = candidates(in, state, TAKE_RUN, identifier_from(NULL));
    EACH_ITEM (row, rows)
        if (text_equal(value_get_text(row, "machine"), machine) && fits_elsewhere(in, state, row)) {
            adopt(in, player_of(state), row);
            return true;
        }
    return false;
}

static identifier slot_of(const sitting *in, const case_state *state)
{
    const bench_case *planned = state->planned;
    AUTO_JSON json_t *slot =
        json_pack("[sOo]", in->plan->settings.name, planned->axes, value_text(planned->variant));
    return identifier_of_value(slot);
}

void takes_store(sitting *in, player who)
{
    const case_state *state = who.state;
    take *own = who.take;
    AUTO_OUTCOME outcome now = sitting_outcome(in, who);
    json_t *definition = outcome_write(&now);
    json_object_del(definition, "fingerprint");
    json_object_update(definition, json_array_get(in->definitions, state->index));
    value_set_text(definition, "name", in->plan->settings.name);
    json_object_update(definition, value_get(in->row, "settings"));
    if (in->options.fresh)
        value_set(definition, "fresh_as_of", json_integer(in->options.as_of));
    own->id = identifier_random();
    own->row = json_pack(
        "{s:s, s:I, s:s, s:o, s:s, s:s, s:s, s:O, s:O, s:o}", "id", own->id.hex, "stamp",
        (json_int_t)store_stamp(in->db), "kind", take_kind_name(own->kind), "scope",
        value_text(identifier_text(&own->scope)), "key", state->recipe->key.hex, "portable_key",
        state->recipe->portable_key.hex, "slot", slot_of(in, state).hex, "machine",
        value_get(in->row, "machine"), "fingerprint", state->fingerprint, "definition", definition);
    store_put_row(in->db, "takes", own->row);
}

char *takes_why_stale(const sitting *in, const case_state *state)
{
    if (!in->db || state->take.row || state->status != BFW_OK || in->options.fresh)
        return NULL;
    AUTO_JSON json_t *rows = candidates(in, state, TAKE_RUN, identifier_from(NULL));
    EACH_ITEM (row, rows)
        if (text_equal(value_get_text(row, "key"), state->recipe->key.hex)) {
            char *change = change_since(row, state);
            return change ? change
                          : text_copy(is_own(in, row) ? "--fresh has begun its group again"
                                                      : "it was begun on another machine");
        }
    AUTO_JSON json_t *earlier = store_take_in_slot(in->db, slot_of(in, state).hex),
                     *params = recipe_shown_params(state->recipe);
    return earlier ? describe_change(value_get(value_get(earlier, "definition"), "params"), params)
                   : NULL;
}
