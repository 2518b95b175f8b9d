/* From the layers of a point to a runner with checked parameters. */
#ifndef PLAN_LAYERS_H
#define PLAN_LAYERS_H

#include "base/digest.h"
#include "host/call.h"
#include "plan/matrix.h"

/* What a runner is asked to do. */
typedef struct recipe {
    plugin *runner;
    json_t *params; /* with defaults; places and secrets are still marked */
    json_t *layers;
    json_t *metrics;         /* what its check hook declared */
    identifier key;          /* of the settings that can change a result */
    identifier portable_key; /* the same on every machine */
} recipe;

/* The variables of a point: `vars`, then its axes and overlays. */
json_t *layers_variables(const matrix *grid, const json_t *axes, const json_t *layers);
/* The axes of values that nothing in these layers refers to, with their values. */
json_t *layers_unread_axes(const matrix *grid, const json_t *axes, const json_t *layers,
                           const json_t *variables);
bool layers_resolve(recipe *out, const matrix *grid, const json_t *layers, const json_t *variables,
                    failure *why);
/* Whether the runner has a default for that parameter, and no layer sets it. */
bool layers_leave_default(const recipe *own, const matrix *grid, const char *key);
/* Fails with the place at which `param` was last set. */
bool recipe_refuse(const recipe *own, const config *file, const char *param, const char *cause,
                   failure *why);
/* Whether a parameter besides `build` itself has a ${build.*}. */
bool recipe_refers_to_build(const recipe *own);
/* The parameters as stored and shown: no secrets, and ${work} for the place. */
json_t *recipe_shown_params(const recipe *own);
void recipe_free(recipe *own);

#endif
