/*
 * A file of JSON rows is seldom one valid document: a crash leaves it open, backends print into it
 * and later runs are appended. So this finds where each row begins and ends, and the host parses
 * the rows one by one.
 */
#include "buffer.h"
#include "formats.h"

#include <ctype.h>

/* Every row opens so, which finds the next one even in the middle of a row that was cut off. */
static const char ROW_OPENING[] = "{\"build_commit\"";

/* What tells the entries of a context-depth script's cache apart, beside their rows in `perf`. */
static const char *const ENTRY_SETTINGS[] = {"hf_model", "base_params", "context_size", NULL};

typedef struct json_reader {
    source *from;
    buffer text;     /* the open object, or else the current line of text between objects */
    size_t start;    /* the line on which that began */
    size_t depth;    /* of brackets in the open object; 0 between objects */
    size_t wrappers; /* objects around the rows that are still open */
    bool in_string, escaped, array_open;
    bool whole;       /* the open object is llama-benchy's, which is written at once and read so */
    char previous;    /* the last character outside a string that is not blank */
    bfw_value *entry; /* holds `settings`, for the rows of the open wrapper */
} json_reader;

static bool resembles_row(const char *text)
{
    return strstr(text, "\"build_commit\"") || strstr(text, "\"n_prompt\"") ||
           strstr(text, "\"avg_ts\"") || strstr(text, "\"n_kv_max\"") ||
           strstr(text, "\"pp_throughput\"");
}

static void restart(json_reader *reader)
{
    buffer_cut(&reader->text, 0);
    reader->start = reader->from->number;
    reader->depth = 0;
    reader->in_string = reader->escaped = reader->whole = false;
}

static void abandon(json_reader *reader, const char *why)
{
    const char *text = reader->text.text;
    if (resembles_row(text) || strncmp(text, ROW_OPENING, reader->text.length) == 0)
        source_bad_row(reader->from, reader->start, why);
    else
        source_stray(reader->from, reader->start, text);
    restart(reader);
}

/* llama-bench puts a blank after each separating comma, so one between digits is a decimal mark. */
static void mend_decimal_commas(char *text)
{
    bool in_string = false;
    for (char *at = text + 1; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (*at == ',' && !in_string && isdigit((unsigned char)at[-1]) &&
                 isdigit((unsigned char)at[1]))
            *at = '.';
    }
}

static const char *why_not_json(const bfw_host *host, const char *text)
{
    const bfw_value *found = host->match("\"(\\w{1,40})\":[^\"]*?(-?\\b(?i:inf|nan)\\w*)", text);
    if (!found)
        return "the row is not valid JSON";
    return host->format("%s holds %s, not a finite number", host->text(host->get(found, "1")),
                        host->text(host->get(found, "2")));
}

static void finish_object(json_reader *reader)
{
    const bfw_host *host = reader->from->host;
    char *text = reader->text.text;
    const bfw_value *row = host->parse_json(text);
    if (!row && host->match("\"avg_ts\": [0-9]+,[0-9]", text)) {
        mend_decimal_commas(text);
        row = host->parse_json(text);
    }
    bool empty_entry = host->type(host->get(row, "perf")) == BFW_LIST;
    if (row && resembles_row(text))
        source_row(reader->from, reader->start, row, host->get(reader->entry, "settings"));
    else if (!empty_entry)
        abandon(reader, why_not_json(host, text));
    restart(reader);
}

/* The open object turns out to hold an array of rows. Its keys so far describe them. */
static void open_wrapper(json_reader *reader)
{
    const bfw_host *host = reader->from->host;
    const bfw_value *wrapper = host->parse_json(host->format("%s]}", reader->text.text));
    bfw_value *settings = host->new_map();
    for (const char *const *key = ENTRY_SETTINGS; *key; key++)
        if (host->get(wrapper, *key))
            host->put(settings, *key, host->get(wrapper, *key));
    host->put(reader->entry, "settings", settings);
    reader->wrappers++;
    restart(reader);
}

static void finish_stray_text(json_reader *reader)
{
    const char *text = reader->text.text;
    if (strstr(text, "\"avg_ts\""))
        source_bad_row(reader->from, reader->start, "the beginning of the row is missing");
    else if (text[strspn(text, "[], \t\r")] && reader->wrappers == 0)
        source_stray(reader->from, reader->start, text + strspn(text, " \t"));
    else if (strpbrk(text, "[]"))
        reader->array_open = strrchr(text, '[') && !strchr(strrchr(text, '['), ']');
    restart(reader);
}

/* Reads past blanks, and says whether a key comes next. The file may also end there. */
static bool key_follows(source *from)
{
    int c;
    while (isspace(c = getc_unlocked(from->file)))
        from->number += c == '\n';
    ungetc(c, from->file);
    return c == '"' || c == EOF;
}

static void read_between_objects(json_reader *reader, char c)
{
    size_t line = reader->from->number;
    if (c == '{' && key_follows(reader->from)) {
        finish_stray_text(reader);
        buffer_add(&reader->text, "{", 1);
        reader->start = line;
        reader->depth = 1;
        reader->previous = c;
    } else if (c == '}' && reader->wrappers > 0) {
        buffer_cut(&reader->text, 0);
        reader->wrappers--;
        reader->from->host->put(reader->entry, "settings", NULL);
    } else if (c == '\n') {
        finish_stray_text(reader);
    } else {
        buffer_add(&reader->text, &c, 1);
    }
}

static bool ends_with_row_opening(const buffer *text)
{
    size_t length = sizeof ROW_OPENING - 1;
    return text->length > length && strcmp(text->text + text->length - length, ROW_OPENING) == 0;
}

static void take_over_from_cut_row(json_reader *reader)
{
    buffer_cut(&reader->text, reader->text.length - strlen(ROW_OPENING));
    abandon(reader, "the row is cut off");
    buffer_add(&reader->text, ROW_OPENING, strlen(ROW_OPENING));
    reader->depth = 1;
}

/* An object begins inside the open one. Returns false if that has ended the open one. */
static bool nests(json_reader *reader)
{
    if (reader->previous == '[' && !reader->whole)
        reader->whole = strstr(reader->text.text, "\"benchmarks\"") &&
                        strstr(reader->from->input->head, "\"pp_throughput\"");
    if (reader->previous == ':' || reader->whole)
        return true;
    if (reader->previous == '[' && !resembles_row(reader->text.text))
        open_wrapper(reader);
    else
        abandon(reader, "the row is cut off");
    return false;
}

static void read_in_object(json_reader *reader, char c)
{
    if (c == '\n' && reader->in_string) {
        abandon(reader, "the row is cut off");
    } else if (c == '{' && !reader->in_string && !nests(reader)) {
        read_between_objects(reader, c);
    } else if (!buffer_add(&reader->text, &c, 1)) {
        abandon(reader, BUFFER_TOO_LONG);
    } else if (c == '"' && ends_with_row_opening(&reader->text)) {
        take_over_from_cut_row(reader);
    } else if (reader->in_string) {
        reader->in_string = reader->escaped || c != '"';
        reader->escaped = !reader->escaped && c == '\\';
    } else if (!isspace((unsigned char)c)) {
        reader->previous = c;
        reader->in_string = c == '"';
        reader->depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (reader->depth == 0)
            finish_object(reader);
    }
}

int32_t import_json(source *from)
{
    const bfw_host *host = from->host;
    json_reader reader = {.from = from, .text = buffer_new(host), .entry = host->new_map()};
    reader.start = from->number = 1;
    size_t mark = host->mark();
    for (int c; (c = getc_unlocked(from->file)) != EOF;) {
        from->number += c == '\n';
        if (reader.depth > 0)
            read_in_object(&reader, (char)c);
        else
            read_between_objects(&reader, (char)c);
        if (c == '}' || c == '\n') {
            host->release(mark);
            if (!source_continues(from))
                return BFW_CANCELLED;
        }
    }
    if (reader.depth > 0) {
        abandon(&reader, "the row is cut off");
        return BFW_OK;
    }
    finish_stray_text(&reader);
    if (reader.array_open && from->rows > 0)
        source_warn_partial(
            from, from->number,
            "the array is never closed, so the run broke off and the import is partial");
    return BFW_OK;
}
