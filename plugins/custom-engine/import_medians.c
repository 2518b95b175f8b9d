#include "custom-engine/import.h"
#include "kit/kit.h"
#include "program/document.h"

#include <math.h>
#include <string.h>

static const char runs_prefix[] = "runs_", median_prefix[] = "median_";

bool import_medians_recognise(const bfw_host *host, const bfw_input *input)
{
    return host->match("\"runs_([^\"]{1,99})\"\\s*:\\s*\\[", input->head) &&
           host->match(
               "^[ \\t]*+\\{\\s*\"(?:[^\"\\\\]|\\\\.)*+\"\\s*:\\s*\\{\\s*\"(?:runs|median)_",
               input->head);
}

static void add_number(const bfw_host *host, bfw_value *row, const char *metric,
                       const bfw_value *number)
{
    if (isfinite(document_number(host, number)))
        host->put(row, metric, host->new_number(host->number(number)));
}

/* A figure that the file gives only as a median counts once, not once for each run. */
static void add_medians(const bfw_host *host, bfw_value *row, const char *metric,
                        const bfw_value *median)
{
    add_number(host, row, metric, median);
    EACH_MEMBER (part, median)
        add_number(host, row, host->format("%s.%s", metric, part), host->get(median, part));
}

static bfw_value *row_of(const bfw_host *host, const bfw_value *mode, size_t run, bool first)
{
    bfw_value *row = host->new_map();
    EACH_MEMBER (key, mode) {
        const char *listed = text_after(key, runs_prefix), *median = text_after(key, median_prefix);
        if (listed)
            add_number(host, row, listed, host->at(host->get(mode, key), run));
        else if (median && first && !host->get(mode, host->format("%s%s", runs_prefix, median)))
            add_medians(host, row, median, host->get(mode, key));
    }
    return row;
}

static int32_t record_run(const bfw_host *host, const char *name, bfw_value *row)
{
    bfw_figure *figures = host->alloc((host->count(row) + 1) * sizeof *figures), *next = figures;
    EACH_MEMBER (metric, row)
        *next++ = (bfw_figure){host->format("%s", metric), host->number(host->get(row, metric))};
    bfw_value *settings = host->new_map();
    host->put(settings, "mode", host->new_text(name));
    host->put(row, "mode", host->new_text(name));
    return host->record(host,
                        &(bfw_record){sizeof(bfw_record), .figures = figures, .settings = settings,
                                      .row = row, .tool = MEDIANS_TOOL});
}

/* Names each value that cannot count. Returns the length of the longest list of runs. */
static size_t check_runs(const bfw_host *host, const bfw_input *input, const char *name,
                         const bfw_value *mode)
{
    size_t most = 0;
    EACH_MEMBER (key, mode) {
        const bfw_value *runs = text_begins(key, runs_prefix) ? host->get(mode, key) : NULL;
        for (size_t run = 0; run < host->count(runs); run++)
            if (!isfinite(document_number(host, host->at(runs, run))))
                import_warn_partial(
                    host,
                    host->format("%s: value %zu in %s of \"%s\" is not a number, and is left out",
                                 input->name, run + 1, key, name));
        most = host->count(runs) > most ? host->count(runs) : most;
    }
    if (!most)
        host->warn(host, host->format("%s: \"%s\" has no runs", input->name, name));
    return most;
}

/* bfw's `medians` layout opens with the compared metric, but gives neither unit nor direction. */
static void check_lead(const bfw_host *host, const bfw_input *input, const bfw_value *mode)
{
    const char *key = host->next_key(mode, NULL), *lead = key ? text_after(key, runs_prefix) : NULL;
    if (lead && !text_is(lead, "tok_s") && !text_is(lead, "wall_s"))
        host->warn(host, host->format("%s: its first metric is %s, but only tok_s or else wall_s "
                                      "can be compared from such a file",
                                      input->name, lead));
}

static int32_t read_mode(const bfw_host *host, const bfw_input *input, const char *name,
                         const bfw_value *mode)
{
    size_t runs = check_runs(host, input, name, mode);
    check_lead(host, input, mode);
    int32_t status = BFW_OK;
    for (size_t run = 0, taken = 0; run < runs && status == BFW_OK; run++) {
        size_t mark = host->mark();
        if (host->count(row_of(host, mode, run, false)))
            status = record_run(host, name, row_of(host, mode, run, taken++ == 0));
        host->release(mark);
    }
    return status;
}

int32_t import_medians_read(const bfw_host *host, const bfw_input *input)
{
    const bfw_value *modes = document_read(host, input);
    int32_t status = modes ? BFW_OK : BFW_FAILED;
    for (const char *name = host->next_key(modes, NULL); name && status == BFW_OK;
         name = host->next_key(modes, name))
        status = read_mode(host, input, name, host->get(modes, name));
    return status;
}
