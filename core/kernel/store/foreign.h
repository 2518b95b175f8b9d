/* The records that an importer reads from another tool's file, as runs. */
#ifndef STORE_FOREIGN_H
#define STORE_FOREIGN_H

#include "store/runs.h"

#define FOREIGN_NAME "imported"

/* The value of the tool's revision setting, or NULL. */
char *foreign_revision(const json_t *tools, const json_t *record);

typedef struct foreign_run {
    run run;
    json_t *definition; /* of its take */
} foreign_run;

/* Its id is that of its content, until foreign_number() has been called. */
foreign_run foreign_run_of(const json_t *record, const json_t *tools);
/* Makes the id from the content and from how often that has appeared in this file: reading a file
 * twice adds nothing, and two equal rows stay two. */
void foreign_number(foreign_run *one, int64_t occurrence);
void foreign_run_free(foreign_run *one);
#define AUTO_FOREIGN CLEANUP(foreign_run_free)

typedef struct foreign_import {
    store *db;
    const char *name, *file;
    const json_t *tools;
    identifier sitting;
    size_t seen, added;
} foreign_import;

/* Stores a record. False once the store has failed. */
bool foreign_add(void *import, json_t *record);

#endif
