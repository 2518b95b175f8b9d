#include "insert.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Passes over `word`, in any case, if it comes next. */
static bool take(const char **text, const char *word)
{
    const char *start = skip_blanks(*text);
    size_t length = strlen(word);
    if (strncasecmp(start, word, length) != 0 ||
        (is_word_character(word[0]) && is_word_character(start[length])))
        return false;
    *text = start + length;
    return true;
}

static const char *take_name(const bfw_host *host, const char **text)
{
    const char *start = skip_blanks(*text), *end = start;
    if (*start && strchr("\"`'[", *start)) {
        end = strchr(start + 1, *start == '[' ? ']' : *start);
        if (!end)
            return NULL;
        start++;
        *text = end + 1;
    } else {
        while (is_word_character(*end))
            end++;
        *text = end;
    }
    size_t length = (size_t)(end - start);
    return length ? memcpy(host->alloc(length + 1), start, length) : NULL;
}

static const char *take_table_name(const bfw_host *host, const char **text)
{
    const char *name = take_name(host, text);
    return name && take(text, ".") ? take_name(host, text) : name;
}

/* Passes over a column's type and constraints. */
static const char *skip_definition(const char *text)
{
    for (int depth = 0; *text && (depth > 0 || (*text != ',' && *text != ')')); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

/* The names up to the closing parenthesis. */
static const bfw_value *take_columns(const bfw_host *host, const char **text)
{
    bfw_value *names = host->new_list();
    do {
        bool constraint = take(text, "PRIMARY") || take(text, "UNIQUE") || take(text, "CHECK") ||
                          take(text, "FOREIGN") || take(text, "CONSTRAINT");
        const char *name = constraint ? NULL : take_name(host, text);
        if (name)
            host->push(names, host->new_text(name));
        *text = skip_definition(*text);
    } while (take(text, ","));
    return take(text, ")") ? names : NULL;
}

const bfw_value *insert_read_create(const bfw_host *host, const char **text, const char **table)
{
    if (!take(text, "CREATE") || !take(text, "TABLE"))
        return NULL;
    if (take(text, "IF") && !(take(text, "NOT") && take(text, "EXISTS")))
        return NULL;
    *table = take_table_name(host, text);
    return *table && take(text, "(") ? take_columns(host, text) : NULL;
}

const bfw_value *insert_read_head(const bfw_host *host, const char **text, const char **table)
{
    if (!take(text, "INSERT") || (take(text, "OR") && !take_name(host, text)) ||
        !take(text, "INTO") || !(*table = take_table_name(host, text)))
        return NULL;
    const bfw_value *columns = take(text, "(") ? take_columns(host, text) : host->new_list();
    return take(text, "VALUES") ? columns : NULL;
}

/* An apostrophe ends a string only where the value can end. NULL if none does. */
static const char *string_end(const char *text)
{
    for (; (text = strchr(text, '\'')); text += text[1] == '\'' ? 2 : 1) {
        char next = *skip_blanks(text + 1);
        if (!next || next == ',' || next == ')')
            break;
    }
    return text;
}

bool insert_ends_in_string(const char *line, bool starts_in_string)
{
    bool in_string = starts_in_string;
    for (const char *quote; (quote = in_string ? string_end(line) : strchr(line, '\''));
         line = quote + 1)
        in_string = !in_string;
    return in_string;
}

static const char *take_string(const bfw_host *host, const char **text)
{
    const char *end = string_end(*text);
    if (!end)
        return NULL;
    char *value = host->alloc((size_t)(end - *text) + 1), *out = value;
    for (const char *in = *text; in < end; in += in[0] == '\'' && in[1] == '\'' ? 2 : 1)
        *out++ = *in;
    *text = end + 1;
    return value;
}

/* A string, a number or a truth value; NULL leaves *value alone. */
static bool take_value(const bfw_host *host, const char **text, const char **value)
{
    if (take(text, "'"))
        return (*value = take_string(host, text)) != NULL;
    if (take(text, "NULL"))
        return true;
    const char *start = skip_blanks(*text);
    for (*text = start; is_word_character(**text) || (**text && strchr("+-.", **text));)
        ++*text;
    *value = host->format("%.*s", (int)(*text - start), start);
    return *text > start;
}

const char *insert_read_values(const bfw_host *host, const char **text, const bfw_value *columns,
                               bfw_value **row)
{
    const char *at = *text;
    size_t count = 0;
    bool whole = take(&at, "(");
    *row = host->new_map();
    while (whole) {
        const char *value = NULL, *name = host->text(host->at(columns, count++));
        whole = take_value(host, &at, &value);
        if (name && value)
            host->put(*row, name, host->new_text(value));
        if (!take(&at, ","))
            break;
    }
    if (!whole || !take(&at, ")"))
        return "the row is cut off, or holds more than plain values";
    *text = at;
    if (count != host->count(columns))
        return host->format("%zu values for %zu columns", count, host->count(columns));
    return NULL;
}
