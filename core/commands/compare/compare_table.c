#include "compare/compare_table.h"

#include "base/units.h"
#include "base/words.h"
#include "host/catalog.h"
#include "report/metric_cells.h"
#include "report/results.h"
#include "report/tables.h"

#include <math.h>

json_t *compare_table_varying(const matching *found)
{
    AUTO_JSON json_t *varying = json_object();
    for (size_t i = 1; i < found->count; i++)
        value_note_differences(varying, found->rows[0].columns, found->rows[i].columns);
    return value_keys(varying);
}

json_t *compare_table_pick(const json_t *columns, const json_t *names)
{
    json_t *picked = json_object();
    EACH_ITEM (name, names)
        if (value_get(columns, json_string_value(name)))
            value_set(picked, json_string_value(name),
                      value_share(value_get(columns, json_string_value(name))));
    return picked;
}

static const reported_pair *pair_of(const result_set *results, const json_t *row)
{
    return &results->pairs[value_get_integer(row, "comparison")];
}

static const json_t *side_case(const result_set *results, const json_t *row, int side)
{
    return results_case(results, side == BASELINE ? pair_of(results, row)->baseline
                                                  : pair_of(results, row)->variant);
}

static const json_t *side_metrics(const result_set *results, const json_t *row, int side)
{
    const json_t *one = json_array_get(value_get(side_case(results, row, side), "series"), 0);
    return value_get(one, "metrics");
}

static const json_t *side_metric(const result_set *results, const json_t *row, int side)
{
    return value_get(side_metrics(results, row, side), pair_of(results, row)->metric);
}

static json_t *arrange_request(const result_set *results, const compare_request *request,
                               const char *tool, const json_t *rows)
{
    const char *revision = value_get_text(value_get(request->match.list->tools, tool), "revision");
    json_t *asked = json_pack(
        "{s:s, s:b, s:o, s:s, s:s, s:s, s:[]}", "tool", tool, "classic", request->classic, "show",
        value_share(request->show), "by",
        revision && text_equal(request->match.by, REVISION_COLUMN) ? revision : request->match.by,
        "baseline", request->match.chosen->names[BASELINE], "variant",
        request->match.chosen->names[VARIANT], "rows");
    EACH_ITEM (row, rows) {
        const reported_pair *compared = pair_of(results, row);
        json_t *one = json_pack("{s:O, s:O, s:s}", "settings", value_get(row, "settings"), "labels",
                                compared->labels, "metric", compared->metric);
        for (int side = 0; side < SIDES; side++) {
            const json_t *metric = side_metric(results, row, side);
            value_set(one, side == BASELINE ? "baseline" : "variant",
                      json_pack("{s:o, s:o}", "mean", value_share(value_get(metric, "mean")), "n",
                                value_share(value_get(metric, "n"))));
        }
        value_push(value_get(asked, "rows"), one);
    }
    return asked;
}

static const json_t *row_at(const json_t *rows, const json_t *arranged, size_t position)
{
    const json_t *index = json_array_get(value_get(arranged, "order"), position);
    return json_array_get(rows, arranged ? (size_t)json_integer_value(index) : position);
}

/* Rows that the shown columns leave alike need the columns that tell them apart. */
static json_t *still_needed(const compare_request *request, const json_t *rows,
                            const json_t *arranged)
{
    AUTO_JSON json_t *first_by_look = json_object(), *needed = json_object();
    EACH_ITEM (name, arranged ? NULL : request->show)
        value_set(needed, json_string_value(name), NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = row_at(rows, arranged, i);
        AUTO_JSON json_t *shown =
            compare_table_pick(value_get(row, "settings"), arranged ? NULL : request->show);
        AUTO_FREE char *look = value_dump(
            arranged ? json_array_get(value_get(arranged, "rows"), i) : shown, VALUE_COMPACT);
        if (!value_get(first_by_look, look))
            value_set(first_by_look, look, value_share(value_get(row, "settings")));
        value_note_differences(needed, value_get(first_by_look, look), value_get(row, "settings"));
    }
    return value_keys(needed);
}

static void set_figures(table *grid, const result_set *results, const compare_request *request,
                        const json_t *row, const json_t *titles)
{
    const reported_pair *compared = pair_of(results, row);
    const char *metric = compared->metric;
    for (int side = 0; side < SIDES; side++) {
        const json_t *figures = side_metric(results, row, side),
                     *reported = side_case(results, row, side);
        const char *name = request->match.chosen->names[side];
        /* Rows that name their metric share the columns of its unit. */
        const char *unit =
            value_get(compared->labels, "metric") ? value_get_text(figures, "unit") : NULL;
        AUTO_FREE char *title = text_format(
                           "%s %s", text_or(value_get_text(titles, metric), text_or(unit, metric)),
                           name),
                       *failed_title = text_format("Failed %s", name);
        table_set(grid, (column){title, COLUMN_NUMBER},
                  units_show_figure(compared->paired ? compared->medians[side]
                                                     : value_get_number(figures, "mean", NAN))
                      .text);
        tables_set_failures(grid, failed_title, reported);
    }
    tables_set_comparison(grid, compared);
}

/* What a gain in speed has cost stands in the same row. */
static void set_distances(table *grid, const result_set *results, const compare_request *request,
                          const json_t *row)
{
    const reported_pair *compared = pair_of(results, row);
    for (int side = 0; side < SIDES; side++)
        EACH_MEMBER (name, metric, side_metrics(results, row, side)) {
            double distance = value_get_number(metric, "median", NAN);
            if (!value_get_flag(metric, "distance") || isnan(distance) ||
                text_equal(name, compared->metric))
                continue;
            AUTO_FREE char *title = text_format("%s %s", name, request->match.chosen->names[side]);
            table_set(grid, (column){title, COLUMN_NUMBER}, units_show_figure(distance).text);
        }
    metric_cells_set_quality(grid, compared);
}

static void fill_table(table *grid, const result_set *results, const compare_request *request,
                       const json_t *rows, const json_t *arranged)
{
    AUTO_JSON json_t *extra = still_needed(request, rows, arranged);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = row_at(rows, arranged, i);
        const reported_pair *compared = pair_of(results, row);
        if (!row)
            continue;
        table_add_row(grid);
        AUTO_JSON json_t *names = compare_table_pick(value_get(row, "settings"), extra);
        table_set_names(grid, names);
        table_set_names(grid, arranged ? NULL : compared->labels);
        EACH_ITEM (described, value_get(arranged, "columns"))
            table_set(
                grid,
                (column){text_or(value_get_text(described, "title"), ""),
                         text_equal(value_get_text(described, "align"), "right") ? COLUMN_NUMBER
                                                                                 : COLUMN_TEXT},
                value_text_at(json_array_get(value_get(arranged, "rows"), i), described_index));
        set_figures(grid, results, request, row, grid->titles);
        set_distances(grid, results, request, row);
    }
}

static bool check_shown(const compare_request *request, const json_t *rows, failure *why)
{
    AUTO_JSON json_t *known = value_keys(value_get(json_array_get(rows, 0), "settings"));
    EACH_ITEM (name, request->show)
        if (!value_has_text(known, json_string_value(name)))
            return words_unknown(why, "--show", "column", json_string_value(name), known);
    return true;
}

bool compare_table_add(result_set *results, const compare_request *request, const char *tool,
                       const json_t *rows, failure *why)
{
    plugin *owner = catalog_find_arranger(tool);
    if (!owner && request->classic)
        return FAIL(why, "%s has no classic table; leave out --classic", tool);
    AUTO_JSON json_t *asked = arrange_request(results, request, tool, rows), *arranged = NULL;
    if (owner) {
        AUTO_REPLY hook_reply reply =
            plugin_call(owner, &(hook_call){HOOK_ARRANGE, .argument = asked});
        if (reply.status != BFW_OK)
            return FAIL(why, "%s", reply.reason);
        arranged = value_copy_map(reply.answer.reply);
    } else if (!check_shown(request, rows, why)) {
        return false;
    }
    if (request->classic) {
        value_set_text(arranged, "id", "results");
        value_push(value_get(results->json, "tables"), json_incref(arranged));
        value_set(results->json, "data", json_incref(arranged));
        return true;
    }
    table grid = table_new();
    grid.titles = value_get(value_get(request->match.list->tools, tool), "titles");
    fill_table(&grid, results, request, rows, arranged);
    table_publish(&grid, results, "results", "");
    return true;
}

void compare_table_add_unmatched(result_set *results, const compare_request *request,
                                 const matching *found, const json_t *varying)
{
    table grid = table_new();
    grid.titles = value_get(value_get(request->match.list->tools, found->tool), "titles");
    EACH_OF (const matched_row, row, found->rows, found->count) {
        if (matching_has_both(row))
            continue;
        const char *side = request->match.chosen->names[row->counts[VARIANT] ? VARIANT : BASELINE];
        AUTO_JSON json_t *names = compare_table_pick(row->columns, varying);
        table_add_row(&grid);
        table_set_names(&grid, names);
        table_set_names(&grid, row->labels);
        table_set(&grid, (column){"Only in", COLUMN_TEXT}, side);
        value_push(value_list_at(value_get(results->json, "report"), "unmatched"),
                   json_pack("{s:s, s:O, s:O}", "side", side, "settings", row->columns, "labels",
                             row->labels));
    }
    table_publish(&grid, results, "unmatched", "Rows without a partner");
}
