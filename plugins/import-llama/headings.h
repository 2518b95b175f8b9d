/* What the title of a column says about it. */
#ifndef LLAMA_IMPORT_HEADINGS_H
#define LLAMA_IMPORT_HEADINGS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Parts of patterns, to be matched in either case. */
#define SPEED_UNIT "(?<![a-z]|\\bk )(?:t/s|tok(?:en)?s?/s(?:ec)?|tps)(?![a-z/]| per)"
#define TEST_NAME "(?:pp|tg)[ -]?[0-9]+(?: ?\\+ ?tg ?[0-9]+)?(?: ?@ ?(?:d|pp) ?[0-9]+)?"
#define BASELINE_WORDS "before|master|main|mainline|base|baseline|old|original|upstream"
#define CHANGE_WORDS "after|pr|new|patch|patched"
/* "Without this PR" and "patch reverted" name the baseline by the change that it lacks. */
#define LACKED_CHANGE                                                                              \
    "(?:without|w/o|wo|no|non|not|pre|prior to|excluding|revert(?:ed|ing)?)[ -]+"                  \
    "(?:(?:this|the|my|your) )?(?:" CHANGE_WORDS ")|"                                              \
    "(?:" CHANGE_WORDS ")(?: #?[0-9]+)? (?:reverted|removed|disabled|off|not applied)"
#define SIDE_WORD "\\b(?:" LACKED_CHANGE "|" BASELINE_WORDS "|" CHANGE_WORDS ")\\b"

typedef enum heading_role {
    HEADING_UNKNOWN, /* its cells have to tell */
    HEADING_SETTING, /* or a part of the test */
    HEADING_LIKELY_FIGURE,
    HEADING_FIGURE,
    HEADING_SPEED, /* the figure without which a row has no result */
} heading_role;

/* What a side's name says of it, in the order of a comparison: the first side is the baseline. */
typedef enum side_rank { SIDE_BASELINE, SIDE_UNKNOWN, SIDE_CHANGE, SIDE_RANKS } side_rank;

typedef struct heading {
    const char *title;
    const char *name; /* as in the tool's JSON; else the title */
    heading_role role;
    const char *tool; /* the only one that has such a column, or NULL */
    /* "t/s (PR)" has a side, and "pp512 t/s" a test. Each is empty where the title has none, and
     * NULL unless the figure is a known one. */
    const char *side, *test;
    bool test_is_phase; /* as in "prefill t/s", which gives no number of tokens */
    side_rank rank;
    bool has_deviations; /* in any of its cells */
} heading;

/* `titles` are those of llama-bench's comparisons, by name. */
heading heading_read(const bfw_host *host, const char *title, const bfw_value *titles);

/* Takes in what one of the column's cells shows. */
void heading_see_cell(const bfw_host *host, heading *head, const char *cell);

/* For a column of speeds that is headed by its side alone. */
void heading_make_side(heading *head);

/* The name may be NULL. */
side_rank heading_rank_side(const bfw_host *host, const char *side);

bool heading_is_figure(const heading *head);

#endif
