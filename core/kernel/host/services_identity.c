/* The host table's ways to say what a case is: its fingerprint and its command. */
#include "base/files.h"
#include "host/services.h"
#include "system/fingerprint.h"

static void fingerprint(const bfw_host *host, const char *part, const char *value)
{
    (void)host;
    if (!part || !value)
        return;
    json_t *parts = value_map_at(current_hook.answer, "fingerprint");
    const char *earlier = value_get_text(parts, part);
    value_set(parts, part, earlier ? value_format("%s %s", earlier, value) : value_text(value));
}

/* bfw checks after each run that these files are still the ones that it fingerprinted. */
static void watch_file(const char *path)
{
    value_set_text(value_map_at(current_hook.answer, "watched"), path, fingerprint_inode(path).hex);
}

static int32_t fingerprint_file(const bfw_host *host, const char *part, const char *path,
                                uint32_t how)
{
    identifier print;
    failure why;
    path = text_or(path, "");
    hook_set_waiting(true);
    bool known = how == BFW_BY_STAT ? fingerprint_stat(path, &print, &why)
                                    : fingerprint_content(path, &print, &why);
    hook_set_waiting(false);
    if (!known)
        return hook_stop(BFW_FAILED, why.text);
    if (how == BFW_BY_CONTENT)
        watch_file(path);
    fingerprint(host, part, print.hex);
    return BFW_OK;
}

static bool fingerprint_part(const char *part, const json_t *paths, failure *why)
{
    identifier print;
    if (!json_array_size(paths))
        return true;
    if (!fingerprint_contents(paths, &print, why))
        return false;
    EACH_ITEM (path, paths)
        watch_file(json_string_value(path));
    fingerprint(NULL, part, print.hex);
    return true;
}

static int32_t fingerprint_program(const bfw_host *host, const char *const *argv,
                                   const char **found)
{
    (void)host;
    const json_t *build = value_get(current_hook.context, "build");
    if (found)
        *found = NULL;
    if (build && !value_get_flag(build, "ready"))
        return hook_stop(BFW_PENDING, "not built yet");
    failure why;
    hook_set_waiting(true);
    AUTO_JSON json_t *files =
        fingerprint_program_files(argv, value_get(current_hook.context, "env"),
                                  value_get_text(current_hook.params, "cwd"), &why);
    AUTO_JSON json_t *program = files ? json_pack("[O]", value_get(files, "program")) : NULL;
    bool known = files && fingerprint_part("program", program, &why) &&
                 fingerprint_part("libraries", value_get(files, "libraries"), &why) &&
                 fingerprint_part("scripts", value_get(files, "scripts"), &why);
    hook_set_waiting(false);
    if (known && found)
        *found = arena_keep(text_copy(value_get_text(files, "program")));
    return known ? BFW_OK : hook_stop(BFW_FAILED, why.text);
}

static void show_command(const bfw_host *host, const char *const *argv)
{
    (void)host;
    value_set(current_hook.answer, "command", value_words(argv));
}

void services_add_identity(bfw_host *host)
{
    host->fingerprint = fingerprint;
    host->fingerprint_file = fingerprint_file;
    host->fingerprint_program = fingerprint_program;
    host->show_command = show_command;
}
