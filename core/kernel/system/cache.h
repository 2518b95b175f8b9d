/* $BFW_CACHE: its locks, and the list of what bfw has made or fetched. */
#ifndef SYSTEM_CACHE_H
#define SYSTEM_CACHE_H

#include "base/failure.h"
#include "base/value.h"

/* Absolute. It may not exist yet. */
const char *cache_directory(void);
char *cache_path(const char *kind, const char *name);

/* Waits for the lock of this name, which dies with its holder. Returns a descriptor to close. */
int cache_lock(const char *name, failure *why);
/* Keeps cache_prune() away until bfw exits. */
void cache_mark_in_use(void);

/* `remove` is the command that removes it; without one, `name` is a path to delete. */
void cache_own(const char *kind, const char *name, const char *about, int64_t bytes,
               const char *const *remove);
/* [{kind, name, about, bytes, made}] */
json_t *cache_list(void);
/* Removes all that is listed, and adds up what that freed. */
bool cache_prune(int64_t *freed_bytes, failure *why);

#endif
