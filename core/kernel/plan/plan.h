/* A checked configuration: its cases, their groups and their identity. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/layers.h"
#include "plan/probe_list.h"
#include "plan/settings.h"

typedef struct bench_case {
    recipe recipe;
    json_t *axes;
    json_t *labels; /* of the series that decide; NULL for all */
    char *metric, *skip_reason;
    char *variant; /* NULL unless it has the compared axis */
    size_t group;
    bool baseline, selected;
    bool skipped_anywhere; /* whatever the machine */
    json_t *point;         /* its axes before expansion */
} bench_case;

typedef struct case_group {
    size_t *members, count;
    size_t leader; /* the baseline, or else the first member */
    bool compared; /* it has a baseline and another variant */
    recipe *setups;
    size_t setup_count;
} case_group;

typedef struct plan {
    config file;
    settings settings;
    matrix matrix;
    probe_list probes;
    bench_case *cases;
    size_t case_count;
    case_group *groups;
    size_t group_count;
    size_t groups_elsewhere; /* compared groups that --shard has left to others */
    json_t *sets;
    const char *range;
    json_t *commit_titles; /* under --range, by hash */
} plan;

typedef struct plan_request {
    const char *path;
    const json_t *sets;
    const char *range; /* "A..B" replaces the values of the compared axis */
    bool from_first;   /* the baseline is the first value, whatever the file says */
    const char *text;  /* unless NULL, the configuration itself, for which `path` is only a name */
} plan_request;

/* Reads and checks everything that needs no probing. *out is to be freed whatever the result. */
bool plan_make(plan *out, const plan_request *request, failure *why);
void plan_free(plan *whole);

/* The description of a metric that the case's runner or a probe may give, or NULL. */
const json_t *plan_metric(const plan *whole, const bench_case *planned, const char *name);
/* Whether two descriptions of a metric have the same unit and direction. */
bool plan_metrics_agree(const json_t *a, const json_t *b);
/* As in "x (ms, lower is better)". */
char *plan_describe_metric(const char *name, const json_t *metric);
/* Whether a metric that the case is compared on, or limited by, comes from a probe. */
bool plan_judges_a_probe(const plan *whole, const bench_case *planned);

/* What is stored of each case: {runner, axes, key, group, variant, baseline, metric, labels}. */
json_t *plan_definitions(const plan *whole);
/* What reports need of the settings: {axis, margin, alpha, automatic, budget, most_rounds},
 * and `precision` if that is set. */
json_t *plan_report_settings(const plan *whole);
/* "mode=cpu_pin threads=4", or the name where there is no axis. */
char *plan_case_title(const plan *whole, size_t index);

#endif
