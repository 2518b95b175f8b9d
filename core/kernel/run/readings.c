#include "run/readings.h"

#include "base/units.h"
#include "base/words.h"

#include <math.h>

#define SHORTEST_FOR_ENERGY_S 2.0
#define SHORTEST_STRETCH_S 0.5
#define LONGEST_SEAM_S 0.03
enum { FEWEST_INTERVALS = 10 };

static const char SHARED_MEMORY_NOTE[] = "variants that share a process have no memory figures of "
                                         "their own; measure.isolate = true gives them";

typedef struct phase {
    bfw_span *spans;
    size_t count;
    double seconds;
} phase;

static phase measured_phase(const record *one, const process_logs *processes)
{
    phase measured = {0};
    EACH_OF (const bfw_span, span, one->spans, one->span_count)
        APPEND(measured.spans, measured.count, *span);
    EACH_PROCESS (log, *processes)
        if (log->measured && !one->span_count)
            APPEND(measured.spans, measured.count,
                   (bfw_span){log->began_s, log->began_s + log->wall_s});
    EACH_OF (const bfw_span, span, measured.spans, measured.count)
        measured.seconds += span->ended_s - span->began_s;
    return measured;
}

static double time_of(const json_t *reading)
{
    return json_number_value(json_array_get(reading, 0));
}

static double value_of(const json_t *reading)
{
    const json_t *value = json_array_get(reading, 1);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool is_within(const phase *measured, double time)
{
    EACH_OF (const bfw_span, span, measured->spans, measured->count)
        if (span->began_s <= time && time <= span->ended_s)
            return true;
    return false;
}

/* The run's largest reading, or the mean of those in its measured phase. */
static double reduce(const json_t *points, bool peak, const phase *measured, double began_s)
{
    double largest = NAN, sum = 0, count = 0;
    EACH_ITEM (reading, points) {
        if (time_of(reading) < began_s)
            continue;
        if (isnan(value_of(reading)))
            return NAN;
        largest = fmax(largest, value_of(reading));
        if (is_within(measured, time_of(reading))) {
            sum += value_of(reading);
            count++;
        }
    }
    return peak ? largest : sum / count;
}

static void add_figure(record *one, const readings *taken, const char *metric, double value,
                       const char *note)
{
    if (isnan(value) && !note)
        return;
    EACH_RECORD (other, *taken->records)
        if (json_equal(other->labels, one->labels) && record_figure(other, metric))
            return;
    figure made = {text_copy(metric), .note = text_copy(note), .value = value};
    figure_inherit(&made, probe_list_metric(taken->probes, metric));
    record_set_figure(one, made);
}

static const char *note_on(const readings *taken, const char *metric)
{
    EACH_ITEM (of_probe, taken->gathered)
        if (value_get_text(value_get(of_probe, "notes"), metric))
            return value_get_text(value_get(of_probe, "notes"), metric);
    return NULL;
}

/* What the rows of one run differ in. A run has one peak, however many rows it gives. */
typedef enum variety { ROWS_ALIKE, ROWS_DIFFER_IN_TEST, ROWS_DIFFER_IN_SETTINGS } variety;

static variety variety_of(const record_list *records)
{
    variety found = ROWS_ALIKE;
    EACH_RECORD (one, *records) {
        if (json_equal(one->labels, records->items->labels))
            continue;
        if (one->settings && !json_equal(one->settings, records->items->settings))
            return ROWS_DIFFER_IN_SETTINGS;
        found = ROWS_DIFFER_IN_TEST;
    }
    return found;
}

static void add_size(record *one, const readings *taken, const char *metric, double value)
{
    variety rows = isnan(value) ? ROWS_ALIKE : variety_of(taken->records);
    const char *remark = note_on(taken, metric);
    AUTO_BUFFER buffer note = {0};
    if (taken->shares_process) {
        value = NAN;
        buffer_text(&note, SHARED_MEMORY_NOTE);
    } else if (rows == ROWS_DIFFER_IN_SETTINGS) {
        value = NAN;
        buffer_text(&note, "settings that are swept inside one process have no memory figures of "
                           "their own; make them an axis");
    } else if (rows == ROWS_DIFFER_IN_TEST) {
        buffer_format(&note, "memory is the peak of a case's whole run, and not of each row%s%s",
                      remark ? "; " : "", text_or(remark, ""));
    }
    add_figure(one, taken, metric, value, text_or(note.data, remark));
}

static bool counts_bytes(const json_t *description)
{
    return text_equal(value_get_text(description, "unit"), "B");
}

void readings_note_sharing(const readings *taken, const plugin *probe)
{
    AUTO_JSON json_t *names = json_array();
    plugin_add_metric_names(probe, NULL, names);
    EACH_ITEM (name, names)
        if (counts_bytes(plugin_metric(probe, NULL, json_string_value(name))))
            EACH_RECORD (one, *taken->records)
                add_figure(one, taken, json_string_value(name), NAN, SHARED_MEMORY_NOTE);
}

static void add_sampled(record *one, const readings *taken, const char *metric,
                        const phase *measured)
{
    const json_t *description = probe_list_metric(taken->probes, metric);
    bool is_size = counts_bytes(description);
    double value = NAN;
    EACH_ITEM (of_probe, taken->gathered) {
        const json_t *points = value_get(value_get(of_probe, "readings"), metric);
        double own = reduce(points, value_get_flag(description, "peak"), measured, taken->began_s);
        /* Two probes of one metric read different devices. */
        if (!isnan(own))
            value = is_size && !isnan(value) ? value + own : fmax(value, own);
    }
    if (is_size)
        add_size(one, taken, metric, value);
    else
        add_figure(one, taken, metric, value, note_on(taken, metric));
}

/* What a counter gained in a span. Each interval between two readings counts by its overlap. */
static double gain_in(const json_t *points, bfw_span span)
{
    size_t count = json_array_size(points);
    if (count < 2 || time_of(json_array_get(points, 0)) > span.began_s ||
        time_of(json_array_get(points, count - 1)) < span.ended_s)
        return NAN;
    double gain = 0;
    for (size_t i = 1; i < count; i++) {
        const json_t *earlier = json_array_get(points, i - 1), *later = json_array_get(points, i);
        double overlap = fmin(time_of(later), span.ended_s) - fmax(time_of(earlier), span.began_s);
        double step = value_of(later) - value_of(earlier);
        if (overlap > 0)
            gain += (step >= 0 ? step : NAN) * overlap / (time_of(later) - time_of(earlier));
    }
    return gain;
}

/* By name. A meter at the wall sees everything, and two sources for the CPU see the same. */
static json_t *choose_sources(const readings *taken)
{
    json_t *chosen = json_object();
    bool has_cpu = false;
    EACH_ITEM (of_probe, taken->gathered)
        EACH_MEMBER (name, source, value_get(of_probe, "energy")) {
            int64_t covers = value_get_integer(source, "covers");
            if (covers == BFW_COVERS_MACHINE)
                json_object_clear(chosen);
            if (covers != BFW_COVERS_UNUSED && !(covers == BFW_COVERS_CPU && has_cpu))
                value_set(chosen, name, value_share(value_get(source, "points")));
            if (covers == BFW_COVERS_MACHINE)
                return chosen;
            has_cpu |= covers == BFW_COVERS_CPU;
        }
    return chosen;
}

static double shortest_phase(const json_t *sources)
{
    double shortest_s = SHORTEST_FOR_ENERGY_S;
    EACH_MEMBER (name, points, sources) {
        size_t last = json_array_size(points) - 1;
        double watched_s =
            time_of(json_array_get(points, last)) - time_of(json_array_get(points, 0));
        shortest_s = fmax(shortest_s, FEWEST_INTERVALS * watched_s / (double)last);
    }
    return shortest_s;
}

/* A sensor lags, so a short burst between pauses is counted partly with them. */
static bool is_choppy(const phase *measured)
{
    double stretches = 1;
    for (size_t i = 1; i < measured->count; i++)
        stretches += measured->spans[i].began_s - measured->spans[i - 1].ended_s > LONGEST_SEAM_S;
    return measured->seconds / stretches < SHORTEST_STRETCH_S;
}

static double energy_in(const json_t *sources, const phase *measured)
{
    double joules = 0;
    EACH_MEMBER (name, points, sources) {
        double own = 0;
        EACH_OF (const bfw_span, span, measured->spans, measured->count)
            own += gain_in(points, *span);
        joules += own > 0 ? own : NAN;
    }
    return joules;
}

static void add_energy(record *one, const readings *taken, const phase *measured)
{
    AUTO_JSON json_t *sources = choose_sources(taken), *names = value_keys(sources);
    AUTO_FREE char *listed = words_join(names, " and ");
    const char *remark = note_on(taken, "energy_j");
    double shortest_s = shortest_phase(sources);
    double joules = *listed && measured->seconds >= shortest_s && !is_choppy(measured)
                        ? energy_in(sources, measured)
                        : NAN;
    AUTO_BUFFER buffer note = {0};
    if (*listed && measured->seconds < shortest_s)
        buffer_format(&note, "there is no energy figure for a measured phase under %s; %s",
                      units_show_duration(ceil(shortest_s)).text,
                      text_or(one->longer, "give each run more work"));
    else if (*listed && is_choppy(measured))
        buffer_text(&note, "there is no energy figure for work that comes in bursts of under half "
                           "a second; make each repetition longer");
    else if (*listed && isnan(joules))
        buffer_format(&note, "there is no energy figure, since %s did not count all the time",
                      listed);
    else if (*listed)
        buffer_format(&note, "energy is that of %s, idle draw included, over %s", listed,
                      one->span_count ? "the measured phase" : "the whole command");
    if (remark) {
        buffer_separate(&note, "; ");
        buffer_text(&note, remark);
    }
    add_figure(one, taken, "energy_j", joules, note.data);
    add_figure(one, taken, "power_w", joules / measured->seconds, note.data);
    if (one->tokens > 0)
        add_figure(one, taken, "tok_j", one->tokens / joules, note.data);
}

void readings_add_figures(const readings *taken)
{
    AUTO_JSON json_t *metrics = json_object();
    EACH_ITEM (of_probe, taken->gathered) {
        json_object_update(metrics, value_get(of_probe, "readings"));
        json_object_update(metrics, value_get(of_probe, "notes"));
    }
    json_object_del(metrics, "energy_j");
    EACH_RECORD (one, *taken->records) {
        phase measured = measured_phase(one, taken->processes);
        EACH_MEMBER (metric, unused, metrics)
            add_sampled(one, taken, metric, &measured);
        add_energy(one, taken, &measured);
        free(measured.spans);
    }
}
