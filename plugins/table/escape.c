#include "escape.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BACKSLASHED "\\%c"
#define AS_ENTITY "&#%d;"
#define ZERO_WIDTH_SPACE "\u200B"

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_alphanumeric(char byte)
{
    return is_one_of(byte, DIGITS LETTERS);
}

static bool is_gap(char byte)
{
    return !byte || byte == ' ';
}

static bool follows_word(struct spot spot)
{
    return spot.at > spot.text && is_alphanumeric(spot.at[-1]);
}

static bool is_line_start(struct spot spot)
{
    return spot.opens_line && spot.at == spot.text;
}

static bool is_doubled(struct spot spot)
{
    return spot.at[0] == spot.at[1];
}

static bool opens_entity(const char *at)
{
    return *at == '&' && at[1 + strspn(at + 1, "#" DIGITS LETTERS)] == ';';
}

static bool opens_tag(const char *at)
{
    return *at == '<' && !is_gap(at[1]);
}

/* Whether the mark here could open a span, as in *bold*, that the same mark closes later. */
static bool opens_span(struct spot spot)
{
    if (follows_word(spot) || is_gap(spot.at[1]))
        return false;
    const char *close = spot.at;
    for (int looks = 0; looks < 32; looks++) { /* bounded, to stay linear */
        close = strchr(close + 1, *spot.at);
        if (!close)
            return false;
        if (close[-1] != ' ' && !is_alphanumeric(close[1]))
            break;
    }
    return true;
}

/* Whether this is the "." or ")" of a "12. " that opens a line; `counters` spell the number. */
static bool ends_list_number(struct spot spot, const char *counters)
{
    return spot.opens_line && is_one_of(*spot.at, ".)") && is_gap(spot.at[1]) &&
           spot.at > spot.text && spot.text + strspn(spot.text, counters) == spot.at;
}

const char *escape_markdown(struct spot spot)
{
    const char *at = spot.at;
    if (opens_tag(at))
        return "&lt;";
    if (opens_entity(at))
        return "&amp;";
    bool markup =
        is_one_of(*at, "|*`~$") || (*at == '\\' && (!at[1] || ispunct((unsigned char)at[1]))) ||
        (*at == '_' && !(follows_word(spot) && is_alphanumeric(at[1]))) ||
        (*at == ']' && is_one_of(at[1], "([:")) ||
        (is_line_start(spot) && is_one_of(*at, "#>+-=[")) || ends_list_number(spot, DIGITS);
    return markup ? BACKSLASHED : NULL;
}

/* The backtick that closes a command such as `bfw log`, if one opens at `at`. Nothing in a command
 * is markup, so it is harmless even to a parser that pairs the backticks otherwise. */
static const char *command_end(const char *text, const char *at)
{
    if (at > text && !is_one_of(at[-1], " ("))
        return NULL;
    size_t program = strspn(at + 1, LETTERS);
    const char *end = at + 1 + strspn(at + 1, DIGITS LETTERS " -=.,/");
    return program > 0 && at[1 + program] == ' ' && *end == '`' && end[-1] != ' ' ? end : NULL;
}

static bool quotes_command(struct spot spot)
{
    if (*spot.at != '`')
        return false;
    const char *previous = memrchr(spot.text, '`', (size_t)(spot.at - spot.text));
    return command_end(spot.text, spot.at) ||
           (previous && command_end(spot.text, previous) == spot.at);
}

const char *escape_markdown_note(struct spot spot)
{
    return quotes_command(spot) ? NULL : escape_markdown(spot);
}

/* A cell is parsed like a page, so its start can open a list or a directive too. */
const char *escape_rst(struct spot spot)
{
    const char *at = spot.at;
    spot.opens_line = true;
    bool opens_block = is_line_start(spot) && ispunct((unsigned char)*at) &&
                       (!is_alphanumeric(at[1]) || *at == ':' || strstr(at, "  "));
    bool markup = opens_block || is_one_of(*at, "\\|*`") ||
                  (*at == '_' && !is_alphanumeric(at[1])) ||
                  (*at == ':' && !at[1] && at > spot.text && at[-1] == ':') ||
                  ends_list_number(spot, "(" DIGITS LETTERS);
    return markup ? BACKSLASHED : NULL;
}

/* Org has no escape character: its manual advises entities and zero-width spaces. */
const char *escape_org(struct spot spot)
{
    const char *at = spot.at;
    if (*at == '|')
        return "\\vert{}";
    if (*at == '$')
        return "\\dollar{}";
    bool opens_code = *at == '_' && ((at - spot.text >= 3 && strncmp(at - 3, "src", 3) == 0) ||
                                     (at - spot.text >= 4 && strncmp(at - 4, "call", 4) == 0));
    if (opens_code || (is_line_start(spot) && is_one_of(*at, "*#:+-[%")) ||
        (is_one_of(*at, "*/_=~+") && opens_span(spot)))
        return ZERO_WIDTH_SPACE "%c" ZERO_WIDTH_SPACE;
    if (is_one_of(*at, "\\^") || (*at == '_' && at[1] == '{') ||
        (is_one_of(*at, "[{<@") && is_doubled(spot)))
        return "%c" ZERO_WIDTH_SPACE;
    return NULL;
}

const char *escape_jira(struct spot spot)
{
    const char *at = spot.at;
    if (*at == '\\' || opens_entity(at))
        return AS_ENTITY;
    bool markup = is_one_of(*at, "|{}[]!") || (*at == '?' && is_doubled(spot)) ||
                  (is_one_of(*at, "*_+-^~") && opens_span(spot)) ||
                  (at == spot.text && is_one_of(*at, "*#-") && (at[1] == ' ' || is_doubled(spot)));
    return markup ? BACKSLASHED : NULL;
}

const char *escape_mediawiki(struct spot spot)
{
    const char *at = spot.at;
    if (opens_tag(at))
        return "&lt;";
    if (opens_entity(at))
        return "&amp;";
    bool markup = is_one_of(*at, "|{}") || (is_one_of(*at, "!'~_") && is_doubled(spot)) ||
                  (*at == '[' && is_one_of(at[1], "[/" LETTERS)) ||
                  (is_line_start(spot) && is_one_of(*at, "*#:;=-"));
    return markup ? AS_ENTITY : NULL;
}

static const char *look_up(char byte, const char *bytes, const char *const *replacements)
{
    const char *found = strchr(bytes, byte);
    return found ? replacements[found - bytes] : NULL;
}

const char *escape_html(struct spot spot)
{
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#x27;"};
    return look_up(*spot.at, "&<>\"'", entities);
}

const char *escape_latex(struct spot spot)
{
    static const char *const commands[] = {"\\^{}", "\\textasciitilde{}", "\\textbackslash{}",
                                           "\\ensuremath{<}", "\\ensuremath{>}"};
    /* After \\ or \item, these would be read as an argument. */
    if (spot.opens_line && is_one_of(*spot.at, "[*") &&
        spot.text + strspn(spot.text, " ") == spot.at)
        return "{%c}";
    if (is_one_of(*spot.at, "&%$#_{}"))
        return BACKSLASHED;
    return look_up(*spot.at, "^~\\<>", commands);
}

static bool is_plain_number(const char *text)
{
    const char *digits = text + is_one_of(*text, "+-");
    const char *end = digits + strspn(digits, DIGITS ".");
    if (end > digits && is_one_of(*end, "eE")) {
        end += 1 + is_one_of(end[1], "+-");
        end += strspn(end, DIGITS);
    }
    end += *end == '%';
    return !*end;
}

/* A leading apostrophe makes a spreadsheet take the cell as text. */
const char *escape_csv(struct spot spot)
{
    if (spot.at != spot.text)
        return NULL;
    const char *start = spot.text + strspn(spot.text, " \t\r\n");
    return is_one_of(*start, "=+-@") && !is_plain_number(start) ? "'%c" : NULL;
}

/* Nothing is quoted here, so a leading quote would swallow tabs, or unwrap to a formula. */
const char *escape_tsv(struct spot spot)
{
    return spot.at == spot.text && *spot.at == '"' ? "'%c" : escape_csv(spot);
}

const char *escape_text(const bfw_host *host, escape_rule *rule, const char *text, bool opens_line)
{
    struct draft draft = {0};
    const char *copied = text;
    for (const char *at = text; rule && *at; at++) {
        const char *replacement = rule((struct spot){text, at, opens_line});
        if (!replacement)
            continue;
        fwrite(copied, 1, (size_t)(at - copied), draft.out ? draft.out : draft_start(&draft));
        fprintf(draft.out, replacement, *at);
        copied = at + 1;
    }
    if (!draft.out)
        return text;
    fputs(copied, draft.out);
    return draft_finish(host, &draft);
}
