#include "run/checks.h"

#include "base/secrets.h"
#include "store/foreign.h"
#include "system/fingerprint.h"
#include "system/interrupt.h"

#include <math.h>

#define SIGNAL_SKEW_S 0.3

typedef struct effort {
    double wall_s;
    bool ran, exited_well, terminated, left_work;
} effort;

static effort add_up(const process_logs *processes)
{
    effort total = {.exited_well = true};
    EACH_PROCESS (log, *processes) {
        total.terminated |= log->terminated;
        if (log->measured) {
            total.ran = true;
            total.exited_well &= log->ok;
            total.left_work |= log->left_work;
            total.wall_s += log->wall_s;
        }
    }
    return total;
}

static void mask(json_t **value)
{
    if (*value)
        value_replace(value, secrets_mask_value(*value));
}

static void keep_records(run *ended, const case_state *state, record_list *records)
{
    ended->records = *records;
    *records = (record_list){0};
    EACH_RECORD (one, ended->records) {
        mask(&one->labels);
        mask(&one->settings);
        mask(&one->row);
        EACH_FIGURE (own, one) {
            AUTO_FREE char *note = own->note;
            own->note = secrets_mask(note);
        }
    }
    if (!ended->records.count)
        return;
    ended->tool = text_copy(ended->records.items[0].tool);
    ended->revision = foreign_revision(plugin_tools(state->recipe->runner), ended->records.items);
}

void checks_read_reply(run *ended, case_state *state, hook_reply *reply, double hook_s)
{
    effort total = add_up(&reply->processes);
    ended->wall_s = total.ran ? total.wall_s : hook_s;
    /* A scheduler signals every process at once, and the engine may be the first to hear it. */
    if (total.terminated && reply->status == BFW_FAILED)
        interrupt_sleep(SIGNAL_SKEW_S);
    EACH_ITEM (warning, reply->warnings)
        value_push(ended->warnings, secrets_mask_value(warning));
    if (total.left_work)
        value_push(ended->warnings,
                   value_text("the command left work in the background, which bfw killed and did "
                              "not measure; make the command wait for it"));
    bool did_its_job = ended->role == ROLE_SETUP && total.ran && total.exited_well && !reply->died;
    if (reply->status != BFW_OK && !did_its_job)
        run_set_status(ended, reply->status, "%s", reply->reason);
    if (ended->role == ROLE_SETUP)
        return;
    if (ended->status == BFW_INVALID && !value_get_flag(state->params, "verify")) {
        value_push(ended->warnings, value_text(ended->reason));
        ended->status = BFW_OK;
        text_assign(&ended->reason, NULL);
    }
    json_object_update(state->details, reply->answer.details);
    keep_records(ended, state, &reply->records);
}

void checks_figures(run *ended, const case_state *state, bool compared)
{
    const char *metric = state->planned->metric;
    bool any = false, found = false;
    EACH_RECORD (one, ended->records) {
        EACH_FIGURE (own, one)
            any |= !isnan(own->value);
        const figure *own = record_figure(one, metric);
        found |= own != NULL;
        if (!compared || !own || own->value > 0 || (own->value == 0 && own->flags & BFW_EXACT))
            continue;
        if (ended->status == BFW_OK && isnan(own->value) && own->note)
            run_set_status(ended, BFW_FAILED, "there is no %s to compare: %s", metric, own->note);
        else if (ended->status == BFW_OK)
            run_set_status(ended, BFW_FAILED,
                           "%s is %g, and a compared metric must be positive and finite", metric,
                           own->value);
        record_clear_figures(one);
    }
    if (ended->status == BFW_OK && !any)
        run_set_status(ended, BFW_FAILED, "no measurements: the run gave no finite figure");
    else if (ended->status == BFW_OK && compared && !found)
        run_set_status(ended, BFW_FAILED, "no measurements of the compared metric %s%s", metric,
                       plugin_metric(state->recipe->runner, state->recipe->metrics, metric)
                           ? ""
                           : "; no probe can give it here");
}

void checks_unchanged(run *ended, const case_state *state)
{
    const char *changed = fingerprint_first_changed(state->watched);
    if (changed)
        run_set_status(
            ended, BFW_INVALID,
            "%s changed while bfw ran; run the same command again to measure it as it is now",
            changed);
}
