#include "scenarios.h"

#include "kit/kit.h"
#include "llama-rows/columns.h"
#include "llama-rows/record.h"

#include <string.h>

static void set_outcome(scenarios *log, int32_t status, const char *reason)
{
    log->status = status;
    snprintf(log->reason, sizeof log->reason, "%s", reason);
}

void scenarios_finish(scenarios *log)
{
    const bfw_host *host = log->from->host;
    if (log->status == BFW_OK)
        return;
    bfw_value *settings = columns_settings(host, log->columns);
    map_merge(host, settings, log->settings);
    host->record(host, &(bfw_record){.size = sizeof(bfw_record),
                                     .figures = (bfw_figure[]){{0}},
                                     .settings = settings,
                                     .tool = LLAMA_BENCH_TOOL,
                                     .time = columns_time(host, log->columns),
                                     .reason = log->reason,
                                     .status = log->status});
    log->from->rows++;
    log->status = BFW_OK;
}

/* The log has the local time and no zone, which is taken for UTC. */
static void open_entry(scenarios *log, const char *started)
{
    const bfw_host *host = log->from->host;
    scenarios_finish(log);
    log->open = true;
    const char *time = columns_parse_time(host, started, "%a %b %d %T %Y ---");
    host->put(log->columns, "test_time", host->new_text(time));
}

/* A line of what a failed llama-bench printed. */
static void read_failure(scenarios *log, const char *line)
{
    const bfw_host *host = log->from->host;
    if (host->match("(?i)out of memory|failed to allocate|OutOfDeviceMemory", line))
        set_outcome(log, BFW_OOM, line);
    else if (strstr(line, "error: "))
        set_outcome(log, BFW_FAILED, line);
}

static void read_entry_line(scenarios *log, const char *line)
{
    const bfw_host *host = log->from->host;
    const char *rest;
    const bfw_value *found;
    if ((rest = text_after(line, "scenario: ")))
        host->put(log->settings, "scenario", host->new_text(rest));
    else if ((rest = text_after(line, "context size: ")))
        host->put(log->settings, "context_size",
                  host->new_integer(host->integer(host->new_text(rest))));
    else if (text_after(line, "model: [") && (found = host->match("\\[(['\"])(.+?)\\1", line)))
        host->put(log->columns, "model_filename", host->get(found, "2"));
    else if (text_after(line, "TOO SLOW"))
        set_outcome(log, BFW_SKIPPED, "too slow");
    else if (text_after(line, "TOO BIG") || text_after(line, "SKIPPED"))
        set_outcome(log, BFW_SKIPPED, "too big");
    else if (text_after(line, "ERROR: Timeout"))
        set_outcome(log, BFW_TIMEOUT, line + strlen("ERROR: "));
    else if (text_after(line, "ERROR:"))
        set_outcome(log, BFW_FAILED, "llama-bench failed");
    if (log->status == BFW_FAILED)
        read_failure(log, line);
}

void scenarios_line(scenarios *log, const char *line)
{
    const bfw_host *host = log->from->host;
    const char *rest;
    if ((rest = text_after(line, SCENARIO_OPENING)))
        open_entry(log, rest);
    else if ((rest = text_after(line, "System: ")))
        host->put(log->settings, "host", host->new_text(rest));
    else if (log->open)
        read_entry_line(log, line);
}
