/* The coordinates that vary among some points, and names for points made of them. */
#ifndef HTML_DIMENSIONS_H
#define HTML_DIMENSIONS_H

#include "html/data/value.h"

/* Values this short, such as "on" or "f16", say nothing without their name. */
enum { LONGEST_CRYPTIC_VALUE = 5 };

struct dimension {
    const char *name;
    bfw_value *values; /* text -> position, in order of appearance; "" where a point has none */
    size_t prefix;     /* the length of the directory that all values share */
    bool numeric;      /* every value but "" is a number */
    bool bare;         /* the values make sense without the name */
};

struct dimensions {
    const struct dimension **at;
    size_t count;
};

/* Leaves out a coordinate that only repeats another. */
struct dimensions dimensions_of(const bfw_value *points);

/* `unwanted` may be NULL. */
struct dimensions dimensions_without(struct dimensions all, const struct dimension *unwanted);

/* NULL if `name` does not vary. */
const struct dimension *dimensions_find(struct dimensions all, const char *name);

/* "cpu_pin, threads = 8"; empty without dimensions. */
const char *dimensions_name(struct dimensions all, const bfw_value *point);

/* Those in which `points` do not differ. */
struct dimensions dimensions_shared(struct dimensions all, const bfw_value *points);

/* `one`, and those that change exactly when it does: a model's file and its type. */
struct dimensions dimensions_twins(struct dimensions all, const struct dimension *one,
                                   const bfw_value *points);

/* Lists of the points with equal coordinates, in a map, in order of appearance. */
const bfw_value *dimensions_group(struct dimensions all, const bfw_value *points);

/* The point's coordinate: as it is, without the shared directory, and its position in `values`. */
const char *dimension_value(const struct dimension *dimension, const bfw_value *point);
const char *dimension_short(const struct dimension *dimension, const char *value);
size_t dimension_position(const struct dimension *dimension, const bfw_value *point);

#endif
