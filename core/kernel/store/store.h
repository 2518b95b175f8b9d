/*
 * The store: one SQLite file to which rows are only ever added. schema.c has its tables.
 * The first failure of any call is kept and later calls do nothing: ask store_check().
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/failure.h"
#include "base/value.h"

typedef struct store store;

enum { STORE_SCHEMA = 1 };

/* Whether the file is a store, of whatever release. */
bool store_recognise(const char *path);
/* Creates it if need be. Fails if another bfw is writing, and waits for a dead one's cleanup. */
store *store_open_writer(const char *path, failure *why);
store *store_open_reader(const char *path, failure *why);
/* A nameless one that vanishes when it is closed. */
store *store_open_scratch(failure *why);
void store_close(store **opened);
#define AUTO_STORE CLEANUP(store_close)

bool store_check(const store *db, failure *why);
/* Whoever holds this descriptor makes the next writer wait. */
int store_cleanup_lock(const store *db);

/* Transactions nest; the outermost commit counts. */
void store_begin(store *db);
bool store_commit(store *db, failure *why);
/* Undoes the outermost transaction, and forgets its failure. */
void store_rollback(store *db);
/* Microseconds that order rows: near the time of day, but never before an earlier stamp. */
int64_t store_stamp(store *db);

#endif
