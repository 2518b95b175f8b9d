#include "search/model.h"

#include "judge/stats.h"

#include <math.h>

#define FIGURE_WEIGHT 0.1
#define WORKS_WEIGHT 0.25
#define WORKS_VARIANCE 0.01
#define DRIFT 0.02
#define DRIFT_RUNS 30.0
#define LEAST_SPREAD 0.05
#define OUTLIER_DEVIATIONS 3

static const attempt *good_attempt(const model *state, size_t i)
{
    return &state->attempts[state->good[i]];
}

static double figure_covariance(const void *user, size_t i, size_t j)
{
    const model *state = user;
    double drift = DRIFT * DRIFT * exp(-(double)(state->good[i] - state->good[j]) / DRIFT_RUNS);
    bool same_point = good_attempt(state, i)->point == good_attempt(state, j)->point;
    return state->shared * state->alike[i * (i + 1) / 2 + j] + state->own * same_point + drift +
           (i == j ? state->noise * state->noise + state->doubt[i] : 0);
}

static double works_covariance(const void *user, size_t i, size_t j)
{
    const model *state = user;
    return space_similarity(state->points, state->attempts[i].point, state->attempts[j].point,
                            WORKS_WEIGHT) +
           WORKS_VARIANCE * (i == j);
}

static double *centred_figures(const model *state)
{
    double *figures = NEW(double, state->good_count);
    for (size_t i = 0; i < state->good_count; i++)
        figures[i] = good_attempt(state, i)->figure - state->mean;
    return figures;
}

static void fit_figures(model *state)
{
    AUTO_FREE double *figures = centred_figures(state);
    gaussian_free(&state->figure);
    state->figure = gaussian_fit(figure_covariance, state, figures, state->good_count);
}

static void fit_works(model *state)
{
    AUTO_FREE double *signs = NEW(double, state->count);
    bool any_failed = false;
    for (size_t i = 0; i < state->count; i++) {
        signs[i] = state->attempts[i].failed ? -1 : 1;
        any_failed |= state->attempts[i].failed;
    }
    gaussian_free(&state->works);
    if (any_failed)
        state->works = gaussian_fit(works_covariance, state, signs, state->count);
}

/* Only a run that is too slow is doubted: a busy machine never makes one faster. */
static void doubt_outlier(model *state, size_t i)
{
    belief error = gaussian_left_out(&state->figure, i);
    double variance = fmax(0, error.deviation * error.deviation - state->doubt[i]);
    bool far_below = error.mean < -OUTLIER_DEVIATIONS * sqrt(variance);
    state->doubt[i] = far_below ? error.mean * error.mean : 0;
}

/* Takes the likeliest noise, and the likelier of "the axes tell much" and "they tell little". */
static void calibrate(model *state)
{
    AUTO_FREE double *figures = centred_figures(state);
    summary all = stats_moments(figures, state->good_count);
    double spread = fmax(LEAST_SPREAD * LEAST_SPREAD, all.variance * (all.n - 1) / all.n);
    state->mean += all.mean;
    const double noises[] = {0.01, 0.02, 0.04, 0.08}, parts[][2] = {{8, 0}, {0.1, 1}};
    double likeliest = -INFINITY;
    model trial = *state;
    trial.figure = (gaussian){0};
    for (size_t n = 0; n < LENGTH(noises); n++)
        for (size_t p = 0; p < LENGTH(parts); p++) {
            trial.noise = noises[n];
            trial.shared = parts[p][0] * spread;
            trial.own = parts[p][1] * spread;
            fit_figures(&trial);
            if (trial.figure.log_likelihood > likeliest) {
                likeliest = trial.figure.log_likelihood;
                state->noise = trial.noise;
                state->shared = trial.shared;
                state->own = trial.own;
            }
        }
    gaussian_free(&trial.figure);
    for (int pass = 0; pass < 2; pass++) {
        fit_figures(state);
        for (size_t i = 0; i < state->good_count; i++)
            doubt_outlier(state, i);
    }
    fit_figures(state);
}

static void add_attempt(model *state, attempt next)
{
    APPEND(state->attempts, state->count, next);
    if (isnan(next.figure))
        return;
    size_t doubted = state->good_count, point = next.point;
    APPEND(state->doubt, doubted, 0);
    APPEND(state->good, state->good_count, state->count - 1);
    for (size_t j = 0; j < state->good_count; j++)
        APPEND(
            state->alike, state->alike_count,
            space_similarity(state->points, point, good_attempt(state, j)->point, FIGURE_WEIGHT));
}

void model_record(model *state, attempt next)
{
    add_attempt(state, next);
    fit_works(state);
    if (state->count < MODEL_FIRST_RUNS || !state->good_count)
        return;
    if (state->count % MODEL_FIRST_RUNS == 0 || !state->noise) {
        calibrate(state);
    } else if (!isnan(next.figure)) {
        fit_figures(state);
        doubt_outlier(state, state->good_count - 1);
        if (state->doubt[state->good_count - 1])
            fit_figures(state);
    }
}

model model_of(const space *points, const attempt *attempts, size_t count)
{
    model made = {points};
    for (size_t i = 0; i < count; i++)
        add_attempt(&made, attempts[i]);
    fit_works(&made);
    if (count >= MODEL_FIRST_RUNS && made.good_count)
        calibrate(&made);
    return made;
}

belief model_expect(const model *state, size_t point)
{
    AUTO_FREE double *to_data = NEW(double, state->good_count);
    for (size_t i = 0; i < state->good_count; i++) {
        size_t other = good_attempt(state, i)->point;
        to_data[i] = state->shared * space_similarity(state->points, point, other, FIGURE_WEIGHT) +
                     state->own * (point == other);
    }
    return gaussian_predict(&state->figure, to_data, state->shared + state->own);
}

size_t model_runs_of(const model *state, size_t point)
{
    size_t runs = 0;
    for (size_t i = 0; i < state->count; i++)
        runs += state->attempts[i].point == point;
    return runs;
}

static double chance_of_tried(const model *state, size_t point, size_t runs)
{
    double excess = 0;
    EACH_OF (const attempt, one, state->attempts, state->count)
        if (one->point == point)
            excess += one->failed ? INFINITY : one->excess / (double)runs;
    return excess <= 0 ? 1 : excess <= NEAR_MISS_EXCESS ? 0.5 : 0;
}

static double chance_above_zero(double mean, double deviation)
{
    return erfc(-mean / deviation / M_SQRT2) / 2;
}

static double chance_to_work(const model *state, size_t point)
{
    AUTO_FREE double *to_data = NEW(double, state->count);
    for (size_t i = 0; i < state->count; i++)
        to_data[i] = space_similarity(state->points, point, state->attempts[i].point, WORKS_WEIGHT);
    belief sign = gaussian_predict(&state->works, to_data, 1);
    return chance_above_zero(sign.mean, sign.deviation);
}

double model_chance(const model *state, size_t point)
{
    size_t runs = model_runs_of(state, point);
    if (runs)
        return chance_of_tried(state, point, runs);
    double chance = state->works.count ? chance_to_work(state, point) : 1;
    EACH_OF (const model, bound, state->bounds, state->bound_count) {
        if (!bound->noise)
            continue;
        belief room = model_expect(bound, point);
        chance *= chance_above_zero(bound->mean + room.mean, hypot(room.deviation, bound->noise));
    }
    return chance;
}

size_t model_leader(const model *state)
{
    size_t leader = NO_POINT;
    double best = -INFINITY;
    for (size_t i = 0; i < state->good_count; i++) {
        const attempt *one = good_attempt(state, i);
        if (model_chance(state, one->point) < 1)
            continue;
        double expected = state->noise ? model_expect(state, one->point).mean : one->figure;
        if (expected > best) {
            best = expected;
            leader = one->point;
        }
    }
    return leader;
}

void model_free(model *state)
{
    free(state->attempts);
    free(state->good);
    free(state->doubt);
    free(state->alike);
    gaussian_free(&state->figure);
    gaussian_free(&state->works);
}
