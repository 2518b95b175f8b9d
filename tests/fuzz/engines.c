/* Fuzzes what `command` and `custom-engine` parse, on the real host. For seeds, use tests/data/glm
 * and some JSON that they import. */
#include "command/hyperfine.h"
#include "custom-engine/import.h"
#include "custom-engine/judge.h"
#include "host/services.h"
#include "program/metrics.h"

#include <sys/mman.h>
#include <unistd.h>

static const char subject_text[] =
    "{\"params\": {\"metrics\": ["
    "{\"name\": \"a\", \"pattern\": \"([0-9.]+) tok\"},"
    "{\"name\": \"b\", \"pattern\": \"(?<phase>\\\\S+) (?<value>\\\\S+)s\"}]},"
    " \"context\": {\"PIN\": \"stats.txt\", \"COLI_CUDA\": \"1\", \"CUDA_EXPERT_GB\": \"2\"}}";

static void read_as_output(const bfw_host *h, const bfw_input *input)
{
    metrics figures = metrics_start(h);
    engine_log log;
    log_start(&log, h);
    AUTO_FREE char *text = text_copy(input->head);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        size_t mark = h->mark();
        metrics_line(&figures, line);
        log_line(&log, *line == '[' ? BFW_STDERR : BFW_STDOUT, line, log_classify(h, line));
        h->release(mark);
    }
    metrics_judge(&figures);
    metrics_record(&figures);
    judge_run(&log, h->context, &(bfw_process){.exit_code = (int32_t)(input->head_length % 2)});
}

static int32_t read_every_way(const bfw_host *h, const bfw_input *input)
{
    bfw_plugin_v1()->recognise(h, input);
    hyperfine_recognise(h, input);
    import_log_read(h, input);
    import_medians_read(h, input);
    hyperfine_read(h, input);
    read_as_output(h, input);
    return BFW_OK;
}

static void check_message(void *user, message_type type, const void *data, size_t length)
{
    (void)user, (void)type;
    AUTO_JSON json_t *message = json_loadb(data, length, JSON_DECODE_ANY, NULL);
    if (!message || value_get(message, "fault"))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", file);
    AUTO_JSON json_t *subject = value_parse(subject_text);
    AUTO_JSON json_t *call =
        json_pack("{s:s, s:{s:s, s:s}}", "hook", "read", "argument", "name", "input", "path", path);
    guest plugin = {.table = {BFW_PLUGIN_INIT, .read = read_every_way},
                    .pulse = &(pulse){0},
                    .send = check_message};
    guest_serve(&plugin, subject, call);
    close(file);
    return 0;
}
