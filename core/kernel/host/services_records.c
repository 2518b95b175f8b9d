/* The host table's record(). */
#include "host/services.h"
#include "system/interrupt.h"

#include <math.h>

enum { MOST_RECORDS_IN_A_RUN = 100000 };

static double deviation(const double *samples, size_t count)
{
    double sum = 0, squares = 0, n = (double)count;
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    for (size_t i = 0; i < count; i++)
        squares += pow(samples[i] - sum / n, 2);
    return n > 1 ? sqrt(squares / (n - 1)) : 0;
}

/* The figures borrow from the plugin's, whose struct may be an older and shorter one. */
static void add_figures(record *one, const bfw_figure *first)
{
    size_t stride = current_hook.worker->tables.plugin.figure_size;
    for (const char *at = (const char *)first; at && ((const bfw_figure *)at)->metric;
         at += stride) {
        bfw_figure given = {0};
        memcpy(&given, at, stride < sizeof given ? stride : sizeof given);
        const double *samples = given.n ? given.samples : NULL;
        figure own = {(char *)given.metric,
                      (char *)given.unit,
                      (char *)given.note,
                      given.value,
                      given.step,
                      given.better,
                      .n = given.n,
                      .stddev = samples ? deviation(samples, given.n) : given.stddev,
                      .samples = (double *)samples};
        APPEND(one->figures, one->figure_count, own);
    }
}

static int32_t send_record(const bfw_host *host, const bfw_record *sized)
{
    (void)host;
    bfw_record given;
    hook_copy_sized(&given, sized, sizeof given);
    if (!given.size)
        return hook_fault("record() needs a record with its size");
    if (current_hook.kind != HOOK_READ && ++current_hook.record_count > MOST_RECORDS_IN_A_RUN)
        return hook_fault("the run gave more than the limit of 100000 records");
    json_t *settings = from_abi(given.settings), *row = from_abi(given.row);
    bool with_row = json_is_object(row) && !value_get_flag(current_hook.context, "without_rows");
    record borrowed = {
        .labels = from_abi(given.labels),
        .tool = (char *)text_or(given.tool, current_hook.worker->tables.plugin.name),
        .settings = json_object_size(settings) ? settings : NULL,
        .row = with_row ? row : NULL,
        .time = (char *)given.time,
        .reason = (char *)given.reason,
        .status = (int)given.status,
        .spans = (bfw_span *)given.spans,
        .span_count = given.span_count,
        .tokens = given.tokens,
        .longer = (char *)given.longer,
    };
    add_figures(&borrowed, given.figures);
    hook_send(MESSAGE_RECORD, hook_record_write(&borrowed));
    free(borrowed.figures);
    return interrupt_signal() ? BFW_CANCELLED : BFW_OK;
}

void services_add_records(bfw_host *host)
{
    host->record = send_record;
}
