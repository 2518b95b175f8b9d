/* A file being imported: its lines, and the account of what was and was not read from it. */
#ifndef LLAMA_IMPORT_SOURCE_H
#define LLAMA_IMPORT_SOURCE_H

#include "buffer.h"

#include <stdio.h>

typedef struct source {
    const bfw_host *host;
    const bfw_input *input;
    FILE *file;
    double bytes;
    const char *table; /* in a database, where `number` is a row's */
    size_t number;     /* of the current line, from 1 */
    size_t rows, bad_rows, bad_cells, stray_lines, last_stray, turns;
    char first_stray[100];
    bool cancelled;
} source;

/* On failure the reason is recorded. */
int32_t source_open(source *from, const bfw_host *host, const bfw_input *input);

/* Closes the file and sums up. Returns the hook's status, given the reader's. */
int32_t source_finish(source *from, int32_t status);

/* Reads a line of any system, without its end and NULs. False at the end of the file. */
bool source_read_line(source *from, buffer *line);

/* Calls `read` for each line, blank ones too, and then frees what the host gave it. */
void source_each_line(source *from, void (*read)(void *reader, char *line), void *reader);

/* Tells the host that reading goes on. False once the user has interrupted. */
bool source_continues(source *from);

/* Records a row of any tool, with further `settings` or NULL; or warns of it. */
void source_row(source *from, size_t line, const bfw_value *row, const bfw_value *settings);

/* Warns that the row at `line` is lost. */
void source_bad_row(source *from, size_t line, const char *why);

/* Counts a row as recorded; or, given a `fault`, as lost. */
void source_count_row(source *from, size_t line, const char *fault);

/* Warns that a row is recorded without one of its figures. */
void source_bad_cell(source *from, size_t line, const char *why);

/* "FILE:LINE", or the like for a database. */
const char *source_place(const source *from, size_t line);

void source_warn(source *from, size_t line, const char *message);
/* The same, where measurements are lost. */
void source_warn_partial(source *from, size_t line, const char *why);

/* Counts a line that is no part of the format. */
void source_stray(source *from, size_t line, const char *text);

/* Drops a terminal's colours and trailing blanks, and mends no-break spaces, in place. */
void source_make_plain(char *line);

/* Cuts off trailing blanks, in place. */
void source_trim_end(char *text);

#endif
