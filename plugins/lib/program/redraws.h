/* Progress lines, of which a terminal shows only the last drawing. */
#ifndef PROGRAM_REDRAWS_H
#define PROGRAM_REDRAWS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Whether the pattern matches a line of the stream, and again what was drawn over it. */
bool redraws_match(const bfw_host *, const char *pattern, const char *stream);

#endif
