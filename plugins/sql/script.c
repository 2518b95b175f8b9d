#include "script.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { STEPS_BETWEEN_PROGRESS = 100000 };

static const char *output_path(const bfw_host *host)
{
    return member_text(host, host->context, "path");
}

static bool names_database(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".sqlite") == 0 || strcasecmp(ending, ".sqlite3") == 0 ||
                      strcasecmp(ending, ".db") == 0);
}

static bool has_content(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0;
}

static bool holds_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char head[sizeof magic] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = fread(head, sizeof head, 1, file) == 1 && memcmp(head, magic, sizeof head) == 0;
    fclose(file);
    return found;
}

static const char *output_fault(const bfw_host *host)
{
    const char *path = output_path(host);
    if (!has_content(path))
        return NULL;
    if (!names_database(path))
        return holds_database(path) ? "is a database, which SQL text would replace; end its name "
                                      "in .sqlite to add to it"
                                    : NULL;
    if (!holds_database(path))
        return "is not an SQLite database; choose another path";
    /* A copy of the file would lack what these hold. */
    if (has_content(host->format("%s-wal", path)) || has_content(host->format("%s-journal", path)))
        return "has unfinished changes in its -wal or -journal file; close the program that uses "
               "it, or open it once with sqlite3";
    return NULL;
}

int32_t script_check_output(const bfw_host *host)
{
    const char *fault = output_fault(host);
    if (!fault)
        return BFW_OK;
    return host->refuse(host, "path", host->format("%s %s", output_path(host), fault));
}

static void fail(struct script *script, const char *why)
{
    const bfw_host *host = script->host;
    if (script->status == BFW_OK)
        script->status = host->stop(host, BFW_FAILED,
                                    host->format("%s; %s is unchanged", why, output_path(host)));
}

static int show_progress(void *user)
{
    struct script *script = user;
    if (script->host->progress(script->host, "adding to the database", 0, 0, "") == BFW_CANCELLED)
        script->status = BFW_CANCELLED;
    return script->status;
}

static void open_database(struct script *script)
{
    const bfw_host *host = script->host;
    script->status = script_check_output(host);
    const char *copy = script->status == BFW_OK ? host->output_copy(host) : NULL;
    if (!copy)
        script->status = BFW_FAILED;
    else if (sqlite3_open(copy, &script->database) != SQLITE_OK)
        fail(script, sqlite3_errmsg(script->database));
    else
        sqlite3_progress_handler(script->database, STEPS_BETWEEN_PROGRESS, show_progress, script);
}

void script_open(struct script *script, const bfw_host *host)
{
    *script = (struct script){host, .statement = sqlite3_str_new(NULL)};
    if (names_database(output_path(host)))
        open_database(script);
    else
        script->out = output_open(host);
    script_add(script, "BEGIN");
    script_end_statement(script);
}

int32_t script_close(struct script *script)
{
    script_add(script, "COMMIT");
    script_end_statement(script);
    sqlite3_free(sqlite3_str_finish(script->statement));
    sqlite3_close(script->database);
    int32_t written = script->out ? output_close(script->host, script->out) : BFW_OK;
    return script->status == BFW_OK ? written : script->status;
}

void script_add(struct script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_str_vappendf(script->statement, format, arguments);
    va_end(arguments);
}

void script_add_value(struct script *script, const bfw_value *value, bool as_text)
{
    const bfw_host *host = script->host;
    uint32_t type = host->type(value);
    if (type == BFW_NONE)
        script_add(script, "NULL");
    else if (type == BFW_LIST || type == BFW_MAP)
        script_add(script, "%Q", host->to_json(value, 0));
    else if (type == BFW_BOOL)
        script_add(script, as_text ? "'%d'" : "%d", (int)host->integer(value));
    else
        script_add(script, as_text || type == BFW_STRING ? "%Q" : "%s", host->text(value));
}

static void deliver(struct script *script, const char *sql)
{
    const bfw_host *host = script->host;
    if (script->database) {
        if (show_progress(script) == BFW_OK &&
            sqlite3_exec(script->database, sql, NULL, NULL, NULL) != SQLITE_OK)
            fail(script, sqlite3_errmsg(script->database));
    } else if (host->integer(host->get(host->context, "terminal"))) {
        /* The two databases share no escape for control characters: only a terminal gets one. */
        text_print_visible(script->out, sql);
    } else {
        fputs(sql, script->out);
    }
}

void script_end_statement(struct script *script)
{
    script_add(script, ";\n");
    int code = sqlite3_str_errcode(script->statement);
    if (code != SQLITE_OK)
        fail(script, sqlite3_errstr(code));
    if (script->status == BFW_OK)
        deliver(script, sqlite3_str_value(script->statement));
    sqlite3_str_reset(script->statement);
}

bool script_lacks_column(const struct script *script, const char *table, const char *column)
{
    return script->database &&
           sqlite3_table_column_metadata(script->database, "main", table, column, NULL, NULL, NULL,
                                         NULL, NULL) != SQLITE_OK;
}
