/* Lines that a pattern passes over although they look like a match, such as "took 1.2 s"
 * after "took 950 ms". A mean without them would be wrong. */
#ifndef PROGRAM_LOOKALIKES_H
#define PROGRAM_LOOKALIKES_H

#include "program/search.h"

typedef struct {
    const bfw_host *host;
    search quantities;
    bfw_value
        *models; /* by labels, of the first match: its line's shape, its tail's, and its lead */
    bfw_value *earlier; /* the last lines that were passed over, as a ring */
    size_t earlier_count;
    bool found;
    bool found_closer; /* "eval: 950 ms", where the pattern took the tail of "prompt eval: 1.2 s" */
} lookalikes;

lookalikes lookalikes_start(const bfw_host *);
void lookalikes_free(lookalikes *);
/* `lead` is the part of the match before its figure. */
void lookalikes_matched(lookalikes *, const char *labels, const char *line, place lead);
void lookalikes_missed(lookalikes *, const char *line);

#endif
