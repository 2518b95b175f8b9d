/* Whether a run measured what was asked. The engine exits with 0 in many cases where it did not. */
#ifndef CUSTOM_ENGINE_JUDGE_H
#define CUSTOM_ENGINE_JUDGE_H

#include "custom-engine/log.h"
#include "program/program.h"

/* From the log alone. */
program_finding judge_log(const engine_log *);
/* From the log, the engine's environment (a map) and how it ended. Also gives the warnings. */
program_finding judge_run(const engine_log *, const bfw_value *env, const bfw_process *);
/* Warns of what makes the log's figures less than they seem. */
void judge_warn_of_log(const engine_log *);

#endif
