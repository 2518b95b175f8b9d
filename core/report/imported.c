#include "report/imported.h"

#include "report/scatter.h"
#include "store/sittings.h"

/* Where one tool's rows are of different kinds, each kind is a case with its own metric. */
static const char *own_metric(const json_t *tool, const run *one)
{
    EACH_ITEM (name, value_get_flag(tool, "compare_each") ? value_get(tool, "metrics") : NULL)
        if (one->records.count && record_figure(one->records.items, json_string_value(name)))
            return json_string_value(name);
    return NULL;
}

json_t *imported_files(const json_t *sittings)
{
    AUTO_JSON json_t *newest_first = value_keys(sittings), *counts = json_object();
    json_t *files = json_object();
    for (size_t i = json_array_size(newest_first); i--;) {
        const char *id = value_text_at(newest_first, i);
        const json_t *settings = value_get(value_get(sittings, id), "settings"),
                     *same = value_get(files, value_get_text(settings, "continues"));
        const char *name = text_or(value_get_text(settings, "file"), "");
        long long number = value_get_integer(counts, name) + !same;
        value_set(counts, name, json_integer(number));
        value_set(files, id,
                  same         ? value_share(same)
                  : number > 1 ? value_format("%s #%lld", name, number)
                               : value_text(name));
    }
    return files;
}

/* Takes that differ only in whether they spell out a default are one case. Equal settings in two
 * files may still be two builds or two days, so files never pool. `positions` holds the cases' by
 * settings, file and metric. */
static void add_take(campaign *loaded, json_t *positions, const json_t *take, const json_t *files,
                     const char *only_sitting)
{
    const json_t *stored = value_get(take, "definition"),
                 *tool = value_get(loaded->settings, "tool");
    run_list runs = store_runs_of_take(loaded->db, value_get_text(take, "id"), only_sitting, true);
    AUTO_JSON json_t *params = value_copy_map(value_get(stored, "params"));
    json_object_update_missing(params, value_get(tool, "defaults"));
    AUTO_FREE char *key = value_dump(params, VALUE_SORTED);
    EACH_RUN (one, runs) {
        const char *file = text_or(value_get_text(files, one->sitting.hex), ""),
                   *metric = own_metric(tool, one), *kind = text_or(metric, "");
        json_t *of_file = value_map_at(value_map_at(positions, key), file);
        if (!value_get(of_file, kind)) {
            value_set(of_file, kind, json_integer((json_int_t)loaded->count));
            stored_case added = {json_pack("{s:o, s:{}, s:I, s:s, s:o}", "runner",
                                           value_share(value_get(stored, "runner")), "axes",
                                           "group", (json_int_t)loaded->count, "file", file,
                                           "metric", value_text(metric)),
                                 {.finished = true, .params = json_incref(params)}};
            APPEND(loaded->cases, loaded->count, added);
        }
        run_list *own = &loaded->cases[value_get_integer(of_file, kind)].runs;
        APPEND(own->items, own->count, *one);
    }
    free(runs.items);
}

static bool files_share_settings(const json_t *positions)
{
    EACH_MEMBER (key, files, positions)
        if (json_object_size(files) > 1)
            return true;
    return false;
}

static void warn_of_scatter(stored_case *stored, const json_t *tool)
{
    AUTO_SERIES series_set figures = series_collect(&stored->runs, NULL);
    stored->outcome.warnings = json_array();
    EACH_OF (const series, one, figures.items, figures.count) {
        AUTO_FREE char *warning = NULL;
        EACH_ITEM (name, value_get(tool, "metrics"))
            warning = warning ? warning : scatter_warning(one, json_string_value(name));
        if (warning)
            value_push(stored->outcome.warnings, value_text(warning));
    }
}

/* The settings that differ, or that the tool always shows, serve as axes. */
static void choose_axes(const campaign *loaded, bool with_file)
{
    AUTO_JSON json_t *shown = json_object();
    EACH_ITEM (name, value_get(value_get(loaded->settings, "tool"), "headline"))
        value_set(shown, text_or(json_string_value(name), ""), json_true());
    for (size_t i = 1; i < loaded->count; i++)
        value_note_differences(shown, loaded->cases[0].outcome.params,
                               loaded->cases[i].outcome.params);
    for (size_t i = 0; i < loaded->count; i++) {
        json_t *axes = value_get(loaded->cases[i].definition, "axes");
        if (with_file)
            value_set(axes, "file", value_share(value_get(loaded->cases[i].definition, "file")));
        EACH_MEMBER (name, value, loaded->cases[i].outcome.params)
            if (value_get(shown, name))
                value_set(axes, name, value_share(value));
    }
}

void imported_load(campaign_list *list, store *db, const json_t *newest, const json_t *sittings,
                   const char *only_sitting)
{
    AUTO_JSON json_t *takes = store_takes_of_sittings(db, sittings), *tools = store_tools(db),
                     *by_tool = json_object(), *files = imported_files(sittings);
    EACH_ITEM (take, takes)
        value_push(
            value_list_at(by_tool,
                          text_or(value_get_text(value_get(take, "definition"), "runner"), "")),
            value_share(take));
    EACH_MEMBER (tool, of_tool, by_tool) {
        campaign *loaded = campaign_add(list, db, newest);
        value_set(loaded->settings, "tool", value_share(value_get(tools, tool)));
        AUTO_JSON json_t *positions = json_object();
        EACH_ITEM (take, of_tool)
            add_take(loaded, positions, take, files, only_sitting);
        choose_axes(loaded, files_share_settings(positions));
        EACH_OF (stored_case, stored, loaded->cases, loaded->count)
            warn_of_scatter(stored, value_get(tools, tool));
    }
}
