#include "command/hyperfine.h"

#include "kit/kit.h"
#include "program/document.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_PARAMETERS = 64 };

const char hyperfine_tools[] =
    "{\"hyperfine\": {\"metrics\": [\"wall_s\"], \"revision\": \"command\"}}";

int32_t hyperfine_recognise(const bfw_host *h, const bfw_input *input)
{
    bool is_ours = h->match("^[ \\t]*+\\{\\s*\"results\"\\s*:\\s*\\[\\s*\\{", input->head) &&
                   h->match("\"command\"\\s*:", input->head) &&
                   h->match("\"(?:times|mean)\"\\s*:", input->head);
    return is_ours ? BFW_OK : BFW_SKIPPED;
}

static const char *command_of(const bfw_host *h, const bfw_value *result)
{
    return h->text(h->get(result, "command"));
}

static const bfw_value *count_commands(const bfw_host *h, const bfw_value *results)
{
    bfw_value *counts = h->new_map();
    for (size_t i = 0; i < h->count(results); i++) {
        const char *command = command_of(h, h->at(results, i));
        if (command)
            h->put(counts, command, h->new_integer(h->integer(h->get(counts, command)) + 1));
    }
    return counts;
}

/* Results of a sweep can share a name, and must not pool. */
static const char *name_of(const bfw_host *h, const bfw_value *result, const bfw_value *counts)
{
    const char *name = command_of(h, result);
    const bfw_value *swept = h->get(result, "parameters");
    if (!name || h->integer(h->get(counts, name)) == 1)
        return name;
    size_t shown = 0;
    for (const char *key = h->next_key(swept, NULL); key && shown++ < MOST_PARAMETERS;
         key = h->next_key(swept, key)) {
        const char *value = h->text(h->get(swept, key));
        name = h->format("%s %s=%s", name, key, value ? value : "");
    }
    return name;
}

/* Entries that even their parameters do not tell apart are numbered: "job", "job #2". */
static const char *unique_name(const bfw_host *h, const char *name, bfw_value *uses)
{
    const char *unique = name;
    while (unique && h->get(uses, unique)) {
        int64_t use = h->integer(h->get(uses, name)) + 1;
        h->put(uses, name, h->new_integer(use));
        unique = h->format("%s #%lld", name, (long long)use);
    }
    if (unique)
        h->put(uses, unique, h->new_integer(1));
    return unique;
}

/* Why a run does not count, or NULL. Old versions list no exit codes, and a signal is null. */
static const char *failure_of(const bfw_host *h, const bfw_value *codes, size_t run)
{
    const bfw_value *code = h->at(codes, run);
    if (!codes || h->number(code) == 0)
        return NULL;
    return h->text(code) ? h->format("exit code %s", h->text(code)) : "ended without an exit code";
}

static int32_t record_run(const bfw_host *h, const bfw_input *input, const bfw_value *result,
                          const char *name, size_t run)
{
    const bfw_value *codes = h->get(result, "exit_codes");
    const char *failure = failure_of(h, codes, run);
    double seconds = document_number(h, h->at(h->get(result, "times"), run));
    if (!isfinite(seconds) || seconds < 0) {
        import_warn_partial(
            h, h->format("%s: time %zu of \"%s\" is not a number of seconds, and is left out",
                         input->name, run + 1, name));
        return BFW_OK;
    }
    bfw_value *settings = h->new_map(), *row = h->new_map();
    h->put(settings, "command", h->new_text(name));
    h->put(row, "command", h->get(result, "command"));
    h->put(row, "parameters", h->get(result, "parameters"));
    h->put(row, "time", h->new_number(seconds));
    h->put(row, "exit_code", h->at(codes, run));
    /* A run that failed early would look fast, so its time is no figure. */
    const bfw_figure figures[] = {{.metric = failure ? NULL : "wall_s", .value = seconds}, {0}};
    return h->record(h, &(bfw_record){sizeof(bfw_record), .figures = figures, .settings = settings,
                                      .row = row, .tool = "hyperfine", .reason = failure,
                                      .status = failure ? BFW_FAILED : BFW_OK});
}

int32_t hyperfine_read(const bfw_host *h, const bfw_input *input)
{
    const bfw_value *document = document_read(h, input), *results = h->get(document, "results");
    const bfw_value *counts = count_commands(h, results);
    bfw_value *uses = h->new_map();
    int32_t status = document ? BFW_OK : BFW_FAILED;
    for (size_t i = 0; i < h->count(results) && status == BFW_OK; i++) {
        const bfw_value *result = h->at(results, i);
        const char *name = unique_name(h, name_of(h, result, counts), uses);
        size_t runs = name ? h->count(h->get(result, "times")) : 0;
        if (!runs)
            import_warn_partial(
                h, h->format("%s: result %zu lacks its `command` or `times`, and is left out",
                             input->name, i + 1));
        for (size_t run = 0; run < runs && status == BFW_OK; run++) {
            size_t mark = h->mark();
            status = record_run(h, input, result, name, run);
            h->release(mark);
        }
    }
    return status;
}
