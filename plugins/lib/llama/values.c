#include "values.h"

#include "kit/kit.h"

#include <inttypes.h>
#include <string.h>

#define WHOLE "[0-9]{1,9}"
#define SHARE "(?:[0-9]{1,9}\\.?[0-9]*|\\.[0-9]+)"

static const char *read_range(const bfw_host *host, const char *text, bfw_value *values)
{
    const bfw_value *range = host->match("^(?<first>" WHOLE ")(?:-(?<last>" WHOLE ")"
                                         "(?:(?<by>[+*])(?<step>" WHOLE "))?)?\\z",
                                         text);
    if (!range)
        return host->format("takes whole numbers and ranges such as 1-8+2, not \"%s\"", text);
    int64_t first = host->integer(host->get(range, "first"));
    int64_t last = host->get(range, "last") ? host->integer(host->get(range, "last")) : first;
    int64_t step = host->get(range, "step") ? host->integer(host->get(range, "step")) : 1;
    bool multiplies = text_is(text_at(host, range, "by"), "*");
    if (last < first || (multiplies ? first * step : first + step) <= first)
        return host->format("has the range %s, which does not rise; write it as 1-8+2", text);
    bool alone = host->count(values) == 0; /* a range never repeats itself */
    for (int64_t n = first; n <= last; n = multiplies ? n * step : n + step) {
        if (host->count(values) == FLAGS_MAX_TESTS)
            return host->format("has over %d values; take larger steps", FLAGS_MAX_TESTS);
        const char *value = host->format("%" PRId64, n);
        if (alone || !words_have(host, values, value))
            words_add(host, values, value, NULL);
    }
    return NULL;
}

static const char *read_switch(const bfw_host *host, flag_kind kind, const char *text,
                               bfw_value *values)
{
    if (host->match("(?i)^(1|on|true|enabled)\\z", text))
        words_add_once(host, values, "1");
    else if (host->match("(?i)^(0|off|false|disabled)\\z", text))
        words_add_once(host, values, "0");
    else if (kind == FLAG_CHOICE && host->match("(?i)^(-1|auto)\\z", text))
        words_add_once(host, values, "auto");
    else
        return host->format("takes on%s, not \"%s\"",
                            kind == FLAG_CHOICE ? ", off or auto" : " or off", text);
    return NULL;
}

static const char *read_swept(const bfw_host *host, flag_kind kind, const char *text,
                              bfw_value *values)
{
    if (kind == FLAG_LAYERS && host->match("^(all|-1|-2)\\z", text))
        return read_range(host, FLAGS_ALL_LAYERS, values);
    if (kind == FLAG_LAYERS || kind == FLAG_NUMBERS)
        return read_range(host, text, values);
    if (kind == FLAG_SWITCH || kind == FLAG_CHOICE)
        return read_switch(host, kind, text, values);
    words_add_once(host, values, kind == FLAG_NAMES ? text_lower(host, text) : text);
    return NULL;
}

/* One value, whatever commas it has. */
static const char *read_single(const bfw_host *host, flag_kind kind, const char *text,
                               bfw_value *values)
{
    static const struct form {
        const char *pattern, *example, *separators, *joint;
    } forms[] = {
        [FLAG_TEXT] = {".", "a value", "", ""},
        [FLAG_COUNT] = {"^" WHOLE "\\z", "one whole number", "", ""},
        [FLAG_PAIR] = {"^" WHOLE "," WHOLE "\\z", "two numbers, as in 512,128", "", ""},
        [FLAG_SPLIT] = {"^" SHARE "([,/;]" SHARE ")*\\z", "shares, as in 3,1", ",/;", "/"},
        [FLAG_DEVICES] = {"[^,/]", "devices, as in CUDA0,CUDA1", ",/", "/"},
        [FLAG_RULES] = {"^([^,;=]+=[^,;=]+([,;]|\\z))++\\z", "rules, as in exps=CPU,attn=CUDA0",
                        ",;", ";"},
    };
    const struct form *form = &forms[kind];
    if (!host->match(form->pattern, text))
        return host->format("takes %s, not \"%s\"", form->example, text);
    words_add_once(host, values,
                   words_join(host, words_split(host, text, form->separators), form->joint));
    return NULL;
}

/* llama-server joins a list with commas. Where llama-bench's own joint shows that a value is in its
 * spelling, commas sweep as they do there. "none" and "auto" join no other device. */
static bool commas_sweep(const bfw_host *host, flag_kind kind, const char *text)
{
    return kind >= FLAG_NUMBERS || (kind == FLAG_SPLIT && strpbrk(text, "/;")) ||
           (kind == FLAG_DEVICES && host->match("/|(^|,)(none|auto)(,|$)", text)) ||
           (kind == FLAG_RULES && strchr(text, ';'));
}

const char *values_parse(const bfw_host *host, flag_kind kind, const char *text, bfw_value *values)
{
    if (kind == FLAG_BARE)
        return text ? "takes no value" : NULL;
    if (!text && (kind == FLAG_SWITCH || kind == FLAG_CHOICE))
        text = "1";
    if (!text || !text[strspn(text, ",;")])
        return "needs a value";
    if (kind != FLAG_PAIR && !commas_sweep(host, kind, text))
        return read_single(host, kind, text, values);
    const bfw_value *parts = words_split(host, text, kind == FLAG_PAIR ? ";" : ",");
    if (host->count(parts) > FLAGS_MAX_TESTS)
        return host->format("has over %d values; take larger steps", FLAGS_MAX_TESTS);
    const char *fault = NULL;
    for (const char *const *part = host->words(parts); *part && !fault; part++)
        fault = (kind < FLAG_NUMBERS ? read_single : read_swept)(host, kind, *part, values);
    return fault;
}
