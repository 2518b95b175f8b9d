#include "cli/inputs.h"

#include "base/decode.h"
#include "base/files.h"
#include "base/notice.h"
#include "bundle/bundle.h"
#include "host/catalog.h"
#include "plan/settings.h"
#include "store/foreign.h"
#include "store/tables.h"
#include "system/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { SEARCHED_BYTES = 1 << 20 }; /* by the bundled importers */

static json_t *partly_read; /* the names of inputs that lost rows */

json_t *inputs_named(const arguments *given, bool with_operands)
{
    json_t *names = json_array();
    json_array_extend(names, value_get(given, "input"));
    json_array_extend(names, with_operands ? value_get(given, "") : NULL);
    return names;
}

const char *inputs_store_path(const arguments *given)
{
    return text_or(value_get_text(given, "store"), DEFAULT_STORE);
}

static bool needs_copy(const char *name)
{
    char head[4];
    AUTO_CLOSE int file =
        text_equal(name, "-") || !path_is_file(name) ? -1 : open(name, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, head, sizeof head);
    /* /dev/stdin and /dev/fd/N mean another file in a worker. */
    return length < 0 || decode_has_mark(head, length) || text_starts(name, "/dev/");
}

static bool copy_input(input *out, failure *why)
{
    FILE *from = text_equal(out->name, "-") ? stdin : fopen(out->name, "rbe");
    if (!from)
        return FAIL(why, "cannot read %s: %s", out->name, strerror(errno));
    free(out->path);
    out->path = files_temporary(why);
    out->is_copy = out->path != NULL;
    FILE *to = out->path ? memory_checked(fopen(out->path, "wbe")) : NULL;
    errno = 0;
    bool copied = to && (decode_stream(from, to) ||
                         FAIL(why, "cannot read %s: %s", out->name,
                              errno == EILSEQ ? "it is not valid UTF-16" : strerror(errno)));
    if (to)
        fclose(to);
    if (from != stdin)
        fclose(from);

    return copied;
}

static json_t *argument_for(const input *opened, const json_t *revisions)
{
    return json_pack("{s:o, s:o, s:o}", "name",
                     value_text(text_equal(opened->name, "-") ? "standard input" : opened->name),
                     "path", value_text(opened->path), "revisions", value_share(revisions));
}

static bool recognises(plugin *candidate, const void *argument)
{
    if (!plugin_has(candidate, HOOK_RECOGNISE))
        return false;
    AUTO_REPLY hook_reply reply =
        plugin_call(candidate, &(hook_call){HOOK_RECOGNISE, .argument = argument});
    if (reply.died)
        notice(NOTICE_WARNING, "%s", reply.reason);
    return reply.status == BFW_OK;
}

static bool find_importer(input *out, failure *why)
{
    AUTO_JSON json_t *argument = argument_for(out, NULL);
    out->importer = catalog_search(recognises, argument);
    return out->importer || FAIL(why, "%s holds no results in a format that bfw knows%s",
                                 value_get_text(argument, "name"),
                                 files_tree_size(out->path) > SEARCHED_BYTES
                                     ? "; in text, the first must come within the first MiB"
                                     : "");
}

bool input_open(input *out, const char *name, failure *why)
{
    *out = (input){text_copy(name), text_copy(name)};
    if (needs_copy(name) && !copy_input(out, why))
        return false;
    /* A store that was created a moment ago is still empty. */
    bool empty = files_tree_size(out->path) == 0 && text_ends(name, ".sqlite");
    out->is_store = empty || store_recognise(out->path);
    out->is_bundle = !out->is_store && bundle_recognise(out->path);
    return out->is_store || out->is_bundle || find_importer(out, why);
}

void input_close(input *opened)
{
    if (opened->is_copy)
        unlink(opened->path);
    free(opened->name);
    free(opened->path);
}

bool input_each_record(const input *opened, record_handler on_record, void *user, failure *why)
{
    AUTO_JSON json_t *argument = argument_for(opened, opened->revisions);
    AUTO_JSON json_t *context = json_pack("{s:b}", "without_rows", opened->without_rows);
    AUTO_REPLY hook_reply reply = plugin_call(
        opened->importer, &(hook_call){HOOK_READ, .context = context, .argument = argument,
                                       .on_record = on_record, .user = user});
    EACH_ITEM (warning, reply.warnings)
        notice(NOTICE_WARNING, "%s", json_string_value(warning));
    if (reply.status != BFW_OK)
        return FAIL(why, "%s", reply.reason);
    if (value_get_flag(reply.answer.reply, "partial")) {
        partly_read = partly_read ? partly_read : json_array();
        value_push_once(partly_read, value_share(value_get(argument, "name")));
    }
    return reply.record_count || opened->revisions ||
           FAIL(why, "%s holds no measurements", value_get_text(argument, "name"));
}

static bool read_foreign(const input *opened, store *db, const char *name, size_t *new_runs,
                         failure *why)
{
    foreign_import import = {db, text_or(name, FOREIGN_NAME), opened->name,
                             plugin_tools(opened->importer)};
    bool whole = input_each_record(opened, foreign_add, &import, why);
    foreign_finish(&import);
    *new_runs += import.added;
    return store_check(db, why) && whole;
}

static bool read_own(const input *opened, store *db, size_t *new_runs, failure *why)
{
    if (opened->is_bundle)
        return bundle_import(opened->path, db, new_runs, why);
    AUTO_STORE store *from = store_open_reader(opened->path, why);
    return from && store_merge(db, from, new_runs, why);
}

bool input_import(const input *opened, store *db, const char *name, size_t *new_runs, failure *why)
{
    size_t added = 0;
    store_begin(db);
    if (!(opened->importer ? read_foreign(opened, db, name, &added, why)
                           : read_own(opened, db, &added, why)) ||
        !store_commit(db, why)) {
        store_rollback(db);
        return false;
    }
    *new_runs += added;
    return true;
}

store *input_as_store(const input *opened, const json_t *revisions, failure *why)
{
    if (opened->is_store)
        return store_open_reader(opened->path, why);
    store *db = store_open_scratch(why);
    size_t new_runs = 0;
    input narrowed = *opened;
    narrowed.revisions = revisions;
    if (db && !input_import(&narrowed, db, NULL, &new_runs, why))
        store_close(&db);
    return db;
}

json_t *input_quick_revisions(const input *opened, bool with_times)
{
    if (!opened->importer)
        return NULL;
    AUTO_JSON json_t *argument = argument_for(opened, NULL);
    AUTO_JSON json_t *context = json_pack("{s:b}", "without_times", !with_times);
    AUTO_REPLY hook_reply reply =
        plugin_call(opened->importer,
                    &(hook_call){HOOK_LIST_REVISIONS, .context = context, .argument = argument});
    if (reply.died)
        notice(NOTICE_WARNING, "%s", reply.reason);
    return reply.status == BFW_OK ? json_incref(reply.answer.reply) : NULL;
}

void inputs_add_partly_read(json_t *unread)
{
    EACH_ITEM (name, partly_read)
        value_push(unread, value_format("part of %s", json_string_value(name)));
}

bool inputs_pass_over(json_t *unread, size_t count, const failure *why)
{
    if (!unread || json_array_size(unread) + 1 >= count || interrupt_signal())
        return false;
    notice(NOTICE_ERROR, "%s", why->text);
    value_push(unread, value_text(why->text));
    return true;
}

store *inputs_read_some(const json_t *names, const arguments *given, json_t *unread, failure *why)
{
    size_t count = json_array_size(names), new_runs = 0;
    if (!count)
        return store_open_reader(inputs_store_path(given), why);
    store *db = count > 1 ? store_open_scratch(why) : NULL;
    EACH_ITEM (name, db || count == 1 ? names : NULL) {
        CLEANUP(input_close) input one;
        bool opened = input_open(&one, json_string_value(name), why);
        if (count == 1)
            return opened ? input_as_store(&one, NULL, why) : NULL;
        if (!(opened && input_import(&one, db, NULL, &new_runs, why)) &&
            !inputs_pass_over(unread, count, why)) {
            store_close(&db);
            break;
        }
    }
    return db;
}

store *inputs_read(const json_t *names, const arguments *given, failure *why)
{
    return inputs_read_some(names, given, NULL, why);
}
