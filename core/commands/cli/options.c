#include "cli/options.h"

#include "base/notice.h"
#include "base/units.h"
#include "base/words.h"
#include "cli/display.h"
#include "host/catalog.h"

#include <math.h>

const option_help options[] = {
    {"config", 'c', "FILE", false, "the configuration, or the name of a shipped example"},
    {"set", 0, "NAME=VALUE", true, "set an axis, a variable, a parameter or a dotted setting"},
    {"only", 0, "AXIS=VALUE", true, "keep only these cases, and their baseline"},
    {"store", 0, "PATH", false, "the store (default: bfw.sqlite)"},
    {"reporter", 'r', "NAME[,OPTION=VALUE]", true, "a report, in place of the configured ones"},
    {"fresh", 0, NULL, false, "measure again, and keep the old results too"},
    {"retry", 0, NULL, false, "also run what timed out or ran out of memory"},
    {"keep-stale", 0, NULL, false, "reuse results although the engine or the machine has changed"},
    {"print-config", 0, NULL, false, "print the configuration for this line, and run nothing"},
    {"gate", 0, "PERCENT", false,
     "exit 3 if a variant is slower by more than this, 4 if undecided"},
    {"bundle", 0, "FILE", false, "also write a bundle"},
    {"label", 0, "NAME", false, "the host's name in a bundle (default: a pseudonym)"},
    {"shard", 0, "I/N", false, "take part I of N, from 1"},
    {"any-machine", 0, NULL, false, "take a group that any machine has finished as done"},
    {"as-of", 0, "UNIXTIME", false, "--fresh and --retry concern only results from before then"},
    {"range", 0, "A..B", false, "the compared axis: commits of build.source, or integers"},
    {"over", 0, "AXIS,...", true, "search over these axes, within each combination of the others"},
    {"race", 0, NULL, false, "run every case, however many there are"},
    {"check", 0, NULL, false, "only check that the command can work"},
    {"check", 0, "FILE.so", false, "say what is wrong with a plugin", "check-plugin"},
    {"input", 'i', "INPUT", true,
     "a store, a bundle, another tool's output, or - (default: the store)"},
    {"name", 0, "NAME", false, "the name of the results in the store"},
    {"sitting", 0, "ID", false, "only what this sitting measured"},
    {"exit-code", 0, NULL, false, "exit as `run` would, and with 1 if anything is still to run"},
    {"baseline", 'b', "VALUE", false, "default: the nearest ancestor of master or main with data"},
    {"compare", 'c', "VALUE", false, "default: the newest other commit"},
    {"show", 's', "COLUMN,...", false, "the columns to show"},
    {"output", 'o', "FORMAT", false, "the table's format (default: pipe)"},
    {"by", 0, "COLUMN", false, "compare on a setting, an axis, host, sitting or file"},
    {"ignore", 0, "COLUMN,...", true, "match rows although these differ"},
    {"classic", 0, NULL, false, "print the table of llama.cpp's compare-llama-bench.py"},
    {"drift", 0, "PERCENT", false, "the spread between sittings, for unpaired rows (default: 3%)"},
    {"undo", 0, NULL, false, "count the run again"},
    {"prune", 0, NULL, false, "remove all of it"},
    {"plugin-dir", 0, "DIR", true, "also load the plugins here"},
    {"no-fork", 0, NULL, false, "run plugins inside bfw, for a debugger"},
    {"quiet", 'q', NULL, false, "print only results and errors"},
    {"verbose", 'v', NULL, false, "say more"},
    {"help", 'h', NULL, false, "show this help"},
    {0},
};

const option_help **options_of(const command *chosen)
{
    AUTO_FREE char *all = text_format("%s %s", chosen->options, COMMON_OPTIONS);
    AUTO_JSON json_t *names = words_split(all, " ");
    size_t count = 0;
    while (chosen->own && chosen->own[count].name)
        count++;
    const option_help **found = NEW(const option_help *, count + json_array_size(names) + 1);
    for (size_t i = 0; i < count; i++)
        found[i] = &chosen->own[i];
    EACH_ITEM (name, names) {
        const option_help *option = options;
        while (option->name &&
               !text_equal(text_or(option->key, option->name), json_string_value(name)))
            option++;
        if (option->name)
            found[count++] = option;
    }
    return found;
}

static const option_help *find_option(const command *chosen, const char *word, failure *why)
{
    AUTO_FREE const option_help **known = options_of(chosen);
    AUTO_FREE char *typed = text_slice(word, word[1] == '-' ? strcspn(word, "=") : 2);
    AUTO_JSON json_t *names = json_array();
    for (const option_help **option = known; *option; option++) {
        if (word[1] == '-' ? text_equal((*option)->name, typed + 2) : (*option)->letter == word[1])
            return *option;
        value_push(names, value_format("--%s", (*option)->name));
    }
    AUTO_FREE char *hint = words_suggest(typed, names);
    failure_set(why, "%s has no option %s%s", chosen->name, typed, hint);
    return NULL;
}

/* Reads the option at **word, and moves on to its value if that is a word of its own. */
static bool read_option(const command *chosen, char *const **word, arguments *given, failure *why)
{
    const char *text = **word;
    const option_help *option = find_option(chosen, text, why);
    if (!option)
        return false;
    const char *equals = strchr(text, '='), *value = text[1] == '-' ? (equals ? equals + 1 : NULL)
                                                     : text[2]      ? text + 2
                                                                    : NULL;
    if (value && !option->value)
        return FAIL(why, "--%s takes no value, so \"%s\" is not understood", option->name, text);
    if (option->value && !value && !(value = *++*word))
        return FAIL(why, "%s needs a value: %s", text, option->value);
    if (option->repeats)
        value_push(value_list_at(given, option->name), value_text(value));
    else
        value_set(given, option->name, value ? value_text(value) : json_true());
    return true;
}

arguments *options_parse(const command *chosen, char *const *words, failure *why)
{
    AUTO_JSON arguments *given = json_object();
    json_t *operands = value_list_at(given, "");
    bool only_operands = false;
    for (; *words; words++) {
        if (only_operands || **words != '-' || !(*words)[1])
            value_push(operands, value_text(*words));
        else if (text_equal(*words, "--"))
            only_operands = true;
        else if (!read_option(chosen, &words, given, why))
            return NULL;
    }
    size_t count = json_array_size(operands);
    if (value_get(given, "help") ||
        (count >= chosen->fewest_operands && count <= chosen->most_operands))
        return json_incref(given);
    if (count > chosen->most_operands)
        failure_set(why, "%s does not take \"%s\"; see `bfw %s --help`", chosen->name,
                    value_text_at(operands, chosen->most_operands), chosen->name);
    else
        failure_set(why, "usage: bfw %s %s", chosen->name, chosen->operands);
    return NULL;
}

char **options_skip(char **words)
{
    for (; *words && **words == '-'; words++)
        for (const option_help *option = options; option->name; option++) {
            bool named = (*words)[1] == '-'
                             ? text_equal(*words + 2, option->name)
                             : option->letter && (*words)[1] == option->letter && !(*words)[2];
            if (named) {
                words += option->value && words[1];
                break;
            }
        }
    return words;
}

bool options_apply_common(const arguments *given, failure *why)
{
    display_open(value_get(given, "quiet")     ? NOTICE_ERROR
                 : value_get(given, "verbose") ? NOTICE_DETAIL
                                               : NOTICE_INFO);
    if (value_get(given, "no-fork"))
        plugin_run_in_process();
    EACH_ITEM (directory, value_get(given, "plugin-dir"))
        if (!catalog_add_directory(json_string_value(directory), why))
            return false;
    return true;
}

bool options_percent(const arguments *given, const char *name, double *fraction, failure *why)
{
    const char *text = value_get_text(given, name);
    *fraction = NAN;
    if (!text)
        return true;
    AUTO_FREE char *percent = text_format("%s%s", text, text_ends(text, "%") ? "" : "%");
    return units_read_percent(percent, fraction) ||
           FAIL(why, "--%s %s: expected a percentage such as 2%% or 2.5", name, text);
}

int command_fail(int code, const failure *why)
{
    notice(NOTICE_ERROR, "%s", why->text);
    return code;
}
