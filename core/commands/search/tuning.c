#include "search/tuning.h"

#include "base/clock.h"

#include <math.h>

#define CONFIRMATION_SHARE (1.0 / 3)
enum { CONFIRMATION_RUNS = 15 };

void tuning_continue(tuning *search)
{
    /* Release 1.0 kept no account, so a search that it ended has had its time. */
    bool ended_earlier =
        !value_get(search->earlier, "method") && value_get(search->earlier, "case");
    search->spent_s =
        value_get_number(search->earlier, "spent_s", ended_earlier ? search->budget_s : 0);
    search->running_s = value_get_number(search->earlier, "running_s", 0);
    search->runs = value_get_integer(search->earlier, "runs");
}

void tuning_charge(tuning *search, size_t runs)
{
    double now_s = clock_steady();
    search->spent_s += now_s - search->charged_at_s;
    search->running_s += runs ? now_s - search->charged_at_s : 0;
    search->charged_at_s = now_s;
    search->runs += runs;
}

bool tuning_has_time(tuning *search, size_t runs, bool searching)
{
    double each_s = search->runs ? search->running_s / (double)search->runs : 0;
    double kept_s = fmin(CONFIRMATION_SHARE * search->budget_s, CONFIRMATION_RUNS * each_s);
    double needed_s = (double)runs * each_s + (searching ? kept_s : 0);
    if (!search->budget_s || search->spent_s + needed_s < search->budget_s)
        return true;
    value_set(search->finding, "out_of_time", json_true());
    return false;
}

bool tuning_publish(tuning *search, failure *why)
{
    value_set_text(search->finding, "method", search->raced ? "race" : "model");
    value_set(search->finding, "spent_s", value_number(search->spent_s));
    value_set(search->finding, "running_s", value_number(search->running_s));
    value_set(search->finding, "runs", json_integer((json_int_t)search->runs));
    return store_check(search->in->db, why) &&
           sitting_publish_finding(search->in, value_get(search->finding, "axes"), search->finding,
                                   why);
}

bool tuning_brings_something_cold(const case_state *state, json_t *warm)
{
    size_t before = json_object_size(warm);
    EACH_MEMBER (part, value, state->fingerprint) {
        AUTO_JSON json_t *both = json_pack("[sO]", part, value);
        value_set(warm, identifier_of_value(both).hex, json_true());
    }
    return json_object_size(warm) > before;
}

compliance tuning_check_limits(tuning *search, const case_state *state, const series_set *figures)
{
    AUTO_JSON json_t *misses = json_array();
    AUTO_FREE char *key = text_format("%zu", state->index);
    compliance found = reading_compliance(figures, state, &search->aim, misses);
    if (found.excess > 0)
        value_set(value_map_at(search->finding, "missing"), key,
                  json_pack("{s:I, s:f, s:O}", "case", (json_int_t)state->index, "excess",
                            found.excess, "misses", misses));
    else
        json_object_del(value_get(search->finding, "missing"), key);
    return found;
}

bool tuning_rules_out(compliance found)
{
    return found.excess > (found.sure ? 0 : NEAR_MISS_EXCESS);
}
