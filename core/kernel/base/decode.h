/* Text files as editors and shells save them. */
#ifndef BASE_DECODE_H
#define BASE_DECODE_H

#include "base/memory.h"

#include <stdio.h>

/* Whether the data opens with a UTF-8 or UTF-16 byte-order mark. */
bool decode_has_mark(const char *head, size_t length);
/* Copies `input` to `out`. Marked text becomes UTF-8 without the mark; anything else stays as it
 * is.
 */
bool decode_stream(FILE *input, FILE *out);

#endif
