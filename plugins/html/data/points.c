#include "html/data/points.h"

#include "html/draw/numbers.h"

#include <math.h>
#include <string.h>

void place_add(bfw_value *place, const char *name, const char *text)
{
    if (host->get(place, name) && !shown_is(place, name, text))
        name = host->format("%s (result)", name);
    if (*text)
        host->put(place, name, host->new_text(text));
}

void place_add_all(bfw_value *place, const bfw_value *map, const char *except)
{
    EACH_MEMBER (name, map)
        if (!except || strcmp(name, except) != 0)
            place_add(place, name, shown_at(map, name));
}

static bool has_several_hosts(const bfw_value *cases)
{
    bfw_value *hosts = host->new_map();
    EACH_ITEM (source, cases)
        if (host->get(source, "host"))
            host->put(hosts, shown_at(source, "host"), source);
    return host->count(hosts) > 1;
}

static bfw_value *place_of_case(const bfw_value *source, bool with_host, bfw_value *seen)
{
    bfw_value *place = host->new_map();
    place_add(place, "configuration", shown_at(source, "name"));
    if (with_host)
        place_add(place, "host", shown_at(source, "host"));
    place_add_all(place, host->get(source, "axes"), NULL);
    const char *compared = shown_at(source, "compared_axis"),
               *variant = shown_at(source, "variant");
    if (*compared)
        host->put(place, compared, host->new_text(variant));

    const bfw_value *labels = host->get(host->at(host->get(source, "series"), 0), "labels");
    const char *key = host->format("%s%s", value_text(place), value_text(labels));
    value_gather(seen, key, source);
    size_t copy = host->count(host->get(seen, key));
    if (copy > 1)
        host->put(place, *compared ? compared : "case",
                  host->new_text(text_join(variant, " ", host->format("#%zu", copy))));
    return place;
}

const bfw_value *points_of_cases(const bfw_value *cases)
{
    bfw_value *points = host->new_list(), *seen = host->new_map();
    bool with_host = has_several_hosts(cases);
    EACH_ITEM (source, cases) {
        bfw_value *point = host->new_map();
        host->put(point, "case", source);
        host->put(point, "index", host->new_integer((int64_t)source_index));
        host->put(point, "place", place_of_case(source, with_host, seen));
        host->push(points, point);
    }
    return points;
}

bfw_value *point_with_labels(const bfw_value *case_point, const bfw_value *labels)
{
    bfw_value *point = map_copy(host, case_point),
              *place = map_copy(host, host->get(point, "place"));
    place_add_all(place, labels, NULL);
    host->put(point, "case_place", host->get(case_point, "place"));
    host->put(point, "place", place);
    return point;
}

/* As in the table, the statistics are those of the rounds that gave a verdict. */
static const bfw_value *as_compared(const bfw_value *figures)
{
    if (!host->get(figures, "compared"))
        return figures;
    bfw_value *copy = map_copy(host, figures);
    map_merge(host, copy, host->get(figures, "compared"));
    return copy;
}

const bfw_value *points_of_series(const bfw_value *cases, const char *metric)
{
    bfw_value *points = host->new_list();
    EACH_ITEM (case_point, points_of_cases(cases)) {
        const bfw_value *source = host->get(case_point, "case");
        const char *name = metric ? metric : shown_at(source, "metric");
        EACH_ITEM (series, host->get(source, "series")) {
            const bfw_value *figures = host->get(host->get(series, "metrics"), name);
            if (!isfinite(number_at(figures, "median")))
                continue;
            bfw_value *point = point_with_labels(case_point, host->get(series, "labels"));
            host->put(point, "series", series);
            host->put(point, "metric", host->new_text(name));
            host->put(point, "figures", as_compared(figures));
            host->push(points, point);
        }
    }
    return points;
}

const char *point_variant(const bfw_value *point)
{
    return shown_at(host->get(point, "place"), shown_at(host->get(point, "case"), "compared_axis"));
}

double point_median(const bfw_value *point)
{
    return number_at(host->get(point, "figures"), "median");
}

struct range point_range(const bfw_value *point)
{
    const bfw_value *figures = host->get(point, "figures");
    struct range range = {number_at(figures, "min"), number_at(figures, "max")};
    const bfw_value *samples = host->get(host->get(figures, "within"), "samples");
    if (number_at(figures, "n") == 1 && host->count(samples) > 1)
        EACH_ITEM (sample, samples)
            range_add(&range, host->number(sample));
    return range;
}

const char *point_measure(const bfw_value *point)
{
    const bfw_value *figures = host->get(point, "figures");
    const char *measure = shown_at(point, "metric");
    if (*shown_at(figures, "unit"))
        measure = host->format("%s (%s)", measure, shown_at(figures, "unit"));
    if (shown_is(figures, "better", "higher") || shown_is(figures, "better", "lower"))
        return host->format("%s, %s is better", measure, shown_at(figures, "better"));
    return measure;
}

const char *points_note(const bfw_value *points)
{
    bool runs = false, repetitions = false;
    EACH_ITEM (point, points) {
        bool spans = point_range(point).low < point_range(point).high;
        if (number_at(host->get(point, "figures"), "n") > 1)
            runs |= host->get(host->get(point, "figures"), "min") != NULL;
        else
            repetitions |= spans;
    }
    const char *spanned =
        text_join(runs ? "the runs" : "", ", or ", repetitions ? "a run's repetitions" : "");
    return host->format("%s.",
                        text_join(point_measure(host->at(points, 0)), ". Whiskers span ", spanned));
}

const char *point_summary(const bfw_value *point)
{
    const bfw_value *figures = host->get(point, "figures"), *within = host->get(figures, "within");
    const char *median =
        text_join(number_exact(point_median(point)), " ", shown_at(figures, "unit"));
    if (number_at(figures, "n") > 1 && !host->get(figures, "min"))
        return host->format("%s\nmedian of %s fresh runs", median, shown_at(figures, "n"));
    if (number_at(figures, "n") > 1)
        return host->format("%s\nmedian of %s runs, from %s to %s", median, shown_at(figures, "n"),
                            number_exact(number_at(figures, "min")),
                            number_exact(number_at(figures, "max")));
    if (number_at(within, "n") > 1 && host->get(within, "stddev"))
        return host->format("%s\none run of %s repetitions, deviation %s", median,
                            shown_at(within, "n"), number_short(number_at(within, "stddev")));
    return host->format("%s\none run", median);
}
