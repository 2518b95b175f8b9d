#include "search/space.h"

#include <math.h>

space space_new(size_t count, size_t factor_count)
{
    return (space){NEW(factor, factor_count), factor_count, count,
                   NEW(int32_t, count * factor_count), NEW(size_t, count)};
}

int32_t *space_levels(const space *points, size_t point)
{
    return points->levels + point * points->factor_count;
}

static int compare_levels(const space *points, const int32_t *levels, size_t point)
{
    return memcmp(levels, space_levels(points, point), points->factor_count * sizeof *levels);
}

static int by_levels(const void *left, const void *right, void *points)
{
    return compare_levels(points, space_levels(points, *(const size_t *)left),
                          *(const size_t *)right);
}

void space_finish(space *points)
{
    for (size_t f = 0; f < points->factor_count; f++) {
        factor *own = &points->factors[f];
        own->levels = 1;
        for (size_t point = 0; point < points->count; point++)
            if (space_levels(points, point)[f] >= own->levels)
                own->levels = space_levels(points, point)[f] + 1;
        own->nearness = NEW(double, own->levels);
        for (int32_t apart = 1; apart < own->levels && own->ordered; apart++) {
            double distance = 2.0 * apart / (own->levels - 1);
            own->nearness[apart] = (1 + distance) * exp(-distance);
        }
    }
    for (size_t point = 0; point < points->count; point++)
        points->sorted[point] = point;
    qsort_r(points->sorted, points->count, sizeof *points->sorted, by_levels, points);
}

size_t space_find(const space *points, const int32_t *levels)
{
    for (size_t low = 0, high = points->count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare_levels(points, levels, points->sorted[middle]);
        if (!order)
            return points->sorted[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NO_POINT;
}

size_t space_distance(const space *points, size_t a, size_t b)
{
    const int32_t *of_a = space_levels(points, a), *of_b = space_levels(points, b);
    size_t differing = 0;
    for (size_t f = 0; f < points->factor_count; f++)
        differing += of_a[f] != of_b[f];
    return differing;
}

double space_similarity(const space *points, size_t a, size_t b, double weight)
{
    const int32_t *of_a = space_levels(points, a), *of_b = space_levels(points, b);
    double similarity = 1;
    for (size_t f = 0; f < points->factor_count; f++) {
        if (of_a[f] == of_b[f])
            continue;
        bool both = of_a[f] != NO_LEVEL && of_b[f] != NO_LEVEL;
        double nearness = both ? points->factors[f].nearness[abs(of_a[f] - of_b[f])] : 0;
        similarity *= 1 - weight + weight * nearness;
    }
    return similarity;
}

void space_free(space *points)
{
    for (size_t f = 0; f < points->factor_count; f++)
        free(points->factors[f].nearness);
    free(points->factors);
    free(points->levels);
    free(points->sorted);
    *points = (space){0};
}
