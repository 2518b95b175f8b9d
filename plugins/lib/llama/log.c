#include "log.h"

#include "kit/kit.h"
#include "launcher.h"

#include <math.h>
#include <string.h>

/* ik_llama.cpp names no kind for the model's. */
static const char BUFFER[] = "(?<device>\\S+) +(?:(?<kind>model|KV|RS|output|compute) )?"
                             "buffer size = +(?<mib>[0-9.]+) MiB";
static const char DEVICE[] =
    "using device (?<id>\\S+) \\((?<name>.*?)\\)(?: \\([^()]*\\))? - [0-9]+ MiB free";
static const char SPLITS[] =
    "graph splits += (?:.*, (?<token>[0-9]+) \\(with bs=1\\)|(?<any>[0-9]+))";
static const char ATTENTION_REFUSED[] = "Flash Attention.* is assigned to device CPU";
static const char OUT_OF_MEMORY[] =
    "(?i)(failed|unable) to allocate|out ?_?of ?_?(device|host)? ?_?memory|bad_alloc|"
    "insufficient memory|alloc(ation)?[ _]failed|cannot allocate memory";
static const char COMPLAINT[] = "(?i)\\berror\\b|\\bfailed\\b|GGML_ASSERT|requires flash_attn|"
                                "\\.(c|cpp|cu|h):[0-9]+: |what\\(\\)|^[0-9.]+ E |couldn't|"
                                "(not |un)supported|vocab must closely match";
/* Metadata, tokens and paths may hold any words. llama.cpp carries on without pinned or locked
 * memory, without a backend that it cannot load, and fills a context that it cannot restore. */
static const char HARMLESS[] =
    ": - kv +[0-9]+:|print_(info|meta):|\\bload: .*token|loaded meta data|loading model '|"
    "^[0-9.]+ [ID] |pinned memory|mlock|(load_backend|backend_load_best): |"
    "failed to restore kv cache|warn: failed to set ";
/* A line of the verbose log, which begins with the name of a function. */
static const char CHATTER[] = "^(~?[a-z0-9]+_\\w+|srv|slot|load|main|set|init)\\b.*:";

static const char *const remedies[][2] = {
    {"requires flash_attn", "add -fa on, or use -ctv f16"},
    {"not within the file bounds", "fetch the model again"},
    {"unknown model architecture", "use a newer llama.cpp"},
    {"failed to load GGUF split", "put all parts of the model in one directory"},
    {"illegal split file idx", "name the first part of the model"},
    {"invalid parameter for argument", "mend that flag in args"},
    {"invalid device", "llama-bench --list-devices names the devices"},
    {"vocab must closely match", "use a draft with the model's vocabulary"},
};

/* What llama.cpp carries on without, although its rows repeat the request. */
static const char *const refusals[][2] = {
    {"failed to mlock", "llama.cpp could not lock the model in memory, and ran without --mlock; "
                        "raise ulimit -l, or a container's --ulimit memlock"},
    {"failed to set affinity|setaffinity_np\\(\\) failed",
     "llama.cpp could not pin its threads, and ran some without -C or --numa; name only CPUs that "
     "it may use"},
    {"failed to set (thread|process) priority",
     "llama.cpp could not set its priority, and ran without --prio; that needs CAP_SYS_NICE"},
};

static void add_bytes(const bfw_host *host, bfw_value *buffers, const char *device, const char *key,
                      int64_t bytes, bool replace)
{
    bfw_value *sizes = map_copy(host, host->get(buffers, device));
    int64_t before = replace ? 0 : host->integer(host->get(sizes, key));
    host->put(sizes, key, host->new_integer(before + bytes));
    host->put(buffers, device, sizes);
}

/* A model's buffers come when it is loaded. Each test then lists its own, the compute ones last. */
static void read_buffer(const bfw_host *host, log_reader *log, const bfw_value *buffer)
{
    const char *device = text_at(host, buffer, "device"), *kind = text_at(host, buffer, "kind");
    kind = kind ? kind : "model";
    bool model = text_is(kind, "model"), compute = text_is(kind, "compute");
    const char *key = text_is(kind, "KV")   ? "kv_bytes"
                      : text_is(kind, "RS") ? "state_bytes"
                                            : host->format("%s_bytes", kind);
    int64_t bytes = llround(fmin(host->number(host->get(buffer, "mib")), 1e9) * (1 << 20));
    if (model && !log->loading)
        log->weights = host->new_map();
    if (!log->tests)
        log->tests = host->new_list();
    if (!log->current || (model ? !log->loading : log->reserved && !compute))
        host->push(log->tests, log->current = map_copy(host, log->weights));
    if (model)
        add_bytes(host, log->weights, device, key, bytes, false);
    add_bytes(host, log->current, device, key, bytes, compute);
    log->loading = model;
    log->reserved = compute;
    log->cause = NULL;
    log->out_of_memory = false;
}

static void raise_to(int64_t *most, int64_t value)
{
    *most = value > *most ? value : *most;
}

/* Returns whether the line tells where work is done. */
static bool read_placement(const bfw_host *host, log_reader *log, const char *line)
{
    const bfw_value *found = NULL;
    if (strstr(line, "using device") && (found = host->match(DEVICE, line))) {
        if (!log->names)
            log->names = host->new_map();
        host->put(log->names, text_at(host, found, "id"), host->get(found, "name"));
    } else if (strstr(line, "graph splits") && (found = host->match(SPLITS, line))) {
        raise_to(&log->token_splits, host->integer(host->get(found, "token")));
        raise_to(&log->splits, host->integer(host->get(found, "any")));
    } else if (strstr(line, "Flash Attention") && (found = host->match(ATTENTION_REFUSED, line))) {
        log->attention_refused = true;
    }
    for (size_t i = 0; i < LENGTH(refusals); i++)
        if (strstr(line, "failed") && host->match(refusals[i][0], line))
            log->refusals |= 1U << i;
    return found != NULL;
}

static const char *tidy(const bfw_host *host, const char *line)
{
    const bfw_value *words = host->match(
        "^(?:[0-9.]+ [A-Z] )?(?:/\\S*/(?=[^/ ]+:[0-9]+: ))?\\s*(.{0,500}[^\\s.])", line);
    return words ? text_at(host, words, "1") : NULL;
}

void log_read(const bfw_host *host, log_reader *log, const char *line)
{
    const bfw_value *buffer = strstr(line, "buffer size =") ? host->match(BUFFER, line) : NULL;
    if (buffer && (host->get(buffer, "kind") || strstr(line, "load_tensors:"))) {
        read_buffer(host, log, buffer);
    } else if (!read_placement(host, log, line) && !log->out_of_memory) {
        bool out_of_memory = host->match(OUT_OF_MEMORY, line);
        if ((out_of_memory || (!log->cause && host->match(COMPLAINT, line))) &&
            !host->match(HARMLESS, line)) {
            log->cause = tidy(host, line);
            log->out_of_memory = out_of_memory;
        }
    }
}

log_reader log_read_all(const bfw_host *host, const char *text)
{
    log_reader log = {0};
    for (const char *const *line = host->words(words_split(host, text, "\r\n")); *line; line++)
        log_read(host, &log, *line);
    return log;
}

void log_warn_of_refusals(const bfw_host *host, const log_reader *log)
{
    for (size_t i = 0; i < LENGTH(refusals); i++)
        if (log->refusals & 1U << i)
            host->warn(host, refusals[i][1]);
}

const char *log_explain(const bfw_host *host, const log_reader *log)
{
    for (size_t i = 0; log->cause && i < LENGTH(remedies); i++)
        if (strstr(log->cause, remedies[i][0]))
            return host->format("%s; %s", log->cause, remedies[i][1]);
    return log->cause;
}

static const char *last_line(const bfw_host *host, const char *text)
{
    size_t end = text ? strlen(text) : 0;
    while (end && strchr(" \r\n", text[end - 1]))
        end--;
    size_t start = end;
    while (start && text[start - 1] != '\n')
        start--;
    return end ? tidy(host, host->format("%.*s", (int)(end - start), text + start)) : NULL;
}

const char *log_ending(const bfw_host *host, const char *program, const bfw_process *process)
{
    if (process->timed_out)
        return host->format("%s was stopped at the time limit", program);
    const char *ending = process->signal
                             ? host->format("%s was killed by signal %d (%s)", program,
                                            process->signal, strsignal(process->signal))
                             : host->format("%s exited with code %d", program, process->exit_code);
    log_reader log = log_read_all(host, process->err);
    /* What is wrong with a flag's value goes to standard output. */
    const char *more = text_at(host, host->match("^error: (.{1,200})", process->out), "1");
    if (log.cause && more)
        log.cause = host->format("%s (%s)", log.cause, more);
    const char *words = log_explain(host, &log);
    /* So do the last words of some libraries, such as MKL. */
    if (!words && host->match("(?i)\\berror:", last_line(host, process->out)))
        words = log.cause = last_line(host, process->out);
    if (!words && !process->signal)
        words = last_line(host, process->err);
    if (!log.cause && host->match(CHATTER, words))
        return host->format("%s without a complaint; bfw log shows how far it came", ending);
    if (!words && process->exit_code == LLAMA_EXIT_NOT_FOUND)
        return host->format("%s could not be started; check that bin_dir has it", program);
    return words ? host->format("%s: %s", ending, words) : ending;
}
