#include "plan/plan.h"

#include "base/notice.h"
#include "base/secrets.h"
#include "base/units.h"
#include "base/words.h"
#include "host/catalog.h"
#include "plan/groups.h"
#include "plan/idle_axes.h"
#include "plan/overrides.h"
#include "plan/range.h"
#include "plan/references.h"
#include "plan/skip.h"

/* Expands a setting of one case for showing and matching. */
static json_t *expand_shown(const json_t *value, const json_t *variables, failure *why)
{
    AUTO_JSON json_t *expanded = references_expand(value, variables, why);
    AUTO_JSON json_t *filled = references_fill_host(expanded), *shown = references_show(filled);
    return expanded ? secrets_mask_value(shown) : NULL;
}

static bool add_case(void *user, const json_t *point, const json_t *layers, failure *why)
{
    plan *out = user;
    bench_case *added = &out->cases[out->case_count++];
    added->selected = true;
    added->point = value_share(point);
    AUTO_JSON json_t *variables = layers_variables(&out->matrix, point, layers);
    if (!layers_resolve(&added->recipe, &out->matrix, layers, variables, why))
        return false;
    /* A baseline that ignores an axis still belongs to one value of it, whichever others are there.
     */
    AUTO_JSON json_t *unread = layers_unread_axes(&out->matrix, point, layers, variables);
    json_object_del(unread, text_or(out->settings.compare.axis, ""));
    identifier *keys[] = {&added->recipe.key, &added->recipe.portable_key};
    for (size_t i = 0; i < LENGTH(keys) && json_object_size(unread); i++) {
        AUTO_JSON json_t *both = json_pack("[sO]", keys[i]->hex, unread);
        *keys[i] = identifier_of_value(both);
    }
    added->axes = expand_shown(point, variables, why);
    if (!added->axes)
        return config_refuse(&out->file, "matrix", NULL, why, "%s", why->text);
    const json_t *labels = value_get(value_get(out->file.tree, "compare"), "labels");
    if (labels && !(added->labels = expand_shown(labels, variables, why)))
        return config_refuse(&out->file, "compare", "labels", why, "%s", why->text);
    if (!skip_find_reason(&out->file, added->axes, variables, &added->skip_reason,
                          &added->skipped_anywhere, why))
        return false;
    AUTO_JSON json_t *marked =
        added->skipped_anywhere ? references_expand(point, variables, why) : NULL;
    added->skipped_anywhere &= !references_mention(marked, "host.");
    return true;
}

/* Asks the runner whether the parameters make sense. */
static bool check_recipe(const plan *out, recipe *checked, const json_t *axes, json_t *warned,
                         failure *why)
{
    AUTO_JSON json_t *places =
        json_pack("{s:o}", "config_dir", value_text(out->settings.config_dir));
    AUTO_JSON json_t *filled = references_fill(checked->params, places),
                     *params = references_show(filled);
    AUTO_JSON json_t *context = json_pack("{s:O}", "axes", axes);
    AUTO_REPLY hook_reply reply =
        plugin_call(checked->runner, &(hook_call){HOOK_CHECK, params, context});
    EACH_ITEM (warning, reply.warnings)
        if (!value_has_text(warned, json_string_value(warning))) {
            notice(NOTICE_WARNING, "%s", json_string_value(warning));
            value_push(warned, value_share(warning));
        }
    checked->metrics = json_incref(reply.answer.metrics);
    return reply.status == BFW_OK || reply.status == BFW_SKIPPED ||
           recipe_refuse(checked, &out->file, reply.answer.refused, reply.reason, why);
}

static const json_t *runners_metric(const bench_case *planned, const char *name)
{
    return name ? plugin_metric(planned->recipe.runner, planned->recipe.metrics, name) : NULL;
}

const json_t *plan_metric(const plan *whole, const bench_case *planned, const char *name)
{
    const json_t *own = runners_metric(planned, name);
    return own || !name ? own : probe_list_metric(&whole->probes, name);
}

bool plan_judges_a_probe(const plan *whole, const bench_case *planned)
{
    bool found = planned->metric && !runners_metric(planned, planned->metric);
    EACH_MEMBER (name, limit, whole->settings.compare.limits)
        found |= !runners_metric(planned, name);
    EACH_ITEM (name, whole->settings.compare.aims)
        found |= !runners_metric(planned, json_string_value(name));
    return found;
}

static bool choose_metric(const plan *out, bench_case *member, failure *why)
{
    const recipe *own = &member->recipe;
    const char *wanted = out->settings.compare.metric;
    AUTO_JSON json_t *names = json_array();
    plugin_add_metric_names(own->runner, own->metrics, names);
    member->metric = text_copy(text_or(wanted, value_text_at(names, 0)));
    if (member->skip_reason || (!wanted && !member->variant))
        return true;
    const json_t *metric = plan_metric(out, member, member->metric);
    if (!metric) {
        probe_list_add_names(&out->probes, names);
        return words_unknown(why, config_place(&out->file, "compare.metric"), "metric",
                             text_or(wanted, ""), names);
    }
    return value_get(metric, "better") ||
           config_refuse(
               &out->file, "compare", "metric", why,
               "\"%s\" is neither better when higher nor when lower, so it cannot be compared",
               member->metric);
}

static bool add_setups(plan *out, case_group *group, json_t *warned, failure *why)
{
    const bench_case *leader = &out->cases[group->leader];
    EACH_ITEM (overlay, value_get(out->file.tree, "setup")) {
        AUTO_FREE char *path = text_format("setup.%zu", overlay_index);
        if (!json_is_object(overlay))
            return config_refuse(&out->file, path, NULL, why,
                                 "a setup is an overlay in { }, such as { args = \"--prepare\"; }");
        AUTO_JSON json_t *layers = json_copy(leader->recipe.layers);
        value_push(layers, matrix_layer(path, overlay, true));
        AUTO_JSON json_t *variables = layers_variables(&out->matrix, leader->point, layers);
        APPEND(group->setups, group->setup_count, (recipe){0});
        recipe *setup = &group->setups[group->setup_count - 1];
        if (!layers_resolve(setup, &out->matrix, layers, variables, why) ||
            (!leader->skip_reason && !check_recipe(out, setup, leader->axes, warned, why)))
            return false;
    }
    return true;
}

bool plan_metrics_agree(const json_t *a, const json_t *b)
{
    return units_agree(value_get_text(a, "unit"), value_get_text(b, "unit")) &&
           text_equal(value_get_text(a, "better"), value_get_text(b, "better"));
}

char *plan_describe_metric(const char *name, const json_t *metric)
{
    const char *unit = text_or(value_get_text(metric, "unit"), "");
    return text_format("%s (%s%s%s is better)", name, unit, *unit ? ", " : "",
                       text_or(value_get_text(metric, "better"), "neither end"));
}

/* Variants with different first metrics would never meet in a comparison. */
static bool check_shared_metric(const plan *out, const case_group *group, failure *why)
{
    const bench_case *leader = &out->cases[group->leader];
    for (size_t i = 0; i < group->count && !leader->skip_reason; i++) {
        const bench_case *member = &out->cases[group->members[i]];
        if (member->skip_reason)
            continue;
        if (!text_equal(member->metric, leader->metric))
            return config_refuse(&out->file, "compare", NULL, why,
                                 "\"%s\" measures %s but \"%s\" measures %s; set compare.metric",
                                 leader->variant, leader->metric, member->variant, member->metric);
        const json_t *a = plan_metric(out, leader, leader->metric),
                     *b = plan_metric(out, member, member->metric);
        if (plan_metrics_agree(a, b))
            continue;
        AUTO_FREE char *of_leader = plan_describe_metric(leader->metric, a),
                       *of_member = plan_describe_metric(member->metric, b);
        return config_refuse(&out->file, "compare", NULL, why,
                             "\"%s\" measures %s but \"%s\" measures %s; bfw converts no units, so "
                             "have both print the same",
                             leader->variant, of_leader, member->variant, of_member);
    }
    return true;
}

static bool check_cases(plan *out, failure *why)
{
    AUTO_JSON json_t *warned = json_array();
    for (bench_case *member = out->cases; member < out->cases + out->case_count; member++)
        if ((!member->skip_reason &&
             !check_recipe(out, &member->recipe, member->axes, warned, why)) ||
            !choose_metric(out, member, why))
            return false;
    for (case_group *group = out->groups; group < out->groups + out->group_count; group++)
        if (!check_shared_metric(out, group, why) || !add_setups(out, group, warned, why))
            return false;
    idle_axes_warn(out);
    return true;
}

static bool read_settings(plan *out, const plan_request *request, failure *why)
{
    if (!(request->text ? config_parse(&out->file, request->path, request->text, why)
                        : config_load(&out->file, request->path, why)))
        return false;
    references_learn_secrets(out->file.tree);
    EACH_ITEM (assignment, request->sets)
        if (!overrides_apply(&out->file, json_string_value(assignment), why))
            return false;
    references_learn_secrets(out->file.tree);
    references_learn_secrets(out->file.overlay);
    if (!settings_read(&out->settings, &out->file, why))
        return false;
    EACH_ITEM (directory, value_get(out->settings.checked, "plugin_dirs"))
        if (!catalog_add_directory(text_or(json_string_value(directory), ""), why))
            return config_refuse(&out->file, "plugin_dirs", NULL, why, "%s", why->text);
    return probe_list_read(&out->probes, out->settings.measure.probes, &out->file, why) &&
           (!request->range || range_apply(out, request->range, why));
}

bool plan_make(plan *out, const plan_request *request, failure *why)
{
    *out = (plan){.sets = value_share(request->sets), .range = request->range};
    if (!read_settings(out, request, why) || !matrix_read(&out->matrix, &out->file, why) ||
        !skip_check_rules(&out->matrix, why))
        return false;
    out->cases = NEW(bench_case, out->matrix.size);
    if (!matrix_walk(&out->matrix, add_case, out, why) ||
        !groups_form(out, request->from_first || request->range, why) || !check_cases(out, why))
        return false;
    groups_separate_twins(out);
    return true;
}

void plan_free(plan *whole)
{
    for (size_t i = 0; i < whole->case_count; i++) {
        bench_case *member = &whole->cases[i];
        recipe_free(&member->recipe);
        json_decref(member->axes);
        json_decref(member->labels);
        json_decref(member->point);
        free(member->metric);
        free(member->skip_reason);
        free(member->variant);
    }
    for (size_t i = 0; i < whole->group_count; i++) {
        for (size_t setup = 0; setup < whole->groups[i].setup_count; setup++)
            recipe_free(&whole->groups[i].setups[setup]);
        free(whole->groups[i].setups);
        free(whole->groups[i].members);
    }
    free(whole->cases);
    free(whole->groups);
    json_decref(whole->sets);
    json_decref(whole->commit_titles);
    probe_list_free(&whole->probes);
    matrix_free(&whole->matrix);
    settings_free(&whole->settings);
    config_free(&whole->file);
}

static json_t *case_definition(const plan *whole, size_t index)
{
    const bench_case *member = &whole->cases[index];
    return json_pack("{s:s, s:O, s:s, s:I, s:o, s:b, s:o, s:o}", "runner",
                     plugin_name(member->recipe.runner), "axes", member->axes, "key",
                     member->recipe.portable_key.hex, "group", (json_int_t)member->group, "variant",
                     value_text(member->variant), "baseline", member->baseline, "metric",
                     value_text(member->metric), "labels", value_share(member->labels));
}

json_t *plan_definitions(const plan *whole)
{
    json_t *definitions = json_array();
    for (size_t i = 0; i < whole->case_count; i++)
        value_push(definitions, case_definition(whole, i));
    return definitions;
}

json_t *plan_report_settings(const plan *whole)
{
    const compare_settings *compare = &whole->settings.compare;
    const measure_settings *measure = &whole->settings.measure;
    json_t *reported =
        json_pack("{s:o, s:f, s:f, s:b, s:b, s:I}", "axis", value_text(compare->axis), "margin",
                  compare->margin, "alpha", compare->alpha, "automatic", !measure->rounds, "budget",
                  measure->budget_s > 0, "most_rounds",
                  (json_int_t)(measure->rounds ? measure->rounds : measure->max_rounds));
    if (measure->precision > 0)
        value_set(reported, "precision", json_real(measure->precision));
    return reported;
}

char *plan_case_title(const plan *whole, size_t index)
{
    /* What all cases share would only push what varies off a narrow window. */
    AUTO_JSON json_t *axes = value_copy_map(whole->cases[index].axes);
    EACH_ITEM (axis, json_array_size(whole->matrix.groups) == 1 && whole->case_count > 1
                         ? value_get(json_array_get(whole->matrix.groups, 0), "axes")
                         : NULL)
        if (json_array_size(value_get(axis, "values")) == 1)
            json_object_del(axes, value_get_text(axis, "name"));
    return json_object_size(axes) ? value_show_pairs(axes) : text_copy(whole->settings.name);
}
