/* No value of llama-bench's holds a line end. So each line is parsed alone, and a quote that a
 * crash left open cannot swallow the rows after it. */
#include "formats.h"
#include "spreadsheet.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

typedef struct csv_reader {
    source *from;
    struct csv_parser parser;
    spreadsheet sheet;
    bfw_value *header; /* holds `columns`, of the latest header line */
    bfw_value *fields; /* of the current line */
} csv_reader;

static void add_field(void *field, size_t length, void *state)
{
    csv_reader *reader = state;
    const bfw_host *host = reader->from->host;
    (void)length;
    host->push(reader->fields, host->new_text(field ? field : ""));
}

/* Fills reader->fields. False if the line's quotes do not pair up. */
static bool split_line(csv_reader *reader, const char *line)
{
    size_t length = strlen(line);
    reader->fields = reader->from->host->new_list();
    bool whole = csv_parse(&reader->parser, line, length, add_field, NULL, reader) == length;
    if (csv_fini(&reader->parser, add_field, NULL, reader) == 0)
        return whole;
    /* A strict parser stays inside the open quote; this resets it. */
    int options = csv_get_opts(&reader->parser);
    csv_set_opts(&reader->parser, CSV_APPEND_NULL);
    csv_fini(&reader->parser, NULL, NULL, NULL);
    csv_set_opts(&reader->parser, (unsigned char)options);
    return false;
}

/* Blanks around a field do not count, but a tab may be the separator. */
static int is_blank(unsigned char c)
{
    return c == ' ';
}

static void read_header(csv_reader *reader, char *line, char separator)
{
    const bfw_host *host = reader->from->host;
    for (char *at = line; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    reader->sheet.decimal_comma = separator != ',';
    reader->sheet.tabs = separator == '\t';
    split_line(reader, line);
    host->put(reader->header, "columns", reader->fields);
}

/* Without the empty fields that a spreadsheet adds at the end. */
static size_t count_filled(const bfw_host *host, const bfw_value *fields)
{
    size_t count = host->count(fields);
    while (count > 0 && !*host->text(host->at(fields, count - 1)))
        count--;
    return count;
}

static void read_row(csv_reader *reader, const bfw_value *columns)
{
    source *from = reader->from;
    const bfw_host *host = from->host;
    size_t count = host->count(reader->fields), expected = count_filled(host, columns);
    if (count < expected || count_filled(host, reader->fields) > host->count(columns)) {
        source_bad_row(from, from->number,
                       host->format("%zu fields under %zu headers", count, expected));
        return;
    }
    bfw_value *row = host->new_map();
    for (size_t i = 0; i < expected; i++)
        if (*host->text(host->at(columns, i)))
            host->put(row, host->text(host->at(columns, i)), host->at(reader->fields, i));
    const char *fault = spreadsheet_restore(&reader->sheet, row);
    if (fault)
        source_bad_row(from, from->number, fault);
    else
        source_row(from, from->number, row, NULL);
}

static void read_line(void *state, char *line)
{
    csv_reader *reader = state;
    source *from = reader->from;
    const bfw_host *host = from->host;
    /* Between tabs, the last fields of a row may be empty. */
    if (csv_get_delim(&reader->parser) != '\t')
        source_trim_end(line);
    const bfw_value *columns = host->get(reader->header, "columns");
    const bfw_value *header = strcasestr(line, "avg_ts") ? host->match(CSV_HEADER, line) : NULL;
    if (header)
        read_header(reader, line, *host->text(host->get(header, "1")));
    else if (columns && !split_line(reader, line))
        source_bad_row(from, from->number, "the row is cut off, or its quotes do not pair up");
    else if (columns && count_filled(host, reader->fields) > 1)
        read_row(reader, columns);
    else if (line[strspn(line, ",;\t\" ")])
        source_stray(from, from->number, line);
}

int32_t import_csv(source *from)
{
    const bfw_host *host = from->host;
    csv_reader reader = {.from = from,
                         .sheet = {.from = from, .warned = host->new_map()},
                         .header = host->new_map()};
    csv_init(&reader.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_space_func(&reader.parser, is_blank);
    source_each_line(from, read_line, &reader);
    csv_free(&reader.parser);
    return BFW_OK;
}
