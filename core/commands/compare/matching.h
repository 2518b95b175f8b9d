/* Finding each row's partner on the other side. Every column counts, unless there is a reason. */
#ifndef COMPARE_MATCHING_H
#define COMPARE_MATCHING_H

#include "compare/sides.h"

typedef struct matched_row {
    json_t *columns, *labels;
    const observation **members[SIDES];
    size_t counts[SIDES];
} matched_row;

typedef struct match_request {
    const observations *list;
    const sides *chosen;
    const char *by;
    const json_t *ignored;
} match_request;

/* The rows of one tool, in order of appearance. Either side of a row may be empty. */
typedef struct matching {
    const char *tool;
    matched_row *rows;
    size_t count;
    json_t *notes;
    json_t *differing; /* the columns in which no value is on both sides, and that still count */
    /* By column: a note that the sides may differ in it, although their rows were matched. */
    json_t *assumed;
    bool crowded; /* a row holds different cases of one side, and shows only the newest */
} matching;

/* The side that an observation is on, or SIDES. */
int matching_side(const match_request *request, const observation *one);
bool matching_has_both(const matched_row *row);
/* For a row with a baseline: the compare.labels of its configuration, and whether it has them. */
const json_t *matching_deciding_labels(const matched_row *row);
bool matching_decides(const matched_row *row);
/* The metric that its baseline is compared on, or NULL. */
const char *matching_metric(const observations *list, const matched_row *row);
matching matching_make(const match_request *request, const char *tool);
void matching_free(matching *found);

#endif
