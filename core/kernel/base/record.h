/* Records: what a run or an imported row has measured. */
#ifndef BASE_RECORD_H
#define BASE_RECORD_H

#include "base/value.h"

#include <bfw/plugin.h>

typedef struct figure {
    char *metric, *unit, *note; /* the last two may be NULL */
    double value, step;         /* NaN for no value; 0 for no step */
    uint64_t better, flags;     /* BFW_HIGHER... and BFW_EXACT... */
    size_t n;                   /* repetitions inside the process; 0 if unknown */
    double stddev, *samples;    /* n samples, or NULL */
} figure;

typedef struct record {
    json_t *labels;
    figure *figures;
    size_t figure_count;
    char *tool;
    json_t *settings, *row; /* the engine's own, or NULL */

    /* Of an imported row, which is a run of its own. */
    char *time, *reason;
    int status;

    /* For the probes, and not stored. */
    bfw_span *spans;
    size_t span_count;
    double tokens;
    char *longer;
} record;

typedef struct record_list {
    record *items;
    size_t count;
} record_list;

#define EACH_RECORD(name, list) EACH_OF (record, name, (list).items, (list).count)
#define EACH_FIGURE(name, of) EACH_OF (figure, name, (of)->figures, (of)->figure_count)

/* NULL for a NULL record too. */
figure *record_figure(const record *one, const char *metric);
/* Takes over `added`, in place of any figure of its metric. */
void record_set_figure(record *one, figure added);
void record_clear_figures(record *one);
/* A copy of what is stored of it. */
record record_copy(const record *original);
void record_free(record *one);
void record_list_free(record_list *list);

/* Gives it the unit, direction and flags of a metric's description, where it has none. */
void figure_inherit(figure *own, const json_t *description);
/* Adds `better`, and a true member for each flag. */
void metric_traits_write(json_t *description, uint64_t better, uint64_t flags);

/* The stored forms: {labels, metrics}, and {tool, settings, row}. */
json_t *record_write(const record *one);
json_t *record_write_source(const record *one);
record record_read(const json_t *stored, const json_t *source);

#endif
