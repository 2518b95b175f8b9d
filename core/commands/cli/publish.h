/* Handing results to reporters, and putting what they write in place. */
#ifndef CLI_PUBLISH_H
#define CLI_PUBLISH_H

#include "cli/options.h"
#include "plan/outputs.h"
#include "report/results.h"

/* Adds the reports of -r; or, if there are none and `fallback` is not NULL, that one. */
bool publish_choose(outputs *list, const arguments *given, const char *fallback, failure *why);
/* Writes every report that can be written, and says why not of the others. Returns an exit code. */
int publish_results(const outputs *list, result_set *results);
/* Calls the reporter, and leaves its output in the reply. */
hook_reply publish_render(const output *report, const json_t *context, result_set *results);
/* 0, 3 or 4. */
int publish_gate_code(const result_set *results);
/* The code that the gate and the cases' statuses call for. */
int publish_exit_code(const result_set *results, bool pending_is_wrong);

#endif
