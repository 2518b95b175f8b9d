#include "formats.h"
#include "kit/kit.h"
#include "llama-rows/record.h"
#include "paste.h"
#include "scenarios.h"

#include <string.h>

static void read_other_line(scenarios *log, llama_ops_reader *operations, const char *line)
{
    source *from = log->from;
    const bfw_host *host = from->host;
    size_t mark = host->mark();
    scenarios_line(log, line);
    const char *fault = llama_ops_line(host, operations, line);
    if (fault)
        source_bad_row(from, from->number, fault);
    const char *batch = strstr(line, "{\"n_kv_max\"");
    const bfw_value *row = batch ? host->parse_json(batch) : NULL;
    if (row)
        source_row(from, from->number, row, NULL);
    else if (batch)
        source_bad_row(from, from->number, "the row is cut off, or not valid JSON");
    host->release(mark);
}

int32_t import_text(source *from)
{
    const bfw_host *host = from->host;
    paste tables = paste_new(from);
    scenarios log = {.from = from, .columns = host->new_map(), .settings = host->new_map()};
    llama_ops_reader operations = {0};
    buffer line = buffer_new(host);
    while (source_continues(from) && source_read_line(from, &line)) {
        from->number++;
        source_make_plain(line.text);
        if (!*line.text)
            continue;
        /* The script prints a failed run's output, table and all, after this word. */
        bool failure = log.open && text_begins(line.text, "ERROR:");
        bool in_table = paste_line(&tables, line.text, log.open ? log.columns : NULL,
                                   log.open ? log.settings : NULL);
        if (!in_table || failure)
            read_other_line(&log, &operations, line.text);
    }
    scenarios_finish(&log);
    paste_finish(&tables);
    from->rows += operations.records;
    return BFW_OK;
}
