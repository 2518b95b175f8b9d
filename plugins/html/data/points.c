#include "html/data/points.h"

#include "html/draw/numbers.h"

#include <math.h>
#include <string.h>

/* A label with more values than this tells rows of one chart apart, not kinds of test. */
enum { MOST_KINDS = 8 };

static const char test_pattern[] =
    "^(?<phase>pp|tg)(?<tokens>\\d+)(?<rest>\\+tg\\d+)?(?: ?@ ?d(?<depth>\\d+))?\\z";

static void place_add(bfw_value *place, const char *name, const char *text)
{
    if (host->get(place, name) && !text_is(place, name, text))
        name = host->format("%s (result)", name);
    if (*text)
        host->put(place, name, host->new_text(text));
}

static void place_add_all(bfw_value *place, const bfw_value *map, const char *except)
{
    EACH_MEMBER (name, map)
        if (!except || strcmp(name, except) != 0)
            place_add(place, name, text_at(map, name));
}

static bfw_value *place_of_case(const bfw_value *source)
{
    bfw_value *place = host->new_map();
    place_add(place, "configuration", text_at(source, "name"));
    place_add(place, "host", text_at(source, "host"));
    place_add_all(place, host->get(source, "axes"), NULL);
    if (host->get(source, "compared_axis"))
        host->put(place, text_at(source, "compared_axis"),
                  host->new_text(text_at(source, "variant")));
    return place;
}

bfw_value *point_new(const bfw_value *cases, size_t index, const bfw_value *labels)
{
    const bfw_value *source = host->at(cases, index);
    bfw_value *point = host->new_map(), *place = place_of_case(source);
    place_add_all(place, labels, NULL);
    host->put(point, "case", source);
    host->put(point, "index", host->new_integer((int64_t)index));
    host->put(point, "place", place);
    return point;
}

const bfw_value *points_of_cases(const bfw_value *cases)
{
    bfw_value *points = host->new_list();
    for (size_t i = 0; i < host->count(cases); i++)
        host->push(points, point_new(cases, i, NULL));
    return points;
}

const bfw_value *points_of_series(const bfw_value *cases)
{
    bfw_value *points = host->new_list();
    EACH_ITEM (source, cases) {
        EACH_ITEM (series, host->get(source, "series")) {
            const bfw_value *figures =
                host->get(host->get(series, "metrics"), text_at(source, "metric"));
            if (!isfinite(number_at(figures, "median")))
                continue;
            bfw_value *point = point_new(cases, source_index, host->get(series, "labels"));
            host->put(point, "series", series);
            host->put(point, "figures", figures);
            host->push(points, point);
        }
    }
    return points;
}

static const bfw_value *labels_of(const bfw_value *point)
{
    return host->get(host->get(point, "series"), "labels");
}

/* The label that names the kind of test: `test`, or else the first if it is a word. */
static const char *kind_label(const bfw_value *point)
{
    const bfw_value *labels = labels_of(point);
    if (host->get(labels, "test"))
        return "test";
    const char *first = host->next_key(labels, NULL);
    return first && isnan(number_at(labels, first)) ? first : NULL;
}

static const char *kind_text(const bfw_value *point)
{
    const char *label = kind_label(point);
    return label ? text_at(labels_of(point), label) : "";
}

/* A copy of the point whose place has the parts of its kind label in place of that label. */
static bfw_value *without_kind(const bfw_value *point, const bfw_value *parts)
{
    bfw_value *copy = host->new_map(), *place = place_of_case(host->get(point, "case"));
    EACH_MEMBER (key, point)
        host->put(copy, key, host->get(point, key));
    place_add_all(place, labels_of(point), kind_label(point));
    if (parts) {
        bool prompt = text_is(parts, "phase", "pp");
        place_add(place, prompt ? "prompt tokens" : "generated tokens", text_at(parts, "tokens"));
        place_add(place, "depth", host->get(parts, "depth") ? text_at(parts, "depth") : "0");
    }
    host->put(copy, "place", place);
    return copy;
}

static const char *kind_of_test(const bfw_value *parts)
{
    if (host->get(parts, "rest"))
        return host->format("Prompt, then %s", text_at(parts, "rest") + 1);
    return text_is(parts, "phase", "pp") ? "Prompt processing" : "Generation";
}

static bool has_few_kinds(const bfw_value *points)
{
    bfw_value *kinds = host->new_map();
    EACH_ITEM (point, points)
        if (!host->match(test_pattern, kind_text(point)))
            value_gather(kinds, kind_text(point), point);
    return host->count(kinds) <= MOST_KINDS;
}

/* "Generation (tg128)" where all of the family's tests have that in common. */
static const char *family_title(const bfw_value *points)
{
    const bfw_value *first = host->at(points, 0);
    const char *kind = text_at(first, "kind"), *test = kind_text(first);
    if (!*kind)
        return text_at(host->get(first, "case"), "metric");
    size_t length = strlen(test);
    EACH_ITEM (point, points) {
        const char *other = kind_text(point);
        if (strcmp(other, test) == 0)
            continue;
        length = strcspn(test, " @");
        if (strcspn(other, " @") != length || strncmp(other, test, length) != 0)
            return kind;
    }
    return strcmp(kind, test) == 0 ? kind : host->format("%s (%.*s)", kind, (int)length, test);
}

const bfw_value *points_by_family(const bfw_value *points)
{
    bool few_kinds = has_few_kinds(points);
    bfw_value *groups = host->new_map();
    EACH_ITEM (point, points) {
        const bfw_value *parts = host->match(test_pattern, kind_text(point));
        if (parts || few_kinds) {
            bfw_value *copy = without_kind(point, parts);
            host->put(copy, "kind", host->new_text(parts ? kind_of_test(parts) : kind_text(point)));
            point = copy;
        }
        value_gather(groups, host->format("%s\n%s", point_measure(point), text_at(point, "kind")),
                     point);
    }

    bfw_value *families = host->new_list();
    EACH_MEMBER (key, groups) {
        bfw_value *family = host->new_map();
        host->put(family, "title", host->new_text(family_title(host->get(groups, key))));
        host->put(family, "points", host->get(groups, key));
        host->push(families, family);
    }
    return families;
}

const char *axes_text(const bfw_value *axes)
{
    const char *text = "";
    EACH_MEMBER (name, axes)
        text = text_join(text, ", ", host->format("%s = %s", name, text_at(axes, name)));
    return text;
}

double point_median(const bfw_value *point)
{
    return number_at(host->get(point, "figures"), "median");
}

const char *point_measure(const bfw_value *point)
{
    const bfw_value *figures = host->get(point, "figures");
    const char *measure = text_at(host->get(point, "case"), "metric");
    if (*text_at(figures, "unit"))
        measure = host->format("%s (%s)", measure, text_at(figures, "unit"));
    if (text_is(figures, "better", "higher") || text_is(figures, "better", "lower"))
        return host->format("%s, %s is better", measure, text_at(figures, "better"));
    return measure;
}

const char *point_summary(const bfw_value *point)
{
    const bfw_value *figures = host->get(point, "figures"), *within = host->get(figures, "within");
    const char *median =
        text_join(number_exact(point_median(point)), " ", text_at(figures, "unit"));
    if (number_at(figures, "n") > 1)
        return host->format("%s\nmedian of %s runs, from %s to %s", median, text_at(figures, "n"),
                            number_exact(number_at(figures, "min")),
                            number_exact(number_at(figures, "max")));
    if (number_at(within, "n") > 1 && host->get(within, "stddev"))
        return host->format("%s\none run of %s repetitions, deviation %s", median,
                            text_at(within, "n"), number_short(number_at(within, "stddev")));
    return host->format("%s\none run", median);
}
