#include "report/metric_cells.h"

#include <math.h>

typedef struct common_metric {
    const char *name, *title;
    int priority;
    bool names_unit;   /* the title needs none after it */
    bool often_absent; /* an ordinary run has no figure for it */
} common_metric;

/* The names that runners and probes share. Any other metric is headed by its own. */
static const common_metric common_metrics[] = {
    {"tok_s", "Speed", KEEP_ANSWER},
    {"total_tok_s", "All users", KEEP_CONTEXT},
    {"prefill_tok_s", "Prefill", KEEP_CONTEXT},
    {"ttft_ms", "First token", KEEP_ANSWER},
    {"ttft_p95_ms", "First token p95", KEEP_EXTRA, .often_absent = true},
    {"pause_ms", "Longest pause", KEEP_EXTRA},
    {"load_s", "Start-up", KEEP_EXTRA, .often_absent = true},
    {"accept_pct", "Drafts accepted", KEEP_CONTEXT, .often_absent = true},
    {"prompt_tokens", "Prompt tokens", KEEP_COUNT, true},
    {"output_tokens", "Output tokens", KEEP_COUNT, true},
    {"wall_s", "Wall time", KEEP_SPREAD},
    {"cpu_s", "CPU time", KEEP_EXTRA},
    {"max_rss_bytes", "Largest process", KEEP_EXTRA, true},
    {"kld", "KLD", KEEP_ANSWER, true},
    {"same_top_pct", "Same top token", KEEP_COUNT},
    {"ppl", "Perplexity", KEEP_EXTRA, true},
    {"vram_bytes", "VRAM", KEEP_ANSWER, true},
    {"ram_bytes", "RAM", KEEP_CONTEXT, true},
    {"energy_j", "Energy", KEEP_EXTRA},
    {"power_w", "Power", KEEP_EXTRA},
    {"tok_j", "Tokens per joule", KEEP_CONTEXT, true},
};

static common_metric look_up(const char *name)
{
    EACH_OF (const common_metric, known, common_metrics, LENGTH(common_metrics))
        if (text_equal(known->name, name))
            return *known;
    return (common_metric){name, name, KEEP_SPREAD, true};
}

short_text metric_cells_figure(double value, const char *unit, double step)
{
    if (isfinite(value) && (text_equal(unit, "B") || text_equal(unit, "MiB")))
        return units_show_size(text_equal(unit, "B") ? value : value * 1024 * 1024);
    short_text shown = units_show_figure(value);
    if (!(step > 0 && fabs(value) < 1))
        return shown;
    int decimals = (int)fmax(0, ceil(-log10(step) - 1e-9));
    if (value != 0 && 2 - floor(log10(fabs(value))) > decimals)
        snprintf(shown.text, sizeof shown.text, "%.*f", decimals, value);
    return shown;
}

short_text metric_cells_compared(const json_t *metric, double value)
{
    return metric_cells_figure(value, text_equal(value_get_text(metric, "unit"), "B") ? "B" : NULL,
                               value_get_number(metric, "step", 0));
}

char *metric_cells_describe(const char *name, const json_t *metric)
{
    const char *unit = text_or(value_get_text(metric, "unit"), ""),
               *better = value_get_text(metric, "better");
    unit = text_equal(unit, "B") ? "" : unit;
    const char *title = look_up(name).title;
    AUTO_FREE char *key = text_equal(title, name) ? NULL : text_format(" (%s)", name);
    return text_format("%s%s%s%s%s%s%s", title, *unit ? " in " : "", unit, text_or(key, ""),
                       better ? ", " : "", text_or(better, ""), better ? " is better" : "");
}

bool metric_cells_is_shown(const json_t *metric)
{
    return value_get_flag(metric, "shown") || value_get_flag(metric, "exact");
}

bool metric_cells_is_often_absent(const char *name)
{
    return look_up(name).often_absent;
}

void metric_cells_set(table *grid, const char *name, const json_t *metric, double value)
{
    common_metric known = look_up(name);
    const char *unit = text_or(value_get_text(metric, "unit"), "");
    AUTO_FREE char *title = known.names_unit || !*unit ? text_copy(known.title)
                                                       : text_format("%s (%s)", known.title, unit);
    short_text shown = metric_cells_figure(value, unit, value_get_number(metric, "step", 0));
    table_set(grid, (column){title, COLUMN_NUMBER, known.priority},
              isnan(value) ? NULL : shown.text);
}

void metric_cells_set_median(table *grid, const char *name, const json_t *metric)
{
    metric_cells_set(grid, name, metric, value_get_number(metric, "median", NAN));
}

void metric_cells_set_quality(table *grid, const reported_pair *pair)
{
    static const char *const tones[] = {
        [QUALITY_INCONCLUSIVE] = "warn", [QUALITY_CLOSER] = "good", [QUALITY_FURTHER] = "bad"};
    table_set_toned(grid, (column){"Quality", COLUMN_TEXT, KEEP_SPREAD},
                    pair ? quality_name(pair->quality) : NULL, pair ? tones[pair->quality] : NULL);
}
