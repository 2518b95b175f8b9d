/* What the unit of a user's metric says. A unit may be NULL. */
#ifndef PROGRAM_UNITS_H
#define PROGRAM_UNITS_H

#include <bfw/plugin.h>

/* BFW_LOWER for a cost, BFW_HIGHER for a rate, and BFW_NEUTRAL where the unit does not say. */
uint64_t units_direction(const bfw_host *, const char *unit);
/* The unit of time or size with which `printed` begins, if `unit` is another scale of the same
 * kind. Else NULL. */
const char *units_mismatch(const bfw_host *, const char *unit, const char *printed);

#endif
