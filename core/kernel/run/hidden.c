#include "run/hidden.h"

#include "base/files.h"
#include "base/secrets.h"
#include "plan/references.h"
#include "system/cache.h"
#include "system/fingerprint.h"

/* It stays in the cache, so that nobody can try guesses against a store or a bundle. Without it
 * such results go stale, which is the safe side. */
static const char *salt(void)
{
    static char *known;
    if (known)
        return known;
    AUTO_FREE char *path = path_join(cache_directory(), "salt");
    failure unwritten;
    int lock = cache_lock("salt", &unwritten);
    known = files_read_small(path);
    if (!known) {
        known = text_format("%s%s", identifier_random().hex, identifier_random().hex);
        files_replace(path, known, strlen(known), &unwritten);
    }
    files_close(&lock);
    return known;
}

static void add_value(json_t *values, const char *name, const char *value)
{
    if (secrets_is_name(name) && !secrets_is_credential(name))
        value_set_text(values, name, value);
}

void hidden_add_part(json_t *parts, const recipe *own, const json_t *variables)
{
    AUTO_JSON json_t *values = json_object(), *named = json_object(),
                     *params = value_copy_map(own->params);
    EACH_MEMBER (name, value, variables)
        add_value(values, name, json_string_value(value));
    /* Whatever goes into a credential is one, and a variable's value is in the list already. */
    json_object_del(params, "env");
    EACH_MEMBER (name, entry, plugin_schema(own->runner))
        if (value_get_integer(entry, "flags") & (BFW_SECRET | BFW_NOT_IDENTITY))
            json_object_del(params, name);
    EACH_MEMBER (name, value, value_get(own->params, "env"))
        if (!secrets_is_name(name))
            value_push(value_list_at(params, "env"), value_share(value));
    AUTO_JSON json_t *shown = references_show(params);
    references_collect(shown, named);
    EACH_MEMBER (name, unused, named)
        if (text_starts(name, "env."))
            add_value(values, name, getenv(name + strlen("env.")));
    if (!json_object_size(values))
        return;
    AUTO_JSON json_t *salted = json_pack("[sO]", salt(), values);
    fingerprint_add_part(parts, PART_HIDDEN, identifier_of_value(salted).hex);
}
