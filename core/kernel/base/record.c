#include "base/record.h"

#include <math.h>

static const struct {
    uint64_t flag;
    const char *name;
} flag_names[] = {
    {BFW_EXACT, "exact"}, {BFW_DISTANCE, "distance"}, {BFW_PEAK, "peak"}, {BFW_SHOWN, "shown"}};

static const char *direction_name(uint64_t better)
{
    return better == BFW_HIGHER ? "higher" : better == BFW_LOWER ? "lower" : NULL;
}

void metric_traits_write(json_t *description, uint64_t better, uint64_t flags)
{
    if (direction_name(better))
        value_set_text(description, "better", direction_name(better));
    for (size_t i = 0; i < LENGTH(flag_names); i++)
        if (flags & flag_names[i].flag)
            value_set(description, flag_names[i].name, json_true());
}

void figure_inherit(figure *own, const json_t *description)
{
    const char *better = value_get_text(description, "better");
    if (!own->unit)
        own->unit = text_copy(value_get_text(description, "unit"));
    if (!own->better && better)
        own->better = text_equal(better, "lower") ? BFW_LOWER : BFW_HIGHER;
    for (size_t i = 0; i < LENGTH(flag_names); i++)
        if (value_get_flag(description, flag_names[i].name))
            own->flags |= flag_names[i].flag;
}

static void figure_free(figure *own)
{
    free(own->metric);
    free(own->unit);
    free(own->note);
    free(own->samples);
}

figure *record_figure(const record *one, const char *metric)
{
    for (size_t i = 0; one && i < one->figure_count; i++)
        if (text_equal(one->figures[i].metric, metric))
            return &one->figures[i];
    return NULL;
}

void record_set_figure(record *one, figure added)
{
    figure *earlier = record_figure(one, added.metric);
    if (earlier) {
        figure_free(earlier);
        *earlier = added;
    } else {
        APPEND(one->figures, one->figure_count, added);
    }
}

void record_clear_figures(record *one)
{
    EACH_FIGURE (own, one)
        figure_free(own);
    free(one->figures);
    one->figures = NULL;
    one->figure_count = 0;
}

record record_copy(const record *original)
{
    record copy = {json_incref(original->labels), .tool = text_copy(original->tool),
                   .settings = json_incref(original->settings), .row = json_incref(original->row)};
    EACH_FIGURE (own, original) {
        figure twin = *own;
        twin.metric = text_copy(own->metric);
        twin.unit = text_copy(own->unit);
        twin.note = text_copy(own->note);
        if (own->samples)
            twin.samples = memcpy(NEW(double, own->n), own->samples, own->n * sizeof(double));
        APPEND(copy.figures, copy.figure_count, twin);
    }
    return copy;
}

void record_free(record *one)
{
    record_clear_figures(one);
    json_decref(one->labels);
    json_decref(one->settings);
    json_decref(one->row);
    free(one->tool);
    free(one->time);
    free(one->reason);
    free(one->spans);
    free(one->longer);
}

void record_list_free(record_list *list)
{
    EACH_RECORD (one, *list)
        record_free(one);
    free(list->items);
    *list = (record_list){0};
}

static json_t *write_figure(const figure *own)
{
    json_t *stored = json_pack("{s:o}", "value", value_number(own->value));
    if (own->step > 0)
        value_set(stored, "step", value_number(own->step));
    if (own->unit)
        value_set_text(stored, "unit", own->unit);
    metric_traits_write(stored, own->better, own->flags);
    if (own->n) {
        value_set(stored, "n", json_integer((json_int_t)own->n));
        value_set(stored, "stddev", value_number(own->stddev));
    }
    for (size_t i = 0; own->samples && i < own->n; i++)
        value_push(value_list_at(stored, "samples"), value_number(own->samples[i]));
    if (own->note)
        value_set_text(stored, "note", own->note);
    return stored;
}

static figure read_figure(const char *metric, const json_t *stored)
{
    const json_t *samples = value_get(stored, "samples");
    int64_t n = value_get_integer(stored, "n");
    figure own = {.metric = text_copy(metric),
                  .note = text_copy(value_get_text(stored, "note")),
                  .value = value_get_number(stored, "value", NAN),
                  .step = value_get_number(stored, "step", 0),
                  .n = n > 0 ? n : 0,
                  .stddev = value_get_number(stored, "stddev", NAN)};
    figure_inherit(&own, stored);
    if (json_array_size(samples)) {
        own.n = json_array_size(samples);
        own.samples = NEW(double, own.n);
        EACH_ITEM (sample, samples)
            own.samples[sample_index] = json_is_number(sample) ? json_number_value(sample) : NAN;
    }
    return own;
}

json_t *record_write(const record *one)
{
    json_t *metrics = json_object();
    EACH_FIGURE (own, one)
        value_set(metrics, own->metric, write_figure(own));
    return json_pack("{s:o, s:o}", "labels", value_share_map(one->labels), "metrics", metrics);
}

json_t *record_write_source(const record *one)
{
    json_t *source = json_pack("{s:o}", "tool", value_text(one->tool));
    if (one->settings)
        value_set(source, "settings", value_share(one->settings));
    if (one->row)
        value_set(source, "row", value_share(one->row));
    return source;
}

record record_read(const json_t *stored, const json_t *source)
{
    record one = {value_share_map(value_get(stored, "labels")),
                  .tool = text_copy(value_get_text(source, "tool")),
                  .settings = json_incref(value_get(source, "settings")),
                  .row = json_incref(value_get(source, "row"))};
    EACH_MEMBER (metric, own, value_get(stored, "metrics"))
        APPEND(one.figures, one.figure_count, read_figure(metric, own));
    return one;
}
