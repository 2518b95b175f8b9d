#include "turns.h"

#include "kit/kit.h"
#include "measure.h"
#include "varying.h"

#include <string.h>

/* How long a turn with all its rows waits for the rest of its log, which `wrap` may be hiding. */
static const double LOG_PATIENCE_S = 2;
static const double POLL_S = 0.1;

/* A case, as the hook for a single run would see it. */
typedef struct variant {
    bfw_host host;
    request asked;
    llama_engine build;
} variant;

typedef struct turn {
    const llama_engine *build;
    measuring run;
    double printed_s; /* when its last row came */
} turn;

/* Rows and the log come through two pipes, so either may be some turns ahead of the other. */
typedef struct rota {
    const flag *varied;
    bfw_end_turn end_turn;
    turn *turns;
    size_t count, tests_each;
    size_t current, printing, logging; /* the first turn not ended, and where each pipe is */
    bool closed;                       /* no turn ends well any more */
    const char *surprise;              /* how the build broke what sharing relies on */
} rota;

int32_t turns_can_share(const bfw_host *host, const bfw_value *cases)
{
    return varying_flag(host, cases) ? BFW_OK : BFW_SKIPPED;
}

static int32_t open_variant(const bfw_host *host, const llama_launcher *launcher,
                            const bfw_value *one, variant *out)
{
    out->host = *host;
    out->host.params = host->get(one, "params");
    out->host.context = host->get(one, "context");
    out->build = (llama_engine){&out->host, launcher, &out->asked};
    return request_read(&out->host, &out->asked);
}

static void open_turns(const bfw_host *host, rota *all, const variant *variants,
                       const bfw_value *cases, const bfw_value *order)
{
    for (size_t position = 0; position < all->count; position++) {
        size_t index = (size_t)host->integer(host->at(order, position));
        const variant *whose = &variants[index];
        turn *next = &all->turns[position];
        *next = (turn){&whose->build, measure_open(&whose->host)};
        /* Rows are held to the value even where the case leaves it to the build. */
        bfw_value *flags = map_copy(host, next->run.flags);
        flags_set(host, flags, all->varied->name,
                  varying_value(host, host->at(cases, index), all->varied));
        next->run.flags = flags;
        all->tests_each = host->count(next->run.expected);
        next->run.tests_before = position * all->tests_each;
    }
}

/* Why the turn cannot be vouched for, or NULL. */
static const char *find_surprise(const bfw_host *host, const rota *all, const measuring *run)
{
    EACH_ITEM (arrival, run->arrivals)
        if (!host->get(host->get(arrival, "row"), all->varied->field))
            return host->format("the rows do not tell their %s", all->varied->name);
    if (run->log.weights && run->log.weights != all->turns[0].run.log.weights)
        return host->format("llama-bench loaded the model again for another %s", all->varied->name);
    return run->mismatch ? run->mismatch : run->unreadable;
}

/* Ends each turn that has all its rows, once no more of its log is to come. */
static void end_finished(const bfw_host *host, rota *all, bool process_ended)
{
    for (; !all->closed && all->current < all->count; all->current++) {
        turn *current = &all->turns[all->current];
        all->surprise = find_surprise(host, all, &current->run);
        if (all->surprise || all->printing <= all->current)
            return;
        if (all->logging <= all->current && !process_ended &&
            seconds_now() - current->printed_s < LOG_PATIENCE_S)
            return;
        all->end_turn(host, measure_close(current->build, &current->run, BFW_OK, NULL));
    }
}

/* The model's buffers are logged once, and hold for every turn. */
static void follow_log(const bfw_host *host, rota *all, const char *line)
{
    const bfw_value *start = strstr(line, ": starting")
                                 ? host->match(": benchmark ([1-9][0-9]*)/[0-9]+: starting", line)
                                 : NULL;
    size_t begun = start ? ((size_t)host->integer(host->get(start, "1")) - 1) / all->tests_each : 0;
    if (begun <= all->logging || begun >= all->count)
        return;
    const log_reader *before = &all->turns[all->logging].run.log;
    all->turns[begun].run.log = (log_reader){
        .weights = before->weights, .names = before->names, .refusals = before->refusals};
    all->logging = begun;
}

static void read_line(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    rota *all = user;
    if (stream != BFW_STDOUT)
        follow_log(host, all, line);
    size_t index = stream == BFW_STDOUT ? all->printing : all->logging;
    if (index == all->count)
        return;
    turn *its = &all->turns[index];
    measure_read(its->build->host, &its->run, stream, line);
    if (stream == BFW_STDOUT && host->count(its->run.arrivals) == all->tests_each) {
        its->printed_s = seconds_now();
        all->printing++;
    }
    end_finished(host, all, false);
}

/* BFW_SKIPPED blames no variant: bfw repeats the turn in a process of its own. */
static int32_t judge_rest(const bfw_host *host, rota *all, int32_t status,
                          const bfw_process *process)
{
    if (all->current == all->count)
        return BFW_OK;
    if (all->surprise)
        return host->stop(host, BFW_SKIPPED, all->surprise);
    if (status == BFW_OK)
        return host->stop(host, BFW_SKIPPED, "llama-bench ended before its last turn");
    if (status != BFW_TIMEOUT && all->logging != all->current)
        return host->stop(host, BFW_SKIPPED, log_ending(host, "llama-bench", process));
    turn *current = &all->turns[all->current];
    return measure_close(current->build, &current->run, status, process);
}

static int32_t take_turns(const bfw_host *host, rota *all, const llama_job *job)
{
    const bfw_background *background = host->extension(host, BFW_EXT_BACKGROUND);
    const llama_engine *build = all->turns[0].build;
    engine_launch launch = engine_begin(build, job);
    int32_t status = background->start(host, &launch.command);
    while (status == BFW_OK && !all->surprise && all->current < all->count) {
        end_finished(host, all, false);
        status = background->poll(host, POLL_S);
    }
    all->closed = status == BFW_TIMEOUT || status == BFW_CANCELLED;
    const bfw_process *process;
    int32_t ending = background->stop(host, &process);
    if (status == BFW_CANCELLED || ending == BFW_CANCELLED)
        return BFW_CANCELLED;
    if (status == BFW_TIMEOUT)
        return judge_rest(host, all, status, &(bfw_process){.timed_out = true});
    ending = engine_end(build, &launch, ending, &process);
    if (ending == BFW_PENDING && !all->printing)
        return take_turns(host, all, job);
    end_finished(host, all, true);
    return judge_rest(host, all, ending, process);
}

int32_t turns_run(const bfw_host *host, const llama_launcher *launcher, const bfw_value *cases,
                  const bfw_value *order, bfw_end_turn end_turn)
{
    variant *variants = host->alloc(host->count(cases) * sizeof *variants);
    EACH_ITEM (one, cases)
        if (open_variant(host, launcher, one, &variants[one_index]) != BFW_OK)
            return BFW_FAILED;
    rota all = {varying_flag(host, cases), end_turn, host->alloc(host->count(order) * sizeof(turn)),
                host->count(order)};
    open_turns(host, &all, variants, cases, order);
    llama_job job = measure_job(all.turns[0].build);
    job.args = varying_args(host, job.args, cases, order, all.varied);
    job.on_line = read_line;
    job.user = &all;
    return take_turns(host, &all, &job);
}
