#include "cli/job.h"

#include "base/files.h"
#include "base/words.h"
#include "bundle/bundle.h"
#include "cli/bundling.h"
#include "cli/display.h"
#include "plan/selection.h"
#include "report/report.h"
#include "system/installation.h"
#include "system/interrupt.h"
#include "system/snapshot.h"

#include <math.h>

#define EXAMPLES "share/bfw/examples"

char *job_find_example(const char *name)
{
    AUTO_FREE char *relative =
        text_format(EXAMPLES "/%s%s", name, text_ends(name, ".cfg") ? "" : ".cfg");
    AUTO_FREE char *path = installation_path(relative);
    return !strchr(name, '/') && path_is_file(path) ? text_copy(path) : NULL;
}

json_t *job_example_names(void)
{
    AUTO_FREE char *directory = installation_path(EXAMPLES);
    AUTO_JSON json_t *files = files_list(directory);
    json_t *names = json_array();
    EACH_ITEM (file, files)
        if (text_ends(json_string_value(file), ".cfg"))
            value_push(names, value_format("%.*s", (int)(json_string_length(file) - strlen(".cfg")),
                                           json_string_value(file)));
    return names;
}

static char *find_config(const char *name, failure *why)
{
    if (!name) {
        failure_set(why, "name a configuration with -c FILE; `bfw init` writes one");
        return NULL;
    }
    bool is_file = path_exists(name) && !path_is_directory(name);
    /* What `bfw init NAME` wrote, and the user edited, comes before the shipped example. */
    AUTO_FREE char *own = text_format("%s.cfg", name);
    if (!is_file && path_is_file(own)) {
        notice(NOTICE_INFO, "reading %s", own);
        return text_copy(own);
    }
    char *example = is_file ? NULL : job_find_example(name);
    if (example || path_exists(name) || strchr(name, '/'))
        return example ? example : text_copy(name);
    AUTO_JSON json_t *names = job_example_names();
    AUTO_FREE char *hint = words_suggest(name, names);
    failure_set(why, "%s is no file here, and no shipped example%s", name, hint);
    return NULL;
}

static bool read_options(job *out, const arguments *given, sitting_kind kind, failure *why)
{
    sitting_options *chosen = &out->options;
    *chosen = (sitting_options){kind, value_get_flag(given, "fresh"),
                                value_get_flag(given, "retry"), value_get_flag(given, "keep-stale"),
                                value_get_flag(given, "any-machine")};
    chosen->shared = chosen->any_machine || value_get(given, "shard");
    chosen->race = value_get_flag(given, "race");
    AUTO_FREE char *over = words_join(value_get(given, "over"), ",");
    chosen->over = out->over = *over ? words_split(over, ",") : NULL;
    const char *as_of = value_get_text(given, "as-of");
    double seconds = 0;
    if (as_of && (!text_to_number(as_of, &seconds) || seconds <= 0 || seconds > 9e12))
        return FAIL(why, "--as-of %s: expected seconds since 1970, as `date +%%s` prints", as_of);
    chosen->as_of = (int64_t)(seconds * 1e6);
    if (!options_percent(given, "gate", &chosen->gate_margin, why))
        return false;
    return isnan(chosen->gate_margin) || out->plan.settings.compare.axis ||
           FAIL(why, "--gate needs a comparison, and %s has no compare.axis", out->plan.file.path);
}

static bool check_outputs(job *out, const arguments *given, failure *why)
{
    const settings *configured = &out->plan.settings;
    bool partial = value_get(given, "shard") != NULL;
    out->store_path = text_or(value_get_text(given, "store"), configured->store);
    out->bundle_path =
        text_or(value_get_text(given, "bundle"), partial ? NULL : configured->bundle);
    if (!value_get(given, "reporter") &&
        !outputs_add_configured(&out->reports, &out->plan, !partial, why))
        return false;
    out->has_default_report = !out->reports.count && !value_get(given, "reporter");
    if (!publish_choose(&out->reports, given, "table", why) ||
        !outputs_spare(&out->reports, out->store_path, "the store", why) ||
        !outputs_spare(&out->reports, out->plan.file.path, "the configuration", why) ||
        !outputs_spare(&out->reports, out->bundle_path, "the bundle", why) ||
        (out->bundle_path && !bundle_check_path(out->bundle_path, why)))
        return false;
    snapshot_ignore(out->store_path);
    snapshot_ignore(out->plan.file.path);
    for (size_t i = 0; i < out->reports.count; i++)
        if (out->reports.items[i].path)
            snapshot_ignore(out->reports.items[i].path);
    return true;
}

bool job_read(job *out, const arguments *given, sitting_kind kind, failure *why)
{
    *out = (job){0};
    AUTO_FREE char *path = find_config(value_get_text(given, "config"), why);
    return path && job_read_text(out, given, kind, path, NULL, why);
}

bool job_read_text(job *out, const arguments *given, sitting_kind kind, const char *name,
                   const char *text, failure *why)
{
    *out = (job){0};
    AUTO_JSON json_t *only = selection_parse(value_get(given, "only"), why);
    const char *shard = value_get_text(given, "shard");
    plan_request request = {name, value_get(given, "set"), value_get_text(given, "range"),
                            kind == SITTING_BISECT, text};
    return only && plan_make(&out->plan, &request, why) &&
           selection_narrow(&out->plan, only, why) &&
           (!shard || selection_shard(&out->plan, shard, why)) &&
           read_options(out, given, kind, why) && check_outputs(out, given, why);
}

void job_free(job *wanted)
{
    outputs_free(&wanted->reports);
    json_decref(wanted->over);
    plan_free(&wanted->plan);
}

int job_publish(const job *wanted, const arguments *given, store *db, result_set *results)
{
    failure why;
    int code = publish_results(&wanted->reports, results);
    if (wanted->bundle_path && !interrupt_signal() &&
        !bundling_write(wanted->bundle_path, db, wanted->plan.settings.name,
                        value_get_text(given, "label"), &why))
        return command_fail(EXIT_WRONG_RESULTS, &why);
    return code;
}

int job_report(const job *wanted, const arguments *given, store *db, const json_t *around,
               const json_t *notes, bool judged)
{
    failure why;
    CLEANUP(campaign_list_free) campaign_list campaigns = {0};
    if (!campaign_load(&campaigns, db, &(campaign_query){.around = around}, &why))
        return command_fail(EXIT_WRONG_RESULTS, &why);
    for (size_t i = 0;
         campaigns.count && i < campaigns.items[0].count && i < wanted->plan.case_count; i++)
        campaigns.items[0].cases[i].hidden = !wanted->plan.cases[i].selected;
    AUTO_RESULTS result_set *results = report_make(&campaigns, wanted->options.gate_margin);
    json_array_extend(results_list(results, "notes"), (json_t *)notes);
    results->told_notes = notes;
    if (!isnan(wanted->options.gate_margin) &&
        json_object_size(wanted->plan.settings.compare.limits))
        results_note(results,
                     "the gate does not check compare.limits, which only `bfw tune` reads");
    int written = job_publish(wanted, given, db, results),
        code = publish_exit_code(results, value_get(given, "exit-code") != NULL);
    return !judged || !code || (written && code == EXIT_GATE_OPEN) ? written : code;
}
