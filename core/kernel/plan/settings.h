/* The settings that hold for a whole configuration. */
#ifndef PLAN_SETTINGS_H
#define PLAN_SETTINGS_H

#include "plan/config.h"

#define DEFAULT_STORE "bfw.sqlite"
#define DEFAULT_MARGIN 0.02
#define DEFAULT_ALPHA 0.05

typedef struct measure_settings {
    int64_t rounds; /* 0 for "auto" */
    int64_t max_rounds, warmup;
    double precision, budget_s, cooldown_s, timeout_s; /* 0 for none */
    bool lead_in;
    uint64_t seed;
} measure_settings;

typedef struct compare_settings {
    const char *axis, *baseline, *metric; /* each may be NULL */
    double margin, alpha;
} compare_settings;

typedef struct settings {
    const char *name, *store, *bundle;
    char *config_dir;
    measure_settings measure;
    compare_settings compare;
    json_t *checked; /* the settings with references expanded, which the strings above point into */
} settings;

bool settings_has(const char *name);
bool settings_read(settings *out, config *in, failure *why);
void settings_free(settings *in);

#endif
