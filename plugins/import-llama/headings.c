#include "headings.h"

#include "cells.h"
#include "kit/kit.h"
#include "llama-rows/columns.h"
#include "readings.h"

#include <math.h>
#include <string.h>

#define FIGURE(pattern) "(?i)^(?<before>.*?)(?:" pattern ")(?<after>.*)$"
/* All of pp8k or pp1,024, which must not pass for pp8 or pp1. "TG 7B" names a model. */
#define WHOLE_TEST "(?>" TEST_NAME "(?:[.,][0-9]+)*(?: ?k\\b)?)(?![bm]\\b)"
#define IN_SECONDS "(?: \\(?s\\b\\)?)?"

/* The first that matches counts. What is left of the title names a side or a test. */
static const struct {
    const char *pattern, *name;
    heading_role role;
    const char *tool;
} known_figures[] = {
    {FIGURE("\\bS[_ ]PP(?: \\(?t/s\\)?)?"), "speed_pp", HEADING_SPEED, BATCHED_TOOL},
    {FIGURE("\\bS[_ ]TG(?: \\(?t/s\\)?)?"), "speed_tg", HEADING_SPEED, BATCHED_TOOL},
    {FIGURE("\\bT[_ ]PP" IN_SECONDS), "t_pp", HEADING_FIGURE},
    {FIGURE("\\bT[_ ]TG" IN_SECONDS), "t_tg", HEADING_FIGURE},
    {FIGURE("^T s\\b"), "t", HEADING_FIGURE},
    {FIGURE("^S t/s"), "speed", HEADING_FIGURE},
    {FIGURE("^RSS HWM"), "rss_hwm_mib", HEADING_FIGURE},
    {FIGURE("^VRAM delta"), "vram_delta_mib", HEADING_FIGURE},
    {FIGURE("peak t/s \\(req\\)"), "peak_tok_s", HEADING_FIGURE, BENCHY_TOOL},
    {FIGURE("peak t/s"), "batch_peak_tok_s", HEADING_FIGURE, BENCHY_TOOL},
    {FIGURE("t/s \\(req\\)"), "request_ts", HEADING_FIGURE, BENCHY_TOOL},
    {FIGURE("t/s \\(total\\)"), "avg_ts", HEADING_SPEED, BENCHY_TOOL},
    {FIGURE("ttfr \\(ms\\)"), "ttfr_ms", HEADING_FIGURE, BENCHY_TOOL},
    {FIGURE("est_ppt \\(ms\\)"), "est_ppt_ms", HEADING_FIGURE, BENCHY_TOOL},
    {FIGURE("e2e_ttft \\(ms\\)"), "ttft_ms", HEADING_FIGURE, BENCHY_TOOL},
    {FIGURE(SPEED_UNIT "|^(?=" TEST_NAME "$)"), "avg_ts", HEADING_SPEED},
};

/* A column that is worked out from others, or says how far they scatter. */
static const char DERIVED[] = "(?i)speed-?up|Δ|%|±|\\b(ratio|change|diff|difference|delta|gain|"
                              "improvement|std|stddev|stdev|sd|deviation|error|per watt)\\b|"
                              "t/s( ?/| per )";
static const char PHASE[] =
    "(?i)^(.*?)\\b(pp|tg|prefill|prompt(?: processing| eval)?|decod(?:e|ing)|"
    "(?:text |token )?gen(?:eration)?|eval|(?:in|out)put)\\b(?!-)(.*)$";
static const char WITH_UNIT[] = "(?i)[(\\[ ](m?s|W|J|[MG]i?B(/s)?)[)\\]]?$";

static const char *const OTHER_SETTINGS[][2] = {{"test", "test"},
                                                {"PP", "pp"},
                                                {"TG", "tg"},
                                                {"B", "pl"},
                                                {"N_KV", "n_kv"},
                                                {"N KV", "n_kv"},
                                                {"task", "test"},
                                                {"Use mmap", "use_mmap"},
                                                {"Model size [GiB]", "model_size"},
                                                {NULL}};

static bool same_words(const bfw_host *host, const char *a, const char *b)
{
    return strcasecmp(words_join(host, words_split(host, a, " "), ""),
                      words_join(host, words_split(host, b, " "), "")) == 0;
}

static const char *setting_name(const bfw_host *host, const char *title, const bfw_value *titles)
{
    for (size_t i = 0; OTHER_SETTINGS[i][0]; i++)
        if (strcasecmp(OTHER_SETTINGS[i][0], title) == 0)
            return OTHER_SETTINGS[i][1];
    const column *known = column_find(column_for_heading(title));
    if (known->name && (known->setting || text_is(known->name, "use_mmap") ||
                        text_is(known->name, "use_direct_io")))
        return known->name;
    EACH_MEMBER (name, titles)
        if (column_find(name)->name && same_words(host, text_at(host, titles, name), title))
            return name;
    return NULL;
}

/* Gives the column the test and the side that stand around the figure's own name. */
static void read_remainder(const bfw_host *host, heading *head, const bfw_value *parts)
{
    const char *rest = host->format("%s %s", member_text(host, parts, "before"),
                                    member_text(host, parts, "after"));
    const bfw_value *named = host->match("(?i)^(.*?)\\b(" WHOLE_TEST ")(.*)$", rest);
    if (!named && !head->tool && head->role == HEADING_SPEED)
        head->test_is_phase = (named = host->match(PHASE, rest)) != NULL;
    head->test = member_text(host, named, "2");
    if (named)
        rest = host->format("%s %s", member_text(host, named, "1"), member_text(host, named, "3"));
    head->side = words_join(host, words_split(host, rest, " ()[],"), " ");
}

heading heading_read(const bfw_host *host, const char *title, const bfw_value *titles)
{
    const char *name = setting_name(host, title, titles);
    if (name || !*title)
        return (heading){title, name ? name : title, HEADING_SETTING};
    heading head = {title, title};
    if (host->match(DERIVED, title) && !text_begins(title, "VRAM delta")) {
        head.role = HEADING_FIGURE;
        return head;
    }
    for (size_t i = 0; i < LENGTH(known_figures); i++) {
        const bfw_value *parts = host->match(known_figures[i].pattern, title);
        if (!parts)
            continue;
        head =
            (heading){title, known_figures[i].name, known_figures[i].role, known_figures[i].tool};
        read_remainder(host, &head, parts);
        return head;
    }
    if (host->match(WITH_UNIT, title))
        head.role = HEADING_LIKELY_FIGURE;
    return head;
}

void heading_see_cell(const bfw_host *host, heading *head, const char *cell)
{
    bfw_figure figure;
    const char *unit = head->role == HEADING_SETTING || head->has_deviations
                           ? NULL
                           : cells_read_figure(host, cell, &figure);
    if (!unit)
        return;
    head->has_deviations = !isnan(figure.stddev);
    /* One decimal is as likely a version, such as that of a driver. */
    if (head->role == HEADING_UNKNOWN && (*unit || figure.step < 0.1 || head->has_deviations))
        head->role = HEADING_LIKELY_FIGURE;
}

void heading_make_side(heading *head)
{
    head->role = HEADING_SPEED;
    head->name = "avg_ts";
    head->side = head->title;
    head->test = "";
}

side_rank heading_rank_side(const bfw_host *host, const char *side)
{
    if (!side)
        return SIDE_UNKNOWN;
    bool of_change = host->match("(?i)\\b(?:" CHANGE_WORDS ")\\b", side) != NULL;
    /* "master + PR" and "master with -fa" are not the plain baseline. */
    if (host->match("(?i)\\b(?:" LACKED_CHANGE ")\\b", side) ||
        (!of_change && host->match("(?i)\\A\\W*(?:" BASELINE_WORDS ")\\W*\\z", side)))
        return SIDE_BASELINE;
    return of_change && !host->match("(?i)\\b(?:" BASELINE_WORDS ")\\b", side) ? SIDE_CHANGE
                                                                               : SIDE_UNKNOWN;
}

bool heading_is_figure(const heading *head)
{
    return head->role >= HEADING_LIKELY_FIGURE;
}
