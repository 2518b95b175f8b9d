#include "report/heading.h"

#include "base/units.h"
#include "base/words.h"

enum { MOST_NAMED = 4 };

typedef struct facts {
    const json_t *tools;
    json_t *models, *engines, *devices; /* lists of texts */
    json_t *settings;                   /* those of every case so far; NULL before the first */
    json_t *said;                       /* the settings of imported rows that the heading gives */
} facts;

/* From the runner's details, or from the first of the settings that the tool's `about` lists. */
static const json_t *look_up(const facts *all, const json_t *reported, const char *key)
{
    const json_t *tool = value_get(all->tools, text_or(value_get_text(reported, "runner"), ""));
    EACH_ITEM (name, value_get(value_get(tool, "about"), key)) {
        const char *setting = text_or(json_string_value(name), "");
        const json_t *value = value_get(value_get(reported, "params"), setting);
        if (!value || text_equal(json_string_value(value), ""))
            continue;
        AUTO_FREE char *shown = value_show(value),
                       *fact = text_format(
                           "%s = %s",
                           text_or(value_get_text(value_get(tool, "titles"), setting), setting),
                           shown);
        value_set(all->said, fact, json_true());
        return value;
    }
    return value_get(value_get(reported, "details"), key);
}

/* One more than is named is enough to know that there are more. */
static void add_distinct(json_t *list, json_t *text)
{
    if (text && json_array_size(list) <= MOST_NAMED)
        value_push_once(list, text);
    else
        json_decref(text);
}

static void gather_names(facts *all, const json_t *reported)
{
    const char *model = json_string_value(look_up(all, reported, "model")),
               *engine = json_string_value(look_up(all, reported, "engine")),
               *build = json_string_value(look_up(all, reported, "build")),
               *device = json_string_value(look_up(all, reported, "device"));
    double bytes = json_number_value(look_up(all, reported, "weights_bytes"));
    if (model)
        add_distinct(all->models, bytes > 0
                                      ? value_format("%s (%s)", model, units_show_size(bytes).text)
                                      : value_text(model));
    if (engine || build)
        add_distinct(all->engines,
                     value_format("%s%s%s", text_or(engine, value_get_text(reported, "runner")),
                                  build ? " " : "", text_or(build, "")));
    if (device)
        add_distinct(all->devices, value_text(device));
}

static void gather_settings(facts *all, const json_t *reported)
{
    AUTO_JSON json_t *own = json_array();
    json_array_extend(own, value_get(value_get(reported, "details"), "settings"));
    json_array_extend(own, value_get(value_get(reported, "details"), "load"));
    json_t *shared = json_array();
    EACH_ITEM (setting, own)
        if (json_is_string(setting) &&
            (!all->settings || value_has_text(all->settings, json_string_value(setting))))
            value_push(shared, value_share(setting));
    value_replace(&all->settings, shared);
}

static void add_list(json_t *heading, const char *one, const char *several, json_t *names)
{
    size_t count = json_array_size(names);
    if (count > MOST_NAMED)
        json_array_set_new(names, MOST_NAMED, value_text("and others"));
    AUTO_FREE char *listed = words_join(names, "; ");
    if (count)
        value_push(heading, value_format("%s %s", count > 1 ? several : one, listed));
}

static void add_dates(const result_set *results, json_t *heading)
{
    const char *first = NULL, *last = NULL;
    EACH_ITEM (reported, results_list(results, "cases")) {
        const char *date = value_get_text(reported, "measured");
        first = date && (!first || strcmp(date, first) < 0) ? date : first;
        last = date && (!last || strcmp(date, last) > 0) ? date : last;
    }
    if (first && last && strncmp(first, last, strlen("2026-01-31")) != 0)
        value_push(heading, value_format("Measured from %.10s to %.10s", first, last));
    else if (first)
        value_push(heading, value_format("Measured on %.10s", first));
}

static void remove_repeats(const result_set *results, const json_t *said)
{
    EACH_ITEM (shown, value_get(results->json, "tables")) {
        json_t *shared = value_get(shown, "shared");
        for (size_t i = json_array_size(shared); i-- > 0;)
            if (value_get(said, text_or(value_text_at(shared, i), "")))
                json_array_remove(shared, i);
    }
}

void heading_add(result_set *results, const json_t *tools)
{
    AUTO_JSON json_t *models = json_array(), *engines = json_array(), *devices = json_array(),
                     *said = json_object();
    facts all = {tools, models, engines, devices, NULL, said};
    EACH_ITEM (reported, results_list(results, "cases"))
        if (json_array_size(value_get(reported, "series"))) {
            gather_names(&all, reported);
            gather_settings(&all, reported);
        }
    /* A list that is cut short may not name what a table's rows share. */
    if (json_array_size(models) <= MOST_NAMED && json_array_size(engines) <= MOST_NAMED &&
        json_array_size(devices) <= MOST_NAMED)
        remove_repeats(results, said);
    json_t *heading = value_get(results->json, "heading");
    add_list(heading, "Model:", "Models:", models);
    add_list(heading, "Engine:", "Engines:", engines);
    AUTO_FREE char *settings = words_join(all.settings, ", ");
    json_decref(all.settings);
    if (*settings)
        value_push(heading, value_format("Settings: %s", settings));
    EACH_ITEM (machine, results_list(results, "machines"))
        value_push_once(heading,
                        value_text(text_or(value_get_text(machine, "summary"), "unknown machine")));
    add_list(heading, "Ran on", "Ran on", devices);
    add_dates(results, heading);
}
