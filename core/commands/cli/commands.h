/* Each returns the exit code, and may leave a message in *why. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

int command_run(const arguments *given, failure *why);
int command_tune(const arguments *given, failure *why);
int command_bisect(const arguments *given, failure *why);
int command_plan(const arguments *given, failure *why);
int command_report(const arguments *given, failure *why);
int command_compare(const arguments *given, failure *why);
int command_import(const arguments *given, failure *why);
int command_history(const arguments *given, failure *why);
int command_log(const arguments *given, failure *why);
int command_exclude(const arguments *given, failure *why);
int command_bundle(const arguments *given, failure *why);
int command_verify(const arguments *given, failure *why);
int command_plugins(const arguments *given, failure *why);
int command_init(const arguments *given, failure *why);
int command_cache(const arguments *given, failure *why);

#endif
