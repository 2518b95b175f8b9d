/* bfw plugins */
#include "base/files.h"
#include "base/schema.h"
#include "base/words.h"
#include "cli/commands.h"
#include "host/catalog.h"

#include <stdio.h>

PRINTF_LIKE(1) static void say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    AUTO_FREE char *text = text_vformat(format, values), *safe = text_printable(text, true);
    va_end(values);
    puts(safe);
}

static char *describe_roles(const plugin *loaded)
{
    buffer out = {0};
    for (hook_kind hook = HOOK_LOAD; hook < HOOK_COUNT; hook++)
        if (plugin_role(hook) && plugin_has(loaded, hook)) {
            buffer_separate(&out, ", ");
            buffer_text(&out, plugin_role(hook));
        }
    return buffer_take(&out);
}

static void print_line(const plugin *loaded)
{
    AUTO_FREE char *roles = describe_roles(loaded);
    const json_t *description = plugin_description(loaded);
    say("%-20s %-17s %-6s %s", plugin_name(loaded), roles, value_get_text(description, "version"),
        value_get_text(description, "help"));
}

static void print_details(const plugin *loaded)
{
    const json_t *description = plugin_description(loaded);
    print_line(loaded);
    say("from %s", plugin_path(loaded));
    if (json_object_size(plugin_schema(loaded)))
        say("\nParameters:");
    EACH_MEMBER (name, entry, plugin_schema(loaded)) {
        AUTO_FREE char *type = schema_describe_type((uint32_t)value_get_integer(entry, "type"));
        AUTO_FREE char *fallback = value_get(entry, "default")
                                       ? value_dump(value_get(entry, "default"), VALUE_COMPACT)
                                       : NULL;
        say("  %-14s %s (%s%s%s%s)", name, text_or(value_get_text(entry, "help"), ""), type,
            value_get_integer(entry, "flags") & BFW_REQUIRED ? "; required" : "",
            fallback ? "; default " : "", text_or(fallback, ""));
    }
    if (json_array_size(value_get(description, "metrics")))
        say("\nMetrics:");
    EACH_ITEM (metric, value_get(description, "metrics")) {
        const char *better = value_get_text(metric, "better"),
                   *unit = value_get_text(metric, "unit");
        say("  %-26s %s (%s%s%s%s)", value_get_text(metric, "name"),
            text_or(value_get_text(metric, "help"), ""), unit && *unit ? unit : "no unit",
            better ? "; " : "", text_or(better, ""), better ? " is better" : "");
    }
    AUTO_FREE char *inherited = words_join(value_get(description, "inherit"), " ");
    if (*inherited)
        say("\nIts engine also inherits: %s", inherited);
}

/* What works, but will trouble the plugin's users. */
static void print_advice(const plugin *loaded)
{
    const json_t *description = plugin_description(loaded);
    if (!*value_get_text(description, "version"))
        say("advice: give it a version; changing that makes stored results stale");
    EACH_MEMBER (name, entry, value_get(description, "params"))
        if (!value_get(entry, "help"))
            say("advice: the parameter \"%s\" has no help", name);
    if (!plugin_has(loaded, HOOK_RUN))
        return;
    if (!plugin_has(loaded, HOOK_DESCRIBE) && !plugin_has(loaded, HOOK_PREPARE))
        say("advice: without a describe hook that gives a fingerprint, a rebuilt engine is not "
            "measured again");
    if (!plugin_has(loaded, HOOK_CHECK) &&
        !value_get(json_array_get(value_get(description, "metrics"), 0), "better"))
        say("advice: its first metric is neither BFW_HIGHER nor BFW_LOWER, so it cannot be "
            "compared");
}

static int check_file(const char *file)
{
    failure why;
    AUTO_FREE char *path = path_absolute(file);
    plugin *loaded = plugin_open(path, &why);
    if (!loaded)
        return command_fail(EXIT_WRONG_RESULTS, &why);
    const plugin *rival = catalog_holder(plugin_name(loaded));
    bool duplicate = rival && !path_same(plugin_path(rival), path);
    if (duplicate) {
        failure_set(&why, "%s: its name \"%s\" is a duplicate, already taken by %s; rename it",
                    file, plugin_name(loaded), plugin_path(rival));
    } else {
        print_details(loaded);
        say("\n%s: ok", file);
        print_advice(loaded);
    }
    plugin_free(loaded);
    return duplicate ? command_fail(EXIT_WRONG_RESULTS, &why) : 0;
}

int command_plugins(const arguments *given)
{
    failure why;
    const char *name = value_text_at(value_get(given, ""), 0);
    if (value_get(given, "check"))
        return check_file(value_get_text(given, "check"));
    const plugin *named = name ? catalog_find(name, HOOK_LOAD, &why) : NULL;
    if (named)
        print_details(named);
    for (plugin *const *one = name ? NULL : catalog_all(); one && *one; one++)
        print_line(*one);
    return name && !named ? command_fail(EXIT_USAGE, &why) : 0;
}
