#include "report/imported.h"

#include "store/sittings.h"

/* Equal settings in two files may still be two builds or two days, so files never pool. */
static void add_take(campaign *loaded, const json_t *take, const json_t *sittings,
                     const char *only_sitting)
{
    const json_t *stored = value_get(take, "definition");
    run_list runs = store_runs_of_take(loaded->db, value_get_text(take, "id"), only_sitting, true);
    AUTO_JSON json_t *positions = json_object();
    for (size_t i = 0; i < runs.count; i++) {
        const json_t *sitting = value_get(sittings, runs.items[i].sitting.hex);
        const char *file = text_or(value_get_text(value_get(sitting, "settings"), "file"), "");
        if (!value_get(positions, file)) {
            json_t *params = value_copy_map(value_get(stored, "params"));
            json_object_update_missing(params,
                                       value_get(value_get(loaded->settings, "tool"), "defaults"));
            value_set(positions, file, json_integer((json_int_t)loaded->count));
            stored_case added = {json_pack("{s:o, s:{}, s:I, s:s}", "runner",
                                           value_share(value_get(stored, "runner")), "axes",
                                           "group", (json_int_t)loaded->count, "file", file),
                                 {.finished = true, .params = params}};
            APPEND(loaded->cases, loaded->count, added);
        }
        run_list *own = &loaded->cases[value_get_integer(positions, file)].runs;
        APPEND(own->items, own->count, runs.items[i]);
    }
    free(runs.items);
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
                     *by_tool = json_object();
    EACH_ITEM (take, takes)
        value_push(
            value_list_at(by_tool,
                          text_or(value_get_text(value_get(take, "definition"), "runner"), "")),
            value_share(take));
    EACH_MEMBER (tool, of_tool, by_tool) {
        campaign *loaded = campaign_add(list, db, newest);
        value_set(loaded->settings, "tool", value_share(value_get(tools, tool)));
        EACH_ITEM (take, of_tool)
            add_take(loaded, take, sittings, only_sitting);
        choose_axes(loaded, loaded->count > json_array_size(of_tool));
    }
}
