#include "measure.h"

#include "flags.h"
#include "kit/kit.h"
#include "llama-rows/record.h"
#include "placement.h"
#include "quality/quality.h"
#include "stages.h"
#include "sweep.h"

#include <string.h>

enum { NAMES_SHOWN = 6 };

/* llama-bench's JSON has "\ufffff" for each byte beyond ASCII. */
static const char *mangled(const bfw_host *host, const char *path)
{
    char *printed = host->alloc(4 * strlen(path) + 1), *end = printed;
    for (; *path; path++)
        end = *path & 0x80 ? stpcpy(end, "\uffff"
                                         "f")
                           : mempcpy(end, path, 1);
    return printed;
}

/* Gives the row its true path back, and returns the user's name for that model. */
static const char *find_model(const bfw_host *host, const bfw_value *models, bfw_value *row)
{
    const char *printed = text_at(host, row, "model_filename");
    EACH_MEMBER (path, models) {
        if (text_is(printed, path) || text_is(printed, mangled(host, path))) {
            host->put(row, "model_filename", host->new_text(path));
            return text_at(host, models, path);
        }
    }
    return printed;
}

static void mark_dirty(const bfw_host *host, bfw_value *row)
{
    const char *commit = text_at(host, row, "build_commit");
    const char *suffix = text_at(host, host->get(host->context, "build"), "suffix");
    if (commit && suffix)
        host->put(row, "build_commit", host->new_text(host->format("%s%s", commit, suffix)));
}

static void detail_build(const bfw_host *host, const bfw_value *row)
{
    const char *commit = text_at(host, row, "build_commit"),
               *number = text_at(host, row, "build_number");
    host->detail(host, "engine", host->new_text("llama-bench"));
    if (commit)
        host->detail(host, "build",
                     host->new_text(number ? host->format("b%s-%s", number, commit) : commit));
}

static void read_row(const bfw_host *host, measuring *run, const bfw_value *printed)
{
    bfw_value *row = map_copy(host, printed), *named = map_copy(host, printed);
    host->put(named, "model",
              host->new_text(find_model(host, host->get(run->derived, "models"), row)));
    mark_dirty(host, row);
    detail_build(host, row);
    sweep_answer answer = sweep_identify(host, run->flags, named);
    if (!answer.fault && !words_have(host, run->expected, answer.name))
        answer.fault = host->format("a row is for %s, which was not asked for", answer.name);
    if (!answer.fault && words_have(host, run->arrived, answer.name))
        answer.fault = host->format("two rows are for %s", answer.name);
    if (!run->mismatch)
        run->mismatch = answer.fault;
    words_add(host, run->arrived, answer.name, NULL);
    bfw_value *arrival = host->new_map();
    host->put(arrival, "row", row);
    host->put(arrival, "labels", answer.labels);
    host->put(arrival, "name", host->new_text(answer.name));
    host->put(arrival, "time", host->new_number(seconds_now()));
    host->push(run->arrivals, arrival);
    host->progress(host, answer.name, (double)host->count(run->arrivals),
                   (double)host->count(run->expected), "tests");
}

/* Only at the end: a row may overtake its --progress lines, which take another pipe. */
static void record_rows(const bfw_host *host, measuring *run)
{
    EACH_ITEM (arrival, run->arrivals) {
        const bfw_value *row = host->get(arrival, "row");
        const char *name = text_at(host, arrival, "name");
        bfw_record more = {.figures = quality_figures(host),
                           .labels = host->get(arrival, "labels")};
        spans_give(host, &run->spans, run->tests_before + arrival_index, row,
                   host->number(host->get(arrival, "time")), &more);
        const char *fault = llama_bench_record(host, row, &more, NULL);
        if (!fault)
            host->put(run->rows, name, row);
        else if (!run->unreadable)
            run->unreadable = host->format("the row of %s is unusable: %s", name, fault);
    }
}

/* "-o json" gives each field a line, and ends the line of the closing brace only with the next row.
 * Returns the row as one line once its last field is there, and a line outside a row as it is. */
static const char *join_fields(const bfw_host *host, measuring *run, const char *line)
{
    if (host->match("^ *{ *$", line)) {
        run->lines = host->new_list();
        return "";
    }
    const char *field = text_at(host, host->match("^ +(\".*)", line), "1");
    if (!run->lines || !field)
        return line;
    words_add(host, run->lines, field, NULL);
    if (!text_begins(field, "\"samples_ts\""))
        return "";
    line = host->format("{%s}", words_join(host, run->lines, ""));
    run->lines = NULL;
    return line;
}

/* Backends print their banners on standard output too, even on a row's line. */
static void read_output(const bfw_host *host, measuring *run, const char *line)
{
    const char *start = strstr(line, "{\""), *end = strrchr(line, '}');
    if (!start || !strstr(start, "\"avg_ts\"")) {
        if (!run->stray && line[strspn(line, " \t[]},")])
            run->stray = host->format("%.80s", line);
        return;
    }
    const bfw_value *row =
        end > start ? host->parse_json(host->format("%.*s", (int)(end - start + 1), start)) : NULL;
    if (row)
        read_row(host, run, row);
    else if (!run->unreadable)
        run->unreadable = host->match("\"avg_ts\": *[0-9]+,[0-9]", line)
                              ? "a row has decimal commas; whatever starts llama-bench must leave "
                                "it the locale LC_ALL=C"
                              : "a row is not whole JSON; bfw log shows it";
}

void measure_read(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    measuring *run = user;
    if (stream == BFW_STDOUT) {
        read_output(host, run, join_fields(host, run, line));
    } else {
        spans_read(host, &run->spans, line);
        log_read(host, &run->log, line);
    }
}

/* Names the tests without a row, as the end of a reason; empty if there are none. */
static const char *missing_tests(const bfw_host *host, const measuring *run)
{
    bfw_value *names = host->new_list();
    size_t count = 0;
    for (const char *const *name = host->words(run->expected); *name; name++)
        if (!host->get(run->rows, *name) && count++ < NAMES_SHOWN)
            words_add(host, names, *name, NULL);
    if (!count)
        return "";
    return host->format("; missing: %s%s", words_join(host, names, ", "),
                        count > NAMES_SHOWN ? host->format(" and %zu more", count - NAMES_SHOWN)
                                            : "");
}

/* What became of the process, given that its rows are as asked. */
static int32_t judge_ending(const bfw_host *host, const measuring *run, int32_t status,
                            const bfw_process *process)
{
    const char *missing = missing_tests(host, run), *why;
    if (status == BFW_OK && !*missing && !run->unreadable)
        return BFW_OK;
    if (status == BFW_OK) {
        status = BFW_FAILED;
        why = run->unreadable              ? run->unreadable
              : host->count(run->arrivals) ? "llama-bench ended early without an error"
                                           : "no measurements: llama-bench ended without a row";
    } else if (status == BFW_FAILED && run->log.out_of_memory) {
        status = BFW_OOM;
        why = host->format("out of memory (%s)", run->log.cause);
    } else if (status == BFW_OOM) {
        why = "out of memory (the system killed llama-bench)";
    } else {
        why = log_ending(host, "llama-bench", process);
    }
    if (status == BFW_OOM)
        why = host->format("%s; %s", why, text_at(host, run->derived, "remedy"));
    return host->stop(host, status, host->format("%s%s", why, missing));
}

measuring measure_open(const bfw_host *host)
{
    measuring run = {.derived = host->get(host->context, "derived"),
                     .arrived = host->new_list(),
                     .rows = host->new_map(),
                     .arrivals = host->new_list(),
                     .spans = spans_start(host)};
    run.flags = host->get(run.derived, "flags");
    run.expected = sweep_names(host, run.flags);
    return run;
}

llama_job measure_job(const llama_engine *build)
{
    const bfw_host *host = build->host;
    llama_job job = stages_job(build);
    if (host->integer(case_derived(host, "progress"))) {
        bfw_value *args = host->new_list();
        words_add(host, args, "--progress", NULL); /* a later flag is blamed for a wrong -ot */
        words_extend(host, args, job.args);
        job.args = host->words(args);
    }
    return job;
}

int32_t measure_close(const llama_engine *build, measuring *run, int32_t status,
                      const bfw_process *process)
{
    const bfw_host *host = build->host;
    record_rows(host, run);
    if (status == BFW_CANCELLED)
        return status;

    if (run->stray && host->count(run->arrivals))
        host->warn(host, host->format("skipped text among the rows, first \"%s\"; bfw log shows it",
                                      run->stray));
    const char *wrong = placement_judge(build, run->rows, &run->log);
    if (run->mismatch)
        wrong = host->format("%s; this llama-bench reads its flags differently, so check args "
                             "against its --help",
                             run->mismatch);
    status = judge_ending(host, run, status, process);
    return stages_conclude(host, status, wrong);
}

int32_t measure_run(const llama_engine *build)
{
    llama_job job = measure_job(build);
    measuring run = measure_open(build->host);
    job.on_line = measure_read;
    job.user = &run;
    const bfw_process *process;
    int32_t status = engine_run(build, &job, &process);
    return measure_close(build, &run, status, process);
}
