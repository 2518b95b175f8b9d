/* Building the `results` value that reporters get, as docs/plugin-data.md describes it. */
#ifndef ANALYSIS_RESULTS_H
#define ANALYSIS_RESULTS_H

#include "judge/pairing.h"
#include "report/campaign.h"

json_t *results_new(const char *view, const char *title);
/* A list of the report: cases, comparisons, best, first_bad, machines, notes or conclusions. */
json_t *results_list(const json_t *results, const char *name);
void results_note(json_t *results, const char *format, ...) PRINTF_LIKE(2);
void results_conclude(json_t *results, const char *format, ...) PRINTF_LIKE(2);

/* Adds a case with its rows, its log and its machine. Returns its index in report.cases. */
size_t results_add_case(json_t *results, const campaign *in, const entry *member,
                        const series_set *figures);
/* `pair` numbers its cases as report.cases does. The settings are as for advice_for(). */
json_t *results_add_comparison(json_t *results, const comparison *pair,
                               const json_t *campaign_settings);
/* Makes the report's gate at least this bad. */
void results_raise_gate(json_t *results, gate outcome);

/* Whether it is ok and has had all its rounds. */
bool results_case_is_done(const json_t *reported_case);
/* "cpu_pin", or else "threads=4 size=2", or else the campaign's name. */
char *results_case_title(const json_t *reported_case);

#endif
