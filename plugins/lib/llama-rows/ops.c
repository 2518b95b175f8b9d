/* test-backend-ops' rows and console lines as records. */
#include "columns.h"
#include "insert.h"
#include "kit/kit.h"
#include "record.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define COLOUR "(?:\\x1b?\\[[0-9;]*m)?"
#define NUMBER "[0-9]+[.,][0-9]+"

/* Parameters are NAME=VALUE, unlike the "s" in lscpu's "CPU(s): 20". */
static const char OPERATION[] =
    "^\\s*(?<op>[A-Z][A-Z0-9_]*)\\((?<params>\\w+=\\S*||\\S*(?=.* runs - ))\\):(?<rest>.*)";
static const char TIMING[] =
    "(?<runs>[0-9]+) runs - +(?<us>" NUMBER ") us/run - +"
    "(?:" NUMBER " [kMGT]FLOP/run - " COLOUR " *(?<flops>" NUMBER ") (?<prefix>[kMGT])FLOPS"
    "|(?<kb>[0-9]+) kB/run - " COLOUR " *(?<gb_s>" NUMBER ") GB/s)";

static double step_of(const bfw_host *host, const bfw_value *row, const char *name)
{
    const bfw_value *printed = host->get(row, name);
    return host->type(printed) == BFW_STRING ? host->step(host->text(printed)) : 0;
}

/* Fills up to three figures. `flops_unit` is what the row's `flops` counts in. */
static void read_figures(const bfw_host *host, const bfw_value *row, double flops_unit,
                         bfw_figure *figure)
{
    double time_us = host->number(host->get(row, "time_us"));
    double flops = host->number(host->get(row, "flops")) * flops_unit;
    double bandwidth = host->number(host->get(row, "bandwidth_gb_s"));
    double runs_step = 1e6 / (time_us * time_us) * step_of(host, row, "time_us");
    *figure++ = (bfw_figure){"runs_s", 1e6 / time_us, runs_step, "runs/s", BFW_HIGHER};
    if (flops > 0)
        *figure++ = (bfw_figure){"flops", round(flops), step_of(host, row, "flops") * flops_unit,
                                 "FLOPS", BFW_HIGHER};
    if (bandwidth > 0)
        *figure = (bfw_figure){"gb_s", bandwidth, step_of(host, row, "bandwidth_gb_s"), "GB/s",
                               BFW_HIGHER};
}

static const char *check_measured(const bfw_host *host, const bfw_value *typed)
{
    const char *mode = member_text(host, typed, "test_mode");
    const bfw_value *passed = host->get(typed, "passed");
    if (!*member_text(host, typed, "op_name"))
        return "op_name is missing";
    if (*mode && strcmp(mode, "perf") != 0)
        return host->format("mode \"%.20s\" takes no timings; run test-backend-ops perf", mode);
    if (passed && !host->integer(passed))
        return host->format("the operation failed: %s", member_text(host, typed, "error_message"));
    return host->number(host->get(typed, "time_us")) > 0 ? NULL : "time_us is missing or zero";
}

static const char *record_row(const bfw_host *host, llama_ops_reader *reader, const bfw_value *row,
                              double flops_unit)
{
    bfw_value *typed;
    const char *fault = columns_give_types(host, row, &typed);
    if (fault)
        return fault;
    const bfw_value *supported = host->get(typed, "supported");
    if (supported && !host->integer(supported)) {
        reader->unsupported++;
        return NULL;
    }
    if ((fault = check_measured(host, typed)))
        return fault;

    bfw_figure figures[4] = {0};
    read_figures(host, row, flops_unit, figures);
    if (flops_unit != 1)
        host->put(typed, "flops",
                  host->new_number(round(host->number(host->get(typed, "flops")) * flops_unit)));
    bfw_value *labels = host->new_map(), *settings = columns_settings(host, typed);
    host->put(labels, "op", host->get(typed, "op_name"));
    host->put(labels, "params", host->new_text(member_text(host, typed, "op_params")));
    host->put(labels, "backend", host->new_text(member_text(host, typed, "backend_name")));
    if (*member_text(host, typed, "device_description"))
        host->put(settings, "device_description", host->get(typed, "device_description"));
    host->record(host, &(bfw_record){.size = sizeof(bfw_record),
                                     .figures = figures,
                                     .labels = labels,
                                     .settings = settings,
                                     .row = typed,
                                     .tool = LLAMA_OPS_TOOL,
                                     .time = columns_time(host, typed)});
    reader->records++;
    return NULL;
}

const char *llama_ops_record(const bfw_host *host, const bfw_value *row)
{
    return record_row(host, &(llama_ops_reader){0}, row, 1);
}

/* Copies a printed number, if there is one, with a point for its decimal mark. */
static void put_number(const bfw_host *host, bfw_value *row, const char *name, const char *printed)
{
    int whole = (int)strcspn(printed, ",");
    if (printed[whole])
        printed = host->format("%.*s.%s", whole, printed, printed + whole + 1);
    host->put(row, name, host->new_text(*printed ? printed : "0"));
}

static const char *read_operation(const bfw_host *host, llama_ops_reader *reader,
                                  const bfw_value *operation)
{
    const char *rest = member_text(host, operation, "rest");
    if (strstr(rest, "not supported")) {
        reader->unsupported++;
        return NULL;
    }
    const bfw_value *timing = host->match(TIMING, rest);
    if (!timing)
        return host->format("%s has no whole timing", member_text(host, operation, "op"));

    bfw_value *row = host->new_map();
    host->put(row, "backend_name", host->new_text(reader->backend));
    host->put(row, "op_name", host->get(operation, "op"));
    host->put(row, "op_params", host->get(operation, "params"));
    host->put(row, "test_mode", host->new_text("perf"));
    host->put(row, "supported", host->new_bool(1));
    host->put(row, "passed", host->new_bool(1));
    put_number(host, row, "time_us", member_text(host, timing, "us"));
    put_number(host, row, "flops", member_text(host, timing, "flops"));
    put_number(host, row, "bandwidth_gb_s", member_text(host, timing, "gb_s"));
    host->put(row, "memory_kb", host->get(timing, "kb"));
    host->put(row, "n_runs", host->get(timing, "runs"));
    host->put(row, "device_description", host->new_text(reader->device));
    static const char prefixes[] = "kMGT";
    char prefix = *member_text(host, timing, "prefix");
    double unit = prefix ? pow(1000, (double)(strchr(prefixes, prefix) - prefixes + 1)) : 1;
    return record_row(host, reader, row, unit);
}

static const char *read_insert(const bfw_host *host, llama_ops_reader *reader, const char *text)
{
    const char *table;
    bfw_value *row;
    const bfw_value *columns = insert_read_head(host, &text, &table);
    if (!columns)
        return "the row is cut off";
    const char *fault = insert_read_values(host, &text, columns, &row);
    return fault ? fault : record_row(host, reader, row, 1);
}

const char *llama_ops_line(const bfw_host *host, llama_ops_reader *reader, const char *line)
{
    const char *insert = strstr(line, "INSERT INTO test_backend_ops");
    const bfw_value *found;
    if (insert)
        return read_insert(host, reader, insert);
    if (strstr(line, "):") && (found = host->match(OPERATION, line)))
        return read_operation(host, reader, found);
    if (strstr(line, "Backend ") &&
        (found = host->match("^\\s*Backend [0-9]+/[0-9]+(?:: | \\()([^\\s)]+)", line))) {
        snprintf(reader->backend, sizeof reader->backend, "%s", member_text(host, found, "1"));
        reader->device[0] = '\0';
    } else if (strstr(line, "Device description: ") &&
               (found = host->match("Device description: (.*\\S)", line))) {
        snprintf(reader->device, sizeof reader->device, "%s", member_text(host, found, "1"));
    }
    return NULL;
}
