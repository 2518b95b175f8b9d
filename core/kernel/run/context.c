#include "run/context.h"

#include "base/files.h"
#include "base/secrets.h"
#include "base/status.h"
#include "judge/series.h"
#include "plan/references.h"
#include "run/identity.h"
#include "system/build.h"
#include "system/cache.h"
#include "system/environment.h"
#include "system/machine.h"

char *context_work_directory(const sitting *in, size_t group)
{
    const bench_case *leader = &in->plan->cases[in->plan->groups[group].leader];
    /* The same setup makes other files in another project's directory. */
    AUTO_FREE char *project = in->plan->groups[group].setup_count ? path_absolute(".") : NULL;
    AUTO_FREE char *identity = text_format("%s %s%s", value_get_text(machine_facts(), "id"),
                                           leader->recipe.key.hex, text_or(project, ""));
    return cache_path("work", identifier_of_text(identity).hex);
}

static void make_map(case_state *state, const char *work)
{
    json_t *of_case = identity_passed_variables(state), *whole = environment_base();
    json_object_update(whole, of_case);
    /* As a shell would. Or make's $(PWD) is empty, and "$PWD/engine" leads bfw to no program. */
    AUTO_FREE char *directory = path_absolute(text_or(value_get_text(state->params, "cwd"), "."));
    value_set_text(whole, "PWD", directory);
    environment_apply(of_case, value_get(state->params, "env"));
    environment_apply(whole, value_get(state->params, "env"));
    state->environment = secrets_mask_variables(whole);
    state->context =
        json_pack("{s:O, s:b, s:o, s:o, s:o, s:{}}", "axes", state->planned->axes, "machine", true,
                  "env", whole, "case_env", of_case, "work", value_text(work), "derived");
}

void context_show_build(case_state *state)
{
    json_t *shown = value_copy_map(state->build);
    json_object_del(shown, "root");
    json_object_del(shown, "snapshot");
    json_object_del(shown, "tools");
    if (state->build)
        value_set(state->context, "build", shown);
    else
        json_decref(shown);
}

bool context_make(const sitting *in, case_state *state, failure *why)
{
    if (state->context)
        return true;
    AUTO_FREE char *work = context_work_directory(in, state->planned->group);
    AUTO_JSON json_t *places =
        json_pack("{s:o, s:o}", "config_dir", value_text(in->plan->settings.config_dir), "work",
                  value_text(work));
    if (value_get(state->recipe->params, "build")) {
        AUTO_JSON json_t *parameter =
            references_fill(value_get(state->recipe->params, "build"), places);
        AUTO_JSON json_t *inputs =
            references_fill(value_get(state->recipe->params, "inputs"), places);
        state->build = build_locate(parameter, inputs, why);
        if (!state->build)
            return false;
        value_set(places, "build.source", value_share(value_get(state->build, "source")));
        value_set(places, "build.dir", value_share(value_get(state->build, "dir")));
    }
    state->params = references_fill(state->recipe->params, places);
    make_map(state, work);
    context_show_build(state);
    return true;
}

case_state *context_baseline(const sitting *in, const case_state *state)
{
    bool asks = false;
    EACH_MEMBER (name, value, state->is_setup ? NULL : state->recipe->params)
        asks |= value_get_integer(value_get(plugin_schema(state->recipe->runner), name), "flags") &
                    BFW_WITH_BASELINE &&
                !json_is_false(value) && !json_is_null(value);
    size_t leader = in->plan->groups[state->planned->group].leader;
    if (!asks || (in->plan->cases[leader].baseline && !in->plan->cases[leader].skip_reason))
        return asks ? &in->cases[leader] : NULL;
    size_t first = 0;
    while (in->plan->cases[first].skip_reason && first < state->index)
        first++;
    return &in->cases[first];
}

void context_show_baseline(const sitting *in, case_state *state)
{
    const case_state *baseline = context_baseline(in, state);
    if (!baseline)
        return;
    value_set(state->context, "baseline",
              json_pack("{s:s, s:o, s:o, s:o, s:o, s:s, s:b, s:b}", "runner",
                        plugin_name(baseline->recipe->runner), "params",
                        value_share(baseline->params), "fingerprint",
                        value_share(baseline->fingerprint), "details",
                        value_copy_map(baseline->details), "derived",
                        value_copy_map(value_get(baseline->context, "derived")), "status",
                        status_name(baseline->status), "is_self", baseline == state, "compared",
                        baseline->planned->baseline &&
                            baseline->planned->group == state->planned->group));
}

bool context_show_take(const sitting *in, player who)
{
    bool measured = false;
    EACH_RUN (one, who.take->runs)
        measured |= series_counts(one) && one->status == BFW_OK;
    json_object_del(who.state->context, "kept");
    if (!measured || !who.state->context)
        return false;
    value_set(who.state->context, "kept",
              value_copy_map(value_get(sitting_stored_state(in, who), "details")));
    return true;
}
