/* bfw report */
#include "report/report.h"
#include "base/notice.h"
#include "bundle/bundle.h"
#include "cli/bundling.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/job.h"
#include "plan/selection.h"
#include "store/sittings.h"

#include <math.h>

static bool is_judged(const arguments *given)
{
    return value_get(given, "exit-code") || value_get(given, "gate");
}

static json_t *keys_of(const json_t *definitions, bool in_order)
{
    json_t *keys = json_object();
    EACH_ITEM (definition, definitions)
        value_set(keys, text_or(value_get_text(definition, "key"), ""),
                  json_integer(in_order ? (json_int_t)definition_index : 0));
    return keys;
}

/* The first of `names` under which the two maps differ, or NULL. */
static const char *first_changed(const json_t *a, const json_t *b, const char *const *names)
{
    while (*names && value_equal(value_get(a, *names), value_get(b, *names)))
        names++;
    return *names;
}

/* A search is reported as it ran. Returns what the configuration has changed since, or NULL. */
static const char *changed_since(const json_t *search, const json_t *together, const plan *now,
                                 store *db)
{
    bool bisects = sitting_kind_of(search) == SITTING_BISECT;
    AUTO_JSON json_t *as_run = store_config(db, value_get_text(search, "id")),
                     *before = store_plan(db, value_get_text(search, "plan")),
                     *present = plan_definitions(now), *searched = keys_of(before, bisects),
                     *wanted = keys_of(present, bisects), *rules = plan_report_settings(now),
                     *findings = bisects ? NULL : store_findings_of_plan(db, together, search);
    /* The cases of a --range are in no configuration. */
    if (!value_get(as_run, "range") && !json_equal(searched, wanted))
        return "other cases";
    if (first_changed(json_array_get(before, 0), json_array_get(present, 0),
                      (const char *[]){"metric", "labels", NULL}))
        return "another metric or other labels";
    if (first_changed(value_get(search, "settings"), rules,
                      (const char *[]){"axis", "margin", "alpha", NULL}))
        return "another axis, margin or confidence";
    EACH_MEMBER (slot, row, findings) {
        const json_t *finding = value_get(row, "finding");
        if (!value_equal(value_get(finding, "limits"), now->settings.compare.limits) ||
            !value_equal(value_get(finding, "aims"), now->settings.compare.aims))
            return "other limits or aims";
    }
    return NULL;
}

/* The hosts that measured the campaign by themselves, and not as its shards. */
static json_t *other_hosts(const json_t *sittings, const json_t *around, const json_t *together,
                           bool of_inputs)
{
    json_t *hosts = json_array();
    EACH_ITEM (one, sittings)
        if (sitting_kind_of(one) == SITTING_RUN &&
            !value_get(together, value_get_text(one, "id")) &&
            value_equal(value_get(one, "name"), value_get(around, "name")) &&
            (of_inputs || !value_equal(value_get(one, "host"), value_get(around, "host"))))
            value_push_once(hosts, value_share(value_get(one, "host")));
    return hosts;
}

static json_t *notes_for(const job *wanted, const arguments *given, const json_t *around,
                         const json_t *together, store *db)
{
    json_t *notes = json_array();
    if (value_get(given, "sitting") || value_get(given, "name"))
        value_push(notes, value_text("--sitting and --name have no effect with -c, so these are "
                                     "the configuration's newest results"));
    const char *changed = sitting_kind_of(around) == SITTING_RUN
                              ? NULL
                              : changed_since(around, together, &wanted->plan, db);
    if (changed)
        value_push(notes, value_format("the stored search had %s than the configuration has now; "
                                       "`bfw %s` searches again",
                                       changed, value_get_text(around, "kind")));
    /* A report that the user chose may go to a file, or have no place for notes. */
    EACH_ITEM (note, wanted->has_default_report ? NULL : notes)
        notice(NOTICE_WARNING, "%s", json_string_value(note));
    if (value_get(given, "gate"))
        value_push(notes, value_text("this gate judges stored runs, whether or not their engine "
                                     "has changed since; `bfw run` checks that"));
    return notes;
}

/* The configuration's cases and reports, with whatever the store has for them. */
static int report_configured(const arguments *given, const json_t *inputs)
{
    failure why;
    AUTO_JOB job wanted;
    if (!job_read(&wanted, given, SITTING_RUN, &why))
        return command_fail(EXIT_USAGE, &why);
    AUTO_STORE store *db = json_array_size(inputs) ? inputs_read(inputs, given, &why)
                                                   : store_open_reader(wanted.store_path, &why);
    if (!db)
        return command_fail(EXIT_USAGE, &why);
    AUTO_JSON json_t *sittings = store_sittings(db), *around = NULL;
    EACH_ITEM (one, sittings)
        if (!around && text_equal(value_get_text(one, "name"), wanted.plan.settings.name) &&
            sitting_kind_of(one) != SITTING_IMPORT)
            around = value_copy_map(one);
    if (!around)
        around = json_pack("{s:s, s:s}", "name", wanted.plan.settings.name, "kind", "run");
    AUTO_JSON json_t *together = sittings_together(sittings, around);
    if (sitting_kind_of(around) == SITTING_RUN) {
        value_set(around, "definitions", plan_definitions(&wanted.plan));
        json_t *configured = plan_report_settings(&wanted.plan);
        bool of_inputs = json_array_size(inputs) > 1;
        value_set(configured, "other_hosts", other_hosts(sittings, around, together, of_inputs));
        value_set(configured, "of_inputs", json_boolean(of_inputs));
        const measure_settings *measure = &wanted.plan.settings.measure;
        if (!(measure->budget_s > 0))
            value_set(configured, "wanted_rounds", json_integer((json_int_t)measure->rounds));
        value_set(around, "settings", configured);
    }
    AUTO_JSON json_t *notes = notes_for(&wanted, given, around, together, db);
    return job_report(&wanted, given, db, around, notes, is_judged(given));
}

static bool narrow(const campaign_list *campaigns, const json_t *words, failure *why)
{
    AUTO_JSON json_t *only = selection_parse(words, why), *all_axes = json_array();
    for (size_t c = 0; c < campaigns->count; c++)
        for (size_t i = 0; i < campaigns->items[c].count; i++) {
            stored_case *stored = &campaigns->items[c].cases[i];
            const json_t *axes = value_get(stored->definition, "axes");
            const char *spared = value_get_flag(stored->definition, "baseline")
                                     ? value_get_text(campaigns->items[c].settings, "axis")
                                     : NULL;
            value_push(all_axes, value_share(axes));
            stored->hidden = !selection_matches(only, axes, spared);
        }
    return only && selection_check(only, all_axes, why);
}

/* Inputs that measured the same cases look like one campaign, of which only the newest shows. */
static void note_replaced_sittings(result_set *results, const campaign_list *campaigns, store *db)
{
    AUTO_JSON json_t *history = store_history(db), *unshown = json_object();
    EACH_ITEM (row, history)
        if (sitting_kind_of(row) == SITTING_RUN && value_get_integer(row, "runs"))
            value_set(unshown, value_get_text(row, "id"), NULL);
    EACH_OF (const campaign, loaded, campaigns->items, campaigns->count)
        EACH_OF (const stored_case, stored, loaded->cases, loaded->count)
            EACH_RUN (one, stored->runs)
                json_object_del(unshown, one->sitting.hex);
    size_t count = json_object_size(unshown);
    if (count)
        results_note(
            results,
            "only the newest results of each name count, which leaves out %zu sitting%s of "
            "these inputs; `bfw compare --by file` sets two inputs against each other",
            count, text_plural(count));
}

int command_report(const arguments *given)
{
    failure why;
    AUTO_JSON json_t *inputs = inputs_named(given, true);
    if (value_get(given, "config"))
        return report_configured(given, inputs);
    CLEANUP(outputs_free) outputs reports = {0};
    const char *bundle = value_get_text(given, "bundle");
    double gate_margin;
    if (value_get(given, "set") || value_get(given, "shard")) {
        failure_set(&why, "%s a configuration, so it needs -c",
                    value_get(given, "set") ? "--set changes" : "--shard splits");
        return command_fail(EXIT_USAGE, &why);
    }
    if (!options_percent(given, "gate", &gate_margin, &why) ||
        !publish_choose(&reports, given, "table", &why) ||
        !outputs_spare(&reports, inputs_store_path(given), "the store", &why) ||
        (bundle && !bundle_check_path(bundle, &why)))
        return command_fail(EXIT_USAGE, &why);
    EACH_ITEM (name, inputs)
        if (!outputs_spare(&reports, json_string_value(name), "an input", &why))
            return command_fail(EXIT_USAGE, &why);
    AUTO_JSON json_t *unread = json_array();
    AUTO_STORE store *db = inputs_read_some(inputs, given, unread, &why);
    CLEANUP(campaign_list_free) campaign_list campaigns = {.unread = unread};
    campaign_query query = {value_get_text(given, "name"), value_get_text(given, "sitting")};
    if (!db || !campaign_load(&campaigns, db, &query, &why) ||
        !narrow(&campaigns, value_get(given, "only"), &why))
        return command_fail(EXIT_USAGE, &why);
    if (!campaigns.count) {
        failure_set(&why, "there are no results yet");
        return command_fail(EXIT_WRONG_RESULTS, &why);
    }
    if (!isnan(gate_margin))
        inputs_add_partly_read(unread);
    AUTO_RESULTS result_set *results = report_make(&campaigns, gate_margin);
    if (json_array_size(inputs) > 1 && !query.name && !query.sitting)
        note_replaced_sittings(results, &campaigns, db);
    int written = publish_results(&reports, results);
    if (bundle && !bundling_write(bundle, db, query.name, value_get_text(given, "label"), &why))
        return command_fail(EXIT_WRONG_RESULTS, &why);
    int code = written || !is_judged(given)
                   ? written
                   : publish_exit_code(results, value_get(given, "exit-code") != NULL);
    return !code && json_array_size(unread) ? EXIT_WRONG_RESULTS : code;
}
