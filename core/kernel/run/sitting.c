#include "run/sitting.h"

#include "base/clock.h"
#include "base/secrets.h"
#include "judge/series.h"
#include "store/tables.h"
#include "system/machine.h"

static void read_known(sitting *out)
{
    AUTO_JSON json_t *all = store_sittings(out->db), *like_this = value_copy_map(out->row);
    /* A shard's outcomes are read beside other hosts', so they must not lean on this host's own. */
    if (out->options.shared)
        json_object_del(like_this, "machine");
    AUTO_JSON json_t *together = sittings_together(all, like_this);
    out->known_outcomes = store_newest_outcomes(out->db, together);
    out->known_findings = store_findings_of_plan(out->db, together, out->row);
}

static json_t *describe_sitting(const plan *whole, const json_t *definitions,
                                const sitting_options *options)
{
    json_t *reported = plan_report_settings(whole);
    if (options->over)
        value_set(reported, "over", value_share(options->over));
    AUTO_JSON json_t *identity = json_pack("[OO]", reported, definitions);
    identifier plan_id = identifier_of_value(identity);
    /* Not part of the plan, or the findings of release 1.0 would be those of another. */
    value_set(reported, "method", json_integer(SITTING_METHOD));
    return json_pack("{s:s, s:s, s:s, s:s, s:O, s:O, s:i, s:I, s:s, s:s, s:o}", "id",
                     identifier_random().hex, "kind", sitting_kind_name(options->kind), "name",
                     whole->settings.name, "started", clock_utc().text, "machine",
                     value_get(machine_facts(), "id"), "host", value_get(machine_facts(), "host"),
                     "shared", options->shared, "seed", (json_int_t)whole->settings.measure.seed,
                     "version", BFW_VERSION, "plan", plan_id.hex, "settings", reported);
}

void sitting_open(sitting *out, const plan *whole, store *db, sitting_options options,
                  progress *shown)
{
    *out = (sitting){whole,
                     db,
                     options,
                     shown,
                     NEW(case_state, whole->case_count),
                     NEW(bool, whole->group_count),
                     .definitions = plan_definitions(whole)};
    for (size_t i = 0; i < whole->case_count; i++)
        out->cases[i] =
            (case_state){&whole->cases[i], &whole->cases[i].recipe, i, .status = BFW_PENDING};
    out->row = describe_sitting(whole, out->definitions, &options);
    if (db)
        read_known(out);
    if (!options.as_of)
        out->options.as_of = db ? store_stamp(db) : INT64_MAX;
}

void sitting_free(sitting *in)
{
    probes_stop(in->probes);
    EACH_OF (case_state, state, in->cases, in->plan->case_count)
        case_state_free(state);
    free(in->cases);
    free(in->set_up);
    json_decref(in->row);
    json_decref(in->definitions);
    json_decref(in->known_outcomes);
    json_decref(in->known_findings);
}

/* Known values first, since only they show where one with blanks ends. */
static char *mask_settings(const char *text, void *unused)
{
    (void)unused;
    AUTO_FREE char *masked = secrets_mask(text);
    return secrets_mask_assignments(masked);
}

static json_t *describe_config(const plan *whole)
{
    /* `account` lets a bundle leave these names out even when another user packs it. */
    AUTO_JSON json_t *as_run =
        json_pack("{s:o, s:O, s:o, s:{s:o, s:o}}", "path", value_text(whole->file.path), "files",
                  whole->file.files, "sets", value_share(whole->sets), "account", "user",
                  value_text(getenv("USER")), "home", value_text(getenv("HOME")));
    value_set_text(as_run, "range", whole->range);
    return value_rewrite(as_run, mask_settings, NULL);
}

void sitting_write(sitting *in)
{
    if (in->written)
        return;
    in->written = true;
    AUTO_JSON json_t *row = value_copy_map(in->row), *tools = json_object();
    value_set(row, "stamp", json_integer(store_stamp(in->db)));
    value_set(row, "config", describe_config(in->plan));
    for (size_t i = 0; i < in->plan->case_count; i++)
        json_object_update(tools, (json_t *)plugin_tools(in->plan->cases[i].recipe.runner));
    store_add_machine(in->db, machine_facts());
    store_add_tools(in->db, tools);
    store_add_plan(in->db, value_get_text(row, "plan"), in->definitions);
    store_put_row(in->db, "sittings", row);
}

/* Takes over `row`. Opens a transaction if *writing is false. */
static void add_row(sitting *in, const char *table, json_t *row, bool *writing)
{
    if (!*writing)
        store_begin(in->db);
    *writing = true;
    sitting_write(in);
    value_set_text(row, "id", identifier_random().hex);
    value_set(row, "stamp", json_integer(store_stamp(in->db)));
    value_set(row, "sitting", value_share(value_get(in->row, "id")));
    store_put_row(in->db, table, row);
    json_decref(row);
}

bool sitting_publish_plan(sitting *in, failure *why)
{
    AUTO_JSON json_t *all = store_sittings(in->db);
    EACH_ITEM (other, all) {
        if (!json_equal(value_get(other, "name"), value_get(in->row, "name")))
            continue;
        if (json_equal(value_get(other, "plan"), value_get(in->row, "plan")) &&
            json_equal(value_get(other, "kind"), value_get(in->row, "kind")))
            return store_check(in->db, why);
        break;
    }
    store_begin(in->db);
    sitting_write(in);
    return store_commit(in->db, why);
}

const json_t *sitting_stored_state(const sitting *in, player who)
{
    const json_t *known = value_get(in->known_outcomes, who.state->recipe->portable_key.hex);
    return text_equal(value_get_text(known, "take"), who.take->id.hex)
               ? value_get(known, "state")
               : value_get(who.take->row, "definition");
}

/* What prepare and run found out stays, although this sitting has called neither. */
static json_t *newest_of(const json_t *own, const json_t *earlier, const char *key)
{
    return json_incref((json_t *)(value_get(earlier, key) ? value_get(earlier, key) : own));
}

static json_t *without(const json_t *warnings, const json_t *unwanted)
{
    json_t *rest = json_array();
    EACH_ITEM (warning, warnings)
        if (!value_has_text(unwanted, json_string_value(warning)))
            value_push(rest, value_share(warning));
    return rest;
}

/* Reused runs keep the warnings that they were measured with, since mending the cause does not
 * mend them. One that has arisen since stays only as long as its cause. */
static void add_warnings(outcome *now, const case_state *state, const json_t *earlier)
{
    now->warnings = without(value_get(earlier, "warnings"), value_get(earlier, "later_warnings"));
    AUTO_JSON json_t *further = without(state->warnings, now->warnings);
    json_array_extend(now->warnings, further);
    if (earlier && !state->prepared && json_array_size(further))
        now->later_warnings = json_incref(further);
}

static bool has_earlier_figures(const sitting *in, const take *own)
{
    EACH_RUN (one, own->runs)
        if (series_counts(one) && one->status == BFW_OK &&
            !text_equal(one->sitting.hex, value_get_text(in->row, "id")))
            return true;
    return false;
}

outcome sitting_outcome(const sitting *in, player who)
{
    const case_state *state = who.state;
    const json_t *row = who.take->row, *stored = sitting_stored_state(in, who),
                 *earlier = state->prepared ? NULL : stored;
    AUTO_JSON json_t *params = recipe_shown_params(state->recipe);
    outcome now = {
        .status = state->status,
        .reason = text_copy(state->reason),
        .log = state->log_run,
        .finished = state->finished,
        .stale = text_copy(who.take->stale),
        .machine = identifier_from(value_get_text(row ? row : in->row, "machine")),
        .params = newest_of(params, earlier, "params"),
        .command = newest_of(state->command, earlier, "command"),
        .details = newest_of(state->details, earlier, "details"),
        .fingerprint = newest_of(state->fingerprint, row, "fingerprint"),
    };
    add_warnings(&now, state, has_earlier_figures(in, who.take) ? stored : earlier);
    return now;
}

bool sitting_publish(sitting *in, const player *players, size_t count, failure *why)
{
    bool writing = false;
    EACH_OF (const player, who, players, count) {
        const char *key = who->state->recipe->portable_key.hex;
        const json_t *known = value_get(in->known_outcomes, key);
        AUTO_OUTCOME outcome now = sitting_outcome(in, *who);
        AUTO_JSON json_t *row = json_pack("{s:s, s:o, s:o}", "portable_key", key, "take",
                                          value_text(who->take->row ? who->take->id.hex : NULL),
                                          "state", outcome_write(&now));
        if (json_equal(json_object_get(known, "take"), json_object_get(row, "take")) &&
            json_equal(value_get(known, "state"), value_get(row, "state")))
            continue;
        value_set(in->known_outcomes, key, json_incref(row));
        add_row(in, "outcomes", json_incref(row), &writing);
    }
    return !writing || store_commit(in->db, why);
}

bool sitting_publish_finding(sitting *in, const json_t *slot, const json_t *finding, failure *why)
{
    identifier key = identifier_of_value(slot);
    AUTO_JSON json_t *masked = secrets_mask_value(finding);
    if (json_equal(value_get(value_get(in->known_findings, key.hex), "finding"), masked))
        return true;
    json_t *row = json_pack("{s:s, s:O}", "slot", key.hex, "finding", masked);
    bool writing = false;
    value_set(in->known_findings, key.hex, json_incref(row));
    add_row(in, "findings", row, &writing);
    return store_commit(in->db, why);
}

player *sitting_group(const sitting *in, size_t group, size_t *count)
{
    const case_group *members = &in->plan->groups[group];
    player *chosen = NEW(player, members->count);
    *count = 0;
    for (int leaders = 1; leaders >= 0; leaders--)
        for (size_t i = 0; i < members->count; i++)
            if ((members->members[i] == members->leader) == leaders &&
                in->plan->cases[members->members[i]].selected)
                chosen[(*count)++] = player_of(&in->cases[members->members[i]]);
    return chosen;
}
