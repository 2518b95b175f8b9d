/* One line in place of a file: running the configurations that a plugin writes for it. */
#ifndef CLI_LINE_H
#define CLI_LINE_H

#include <stdbool.h>

/* `name` points to the first of `words` that is no option. False if no plugin claims the line;
 * otherwise *code is the exit code. */
bool line_run(char **words, char **name, int *code);

#endif
