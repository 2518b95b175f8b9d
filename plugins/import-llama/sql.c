/* Gathers the statements of a file of SQL. Only CREATE TABLE and INSERT are looked at. */
#include "buffer.h"
#include "formats.h"
#include "llama-rows/insert.h"

#include <strings.h>

/* Lines that a dump has besides its tables and rows. */
static const char HOUSEKEEPING[] = "(?i)^\\s*(--|PRAGMA|BEGIN|COMMIT|END|ALTER|DROP|CREATE|\\);)";

typedef struct sql_reader {
    source *from;
    buffer statement;  /* what is still to be read of the open statement */
    size_t start;      /* the line on which that began */
    bool inserting;    /* it is an INSERT */
    bool in_string;    /* its last line ended inside a quoted value */
    bool more_rows;    /* an INSERT goes on after a comma */
    bfw_value *tables; /* each table's columns */
    bfw_value *insert; /* holds `columns`, of the open INSERT */
} sql_reader;

static const char *find_statement(const char *line)
{
    const char *text = line + strspn(line, "; \t");
    if (strncasecmp(text, "INSERT ", 7) == 0 || strncasecmp(text, "CREATE TABLE", 12) == 0)
        return text;
    if (strncmp(text, "--", 2) == 0)
        return NULL;
    /* A backend's banner may lack its line end. */
    const char *create = strstr(text, "CREATE TABLE"), *insert = strstr(text, "INSERT INTO");
    return create && (!insert || create < insert) ? create : insert;
}

static bool holds_results(const bfw_host *host, const bfw_value *columns)
{
    for (const char *const *name = host->words(columns); *name; name++)
        if (strcmp(*name, "avg_ts") == 0 || strcmp(*name, "op_name") == 0)
            return true;
    return false;
}

/* Reads "(...), (...)". Returns what follows, or NULL where that cannot be told. */
static const char *read_rows(sql_reader *reader, const char *text)
{
    const bfw_host *host = reader->from->host;
    const bfw_value *columns = host->get(reader->insert, "columns");
    bool wanted = holds_results(host, columns);
    do {
        size_t mark = host->mark();
        const char *before = text;
        bfw_value *row;
        const char *fault = insert_read_values(host, &text, columns, &row);
        if (wanted && fault)
            source_bad_row(reader->from, reader->start, fault);
        else if (wanted)
            source_row(reader->from, reader->start, row, NULL);
        host->release(mark);
        if (text == before)
            return NULL;
        text += strspn(text, " \t\n");
        reader->more_rows = *text == ',';
        text += strspn(text, ", \t\n");
    } while (reader->more_rows && *text);
    return text;
}

static const char *read_statement(sql_reader *reader, const char *text)
{
    const bfw_host *host = reader->from->host;
    const char *table = NULL, *rest = text;
    const bfw_value *columns = insert_read_create(host, &rest, &table);
    if (columns) {
        host->put(reader->tables, table, columns);
        return rest;
    }
    bool copies_rows = strcasestr(text, "SELECT") && host->match("(?i)\\A[^']*\\bSELECT\\b", text);
    if (copies_rows || strncasecmp(text, "INSERT", 6) != 0)
        return NULL;
    columns = insert_read_head(host, &text, &table);
    if (columns && host->count(columns) == 0)
        columns = host->get(reader->tables, table);
    if (!columns) {
        source_bad_row(reader->from, reader->start,
                       "the INSERT is cut off, or lacks its columns or VALUES");
        return NULL;
    }
    host->put(reader->insert, "columns", columns);
    return read_rows(reader, text);
}

static void finish_statement(sql_reader *reader)
{
    const char *text = reader->statement.text;
    if (!*text)
        return;
    if (reader->more_rows)
        text = read_rows(reader, text);
    while (text && (text = find_statement(text)))
        text = read_statement(reader, text);
    buffer_cut(&reader->statement, 0);
}

static void add_line(sql_reader *reader, char *text)
{
    buffer *statement = &reader->statement;
    if (statement->length == 0) {
        reader->start = reader->from->number;
        reader->inserting = reader->more_rows || strncasecmp(text, "INSERT", 6) == 0;
        reader->in_string = false;
    }
    reader->in_string = reader->inserting && insert_ends_in_string(text, reader->in_string);
    if (!reader->in_string)
        source_trim_end(text);
    size_t length = strlen(text);
    if (!buffer_add(statement, text, length) || !buffer_add(statement, "\n", 1)) {
        source_bad_row(reader->from, reader->start, BUFFER_TOO_LONG);
        buffer_cut(statement, 0);
        return;
    }
    if (reader->in_string || length == 0)
        return;
    bool row_ends = reader->inserting && length > 1 && strcmp(text + length - 2, "),") == 0;
    if (row_ends || text[length - 1] == ';') {
        finish_statement(reader);
        reader->more_rows = row_ends;
    }
}

static void read_line(void *state, char *line)
{
    sql_reader *reader = state;
    source *from = reader->from;
    /* Even inside a quoted value, since a crash may have left that open. */
    const char *opening = find_statement(line);
    if (opening) {
        finish_statement(reader);
        reader->more_rows = false;
        add_line(reader, (char *)opening);
    } else if (reader->statement.length > 0) {
        add_line(reader, line);
    } else if (line[strspn(line, " \t")]) {
        if (reader->more_rows)
            add_line(reader, line);
        else if (!from->host->match(HOUSEKEEPING, line))
            source_stray(from, from->number, line);
    }
}

int32_t import_sql(source *from)
{
    const bfw_host *host = from->host;
    sql_reader reader = {.from = from,
                         .statement = buffer_new(host),
                         .tables = host->new_map(),
                         .insert = host->new_map()};
    source_each_line(from, read_line, &reader);
    finish_statement(&reader);
    return BFW_OK;
}
