/* The settings that hold for a whole configuration. */
#ifndef PLAN_SETTINGS_H
#define PLAN_SETTINGS_H

#include "plan/config.h"

#define DEFAULT_STORE "bfw.sqlite"

typedef struct measure_settings {
    int64_t rounds; /* 0 for "auto" */
    int64_t max_rounds, warmup;
    int64_t search_runs;                               /* 0 leaves it to the search */
    double precision, budget_s, cooldown_s, timeout_s; /* 0 for none */
    bool lead_in, isolate;
    bool rounds_given, warmup_given; /* a search has defaults of its own */
    const json_t *probes;            /* as written */
    uint64_t seed;
} measure_settings;

typedef struct compare_settings {
    const char *axis, *baseline, *metric; /* each may be NULL */
    double margin, alpha;
    const json_t *limits, *aims; /* a map by metric and a list of metrics, or NULL */
} compare_settings;

typedef struct settings {
    const char *name, *store, *bundle;
    char *config_dir;
    measure_settings measure;
    compare_settings compare;
    json_t *checked; /* the settings with references expanded, which the strings above point into */
} settings;

bool settings_has(const char *name);
bool settings_read(settings *out, config *file, failure *why);
void settings_free(settings *read);

#endif
