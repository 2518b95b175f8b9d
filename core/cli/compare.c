#include "cli/commands.h"
int command_compare(const arguments *given, failure *why)
{
    (void)given;
    failure_set(why, "compare is not built yet");
    return EXIT_USAGE;
}
