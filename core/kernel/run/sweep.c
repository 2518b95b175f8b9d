#include "run/sweep.h"

#include "base/notice.h"
#include "run/rounds.h"
#include "run/subject.h"
#include "run/takes.h"
#include "store/sittings.h"
#include "system/interrupt.h"

#include <math.h>

bool sweep_describe(sitting *in, failure *why)
{
    for (size_t i = 0; i < in->plan->case_count && !interrupt_signal(); i++) {
        notice_activity("looking at the cases", (double)i, (double)in->plan->case_count, NULL);
        if (in->plan->cases[i].selected && !subject_describe(in, &in->subjects[i], why))
            return false;
    }
    notice_activity(NULL, 0, 0, NULL);
    return true;
}

static contest contest_of(const sitting *in, size_t group)
{
    contest rules = {.measure = in->plan->settings.measure, .gate_margin = in->options.gate_margin};
    rules.members = sitting_group(in, group, &rules.count);
    rules.compared = in->plan->groups[group].compared && rules.count > 1;
    return rules;
}

static void contest_free(contest *rules)
{
    free((void *)rules->members);
}

static void attach_own(sitting *in, const contest *rules)
{
    for (size_t m = 0; m < rules->count; m++)
        takes_attach(in, rules->members[m], "run", identifier_from(NULL));
}

static bool has_work(sitting *in, const contest *rules, outlook assumed)
{
    contest foreseen = *rules;
    foreseen.outlook = assumed;
    return rounds_wanted(in, &foreseen);
}

/* Machines never pool, so another machine's runs count only where it finished the whole group. */
static bool finished_elsewhere(sitting *in, contest *rules)
{
    AUTO_JSON json_t *machines = NULL;
    for (size_t m = 0; m < rules->count && !json_array_size(machines); m++) {
        json_decref(machines);
        machines = takes_other_machines(in, rules->members[m]);
    }
    EACH_ITEM (machine, machines) {
        for (size_t m = 0; m < rules->count; m++)
            if (!takes_attach_from(in, rules->members[m], json_string_value(machine)))
                take_free(&rules->members[m]->take);
        if (!has_work(in, rules, OUTLOOK_ELSEWHERE))
            return true;
    }
    if (json_array_size(machines))
        attach_own(in, rules);
    return false;
}

static void mark_finished(const contest *rules, bool finished)
{
    for (size_t m = 0; m < rules->count; m++)
        rules->members[m]->finished = finished;
}

static void survey_group(sitting *in, contest *rules)
{
    attach_own(in, rules);
    bool unsettled = false;
    for (size_t m = 0; m < rules->count; m++)
        unsettled |=
            rules->members[m]->status != BFW_OK && rules->members[m]->status != BFW_SKIPPED;
    if ((!has_work(in, rules, OUTLOOK_PREPARED) && !unsettled) || finished_elsewhere(in, rules)) {
        mark_finished(rules, true);
        return;
    }
    for (size_t m = 0; m < rules->count && in->db; m++) {
        subject *member = rules->members[m];
        sitting_expect(in, member, 0);
        member->typical_s = store_typical_duration(in->db, member->recipe->portable_key.hex);
        member->typical_s += member->typical_s > 0 ? rules->measure.cooldown_s : 0;
    }
    has_work(in, rules, OUTLOOK_PREPARED); /* for its estimate, now with durations */
}

void sweep_survey(sitting *in)
{
    in->progress.open_ended = !in->plan->settings.measure.rounds;
    for (size_t group = 0; group < in->plan->group_count; group++) {
        CLEANUP(contest_free) contest rules = contest_of(in, group);
        if (rules.count)
            survey_group(in, &rules);
    }
}

static bool run_group(sitting *in, contest *rules, failure *why)
{
    bool going = true;
    mark_finished(rules, false);
    for (size_t m = 0; m < rules->count && going; m++)
        going = subject_settle(in, rules->members[m], why);
    attach_own(in, rules);
    going = going && rounds_run(in, rules, why);
    mark_finished(rules, going);
    return store_check(in->db, why) && sitting_publish(in, rules->members, rules->count, why) &&
           going;
}

/* A gate's alpha is shared by all rows, whose number is known only once every group has run. */
static bool run_groups(sitting *in, size_t *rows, bool rows_known, failure *why)
{
    size_t total = 0, unseen = 0;
    for (size_t group = 0; group < in->plan->group_count; group++) {
        total += rows[group];
        unseen += !rows_known && in->plan->groups[group].compared &&
                  in->plan->cases[in->plan->groups[group].leader].selected;
    }
    for (size_t group = 0; group < in->plan->group_count; group++) {
        CLEANUP(contest_free) contest rules = contest_of(in, group);
        if (!rules.count)
            continue;
        unseen -= unseen && in->plan->groups[group].compared;
        rules.other_rows = total - rows[group];
        rules.unseen_groups = unseen + in->plan->groups_elsewhere;
        bool own = !rules.members[0]->take.row ||
                   json_equal(value_get(rules.members[0]->take.row, "machine"),
                              value_get(in->row, "machine"));
        bool reconsidered = !isnan(rules.gate_margin) && own && rounds_wanted(in, &rules);
        if ((!rules.members[0]->finished || reconsidered) && !run_group(in, &rules, why))
            return false;
        if (!isnan(rules.gate_margin))
            rounds_wanted(in, &rules);
        total += rules.deciding_rows - rows[group];
        rows[group] = rules.deciding_rows;
    }
    return true;
}

bool sweep_run(sitting *in, failure *why)
{
    AUTO_FREE subject **selected = NEW(subject *, in->plan->case_count);
    size_t count = 0;
    for (size_t i = 0; i < in->plan->case_count; i++)
        if (in->plan->cases[i].selected)
            selected[count++] = &in->subjects[i];
    AUTO_FREE size_t *rows = NEW(size_t, in->plan->group_count);
    sweep_survey(in);
    return sitting_publish_plan(in, why) && sitting_publish(in, selected, count, why) &&
           run_groups(in, rows, false, why) &&
           (isnan(in->options.gate_margin) || run_groups(in, rows, true, why));
}
