#include "custom-engine/figures.h"

#include <math.h>

typedef struct {
    log_field field;
    const char *name;
} named_field;

static const named_field printed_figures[] = {
    {FIELD_hit, "hit_pct"},
    {FIELD_matmul, "profile_s.expert_matmul"},
    {FIELD_attention, "profile_s.attention"},
    {FIELD_lm_head, "profile_s.lm_head"},
    {FIELD_other, "profile_s.other"},
    {FIELD_seconds, "decode_s"},
    {FIELD_wait, "disk_s.wait"},
    {FIELD_kvb, "attention_s.kvb"},
    {FIELD_projection, "attention_s.projection_rope"},
    {FIELD_score, "attention_s.score_softmax_value"},
    {FIELD_output, "attention_s.output_projection"},
    {FIELD_routed_cpu, "p0_s.routed_cpu"},
    {FIELD_routed_gpu, "p0_s.routed_gpu_critical"},
    {FIELD_router, "p0_s.router"},
    {FIELD_p2p, "p0_s.p2p"},
    {FIELD_orchestration, "p0_s.orchestration"},
    {FIELD_routed_gb_s, "routed_cpu_gb_s"},
    {FIELD_p50, "latency_ms.p50"},
    {FIELD_p90, "latency_ms.p90"},
    {FIELD_p99, "latency_ms.p99"},
    {FIELD_slowest, "latency_ms.max"},
    {FIELD_vram_calls, "vram_calls"},
    {FIELD_rss, "rss_gb"},
    {0},
};

static const named_field printed_settings[] = {
    {FIELD_tokens, "tokens"},
    {FIELD_slots_asked, "cache_slots"},
    {FIELD_slots, "cache_slots"},
    {FIELD_expert_bits, "expert_bits"},
    {FIELD_dense_bits, "dense_bits"},
    {FIELD_cuda_experts, "cuda_experts"},
    {FIELD_cuda_tensors, "cuda_tensors"},
    {0},
};

bfw_figure figures_rate(const engine_log *log)
{
    double rate = log->value[FIELD_rate], seconds = log->value[FIELD_seconds];
    bfw_figure printed = {.metric = "tok_s", .value = rate, .step = log->step[FIELD_rate]};
    bfw_figure derived = {.metric = "tok_s", .value = log->value[FIELD_tokens] / seconds};
    derived.step = derived.value * log->step[FIELD_seconds] / seconds;
    if (!(seconds > 0) || !isfinite(derived.value))
        return printed;
    return log_has(log, FIELD_rate) && printed.step <= derived.step ? printed : derived;
}

/* Three generations print "service / wait" alike. They differ in what the other phases leave of
 * the wall time: nothing, service + wait, or wait alone. */
typedef enum { STALL_UNKNOWN, STALL_IN_OTHER, STALL_SUM, STALL_WAIT } stall_rule;

static stall_rule rule_of(const engine_log *log)
{
    const double *value = log->value;
    double service = value[FIELD_disk], wait = value[FIELD_wait];
    double left = value[FIELD_seconds] - value[FIELD_matmul] - value[FIELD_attention] -
                  value[FIELD_lm_head] - value[FIELD_other];
    double rounding = (log->step[FIELD_seconds] + 6 * log->step[FIELD_disk]) / 2 + 1e-9;
    if (service == 0)
        return STALL_WAIT;
    if (wait == 0 && fabs(left) <= rounding && service <= value[FIELD_other] + rounding)
        return service > rounding ? STALL_IN_OTHER : STALL_SUM;
    if (fabs(left - wait) <= rounding)
        return STALL_WAIT;
    return fabs(left - service - wait) <= rounding ? STALL_SUM : STALL_UNKNOWN;
}

static double disk_stall(const engine_log *log)
{
    double disk = log->value[FIELD_disk], wait = log->value[FIELD_wait];
    if (!log_has(log, FIELD_wait))
        return disk;
    switch (rule_of(log)) {
    case STALL_IN_OTHER:
        return disk;
    case STALL_SUM:
        return round((disk + wait) * 1e6) / 1e6;
    case STALL_WAIT:
        return wait;
    default:
        return NAN;
    }
}

bool figures_other_includes_disk(const engine_log *log)
{
    return log_has(log, FIELD_wait) && rule_of(log) == STALL_IN_OTHER;
}

static const bfw_figure *all_figures(const engine_log *log)
{
    bfw_figure *figures = log->host->alloc((FIELD_COUNT + 1) * sizeof *figures), *next = figures;
    double disk_step = log->step[FIELD_disk];
    if (log_has(log, FIELD_tokens))
        *next++ = figures_rate(log);
    if (log->seen & LINE_PROFILE)
        *next++ = (bfw_figure){"profile_s.disk", disk_stall(log), disk_step};
    if (log_has(log, FIELD_wait))
        *next++ = (bfw_figure){"disk_s.service", log->value[FIELD_disk], disk_step};
    for (const named_field *each = printed_figures; each->name; each++)
        if (log_has(log, each->field))
            *next++ = (bfw_figure){each->name, log->value[each->field], log->step[each->field]};
    return figures;
}

static const char *backend_of(const engine_log *log)
{
    if (log->seen & LINE_CUDA)
        return "CUDA";
    if (log->seen & LINE_METAL)
        return "Metal";
    if (log->seen & LINE_VULKAN)
        return "Vulkan";
    return log->seen & LINE_STARTUP ? "CPU" : NULL;
}

static void put_count(const bfw_host *h, bfw_value *map, const char *key, double count)
{
    if (fabs(count) < 1e15)
        h->put(map, key, h->new_integer((int64_t)count));
}

static bfw_value *all_settings(const engine_log *log)
{
    const bfw_host *h = log->host;
    bfw_value *settings = h->new_map();
    if (log->seen & LINE_SPEED)
        h->put(settings, "decode", h->new_text(log->seen & LINE_REPLAY ? "replay" : "generate"));
    for (const named_field *each = printed_settings; each->name; each++)
        put_count(h, settings, each->name, log->value[each->field]);
    /* Only a log with its start-up lines can say that nothing was pinned. */
    if (log_has(log, FIELD_slots) || log_pinned(log) > 0)
        put_count(h, settings, "pinned_experts", log_pinned(log));
    if (backend_of(log))
        h->put(settings, "backend", h->new_text(backend_of(log)));
    return settings;
}

bfw_record figures_record(const engine_log *log)
{
    const bfw_host *h = log->host;
    const bfw_figure *figures = all_figures(log);
    bfw_value *row = all_settings(log);
    for (const bfw_figure *figure = figures; figure->metric; figure++)
        h->put(row, figure->metric, h->new_number(figure->value));
    return (bfw_record){sizeof(bfw_record), .figures = figures, .settings = all_settings(log),
                        .row = row, .tool = FIGURES_TOOL};
}
