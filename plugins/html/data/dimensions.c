#include "html/data/dimensions.h"

#include <string.h>

/* Imported settings that a reader must see, even where another already tells the rows apart. */
static const char always_named[] = "^(model_type|cpu_info|gpu_info|backends|depth|\\w+ tokens)$";

const char *dimension_value(const struct dimension *dimension, const bfw_value *point)
{
    return shown_at(host->get(point, "place"), dimension->name);
}

const char *dimension_short(const struct dimension *dimension, const char *value)
{
    return *value ? value + dimension->prefix : value;
}

size_t dimension_position(const struct dimension *dimension, const bfw_value *point)
{
    return (size_t)host->integer(host->get(dimension->values, dimension_value(dimension, point)));
}

static size_t shared_directory(const bfw_value *values)
{
    const char *first = NULL;
    size_t length = 0;
    EACH_MEMBER (value, values) {
        if (!*value)
            continue;
        if (!first) {
            first = value;
            length = strlen(value);
        }
        while (length &&
               (first[length - 1] != '/' || strncmp(first, value, length) != 0 || !value[length]))
            length--;
    }
    return length;
}

static const struct dimension *dimension_new(const char *name, const bfw_value *points)
{
    struct dimension *dimension = host->alloc(sizeof *dimension);
    *dimension = (struct dimension){.name = name, .values = host->new_map(), .numeric = true};
    EACH_ITEM (point, points) {
        const char *value = dimension_value(dimension, point);
        if (host->get(dimension->values, value))
            continue;
        int64_t position = (int64_t)host->count(dimension->values);
        host->put(dimension->values, value, host->new_integer(position));
        if (*value && !host->match("^-?\\d{1,15}(\\.\\d+)?\\z", value))
            dimension->numeric = false;
        if (strlen(value) > LONGEST_CRYPTIC_VALUE)
            dimension->bare = true;
    }
    dimension->bare = dimension->bare && !dimension->numeric;
    dimension->prefix = shared_directory(dimension->values);
    return dimension;
}

/* Whether one has the other's values: an axis `prompt` and the 512 of pp512. */
static bool repeats(const struct dimension *a, const struct dimension *b, const bfw_value *points)
{
    EACH_ITEM (point, points)
        if (strcmp(dimension_value(a, point), dimension_value(b, point)) != 0)
            return false;
    return true;
}

/* Imported rows have no command, and every setting that varies among them is an axis. */
static bool are_imported(const bfw_value *points)
{
    EACH_ITEM (point, points)
        if (host->count(host->get(host->get(point, "case"), "command")) > 0)
            return false;
    return true;
}

/* Whether the last dimension tells no points apart that the others do not: a model's size. */
static bool last_follows(struct dimensions all, const bfw_value *points)
{
    struct dimensions others = {all.at, all.count - 1};
    return host->count(dimensions_group(others, points)) ==
           host->count(dimensions_group(all, points));
}

struct dimensions dimensions_of(const bfw_value *points)
{
    bfw_value *names = host->new_map();
    EACH_ITEM (point, points) {
        const bfw_value *place = host->get(point, "place");
        EACH_MEMBER (name, place)
            host->put(names, name, place);
    }

    struct dimensions all = {host->alloc((host->count(names) + 1) * sizeof(void *)), 0};
    bool imported = are_imported(points);
    EACH_MEMBER (name, names) {
        const struct dimension *dimension = dimension_new(name, points);
        bool wanted = host->count(dimension->values) > 1;
        for (size_t i = 0; wanted && i < all.count; i++)
            wanted = !repeats(dimension, all.at[i], points);
        if (!wanted)
            continue;
        all.at[all.count++] = dimension;
        if (imported && !host->match(always_named, name) && last_follows(all, points))
            all.count--;
    }
    return all;
}

struct dimensions dimensions_without(struct dimensions all, const struct dimension *unwanted)
{
    struct dimensions rest = {host->alloc((all.count + 1) * sizeof(void *)), 0};
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i] != unwanted)
            rest.at[rest.count++] = all.at[i];
    return rest;
}

struct dimensions dimensions_shared(struct dimensions all, const bfw_value *points)
{
    struct dimensions shared = all;
    for (size_t i = 0; i < all.count; i++)
        if (host->count(dimensions_group((struct dimensions){&all.at[i], 1}, points)) > 1)
            shared = dimensions_without(shared, all.at[i]);
    return shared;
}

struct dimensions dimensions_twins(struct dimensions all, const struct dimension *one,
                                   const bfw_value *points)
{
    struct dimensions twins = all;
    for (size_t i = 0; i < all.count; i++) {
        struct dimensions pair = {(const struct dimension *[]){one, all.at[i]}, 2};
        size_t count = host->count(dimensions_group(pair, points));
        if (count != host->count(one->values) || count != host->count(all.at[i]->values))
            twins = dimensions_without(twins, all.at[i]);
    }
    return twins;
}

const struct dimension *dimensions_find(struct dimensions all, const char *name)
{
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.at[i]->name, name) == 0)
            return all.at[i];
    return NULL;
}

const char *dimensions_name(struct dimensions all, const bfw_value *point)
{
    const char *name = "";
    for (size_t i = 0; i < all.count; i++) {
        const struct dimension *dimension = all.at[i];
        const char *value = dimension_short(dimension, dimension_value(dimension, point));
        if (*value && !dimension->bare)
            value = host->format("%s\u00a0=\u00a0%s", dimension->name, value);
        name = text_join(name, ", ", value);
    }
    return name;
}

const bfw_value *dimensions_group(struct dimensions all, const bfw_value *points)
{
    bfw_value *groups = host->new_map();
    EACH_ITEM (point, points) {
        const char *key = "";
        for (size_t i = 0; i < all.count; i++)
            key = host->format("%s %zu", key, dimension_position(all.at[i], point));
        value_gather(groups, key, point);
    }
    return groups;
}
