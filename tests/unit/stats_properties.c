/* Properties of the statistics on seeded random data, ties included. */
#include "judge/stats.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TRIALS = 300, MOST = 40 };

/* Coarse values, so that ties are common. */
static size_t draw(double *values, size_t n)
{
    n = n ? n : 1 + (size_t)lrand48() % MOST;
    for (size_t i = 0; i < n; i++)
        values[i] = 100 + (double)(lrand48() % 16);
    return n;
}

static void expect_close(double a, double b)
{
    assert_true(a == b || fabs(a - b) < 1e-9 * fmax(1, fabs(a)));
}

static void estimate_is_the_median_of_pairwise_means(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double d[MOST], means[MOST * MOST];
        size_t n = draw(d, 0), count = 0;
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                means[count++] = (d[i] + d[j]) / 2;
        expect_close(stats_hodges_lehmann(d, n), stats_median(means, count));
    }
}

static void evidence_is_that_of_the_plain_formula(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double d[MOST], mu = 100 + (double)(lrand48() % 32) / 2, wealth[] = {1, 1, 1};
        size_t n = draw(d, 0);
        for (size_t i = 0; i < n; i++) {
            double sign = (d[i] > mu) - (d[i] < mu), rank = 0, round = (double)i + 1;
            for (size_t j = 0; j <= i; j++)
                rank += (fabs(d[j] - mu) <= fabs(d[i] - mu)) / round;
            wealth[0] *= 1 + sign * rank * fmin(0.7, 4 / sqrt(round));
            wealth[1] *= 1 + sign * fmin(0.8, 1.5 * rank);
            wealth[2] *= 1 + sign * 0.95;
        }
        expect_close(stats_evidence(d, n, mu), (wealth[0] + wealth[1] + wealth[2]) / 3);
    }
}

static void swapping_the_sides_inverts_the_interval(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double a[MOST], b[MOST];
        size_t n = draw(b, draw(a, 0));
        interval forth = stats_paired(a, b, n, true, 1, 0.05),
                 back = stats_invert(stats_paired(b, a, n, true, 1, 0.05));
        assert_true(forth.low < forth.estimate && forth.estimate < forth.high);
        expect_close(forth.estimate, back.estimate);
        expect_close(forth.low, back.low);
        expect_close(forth.high, back.high);
    }
}

static void a_constant_factor_shifts_the_interval(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double a[MOST], b[MOST], doubled[MOST];
        size_t n = draw(b, draw(a, 0));
        for (size_t i = 0; i < n; i++) {
            b[i] += drand48();
            doubled[i] = 2 * b[i];
        }
        interval plain = stats_paired(a, b, n, true, 0, 0.05),
                 shifted = stats_paired(a, doubled, n, true, 0, 0.05);
        expect_close(plain.low + M_LN2, shifted.low);
        expect_close(plain.high + M_LN2, shifted.high);
    }
}

static void pooling_equals_summarising_the_whole(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[MOST];
        size_t cut = 1 + (size_t)lrand48() % (draw(values, MOST) - 1);
        summary pooled =
            stats_pool(stats_summary(values, cut), stats_summary(values + cut, MOST - cut));
        expect_close(pooled.mean, stats_summary(values, MOST).mean);
        expect_close(pooled.variance, stats_summary(values, MOST).variance);
    }
}

int main(void)
{
    srand48(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimate_is_the_median_of_pairwise_means),
        cmocka_unit_test(evidence_is_that_of_the_plain_formula),
        cmocka_unit_test(swapping_the_sides_inverts_the_interval),
        cmocka_unit_test(a_constant_factor_shifts_the_interval),
        cmocka_unit_test(pooling_equals_summarising_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
