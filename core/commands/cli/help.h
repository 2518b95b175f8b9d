/* The table of commands, and the help that is made from it. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/options.h"

/* It ends with {0}. */
extern const command commands[];

void help_print_overview(void);
void help_print_command(const command *chosen);

#endif
