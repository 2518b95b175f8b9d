/* What stands beside a whole number and changes its meaning: a ±, a <, a multiplier, a unit. */
#ifndef PROGRAM_QUALIFIERS_H
#define PROGRAM_QUALIFIERS_H

#include "program/search.h"

/* Why the figure is not a plain measurement in `unit`, or NULL. The unit may be NULL. */
const char *qualifiers_fault(const bfw_host *, const capture *, const char *unit);
/* Why a figure without a fault may still be misread, or NULL. The text holds no figure. */
const char *qualifiers_doubt(const bfw_host *, const capture *, const char *unit);

#endif
