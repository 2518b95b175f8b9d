#include "compare/observations.h"

#include "base/status.h"
#include "judge/series.h"
#include "plan/selection.h"
#include "store/foreign.h"
#include "store/sittings.h"

/* Where runs come from. */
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

static void add_record(const loader *job, const run *whole, json_t *take, const json_t *record,
                       const json_t *source)
{
    run part = *whole;
    AUTO_JSON json_t *records = json_pack("[o]", value_copy_map(record)),
                     *sources = json_pack("[o]", value_copy_map(source));
    part.records = records;
    part.sources = sources;
    observation one = {run_copy(&part), .labels = value_copy_map(value_get(record, "labels")),
                       .take = json_incref(take), .db = job->db};
    one.tool = text_or(value_get_text(source, "tool"), text_or(one.run.tool, ""));
    one.columns = columns_of(job, &one, source);
    APPEND(job->list->items, job->list->count, one);
}

static void add_run(const loader *job, const run *one, json_t *take, const char *name)
{
    const observation_filter *filter = job->filter;
    bool repeated = !filter->repeats && value_get(job->list->seen, one->id.hex);
    if (!series_counts(one) || repeated || !take ||
        (filter->name && !text_equal(name, filter->name)))
        return;
    value_set(job->list->seen, one->id.hex, json_true());
    if (!json_array_size(one->records))
        add_record(job, one, take, NULL, NULL);
    EACH_ITEM (record, one->records)
        add_record(job, one, take, record, json_array_get(one->sources, record_index));
}

static void add_tools(observations *list, const json_t *tools)
{
    if (!list->tools)
        *list = (observations){.tools = json_object(), .seen = json_object()};
    json_object_update(list->tools, (json_t *)tools);
}

void observations_load(observations *list, store *db, const char *file,
                       const observation_filter *filter)
{
    AUTO_JSON json_t *tools = store_tools(db), *takes = json_object(), *rows = store_sittings(db),
                     *sittings = json_object();
    add_tools(list, tools);
    EACH_ITEM (row, rows)
        value_set(sittings, text_or(value_get_text(row, "id"), ""), value_share(row));
    loader job = {list, db, file, filter, takes, sittings};
    CLEANUP(run_list_free) run_list runs = store_runs_of_revisions(db, filter->revisions);
    for (const run *one = runs.items; one && one < runs.items + runs.count; one++)
        add_run(&job, one, take_of(&job, one),
                value_get_text(value_get(sittings, one->sitting.hex), "name"));
}

observation_feed observations_feed(observations *list, const json_t *tools, const char *file,
                                   const observation_filter *filter)
{
    add_tools(list, tools);
    return (observation_feed){list,          file,         filter, identifier_random(),
                              json_object(), json_object()};
}

bool observations_add(void *user, json_t *record)
{
    observation_feed *feed = user;
    AUTO_FOREIGN foreign_run one = foreign_run_of(record, feed->list->tools);
    if (feed->filter->revisions && !value_has_text(feed->filter->revisions, one.run.revision))
        return true;
    int64_t occurrence = value_get_integer(feed->occurrences, one.run.id.hex) + 1;
    value_set(feed->occurrences, one.run.id.hex, json_integer(occurrence));
    foreign_number(&one, occurrence);
    one.run.sitting = feed->sitting;
    const char *id = one.run.take.hex;
    if (!value_get(feed->takes, id))
        value_set(
            feed->takes, id,
            json_pack("{s:s, s:s, s:O}", "id", id, "kind", "import", "definition", one.definition));
    add_run(&(loader){feed->list, NULL, feed->file, feed->filter}, &one.run,
            value_get(feed->takes, id), FOREIGN_NAME);
    return true;
}

void observation_feed_free(observation_feed *feed)
{
    json_decref(feed->occurrences);
    json_decref(feed->takes);
}

bool observations_narrow(observations *list, const json_t *only, failure *why)
{
    if (!json_object_size(only) || !list->count)
        return true;
    AUTO_JSON json_t *all_axes = json_array();
    size_t kept = 0;
    for (observation *one = list->items; one < list->items + list->count; one++) {
        json_t *axes = value_copy_map(one->columns);
        json_object_update(axes, one->labels);
        value_push(all_axes, axes);
        if (selection_matches(only, axes, NULL))
            list->items[kept++] = *one;
        else
            observation_free(one);
    }
    list->count = kept;
    return kept || selection_check(only, all_axes, why);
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
