#include "run/sitting.h"

#include "base/clock.h"
#include "base/secrets.h"
#include "base/status.h"
#include "report/campaign.h"
#include "run/subject.h"
#include "run/takes.h"
#include "store/sittings.h"
#include "store/tables.h"
#include "system/machine.h"

#include <math.h>

static void read_known(sitting *out)
{
    AUTO_JSON json_t *all = store_sittings(out->db), *like_this = value_copy_map(out->row),
                     *same_plan = json_object();
    /* A shard's outcomes are read beside other hosts', so they must not lean on this host's own. */
    if (out->options.shared)
        json_object_del(like_this, "machine");
    AUTO_JSON json_t *together = campaign_sittings(all, like_this);
    EACH_MEMBER (id, other, together)
        if (json_equal(value_get(other, "plan"), value_get(out->row, "plan")))
            value_set(same_plan, id, json_true());
    out->known_outcomes = store_newest_outcomes(out->db, together);
    out->known_findings = store_newest_findings(out->db, same_plan);
}

void sitting_open(sitting *out, const plan *in, store *db, sitting_options options)
{
    *out = (sitting){in,
                     db,
                     options,
                     NEW(subject, in->case_count),
                     NEW(bool, in->group_count),
                     .definitions = plan_definitions(in)};
    for (size_t i = 0; i < in->case_count; i++)
        out->subjects[i] = (subject){&in->cases[i].recipe, i, .status = BFW_PENDING};
    json_t *reported = plan_report_settings(in);
    if (options.over)
        value_set(reported, "over", value_share(options.over));
    AUTO_JSON json_t *whole = json_pack("[OO]", reported, out->definitions);
    out->row = json_pack("{s:s, s:s, s:s, s:s, s:O, s:O, s:i, s:I, s:s, s:s, s:o}", "id",
                         identifier_random().hex, "kind", options.kind, "name", in->settings.name,
                         "started", clock_utc().text, "machine", value_get(machine_facts(), "id"),
                         "host", value_get(machine_facts(), "host"), "shared", options.shared,
                         "seed", (json_int_t)in->settings.measure.seed, "version", BFW_VERSION,
                         "plan", identifier_of_value(whole).hex, "settings", reported);
    if (db)
        read_known(out);
    if (!options.as_of)
        out->options.as_of = db ? store_stamp(db) : INT64_MAX;
}

void sitting_free(sitting *in)
{
    for (size_t i = 0; in->subjects && i < in->plan->case_count; i++)
        subject_free(&in->subjects[i]);
    free(in->subjects);
    free(in->set_up);
    free(in->progress.title);
    free(in->progress.verdicts);
    json_decref(in->row);
    json_decref(in->definitions);
    json_decref(in->known_outcomes);
    json_decref(in->known_findings);
    watch_free(&in->watch);
}

static char *mask_assignments(const char *text, void *unused)
{
    (void)unused;
    return secrets_mask_assignments(text);
}

static json_t *describe_config(const plan *in)
{
    /* `account` lets a bundle leave these names out even when another user packs it. */
    AUTO_JSON json_t *as_run =
        json_pack("{s:o, s:O, s:o, s:{s:o, s:o}}", "path", value_text(in->file.path), "files",
                  in->file.files, "sets", value_share(in->sets), "account", "user",
                  value_text(getenv("USER")), "home", value_text(getenv("HOME")));
    value_set_text(as_run, "range", in->range);
    AUTO_JSON json_t *without_values = value_rewrite(as_run, mask_assignments, NULL);
    return secrets_mask_value(without_values);
}

/* Inside a transaction. */
static void write_sitting(sitting *in)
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
    write_sitting(in);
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
    write_sitting(in);
    return store_commit(in->db, why);
}

json_t *sitting_state_of(const sitting *in, const subject *member)
{
    const take *own = &member->take;
    AUTO_JSON json_t *state = json_pack("{s:o, s:b}", "params", recipe_shown_params(member->recipe),
                                        "finished", member->finished);
    value_set(state, "command", value_share(member->command));
    value_set(state, "details", value_share(member->details));
    value_set(state, "warnings", value_share(member->warnings));
    /* What prepare and run found out stays, although this sitting has called neither. */
    const json_t *known = value_get(in->known_outcomes, member->recipe->portable_key.hex);
    const json_t *earlier = text_equal(value_get_text(known, "take"), own->id.hex)
                                ? value_get(known, "state")
                                : value_get(own->row, "definition");
    for (const char *const *key =
             (const char *[]){"params", "command", "details", "warnings", NULL};
         *key; key++)
        if (own->row && !member->prepared && value_get(earlier, *key))
            value_set(state, *key, value_share(value_get(earlier, *key)));
    value_set(state, "fingerprint",
              value_share(own->row ? value_get(own->row, "fingerprint") : member->fingerprint));
    value_set(state, "machine", value_share(value_get(own->row ? own->row : in->row, "machine")));
    value_set_text(state, "stale", own->stale);
    if (member->status != BFW_OK && member->status != BFW_PENDING) {
        value_set_text(state, "status", status_name(member->status));
        value_set_text(state, "reason", member->reason);
        value_set_text(state, "log", *member->log_run.hex ? member->log_run.hex : NULL);
    }
    return secrets_mask_value(state);
}

bool sitting_publish(sitting *in, subject *const *members, size_t count, failure *why)
{
    bool writing = false;
    for (size_t i = 0; i < count; i++) {
        const subject *member = members[i];
        const char *key = member->recipe->portable_key.hex;
        const json_t *known = value_get(in->known_outcomes, key);
        AUTO_JSON json_t *row = json_pack("{s:s, s:o, s:o}", "portable_key", key, "take",
                                          value_text(member->take.row ? member->take.id.hex : NULL),
                                          "state", sitting_state_of(in, member));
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

bool sitting_commit_run(sitting *in, subject *member, run *ended, const run_log *log, failure *why)
{
    bool in_take = ended->role != ROLE_SETUP && ended->role != ROLE_PREPARE;
    bool opens_take = in_take && !member->take.row;
    store_begin(in->db);
    write_sitting(in);
    if (opens_take)
        takes_store(in, member);
    /* A confirmation's take is named by its finding; the case's outcome stays with the race. */
    if (opens_take && !text_equal(member->take.kind, "confirmation"))
        sitting_publish(in, &member, 1, why);
    ended->take = in_take ? member->take.id : identifier_from(NULL);
    ended->sitting = identifier_from(value_get_text(in->row, "id"));
    ended->stamp = store_stamp(in->db);
    store_add_run(in->db, ended, log);
    if (in_take) {
        run kept = run_copy(ended);
        json_decref(kept.sources);
        kept.sources = NULL;
        APPEND(member->take.runs.items, member->take.runs.count, kept);
    }
    return store_commit(in->db, why);
}

void sitting_expect(sitting *in, subject *member, size_t runs_left)
{
    progress *state = &in->progress;
    state->left += runs_left - member->runs_left;
    if (member->typical_s > 0)
        state->left_estimated_s +=
            ((double)runs_left - (double)member->runs_left) * member->typical_s;
    else
        state->left_unestimated += runs_left - member->runs_left;
    member->runs_left = runs_left;
}

double progress_seconds_left(const progress *state)
{
    size_t estimated = state->left - state->left_unestimated;
    double usual = state->done ? state->measured_s / (double)state->done
                   : estimated ? state->left_estimated_s / (double)estimated
                               : NAN;
    return fmax(state->left_estimated_s, 0) +
           (state->left_unestimated ? usual * (double)state->left_unestimated : 0);
}

subject **sitting_group(const sitting *in, size_t group, size_t *count)
{
    const case_group *members = &in->plan->groups[group];
    subject **chosen = NEW(subject *, members->count);
    *count = 0;
    for (int leaders = 1; leaders >= 0; leaders--)
        for (size_t i = 0; i < members->count; i++)
            if ((members->members[i] == members->leader) == leaders &&
                in->plan->cases[members->members[i]].selected)
                chosen[(*count)++] = &in->subjects[members->members[i]];
    return chosen;
}
