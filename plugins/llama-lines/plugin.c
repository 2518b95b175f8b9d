/* `bfw llama-bench FLAGS` and `bfw llama-server FLAGS`. */
#include "grammar.h"
#include "lines/lines.h"
#include "llama/varying.h"

#include <string.h>

enum { MOST_VARIANTS = 1000 };

static const char USAGE[] =
    "{\"usage\": {\"operands\": \"FLAG...\", \"options_first\": true, \"summary\": \""
    "Every word after %s is that program's. A setting with several values, as in\\n"
    "`-fa 0,1` or `-m a.gguf,b.gguf`, gives variants that are compared with the first.%s\"}}";
static const char LOAD_HINT[] =
    "\\n--set chooses the load, as in `bfw --set users=1,4 --set output=256 llama-server ...`.";
static const char TUNING_VARIABLES[] =
    "\\A(?:LLAMA_(?:ARG_|SET_ROWS|\\w+_DISABLE)|GOMP_|KMP_|MALLOC_|GLIBC_TUNABLES)";

/* Every way to take one choice of each setting, the last setting changing fastest. */
static const bfw_value *combinations(const bfw_host *host, const bfw_value *settings)
{
    const bfw_value *combined = host->parse_json("[[]]");
    EACH_ITEM (choices, settings) {
        bfw_value *longer = host->new_list();
        EACH_ITEM (start, combined)
            EACH_ITEM (choice, choices) {
                bfw_value *words = host->new_list();
                words_extend(host, words, host->words(start));
                words_extend(host, words, host->words(choice));
                host->push(longer, words);
            }
        combined = longer;
    }
    return combined;
}

/* Variants that take turns in one process are repeated by the rounds, which llama-bench's own five
 * repetitions would only make five times as long. */
static bool rounds_repeat(const bfw_host *host, const bfw_value *settings, const bfw_value *varied)
{
    if (host->count(varied) != 1 || host->get(settings, "-r") ||
        lines_set(host, "measure.rounds") || lines_set(host, "measure.isolate"))
        return false;
    return varying_needs_no_reload(flags_find(host->words(host->at(host->at(varied, 0), 0))[0]));
}

static int32_t add_settings(const bfw_host *host, const bfw_value *settings, bool serves,
                            bfw_value *config)
{
    bfw_value *params = lines_group(host, config, "params");
    bfw_value *shared = host->new_list(), *varied = host->new_list(), *variants = host->new_list();
    double count = 1;
    EACH_MEMBER (name, settings) {
        const bfw_value *choices = host->get(settings, name), *first = host->at(choices, 0);
        const char *const *words = host->words(first);
        if (!choices)
            continue;
        if ((count *= (double)host->count(choices)) > MOST_VARIANTS)
            return host->stop(host, BFW_FAILED,
                              host->format("with %s the line has more than the limit of %d "
                                           "variants; give fewer values, or use `bfw tune`",
                                           words[0], MOST_VARIANTS));
        if (host->count(choices) > 1)
            host->push(varied, choices);
        else if (host->count(first) == 2 && flags_find(words[0]) == flags_find("-m"))
            host->put(params, "model", lines_literal(host, words[1]));
        else
            words_extend(host, shared, words);
    }
    if (!serves && rounds_repeat(host, settings, varied))
        words_add(host, shared, "-r", "1");
    if (host->count(shared))
        host->put(params, "args", lines_command(host, shared));
    EACH_ITEM (words, combinations(host, varied))
        host->push(variants, lines_command(host, words));
    if (host->count(varied))
        lines_compare(host, config, "args", variants);
    return BFW_OK;
}

static bool names_model(const bfw_host *host, const bfw_value *settings)
{
    return host->get(settings, "-m") || host->get(settings, "-mu") || host->get(settings, "-hf") ||
           lines_set(host, "model");
}

/* These would change the program's speed, were they passed on. */
static void warn_of_withheld_variables(const bfw_host *host)
{
    bfw_value *names = host->new_list();
    EACH_MEMBER (name, host->get(host->context, "env"))
        if (host->match(TUNING_VARIABLES, name) && !lines_set(host, host->format("env.%s", name)))
            words_add(host, names, name, NULL);
    if (host->count(names) && !lines_set(host, "pass_env"))
        host->warn(host,
                   host->format("the program does not get %s from your environment; to give it "
                                "a variable, put --set env.NAME=VALUE before its name",
                                words_join(host, names, ", ")));
}

static int32_t claim(const bfw_host *host, const bfw_value *words)
{
    const char *const *word = host->words(words);
    const char *path = *word++, *slash = strrchr(path, '/'), *program = slash ? slash + 1 : path;
    /* llama.cpp's installer provides one program, in which llama-bench is `llama bench`. */
    if (text_is(program, "llama") && (text_is(*word, "bench") || text_is(*word, "serve")) &&
        word[1])
        program = text_is(*word++, "bench") ? "llama-bench" : "llama-server";
    bool serves = text_is(program, "llama-server");
    if (!serves && !text_is(program, "llama-bench"))
        return BFW_SKIPPED;
    if (!*word || (host->count(words) == 2 && host->match("\\A(-h|--help)\\z", *word)))
        return lines_reply_json(host, host->format(USAGE, program, serves ? LOAD_HINT : ""));

    bfw_value *settings = host->new_map(), *config = host->new_map();
    const char *fault = grammar_read(host, word, serves, settings);
    if (!fault && !names_model(host, settings))
        fault = "the line names no model; add -m FILE.gguf or -hf OWNER/REPO:QUANT";
    if (fault)
        return host->stop(host, BFW_FAILED, fault);
    host->put(config, "name", host->new_text(program));
    host->put(config, "runner", host->new_text(host->format("native-%s", program)));
    if (slash)
        host->put(
            lines_group(host, config, "params"), "bin_dir",
            lines_literal(host, host->format("%.*s", (int)(slash - path + (slash == path)), path)));
    warn_of_withheld_variables(host);
    int32_t status = add_settings(host, settings, serves, config);
    return status == BFW_OK ? lines_reply_config(host, config, NULL) : status;
}

LINE_PLUGIN(claim, .name = "llama-lines", .help = "bfw llama-bench and bfw llama-server")
