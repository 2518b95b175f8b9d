/* The arithmetic of tune and bisect, against vectors worked out independently. */
#include "base/value.h"
#include "search/locate.h"
#include "search/proposal.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_FACTORS = 8, MOST_RUNS = 256, MOST_VALUES = 1000 };

static json_t *vectors;

static void assert_near(double actual, const json_t *expected)
{
    if (!(fabs(actual - json_number_value(expected)) < 1e-7))
        fail_msg("%.12g is not %.12g", actual, json_number_value(expected));
}

static space whole_grid(const json_t *levels, const json_t *ordered)
{
    size_t count = 1;
    EACH_ITEM (size, levels)
        count *= json_integer_value(size);
    space points = space_new(count, json_array_size(levels));
    for (size_t point = 0; point < count; point++)
        for (size_t f = points.factor_count, rest = point; f--;) {
            size_t size = json_integer_value(json_array_get(levels, f));
            points.factors[f].ordered = json_is_true(json_array_get(ordered, f));
            space_levels(&points, point)[f] = (int32_t)(rest % size);
            rest /= size;
        }
    space_finish(&points);
    return points;
}

static size_t point_at(const space *points, const json_t *listed)
{
    int32_t levels[MOST_FACTORS];
    EACH_ITEM (level, listed)
        levels[level_index] = (int32_t)json_integer_value(level);
    return space_find(points, levels);
}

static void check_model(const json_t *vector)
{
    CLEANUP(space_free)
    space points = whole_grid(value_get(vector, "levels"), value_get(vector, "ordered"));
    CLEANUP(model_free) model known = {&points};
    EACH_ITEM (one, value_get(vector, "runs")) {
        bool failed = json_is_null(json_array_get(one, 1));
        double figure = failed ? NAN : json_number_value(json_array_get(one, 1));
        size_t point = point_at(&points, json_array_get(one, 0));
        model_record(&known, (attempt){point, figure, failed});
    }
    assert_near(known.noise, value_get(vector, "noise"));
    assert_int_equal(model_leader(&known), point_at(&points, value_get(vector, "leader")));
    EACH_ITEM (one, value_get(vector, "expect")) {
        size_t point = point_at(&points, value_get(one, "levels"));
        assert_near(model_expect(&known, point).mean, value_get(one, "mean"));
        assert_near(model_expect(&known, point).deviation, value_get(one, "deviation"));
        assert_near(model_chance(&known, point), value_get(one, "chance"));
    }
    if (value_get(vector, "next"))
        assert_int_equal(proposal_next(&known, 0, 1), point_at(&points, value_get(vector, "next")));
}

static void the_model_predicts_as_the_vectors_say(void **state)
{
    (void)state;
    assert_int_equal(json_array_size(value_get(vectors, "models")), 2);
    EACH_ITEM (vector, value_get(vectors, "models"))
        check_model(vector);
}

/* Half of a 30 by 30 grid, and beside it a group that lacks the second factor. */
static void a_grid_with_holes_is_searched(void **state)
{
    (void)state;
    CLEANUP(space_free) space points = space_new(480, 2);
    points.factors[0].ordered = points.factors[1].ordered = true;
    for (int32_t i = 0; i < 480; i++) {
        space_levels(&points, i)[0] = i % 30;
        space_levels(&points, i)[1] = i < 450 ? i / 30 * 2 + i % 2 : NO_LEVEL;
    }
    space_finish(&points);
    CLEANUP(model_free) model known = {&points};
    while (known.count < 50) {
        size_t point = proposal_next(&known, 0, 7);
        const int32_t *at = space_levels(&points, point);
        model_record(&known, (attempt){point, -hypot(at[0] - 21, at[1] - 9) / 30});
    }
    assert_int_equal(model_leader(&known), space_find(&points, (int32_t[]){21, 9}));
    assert_int_equal(space_find(&points, (int32_t[]){21, 8}), NO_POINT);
}

typedef struct trail {
    sighting runs[MOST_RUNS];
    bool usable[MOST_VALUES], has_run[MOST_VALUES];
    evidence seen;
} trail;

static void trail_open(trail *out, size_t last, double difference)
{
    *out = (trail){.seen = {out->runs, 0, out->usable, last, difference}};
    memset(out->usable, true, sizeof out->usable);
}

static void trail_add(trail *to, size_t value, double figure)
{
    assert_true(to->seen.run_count < MOST_RUNS);
    to->runs[to->seen.run_count++] = (sighting){value, figure, !to->has_run[value]};
    to->has_run[value] = true;
}

static void check_bisection(const json_t *vector)
{
    trail path;
    trail_open(&path, value_get_integer(vector, "last"), value_get_number(vector, "difference", 0));
    CLEANUP(location_free) location where = {0};
    EACH_ITEM (one, value_get(vector, "runs")) {
        size_t value = json_integer_value(json_array_get(one, 0));
        if ((int64_t)one_index >= value_get_integer(vector, "end_runs"))
            assert_true(!where.settled && where.next == value);
        trail_add(&path, value, json_number_value(json_array_get(one, 1)));
        location_free(&where);
        if (one_index)
            where = locate_step(&path.seen);
        if ((int64_t)one_index + 1 == value_get_integer(vector, "weighed_after"))
            EACH_ITEM (weight, value_get(vector, "weights"))
                assert_near(where.stretches[weight_index].weight, weight);
    }
    assert_true(where.settled && !where.gradual);
    assert_int_equal(where.middle.high, value_get_integer(vector, "found"));
}

static void a_bisection_takes_the_runs_of_the_vectors(void **state)
{
    (void)state;
    assert_int_equal(json_array_size(value_get(vectors, "bisections")), 2);
    EACH_ITEM (vector, value_get(vectors, "bisections"))
        check_bisection(vector);
}

static void an_even_slope_is_called_gradual(void **state)
{
    (void)state;
    trail path;
    trail_open(&path, 30, -0.3);
    for (size_t i = 0; i < 6; i++)
        trail_add(&path, i % 2 * 30, i % 2 ? -0.3 : 0);
    CLEANUP(location_free) location where = locate_step(&path.seen);
    while (!where.settled) {
        trail_add(&path, where.next, -0.01 * (double)where.next);
        location_free(&where);
        where = locate_step(&path.seen);
    }
    assert_true(where.gradual);
    assert_in_range(path.seen.run_count, 7, 60);
}

int main(void)
{
    vectors = json_load_file(TEST_DATA "/stats/searches.json", 0, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_predicts_as_the_vectors_say),
        cmocka_unit_test(a_grid_with_holes_is_searched),
        cmocka_unit_test(a_bisection_takes_the_runs_of_the_vectors),
        cmocka_unit_test(an_even_slope_is_called_gradual),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(vectors);
    return failed;
}
