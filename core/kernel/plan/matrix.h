/* The matrix, as a walk over its points. A layer is {path, values}: settings and their place. */
#ifndef PLAN_MATRIX_H
#define PLAN_MATRIX_H

#include "plan/config.h"

enum { MOST_CASES = 1000000 };

typedef struct matrix {
    const config *file;
    json_t *variable_names; /* declared or referenced */
    json_t *groups;         /* [{layers, axes: [{name, values, layers}]}] */
    json_t *axis_names;
    json_t *runner_names; /* every runner that the file spells out */
    size_t size;
} matrix;

/* `axes` maps each axis to its unexpanded value; later `layers` win. */
typedef bool (*point_visitor)(void *user, const json_t *axes, const json_t *layers, failure *why);

/* The groups of the `matrix` setting, by path. */
json_t *matrix_groups(const config *file);
bool matrix_read(matrix *out, const config *file, failure *why);
bool matrix_walk(const matrix *grid, point_visitor visit, void *user, failure *why);
void matrix_free(matrix *grid);

/* An overlay's keys may name variables and the runner as well as parameters. */
json_t *matrix_layer(const char *path, const json_t *values, bool overlay);

#endif
