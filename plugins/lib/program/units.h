/* What the unit of a user's metric says. A unit may be NULL. */
#ifndef PROGRAM_UNITS_H
#define PROGRAM_UNITS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* A regex for the end of a figure's unit. In "tok/s: 50 ms/tok: 20" a unit names the next figure.
 */
#define UNITS_END "(?![\\pL\\d_]|[\\pL/]*+(?:\\h*[:=]|\\h\\d))"

/* BFW_LOWER for a cost, BFW_HIGHER for a rate, and BFW_NEUTRAL where the unit does not say. */
uint64_t units_direction(const bfw_host *, const char *unit);
/* Whether `text` begins with a unit of time, or with a rate. */
bool units_has_time(const bfw_host *, const char *text);
bool units_is_seconds(const bfw_host *, const char *unit);
/* The unit with which `printed` begins, if `unit` is another scale of the same kind. Else NULL. */
const char *units_mismatch(const bfw_host *, const char *unit, const char *printed);
/* The unit with which `printed` begins, if it is a time or a cost for each item and `unit` a rate,
 * or the reverse. Else NULL. */
const char *units_inverse(const bfw_host *, const char *unit, const char *printed);
/* The rate with which `printed` begins, if one of it and `unit` counts tokens and the other
 * requests. Else NULL. */
const char *units_other_items(const bfw_host *, const char *unit, const char *printed);

#endif
