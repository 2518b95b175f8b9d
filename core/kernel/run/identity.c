#include "run/identity.h"

#include "base/secrets.h"
#include "plan/references.h"
#include "run/hidden.h"
#include "system/environment.h"
#include "system/machine.h"
#include "system/programs.h"
#include "system/snapshot.h"

json_t *identity_passed_variables(const case_state *state)
{
    AUTO_JSON json_t *patterns = json_pack("[s]", "LD_PRELOAD");
    json_array_extend(patterns, value_get(plugin_description(state->recipe->runner), "inherit"));
    json_array_extend(patterns, value_get(state->params, "pass_env"));
    json_t *passed = environment_matching(patterns);
    EACH_MEMBER (name, value, value_get(state->params, "env"))
        json_object_del(passed, name);
    return passed;
}

/* What lies there is the setup's or the build's doing, and they count in their own right. */
static bool is_made_by_bfw(const case_state *state, const char *path)
{
    return strstr(path, value_get_text(state->context, "work")) ||
           (state->build && strstr(path, value_get_text(state->build, "root")));
}

/* The words that name no file of bfw's making; the others are left empty. */
static json_t *users_words(const case_state *state, const json_t *line)
{
    json_t *words = json_array();
    EACH_ITEM (word, line) {
        bool own = json_is_string(word) && !is_made_by_bfw(state, json_string_value(word)) &&
                   !references_mention(word, "");
        value_push(words, own ? value_share(word) : value_text(""));
    }
    return words;
}

/* The program and scripts of a command that the runner knows nothing of. One that is not found
 * may exist only in a container, and is otherwise reported when it is run. */
static void fingerprint_command(case_state *state, const char *part, const json_t *line,
                                const json_t *params)
{
    if (!json_array_size(line))
        return;
    AUTO_JSON json_t *words = users_words(state, line),
                     *variables = value_copy_map(value_get(state->context, "env"));
    AUTO_FREE const char **argv = value_to_words(words);
    environment_apply(variables, value_get(params, "env"));
    program_place place = {variables, value_get_text(params, "cwd"),
                           value_get_text(state->context, "work"), line};
    AUTO_PROGRAMS program_files files;
    failure not_found;
    identifier print;
    bool found = programs_find(&files, argv, &place, &not_found);
    programs_add_parts(&files, state->fingerprint, state->watched);
    json_array_extend(state->unseen, files.interpreters);
    value_push(files.scripts, value_text(files.program));
    if (found && fingerprint_contents(files.scripts, state->watched, &print, &not_found))
        value_push(value_list_at(state->fingerprint, part), value_text(print.hex));
}

/* A setup may have inputs and inherit variables that its case does not. */
static void fingerprint_setup_sources(case_state *state, const recipe *setup, const json_t *params)
{
    AUTO_JSON json_t *sources = environment_matching(value_get(params, "pass_env"));
    EACH_MEMBER (name, value, value_get(state->context, "case_env"))
        json_object_del(sources, name);
    AUTO_JSON json_t *variables = value_copy_map(sources);
    environment_apply(variables, value_get(params, "env"));
    hidden_add_part(state->fingerprint, setup, variables);
    value_replace(&sources, secrets_mask_variables(sources));
    EACH_ITEM (input, value_get(params, "inputs")) {
        AUTO_FREE char *path = value_show(input);
        identifier print;
        failure missing; /* the setup itself then fails */
        if (!value_has_text(value_get(state->params, "inputs"), path) &&
            !is_made_by_bfw(state, path) &&
            fingerprint_file(path, PRINT_STAT, state->watched, &print, &missing))
            value_set(sources, print.hex, NULL);
    }
    if (json_object_size(sources))
        fingerprint_add_part(state->fingerprint, PART_NAMED, identifier_of_value(sources).hex);
}

static json_t *revision_of(const json_t *snapshot)
{
    return value_format("%s%s", text_or(value_get_text(snapshot, "commit"), ""),
                        text_or(value_get_text(snapshot, "suffix"), ""));
}

/* A setup that runs the baseline's build makes the files of the other refs too. */
static void fingerprint_setup_build(case_state *state, const recipe *setup, const json_t *build)
{
    if (!recipe_refers_to_build(setup) ||
        json_equal(value_get(setup->params, "build"), value_get(state->recipe->params, "build")))
        return;
    failure reported; /* for the baseline */
    AUTO_JSON json_t *revision = revision_of(snapshot_take(
        value_get_text(build, "source"), text_or(value_get_text(build, "ref"), "."), &reported));
    fingerprint_add_part(state->fingerprint, PART_NAMED, identifier_of_value(revision).hex);
}

static void fingerprint_setup(const sitting *in, case_state *state, const recipe *setup)
{
    AUTO_JSON json_t *places =
        json_pack("{s:o, s:O}", "config_dir", value_text(in->plan->settings.config_dir), "work",
                  value_get(state->context, "work"));
    AUTO_JSON json_t *params = references_fill(setup->params, places), *line = json_array();
    json_array_extend(line, value_get(params, "command"));
    json_array_extend(line, json_array_size(line) ? value_get(params, "args") : NULL);
    value_push(value_list_at(state->fingerprint, "setup"), value_text(setup->portable_key.hex));
    fingerprint_command(state, "setup", line, params);
    fingerprint_setup_sources(state, setup, params);
    fingerprint_setup_build(state, setup, value_get(params, "build"));
}

static void fingerprint_build(case_state *state)
{
    const json_t *build = state->build, *tools = value_get(build, "tools");
    value_set(state->fingerprint, "build", revision_of(build));
    if (value_get(value_get(build, "snapshot"), "submodules"))
        value_set(state->fingerprint, "submodules", json_true());
    value_set(state->fingerprint, PART_BUILD_TOOLS, value_share(value_get(tools, "print")));
    json_object_update(state->watched, value_get(tools, "files"));
}

bool identity_add_inputs(case_state *state, failure *why)
{
    AUTO_BUFFER buffer prints = {0};
    EACH_ITEM (input, value_get(state->params, "inputs")) {
        AUTO_FREE char *path = value_show(input);
        identifier print;
        if (is_made_by_bfw(state, path))
            continue;
        if (!fingerprint_file(path, PRINT_STAT, state->watched, &print, why))
            return FAIL(why, "the input %s", why->text);
        buffer_text(&prints, print.hex);
    }
    if (prints.length)
        value_set_text(state->fingerprint, "inputs", identifier_of_text(prints.data).hex);
    identifier folders = fingerprint_folders(state->watched);
    if (*folders.hex)
        value_set_text(state->fingerprint, PART_FOLDERS, folders.hex);
    return true;
}

void identity_add_surroundings(const sitting *in, case_state *state)
{
    json_t *parts = state->fingerprint;
    const measure_settings *measure = &in->plan->settings.measure;
    const case_group *group = &in->plan->groups[state->planned->group];
    json_object_update(parts, (json_t *)machine_fingerprint());
    value_set(parts, "runner version",
              value_share(value_get(plugin_description(state->recipe->runner), "version")));
    if (measure->lead_in)
        value_set(parts, "lead_in", json_true());
    if (measure->cooldown_s > 0)
        value_set(parts, "cooldown", json_real(measure->cooldown_s));
    EACH_OF (const recipe, setup, group->setups, group->setup_count)
        fingerprint_setup(in, state, setup);
    fingerprint_command(state, "wrap", value_get(state->params, "wrap"), state->params);
    fingerprint_command(state, "before", value_get(state->params, "before"), state->params);
    if (state->build)
        fingerprint_build(state);
    AUTO_JSON json_t *passed = identity_passed_variables(state);
    hidden_add_part(parts, state->recipe, value_get(state->context, "case_env"));
    json_object_del(passed, "PATH");
    if (json_object_size(passed))
        value_set(parts, "environment", secrets_mask_variables(passed));
}
