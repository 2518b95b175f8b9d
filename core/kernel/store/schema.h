#ifndef STORE_SCHEMA_H
#define STORE_SCHEMA_H

#include "store/store.h"

enum { STORE_APPLICATION_ID = 0x62667731 };

/* Refuses other databases and newer stores. Sets *empty for a file that has no table yet. */
bool schema_check_store(store *db, bool *empty, failure *why);
void schema_create_store(store *db);

#endif
