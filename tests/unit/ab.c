/* The A/B method against vectors that an independent implementation ran to their verdicts. */
#include "judge/ab.h"
#include "judge/pairing.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const ab_rules usual = {.alpha = 0.05,
                               .margin = 0.02,
                               .wide_gaps = true,
                               .may_be_cold = true,
                               .checks_carry_over = true};

/* Each round is [a, b, b ran first, exposure, balanced]. */
static round_pair *read_rounds(const json_t *rows)
{
    round_pair *rounds = NEW(round_pair, json_array_size(rows));
    EACH_ITEM (row, rows) {
        round_pair *one = &rounds[row_index];
        int b_first, balanced;
        assert_int_equal(
            json_unpack(row, "[FFiii]", &one->a, &one->b, &b_first, &one->exposure, &balanced), 0);
        one->b_first = b_first;
        one->balanced = balanced;
    }
    return rounds;
}

static void expect_close(double actual, const json_t *expected)
{
    if (json_is_number(expected))
        assert_true(fabs(actual - json_number_value(expected)) < 1e-6);
    else
        assert_true(isinf(actual));
}

static void it_stops_where_the_reference_does_with_its_interval(void **state)
{
    (void)state;
    AUTO_JSON json_t *vectors = json_load_file(TEST_DATA "/ab-vectors.json", 0, NULL);
    assert_int_equal(json_array_size(vectors), 21);
    EACH_ITEM (vector, vectors) {
        size_t count = json_array_size(value_get(vector, "rounds"));
        AUTO_FREE round_pair *rounds = read_rounds(value_get(vector, "rounds"));
        for (size_t had = 1; had < count; had++)
            assert_int_equal(stats_verdict(ab_judge(rounds, had, &usual).speedup, usual.margin),
                             VERDICT_INCONCLUSIVE);
        interval last = ab_judge(rounds, count, &usual).speedup;
        assert_string_equal(verdict_name(stats_verdict(last, usual.margin)),
                            value_get_text(vector, "verdict"));
        expect_close(last.estimate, json_array_get(value_get(vector, "speedup"), 0));
        expect_close(last.low, json_array_get(value_get(vector, "speedup"), 1));
        expect_close(last.high, json_array_get(value_get(vector, "speedup"), 2));
    }
}

static void a_cold_first_round_of_a_time_is_the_longest(void **state)
{
    (void)state;
    round_pair rounds[] = {{13, 5}, {10, 5, true}, {10, 5}};
    ab_rules of_time = usual;
    of_time.lower_is_better = true;
    assert_true(ab_judge(rounds, 3, &of_time).cold);
    assert_false(ab_judge(rounds, 3, &usual).cold);
}

static void the_first_method_waits_for_a_fourth_round(void **state)
{
    (void)state;
    round_pair rounds[] = {{10, 20}, {10, 20, true}, {10, 20}};
    assert_true(ab_judge(rounds, 3, &usual).speedup.low > 0);
    assert_true(isinf(ab_judge(rounds, 3, &(ab_rules){.alpha = 0.05}).speedup.low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stops_where_the_reference_does_with_its_interval),
        cmocka_unit_test(a_cold_first_round_of_a_time_is_the_longest),
        cmocka_unit_test(the_first_method_waits_for_a_fourth_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
