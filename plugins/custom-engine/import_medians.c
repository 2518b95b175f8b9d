#include "custom-engine/import.h"
#include "kit/kit.h"
#include "program/document.h"

#include <math.h>
#include <string.h>

static const char runs_prefix[] = "runs_", median_prefix[] = "median_";

bool import_medians_recognise(const bfw_host *h, const bfw_input *input)
{
    return h->match("\"runs_([^\"]{1,99})\"\\s*:\\s*\\[", input->head) &&
           h->match("^[ \\t]*+\\{\\s*\"(?:[^\"\\\\]|\\\\.)*+\"\\s*:\\s*\\{\\s*\"(?:runs|median)_",
                    input->head);
}

static void add_number(const bfw_host *h, bfw_value *row, const char *metric,
                       const bfw_value *number)
{
    if (isfinite(document_number(h, number)))
        h->put(row, metric, h->new_number(h->number(number)));
}

/* A figure that the file gives only as a median counts once, not once for each run. */
static void add_medians(const bfw_host *h, bfw_value *row, const char *metric,
                        const bfw_value *median)
{
    add_number(h, row, metric, median);
    for (const char *part = h->next_key(median, NULL); part; part = h->next_key(median, part))
        add_number(h, row, h->format("%s.%s", metric, part), h->get(median, part));
}

static bfw_value *row_of(const bfw_host *h, const bfw_value *mode, size_t run, bool first)
{
    bfw_value *row = h->new_map();
    for (const char *key = h->next_key(mode, NULL); key; key = h->next_key(mode, key)) {
        const char *listed = text_after(key, runs_prefix), *median = text_after(key, median_prefix);
        if (listed)
            add_number(h, row, listed, h->at(h->get(mode, key), run));
        else if (median && first && !h->get(mode, h->format("%s%s", runs_prefix, median)))
            add_medians(h, row, median, h->get(mode, key));
    }
    return row;
}

static int32_t record_run(const bfw_host *h, const char *name, bfw_value *row)
{
    bfw_figure *figures = h->alloc((h->count(row) + 1) * sizeof *figures), *next = figures;
    for (const char *metric = h->next_key(row, NULL); metric; metric = h->next_key(row, metric))
        *next++ = (bfw_figure){h->format("%s", metric), h->number(h->get(row, metric))};
    bfw_value *settings = h->new_map();
    h->put(settings, "mode", h->new_text(name));
    h->put(row, "mode", h->new_text(name));
    return h->record(h, &(bfw_record){sizeof(bfw_record), .figures = figures, .settings = settings,
                                      .row = row, .tool = MEDIANS_TOOL});
}

/* Names each value that cannot count. Returns the length of the longest list of runs. */
static size_t check_runs(const bfw_host *h, const bfw_input *input, const char *name,
                         const bfw_value *mode)
{
    size_t most = 0;
    for (const char *key = h->next_key(mode, NULL); key; key = h->next_key(mode, key)) {
        const bfw_value *runs = text_begins(key, runs_prefix) ? h->get(mode, key) : NULL;
        for (size_t run = 0; run < h->count(runs); run++)
            if (!isfinite(document_number(h, h->at(runs, run))))
                h->warn(h,
                        h->format("%s: value %zu in %s of \"%s\" is not a number, and is left out",
                                  input->name, run + 1, key, name));
        most = h->count(runs) > most ? h->count(runs) : most;
    }
    if (!most)
        h->warn(h, h->format("%s: \"%s\" has no runs", input->name, name));
    return most;
}

static int32_t read_mode(const bfw_host *h, const bfw_input *input, const char *name,
                         const bfw_value *mode)
{
    size_t runs = check_runs(h, input, name, mode);
    int32_t status = BFW_OK;
    for (size_t run = 0, taken = 0; run < runs && status == BFW_OK; run++) {
        size_t mark = h->mark();
        if (h->count(row_of(h, mode, run, false)))
            status = record_run(h, name, row_of(h, mode, run, taken++ == 0));
        h->release(mark);
    }
    return status;
}

int32_t import_medians_read(const bfw_host *h, const bfw_input *input)
{
    const bfw_value *modes = document_read(h, input);
    int32_t status = modes ? BFW_OK : BFW_FAILED;
    for (const char *name = h->next_key(modes, NULL); name && status == BFW_OK;
         name = h->next_key(modes, name))
        status = read_mode(h, input, name, h->get(modes, name));
    return status;
}
