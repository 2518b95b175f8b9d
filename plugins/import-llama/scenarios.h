/* The log of a script that runs llama-bench for each GPU scenario, model and context size. It
 * holds Markdown tables, each after lines that say what was run, or why nothing was. */
#ifndef LLAMA_IMPORT_SCENARIOS_H
#define LLAMA_IMPORT_SCENARIOS_H

#include "source.h"

#define SCENARIO_OPENING "--- Benchmark Started "

typedef struct scenarios {
    source *from;
    bfw_value *columns;  /* of llama-bench's, those that the log gives beside the table */
    bfw_value *settings; /* host, scenario and context_size */
    bool open;           /* an entry has begun */
    int32_t status;      /* of that entry */
    char reason[240];
} scenarios;

/* Takes the next line that is no part of a table. */
void scenarios_line(scenarios *log, const char *line);

/* Records the open entry, if it was skipped or went wrong. */
void scenarios_finish(scenarios *log);

#endif
