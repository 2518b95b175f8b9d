/* One result of any tool that prints tables, and the records of the tools beside llama-bench. */
#ifndef LLAMA_IMPORT_READINGS_H
#define LLAMA_IMPORT_READINGS_H

#include <bfw/plugin.h>
#include <stdbool.h>

#define BATCHED_TOOL "llama-batched-bench"
#define SWEEP_TOOL "llama-sweep-bench"
#define BENCHY_TOOL "llama-benchy"
#define NAMELESS_TOOL "table"

enum { MOST_COLUMNS = 64, MOST_DERIVED_FIGURES = 4 };

typedef struct reading {
    bfw_value *row; /* what was run; the figures join it when it is recorded */
    /* Named as in the tool's JSON, and ending with a zeroed one. A missing deviation is NaN. */
    bfw_figure figures[MOST_COLUMNS + MOST_DERIVED_FIGURES + 1];
    size_t count;
    const char *unread; /* why a lesser figure is missing, or NULL */
} reading;

void reading_add(reading *result, bfw_figure figure);

/* NULL if there is none of that name. */
bfw_figure *reading_find(reading *result, const char *metric);

/* Gives each figure without samples that many `repetitions`, or one if it has no deviation. */
void reading_assume_repetitions(reading *result, uint64_t repetitions);

/* Records the figures. The columns of the row are settings, except `not_settings`. */
const char *reading_record(const bfw_host *host, reading *result, const char *tool,
                           const bfw_value *labels, const char *const *not_settings);

/* Like reading_record(), each of these returns NULL, or records nothing and says what is wrong. */

/* A row of llama-batched-bench or, without the column `pl`, of llama-sweep-bench. */
const char *batched_record(const bfw_host *host, reading *result);
const char *batched_record_json(const bfw_host *host, const bfw_value *row);

const char *benchy_record(const bfw_host *host, reading *result);
/* The `phase` "pp" or "tg" of one entry of `benchmarks` in llama-benchy's JSON. */
const char *benchy_record_json(const bfw_host *host, const bfw_value *document,
                               const bfw_value *entry, const char *phase);

/* Its table names a prompt only in the row above the generation that followed it. Call this for
 * each row in turn; `shared` holds the columns that all rows of the table get. */
void benchy_carry_prompt(const bfw_host *host, bfw_value *row, bfw_value *shared);

#endif
