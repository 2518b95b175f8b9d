/* When llama-bench's timed repetitions ran, from the arrival of its --progress lines. */
#ifndef LLAMA_SPANS_H
#define LLAMA_SPANS_H

#include <bfw/plugin.h>

typedef struct span_reader {
    double started_s;
    bfw_value *beginnings; /* from "TEST REPETITION", both counted from 1, to the time */
} span_reader;

/* Call it just before the process starts. */
span_reader spans_start(const bfw_host *host);

/* Takes the next line of standard error, as it arrives. */
void spans_read(const bfw_host *host, span_reader *reader, const char *line);

/* Gives `record` the spans, tokens and advice of the row at `index`, which arrived at `ended_s`.
 * It gets no spans where the lines and the row's times do not bear each other out. */
void spans_give(const bfw_host *host, const span_reader *reader, size_t index, const bfw_value *row,
                double ended_s, bfw_record *record);

#endif
