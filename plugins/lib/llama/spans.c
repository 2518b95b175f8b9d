#include "spans.h"

#include "kit/kit.h"
#include "llama-rows/record.h"

#include <math.h>
#include <string.h>

/* Comfortably more than the shortest time that has an energy. */
static const double AMPLE_S = 3;

span_reader spans_start(const bfw_host *host)
{
    return (span_reader){seconds_now(), host->new_map()};
}

/* The line comes just after the timer has started. A -pg test has two, and the first counts. */
void spans_read(const bfw_host *host, span_reader *reader, const char *line)
{
    if (!strstr(line, ": benchmark "))
        return;
    double now = seconds_now();
    const bfw_value *run =
        host->match(": benchmark ([0-9]+)/[0-9]+: (?:prompt|generation) run ([0-9]+)/", line);
    const char *key =
        host->format("%s %s", member_text(host, run, "1"), member_text(host, run, "2"));
    if (run && !host->get(reader->beginnings, key))
        host->put(reader->beginnings, key, host->new_number(now));
}

/* A line may be read late but never early, so a repetition is moved back until it ends before the
 * next begins. */
static const bfw_span *place(const bfw_host *host, const span_reader *reader, size_t index,
                             const bfw_value *times, double latest_s)
{
    bfw_span *spans = host->alloc(host->count(times) * sizeof *spans);
    for (size_t i = host->count(times); i-- > 0;) {
        const char *key = host->format("%zu %zu", index + 1, i + 1);
        double seen_s = host->number(host->get(reader->beginnings, key));
        double length_s = host->number(host->at(times, i)) / 1e9;
        if (isnan(seen_s) || !(length_s > 0))
            return NULL;
        spans[i].ended_s = fmin(seen_s + length_s, latest_s);
        spans[i].began_s = latest_s = spans[i].ended_s - length_s;
    }
    return latest_s >= reader->started_s ? spans : NULL;
}

void spans_give(const bfw_host *host, const span_reader *reader, size_t index, const bfw_value *row,
                double ended_s, bfw_record *record)
{
    const bfw_value *times = host->get(row, "samples_ns");
    record->spans = host->count(times) ? place(host, reader, index, times, ended_s) : NULL;
    if (!record->spans)
        return;
    test_label test = llama_bench_test(host, row);
    double each_s = host->number(host->get(row, "avg_ns")) / 1e9;
    record->span_count = host->count(times);
    record->tokens = (double)(test.prompt + test.generated) * (double)record->span_count;
    if (each_s > 0)
        record->longer = host->format("use -r %.0f", ceil(AMPLE_S / each_s));
}
