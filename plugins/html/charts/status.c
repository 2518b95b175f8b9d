/* What ran and what did not: a grid with a mark for each case, which leads to its details. */
#include "html/charts/charts.h"
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"

#include <string.h>

/* An axis gives the columns only if its values fit across the page. */
enum { MOST_COLUMNS = 16, MOST_HEADING_BYTES = 100 };

/* Each has a sign, so that none is told by its colour alone. */
static const struct status {
    const char *name, *sign, *meaning;
} statuses[] = {
    {"ok", "✓", "measured"},         {"skipped", "–", "skipped"}, {"oom", "M", "out of memory"},
    {"timeout", "T", "timed out"},   {"failed", "✕", "failed"},   {"invalid", "!", "invalid"},
    {"pending", "·", "not run yet"},
};

enum { STATUS_COUNT = LENGTH(statuses) };

static const struct status *status_of(const bfw_value *source)
{
    const struct status *status = statuses;
    while (status < &statuses[STATUS_COUNT - 1] && !shown_is(source, "status", status->name))
        status++;
    return status;
}

static void draw_legend(FILE *out, const bfw_value *cases)
{
    size_t counts[STATUS_COUNT] = {0};
    EACH_ITEM (source, cases)
        counts[status_of(source) - statuses]++;
    markup(out, "<ul class=\"legend\">");
    for (size_t i = 0; i < STATUS_COUNT; i++)
        if (counts[i])
            markup(out, "<li><span class=\"sign %s\">%s</span>%zu %s</li>", statuses[i].name,
                   statuses[i].sign, counts[i], statuses[i].meaning);
    markup(out, "</ul>\n");
}

static const struct dimension *choose_columns(struct dimensions all)
{
    const struct dimension *best = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const struct dimension *dimension = all.at[i];
        size_t count = host->count(dimension->values), bytes = 0;
        EACH_MEMBER (value, dimension->values)
            bytes += strlen(dimension_short(dimension, value));
        if (count <= MOST_COLUMNS && bytes <= MOST_HEADING_BYTES &&
            (!best || count >= host->count(best->values)))
            best = dimension;
    }
    return best;
}

static void draw_sign(FILE *out, struct dimensions all, const bfw_value *point)
{
    const bfw_value *source = host->get(point, "case");
    const struct status *status = status_of(source);
    const char *account = text_join(status->meaning, ": ", shown_at(source, "reason"));
    markup(out, "<a class=\"sign %s\" href=\"#case-%s\" title=\"%s\">%s</a>", status->name,
           shown_at(point, "index"), text_join(dimensions_name(all, point), "\n", account),
           status->sign);
}

static void draw_cells(FILE *out, struct dimensions all, const struct dimension *columns,
                       const bfw_value *points)
{
    for (size_t column = 0; column < (columns ? host->count(columns->values) : 1); column++) {
        markup(out, "<td>");
        EACH_ITEM (point, points)
            if (!columns || dimension_position(columns, point) == column)
                draw_sign(out, all, point);
        markup(out, "</td>");
    }
}

void chart_status(FILE *out, const bfw_value *cases)
{
    const bfw_value *points = points_of_cases(cases);
    if (host->count(points) == 0)
        return;
    struct dimensions all = dimensions_of(points);
    const struct dimension *columns = choose_columns(all);
    struct dimensions of_rows = dimensions_without(all, columns);
    const bfw_value *rows = dimensions_group(of_rows, points);

    figure_open(out, "status wide", "What ran", "Each mark leads to its case, with the reason.");
    draw_legend(out, cases);
    markup(out, "<div class=\"fold\"><div class=\"scroll\"><table>");
    if (columns) {
        markup(out, "<thead><tr><th>%s</th>", columns->name);
        EACH_MEMBER (value, columns->values)
            markup(out, "<th>%s</th>", dimension_short(columns, value));
        markup(out, "</tr></thead>\n");
    }
    EACH_MEMBER (key, rows) {
        const bfw_value *row = host->get(rows, key);
        markup(out, "<tr><th>%s</th>", dimensions_name(of_rows, host->at(row, 0)));
        draw_cells(out, all, columns, row);
        markup(out, "</tr>\n");
    }
    markup(out, "</table></div></div>");
    figure_close(out);
}
