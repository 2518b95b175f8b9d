#include "system/complaint.h"

#include "base/secrets.h"

#include <ctype.h>

enum { LINES_SEARCHED = 200, LONGEST_QUOTE = 300, LOG_PREFIX_BYTES = 40 };

static bool has_any(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasestr(text, *words))
            return true;
    return false;
}

/* A logger puts its level before the message, at most behind a time and a name. */
static bool is_chatter(const char *line)
{
    static const char *const levels[] = {
        "debug", "trace:", "[trace", "info:", "[info", " info ", "warn", NULL};
    AUTO_FREE char *prefix = text_format(" %.*s", LOG_PREFIX_BYTES, line);
    const char *error = strcasestr(prefix, "error");
    if (error)
        prefix[error - prefix] = '\0';
    return has_any(prefix, levels);
}

/* Indented lines are the frames of a backtrace, or quoted source. */
static bool is_complaint(const char *line)
{
    static const char *const complaints[] = {
        "error",     "fatal",   "fail",    "exception", "panic",         "abort",  "assert",
        "cannot",    "can't",   "unable",  "invalid",   "could not",     "denied", "unsupported",
        "not found", "no such", "unknown", "illegal",   "out of memory", NULL};
    static const char *const all_clear[] = {"no error", " 0 error", "errors: 0", " 0 fail", NULL};
    return !isspace((unsigned char)*line) && has_any(line, complaints) &&
           !has_any(line, all_clear) && !is_chatter(line);
}

/* The last lines that are not blank, the very last one first. */
static json_t *last_lines(const char *text)
{
    json_t *lines = json_array();
    const char *end = text + strlen(text);
    while (json_array_size(lines) < LINES_SEARCHED) {
        while (end > text && isspace((unsigned char)end[-1]))
            end--;
        const char *start = end;
        while (start > text && start[-1] != '\n' && start[-1] != '\r')
            start--;
        if (start == end)
            break;
        value_push(lines, value_format("%.*s", (int)(end - start), start));
        end = start;
    }
    return lines;
}

/* Each layer of a program repeats the failure more vaguely, so the first of a block says most. */
static const char *first_of_last_complaints(const json_t *lines)
{
    const char *found = NULL;
    EACH_ITEM (line, lines) {
        if (is_complaint(json_string_value(line)))
            found = json_string_value(line);
        else if (found)
            break;
    }
    return found;
}

static const char *last_message(const json_t *lines)
{
    EACH_ITEM (line, lines)
        if (!is_chatter(json_string_value(line)))
            return json_string_value(line);
    return NULL;
}

char *complaint_find(const char *out, const char *err)
{
    AUTO_JSON json_t *of_out = last_lines(out), *of_err = last_lines(err);
    const char *likeliest_first[] = {first_of_last_complaints(of_err),
                                     first_of_last_complaints(of_out),
                                     last_message(of_err),
                                     value_text_at(of_err, 0),
                                     last_message(of_out),
                                     value_text_at(of_out, 0)};
    const char *line = NULL;
    for (size_t i = 0; i < LENGTH(likeliest_first); i++)
        line = text_or(line, likeliest_first[i]);
    AUTO_FREE char *masked = secrets_mask(text_or(line, ""));
    return text_valid(masked, strnlen(masked, LONGEST_QUOTE));
}
