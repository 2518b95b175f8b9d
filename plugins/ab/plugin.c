/* `bfw ab COMMAND...`: compares the run times of commands. */
#include "lines/lines.h"

#include <string.h>

static const char USAGE[] =
    "{\"usage\": {\"operands\": \"COMMAND...\", \"summary\": \"compare the run times of commands "
    "with that of the first; quote each command as one word\"}}";

/* Nothing tells a variable that was typed before bfw from the rest of the environment. */
static const char FEW_VARIABLES[] = "the commands get few of your variables, besides those that "
                                    "they name; --set env.NAME=VALUE gives them another";

static const char HIDDEN_FAILURE[] =
    "a shell gives the exit code of its last command alone, so a failure before a | or ; goes "
    "unseen, as does one before a & or a newline or inside $( ), and may look fast; --set "
    "expect=PATTERN checks each run's output";

#define QUOTED "'[^']*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|\\\\."

/* What ends a command outside quotes, but for &&, which passes a failure on. */
static const char SEVERAL_COMMANDS[] =
    "(?s)\\A\\s*+(?:" QUOTED "|&&\\s*+|[<>]&|[^'\"\\\\|;&\\n])*+(?:[|;&]|\\n\\s*\\S)";

/* A command whose output becomes a word of another, as it does between double quotes too. */
static const char SUBSTITUTION[] =
    "(?s)\\A(?:" QUOTED "|[^'\"\\\\])*?(?:\"(?:[^\"\\\\]|\\\\.)*?)?(?:`|\\$\\((?!\\())";

static const char QUOTED_SCRIPT[] =
    "(?s)\\b(?:ba|da|k|z)?sh\\s+(?:-\\S+\\s+)*-\\w*c\\s+(?|'([^']*)'|\"((?:[^\"\\\\]|\\\\.)*)\")";

/* What bash understands outside quotes, and where a plain sh does something else and succeeds. */
static const char BASH_SYNTAX[] =
    "(?s)\\A(?:" QUOTED
    "|[^'\"\\\\])*?((?<!\\$)\\{[^\\s{}'\"]*(?:,|\\.\\.)[^\\s{}'\"]*\\}|&>|\\*\\*/"
    "|\\$\\{?(?:RANDOM|SECONDS)\\b\\}?|(?<![^\\s;&|(])(?:\\[\\[(?=\\s)|\\(\\(|\\$'))";

/* What only a shell understands, outside quotes that mean the same to bfw. */
static const char SHELL_SYNTAX[] =
    "\\A(?:\\s*(?:\\w+=|(?:cd|exec|exit|command|eval|ulimit|umask|[.:!])(?:\\s|\\z))"
    "|(?:'[^']*'|\"[^\"$`\\\\]*\"|[^'\"|&;<>()$`\\\\*?[~#\\n])*+(?s:.))";

static const char CLOSED_QUOTES[] =
    "(?s)\\A(?:'[^']*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|[^'\"\\\\#]|\\\\.?|#[^\\n]*+)*+\\z";

/* What users of hyperfine type, and what does the same here. */
static const struct {
    const char *option, *instead;
} HABITS[] = {
    {"--runs", "--set measure.rounds=N"},
    {"--max-runs", "--set measure.max_rounds=N"},
    {"--warmup", "--set measure.warmup=N"},
    {"-w", "--set measure.warmup=N"},
    {"--prepare", "--set before=COMMAND"},
    {"--export-json", "-r json,path=FILE"},
    {"--export-csv", "-r table,format=csv,path=FILE"},
    {"--export-markdown", "-r table,format=pipe,path=FILE"},
};

static const char *foreign_option(const bfw_host *host, const char *const *word)
{
    for (; *word && !text_is(*word, "--"); word++)
        for (size_t i = 0; i < LENGTH(HABITS); i++) {
            const char *rest = text_after(*word, HABITS[i].option);
            if (rest && (!*rest || strchr("=0123456789", *rest)))
                return host->format("ab has no option %s; use %s", HABITS[i].option,
                                    HABITS[i].instead);
        }
    return NULL;
}

static bool hides_a_failure(const bfw_host *host, const char *command)
{
    const char *script = text_at(host, host->match(QUOTED_SCRIPT, command), "1");
    return host->match(SEVERAL_COMMANDS, command) || host->match(SUBSTITUTION, command) ||
           (script && hides_a_failure(host, script));
}

/* An engine inherits few variables, and a shell would read any other as empty. */
static void add_variables(const bfw_host *host, const char *command, bfw_value *names)
{
    for (const char *at = command; (at = strchr(at, '$')); at++) {
        const char *name = text_at(host, host->match("\\A\\$\\{?([A-Za-z_]\\w*)", at), "1");
        if (name)
            words_add_once(host, names, name);
        /* In $(( )) a name needs no $, and one that is unset counts as 0. */
        const char *sum =
            text_at(host, host->match("\\A\\$(?=\\(\\()(\\((?:[^()]|(?1))*\\))", at), "1");
        EACH_ITEM (word, words_split(host, sum, " \t\n()+-*/%<>=!&|^~?:,"))
            if (host->match("\\A[A-Za-z_]\\w*\\z", host->text(word)))
                words_add_once(host, names, host->text(word));
    }
}

static int32_t claim(const bfw_host *host, const bfw_value *words)
{
    const char *const *word = host->words(words);
    if (!text_is(*word, "ab"))
        return BFW_SKIPPED;
    if (!host->get(host->context, "parsed")) {
        const char *fault = foreign_option(host, word);
        return fault ? host->stop(host, BFW_FAILED, fault) : lines_reply_json(host, USAGE);
    }
    bfw_value *config = host->new_map(), *commands = host->new_list();
    bfw_value *variables = host->new_list();
    bool needs_shell = false, hides_failures = false;
    for (word++; *word; word++) {
        if (!host->match("\\S", *word))
            return host->stop(host, BFW_FAILED,
                              host->format("command %zu is empty", host->count(commands) + 1));
        if (!host->match(CLOSED_QUOTES, *word))
            return host->stop(host, BFW_FAILED,
                              host->format("a quote is never closed in: %s", *word));
        needs_shell |= host->match(SHELL_SYNTAX, *word) != NULL;
        hides_failures |= hides_a_failure(host, *word);
        const char *of_bash = text_at(host, host->match(BASH_SYNTAX, *word), "1");
        if (of_bash)
            host->warn(host,
                       host->format("%s may not work as in bash, since ab uses sh or no shell; "
                                    "put each command in bash -c '...'",
                                    of_bash));
        add_variables(host, *word, variables);
        host->push(commands, lines_literal(host, *word));
    }
    host->put(config, "runner", host->new_text("command"));
    /* All commands get a shell if one does, so that its start costs each the same. */
    if (needs_shell)
        host->put(config, "params", host->parse_json("{\"command\": \"sh -c ${command}\"}"));
    if (host->count(variables))
        host->put(lines_group(host, config, "params"), "pass_env", variables);
    lines_compare(host, config, "command", commands);
    if (host->count(commands) == 1)
        host->put(lines_group(host, config, "measure"), "rounds", host->new_integer(10));
    return lines_reply_config(host, config,
                              hides_failures ? host->format("%s\n%s", FEW_VARIABLES, HIDDEN_FAILURE)
                                             : FEW_VARIABLES);
}

LINE_PLUGIN(claim, .name = "ab", .help = "bfw ab: compares the run times of commands")
