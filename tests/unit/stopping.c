/* Who gets another round. */
#include "judge/stopping.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { BASELINE, FIRST, SECOND, CASES };

static const stopping_rules automatic = {.max_rounds = 30, .compared = true};
static const stopping_rules five_rounds = {.rounds = 5, .compared = true};

static standing after(size_t rounds)
{
    return (standing){.available = true, .own_rounds = rounds, .shared_rounds = rounds};
}

static void expect(const stopping_rules *rules, const standing cases[CASES], size_t baseline,
                   size_t first, size_t second)
{
    size_t wanted[CASES];
    stopping_rounds_wanted(rules, cases, CASES, wanted);
    assert_int_equal(wanted[BASELINE], baseline);
    assert_int_equal(wanted[FIRST], first);
    assert_int_equal(wanted[SECOND], second);
}

static void the_baseline_runs_as_long_as_its_neediest_variant(void **state)
{
    (void)state;
    expect(&five_rounds, (standing[]){after(5), after(5), after(1)}, 4, 0, 4);
}

static void only_shared_rounds_count_for_a_variant(void **state)
{
    (void)state;
    standing unpaired = {.available = true, .own_rounds = 5};
    expect(&five_rounds, (standing[]){after(5), after(5), unpaired}, 5, 0, 5);
}

static void without_its_baseline_a_variant_counts_its_own_rounds(void **state)
{
    (void)state;
    standing unpaired = {.available = true, .own_rounds = 3};
    expect(&five_rounds, (standing[]){{0}, unpaired, {0}}, 0, 2, 0);
}

static void a_verdict_ends_automatic_rounds_and_no_fixed_ones(void **state)
{
    (void)state;
    standing decided = after(4);
    decided.decided = true;
    expect(&automatic, (standing[]){after(9), decided, after(9)}, 1, 0, 1);
    expect(&five_rounds, (standing[]){after(5), decided, after(5)}, 1, 1, 0);
}

static void max_rounds_ends_the_undecided(void **state)
{
    (void)state;
    expect(&automatic, (standing[]){after(30), after(30), after(30)}, 0, 0, 0);
}

static void a_spent_budget_still_allows_a_first_round(void **state)
{
    (void)state;
    stopping_rules limited = {.rounds = 5, .budget_s = 10, .compared = true};
    standing begun = after(2), fresh = after(0);
    begun.spent_s = fresh.spent_s = 10;
    expect(&limited, (standing[]){after(2), begun, fresh}, 5, 0, 5);
}

static void a_case_that_dropped_out_gets_one_more_try(void **state)
{
    (void)state;
    standing returning = after(5);
    returning.returning = true;
    expect(&five_rounds, (standing[]){after(5), returning, after(5)}, 1, 1, 0);
}

static bool is_decided(comparison first, comparison second, double precision)
{
    comparison pairs[] = {first, second};
    return stopping_is_decided(&(comparison_list){pairs, LENGTH(pairs)}, 0, 3, precision);
}

static void every_deciding_series_needs_a_verdict(void **state)
{
    (void)state;
    comparison faster = {.deciding = true, .verdict = VERDICT_FASTER}, open = {.deciding = true},
               ignored = {0};
    assert_false(is_decided(faster, open, 0));
    assert_true(is_decided(faster, ignored, 0));
}

static void precision_keeps_a_wide_verdict_open(void **state)
{
    (void)state;
    comparison faster = {.deciding = true, .verdict = VERDICT_FASTER, .speedup = {0.2, 0.1, 0.3}};
    assert_false(is_decided(faster, faster, 0.05));
    assert_true(is_decided(faster, faster, 0.15));
}

static void one_failed_series_ends_a_gate(void **state)
{
    (void)state;
    comparison open = {
        .deciding = true, .gated = true, .verdict = VERDICT_FASTER, .gate = GATE_INCONCLUSIVE};
    comparison failed = open;
    failed.gate = GATE_FAIL;
    assert_false(is_decided(open, open, 0));
    assert_true(is_decided(open, failed, 0));
}

static void a_variant_with_nothing_to_compare_ends_after_four_rounds(void **state)
{
    (void)state;
    assert_false(stopping_is_decided(&(comparison_list){0}, 1, 3, 0));
    assert_true(stopping_is_decided(&(comparison_list){0}, 1, 4, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_baseline_runs_as_long_as_its_neediest_variant),
        cmocka_unit_test(only_shared_rounds_count_for_a_variant),
        cmocka_unit_test(without_its_baseline_a_variant_counts_its_own_rounds),
        cmocka_unit_test(a_verdict_ends_automatic_rounds_and_no_fixed_ones),
        cmocka_unit_test(max_rounds_ends_the_undecided),
        cmocka_unit_test(a_spent_budget_still_allows_a_first_round),
        cmocka_unit_test(a_case_that_dropped_out_gets_one_more_try),
        cmocka_unit_test(every_deciding_series_needs_a_verdict),
        cmocka_unit_test(precision_keeps_a_wide_verdict_open),
        cmocka_unit_test(one_failed_series_ends_a_gate),
        cmocka_unit_test(a_variant_with_nothing_to_compare_ends_after_four_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
