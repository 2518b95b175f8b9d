/* Undoes what a spreadsheet does to llama-bench's CSV when it saves the file again. */
#ifndef LLAMA_IMPORT_SPREADSHEET_H
#define LLAMA_IMPORT_SPREADSHEET_H

#include "source.h"

typedef struct spreadsheet {
    source *from;
    bool decimal_comma; /* the file's separator leaves the comma free for numbers */
    bool tabs;          /* which any locale uses */
    bfw_value *warned;  /* the columns that have had their one warning */
} spreadsheet;

/* Spells the strings of `row` as llama-bench does, and warns of what is lost for good. Returns
 * NULL, or why the row cannot be trusted. */
const char *spreadsheet_restore(spreadsheet *sheet, bfw_value *row);

#endif
