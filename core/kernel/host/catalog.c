#include "host/catalog.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "system/installation.h"

#define BUNDLED "lib/bfw/plugins"
#define IMPORTER_PREFIX "import-"

typedef struct plugin_list {
    plugin **items; /* ends with NULL */
    size_t count;
} plugin_list;

static plugin_list loaded, ours, users_own; /* the first is the other two together */
static json_t *directories, *tried;
static size_t directories_read;

static void append(plugin_list *list, plugin *one)
{
    list->items = memory_checked(reallocarray(list->items, list->count + 2, sizeof(plugin *)));
    list->items[list->count++] = one;
    list->items[list->count] = NULL;
}

static plugin *named(const plugin_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(plugin_name(list->items[i]), name))
            return list->items[i];
    return NULL;
}

static plugin *load_bundled(const char *name);

static const plugin *holder_of(const char *name)
{
    AUTO_JSON json_t *reserved = words_split(BFW_RESERVED_NAMES, " ");
    const plugin *bundled = value_has_text(reserved, name) ? load_bundled(name) : NULL;
    return bundled ? bundled : named(&users_own, name);
}

static void load(const char *path, bool bundled)
{
    AUTO_FREE char *real = realpath(path, NULL);
    if (!tried)
        tried = json_object();
    if (value_get(tried, text_or(real, path)))
        return;
    value_set(tried, text_or(real, path), json_true());
    failure why;
    plugin *fresh = plugin_open(path, &why);
    if (!fresh) {
        notice(NOTICE_WARNING, "%s", why.text);
        return;
    }
    const plugin *rival = bundled ? NULL : holder_of(plugin_name(fresh));
    if (rival) {
        notice(NOTICE_WARNING,
               "%s is left out: its name \"%s\" is a duplicate, already taken by %s; rename it",
               path, plugin_name(fresh), plugin_path(rival));
        plugin_free(fresh);
        return;
    }
    if (!bundled)
        plugin_rest(fresh);
    append(bundled ? &ours : &users_own, fresh);
    append(&loaded, fresh);
}

/* A bundled plugin's file has its name, so the others need not be loaded to find it. */
static plugin *load_bundled(const char *name)
{
    if (!named(&ours, name) && !strchr(name, '/')) {
        AUTO_FREE char *relative = text_format(BUNDLED "/%s.so", name),
                       *path = installation_path(relative);
        if (path_exists(path))
            load(path, true);
    }
    return named(&ours, name);
}

static void load_directory(const char *directory, bool bundled)
{
    AUTO_JSON json_t *names = files_list(directory);
    EACH_ITEM (name, names) {
        AUTO_FREE char *path = path_join(directory, json_string_value(name));
        if (text_ends(path, ".so"))
            load(path, bundled);
    }
}

static void load_users_plugins(void)
{
    static bool environment_read;
    for (; directories_read < json_array_size(directories); directories_read++)
        load_directory(value_text_at(directories, directories_read), false);
    /* An empty entry, unlike in PATH, is not the current directory. */
    AUTO_JSON json_t *listed =
        words_split(environment_read ? NULL : getenv("BFW_PLUGIN_PATH"), ":");
    environment_read = true;
    EACH_ITEM (directory, listed)
        load_directory(json_string_value(directory), false);
}

bool catalog_add_directory(const char *directory, failure *why)
{
    if (!path_is_directory(directory))
        return FAIL(why, "the plugin directory %s does not exist", directory);
    if (!directories)
        directories = json_array();
    value_push(directories, value_text(directory));
    return true;
}

plugin *const *catalog_all(void)
{
    static plugin *const none[] = {NULL};
    AUTO_FREE char *bundled = installation_path(BUNDLED);
    load_directory(bundled, true);
    load_users_plugins();
    return loaded.items ? loaded.items : none;
}

const plugin *catalog_holder(const char *name)
{
    load_users_plugins();
    return holder_of(name);
}

static bool serves(plugin *candidate, hook_kind hook)
{
    return candidate && (!hook || plugin_has(candidate, hook));
}

plugin *catalog_find(const char *name, hook_kind hook, failure *why)
{
    load_users_plugins();
    plugin *found = named(&users_own, name);
    if (!serves(found, hook))
        found = load_bundled(name);
    if (serves(found, hook))
        return found;
    AUTO_JSON json_t *known = json_array();
    for (plugin *const *other = catalog_all(); *other; other++) {
        if (!serves(*other, hook))
            continue;
        if (text_equal(plugin_name(*other), name))
            return *other;
        value_push(known, value_text(plugin_name(*other)));
    }
    words_unknown(why, NULL, hook ? plugin_role(hook) : "plugin", name, known);
    failure_set(why, "%s; --plugin-dir loads your own", why->text);
    return NULL;
}

plugin *catalog_search(bool (*wanted)(plugin *, const void *user), const void *user)
{
    load_users_plugins();
    for (size_t i = 0; i < users_own.count; i++)
        if (wanted(users_own.items[i], user))
            return users_own.items[i];
    AUTO_FREE char *bundled = installation_path(BUNDLED);
    AUTO_JSON json_t *files = files_list(bundled), *names = json_array(), *last = json_array();
    EACH_ITEM (file, files) {
        const char *name = json_string_value(file);
        if (text_ends(name, ".so"))
            value_push(text_starts(name, IMPORTER_PREFIX) ? names : last,
                       value_format("%.*s", (int)(strlen(name) - strlen(".so")), name));
    }
    json_array_extend(names, last);
    EACH_ITEM (name, names) {
        plugin *candidate = load_bundled(json_string_value(name));
        if (candidate && wanted(candidate, user))
            return candidate;
    }
    return NULL;
}

static bool arranges(plugin *candidate, const void *tool)
{
    return value_get(plugin_tools(candidate), tool) && plugin_has(candidate, HOOK_ARRANGE);
}

plugin *catalog_find_arranger(const char *tool)
{
    return catalog_search(arranges, tool);
}

plugin **catalog_probes(void)
{
    /* Finding these by their hooks would load the runners' large libraries for every command. */
    static const char *const bundled[] = {"meter", "memory", "nvidia", "drm", "rapl", "noise"};
    load_users_plugins();
    for (size_t i = 0; i < LENGTH(bundled); i++)
        load_bundled(bundled[i]);
    plugin **found = NEW(plugin *, loaded.count + 1), **next = found;
    for (size_t i = 0; i < loaded.count; i++) {
        plugin *one = loaded.items[i], *own = named(&users_own, plugin_name(one));
        if (plugin_has(one, HOOK_WATCH) && (one == own || !serves(own, HOOK_WATCH)))
            *next++ = one;
    }
    return found;
}

void catalog_rest(void)
{
    for (size_t i = 0; i < loaded.count; i++)
        plugin_rest(loaded.items[i]);
}

void catalog_close(void)
{
    while (loaded.count)
        plugin_free(loaded.items[--loaded.count]);
    free(loaded.items);
    free(ours.items);
    free(users_own.items);
    loaded = ours = users_own = (plugin_list){0};
}
