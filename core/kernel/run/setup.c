#include "run/setup.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/status.h"
#include "plan/references.h"
#include "run/context.h"
#include "run/execute.h"
#include "run/prepare.h"
#include "system/cache.h"
#include "system/interrupt.h"

#include <unistd.h>

static bool needs_work(const plan *whole, const case_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (references_mention(whole->cases[group->members[i]].recipe.params, "work"))
            return true;
    return group->setup_count > 0;
}

static void fail_group(sitting *in, const case_group *group, const case_state *setup)
{
    AUTO_FREE char *reason = text_format("the setup failed: %s", setup->reason);
    for (size_t i = 0; i < group->count; i++) {
        case_state *state = &in->cases[group->members[i]];
        if (state->status == BFW_SKIPPED)
            continue;
        case_set_status(state, setup->status == BFW_SKIPPED ? BFW_SKIPPED : BFW_FAILED, reason);
        state->log_run = setup->log_run;
        state->prepared = true;
    }
}

/* Over old files, `cp -r` or `>>` would leave the old data in place, and `mkdir` would fail. */
static void empty_work(const char *work)
{
    failure why;
    if (!files_remove_tree(work) || !files_make_directory(work, &why))
        notice(NOTICE_WARNING, "cannot empty %s, so `setup` runs over its earlier files", work);
}

static bool run_setups(sitting *in, player who, const char *work, failure *why)
{
    const case_group *group = &in->plan->groups[who.state->planned->group];
    const case_state *leader = &in->cases[group->leader];
    if (!case_settle(in, &in->cases[group->leader], why))
        return false;
    /* A skipped baseline has no fingerprint, and that of any member covers the setups too. */
    identifier wanted =
        identifier_of_value((leader->status == BFW_OK ? leader : who.state)->fingerprint);
    AUTO_FREE char *marker = path_join(work, ".set-up-for"), *done_for = files_read_small(marker);
    /* bfw cannot see all that a setup reads, so only runs that go on may keep its files. */
    if (who.take->runs.count && text_equal(done_for, wanted.hex))
        return true;
    unlink(marker);
    empty_work(work);
    for (size_t i = 0; i < group->setup_count; i++) {
        CLEANUP(case_state_free)
        case_state setup = {&in->plan->cases[group->leader], &group->setups[i], group->leader,
                            .is_setup = true, .status = BFW_PENDING};
        if (!case_prepare(in, &setup, why) ||
            (setup.status == BFW_OK &&
             !execute_run(in, player_of(&setup), (turn){ROLE_SETUP}, why)))
            return false;
        if (setup.status != BFW_OK) {
            fail_group(in, group, &setup);
            return true;
        }
    }
    failure unwritten; /* the setup then runs again next time */
    files_replace(marker, wanted.hex, strlen(wanted.hex), &unwritten);
    return true;
}

bool setup_group(sitting *in, player who, failure *why)
{
    size_t group = who.state->planned->group;
    const case_group *members = &in->plan->groups[group];
    if (in->set_up[group] || !needs_work(in->plan, members))
        return true;
    in->set_up[group] = true;
    AUTO_FREE char *work = context_work_directory(in, group),
                   *name = text_format("work %s", path_name(work));
    failure cause;
    AUTO_CLOSE int lock = cache_lock(name, &cause);
    if (lock >= 0 && !path_exists(work))
        cache_own("work", work, in->plan->settings.name, 0, NULL);
    if (lock >= 0 && files_make_directory(work, &cause))
        return !members->setup_count || run_setups(in, who, work, why);
    if (!interrupt_signal())
        fail_group(in, members, &(case_state){.status = BFW_FAILED, .reason = cause.text});
    return !interrupt_signal();
}
