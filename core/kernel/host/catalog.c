#include "host/catalog.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "system/installation.h"

#define BUNDLED "lib/bfw/plugins"
#define IMPORTER_PREFIX "import-"

static plugin **plugins;
static size_t count;
static json_t *directories, *tried, *users_own;
static size_t directories_read;

static plugin *loaded_plugin(const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(plugin_name(plugins[i]), name))
            return plugins[i];
    return NULL;
}

static plugin *load_bundled(const char *name);

static void load(const char *path, bool bundled)
{
    AUTO_FREE char *real = realpath(path, NULL);
    if (!tried) {
        tried = json_object();
        users_own = json_array();
    }
    if (value_get(tried, text_or(real, path)))
        return;
    value_set(tried, text_or(real, path), json_true());
    failure why;
    plugin *fresh = plugin_open(path, &why);
    if (!fresh) {
        notice(NOTICE_WARNING, "%s", why.text);
        return;
    }
    const plugin *rival = bundled ? NULL : load_bundled(plugin_name(fresh));
    if (rival) {
        notice(NOTICE_WARNING,
               "%s is left out: its name \"%s\" is a duplicate, already taken by %s; rename it",
               path, plugin_name(fresh), plugin_path(rival));
        plugin_free(fresh);
        return;
    }
    if (!bundled) {
        plugin_rest(fresh);
        value_push(users_own, value_text(plugin_name(fresh)));
    }
    plugins = memory_checked(reallocarray(plugins, count + 2, sizeof(plugin *)));
    plugins[count++] = fresh;
    plugins[count] = NULL;
}

/* A bundled plugin's file has its name, so the others need not be loaded to find it. */
static plugin *load_bundled(const char *name)
{
    if (!loaded_plugin(name) && !strchr(name, '/')) {
        AUTO_FREE char *relative = text_format(BUNDLED "/%s.so", name),
                       *path = installation_path(relative);
        if (path_exists(path))
            load(path, true);
    }
    return loaded_plugin(name);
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
    return plugins ? plugins : none;
}

plugin *catalog_find(const char *name, hook_kind hook, failure *why)
{
    load_users_plugins();
    plugin *found = load_bundled(name);
    if (found && (!hook || plugin_has(found, hook)))
        return found;
    AUTO_JSON json_t *known = json_array();
    for (plugin *const *other = catalog_all(); *other; other++) {
        if (hook && !plugin_has(*other, hook))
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
    AUTO_FREE char *bundled = installation_path(BUNDLED);
    AUTO_JSON json_t *files = files_list(bundled), *names = json_array(), *last = json_array();
    json_array_extend(names, users_own);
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
    plugin **found = NEW(plugin *, count + 1), **next = found;
    for (size_t i = 0; i < count; i++)
        if (plugin_has(plugins[i], HOOK_WATCH))
            *next++ = plugins[i];
    return found;
}

void catalog_rest(void)
{
    for (size_t i = 0; i < count; i++)
        plugin_rest(plugins[i]);
}

void catalog_close(void)
{
    while (count)
        plugin_free(plugins[--count]);
    free(plugins);
    plugins = NULL;
}
