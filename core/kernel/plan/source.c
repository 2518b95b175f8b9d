#include "plan/source.h"

#include "base/decode.h"
#include "base/files.h"
#include "base/notice.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

enum {
    MOST_BYTES = 1 << 20,
    DEEPEST = 32,
    MOST_KEYS = 2000,
    LONGEST_STRING = 64 << 10,
    MOST_INCLUDES = 100
};

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-*"

typedef struct level {
    char opener;
    source_line opened;
    size_t keys;
} level;

/* What lasts across included files. */
typedef struct scanner {
    source *out;
    failure *why;
    level levels[DEEPEST + 1];
    size_t depth, bytes, includes, string_length;
    size_t comma_at; /* 1 + the offset of a comma that nothing has followed yet */
    bool after_string, ended_in_blank, may_include;
    unsigned string_line;
} scanner;

typedef struct cursor {
    const char *at;
    source_line line;
} cursor;

PRINTF_LIKE(3) static bool refuse(scanner *scan, source_line line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *cause = text_vformat(format, arguments);
    va_end(arguments);
    return FAIL(scan->why, "%s:%u: %s", line.file, line.number, cause);
}

static void start_line(scanner *scan, source_line line)
{
    buffer_add(&scan->out->text, "\n", scan->out->line_count > 0);
    APPEND(scan->out->lines, scan->out->line_count, line);
}

static void next_line(scanner *scan, cursor *from)
{
    from->line.number++;
    start_line(scan, from->line);
}

static bool skip_block_comment(scanner *scan, cursor *from)
{
    const char *end = strstr(from->at + 2, "*/");
    if (!end)
        return refuse(scan, from->line, "this comment is never closed; end it with */");
    for (; from->at < end + 2; from->at++)
        if (*from->at == '\n')
            next_line(scan, from);
    buffer_text(&scan->out->text, " ");
    return true;
}

/* Any other backslash stays in the string, as patterns need. */
static bool copy_escape(scanner *scan, cursor *from)
{
    const char *at = from->at;
    bool hex = at[1] == 'x' && isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3]);
    if (hex && at[2] == '0' && at[3] <= '2')
        return refuse(scan, from->line, "a string cannot hold %.4s", at);
    size_t length = hex ? 4 : at[1] && strchr("\\\"nrtf", at[1]) ? 2 : 1;
    buffer_add(&scan->out->text, at, length);
    buffer_add(&scan->out->text, "\\", length == 1);
    from->at += length;
    return true;
}

static bool check_neighbour(scanner *scan, const cursor *from)
{
    if (!scan->after_string) {
        scan->string_length = 0;
        return true;
    }
    /* Over two lines libconfig's joining is a feature, unless it glues two words of a list. */
    bool glues_words = scan->depth && scan->levels[scan->depth].opener != '{' &&
                       !scan->ended_in_blank && from->at[1] != ' ';
    return (scan->string_line != from->line.number && !glues_words) ||
           refuse(scan, from->line,
                  "two strings stand side by side; put a comma between them, or write \\\" for a "
                  "quote inside one");
}

static bool copy_string(scanner *scan, cursor *from)
{
    source_line opened = from->line;
    if (!check_neighbour(scan, from))
        return false;
    buffer_add(&scan->out->text, from->at++, 1);
    while (*from->at != '"') {
        if (!*from->at)
            return refuse(
                scan, opened,
                "this string is never closed; look for a missing or stray \" here or above");
        if (++scan->string_length > LONGEST_STRING)
            return refuse(scan, opened, "this string is longer than the limit of 64 KiB");
        if (*from->at == '\\') {
            if (!copy_escape(scan, from))
                return false;
        } else if (*from->at++ == '\n') {
            next_line(scan, from);
        } else {
            buffer_add(&scan->out->text, from->at - 1, 1);
        }
    }
    scan->ended_in_blank = isspace((unsigned char)from->at[-1]);
    scan->string_line = from->line.number;
    buffer_add(&scan->out->text, from->at++, 1);
    return true;
}

static bool is_assigned(const char *after_word)
{
    after_word += strspn(after_word, " \t");
    return *after_word == '=' || *after_word == ':';
}

void source_doubt_number(const char *place, const char *word)
{
    size_t whole = strspn(word, "0123456789");
    const char *rest = word + whole;
    /* 0.10, 1.00 and 1.50 are padded decimals far more often than versions. */
    bool version = whole && *word != '0' && strlen(rest) == 3 && *rest == '.' &&
                   strchr("12346789", rest[1]) && rest[2] == '0';
    if (version || (whole > 1 && *word == '0' && !*rest))
        notice(NOTICE_WARNING,
               "%s: %s is read as the number %.15g; if it is text, quote it in the configuration",
               place, word, strtod(word, NULL));
}

static bool copy_number(scanner *scan, const cursor *from, char *word)
{
    AUTO_FREE char *place = text_format("%s:%u", from->line.file, from->line.number);
    source_doubt_number(place, word);
    size_t length = strlen(word);
    for (int suffix = 0; suffix < 2 && length && word[length - 1] == 'L'; suffix++)
        length--;
    const char *digits = word + (*word == '-' || *word == '+');
    bool hex = strncasecmp(digits, "0x", 2) == 0;
    char *end;
    errno = 0;
    long long integer = strtoll(word, &end, hex ? 16 : 10);
    double real;
    if (end > word && end == word + length) {
        buffer_format(&scan->out->text, "%lldL", integer);
        return !errno ||
               refuse(scan, from->line,
                      "%.40s does not fit in 64 bits; put it in quotes if it is text", word);
    }
    if (!text_to_number(word, &real))
        return refuse(scan, from->line, "%.40s is not a number; put it in quotes if it is text",
                      word);
    buffer_format(&scan->out->text, "%.17e", real);
    return true;
}

static bool copy_word(scanner *scan, cursor *from)
{
    size_t length = strspn(from->at, NAME_BYTES "+.%/");
    for (size_t i = 1; i + 1 < length; i++)
        if (from->at[i] == '/' && strchr("/*", from->at[i + 1]))
            length = i;
    AUTO_FREE char *word = text_slice(from->at, length);
    from->at += length;
    bool truth = strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0;
    bool name = isalpha((unsigned char)*word) && !word[strspn(word, NAME_BYTES)] && !truth;
    if (is_assigned(from->at) && !name)
        return refuse(
            scan, from->line,
            "%.40s cannot be a name; start with a letter, and use letters, digits, \"-\" and \"_\"",
            word);
    if (strchr("0123456789+-.", *word))
        return copy_number(scan, from, word);
    if (!truth && (!name || strchr(";,)]}", from->at[strspn(from->at, " \t")])))
        return refuse(scan, from->line, "%.40s needs quotes, or a value", word);
    if (name && ++scan->levels[scan->depth].keys > MOST_KEYS)
        return refuse(scan, from->line, "a group has more than the limit of %d settings",
                      MOST_KEYS);
    buffer_text(&scan->out->text, word);
    return true;
}

/* Arrays become lists, which may mix integers and reals. */
static bool copy_bracket(scanner *scan, cursor *from, size_t comma_at)
{
    static const char openers[] = "{([", closers[] = "})]";
    char bracket = *from->at++;
    buffer_add(&scan->out->text, bracket == '[' ? "(" : bracket == ']' ? ")" : &bracket, 1);
    if (strchr(openers, bracket)) {
        if (scan->depth == DEEPEST)
            return refuse(scan, from->line, "the nesting is deeper than the limit of %d", DEEPEST);
        scan->levels[++scan->depth] = (level){bracket, from->line};
        return true;
    }
    const level *open = &scan->levels[scan->depth];
    if (!scan->depth)
        return refuse(scan, from->line, "this %c closes nothing", bracket);
    if (open->opener != openers[strchr(closers, bracket) - closers])
        return refuse(scan, from->line, "this %c does not match the %c on line %u", bracket,
                      open->opener, open->opened.number);
    if (comma_at)
        scan->out->text.data[comma_at - 1] = ' ';
    scan->depth--;
    return true;
}

static bool scan_file(scanner *scan, const char *path);

static bool include_file(scanner *scan, cursor *from)
{
    const char *quote = from->at + strlen("@include");
    quote += strspn(quote, " \t");
    size_t length = *quote == '"' ? strcspn(quote + 1, "\"\n") : 0;
    if (!length || quote[length + 1] != '"' || !scan->may_include)
        return refuse(scan, from->line, "write @include \"FILE\"");
    if (++scan->includes > MOST_INCLUDES)
        return FAIL(scan->why,
                    "%s:%u: more than the limit of %d includes; does a file include itself?",
                    from->line.file, from->line.number, MOST_INCLUDES);
    AUTO_FREE char *name = text_slice(quote + 1, length),
                   *directory = path_directory(from->line.file);
    AUTO_FREE char *path =
        text_equal(directory, ".") ? text_copy(name) : path_join(directory, name);
    if (!path_is_file(path))
        return refuse(scan, from->line, "cannot include %s: %s", path,
                      path_exists(path) ? "it is a directory, not a file" : "no such file");
    from->at = quote + length + 2;
    if (!scan_file(scan, path))
        return false;
    start_line(scan, from->line);
    return true;
}

static bool refuse_character(scanner *scan, const cursor *from)
{
    if (*from->at == '\'' || text_starts(from->at, "“") || text_starts(from->at, "”") ||
        text_starts(from->at, "‘") || text_starts(from->at, "„"))
        return refuse(scan, from->line, "a string needs straight double quotes: \"");
    int length = 1;
    while ((from->at[length] & 0xC0) == 0x80)
        length++;
    return refuse(scan, from->line, "unexpected \"%.*s\"; text needs quotes", length, from->at);
}

static bool copy_token(scanner *scan, cursor *from)
{
    char first = *from->at;
    size_t comma_at = scan->comma_at;
    scan->comma_at = first == ',' ? scan->out->text.length + 1 : 0;
    bool copied = true;
    if (first == '"')
        copied = copy_string(scan, from);
    else if (strchr("{([])}", first))
        copied = copy_bracket(scan, from, comma_at);
    else if (strchr("=:;,", first))
        buffer_add(&scan->out->text, from->at++, 1);
    else if (text_starts(from->at, "@include"))
        copied = include_file(scan, from);
    else if (strchr(NAME_BYTES "+.", first))
        copied = copy_word(scan, from);
    else
        copied = refuse_character(scan, from);
    scan->after_string = first == '"';
    return copied;
}

static bool scan_text(scanner *scan, const char *name, const char *text)
{
    if (!scan->out->files)
        scan->out->files = json_object();
    AUTO_JSON json_t *valid_name = value_text(name);
    name = json_string_value(valid_name);
    if (!value_get(scan->out->files, name))
        value_set_text(scan->out->files, name, text);
    cursor from = {text, {json_object_iter_key(json_object_iter_at(scan->out->files, name)), 1}};
    start_line(scan, from.line);
    for (bool fine = true; *from.at;) {
        if (*from.at == '\n') {
            from.at++;
            next_line(scan, &from);
        } else if (isspace((unsigned char)*from.at) || text_starts(from.at, "\xC2\xA0")) {
            from.at +=
                *from.at & 0x80 ? 2 : 1; /* text pasted from a web page has no-break spaces */
            buffer_text(&scan->out->text, " ");
        } else if (*from.at == '#' || text_starts(from.at, "//")) {
            from.at += strcspn(from.at, "\n");
        } else {
            fine = text_starts(from.at, "/*") ? skip_block_comment(scan, &from)
                                              : copy_token(scan, &from);
        }
        if (!fine)
            return false;
    }
    return true;
}

static char *decode(const buffer *raw, size_t *length)
{
    char *text = NULL;
    FILE *from = memory_checked(fmemopen((char *)buffer_view(raw), raw->length, "r"));
    FILE *out = memory_checked(open_memstream(&text, length));
    bool decoded = decode_stream(from, out);
    fclose(from);
    fclose(out);
    if (!decoded)
        text_assign(&text, NULL);
    return text;
}

static bool scan_file(scanner *scan, const char *path)
{
    AUTO_BUFFER buffer raw = {0};
    if (!files_read(path, MOST_BYTES, &raw, scan->why))
        return false;
    scan->bytes += raw.length;
    if (scan->bytes > MOST_BYTES)
        return FAIL(scan->why, "with %s the configuration is larger than the limit of 1 MiB", path);
    size_t length;
    AUTO_FREE char *text = decode(&raw, &length);
    if (!text)
        return FAIL(scan->why, "%s is not valid UTF-16; save it as UTF-8", path);
    size_t valid = text_valid_length(text, length);
    if (valid < length) {
        source_line line = {path, 1};
        for (size_t i = 0; i < valid; i++)
            line.number += text[i] == '\n';
        return refuse(scan, line, "%s; save the file as UTF-8",
                      text[valid] ? "a byte that is not UTF-8" : "a NUL byte");
    }
    AUTO_FREE char *without_crlf = text_replace(text, "\r\n", "\n", false);
    AUTO_FREE char *unix_text = text_replace(without_crlf, "\r", "\n", false);
    return scan_text(scan, path, unix_text);
}

static bool finish(scanner *scan)
{
    const level *open = &scan->levels[scan->depth];
    buffer_text(&scan->out->text, "\n");
    return !scan->depth || refuse(scan, open->opened, "this %c is never closed", open->opener);
}

bool source_read(source *out, const char *path, failure *why)
{
    scanner scan = {.out = out, .why = why, .may_include = true};
    return scan_file(&scan, path) && finish(&scan);
}

bool source_add(source *out, const char *name, const char *text, failure *why)
{
    scanner scan = {.out = out, .why = why};
    return scan_text(&scan, name, text) && finish(&scan);
}

char *source_place(const source *text, size_t line)
{
    source_line origin = text->lines[line < 1                  ? 0
                                     : line > text->line_count ? text->line_count - 1
                                                               : line - 1];
    return text_format("%s:%u", origin.file, origin.number);
}

void source_free(source *text)
{
    buffer_free(&text->text);
    free(text->lines);
    json_decref(text->files);
}
