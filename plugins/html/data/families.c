#include "html/data/families.h"

#include "html/data/points.h"

#include <math.h>
#include <string.h>

/* A label with more values than this tells rows of one chart apart, not kinds of test. */
enum { MOST_KINDS = 8 };

static const char test_pattern[] =
    "^(?<phase>pp|tg)(?<tokens>\\d+)(?<rest>\\+tg\\d+)?(?: ?@ ?d(?<depth>\\d+))?\\z";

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
    return label ? shown_at(labels_of(point), label) : "";
}

/* A copy of the point whose place has the parts of its kind label in place of that label. */
static bfw_value *without_kind(const bfw_value *point, const bfw_value *parts)
{
    bfw_value *copy = map_copy(host, point),
              *place = map_copy(host, host->get(point, "case_place"));
    place_add_all(place, labels_of(point), kind_label(point));
    if (parts) {
        bool prompt = shown_is(parts, "phase", "pp");
        place_add(place, prompt ? "prompt tokens" : "generated tokens", shown_at(parts, "tokens"));
        place_add(place, "depth", host->get(parts, "depth") ? shown_at(parts, "depth") : "0");
    }
    host->put(copy, "place", place);
    return copy;
}

static const char *kind_of_test(const bfw_value *parts)
{
    if (host->get(parts, "rest"))
        return host->format("Prompt, then %s", shown_at(parts, "rest") + 1);
    return shown_is(parts, "phase", "pp") ? "Prompt processing" : "Generation";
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
    const char *kind = shown_at(first, "kind"), *test = kind_text(first);
    if (!*kind)
        return shown_at(host->get(first, "case"), "metric");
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

const bfw_value *families_of(const bfw_value *points)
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
        value_gather(groups, host->format("%s\n%s", point_measure(point), shown_at(point, "kind")),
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
