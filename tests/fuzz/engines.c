/* What `command` and `custom-engine` parse: logs, and the JSON that they import. */
#include "command/hyperfine.h"
#include "custom-engine/import.h"
#include "custom-engine/judge.h"
#include "harness.h"
#include "program/metrics.h"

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
    metrics_free(&figures);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_read(read_every_way, subject_text, data, size);
    return 0;
}
