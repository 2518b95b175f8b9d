/* The report's gate, for `run`, `report` and `compare` alike. */
#ifndef REPORT_GATING_H
#define REPORT_GATING_H

#include "judge/gate.h"
#include "report/results.h"

/* Each raises the gate as far as it must, and says why. `title` names the variant. */
void gating_add_finding(result_set *results, gate_finding found, const char *title);
void gating_add_comparison(result_set *results, const comparison *pair);
/* From the sides' parameters: `ref = [".", "main"]` makes the change the baseline. */
void gating_note_reversed_refs(result_set *results, const json_t *baseline, const json_t *variant);
/* Every value of compare.labels must be in a comparison from `first` on. */
void gating_check_labels(result_set *results, const json_t *wanted, size_t first);
/* `unread` says why each of some inputs is left out. `margin` is NaN where there is no gate. */
void gating_add_unread(result_set *results, const json_t *unread, double margin);
void gating_conclude(result_set *results, double margin);

#endif
