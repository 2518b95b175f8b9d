/* llama-bench's rows as records. */
#include "columns.h"
#include "kit/kit.h"
#include "label.h"
#include "record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_REPETITIONS = 5 };
static const double PRINTED_STEP = 1e-6;

/* A first repetition is unsettled if it is this far below the others, by both measures. */
static const double UNSETTLED_FRACTION = 0.1, UNSETTLED_DEVIATIONS = 6;

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(const bfw_host *host, const double *values, size_t count)
{
    double *sorted = memcpy(host->alloc(count * sizeof *sorted), values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static bool first_is_unsettled(const double *samples, size_t count)
{
    if (count < 3)
        return false;
    double mean = 0, squares = 0, others = (double)count - 1;
    for (size_t i = 1; i < count; i++)
        mean += samples[i] / others;
    for (size_t i = 1; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    double gap = mean - samples[0];
    return gap > UNSETTLED_FRACTION * mean &&
           gap > UNSETTLED_DEVIATIONS * sqrt(squares / (others - 1));
}

static void warn_if_unsettled(const bfw_host *host, const bfw_figure *figure, const char *test,
                              const char *place)
{
    if (!figure->samples || !first_is_unsettled(figure->samples, figure->n))
        return;
    host->warn(host, host->format("%s%s%s: sample 1 is unsettled at %.2f t/s; the median is %.2f, "
                                  "but the mean of %.2f includes it (warm up longer, or raise -r)",
                                  place ? place : "", place ? ": " : "", test, figure->samples[0],
                                  median(host, figure->samples, figure->n), figure->value));
}

static const char *read_samples(const bfw_host *host, const bfw_value *list, bfw_figure *figure)
{
    figure->n = host->count(list);
    double *samples = host->alloc(figure->n * sizeof *samples);
    for (size_t i = 0; i < figure->n; i++) {
        samples[i] = host->number(host->at(list, i));
        if (!(samples[i] > 0))
            return host->format("sample %zu of samples_ts is not a positive number", i + 1);
    }
    figure->samples = samples;
    return NULL;
}

static const char *read_figure(const bfw_host *host, const bfw_value *row, const bfw_value *typed,
                               bfw_figure *figure)
{
    const bfw_value *printed = host->get(row, "avg_ts");
    *figure = (bfw_figure){.metric = "tok_s", .unit = "tok/s", .better = BFW_HIGHER};
    figure->value = host->number(host->get(typed, "avg_ts"));
    if (isnan(figure->value))
        return "avg_ts is missing";
    if (figure->value <= 0)
        return host->format("avg_ts is %g, so nothing was measured", figure->value);
    figure->step =
        host->type(printed) == BFW_STRING ? host->step(host->text(printed)) : PRINTED_STEP;

    const bfw_value *samples = host->get(typed, "samples_ts");
    if (host->count(samples) > 0)
        return read_samples(host, samples, figure);
    double deviation = host->number(host->get(typed, "stddev_ts"));
    if (deviation < 0)
        return "stddev_ts is negative";
    if (!isnan(deviation)) {
        /* Only JSON shows how many repetitions there were; a single one prints a deviation of 0. */
        figure->n = deviation > 0 ? DEFAULT_REPETITIONS : 1;
        figure->stddev = deviation;
    }
    return NULL;
}

test_label llama_bench_test(const bfw_host *host, const bfw_value *row)
{
    /* In ik_llama.cpp's rows only the name says whether the prompt was timed. */
    test_label named;
    if (test_label_parse(host, text_at(host, row, "test"), &named) && named.depth)
        return named;
    return (test_label){host->integer(host->get(row, "n_prompt")),
                        host->integer(host->get(row, "n_gen")),
                        host->integer(host->get(row, "n_depth"))};
}

/* `speed`, the row's other figures and then `more` (or NULL), as a list for a record. */
static const bfw_figure *all_figures(const bfw_host *host, bfw_figure speed, const bfw_value *typed,
                                     const bfw_figure *more)
{
    /* ik_llama.cpp prints -1 for what it did not measure. */
    static const char *const MEMORY[] = {"rss_hwm_mib", "vram_delta_mib"};
    enum { MEMORY_COUNT = LENGTH(MEMORY) };
    size_t count = 0;
    while (more && more[count].metric)
        count++;
    bfw_figure *figures = host->alloc((count + MEMORY_COUNT + 2) * sizeof *figures),
               *next = figures;
    *next++ = speed;
    for (size_t i = 0; i < MEMORY_COUNT; i++) {
        double size = host->number(host->get(typed, MEMORY[i]));
        if (size >= 0)
            *next++ = (bfw_figure){MEMORY[i], size, .unit = "MiB", .better = BFW_LOWER};
    }
    for (size_t i = 0; i < count; i++)
        *next++ = more[i];
    return figures;
}

const char *llama_bench_record(const bfw_host *host, const bfw_value *row, const bfw_record *more,
                               const char *place)
{
    bfw_value *typed;
    bfw_figure speed;
    const char *fault = columns_give_types(host, row, &typed);
    if (fault || (fault = read_figure(host, row, typed, &speed)))
        return fault;

    test_label test = llama_bench_test(host, typed);
    if (test.prompt < 0 || test.generated < 0 || test.depth < 0 || !(test.prompt || test.generated))
        return "n_prompt, n_gen and n_depth name no test";
    const char *name = test_label_format(host, &test);
    warn_if_unsettled(host, &speed, name, place);

    bfw_record record = more ? *more : (bfw_record){0};
    bfw_value *labels = host->new_map(), *settings = columns_settings(host, typed);
    host->put(labels, "test", host->new_text(name));
    map_merge(host, labels, record.labels);
    map_merge(host, settings, record.settings);
    record.size = sizeof record;
    record.figures = all_figures(host, speed, typed, record.figures);
    record.labels = labels;
    record.settings = settings;
    record.row = typed;
    record.tool = LLAMA_BENCH_TOOL;
    record.time = columns_time(host, typed);
    host->record(host, &record);
    return NULL;
}
