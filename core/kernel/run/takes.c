#include "run/takes.h"

#include "base/words.h"
#include "store/sittings.h"
#include "store/tables.h"

void take_free(take *own)
{
    json_decref(own->row);
    run_list_free(&own->runs);
    free(own->stale);
    *own = (take){0};
}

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

static json_t *candidates(const sitting *in, const subject *member, const char *kind,
                          identifier scope)
{
    json_t *usable = json_array();
    AUTO_JSON json_t *all = in->db ? store_takes_of_case(in->db, member->recipe->portable_key.hex,
                                                         kind, *scope.hex ? scope.hex : NULL)
                                   : NULL;
    EACH_ITEM (row, all)
        if (!in->options.fresh || value_get_integer(row, "stamp") >= in->options.as_of)
            value_push(usable, value_share(row));
    return usable;
}

static void adopt(sitting *in, subject *member, const json_t *row)
{
    take *own = &member->take;
    if (!own->row || !text_equal(own->id.hex, value_get_text(row, "id"))) {
        run_list_free(&own->runs);
        own->id = identifier_from(value_get_text(row, "id"));
        own->runs = store_runs_of_take(in->db, own->id.hex, NULL, false);
    }
    json_decref(own->row);
    own->row = value_share(row);
}

static bool is_own(const sitting *in, const json_t *row)
{
    return json_equal(value_get(row, "machine"), value_get(in->row, "machine"));
}

void takes_attach(sitting *in, subject *member, const char *kind, identifier scope)
{
    AUTO_JSON json_t *rows = member->status == BFW_OK ? candidates(in, member, kind, scope) : NULL;
    const json_t *current = NULL, *stale = NULL;
    EACH_ITEM (row, rows) {
        if (!text_equal(value_get_text(row, "key"), member->recipe->key.hex))
            continue;
        bool same = json_equal(value_get(row, "fingerprint"), member->fingerprint);
        if (!current && same && is_own(in, row))
            current = row;
        if (!stale && !same && in->options.keep_stale)
            stale = row;
    }
    if (!current && !stale)
        take_free(&member->take);
    else
        adopt(in, member, current ? current : stale);
    free(member->take.stale);
    member->take.stale = stale && !current
                             ? describe_change(value_get(stale, "fingerprint"), member->fingerprint)
                             : NULL;
    member->take.kind = kind;
    member->take.scope = scope;
}

static bool is_from_a_bundle(const sitting *in, const json_t *row)
{
    AUTO_JSON json_t *machine = store_machine(in->db, value_get_text(row, "machine"));
    return value_get_flag(machine, "anonymous");
}

/* Across a cluster the hardware differs, and with it the libraries and whatever is built there. */
static bool fits_elsewhere(const sitting *in, const subject *member, const json_t *row)
{
    const json_t *theirs = value_get(row, "fingerprint");
    if (!in->options.any_machine)
        return member->status == BFW_OK && !is_from_a_bundle(in, row) &&
               text_equal(value_get_text(row, "key"), member->recipe->key.hex) &&
               json_equal(theirs, member->fingerprint);
    static const char *const of_the_node[] = {"hardware", "driver", "libraries", "environment",
                                              NULL};
    static const char *const of_any_build[] = {"build",    "setup",          "inputs", "lead_in",
                                               "cooldown", "runner version", "model",  NULL};
    AUTO_JSON json_t *changed = changed_keys(theirs, member->fingerprint);
    AUTO_JSON json_t *ignored = value_words(of_the_node), *decisive = value_words(of_any_build);
    bool other_engine = member->build || member->status == BFW_PENDING;
    EACH_ITEM (item, changed) {
        const char *part = json_string_value(item);
        bool unknown_here = member->status == BFW_PENDING && !value_get(member->fingerprint, part);
        if (!unknown_here &&
            (other_engine ? value_has_text(decisive, part) : !value_has_text(ignored, part)))
            return false;
    }
    return member->status == BFW_OK || member->status == BFW_PENDING;
}

json_t *takes_other_machines(const sitting *in, const subject *member)
{
    json_t *machines = json_array();
    AUTO_JSON json_t *rows = candidates(in, member, "run", identifier_from(NULL));
    EACH_ITEM (row, rows)
        if ((!is_own(in, row) || member->status == BFW_PENDING) && fits_elsewhere(in, member, row))
            value_push_once(machines, value_share(value_get(row, "machine")));
    return machines;
}

bool takes_attach_from(sitting *in, subject *member, const char *machine)
{
    AUTO_JSON json_t *rows = candidates(in, member, "run", identifier_from(NULL));
    EACH_ITEM (row, rows)
        if (text_equal(value_get_text(row, "machine"), machine) &&
            fits_elsewhere(in, member, row)) {
            adopt(in, member, row);
            return true;
        }
    return false;
}

static identifier slot_of(const sitting *in, const subject *member)
{
    const bench_case *planned = &in->plan->cases[member->index];
    AUTO_JSON json_t *slot =
        json_pack("[sOo]", in->plan->settings.name, planned->axes, value_text(planned->variant));
    return identifier_of_value(slot);
}

void takes_store(sitting *in, subject *member)
{
    take *own = &member->take;
    json_t *definition = sitting_state_of(in, member);
    json_object_del(definition, "fingerprint");
    json_object_update(definition, json_array_get(in->definitions, member->index));
    value_set_text(definition, "name", in->plan->settings.name);
    json_object_update(definition, value_get(in->row, "settings"));
    own->id = identifier_random();
    own->row = json_pack("{s:s, s:I, s:s, s:o, s:s, s:s, s:s, s:O, s:O, s:o}", "id", own->id.hex,
                         "stamp", (json_int_t)store_stamp(in->db), "kind", own->kind, "scope",
                         value_text(*own->scope.hex ? own->scope.hex : NULL), "key",
                         member->recipe->key.hex, "portable_key", member->recipe->portable_key.hex,
                         "slot", slot_of(in, member).hex, "machine", value_get(in->row, "machine"),
                         "fingerprint", member->fingerprint, "definition", definition);
    store_put_row(in->db, "takes", own->row);
}

char *takes_why_stale(const sitting *in, const subject *member)
{
    if (!in->db || member->take.row || member->status != BFW_OK || in->options.fresh)
        return NULL;
    AUTO_JSON json_t *rows = candidates(in, member, "run", identifier_from(NULL));
    EACH_ITEM (row, rows)
        if (text_equal(value_get_text(row, "key"), member->recipe->key.hex)) {
            char *change = describe_change(value_get(row, "fingerprint"), member->fingerprint);
            return change ? change : text_copy("it was begun on another machine");
        }
    AUTO_JSON json_t *earlier = store_take_in_slot(in->db, slot_of(in, member).hex),
                     *params = recipe_shown_params(member->recipe);
    return earlier ? describe_change(value_get(value_get(earlier, "definition"), "params"), params)
                   : NULL;
}
