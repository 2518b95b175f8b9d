/* Whether the lines that are averaged into one figure measure one thing, by the words around it. */
#ifndef PROGRAM_WORDING_H
#define PROGRAM_WORDING_H

#include "program/search.h"

typedef struct {
    const bfw_host *host;
    search noise_before, noise_after;
    const char *phase; /* what the last heading announced, or NULL */
    const char *stage; /* likewise, "prefill" or "decode" */
} wording;

wording wording_start(const bfw_host *);
void wording_free(wording *);

/* Sees every line, with or without a figure. */
void wording_line(wording *, const char *line);
/* `seen` starts as an empty map, and does not grow with the lines. */
void wording_add(wording *, bfw_value *seen, const char *line, place figure);
/* A pattern for "eval rate" finds "prompt eval rate" too, and the two figures may be close. */
bool wording_differs(const bfw_host *, const bfw_value *seen);
/* SGLang prints the same lines under "Warmup ..." and under "Benchmark ...". */
bool wording_has_warmup(const bfw_host *, const bfw_value *seen);
/* As with "pp512" and "pp1024", or 1, 2 and 4 threads: some number differs, and is a power of two
 * in every line. A counter is not, once it has passed 2. */
bool wording_has_sizes(const bfw_host *, const bfw_value *seen);

#endif
