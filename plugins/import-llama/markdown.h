/* llama-bench's Markdown tables, as printed or as pasted among other text. */
#ifndef LLAMA_IMPORT_MARKDOWN_H
#define LLAMA_IMPORT_MARKDOWN_H

#include "source.h"

/* Matches a table's header line. */
#define MARKDOWN_HEADER "(?i)\\|\\h*test\\h*\\|\\h*t/s\\h*(\\||\\r|$)"

typedef struct markdown {
    source *from;
    /* Holds the open table's `columns`, the `build` that its last line names, and the `gpus` that
     * the backend listed. */
    bfw_value *table;
    /* The line of each test that named no build; NULL once a repeat has been warned of. */
    bfw_value *unnamed;
    buffer ahead;    /* for lines after the current one */
    bool bordered;   /* its lines have a bar at each end */
    bool foreign;    /* another program's table is being passed over */
    size_t last_row; /* the line of its latest row, or of its header */
} markdown;

/* Takes the next line, and records it with the further `settings` (or NULL) if it is a row.
 * `known` (or NULL) holds columns that the table does not show. Returns whether the line belongs
 * to a table. */
bool markdown_line(markdown *reader, const char *line, const bfw_value *known,
                   const bfw_value *settings);

#endif
