#include "custom-engine/figures.h"
#include "custom-engine/import.h"
#include "custom-engine/judge.h"
#include "kit/kit.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const bfw_input *input;
    engine_log log;
    size_t line, result_line; /* the current one, and the first with a result of this run */
    size_t banner_line;       /* of this run, or 0 */
    size_t runs;
} reading;

/* Undoes what a web page, Markdown or a terminal does to a log: no-break spaces, emphasis, colours
 * and carriage returns. Text between backticks becomes a line of its own. */
static char *make_plain(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        if (text_begins(in, "\033[")) {
            in += 2 + strspn(in + 2, "0123456789;");
            in += isalpha((unsigned char)*in) != 0;
        } else if (text_begins(in, "\xc2\xa0")) {
            *out++ = ' ';
            in += 2;
        } else if (text_begins(in, "**")) {
            in += 2;
        } else {
            *out++ = strchr("\r`", *in) ? '\n' : *in;
            in++;
        }
    }
    *out = '\0';
    return text;
}

bool import_log_recognise(const bfw_host *h, const bfw_input *input)
{
    char *head = memcpy(h->alloc(input->head_length + 1), input->head, input->head_length);
    /* After no quotation mark, so that a log inside a JSON or SQL string is not taken for one. */
    return h->match(
        "^(?:[^\"'\\n]|\\b'\\b){0,200}?(?:REPLAY decode: \\d|PROFIL[EO]: expert-disk \\d|"
        "P0-EXEC: routed CPU \\d|METAL: blocchi GPU \\d|== .{1,60} cache=\\d+ experts?/layer|"
        "\\d tokens? in \\S+s \\(\\S+ tok/s\\)[\\s>]*\\| " LOG_HITS ")|^[ \\t>]*\\[RAM_GB=\\d|"
        "^[ \\t>]*prefill \\d+ tokens in \\S+ \\| decode \\d+ tokens in \\S+s",
        make_plain(head));
}

static void warn_if_broken_off(const reading *at)
{
    const bfw_host *h = at->log.host;
    if (at->banner_line && !at->result_line)
        import_warn_partial(h, h->format("%s:%zu: this run gave no result, and its notices may be "
                                         "taken for those of the next; cut it out of the log",
                                         at->input->name, at->banner_line));
}

static int32_t finish_run(reading *at)
{
    const bfw_host *h = at->log.host;
    warn_if_broken_off(at);
    if (!at->result_line)
        return BFW_OK;
    program_finding finding = judge_log(&at->log);
    bfw_record record = figures_record(&at->log);
    if (finding.status == BFW_FAILED || (!finding.status && !record.figures->metric)) {
        import_warn_partial(h, h->format("%s:%zu: %s", at->input->name, at->result_line,
                                         finding.why ? finding.why : "the line holds no figure"));
        return BFW_OK;
    }
    judge_warn_of_log(&at->log);
    record.status = finding.status;
    record.reason = finding.why;
    at->runs++;
    return h->record(h, &record);
}

static int32_t read_line(reading *at, const char *line)
{
    const bfw_host *h = at->log.host;
    unsigned kind = log_classify(h, line);
    int32_t status = BFW_OK;
    if (log_is_next_run(&at->log, kind)) {
        status = finish_run(at);
        log_start(&at->log, h);
        at->result_line = at->banner_line = 0;
    }
    if (kind & LINE_BANNER) {
        warn_if_broken_off(at);
        at->banner_line = at->line;
    }
    log_line(&at->log, BFW_STDOUT, line, kind);
    if (!at->result_line && at->log.seen & (LINE_SPEED | LINE_PROFILE | LINE_DETAIL))
        at->result_line = at->line;
    return status == BFW_OK ? h->progress(h, at->input->name, (double)at->line, 0, "lines")
                            : status;
}

static int32_t read_lines(reading *at, FILE *file)
{
    const bfw_host *h = at->log.host;
    char *line = NULL;
    size_t capacity = 0;
    int32_t status = BFW_OK;
    while (status == BFW_OK && getline(&line, &capacity, file) >= 0) {
        size_t mark = h->mark();
        at->line++;
        for (char *rest = make_plain(line); rest && *rest && status == BFW_OK;)
            status = read_line(at, strsep(&rest, "\n"));
        h->release(mark);
    }
    free(line);
    if (ferror(file))
        return h->stop(h, BFW_FAILED, h->format("%s: cannot read all of it", at->input->name));
    return status == BFW_OK ? finish_run(at) : status;
}

int32_t import_log_read(const bfw_host *h, const bfw_input *input)
{
    FILE *file = fopen(input->path, "re");
    if (!file)
        return h->stop(h, BFW_FAILED, h->format("%s: %s", input->name, strerror(errno)));
    reading at = {.input = input};
    log_start(&at.log, h);
    int32_t status = read_lines(&at, file);
    fclose(file);
    if (status == BFW_OK && !at.runs)
        return h->stop(h, BFW_FAILED,
                       h->format("%s: an engine log without a readable result; save the engine's "
                                 "standard output too",
                                 input->name));
    return status;
}
