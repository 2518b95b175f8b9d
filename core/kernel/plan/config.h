/* A configuration as a tree, with the place of each setting. */
#ifndef PLAN_CONFIG_H
#define PLAN_CONFIG_H

#include "base/failure.h"
#include "base/value.h"

typedef struct config {
    char *path;
    json_t *tree;
    json_t *places; /* "file:line" by dotted path, such as "matrix.0.mode" */
    json_t *files;
    json_t *overlay;    /* what --set lays over every case; its path is "--set" */
    json_t *referenced; /* as keys: every ${name} in the file, even where --set has replaced it */
} config;

bool config_load(config *out, const char *path, failure *why);
/* The same for text in memory; `name` stands for the file. */
bool config_parse(config *out, const char *name, const char *text, failure *why);
void config_free(config *file);

/* The place of the setting at `path`, or of the nearest one around it. */
const char *config_place(const config *file, const char *path);
/* Fails with "PLACE: message" for the member `key` (which may be NULL) of the setting at `path`. */
bool config_refuse(const config *file, const char *path, const char *key, failure *why,
                   const char *format, ...) PRINTF_LIKE(5);
/* Checks the group at `path` against a table ending with {0}; the result has the defaults too. */
struct bfw_param;
json_t *config_check_group(const config *file, const char *path, const json_t *group,
                           const struct bfw_param *table, failure *why);

#endif
