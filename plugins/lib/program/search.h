/* Every match of a pattern in a line, with its place. The host's match() gives neither. */
#ifndef PROGRAM_SEARCH_H
#define PROGRAM_SEARCH_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* The bytes of a line from `start` up to `end`. */
typedef struct {
    size_t start, end;
} place;

typedef struct {
    struct pcre2_real_code_8 *code;
    struct pcre2_real_match_data_8 *match;
    const char *line;
    size_t length, from;
    bool matched; /* the line has had a match, so it is known to be UTF-8 */
    bool gave_up; /* on some line, the pattern backtracked too much */
} search;

/* A figure in a line, and how it was found. */
typedef struct {
    const char *line;
    place value;
    search *pattern; /* it loses its place when it is tried again */
    const char *group;
    size_t from; /* the byte at which the search began */
} capture;

enum { CAPTURE_REACH = 48 }; /* how many bytes beside a figure may belong to it */

/* `pattern` must have passed check_regex(). */
search search_compile(const char *pattern);
void search_free(search *);

/* Makes search_next() look at `line`, from the character that holds the byte `from`. */
void search_start(search *, const char *line, size_t from);
bool search_next(search *);
/* Whether a group, named as the host names it, took part in the last match. "0" is all of it. */
bool search_group(const search *, const char *key, place *);
/* `line` with `with` for each match in which `group` took part, and without the other
 * matches. NULL if there is none. */
const char *search_replace(const bfw_host *, search *, const char *group, const char *line,
                           const char *with);

const char *place_text(const bfw_host *, const char *line, place);
bool place_overlaps(place, place other);

/* Whether the pattern finds the figure at its place. This tries it on a line that was changed. */
bool capture_recurs(const capture *);
/* The first byte that may belong to the figure. */
size_t capture_reach(const capture *);
/* Three lines: the text just before the figure, the figure, and the text just after it. */
const char *capture_surroundings(const bfw_host *, const capture *);

#endif
