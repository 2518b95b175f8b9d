/* Two tables of one text may show the same test for set-ups that no column tells apart. */
#include "kit/kit.h"
#include "paste.h"

#include <math.h>

/* Two speeds are no repeats if they are this far apart, by both measures. */
static const double FAR_FRACTION = 0.05, FAR_DEVIATIONS = 4;

typedef struct repeats {
    source *from;
    bfw_value *first; /* by test: where it was first seen, and its figure */
    bfw_value *apart; /* the tests that are no repeats, as keys */
    size_t pooled;    /* the first line that is pooled although it names no build */
    size_t pooled_with;
    bool in_conflict; /* the current table has one of those tests */
} repeats;

static const char *test_key(const bfw_host *host, const reading *result, const bfw_figure *figure)
{
    return host->format("%s %s", figure->metric, host->to_json(result->row, 0));
}

static bool is_speed(const table *found, const bfw_figure *figure)
{
    const heading *column = table_column(found, figure->metric);
    return column && column->role == HEADING_SPEED;
}

static bool is_far(const bfw_host *host, const bfw_value *earlier, const bfw_figure *figure)
{
    double other = host->number(host->get(earlier, "value")), gap = fabs(figure->value - other);
    /* fmax() turns a missing deviation into 0. */
    double scatter = hypot(fmax(figure->stddev, figure->step),
                           fmax(host->number(host->get(earlier, "stddev")), 0));
    return gap > FAR_FRACTION * fmin(figure->value, other) && gap > FAR_DEVIATIONS * scatter;
}

/* As "Before" and "After" do. */
static bool captions_name_sides(const bfw_host *host, const char *a, const char *b)
{
    return a && b && !text_is(a, b) && host->match("(?i)" SIDE_WORD, a) &&
           host->match("(?i)" SIDE_WORD, b);
}

static void remember(repeats *state, const char *key, const table *found, size_t line,
                     const bfw_figure *figure)
{
    const bfw_host *host = state->from->host;
    bfw_value *seen = host->new_map();
    host->put(seen, "table", host->new_integer((int64_t)found->line));
    host->put(seen, "line", host->new_integer((int64_t)line));
    host->put(seen, "caption", host->new_text(found->caption));
    host->put(seen, "value", host->new_number(figure->value));
    host->put(seen, "stddev", host->new_number(figure->stddev));
    host->put(state->first, key, seen);
}

static void judge_repeat(repeats *state, const char *key, const table *found, size_t line,
                         const bfw_figure *figure)
{
    const bfw_host *host = state->from->host;
    const bfw_value *earlier = host->get(state->first, key);
    size_t other = (size_t)host->integer(host->get(earlier, "line"));
    if (is_far(host, earlier, figure) ||
        captions_name_sides(host, text_at(host, earlier, "caption"), found->caption)) {
        if (!host->count(state->apart))
            source_warn(
                state->from, line,
                host->format(
                    "line %zu has the same test at %g against %g, so the column `table` "
                    "keeps such tables apart; `bfw compare --by table` compares two of them",
                    other, host->number(host->get(earlier, "value")), figure->value));
        host->put(state->apart, key, host->new_bool(1));
    } else if (!host->get(found->shared, "build_commit") && !state->pooled) {
        state->pooled = line;
        state->pooled_with = other;
    }
}

static void compare_result(void *user, table *found, size_t line, reading *result,
                           const char *fault)
{
    repeats *state = user;
    const bfw_host *host = state->from->host;
    for (const bfw_figure *figure = fault ? NULL : result->figures; figure && figure->metric;
         figure++) {
        if (!is_speed(found, figure))
            continue;
        const char *key = test_key(host, result, figure);
        const bfw_value *earlier = host->get(state->first, key);
        state->in_conflict |= host->get(state->apart, key) != NULL;
        if (!earlier)
            remember(state, key, found, line, figure);
        else if ((size_t)host->integer(host->get(earlier, "table")) != found->line)
            judge_repeat(state, key, found, line, figure);
    }
}

/* Its caption, unless another table has the same. */
static const char *table_name(const bfw_host *host, const table *found, size_t number,
                              const bfw_value *caption_counts)
{
    bool unique = found->caption && host->integer(host->get(caption_counts, found->caption)) == 1;
    return unique ? found->caption : host->format("%zu", number);
}

void repeats_keep_apart(source *from, table *tables)
{
    const bfw_host *host = from->host;
    repeats state = {from, host->new_map(), host->new_map()};
    bfw_value *caption_counts = host->new_map();
    EACH_TABLE (found, tables && tables->next ? tables : NULL) {
        if (!found->logged)
            table_each_result(from, found, compare_result, &state);
        if (found->caption)
            host->put(
                caption_counts, found->caption,
                host->new_integer(host->integer(host->get(caption_counts, found->caption)) + 1));
    }
    if (state.pooled && !host->count(state.apart))
        source_warn(from, state.pooled,
                    host->format("line %zu has the same test and no build either, so the two count "
                                 "as runs of one case; if they are different builds, save them as "
                                 "two files and compare with --by file",
                                 state.pooled_with));
    /* Again, since a table may only have come into conflict through later ones. */
    size_t number = 0;
    EACH_TABLE (found, host->count(state.apart) ? tables : NULL) {
        state.in_conflict = false;
        number++;
        if (!found->logged)
            table_each_result(from, found, compare_result, &state);
        if (state.in_conflict)
            host->put(found->shared, "table",
                      host->new_text(table_name(host, found, number, caption_counts)));
    }
}
