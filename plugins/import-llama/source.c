#include "source.h"

#include "kit/kit.h"
#include "llama-rows/record.h"
#include "readings.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum { MOST_NAMED_ROWS = 100, MOST_NAMED_CELLS = 10, TURNS_PER_PROGRESS = 1024 };

int32_t source_open(source *from, const bfw_host *host, const bfw_input *input)
{
    struct stat status;
    *from = (source){.host = host, .input = input, .file = fopen(input->path, "re")};
    if (!from->file)
        return host->stop(host, BFW_FAILED, host->format("%s: %s", input->name, strerror(errno)));
    if (fstat(fileno(from->file), &status) == 0)
        from->bytes = (double)status.st_size;
    return BFW_OK;
}

static void sum_up(const source *from)
{
    const bfw_host *host = from->host;
    const char *name = from->input->name;
    if (from->bad_rows > MOST_NAMED_ROWS)
        host->warn(host, host->format("%s: %zu more bad rows were left out", name,
                                      from->bad_rows - MOST_NAMED_ROWS));
    if (from->bad_cells > MOST_NAMED_CELLS)
        host->warn(host, host->format("%s: %zu more figures were left out", name,
                                      from->bad_cells - MOST_NAMED_CELLS));
    if (from->stray_lines > 0)
        host->warn(host, host->format("%s: skipped %zu line%s of other text, from line %s", name,
                                      from->stray_lines, from->stray_lines == 1 ? "" : "s",
                                      from->first_stray));
}

int32_t source_finish(source *from, int32_t status)
{
    const bfw_host *host = from->host;
    const char *name = from->input->name;
    bool unreadable = ferror(from->file);
    fclose(from->file);
    if (from->cancelled)
        return BFW_CANCELLED;
    if (status != BFW_OK)
        return status;
    if (unreadable)
        return host->stop(host, BFW_FAILED, host->format("%s: cannot read all of it", name));
    sum_up(from);
    if (from->rows == 0 && !from->input->revisions)
        return host->stop(host, BFW_FAILED,
                          host->format("%s: no measurements: %s", name,
                                       from->bad_rows ? "every row is bad" : "it holds no rows"));
    return BFW_OK;
}

bool source_continues(source *from)
{
    if (++from->turns % TURNS_PER_PROGRESS == 0) {
        const bfw_host *host = from->host;
        const char *name = from->input->name;
        int32_t status =
            from->table ? host->progress(host, name, (double)from->turns, 0, "rows")
                        : host->progress(host, name, (double)ftello(from->file), from->bytes, "B");
        from->cancelled = status == BFW_CANCELLED;
    }
    return !from->cancelled;
}

void source_trim_end(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
}

bool source_read_line(source *from, buffer *line)
{
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(from->file)) != EOF && c != '\n' && c != '\r')
        if (c != '\0' && length < BUFFER_LIMIT)
            line->text[length++] = (char)c;
    if (c == '\r' && (c = getc_unlocked(from->file)) != '\n')
        ungetc(c, from->file);
    buffer_cut(line, length);
    return c != EOF || length > 0;
}

void source_each_line(source *from, void (*read)(void *reader, char *line), void *reader)
{
    buffer line = buffer_new(from->host);
    while (source_continues(from) && source_read_line(from, &line)) {
        size_t mark = from->host->mark();
        from->number++;
        read(reader, line.text);
        from->host->release(mark);
    }
}

void source_make_plain(char *line)
{
    char *out = line;
    for (const char *in = line; *in; in++) {
        if (in[0] == '\x1b' && in[1] == '[') {
            in += 1 + strspn(in + 2, "0123456789;");
            in += in[1] != '\0';
        } else if (text_begins(in, NO_BREAK_SPACE)) {
            *out++ = ' ';
            in++;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    source_trim_end(line);
}

const char *source_place(const source *from, size_t line)
{
    const char *name = from->input->name;
    return from->table ? from->host->format("%s: table %s, row %zu", name, from->table, line)
                       : from->host->format("%s:%zu", name, line);
}

void source_warn(source *from, size_t line, const char *message)
{
    from->host->warn(from->host, from->host->format("%s: %s", source_place(from, line), message));
}

void source_warn_partial(source *from, size_t line, const char *why)
{
    const bfw_host *host = from->host;
    import_warn_partial(host, host->format("%s: %s", source_place(from, line), why));
}

void source_bad_row(source *from, size_t line, const char *why)
{
    if (++from->bad_rows <= MOST_NAMED_ROWS)
        source_warn_partial(
            from, line,
            from->host->format("%s; this row is left out, so the import is partial", why));
}

void source_bad_cell(source *from, size_t line, const char *why)
{
    if (++from->bad_cells <= MOST_NAMED_CELLS)
        source_warn(from, line, from->host->format("%s; this figure is left out", why));
}

void source_count_row(source *from, size_t line, const char *fault)
{
    if (fault)
        source_bad_row(from, line, fault);
    else
        from->rows++;
}

static void read_benchy_document(source *from, size_t line, const bfw_value *document)
{
    const bfw_host *host = from->host;
    EACH_ITEM (entry, host->get(document, "benchmarks")) {
        source_count_row(from, line, benchy_record_json(host, document, entry, "pp"));
        source_count_row(from, line, benchy_record_json(host, document, entry, "tg"));
    }
}

void source_row(source *from, size_t line, const bfw_value *row, const bfw_value *settings)
{
    const bfw_host *host = from->host;
    if (host->get(row, "op_name"))
        source_count_row(from, line, llama_ops_record(host, row));
    else if (host->get(row, "n_kv_max"))
        source_count_row(from, line, batched_record_json(host, row));
    else if (host->get(row, "benchmarks"))
        read_benchy_document(from, line, row);
    else
        source_count_row(from, line,
                         llama_bench_record(host, row, &(bfw_record){.settings = settings},
                                            source_place(from, line)));
}

void source_stray(source *from, size_t line, const char *text)
{
    if (line == from->last_stray)
        return;
    from->last_stray = line;
    if (from->stray_lines++ == 0)
        snprintf(from->first_stray, sizeof from->first_stray, "%zu: %.*s", line,
                 (int)strcspn(text, "\r\n"), text);
}
