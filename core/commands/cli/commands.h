/* Each prints its own failure, and returns the exit code. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

int command_run(const arguments *given);
int command_tune(const arguments *given);
int command_bisect(const arguments *given);
int command_plan(const arguments *given);
int command_report(const arguments *given);
int command_compare(const arguments *given);
int command_import(const arguments *given);
int command_history(const arguments *given);
int command_log(const arguments *given);
int command_exclude(const arguments *given);
int command_bundle(const arguments *given);
int command_verify(const arguments *given);
int command_plugins(const arguments *given);
int command_init(const arguments *given);
int command_cache(const arguments *given);

#endif
