#include "cli/options.h"

#include "base/units.h"
#include "base/words.h"

#include <math.h>

const option_help **options_of(const command *chosen)
{
    AUTO_FREE char *all = text_format("%s %s", chosen->options, COMMON_OPTIONS);
    AUTO_JSON json_t *names = words_split(all, " ");
    const option_help **found = NEW(const option_help *, json_array_size(names) + 1);
    size_t count = 0;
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
