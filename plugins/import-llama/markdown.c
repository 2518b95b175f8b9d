#include "markdown.h"

#include "kit/kit.h"
#include "llama-rows/columns.h"
#include "llama-rows/label.h"

#include <math.h>
#include <string.h>

/* The first build known to default to `-fa auto`, and so to hide the column for that. */
enum { FLASH_AUTO_BUILD = 9749 };

enum { MOST_REMEMBERED_ROWS = 1000 };

static const char BUILD[] = "\\bbuild: (?<commit>[0-9a-f]{6,40}|unknown) \\((?<number>[0-9]+)\\)";
static const char GPU[] = "(?|Device ([0-9]+): (.+?), (?:compute capability|gfx)|ggml_vulkan: "
                          "([0-9]+) = (.+) \\(.*\\) \\| uma)";

/* llama-bench prints two decimals, so three digits after a comma are someone's thousands. */
#define NUMBER "[0-9]+(?:\\.[0-9]+|,[0-9]{1,2})?"

/* Consoles and forums mangle the sign in many ways, but an arrow or a dash joins two speeds. */
#define PLUS_MINUS "(?:\\+/?-|\\?+|&plusmn;|&#177;|\\\\pm|(?!→|⇒|–|—|’)[^\\x00-\\x7f]{1,12})"

static const char SPEED[] = "^(?<mean>" NUMBER ")(?: *" PLUS_MINUS " *(?<deviation>" NUMBER "))?$";

/* Without the marks of a quotation. */
static const char *unquoted(const char *line)
{
    return line + strspn(line, "> \t");
}

static const bfw_value *new_cell(const bfw_host *host, char *text)
{
    source_trim_end(text);
    text += strspn(text, " \t");
    size_t length = strlen(text);
    for (; length > 1 && strchr("*`", *text) && text[length - 1] == *text; length -= 2) {
        text[length - 1] = '\0';
        text++;
    }
    return host->new_text(text);
}

static const bfw_value *split_cells(const bfw_host *host, const char *line)
{
    bfw_value *cells = host->new_list();
    char *cell = host->alloc(strlen(line) + 1), *out = cell;
    for (line += *line == '|'; *line; line++) {
        if (*line == '|') {
            host->push(cells, new_cell(host, cell));
            cell = ++out;
        } else {
            line += line[0] == '\\' && line[1] == '|';
            *out++ = *line;
        }
    }
    if (*cell)
        host->push(cells, new_cell(host, cell));
    return cells;
}

static bool is_header(const bfw_host *host, const char *line)
{
    return strcasestr(line, "t/s") && host->match(MARKDOWN_HEADER, line);
}

static const bfw_value *match_build(const bfw_host *host, const char *line)
{
    return strstr(line, "build: ") ? host->match(BUILD, line) : NULL;
}

/* The build is named after the rows. Looking ahead for it saves keeping them all in memory. */
static void find_build(markdown *reader)
{
    const bfw_host *host = reader->from->host;
    FILE *file = reader->from->file;
    off_t position = ftello(file);
    char *line = reader->ahead.text;
    for (bool done = false; !done && source_read_line(reader->from, &reader->ahead);) {
        source_make_plain(line);
        size_t mark = host->mark();
        const bfw_value *build = match_build(host, line);
        done = build || is_header(host, line);
        if (build)
            host->put(reader->table, "build", build);
        host->release(mark);
    }
    fseeko(file, position, SEEK_SET);
}

static void open_table(markdown *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    bfw_value *columns = host->new_list();
    const char *border = strstr(line, "| model ");
    line = border ? border : line;
    for (const char *const *heading = host->words(split_cells(host, line)); *heading; heading++)
        host->push(columns, host->new_text(column_for_heading(*heading)));
    host->put(reader->table, "columns", columns);
    host->put(reader->table, "build", NULL);
    reader->bordered = *line == '|';
    reader->foreign = false;
    reader->last_row = reader->from->number;
    find_build(reader);
}

static void note_gpu(markdown *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    const bfw_value *gpu = host->match(GPU, line);
    if (!gpu)
        return;
    const char *others = text_at(host, reader->table, "gpus"), *name = text_at(host, gpu, "2");
    if (others && host->integer(host->get(gpu, "1")) > 0)
        name = host->format("%.1000s, %s", others, name);
    host->put(reader->table, "gpus", host->new_text(name));
}

static const bfw_value *with_point(const bfw_host *host, const char *number)
{
    const char *comma = number ? strchr(number, ',') : NULL;
    if (!comma)
        return host->new_text(number);
    return host->new_text(host->format("%.*s.%s", (int)(comma - number), number, comma + 1));
}

/* "2.75 MiB" or "1.44 M" as a whole number; other text stays as it is. */
static const bfw_value *amount(const bfw_host *host, const char *cell)
{
    const bfw_value *parts = host->match("^([0-9]{1,5}[.,][0-9]+) *(MiB|GiB|M|B)$", cell);
    if (!parts)
        return host->new_text(cell);
    const char *unit = text_at(host, parts, "2");
    double factor = unit[1] ? (*unit == 'M' ? 0x1p20 : 0x1p30) : (*unit == 'M' ? 1e6 : 1e9);
    double number = host->number(with_point(host, text_at(host, parts, "1")));
    return host->new_integer(llround(number * factor));
}

static const char *put_cell(const bfw_host *host, bfw_value *row, const char *name,
                            const char *cell)
{
    test_label test;
    if (strcasecmp(name, "test") == 0) {
        if (!test_label_parse(host, cell, &test))
            return host->format("\"%.40s\" is no test such as pp512 or tg128", cell);
        host->put(row, "n_prompt", host->new_integer(test.prompt));
        host->put(row, "n_gen", host->new_integer(test.generated));
        host->put(row, "n_depth", host->new_integer(test.depth));
    } else if (strcasecmp(name, "t/s") == 0) {
        const bfw_value *speed = host->match(SPEED, cell);
        if (!speed)
            return host->format("t/s is \"%.40s\", not a finite number and its deviation", cell);
        host->put(row, "avg_ts", with_point(host, text_at(host, speed, "mean")));
        host->put(row, "stddev_ts", with_point(host, text_at(host, speed, "deviation")));
    } else if (strcmp(name, "model_size") == 0 || strcmp(name, "model_n_params") == 0) {
        host->put(row, name, amount(host, cell));
    } else {
        host->put(row, name, host->new_text(cell));
    }
    return NULL;
}

/* llama-bench does not escape the bars in the patterns of -ot, so surplus cells belong there. */
static const char *put_cells(const bfw_host *host, bfw_value *row, const bfw_value *columns,
                             const bfw_value *cells)
{
    const char *const *names = host->words(columns), *const *cell = host->words(cells);
    size_t count = host->count(cells), expected = host->count(columns);
    bool has_patterns = false;
    for (size_t i = 0; names[i]; i++)
        has_patterns |= strcmp(names[i], "tensor_buft_overrides") == 0;
    if (count < expected || (count > expected && !has_patterns))
        return host->format("%zu cells under %zu headings", count, expected);
    const char *fault = NULL;
    for (; *names && !fault; names++) {
        const char *text = *cell++;
        for (; count > expected && strcmp(*names, "tensor_buft_overrides") == 0; count--)
            text = host->format("%.4000s|%s", text, *cell++);
        fault = put_cell(host, row, *names, text);
    }
    return fault;
}

/* The columns that come from outside the table. */
static bfw_value *new_row(const markdown *reader, const bfw_value *known)
{
    const bfw_host *host = reader->from->host;
    const bfw_value *build = host->get(reader->table, "build");
    bfw_value *row = host->new_map();
    host->put(row, "build_commit", host->get(build, "commit"));
    host->put(row, "build_number", host->get(build, "number"));
    host->put(row, "gpu_info", host->get(reader->table, "gpus"));
    map_merge(host, row, known);
    return row;
}

/* "Before" and "after" are often pasted without the lines that tell their builds apart. */
static void warn_if_repeated(markdown *reader, const bfw_value *row)
{
    source *from = reader->from;
    const bfw_host *host = from->host;
    bfw_value *test = host->new_map();
    for (const char *name = NULL; (name = host->next_key(row, name));)
        if (strcmp(name, "avg_ts") != 0 && strcmp(name, "stddev_ts") != 0)
            host->put(test, name, host->get(row, name));
    const char *key = host->to_json(test, 0), *earlier = text_at(host, reader->unnamed, key);
    if (earlier) {
        source_warn(from, from->number,
                    host->format("line %s has the same test and no build either, so the two count "
                                 "as runs of one case; if they are different builds, save them as "
                                 "two files and compare with --by file",
                                 earlier));
        reader->unnamed = NULL;
    } else if (host->count(reader->unnamed) < MOST_REMEMBERED_ROWS) {
        host->put(reader->unnamed, key, host->new_integer((int64_t)from->number));
    }
}

static void read_row(markdown *reader, const char *line, const bfw_value *known,
                     const bfw_value *settings)
{
    source *from = reader->from;
    const bfw_host *host = from->host;
    const bfw_value *columns = host->get(reader->table, "columns");
    bfw_value *row = new_row(reader, known);
    const char *fault = columns ? put_cells(host, row, columns, split_cells(host, line))
                                : "the table's header is missing";
    bool closed = line[strlen(line) - 1] == '|';
    if (!fault && !closed && (reader->bordered || !host->get(row, "stddev_ts")))
        fault = "the row is cut off";
    bool flash_auto = host->integer(host->get(row, "n_gpu_layers")) < 0 ||
                      host->get(row, "load_mode") ||
                      host->integer(host->get(row, "build_number")) >= FLASH_AUTO_BUILD;
    if (flash_auto && !host->get(row, "flash_attn"))
        host->put(row, "flash_attn", host->new_integer(-1));
    if (!fault && !known && reader->unnamed && !host->get(row, "build_commit"))
        warn_if_repeated(reader, row);
    if (fault)
        source_bad_row(from, from->number, fault);
    else
        source_row(from, from->number, row, settings);
    reader->last_row = from->number;
}

/* Backends print between the rows, even tables of their own. */
static bool is_row(const markdown *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    if (host->match("\\| *\\**(pp|tg) ?[0-9][^|]*\\|[^|]*±[^|]*\\|?$", line))
        return true;
    if (reader->foreign || !host->get(reader->table, "columns"))
        return false;
    return (*line == '|' && reader->last_row + 1 == reader->from->number) ||
           host->match("\\| *\\**(pp|tg) ?[0-9][^|]*\\|[^|]*\\|?$", line);
}

bool markdown_line(markdown *reader, const char *line, const bfw_value *known,
                   const bfw_value *settings)
{
    const bfw_host *host = reader->from->host;
    line = unquoted(line);
    if (strstr(line, "Device ") || strstr(line, "ggml_vulkan: "))
        note_gpu(reader, line);
    if (!strchr(line, '|')) {
        reader->foreign = false;
        if (!match_build(host, line))
            return false;
        host->put(reader->table, "columns", NULL);
        host->put(reader->table, "gpus", NULL);
    } else if (is_header(host, line)) {
        open_table(reader, line);
    } else if (!line[strspn(line, "|-: ")]) {
        reader->foreign = reader->last_row + 2 < reader->from->number;
        if (!reader->foreign)
            reader->last_row = reader->from->number;
    } else if (is_row(reader, line)) {
        read_row(reader, line, known, settings);
    } else {
        return false;
    }
    return true;
}
