/* The records that an importer reads from another tool's file, as runs. */
#ifndef STORE_FOREIGN_H
#define STORE_FOREIGN_H

#include "store/runs.h"

#define FOREIGN_NAME "imported"

/* The value of the tool's revision setting, or NULL. */
char *foreign_revision(const json_t *tools, const record *one);

typedef struct foreign_import {
    store *db;
    const char *name, *file;
    const json_t *tools;
    identifier sitting;
    identifier continued; /* the sitting that read this file when it was shorter; or empty */
    size_t seen, added;
    size_t untimed; /* known rows without a time, which may be equal to the stored ones by chance */
} foreign_import;

/* Stores a record. False once the store has failed. */
bool foreign_add(void *import, const record *one);
/* After the last record: warns of rows that were taken for another file's, and may not be. */
void foreign_finish(const foreign_import *import);

#endif
