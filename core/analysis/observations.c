#include "analysis/observations.h"

#include "analysis/series.h"
#include "base/status.h"
#include "plan/selection.h"
#include "store/sittings.h"

typedef struct loader {
    observations *list;
    store *db;
    const char *file;
    const observation_filter *filter;
    json_t *takes, *sittings;
} loader;

static json_t *take_of(const loader *job, const run *one)
{
    if (!value_get(job->takes, one->take.hex)) {
        json_t *take = store_take(job->db, one->take.hex);
        AUTO_JSON json_t *machine = value_get(take, "machine")
                                        ? store_machine(job->db, value_get_text(take, "machine"))
                                        : NULL;
        if (take)
            value_set(take, "host", value_share(value_get(machine, "host")));
        value_set(job->takes, one->take.hex, take);
    }
    return value_get(job->takes, one->take.hex);
}

static json_t *columns_of(const loader *job, const observation *one, const json_t *source)
{
    const json_t *definition = value_get(one->take, "definition");
    json_t *columns = value_copy_map(observation_is_own(one) ? value_get(source, "settings")
                                                             : value_get(definition, "params"));
    json_object_update_missing(columns, value_get(definition, "axes"));
    const char *axis = value_get_text(definition, "axis");
    if (axis && value_get(definition, "variant"))
        value_set(columns, axis, value_share(value_get(definition, "variant")));
    if (value_get(one->take, "host"))
        value_set(columns, "host", value_share(value_get(one->take, "host")));
    if (one->run.revision)
        value_set_text(columns, REVISION_COLUMN, one->run.revision);
    const json_t *sitting = value_get(job->sittings, one->run.sitting.hex);
    value_set_text(columns, "sitting", one->run.sitting.hex);
    value_set_text(columns, "file",
                   text_or(job->file, value_get_text(value_get(sitting, "settings"), "file")));
    EACH_MEMBER (name, value, value_get(value_get(job->list->tools, one->tool), "defaults"))
        if (!value_get(columns, name) && observation_has_figures(one))
            value_set(columns, name, value_share(value));
    return columns;
}

static void observation_free(observation *one)
{
    run_free(&one->run);
    json_decref(one->columns);
    json_decref(one->labels);
    json_decref(one->take);
}

static void add_record(const loader *job, const run *whole, const json_t *record,
                       const json_t *source)
{
    run part = *whole;
    AUTO_JSON json_t *records = json_pack("[o]", value_copy_map(record)),
                     *sources = json_pack("[o]", value_copy_map(source));
    part.records = records;
    part.sources = sources;
    observation one = {run_copy(&part), .labels = value_copy_map(value_get(record, "labels")),
                       .take = json_incref(take_of(job, whole)), .db = job->db};
    one.tool = text_or(value_get_text(source, "tool"), text_or(one.run.tool, ""));
    one.columns = columns_of(job, &one, source);
    AUTO_JSON json_t *both = job->filter->only ? value_copy_map(one.columns) : NULL;
    json_object_update(both, one.labels);
    if (selection_matches(job->filter->only, both, NULL))
        APPEND(job->list->items, job->list->count, one);
    else
        observation_free(&one);
}

static bool is_wanted(const loader *job, const run *one)
{
    const char *name = value_get_text(value_get(job->sittings, one->sitting.hex), "name");
    bool repeated = !job->filter->repeats && value_get(job->list->seen, one->id.hex);
    return series_counts(one) && !repeated && take_of(job, one) &&
           (!job->filter->name || text_equal(name, job->filter->name));
}

void observations_load(observations *list, store *db, const char *file,
                       const observation_filter *filter)
{
    if (!list->tools)
        *list = (observations){.tools = json_object(), .seen = json_object()};
    AUTO_JSON json_t *tools = store_tools(db), *takes = json_object(), *rows = store_sittings(db),
                     *sittings = json_object();
    json_object_update(list->tools, tools);
    EACH_ITEM (row, rows)
        value_set(sittings, text_or(value_get_text(row, "id"), ""), value_share(row));
    loader job = {list, db, file, filter, takes, sittings};
    CLEANUP(run_list_free) run_list runs = store_runs_of_revisions(db, filter->revisions);
    for (size_t i = 0; i < runs.count; i++) {
        const run *one = &runs.items[i];
        if (!is_wanted(&job, one))
            continue;
        value_set(list->seen, one->id.hex, json_true());
        if (!json_array_size(one->records))
            add_record(&job, one, NULL, NULL);
        EACH_ITEM (record, one->records)
            add_record(&job, one, record, json_array_get(one->sources, record_index));
    }
}

void observations_free(observations *list)
{
    for (size_t i = 0; i < list->count; i++)
        observation_free(&list->items[i]);
    free(list->items);
    json_decref(list->tools);
    json_decref(list->seen);
    *list = (observations){0};
}

bool observation_has_figures(const observation *one)
{
    return json_object_size(value_get(json_array_get(one->run.records, 0), "metrics")) > 0;
}

bool observation_is_own(const observation *one)
{
    return !text_equal(value_get_text(one->take, "kind"), "import");
}

char *observation_value(const observation *one, const char *name)
{
    const json_t *value =
        value_get(value_get(one->columns, name) ? one->columns : one->labels, name);
    return value ? value_show(value) : NULL;
}
