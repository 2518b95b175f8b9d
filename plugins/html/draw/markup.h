/* Writing the page. */
#ifndef HTML_MARKUP_H
#define HTML_MARKUP_H

#include <stdio.h>

/*
 * As fprintf, but every %s is escaped, for text or a quoted attribute, so that only the format can
 * hold markup. It knows %s, %zu, %% and %f, which prints a coordinate with two decimals at most.
 */
void markup(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A chart. `kind` lists its classes, and `note` says how to read it. */
void figure_open(FILE *out, const char *kind, const char *title, const char *note);
void figure_close(FILE *out);

/* A chart that shows only its title until it is clicked. */
void figure_open_folded(FILE *out, const char *kind, const char *title, const char *note);
void figure_close_folded(FILE *out);

#endif
