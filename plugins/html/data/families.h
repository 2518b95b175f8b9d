/* Which series belong in one chart. */
#ifndef HTML_FAMILIES_H
#define HTML_FAMILIES_H

#include "html/data/value.h"

/*
 * Splits series into families that can share a scale: those of one metric and one kind of test.
 * The numbers inside a label such as tg128@d4096 become coordinates. Returns a list of
 * {title, points}.
 */
const bfw_value *families_of(const bfw_value *points);

#endif
