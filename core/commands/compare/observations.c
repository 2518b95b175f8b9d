#include "compare/observations.h"

#include "base/status.h"
#include "compare/standing.h"
#include "judge/series.h"
#include "plan/selection.h"
#include "report/imported.h"
#include "store/sittings.h"

#include <math.h>

/* Where runs come from. */
typedef struct loader {
    observations *list;
    store *db;
    const char *file;
    const observation_filter *filter;
    json_t *takes, *sittings;
    standing now;
} loader;

static const char *name_of(const loader *job, const run *one)
{
    return value_get_text(value_get(job->sittings, one->sitting.hex), "name");
}

static json_t *take_of(const loader *job, const run *one)
{
    if (!value_get(job->takes, one->take.hex)) {
        json_t *take = store_take(job->db, one->take.hex);
        AUTO_JSON json_t *machine = value_get(take, "machine")
                                        ? store_machine(job->db, value_get_text(take, "machine"))
                                        : NULL;
        if (take) {
            value_set(take, "host", value_share(value_get(machine, "host")));
            value_set(take, "hardware", value_share(value_get(machine, "summary")));
            standing_mark(&job->now, take, name_of(job, one));
        }
        value_set(job->takes, one->take.hex, take);
    }
    return value_get(job->takes, one->take.hex);
}

static const json_t *stated_settings(const observation *one)
{
    return observation_is_own(one) ? one->run.records.items[0].settings
                                   : value_get(value_get(one->take, "definition"), "params");
}

/* An axis or a setting of that name still tells rows apart. */
static void set_own_column(json_t *columns, const char *name, const char *value)
{
    if (value_get(columns, name)) {
        AUTO_FREE char *renamed = text_format("%s" NAMESAKE_SUFFIX, name);
        value_set(columns, renamed, value_share(value_get(columns, name)));
    }
    value_set_text(columns, name, value);
}

static json_t *columns_of(const loader *job, const observation *one)
{
    const json_t *definition = value_get(one->take, "definition");
    json_t *columns = value_copy_map(stated_settings(one));
    json_object_update_missing(columns, value_get(definition, "axes"));
    const char *axis = value_get_text(definition, "axis");
    if (axis && value_get(definition, "variant"))
        value_set(columns, axis, value_share(value_get(definition, "variant")));
    if (value_get(one->take, "host"))
        set_own_column(columns, "host", value_get_text(one->take, "host"));
    /* An axis of that name that is the build's ref says no more than the commit does. */
    const json_t *namesake = value_get(value_get(definition, "axes"), REVISION_COLUMN),
                 *ref = value_get(value_get(value_get(definition, "params"), "build"), "ref");
    if (one->run.revision && namesake && !json_equal(namesake, ref))
        set_own_column(columns, REVISION_COLUMN, one->run.revision);
    else if (one->run.revision)
        value_set_text(columns, REVISION_COLUMN, one->run.revision);
    set_own_column(columns, "sitting", one->run.sitting.hex);
    set_own_column(columns, "file",
                   text_or(job->file, value_get_text(value_get(one->sitting, "settings"), "file")));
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
    json_decref(one->sitting);
}

static void add_observation(const loader *job, const run *part, json_t *take, const char *metric)
{
    observation one = {run_copy(part), .labels = value_copy_map(part->records.items[0].labels),
                       .take = json_incref(take),
                       .sitting = json_incref(value_get(job->sittings, part->sitting.hex)),
                       .db = job->db};
    one.tool = text_or(one.run.records.items[0].tool, text_or(one.run.tool, ""));
    one.columns = columns_of(job, &one);
    if (metric) {
        one.metric = record_figure(one.run.records.items, metric)->metric;
        value_set_text(one.labels, "metric", metric);
    }
    APPEND(job->list->items, job->list->count, one);
}

static void add_record(const loader *job, const run *whole, json_t *take, const record *own)
{
    run part = *whole;
    part.records = (record_list){(record *)own, 1};
    const json_t *tool = value_get(job->list->tools, text_or(own->tool, whole->tool));
    AUTO_JSON json_t *metrics = json_array();
    EACH_ITEM (name, value_get_flag(tool, "compare_each") ? value_get(tool, "metrics") : NULL)
        if (record_figure(own, json_string_value(name)))
            value_push(metrics, value_share(name));
    EACH_ITEM (name, metrics)
        add_observation(job, &part, take, json_string_value(name));
    if (!json_array_size(metrics))
        add_observation(job, &part, take, NULL);
}

/* Whether cases, machines or stores are compared as they now stand, and no past results are asked
 * for. */
static bool wants_the_present(const loader *job, const run *one, const json_t *definition)
{
    const observation_filter *filter = job->filter;
    const char *revision = value_get_text(value_get(job->list->tools, one->tool), "revision");
    return (value_get(value_get(definition, "axes"), filter->by) ||
            text_equal(filter->by, "host") ||
            (text_equal(filter->by, "file") && !value_get(filter->only, revision))) &&
           !value_get(filter->only, "sitting") && !value_get(filter->only, REVISION_COLUMN);
}

static void add_run(const loader *job, const run *one, json_t *take)
{
    const observation_filter *filter = job->filter;
    bool repeated = !filter->repeats && value_get(job->list->seen, one->id.hex);
    bool named = !filter->name || text_equal(name_of(job, one), filter->name) ||
                 value_get_flag(take, "current");
    if (repeated || !take || !named)
        return;
    if (value_get_flag(take, "replaced") &&
        wants_the_present(job, one, value_get(take, "definition"))) {
        job->list->replaced += one->records.count > 0;
        return;
    }
    value_set(job->list->seen, one->id.hex, json_true());
    if (!one->records.count)
        add_record(job, one, take, &(record){0});
    EACH_RECORD (own, one->records)
        add_record(job, one, take, own);
}

/* A case that has no run to show, such as one whose program is missing, is still a side. */
static void add_without_runs(const loader *job, const campaign *loaded, const stored_case *stored)
{
    AUTO_JSON json_t *take =
        json_pack("{s:b, s:o}", "current", true, "definition", standing_definition(loaded, stored));
    const run *cause;
    run none = {.status = campaign_status(stored, &cause), .reason = stored->outcome.reason};
    add_record(job, &none, take, &(record){0});
}

/* What went wrong before the first measured run is in none of those. */
static void add_mishaps(const loader *job, const campaign *loaded, const stored_case *stored)
{
    bool shown = false;
    EACH_RUN (one, stored->runs) {
        bool mishap = one->role != ROLE_MEASURED && one->status != BFW_OK && !one->excluded;
        run bare = *one;
        bare.records = (record_list){0};
        if (mishap)
            add_run(job, &bare, take_of(job, one));
        shown |= mishap || series_counts(one);
    }
    if (!shown && value_get(value_get(stored->definition, "axes"), job->filter->by))
        add_without_runs(job, loaded, stored);
}

void observations_load(observations *list, store *db, const char *file,
                       const observation_filter *filter)
{
    AUTO_JSON json_t *tools = store_tools(db), *takes = json_object(), *rows = store_sittings(db),
                     *sittings = json_object();
    if (!list->tools)
        *list = (observations){.tools = json_object(), .seen = json_object()};
    json_object_update(list->tools, tools);
    EACH_ITEM (row, rows)
        value_set(sittings, text_or(value_get_text(row, "id"), ""), value_share(row));
    AUTO_JSON json_t *files = imported_files(sittings);
    EACH_MEMBER (id, row, sittings)
        value_set(row, "edition", value_share(value_get(files, id)));
    loader job = {list, db, file, filter, takes, sittings, standing_read(db, rows, filter->name)};
    CLEANUP(run_list_free) run_list runs = store_runs_of_revisions(db, filter->revisions);
    EACH_RUN (one, runs) {
        if (series_counts(one))
            add_run(&job, one, take_of(&job, one));
        list->excluded += one->excluded && !value_get_flag(take_of(&job, one), "replaced");
    }
    EACH_OF (const campaign, loaded, job.now.campaigns.items, job.now.campaigns.count)
        EACH_OF (const stored_case, stored, loaded->cases,
                 loaded->kind == SITTING_RUN ? loaded->count : 0)
            add_mishaps(&job, loaded, stored);
    standing_free(&job.now);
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
    bool all_seen = selection_check(only, all_axes, why);
    text_assign(&list->unseen, all_seen ? NULL : why->text);
    return kept || all_seen;
}

void observations_free(observations *list)
{
    free(list->unseen);
    EACH_OF (observation, one, list->items, list->count)
        observation_free(one);
    free(list->items);
    json_decref(list->tools);
    json_decref(list->seen);
}

bool observation_has_figures(const observation *one)
{
    return one->run.records.items[0].figure_count > 0;
}

bool observation_is_own(const observation *one)
{
    return !text_equal(value_get_text(one->take, "kind"), "import");
}

const json_t *observation_configuration(const observation *one)
{
    return value_get(value_get_flag(one->take, "current") ? value_get(one->take, "definition")
                                                          : one->sitting,
                     "name");
}

bool observation_states(const observation *one, const char *name)
{
    return value_get(stated_settings(one), name) != NULL;
}

const char *observation_metric(const observations *list, const observation *one)
{
    const record *own = one->run.records.items;
    const char *chosen =
        text_or(one->metric, value_get_text(value_get(one->take, "definition"), "metric"));
    if (record_figure(own, chosen))
        return chosen;
    EACH_ITEM (preferred, value_get(value_get(list->tools, one->tool), "metrics")) {
        const figure *found = record_figure(own, json_string_value(preferred));
        if (found && !isnan(found->value))
            return json_string_value(preferred);
    }
    /* Without the configured metric, a runner's further series (such as timings) say nothing. */
    return chosen || !own->figure_count ? NULL : own->figures[0].metric;
}

char *observation_value(const observation *one, const char *name)
{
    const json_t *value =
        value_get(value_get(one->columns, name) ? one->columns : one->labels, name);
    return value ? value_show(value) : NULL;
}
