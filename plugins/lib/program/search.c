#include "program/search.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

search search_compile(const char *pattern)
{
    int error;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MULTILINE | PCRE2_DUPNAMES, &error, &offset, NULL);
    return (search){code, pcre2_match_data_create_from_pattern(code, NULL)};
}

void search_free(search *in)
{
    pcre2_match_data_free(in->match);
    pcre2_code_free(in->code);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void search_start(search *in, const char *line, size_t from)
{
    while (from && continues_character(line[from]))
        from--;
    *in = (search){in->code, in->match, line, strlen(line), from, .gave_up = in->gave_up};
}

bool search_next(search *in)
{
    uint32_t options = in->matched ? PCRE2_NOTEMPTY_ATSTART | PCRE2_NO_UTF_CHECK : 0;
    int found =
        pcre2_match(in->code, (PCRE2_SPTR)in->line, in->length, in->from, options, in->match, NULL);
    in->gave_up |= found < PCRE2_ERROR_NOMATCH;
    in->matched = found > 0;
    if (found > 0)
        in->from = pcre2_get_ovector_pointer(in->match)[1];
    return found > 0;
}

static bool numbered_group(const search *in, size_t number, place *found)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(in->match);
    *found = (place){ends[2 * number], ends[2 * number + 1]};
    return found->start != PCRE2_UNSET;
}

bool search_group(const search *in, const char *key, place *found)
{
    if (isdigit((unsigned char)*key))
        return numbered_group(in, strtoul(key, NULL, 10), found);
    /* Several groups may share a name, and the last that took part counts. */
    PCRE2_SPTR first, last;
    int size = pcre2_substring_nametable_scan(in->code, (PCRE2_SPTR)key, &first, &last);
    for (ptrdiff_t at = size > 0 ? last - first : -1; at >= 0; at -= size)
        if (numbered_group(in, first[at] << 8 | first[at + 1], found))
            return true;
    return false;
}

const char *search_replace(const bfw_host *h, search *in, const char *group, const char *line,
                           const char *with)
{
    char *changed = h->alloc(strlen(line) * (strlen(with) + 1) + 1), *out = changed;
    size_t copied = 0;
    search_start(in, line, 0);
    for (place found; search_next(in); copied = in->from) {
        search_group(in, "0", &found);
        out = mempcpy(out, line + copied, found.start - copied);
        if (search_group(in, group, &found))
            out = stpcpy(out, with);
    }
    stpcpy(out, line + copied);
    return copied ? changed : NULL;
}

const char *place_text(const bfw_host *h, const char *line, place part)
{
    return h->format("%.*s", (int)(part.end - part.start), line + part.start);
}

bool place_overlaps(place one, place other)
{
    return one.start < other.end && other.start < one.end;
}

bool capture_recurs(const capture *figure)
{
    place found;
    search_start(figure->pattern, figure->line, figure->from);
    while (search_next(figure->pattern))
        if (search_group(figure->pattern, figure->group, &found) && found.end > figure->value.start)
            return place_overlaps(found, figure->value);
    return false;
}

size_t capture_reach(const capture *figure)
{
    return figure->value.start > CAPTURE_REACH ? figure->value.start - CAPTURE_REACH : 0;
}

const char *capture_surroundings(const bfw_host *h, const capture *figure)
{
    place before = {capture_reach(figure), figure->value.start};
    return h->format("%s\n%s\n%.*s", place_text(h, figure->line, before),
                     place_text(h, figure->line, figure->value), CAPTURE_REACH,
                     figure->line + figure->value.end);
}
