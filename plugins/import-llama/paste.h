/* Finds the tables in a log or a post. What a table means can depend on the text after it, so
 * they are gathered first and recorded at the end. */
#ifndef LLAMA_IMPORT_PASTE_H
#define LLAMA_IMPORT_PASTE_H

#include "table.h"

#define CELL_START "(?:^|[|\\t])[ *`\"]*"
#define CELL_END "[ *`\"]*(?:[|\\t]|\\r?$)"

/* A cell with a unit of speed that follows no number. */
#define SPEED_TITLE                                                                                \
    "[^|\\t\\n]{0,40}(?<![0-9]|[ .|][0-9] |[ .|][0-9]{2} |[0-9]{3} )" SPEED_UNIT "[^|\\t\\n]{0,"   \
    "40}"

/* Matches the header line of a table of speeds. */
/* clang-format off */
#define TABLE_HEADER "(?i)" \
    "[|\\t][ *`\"]*(?:S[_ ](?:PP|TG)\\b|" TEST_NAME "[ (]*" SPEED_UNIT ")" \
    "|[|\\t][ *`\"]*" TEST_NAME "[ *`\"]*[|\\t][ *`\"]*" TEST_NAME CELL_END \
    "|[|\\t]" SPEED_TITLE "[|\\t]" SPEED_TITLE CELL_END \
    "|" CELL_START "(?:test|task)[ *`\"]*[|\\t].*(?:" SPEED_UNIT "|" SIDE_WORD ".*" SIDE_WORD ")"
/* clang-format on */

/* The same with only blanks between its cells, which cannot be told from those inside them. */
#define UNRULED_HEADER "(?i)^[^|\\t\\n]*\\b(test|N_KV)  [^|\\t\\n]* t/s"

/* A line such as "build: 3c585b3 (9222)". */
typedef struct build_line {
    struct build_line *next;
    size_t line;
    const char *commit, *number;
    const table *touches; /* the table that it follows with no other text between, or NULL */
} build_line;

typedef struct paste {
    source *from;
    table *tables, *last_table;
    build_line *builds, *last_build;
    bfw_value *notes;    /* holds the `gpus` and the `caption` that were seen last */
    bfw_value *preamble; /* the columns that a program's log gave for the table to come */
    table *open;         /* whose rows may follow */
    size_t last_line;    /* its latest */
    size_t speed_titles; /* the last other line, if it has bars and a unit of speed; else 0 */
    bool foreign;        /* another program's table is being passed over */
    bool interrupted;    /* other text has come since that line */
    bool gpus_used;
} paste;

paste paste_new(source *from);

/* Takes the next line, and returns whether it belongs to a table. A scenario log gives `columns`
 * and `settings` for its tables; else both are NULL. Keeps what the host allocates meanwhile. */
bool paste_line(paste *reader, char *line, const bfw_value *columns, const bfw_value *settings);

/* Records the rows of all tables. */
void paste_finish(paste *reader);

/* Gives each table the commit of its own line among `builds`. */
void builds_assign(source *from, table *tables, const build_line *builds);

/* Fills in the columns that a table omits, where they are not llama-bench's usual `defaults`. */
void builds_fill_omitted(source *from, table *tables, const bfw_value *defaults);

/* Gives the setting `table` to tables whose equal tests are no repeats of one another. */
void repeats_keep_apart(source *from, table *tables);

#endif
