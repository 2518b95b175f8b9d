/* The runner for the colibri GLM engine, and for any other that prints REPLAY and PROFILO lines. */
#include "custom-engine/figures.h"
#include "custom-engine/import.h"
#include "custom-engine/judge.h"

static const bfw_metric metrics[] = {
    {"tok_s", "tok/s", BFW_HIGHER, "decoding speed"},
    {"hit_pct", "%", BFW_HIGHER, "experts found in memory"},
    {"profile_s.disk", "s", BFW_LOWER, "wall time lost to expert loads"},
    {"profile_s.expert_matmul", "s", BFW_LOWER, "time in routed experts"},
    {"profile_s.attention", "s", BFW_LOWER, "time in attention"},
    {"profile_s.lm_head", "s", BFW_LOWER, "time in the output layer"},
    {"profile_s.other", "s", BFW_LOWER, "the rest of the decoding time"},
    {"decode_s", "s", BFW_LOWER, "all of the decoding time"},
    {"disk_s.*", "s", BFW_LOWER, "service and wait, as printed"},
    {"attention_s.*", "s", BFW_LOWER, "parts of attention"},
    {"p0_s.*", "s", BFW_LOWER, "the P0-EXEC line, with PROF=1"},
    {"routed_cpu_gb_s", "GB/s", BFW_HIGHER, "expert weights through the CPU, with PROF=1"},
    {"latency_ms.*", "ms", BFW_LOWER, "percentiles of a decoding step, with PROF=1"},
    {"vram_calls", "", BFW_NEUTRAL, "expert calls served from VRAM"},
    {"rss_gb", "GB", BFW_LOWER, "resident memory, in imported logs of text generation"},
    PROGRAM_METRICS,
    {0},
};

static const char tools[] =
    "{\"" FIGURES_TOOL "\": {\"metrics\": [\"tok_s\"]},"
    " \"" MEDIANS_TOOL "\": {\"metrics\": [\"tok_s\", \"wall_s\"], \"revision\": \"mode\"}}";

typedef struct {
    engine_log log;
    bool repeated; /* it printed a second REPLAY line */
} reading;

static void read_line(void *state, int32_t stream, const char *line)
{
    reading *at = state;
    unsigned kind = log_classify(at->log.host, line);
    if (kind & at->log.seen & LINE_REPLAY)
        at->repeated = true;
    if (!(kind & LINE_GENERATED))
        log_line(&at->log, stream, line, kind);
}

static program_finding judge(void *state, const bfw_process *process)
{
    const reading *at = state;
    const bfw_host *h = at->log.host;
    if (at->repeated)
        return (program_finding){BFW_FAILED, "more than one REPLAY line; start the engine once, "
                                             "and let measure.rounds repeat it"};
    return judge_run(&at->log, h->get(h->context, "env"), process);
}

static int32_t record(void *state)
{
    const reading *at = state;
    const bfw_host *h = at->log.host;
    if (at->repeated || !(at->log.seen & LINE_REPLAY) || judge_log(&at->log).status == BFW_FAILED)
        return BFW_OK;
    bfw_record result = figures_record(&at->log);
    return h->record(h, &result);
}

static int32_t check(const bfw_host *h)
{
    if (h->get(h->params, "metrics"))
        h->declare(h, &metrics[0]); /* tok_s stays the default */
    return program_check(h, metrics);
}

static int32_t run(const bfw_host *h)
{
    reading at = {0};
    log_start(&at.log, h);
    return program_run(h, &(program_reader){&at, read_line, judge, record});
}

static int32_t recognise(const bfw_host *h, const bfw_input *input)
{
    return import_medians_recognise(h, input) || import_log_recognise(h, input) ? BFW_OK
                                                                                : BFW_SKIPPED;
}

static int32_t read_input(const bfw_host *h, const bfw_input *input)
{
    return import_medians_recognise(h, input) ? import_medians_read(h, input)
                                              : import_log_read(h, input);
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "custom-engine",
        .version = "1",
        .help =
            "runs an engine that prints REPLAY and PROFILO lines, and checks the mode it ran in",
        .params = program_params,
        .metrics = metrics,
        .inherit = program_inherit,
        .tools = tools,
        .check = check,
        .describe = program_describe,
        .run = run,
        .recognise = recognise,
        .read = read_input,
    };
    return &plugin;
}
