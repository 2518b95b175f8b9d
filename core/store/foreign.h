/* Storing the records that an importer reads from another tool's file. */
#ifndef STORE_FOREIGN_H
#define STORE_FOREIGN_H

#include "base/digest.h"
#include "store/store.h"

typedef struct foreign_import {
    store *db;
    const char *name, *file;
    const json_t *tools;
    const json_t *revisions; /* if not NULL, the only ones wanted */
    identifier sitting;
    size_t seen, added;
} foreign_import;

/* Each record becomes a run whose id comes from its content and from how often that content has
 * appeared in this file: reading a file twice adds nothing, and two equal rows stay two. */
bool foreign_add(void *import, json_t *record);
/* The value of the tool's revision setting, or NULL. */
char *foreign_revision(const json_t *tools, const json_t *record);

#endif
