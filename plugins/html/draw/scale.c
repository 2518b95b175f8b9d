#include "html/draw/scale.h"

#include "html/data/value.h"
#include "html/draw/numbers.h"

#include <string.h>

void range_add(struct range *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

double scale_position(const struct scale *scale, double value)
{
    double low = scale->ends.low, high = scale->ends.high;
    double share = scale->log ? log(value / low) / log(high / low) : (value - low) / (high - low);
    return 100 * fmin(fmax(share, 0), 1);
}

static void add_tick(struct scale *scale, double value, const char *label)
{
    if (scale->tick_count < MOST_TICKS)
        scale->ticks[scale->tick_count++] = (struct tick){value, label};
}

void scale_offer_tick(struct scale *scale, double value, const char *label)
{
    const double letter = 2.9; /* percent of the narrowest plot */
    if (scale->tick_count > 0) {
        const struct tick *last = &scale->ticks[scale->tick_count - 1];
        double room = letter * (1 + (double)(strlen(last->label) + strlen(label)) / 2);
        if (scale_position(scale, value) - scale_position(scale, last->value) < room)
            return;
    }
    add_tick(scale, value, label);
}

struct scale scale_thinned(struct scale scale)
{
    struct scale thinned = {scale.ends, scale.log};
    for (size_t i = 0; i < scale.tick_count; i++)
        scale_offer_tick(&thinned, scale.ticks[i].value, scale.ticks[i].label);
    return thinned;
}

/* The smallest of 1, 2, 5, 10, 20... that is at least `least`. */
static double round_up(double least)
{
    double power = pow(10, floor(log10(least))), digits = least / power;
    return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

static double round_down(double most)
{
    double power = pow(10, floor(log10(most))), digits = most / power;
    return power * (digits < 2 ? 1 : digits < 5 ? 2 : 5);
}

struct scale scale_linear(struct range range)
{
    /* Ticks have six digits, so a narrower range would show one label five times. */
    double least = fmax(fabs(range.high), fabs(range.low)) * 1e-3;
    if (range.high - range.low <= least)
        range =
            least ? (struct range){range.low - least, range.high + least} : (struct range){0, 1};
    double step = round_up((range.high - range.low) / 5);
    double first = floor(range.low / step), last = ceil(range.high / step);
    struct scale scale = {.ends = {first * step, last * step}};
    for (int i = 0; i < MOST_TICKS && first + i <= last; i++)
        add_tick(&scale, (first + i) * step, number_tick((first + i) * step));
    return scale;
}

/* Ticks at 1, 2, 5, 10..., or at powers of ten where those would crowd. */
static void add_log_ticks(struct scale *scale, const char *suffix)
{
    double decades = log10(scale->ends.high) - log10(scale->ends.low);
    int stride = decades <= 2.4 ? 1 : 3 * (int)ceil(fmin(decades, 999) / 6);
    for (int i = -300; i <= 300; i++) {
        double value = pow(10, floor(i / 3.0)) * (double[]){1, 2, 5}[(i + 300) % 3];
        if (i % stride == 0 && value >= scale->ends.low * 0.999 &&
            value <= scale->ends.high * 1.001)
            add_tick(scale, value, host->format("%s%s", number_tick(value), suffix));
    }
}

struct scale scale_for_sizes(struct range range)
{
    if (range.low <= 0 || range.high < 40 * range.low) {
        range_add(&range, 0);
        return scale_linear(range);
    }
    struct scale scale = {.ends = {round_down(range.low), round_up(range.high)}, .log = true};
    add_log_ticks(&scale, "");
    return scale;
}

struct scale scale_for_ratios(struct range range)
{
    range_add(&range, 0.99);
    range_add(&range, 1.01);
    double padding = pow(range.high / range.low, 0.06);
    struct scale scale = {.ends = {range.low / padding, range.high * padding}, .log = true};
    if (range.high > 5 * range.low) {
        add_log_ticks(&scale, "×");
        return scale;
    }
    double step = fmin(round_up((scale.ends.high - scale.ends.low) / 6), 1);
    double first = ceil(scale.ends.low / step);
    for (int i = 0; i < MOST_TICKS && (first + i) * step <= scale.ends.high; i++)
        add_tick(&scale, (first + i) * step, host->format("%g×", (first + i) * step));
    return scale;
}

struct scale scale_for_counts(struct range range)
{
    double step = round_up(fmax((range.high - range.low) / 9, 1));
    double padding = fmax((range.high - range.low) * 0.04, 0.2), first = ceil(range.low / step);
    struct scale scale = {.ends = {range.low - padding, range.high + padding}};
    for (int i = 0; i < MOST_TICKS && (first + i) * step <= range.high; i++)
        add_tick(&scale, (first + i) * step, number_exact((first + i) * step));
    return scale;
}

static double widest_gap(const struct scale *scale, const double *values, size_t count)
{
    double widest = 0;
    for (size_t i = 1; i < count; i++)
        widest =
            fmax(widest, scale_position(scale, values[i]) - scale_position(scale, values[i - 1]));
    return widest;
}

struct scale scale_for_settings(const double *values, size_t count)
{
    double last = values[count - 1];
    struct scale scale = {.ends = {values[0], last}};
    if (count >= 3 && values[0] >= 0) {
        /* A depth of 0 stands where half the next value would. */
        struct scale spread = {.ends = {values[0] ? values[0] : values[1] / 2, last}, .log = true};
        if (last >= 8 * spread.ends.low &&
            widest_gap(&spread, values, count) < widest_gap(&scale, values, count))
            scale = spread;
    }
    for (size_t i = 0; i < count; i++)
        scale_offer_tick(&scale, values[i], number_setting(values[i]));
    return scale;
}
