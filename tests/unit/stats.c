/* The statistics against vectors worked out independently. */
#include "judge/stats.h"
#include "judge/pairing.h"
#include "search/race_rules.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static json_t *vectors;

static const json_t *section(const char *name)
{
    assert_true(json_array_size(value_get(vectors, name)) > 0);
    return value_get(vectors, name);
}

static double *numbers(const json_t *list)
{
    double *values = NEW(double, json_array_size(list));
    EACH_ITEM (item, list)
        values[item_index] = json_number_value(item);
    return values;
}

static void expect_close(double actual, double expected)
{
    if (actual != expected && !(fabs(actual - expected) <= 1e-6 * fabs(expected) + 1e-12))
        fail_msg("%.12g is not %.12g", actual, expected);
}

static void expect_interval(interval actual, const json_t *vector)
{
    const json_t *expected = value_get(vector, "expect");
    expect_close(exp(actual.estimate), value_get_number(expected, "estimate", NAN));
    expect_close(exp(actual.low), value_get_number(expected, "low", NAN));
    expect_close(exp(actual.high), value_get_number(expected, "high", INFINITY));
    if (value_get(expected, "verdict"))
        assert_string_equal(verdict_name(stats_verdict(actual, 0.02)),
                            value_get_text(expected, "verdict"));
}

static double number(const json_t *vector, const char *key)
{
    return value_get_number(vector, key, NAN);
}

static void t_quantiles(void **state)
{
    (void)state;
    EACH_ITEM (one, section("t_crit"))
        expect_close(stats_t_critical(number(one, "p"), number(one, "df")), number(one, "t"));
}

static void round_orders(void **state)
{
    (void)state;
    EACH_ITEM (one, section("round_order")) {
        AUTO_FREE size_t *order = NEW(size_t, value_get_integer(one, "k"));
        /* The seeds are listed as text where they do not fit a signed integer. */
        AUTO_FREE char *seed = value_show(value_get(one, "seed"));
        stats_round_order(strtoull(seed, NULL, 10), value_get_integer(one, "round"), order,
                          value_get_integer(one, "k"));
        EACH_ITEM (expected, value_get(one, "order"))
            assert_int_equal(order[expected_index], json_integer_value(expected));
    }
}

static void estimates_and_evidence(void **state)
{
    (void)state;
    EACH_ITEM (one, section("hodges_lehmann")) {
        AUTO_FREE double *d = numbers(value_get(one, "d"));
        expect_close(stats_hodges_lehmann(d, json_array_size(value_get(one, "d"))),
                     number(one, "value"));
    }
    EACH_ITEM (one, section("evidence")) {
        AUTO_FREE double *d = numbers(value_get(one, "d"));
        expect_close(stats_evidence(d, json_array_size(value_get(one, "d")), number(one, "mu")),
                     number(one, "value"));
    }
}

static void single_and_paired(void **state)
{
    (void)state;
    EACH_ITEM (one, section("single")) {
        const json_t *input = value_get(one, "input");
        AUTO_FREE double *values = numbers(value_get(input, "values"));
        expect_interval(stats_single(values, json_array_size(value_get(input, "values")),
                                     value_get_number(input, "step", 0), 0.05),
                        one);
    }
    EACH_ITEM (one, section("paired")) {
        const json_t *input = value_get(one, "input");
        AUTO_FREE double *a = numbers(value_get(input, "a")), *b = numbers(value_get(input, "b"));
        expect_interval(stats_paired(a, b, json_array_size(value_get(input, "a")),
                                     !json_is_false(json_object_get(input, "both_orders")),
                                     value_get_number(input, "step", 0),
                                     value_get_number(input, "alpha", 0.05)),
                        one);
    }
}

static summary summary_of(const json_t *side)
{
    AUTO_FREE double *values = numbers(side);
    return json_is_array(side) ? stats_summary(values, json_array_size(side))
                               : stats_summary_of_row(number(side, "n"), number(side, "mean"),
                                                      number(side, "stddev"));
}

static void unpaired(void **state)
{
    (void)state;
    EACH_ITEM (one, section("unpaired")) {
        const json_t *input = value_get(one, "input");
        expect_interval(stats_unpaired(summary_of(value_get(input, "a")),
                                       summary_of(value_get(input, "b")), 0, 0.05,
                                       value_get_number(input, "tau", ASSUMED_DRIFT),
                                       value_get_number(input, "tau_df", ASSUMED_DRIFT_DF)),
                        one);
    }
}

static void gates(void **state)
{
    (void)state;
    EACH_ITEM (one, section("gate")) {
        gate worst = GATE_PASS;
        EACH_ITEM (row, value_get(one, "rows")) {
            AUTO_FREE double *ratio = numbers(row);
            gate own = stats_gate((interval){log(ratio[0]), log(ratio[1]), log(ratio[2])}, 0.02);
            worst = own > worst ? own : worst;
        }
        const char *const names[] = {"pass", "inconclusive", "fail"};
        assert_string_equal(names[worst], value_get_text(one, "expect"));
    }
}

static void races(void **state)
{
    (void)state;
    EACH_ITEM (one, section("race_plan")) {
        const json_t *sizes = value_get(one, "sizes");
        for (size_t round = 0; round <= json_array_size(sizes); round++)
            assert_int_equal(race_rules_size(value_get_integer(one, "k"), round),
                             json_integer_value(json_array_get(sizes, round)));
    }
    const json_t *one = json_array_get(section("race_scores"), 0);
    double logs[3][3], scores[3];
    EACH_ITEM (row, value_get(one, "figures"))
        EACH_ITEM (speed, row)
            logs[row_index][speed_index] = log(json_number_value(speed));
    race_rules_scores((const double *[]){logs[0], logs[1], logs[2]}, 3, 3, scores);
    EACH_ITEM (expected, value_get(one, "scores"))
        expect_close(scores[expected_index], json_number_value(expected));
}

int main(void)
{
    vectors = json_load_file(TEST_DATA "/stats/vectors.json", 0, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_quantiles),
        cmocka_unit_test(round_orders),
        cmocka_unit_test(estimates_and_evidence),
        cmocka_unit_test(single_and_paired),
        cmocka_unit_test(unpaired),
        cmocka_unit_test(gates),
        cmocka_unit_test(races),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
