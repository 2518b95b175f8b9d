/* Reads what one run of the GLM engine printed, in the wording of any of its generations. */
#ifndef CUSTOM_ENGINE_LOG_H
#define CUSTOM_ENGINE_LOG_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Each number that a log may hold, named as the group of the pattern that finds it. */
// clang-format off
#define LOG_FIELDS(X)                                                                              \
    /* results */                                                                                  \
    X(tokens) X(seconds) X(rate) X(hit) X(rss)                                                     \
    X(disk) X(wait) X(matmul) X(attention) X(kvb) X(lm_head) X(other)                              \
    X(projection) X(score) X(output)                                                               \
    X(routed_cpu) X(routed_gb_s) X(routed_gpu) X(router) X(p2p) X(orchestration)                   \
    X(p50) X(p90) X(p99) X(slowest) X(vram_calls)                                                  \
    /* how it ran */                                                                               \
    X(slots_asked) X(slots) X(expert_bits) X(dense_bits) X(pinned_ram) X(pinned_vram)              \
    X(cuda_experts) X(cuda_tensors) X(metal_blocks) X(metal_fallbacks)

#define LOG_ENUMERATOR(name) FIELD_##name,
typedef enum { LOG_FIELDS(LOG_ENUMERATOR) FIELD_COUNT } log_field;
// clang-format on

/* A pattern for the words before the share of experts found in memory. */
#define LOG_HITS "(?:expert hit(?:[- ]rate)?|hit-rate expert)"

/* Kinds of line. */
enum {
    LINE_REPLAY = 1 << 0,
    LINE_GENERATED = 1 << 1, /* the summary of text generation */
    LINE_PROFILE = 1 << 2,
    LINE_PREFILL = 1 << 3, /* announces a profile that is not of decoding */
    LINE_DETAIL = 1 << 4,
    LINE_BANNER = 1 << 5,
    LINE_STARTUP = 1 << 6, /* a notice printed before decoding */
    LINE_AUTOPIN = 1 << 7,
    LINE_CUDA = 1 << 8,
    LINE_METAL = 1 << 9,
    LINE_VULKAN = 1 << 10,
    LINE_FALLBACK = 1 << 11,
    LINE_REFUSAL = 1 << 12,
    LINE_OOM = 1 << 13,
    LINE_SPEED = LINE_REPLAY | LINE_GENERATED
};

enum { LOG_LINE_BYTES = 1024 };

typedef struct {
    const bfw_host *host;
    double value[FIELD_COUNT], step[FIELD_COUNT]; /* NaN and 0 where it was not printed */
    unsigned seen;                                /* a mask of LINE_... */
    char refusal[LOG_LINE_BYTES];                 /* the engine's words for not running */
    char last_error[LOG_LINE_BYTES];              /* its last plain line on stderr */
    char damaged[LOG_LINE_BYTES];                 /* a line with a number that cannot be read */
    char crowded[LOG_LINE_BYTES];                 /* a line with two results of one kind */

    bool startup_came_first, in_prefill;
    char open[LOG_LINE_BYTES]; /* a result line whose end may follow, wrapped */
    int32_t open_stream;
} engine_log;

void log_start(engine_log *, const bfw_host *);
/* A mask of LINE_...; 0 for a line that means nothing to us. */
unsigned log_classify(const bfw_host *, const char *line);
/* Whether a line of this kind cannot belong to the run that `log` holds. */
bool log_is_next_run(const engine_log *, unsigned kind);
void log_line(engine_log *, int32_t stream, const char *line, unsigned kind);

bool log_has(const engine_log *, log_field);
/* 0 where the log shows none. */
double log_pinned(const engine_log *);

#endif
