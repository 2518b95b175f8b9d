#include "formats.h"
#include "llama-rows/record.h"
#include "markdown.h"
#include "scenarios.h"

#include <string.h>

typedef struct text_reader {
    source *from;
    markdown tables;
    scenarios log;
    llama_ops_reader operations;
} text_reader;

static void read_line(void *state, char *line)
{
    text_reader *reader = state;
    source *from = reader->from;
    const scenarios *log = &reader->log;
    source_make_plain(line);
    if (!*line)
        return;
    /* The script prints a failed run's output, table and all, after this word. */
    bool failure = log->open && strncmp(line, "ERROR:", strlen("ERROR:")) == 0;
    bool in_table = markdown_line(&reader->tables, line, log->open ? log->columns : NULL,
                                  log->open ? log->settings : NULL);
    if (in_table && !failure)
        return;
    scenarios_line(&reader->log, line);
    const char *fault = llama_ops_line(from->host, &reader->operations, line);
    if (fault)
        source_bad_row(from, from->number, fault);
}

int32_t import_text(source *from)
{
    const bfw_host *host = from->host;
    text_reader reader = {
        .from = from,
        .tables = {.from = from,
                   .table = host->new_map(),
                   .unnamed = host->new_map(),
                   .ahead = buffer_new(host)},
        .log = {.from = from, .columns = host->new_map(), .settings = host->new_map()}};
    source_each_line(from, read_line, &reader);
    scenarios_finish(&reader.log);
    from->rows += reader.operations.records;
    return BFW_OK;
}
