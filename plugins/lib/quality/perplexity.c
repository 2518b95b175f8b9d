#include "perplexity.h"

#include "kit/kit.h"
#include "llama/log.h"
#include "models/disk.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* A row's figures are means over the chunks so far. An error after "±" is often NaN in a sound run.
 */
#define FIGURE "-?(?:[0-9]+\\.[0-9]+|nan|inf)"
#define ERROR " ± +\\S+"
static const char WRITTEN_ROW[] = "^ *[0-9]+ +(?<ppl>" FIGURE ") +" FIGURE " +" FIGURE "\\s*$";
static const char COMPARED_ROW[] =
    "^ *[0-9]+ +(?<ppl>" FIGURE ")" ERROR " +(?<ratio>" FIGURE ")" ERROR " +(?<kld>" FIGURE
    ")" ERROR " +\\S+" ERROR " % +(?<top>" FIGURE ")" ERROR " %\\s*$";

/* A complaint may follow "ETA " in the middle of a line. */
static const char COMPLAINT[] = "\\b(?:perplexity|kl_divergence) ?: ((?:failed|inconsistent|.* has "
                                "been computed with|.* does not look like).*?)\\s*$";
static const char SHORT_TEXT[] = "tokenizes to only ([0-9]+) tokens";
static const char LAST_WORDS[] = "Final estimate|negative standard deviation";

enum { MOST_TRIES = 10, PATIENCE_S = 20 };

typedef struct reading {
    const char *what, *pattern;
    size_t expected, count;
    double *running_kld;
    const bfw_value *last; /* row */
} reading;

static void read_line(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    reading *rows = user;
    const bfw_value *row = stream == BFW_STDOUT ? host->match(rows->pattern, line) : NULL;
    if (!row)
        return;
    if (rows->count < rows->expected)
        rows->running_kld[rows->count] = host->number(host->get(row, "kld"));
    rows->last = row;
    host->progress(host, rows->what, (double)++rows->count, (double)rows->expected, "chunks");
}

static double last_figure(const bfw_host *host, const reading *rows, const char *name)
{
    return host->number(host->get(rows->last, name));
}

static int32_t fail(const bfw_host *host, int32_t status, const reading *rows, const char *why)
{
    return host->stop(host, status, host->format("%s: %s", rows->what, why));
}

static int32_t judge_ending(const bfw_host *host, const reading *rows, int32_t status,
                            const bfw_process *process)
{
    if (status == BFW_CANCELLED)
        return status;
    log_reader log = log_read_all(host, process->err);
    const char *tokens = text_at(host, host->match(SHORT_TEXT, process->err), "1");
    const char *complaint = text_at(host, host->match(COMPLAINT, process->err), "1");
    if (status == BFW_OOM || ((status != BFW_OK || complaint) && log.out_of_memory))
        return fail(host, BFW_OOM, rows,
                    host->format("llama-perplexity ran out of memory (%s)",
                                 log.out_of_memory ? log.cause : "the system killed it"));
    if (status != BFW_OK)
        return fail(host, BFW_FAILED, rows, log_ending(host, "llama-perplexity", process));
    if (tokens)
        return fail(host, BFW_FAILED, rows,
                    host->format("the text has only %s tokens, which is less than two chunks; give "
                                 "a longer quality.text, or lower quality.context",
                                 tokens));
    if (complaint)
        return fail(host, BFW_FAILED, rows, host->format("llama-perplexity says: %s", complaint));
    return BFW_OK;
}

/* Newer builds print from a thread that they do not wait for, and now and then exit without their
 * last lines. */
static bool lost_its_end(const bfw_host *host, const reading *rows, const bfw_process *process)
{
    if (process->exit_code == 1)
        return !log_read_all(host, process->err).cause;
    return process->exit_code == 0 && rows->count < rows->expected &&
           !host->match(LAST_WORDS, process->err) && !host->match(SHORT_TEXT, process->err) &&
           !host->match(COMPLAINT, process->err);
}

static int32_t run_to_its_end(const llama_engine *build, const llama_job *job, reading *rows)
{
    const bfw_host *host = build->host;
    double spent_s = 0;
    for (int tries = 1;; tries++) {
        const bfw_process *process;
        rows->count = 0;
        host->progress(host, rows->what, 0, (double)rows->expected, "chunks");
        int32_t status = engine_run(build, job, &process);
        spent_s += process->wall_s;
        bool may_repeat = tries == 1 || (tries < MOST_TRIES && spent_s < PATIENCE_S);
        if (status == BFW_CANCELLED || !may_repeat || !lost_its_end(host, rows, process))
            return judge_ending(host, rows, status, process);
    }
}

/* `file` is read or written, and `job` has the arguments that say which. */
static int32_t run(const scorer *self, llama_job job, const logits *file, reading *rows)
{
    const bfw_host *host = self->build->host;
    bfw_value *args = scorer_arguments(self, file->context), *reads = host->new_list();
    words_extend(host, args, job.args);
    words_add(host, args, "--kl-divergence-base", engine_path(self->build, file->path));
    words_extend(host, reads, self->reads);
    weights_list_files(host, self->model, reads);
    if (!job.writes)
        words_add(host, reads, file->path, NULL);
    job.args = host->words(args);
    job.reads = host->words(reads);
    job.on_line = read_line;
    job.user = rows;
    rows->expected = (size_t)file->chunks;
    rows->running_kld = host->alloc(rows->expected * sizeof(double));
    return run_to_its_end(self->build, &job, rows);
}

static int32_t require_rows(const bfw_host *host, const reading *rows, const logits *file)
{
    if (rows->count == (size_t)file->chunks)
        return BFW_OK;
    return fail(host, BFW_FAILED, rows,
                host->format("llama-perplexity printed figures for %zu of %" PRId32
                             " chunks; bfw log shows its output",
                             rows->count, file->chunks));
}

int32_t perplexity_write(const scorer *self, const char *what, const char *text_path, logits *file,
                         scores *out)
{
    const bfw_host *host = self->build->host;
    const logits asked = *file;
    bfw_value *args = host->new_list();
    words_add(host, args, "-f", engine_path(self->build, text_path));
    words_add(host, args, "--chunks", host->format("%" PRId32, asked.chunks));
    words_add(host, args, "--ppl-output-type", "1");
    llama_job job = engine_job(self->build, "llama-perplexity", args);
    job.writes = disk_parent(host, asked.path);
    reading rows = {what, WRITTEN_ROW};
    unlink(asked.path);
    int32_t status = run(self, job, &asked, &rows);
    if (status != BFW_OK)
        return status;
    const char *fault = logits_read(host, asked.path, file);
    if (fault)
        return fail(host, BFW_FAILED, &rows,
                    host->format("the file of logits %s; if the disk of %s is full, free some "
                                 "space or lower quality.chunks",
                                 fault, job.writes));
    if (file->context != asked.context || file->chunks > asked.chunks)
        return fail(host, BFW_FAILED, &rows,
                    host->format("llama-perplexity wrote %" PRId32 " chunks of %" PRId32
                                 " tokens, which is not what it was asked for",
                                 file->chunks, file->context));
    *out = (scores){.ppl = last_figure(host, &rows, "ppl")};
    out->broken = !isfinite(out->ppl);
    return require_rows(host, &rows, file);
}

int32_t perplexity_compare(const scorer *self, const char *what, const logits *base, scores *out)
{
    const bfw_host *host = self->build->host;
    llama_job job =
        engine_job(self->build, "llama-perplexity", words_split(host, "--kl-divergence", ""));
    reading rows = {what, COMPARED_ROW};
    int32_t status = run(self, job, base, &rows);
    if (status == BFW_OK)
        status = require_rows(host, &rows, base);
    if (status != BFW_OK)
        return status;
    *out = (scores){.ppl = last_figure(host, &rows, "ppl"),
                    .kld = last_figure(host, &rows, "kld"),
                    .same_top_pct = last_figure(host, &rows, "top"),
                    .running_kld = rows.running_kld,
                    .chunks = rows.count};
    out->broken = !isfinite(out->ppl) || !isfinite(out->kld);
    /* Against NaN, the distance comes out as a perfect 0. */
    if (!out->broken && !isfinite(last_figure(host, &rows, "ratio")))
        return fail(host, BFW_FAILED, &rows,
                    host->format("%s holds NaN; bfw cache --prune removes it", base->path));
    return BFW_OK;
}
