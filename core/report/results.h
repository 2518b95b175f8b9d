/* Building the `results` value that reporters get, as bfw/plugin.h describes it. */
#ifndef REPORT_RESULTS_H
#define REPORT_RESULTS_H

#include "judge/pairing.h"
#include "report/campaign.h"

/* A comparison as it is reported. Its texts and maps belong to `json`. */
typedef struct reported_pair {
    json_t *json;
    size_t baseline, variant; /* indexes in report.cases */
    const char *baseline_title, *variant_title, *metric;
    const char *advice; /* what would settle it, or NULL */
    const json_t *axes, *labels;
    interval speedup;
    double margin, medians[2], difference; /* the last is NaN unless the metric is exact */
    verdict verdict;
    quality quality;
    size_t rounds, loads;
    bool paired, deciding, confirmation, is_speed;
} reported_pair;

typedef struct result_set {
    json_t *json;
    reported_pair *pairs; /* one for each of report.comparisons */
    size_t pair_count;
    gate gate;                /* GATE_PASS too where there is none */
    bool has_gated_pair;      /* the comparisons of a search are no evidence for a gate */
    json_t *gate_notes;       /* those of the notes that explain the gate */
    const json_t *told_notes; /* those that are on standard error already, or NULL */
    /* For the exit code. */
    bool has_cases, has_figures, has_wrong, has_pending;
} result_set;

result_set *results_new(const char *view, const char *title);
void results_free(result_set **results);
#define AUTO_RESULTS CLEANUP(results_free)

/* A list of the report: cases, comparisons, best, first_bad, machines, notes or conclusions. */
json_t *results_list(const result_set *results, const char *name);
json_t *results_case(const result_set *results, size_t index);
void results_note(result_set *results, const char *format, ...) PRINTF_LIKE(2);
void results_conclude(result_set *results, const char *format, ...) PRINTF_LIKE(2);
/* Makes the report's gate at least this bad. */
void results_raise_gate(result_set *results, gate least);

#endif
