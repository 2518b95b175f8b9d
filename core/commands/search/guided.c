#include "search/guided.h"

#include "run/execute.h"
#include "run/prepare.h"
#include "run/rounds.h"
#include "run/takes.h"
#include "search/guided_ranking.h"

#include <math.h>

#define RUNS_PER_CASE 1.25
/* Cases that cannot run cost no run, but each makes the model slower. */
enum { USUAL_RUNS = 100, MOST_WITHOUT_A_RUN = 200 };

/* Any change of the cases or of what is asked starts a new search. */
static identifier identify(const tuning *search)
{
    const compare_settings *compare = &search->in->plan->settings.compare;
    AUTO_BUFFER buffer all = {0};
    EACH_OF (const player, who, search->members, search->count)
        buffer_format(&all, "%zu %s ", who->state->index, who->state->recipe->key.hex);
    const bench_case *first = search->members[0].state->planned;
    AUTO_JSON json_t *whole = json_pack("[soooo]", identifier_of_text(all.data).hex,
                                        value_text(first->metric), value_share(first->labels),
                                        value_share(compare->limits), value_share(compare->aims));
    return identifier_of_value(whole);
}

/* `figures` are those of one run, or none. */
static void record_figures(tuning *search, size_t member, const series_set *figures, bool failed)
{
    player who = search->members[member];
    const bench_case *planned = who.state->planned;
    reading read = reading_of(figures, planned, planned->metric);
    compliance found = reading_compliance(figures, who.state, &search->aim, NULL);
    sample next = {member, read.figure,  .coverage = read.coverage,
                   failed, found.excess, .sure = found.sure};
    memcpy(next.excesses, found.excesses, sizeof next.excesses);
    for (size_t aim = 0; aim < search->aim.aim_count; aim++)
        next.aims[aim] = reading_of(figures, planned, search->aim.aims[aim]).figure;
    steering_record(&search->guide, next);
    AUTO_SERIES series_set all = series_collect(&who.take->runs, NULL);
    if (!failed)
        tuning_check_limits(search, who.state, &all);
}

static const run *run_of_step(player who, const json_t *step)
{
    EACH_RUN (ran, who.take->runs)
        if (text_equal(ran->id.hex, value_get_text(step, "run")))
            return ran;
    return NULL;
}

/* A step is {case, run}, or for a case that did not get as far {case, fingerprint, exact}. */
static void record_step(tuning *search, size_t member, const json_t *step)
{
    player who = search->members[member];
    const json_t *exact = value_get(step, "exact");
    who.state->finished = true;
    value_push(value_list_at(search->finding, "trail"), value_share(step));
    if (exact)
        value_set(who.state->details, "exact", value_share(exact));
    AUTO_SERIES series_set figures = reading_figures_of(run_of_step(who, step));
    record_figures(search, member, &figures, !figures.count && !exact);
}

static size_t point_of(const tuning *search, const json_t *step)
{
    for (size_t member = 0; member < search->count; member++)
        if ((int64_t)search->members[member].state->index == value_get_integer(step, "case"))
            return member;
    return NO_POINT;
}

/* Whether a stored step still stands: the case is as it was, and need not be tried again. */
static bool check_step(tuning *search, const json_t *step, bool *stands, failure *why)
{
    sitting *in = search->in;
    size_t member = point_of(search, step);
    *stands = false;
    if (member == NO_POINT)
        return true;
    player who = search->members[member];
    if (!value_get(step, "run")) {
        *stands = case_describe(in, who.state, why) && !in->options.retry &&
                  text_equal(identifier_of_value(who.state->fingerprint).hex,
                             value_get_text(step, "fingerprint"));
        return true;
    }
    if (!case_settle(in, who.state, why))
        return false;
    takes_attach(in, who, TAKE_RACE, search->scope);
    *stands = run_of_step(who, step) && !(in->options.retry && reading_dropped_out(who, INT64_MAX));
    return true;
}

/* Goes on from the earlier finding if all of it stands, and else begins a search of its own. */
static bool resume(tuning *search, failure *why)
{
    identifier identity = identify(search);
    const json_t *trail = value_get(search->earlier, "trail");
    bool stands = text_equal(identity.hex, value_get_text(search->earlier, "identity"));
    search->scope = identifier_from(value_get_text(search->earlier, "scope"));
    EACH_ITEM (step, trail)
        if (stands && !check_step(search, step, &stands, why))
            return false;
    if (stands)
        tuning_continue(search);
    else
        search->scope = identifier_random();
    EACH_OF (player, who, search->members, stands ? 0 : search->count)
        take_clear(who->take);
    value_set_text(search->finding, "identity", identity.hex);
    value_set_text(search->finding, "scope", search->scope.hex);
    value_list_at(search->finding, "trail");
    EACH_ITEM (step, stands ? trail : NULL)
        record_step(search, point_of(search, step), step);
    return stands || tuning_publish(search, why);
}

static bool run_once(tuning *search, player who, json_t **warm, failure *why)
{
    sitting *in = search->in;
    const settings *given = &in->plan->settings;
    AUTO_JSON json_t *warmer = value_copy_map(*warm);
    size_t warmups = tuning_brings_something_cold(who.state, warmer);
    if (given->measure.warmup_given)
        warmups = who.state->warmups ? 0 : given->measure.warmup;
    turn when = {ROLE_WARMUP, identifier_random(), (int64_t)search->guide.count + 1,
                 .one_strike = true};
    for (size_t i = 0; i <= warmups && case_is_in(who.state); i++) {
        when.role = i < warmups ? ROLE_WARMUP : ROLE_MEASURED;
        if (!execute_run(in, who, when, why))
            return false;
        who.state->warmups += i < warmups;
        tuning_charge(search, 1);
    }
    if (case_is_in(who.state))
        value_replace(warm, json_incref(warmer));
    return true;
}

static bool try_point(tuning *search, size_t member, json_t **warm, failure *why)
{
    sitting *in = search->in;
    player who = search->members[member];
    if (!case_describe(in, who.state, why))
        case_set_status(who.state, BFW_FAILED, why->text);
    takes_attach(in, who, TAKE_RACE, search->scope);
    if (!rounds_get_ready(in, &who, 1, why))
        return false;
    tuning_charge(search, 0);
    AUTO_JSON json_t *step = json_pack("{s:I}", "case", (json_int_t)who.state->index);
    bool is_in = case_is_in(who.state);
    bool outside =
        is_in && reading_compliance(&(series_set){0}, who.state, &search->aim, NULL).excess > 0;
    if (outside)
        value_set(step, "exact", value_share(value_get(who.state->details, "exact")));
    if (!is_in || outside)
        value_set_text(step, "fingerprint", identifier_of_value(who.state->fingerprint).hex);
    else if (run_once(search, who, warm, why))
        value_set_text(step, "run", who.take->runs.items[who.take->runs.count - 1].id.hex);
    else
        return false;
    record_step(search, member, step);
    return sitting_publish(in, &who, 1, why) && tuning_publish(search, why);
}

static size_t runs_left(const tuning *search)
{
    int64_t most = search->in->plan->settings.measure.search_runs;
    double allowed = fmin(most ? (double)most : USUAL_RUNS, RUNS_PER_CASE * (double)search->count);
    size_t without = 0;
    EACH_ITEM (step, value_get(search->finding, "trail"))
        without += !value_get(step, "run");
    double left = ceil(allowed) - (double)(search->guide.count - without);
    return without < MOST_WITHOUT_A_RUN && left > 0 ? (size_t)left : 0;
}

static size_t baseline_point(const tuning *search)
{
    for (size_t member = 0; member < search->count; member++)
        if (search->members[member].state->planned->baseline)
            return member;
    return 0;
}

static void show_leader(const tuning *search)
{
    size_t leader = model_leader(&search->guide.main);
    if (leader == NO_POINT)
        return;
    size_t index = search->members[leader].state->index;
    AUTO_FREE char *title = plan_case_title(search->in->plan, index);
    free(search->in->progress->verdicts);
    search->in->progress->verdicts = text_format("best so far %s", title);
    value_set(search->finding, "leader", json_integer((json_int_t)index));
}

bool guided_run(tuning *search, failure *why)
{
    sitting *in = search->in;
    steering_open(&search->guide, &search->grid.points, search->aim.limit_count,
                  search->aim.aim_count, baseline_point(search), in->plan->settings.measure.seed);
    AUTO_JSON json_t *warm = json_object();
    bool going = resume(search, why);
    show_leader(search);
    for (size_t left; going && (left = runs_left(search)) && tuning_has_time(search, 1, true);) {
        size_t member = steering_next(&search->guide);
        if (member == NO_POINT)
            break;
        size_t index = search->members[member].state->index;
        progress_expect(in->progress, index, left);
        going = try_point(search, member, &warm, why);
        progress_expect(in->progress, index, 0);
        show_leader(search);
    }
    guided_rank(search);
    return going;
}
