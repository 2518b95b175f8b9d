#include "run/commit.h"

#include "base/clock.h"
#include "base/secrets.h"
#include "run/takes.h"

run commit_begin_run(const sitting *in, run_role role)
{
    run begun = {.id = identifier_random(),
                 .sitting = identifier_from(value_get_text(in->row, "id")),
                 .role = role,
                 .limit_s = in->plan->settings.measure.timeout_s,
                 .warnings = json_array()};
    memcpy(begun.started, clock_utc().text, sizeof begun.started - 1);
    return begun;
}

/* The revision under which `bfw compare` finds the run. A failure has one too, or a gate would
 * pass over a commit that does not build; and a dirty build never pools with its commit. */
static void settle_revision(const sitting *in, player who, run *ended)
{
    const case_state *state = who.state;
    AUTO_FREE char *own = ended->revision;
    const char *revision = own;
    ended->revision = NULL;
    if (in->options.kind != SITTING_RUN ||
        (ended->role != ROLE_MEASURED && ended->status == BFW_OK))
        return;
    for (size_t i = who.take->runs.count; i && !revision && ended->status != BFW_OK; i--)
        revision = who.take->runs.items[i - 1].revision;
    revision = text_or(revision, value_get_text(state->build, "commit"));
    const char *suffix = text_or(value_get_text(state->build, "suffix"), "");
    if (revision)
        ended->revision = text_format("%s%s", revision, text_ends(revision, suffix) ? "" : suffix);
}

/* The measured command stands for the run, or else the last one. */
static json_t *describe_invocation(const sitting *in, const case_state *state,
                                   const process_logs *processes)
{
    const process_log *chief = &(process_log){0};
    EACH_PROCESS (log, *processes)
        if (log->measured || !chief->measured)
            chief = log;
    AUTO_FREE char *title = plan_case_title(in->plan, state->index);
    json_t *variables = chief->variables ? secrets_mask_variables(chief->variables)
                                         : value_share(state->environment);
    AUTO_JSON json_t *invocation =
        json_pack("{s:o, s:o, s:o, s:o}", "title", value_text(title), "command",
                  value_share(chief->argv), "env", variables, "cwd", value_text(chief->directory));
    return secrets_mask_value(invocation);
}

static void add_run(sitting *in, const case_state *state, const run *ended,
                    const process_logs *processes)
{
    AUTO_BUFFER buffer out = {0}, err = {0};
    EACH_PROCESS (log, *processes)
        if (log->measured || !log->ok) {
            buffer_text(&out, log->out);
            buffer_text(&err, log->err);
        }
    AUTO_JSON json_t *invocation = describe_invocation(in, state, processes);
    AUTO_FREE char *safe_out = secrets_mask(out.data), *safe_err = secrets_mask(err.data);
    store_add_run(in->db, ended, &(run_log){invocation, safe_out, safe_err});
}

/* The engine's rows are large, and the scheduler has no use for them. */
static void append_to_take(take *own, const run *ended)
{
    run kept = run_copy(ended);
    EACH_RECORD (one, kept.records) {
        value_replace(&one->settings, NULL);
        value_replace(&one->row, NULL);
    }
    APPEND(own->runs.items, own->runs.count, kept);
}

bool commit_run(sitting *in, player who, run *ended, const process_logs *processes, failure *why)
{
    bool in_take = ended->role != ROLE_SETUP && ended->role != ROLE_PREPARE;
    if (in_take && takes_is_closed(who.take))
        take_clear(who.take);
    settle_revision(in, who, ended);
    store_begin(in->db);
    sitting_write(in);
    if (in_take && !who.take->row) {
        takes_store(in, who);
        /* Another take is named by its finding, and the case's outcome stays with its own. */
        if (who.take == &who.state->take)
            sitting_publish(in, &who, 1, why);
    }
    ended->take = in_take ? who.take->id : identifier_from(NULL);
    ended->stamp = store_stamp(in->db);
    add_run(in, who.state, ended, processes);
    if (in_take)
        append_to_take(who.take, ended);
    return store_commit(in->db, why);
}

bool commit_failure(sitting *in, case_state *state, const process_logs *processes, failure *why)
{
    CLEANUP(run_free) run failed = commit_begin_run(in, ROLE_PREPARE);
    run_set_status(&failed, state->status, "%s", state->reason);
    state->log_run = failed.id;
    return commit_run(in, player_of(state), &failed, processes, why);
}
