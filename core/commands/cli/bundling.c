#include "cli/bundling.h"

#include "base/files.h"
#include "base/words.h"
#include "bundle/bundle.h"
#include "bundle/scrub.h"
#include "cli/publish.h"
#include "report/report.h"
#include "store/sittings.h"

#include <math.h>

typedef struct bundle_files {
    bundle_file *items;
    size_t count;
} bundle_files;

static void bundle_files_free(bundle_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].name);
        buffer_free(&files->items[i].content);
    }
    free(files->items);
}

/* Takes over the name. */
static buffer *add_file(bundle_files *files, char *name)
{
    APPEND(files->items, files->count, (bundle_file){name});
    return &files->items[files->count - 1].content;
}

static char *safe_name(const char *text)
{
    char *name = text_slice(text, 80);
    for (char *at = name; *at; at++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.", *at) ||
            (at == name && *at == '.'))
            *at = '_';
    return name;
}

/* The files of each name's newest sitting, and the command that repeats it. */
static void add_configurations(bundle_files *files, store *db, buffer *readme)
{
    AUTO_JSON json_t *sittings = store_sittings(db), *seen = json_object();
    EACH_ITEM (one, sittings) {
        AUTO_FREE char *name = safe_name(text_or(value_get_text(one, "name"), ""));
        AUTO_JSON json_t *as_run =
            value_get(seen, name) ? NULL : store_config(db, value_get_text(one, "id"));
        if (!as_run)
            continue;
        json_t *written = value_map_at(seen, name);
        AUTO_JSON json_t *words = json_pack("[so]", "bfw", value_share(value_get(one, "kind")));
        EACH_MEMBER (path, text, value_get(as_run, "files")) {
            AUTO_FREE char *file = safe_name(path_name(path));
            if (value_get(written, file))
                continue;
            buffer_text(add_file(files, text_format("config/%s/%s", name, file)),
                        json_string_value(text));
            if (!json_object_size(written)) {
                value_push(words, value_text("-c"));
                value_push(words, value_text(files->items[files->count - 1].name));
            }
            value_set(written, file, json_true());
        }
        EACH_ITEM (assignment, value_get(as_run, "sets")) {
            value_push(words, value_text("--set"));
            value_push(words, value_share(assignment));
        }
        if (value_get(as_run, "range"))
            value_push(words, value_format("--range=%s", value_get_text(as_run, "range")));
        EACH_ITEM (axis, value_get(value_get(one, "settings"), "over"))
            value_push(words, value_format("--over=%s", json_string_value(axis)));
        if (value_get(value_get(one, "settings"), "race"))
            value_push(words, value_text("--race"));
        AUTO_FREE char *line = words_quote(words);
        buffer_format(readme, "To repeat %s: %s\n", name, line);
    }
}

static bool add_reports(bundle_files *files, store *db, failure *why)
{
    static const char *const reports[][2] = {
        {"table", "report.txt"}, {"json", "report.json"}, {"html", "report.html"}};
    CLEANUP(campaign_list_free) campaign_list campaigns = {0};
    if (!campaign_load(&campaigns, db, &(campaign_query){0}, why))
        return false;
    if (!campaigns.count)
        return FAIL(why, "there are no such results to bundle; `bfw history` lists them");
    AUTO_RESULTS result_set *results = report_make(&campaigns, NAN);
    CLEANUP(outputs_free) outputs list = {0};
    for (size_t i = 0; i < LENGTH(reports); i++) {
        if (!outputs_add_flag(&list, reports[i][0], why))
            return false;
        AUTO_REPLY hook_reply reply = publish_render(&list.items[i], NULL, results);
        if (reply.status != BFW_OK)
            return FAIL(why, "the %s report failed: %s", reports[i][0], reply.reason);
        *add_file(files, text_format("reports/%s", reports[i][1])) = reply.output;
        reply.output = (buffer){0};
    }
    return true;
}

bool bundling_write(const char *path, store *db, const char *name, const char *label, failure *why)
{
    AUTO_STORE store *clean = scrub_copy(db, name, label, why);
    CLEANUP(bundle_files_free) bundle_files files = {0};
    if (!clean || !add_reports(&files, clean, why))
        return false;
    AUTO_BUFFER buffer readme = {0};
    buffer_text(&readme, "Benchmark results from bfw. reports/ is ready to read, config/ holds the "
                         "configurations as they\n"
                         "were run, and data/ holds every machine, fingerprint, run, record and "
                         "log as JSON lines.\n\n"
                         "To check: bfw verify FILE, or unpack it and run sha256sum -c SHA256SUMS\n"
                         "To read: bfw report -i FILE\n");
    add_configurations(&files, clean, &readme);
    buffer_text(add_file(&files, text_copy("README.txt")), readme.data);
    return bundle_write(path, clean, files.items, files.count, why);
}
