#include "custom-engine/log.h"

#include "kit/text.h"
#include "program/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* All of a number, however it is written, so that no part of one passes for a figure. */
#define WRITTEN                                                                                    \
    "[-\\x{2212}]?\\d(?:[." NUMBERS_SEPARATORS "]?\\d| \\d{3}(?!\\d))*(?:[eE][-+]?\\d+)?"
#define NUMBER(name) "(?<" #name ">" WRITTEN ")"
#define SECONDS(name) NUMBER(name) "s"
/* The oldest summary has no word before it, so in the midst of a line it is known by its end. */
#define BEFORE_TOKENS                                                                              \
    "(?:decode:? |^[\\s>]*|(?<![\\w.,])(?=" WRITTEN " tokens? in [^|]* tok/s\\) \\| " LOG_HITS ")" \
    ")"
#define SPEED_START BEFORE_TOKENS NUMBER(tokens) " tokens? in "

#define LOG_NAME(name) #name,
static const char *const field_names[] = {LOG_FIELDS(LOG_NAME)};

/* `hint` spares most lines the pattern. Few are anchored, since pasted lines are often quoted. */
static const struct {
    unsigned kind;
    const char *hint, *pattern;
} kinds[] = {
    {LINE_REPLAY, "REPLAY decode:", "REPLAY decode:\\s*(?:\\S?\\d|$)"},
    {LINE_GENERATED, " token",
     "^(?!.*REPLAY decode:).*?" BEFORE_TOKENS WRITTEN " tokens? in (?=[^s]*[.,])" WRITTEN
     "s(?: \\(|\\s*$)"},
    {LINE_PROFILE, "expert-disk", "PROFIL[EO]: expert-disk\\s*(?:\\S?\\d|$)"},
    {LINE_PREFILL, " PREFILL", "PROFIL[EO] PREFILL"},
    {LINE_DETAIL, "ATTENTION: projection", NULL},
    {LINE_DETAIL, "P0-EXEC: ", NULL},
    {LINE_DETAIL, "[PROF] decode forwards", NULL},
    {LINE_BANNER, " cache=", "== .* cache=\\d+ experts?/layer"},
    {LINE_STARTUP, "[", "\\[(?:RAM_GB=|PIN\\]|USAGE\\]|MTP\\]|OMP\\])"},
    {LINE_STARTUP, "[CUDA] ", "\\[CUDA\\] (?:mode:|hot expert tier)"},
    {LINE_AUTOPIN, "[PIN] auto: budget", NULL},
    {LINE_CUDA, "[CUDA] ", NULL},
    {LINE_CUDA, "CUDA expert tier: ", NULL},
    {LINE_METAL, "METAL", "\\[METAL\\] |METAL: blocchi"},
    {LINE_VULKAN, "[VK] ", NULL},
    {LINE_FALLBACK, "[CUDA] ",
     "fallback CPU|(?:falling|fell|fallen) back to CPU|ran on CPU|moved to CPU"},
    {LINE_REFUSAL, "CPU-only", NULL},
    {LINE_REFUSAL, "backend",
     "richiesto ma non disponibile|backend (?:is )?unavailable|but not available|has no \\w+ back"},
    {LINE_REFUSAL, "[RAM] refusing to start", NULL},
    {LINE_OOM, "OOM", "^OOM\\b"},
};

/* Where the numbers stand in each kind of line. */
static const struct {
    unsigned kind;
    const char *pattern;
} clauses[] = {
    {LINE_SPEED, SPEED_START SECONDS(seconds)},
    {LINE_SPEED, SPEED_START "[^|(]+ [|(] ?" NUMBER(rate) " tok/s"},
    {LINE_SPEED, LOG_HITS " " NUMBER(hit) "%"},
    {LINE_SPEED, "RSS " NUMBER(rss) " GB"},
    {LINE_PROFILE, "expert-disk " SECONDS(disk) "(?: service / " SECONDS(wait) " wait)? \\|"},
    {LINE_PROFILE, "expert-matmul " SECONDS(matmul)},
    {LINE_PROFILE, "attention " SECONDS(attention)},
    {LINE_PROFILE, "kvb " SECONDS(kvb)},
    {LINE_PROFILE, "lm_head " SECONDS(lm_head)},
    {LINE_PROFILE, "(?:altro|other) " SECONDS(other)},
    {LINE_DETAIL, "projection/RoPE " SECONDS(projection)},
    {LINE_DETAIL, "score-softmax-value " SECONDS(score)},
    {LINE_DETAIL, "output projection " SECONDS(output)},
    {LINE_DETAIL, "routed CPU " SECONDS(routed_cpu) "(?: / " NUMBER(routed_gb_s) " GB/s)?"},
    {LINE_DETAIL, "routed GPU critical " SECONDS(routed_gpu)},
    {LINE_DETAIL, "router " SECONDS(router)},
    {LINE_DETAIL, "residual P2P " SECONDS(p2p)},
    {LINE_DETAIL, "orchestration " SECONDS(orchestration)},
    {LINE_DETAIL, "p50 " NUMBER(p50) " ms \\| p90 " NUMBER(p90) " ms \\| p99 " NUMBER(p99) " ms"},
    {LINE_DETAIL, "\\| max " NUMBER(slowest) " ms"},
    {LINE_BANNER, "cache=" NUMBER(slots_asked)},
    {LINE_BANNER, "@" NUMBER(expert_bits) "-bit dens[ae]@" NUMBER(dense_bits) "-bit"},
    {LINE_STARTUP, "cap=" NUMBER(slots) " ok"},
    {LINE_STARTUP,
     "cap (?:ALZATO|abbassato|raised|lowered) " NUMBER(slots_asked) "->" NUMBER(slots)},
    {LINE_STARTUP, "hot[- ]store: " NUMBER(pinned_ram) " expert"},
    {LINE_STARTUP, "placement: " NUMBER(pinned_vram) " VRAM \\+ " NUMBER(pinned_ram) " RAM"},
    {LINE_CUDA, "expert tier: " NUMBER(cuda_experts) "(?:/| resident)"},
    {LINE_CUDA, "\\| " NUMBER(vram_calls) " (?:chiamate|calls) serv"},
    {LINE_CUDA, "resident set: " NUMBER(cuda_tensors) " tensor"},
    {LINE_METAL, "blocchi GPU " NUMBER(metal_blocks) " \\| fallback CPU " NUMBER(metal_fallbacks)},
};

void log_start(engine_log *log, const bfw_host *h)
{
    *log = (engine_log){.host = h};
    for (int field = 0; field < FIELD_COUNT; field++)
        log->value[field] = NAN;
}

bool log_has(const engine_log *log, log_field field)
{
    return !isnan(log->value[field]);
}

double log_pinned(const engine_log *log)
{
    return fmax(log->value[FIELD_pinned_ram], 0) + fmax(log->value[FIELD_pinned_vram], 0);
}

unsigned log_classify(const bfw_host *h, const char *line)
{
    unsigned kind = 0;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (strstr(line, kinds[i].hint) && (!kinds[i].pattern || h->match(kinds[i].pattern, line)))
            kind |= kinds[i].kind;
    return kind;
}

bool log_is_next_run(const engine_log *log, unsigned kind)
{
    bool has_speed = log->seen & LINE_SPEED, has_profile = log->seen & LINE_PROFILE;
    if (kind & LINE_SPEED)
        return has_speed;
    if (kind & LINE_PROFILE)
        return has_profile;
    /* Where stderr was saved after stdout, a run's start-up notices follow its results. */
    if (kind & LINE_STARTUP)
        return log->startup_came_first && (has_speed || has_profile);
    return kind & (LINE_BANNER | LINE_PREFILL) && (has_speed || has_profile);
}

static void keep(char buffer[LOG_LINE_BYTES], const char *line)
{
    snprintf(buffer, LOG_LINE_BYTES, "%.*s", LOG_LINE_BYTES - 1, line);
}

static void read_numbers(engine_log *log, const char *text, unsigned kind)
{
    const bfw_host *h = log->host;
    for (size_t i = 0; i < LENGTH(clauses); i++) {
        const bfw_value *found = kind & clauses[i].kind ? h->match(clauses[i].pattern, text) : NULL;
        for (int field = 0; found && field < FIELD_COUNT; field++) {
            const bfw_value *printed = h->get(found, field_names[field]);
            if (printed && isfinite(h->number(printed))) {
                log->value[field] = h->number(printed) + 0.0; /* -0.000 is 0 */
                log->step[field] = h->step(h->text(printed));
            } else if (printed && !*log->damaged) {
                keep(log->damaged, text);
            }
        }
    }
}

static void read_result(engine_log *log, int32_t stream, const char *text, unsigned kind)
{
    const bfw_host *h = log->host;
    if (h->match("(REPLAY decode:|expert-disk|" LOG_HITS ") \\d.*\\1 \\d", text))
        keep(log->crowded, text);
    read_numbers(log, text, kind);
    bool whole = h->match("(?:altro|other|orchestration|output projection) \\S+s|RSS \\S+ GB|"
                          "expert hit \\S+%|max \\S+ ms",
                          text);
    keep(log->open, whole || strlen(text) >= LOG_LINE_BYTES ? "" : text);
    log->open_stream = stream;
}

/* Joins a line that means nothing alone to the result line that it continues. */
static bool continue_result(engine_log *log, int32_t stream, const char *line)
{
    const bfw_host *h = log->host;
    const char *rest = line + strspn(line, " \t>");
    if (!*log->open || stream != log->open_stream || !*rest || *rest == '[')
        return false;
    int length = (int)strlen(log->open);
    while (length && log->open[length - 1] == ' ')
        length--;
    const char *joined = h->format("%.*s %s", length, log->open, rest);
    read_result(log, stream, joined, log_classify(h, log->open));
    return true;
}

/* The engine's notices begin with a tag in brackets, and a wrapper's with their level. */
static bool may_be_complaint(const bfw_host *h, const char *line)
{
    return !h->match("(?i)^(?:$|[\\s\\[]|(?:debug|trace|info|warn(?:ing)?)\\b)", line);
}

void log_line(engine_log *log, int32_t stream, const char *line, unsigned kind)
{
    const unsigned results = LINE_SPEED | LINE_PROFILE | LINE_DETAIL;
    if (!kind) {
        if (!continue_result(log, stream, line) && stream == BFW_STDERR &&
            may_be_complaint(log->host, line))
            keep(log->last_error, line);
        return;
    }
    if (kind & (LINE_PREFILL | LINE_SPEED))
        log->in_prefill = kind & LINE_PREFILL;
    if (log->in_prefill && kind & results)
        return;
    if (kind & LINE_STARTUP && !(log->seen & results))
        log->startup_came_first = true;
    if (kind & (LINE_REFUSAL | LINE_OOM))
        keep(log->refusal, line);
    log->seen |= kind;
    if (kind & results)
        read_result(log, stream, line, kind);
    else
        read_numbers(log, line, kind);
}
