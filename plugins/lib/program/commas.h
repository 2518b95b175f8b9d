/* Numbers printed with a comma. They are never read: 1,234 could be either of two values. */
#ifndef PROGRAM_COMMAS_H
#define PROGRAM_COMMAS_H

#include <bfw/plugin.h>

#define COMMAS_REMEDY "run the program in the C locale, with env = { LC_ALL = \"C\"; }"

/* `line` with the commas of 50,39 and 1,234.5 replaced by `with` ("" or "."), or NULL if it has no
 * such number. Fields of a comma-separated line, as in a,1,2, are left alone. */
const char *commas_replace(const bfw_host *, const char *line, const char *with);

#endif
