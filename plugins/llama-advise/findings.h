/* Reading what the earlier steps have measured, in the `report` of the hook's context. */
#ifndef ADVISE_FINDINGS_H
#define ADVISE_FINDINGS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* A list of the report, such as "cases". */
const bfw_value *findings_list(const bfw_host *host, const char *name);
const bfw_value *findings_case(const bfw_host *host, const bfw_value *index);
/* The indexes of the cases of the newest step whose state has this `kind`, and those cases. */
const bfw_value *findings_indexes_of(const bfw_host *host, const char *kind);
const bfw_value *findings_cases_of(const bfw_host *host, const char *kind);

bool findings_is_ok(const bfw_host *host, const bfw_value *reported);
/* The reason of a case or a run, without its remedy, which is in a configuration's terms. */
const char *findings_cause(const bfw_host *host, const bfw_value *holder);
/* The {chunks, context} on which the case of that index was scored, or NULL. */
const bfw_value *findings_scoring(const bfw_host *host, const bfw_value *index);
/* In seconds; 0 without a run. */
double findings_longest_run(const bfw_host *host, const bfw_value *reported);
/* The median of a metric; NaN where there is none. */
double findings_in_series(const bfw_host *host, const bfw_value *series, const char *metric);
/* The same of a case's first series. A finalist of the search has it from its fresh rounds. */
double findings_figure(const bfw_host *host, const bfw_value *index, const char *metric);

#endif
