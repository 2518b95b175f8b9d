/* Finding plugins: in the chosen directories, then $BFW_PLUGIN_PATH, then among the bundled ones. A
 * file that is faulty, or whose name is taken, gets a warning and is left out. */
#ifndef HOST_CATALOG_H
#define HOST_CATALOG_H

#include "host/call.h"

bool catalog_add_directory(const char *directory, failure *why);
/* `hook` is what it must have: HOOK_RUN for a runner, say, or HOOK_LOAD for any plugin. */
plugin *catalog_find(const char *name, hook_kind hook, failure *why);
/* The plugin that keeps a user's from having this name, or NULL. */
const plugin *catalog_holder(const char *name);
/* Every plugin, ending with NULL. Valid until the next call into the catalog. */
plugin *const *catalog_all(void);
/* The first that is `wanted`, or NULL: the user's own, then the bundled ones named import-*, then
 * the rest. Later ones are not loaded, which spares the runners' large libraries. */
plugin *catalog_search(bool (*wanted)(plugin *, const void *user), const void *user);
/* The plugin that lays out comparisons of this tool's rows, or NULL. */
plugin *catalog_find_arranger(const char *tool);
/* Every probe, ending with NULL. The array is the caller's. */
plugin **catalog_probes(void);
/* Ends all workers, so that the next ones inherit what bfw holds by then. */
void catalog_rest(void);
void catalog_close(void);

#endif
