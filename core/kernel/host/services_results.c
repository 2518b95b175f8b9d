/* The host table's ways to hand something back: statuses, records, details and output. */
#include "base/clock.h"
#include "base/files.h"
#include "base/notice.h"
#include "base/status.h"
#include "host/library.h"
#include "host/services.h"
#include "system/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>

enum { MOST_RECORDS_IN_A_RUN = 100000 };

static int32_t stop(const bfw_host *host, int32_t status, const char *why)
{
    (void)host;
    return hook_stop(status, why);
}

static int32_t refuse(const bfw_host *host, const char *param, const char *why)
{
    (void)host;
    value_set_text(current_hook.answer, "refused", text_or(param, ""));
    return hook_stop(BFW_FAILED, why);
}

static void warn(const bfw_host *host, const char *message)
{
    (void)host;
    if (message)
        hook_send(MESSAGE_WARNING, value_text(message));
}

static int32_t progress(const bfw_host *host, const char *what, double done, double total,
                        const char *unit)
{
    (void)host;
    current_hook.plugin->pulse->beats++;
    if (clock_steady() - current_hook.shown_at > 0.1) {
        current_hook.shown_at = clock_steady();
        hook_send(MESSAGE_PROGRESS, json_pack("[oooo]", value_text(what), value_number(done),
                                              value_number(total), value_text(unit)));
    }
    return interrupt_signal() ? BFW_CANCELLED : BFW_OK;
}

static void declare(const bfw_host *host, const bfw_metric *metric)
{
    (void)host;
    if (metric && metric->name)
        value_push(value_list_at(current_hook.answer, "metrics"), library_describe_metric(metric));
}

static void put_in_answer(const char *section, const char *key, const bfw_value *value)
{
    if (key)
        value_set(value_map_at(current_hook.answer, section), key, json_deep_copy(from_abi(value)));
}

static void detail(const bfw_host *host, const char *key, const bfw_value *value)
{
    (void)host;
    put_in_answer("details", key, value);
}

static void derive(const bfw_host *host, const char *key, const bfw_value *value)
{
    (void)host;
    put_in_answer("derived", key, value);
}

static void reply(const bfw_host *host, const bfw_value *value)
{
    (void)host;
    value_set(current_hook.answer, "reply", json_deep_copy(from_abi(value)));
}

static void add_samples(json_t *described, const bfw_figure *figure)
{
    double sum = 0, squares = 0, n = (double)figure->n;
    for (uint64_t i = 0; i < figure->n; i++) {
        sum += figure->samples[i];
        value_push(value_list_at(described, "samples"), value_number(figure->samples[i]));
    }
    for (uint64_t i = 0; i < figure->n; i++)
        squares += pow(figure->samples[i] - sum / n, 2);
    value_set(described, "stddev", value_number(n > 1 ? sqrt(squares / (n - 1)) : 0));
}

static json_t *describe_figure(const bfw_figure *figure)
{
    json_t *described = json_pack("{s:o}", "value", value_number(figure->value));
    if (figure->step > 0)
        value_set(described, "step", value_number(figure->step));
    if (figure->unit)
        value_set_text(described, "unit", figure->unit);
    if (figure->better)
        value_set_text(described, "better", library_direction(figure->better));
    if (figure->n) {
        value_set(described, "n", json_integer((json_int_t)figure->n));
        value_set(described, "stddev", value_number(figure->stddev));
    }
    if (figure->n && figure->samples)
        add_samples(described, figure);
    return described;
}

static json_t *describe_record(const bfw_record *given)
{
    json_t *metrics = json_object();
    for (const bfw_figure *figure = given->figures; figure && figure->metric;
         figure =
             (const bfw_figure *)((const char *)figure + current_hook.plugin->table.figure_size))
        value_set(metrics, figure->metric, describe_figure(figure));
    json_t *described = json_pack("{s:o, s:o}", "labels", value_copy_map(from_abi(given->labels)),
                                  "metrics", metrics);
    value_set_text(described, "tool", text_or(given->tool, current_hook.plugin->table.name));
    if (json_object_size(from_abi(given->settings)))
        value_set(described, "settings", value_share(from_abi(given->settings)));
    if (json_is_object(from_abi(given->row)) &&
        !value_get_flag(current_hook.context, "without_rows"))
        value_set(described, "row", value_share(from_abi(given->row)));
    if (given->time)
        value_set_text(described, "time", given->time);
    if (given->status != BFW_OK) {
        value_set_text(described, "status", status_name((int)given->status));
        value_set_text(described, "reason", given->reason);
    }
    return described;
}

static int32_t record(const bfw_host *host, const bfw_record *given)
{
    (void)host;
    bfw_record whole = {0};
    if (!given || !given->size)
        return hook_fault("record() needs a record with its size");
    if (value_get(current_hook.context, "run_id") &&
        ++current_hook.record_count > MOST_RECORDS_IN_A_RUN)
        return hook_fault("the run gave more than the limit of 100000 records");
    memcpy(&whole, given, given->size < sizeof whole ? given->size : sizeof whole);
    hook_send(MESSAGE_RECORD, describe_record(&whole));
    return interrupt_signal() ? BFW_CANCELLED : BFW_OK;
}

static int32_t write_output(const bfw_host *host, const void *data, size_t length)
{
    (void)host;
    guest *plugin = current_hook.plugin;
    plugin->pulse->beats++;
    plugin->send(plugin->user, MESSAGE_OUTPUT, data, length);
    return BFW_OK;
}

static bool copy_for_changing(const char *path, const char *draft, failure *why)
{
    if (!path || !draft)
        return FAIL(why, "this report needs a `path`");
    AUTO_FREE char *log = text_format("%s-wal", path), *journal = text_format("%s-journal", path);
    if (files_tree_size(log) > 0 || files_tree_size(journal) > 0)
        return FAIL(why, "%s is in use; close the program that has it open", path);
    if (path_exists(path))
        return files_copy(path, draft, why);
    AUTO_CLOSE int empty = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return empty >= 0 || FAIL(why, "cannot write %s: %s", path, strerror(errno));
}

static const char *output_copy(const bfw_host *host)
{
    (void)host;
    const char *draft = value_get_text(current_hook.context, "draft");
    failure why;
    hook_set_waiting(true);
    bool copied = value_get(current_hook.answer, "drafted") ||
                  copy_for_changing(value_get_text(current_hook.context, "path"), draft, &why);
    hook_set_waiting(false);
    value_set(current_hook.answer, "drafted", json_true());
    if (!copied)
        hook_fault(why.text);
    return copied ? draft : NULL;
}

void services_add_results(bfw_host *host)
{
    host->stop = stop;
    host->refuse = refuse;
    host->warn = warn;
    host->progress = progress;
    host->declare = declare;
    host->detail = detail;
    host->derive = derive;
    host->reply = reply;
    host->record = record;
    host->write = write_output;
    host->output_copy = output_copy;
}
