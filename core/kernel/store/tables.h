/* The store a row at a time, whatever the table: for adding, merging and bundling. */
#ifndef STORE_TABLES_H
#define STORE_TABLES_H

#include "store/store.h"

/* Ends with NULL. */
extern const char *const store_tables[];

typedef bool (*row_visitor)(void *user, const char *table, json_t *row, failure *why);

/* In a fixed order. With a `name`, only the rows that its results need. */
bool store_each_row(store *db, const char *table, const char *name, row_visitor visit, void *user,
                    failure *why);
/* False if a row with its id was there already. */
bool store_put_row(store *db, const char *table, const json_t *row);
/* Adds what `to` lacks, and counts the runs among that. */
bool store_merge(store *to, store *from, size_t *new_runs, failure *why);

#endif
