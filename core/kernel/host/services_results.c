/* The host table's ways to hand something back: statuses, details and output. */
#include "base/clock.h"
#include "base/files.h"
#include "host/library.h"
#include "host/services.h"
#include "system/interrupt.h"

#include <errno.h>
#include <fcntl.h>

static int32_t stop(const bfw_host *host, int32_t status, const char *why)
{
    (void)host;
    return hook_stop(status, why);
}

static int32_t refuse(const bfw_host *host, const char *param, const char *why)
{
    (void)host;
    text_assign(&current_hook.answer.refused, text_or(param, ""));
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
    current_hook.worker->pulse->beats++;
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
        value_push(hook_list(&current_hook.answer.metrics),
                   library_describe_metric(&current_hook.worker->tables.plugin, metric));
}

static void put_in_answer(json_t **section, const char *key, const bfw_value *value)
{
    if (key)
        value_set(hook_map(section), key, json_deep_copy(from_abi(value)));
}

static void detail(const bfw_host *host, const char *key, const bfw_value *value)
{
    (void)host;
    put_in_answer(&current_hook.answer.details, key, value);
}

static void derive(const bfw_host *host, const char *key, const bfw_value *value)
{
    (void)host;
    put_in_answer(&current_hook.answer.derived, key, value);
}

static void reply(const bfw_host *host, const bfw_value *value)
{
    (void)host;
    value_replace(&current_hook.answer.reply, json_deep_copy(from_abi(value)));
}

static int32_t write_output(const bfw_host *host, const void *data, size_t length)
{
    (void)host;
    worker *plugin = current_hook.worker;
    plugin->pulse->beats++;
    plugin->send(plugin->user, MESSAGE_OUTPUT, data, length);
    return BFW_OK;
}

static bool copy_for_changing(const char *path, const char *draft, failure *why)
{
    if (!path || !draft)
        return FAIL(why, "this report needs a `path`");
    if (files_have_journal(path))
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
    bool copied = current_hook.answer.drafted ||
                  copy_for_changing(value_get_text(current_hook.context, "path"), draft, &why);
    hook_set_waiting(false);
    current_hook.answer.drafted = true;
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
    host->write = write_output;
    host->output_copy = output_copy;
}
