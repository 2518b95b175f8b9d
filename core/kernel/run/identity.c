#include "run/identity.h"

#include "base/secrets.h"
#include "plan/references.h"
#include "run/hidden.h"
#include "system/environment.h"
#include "system/machine.h"
#include "system/programs.h"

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

/* The program and scripts of a command that the runner knows nothing of. One that is not found
 * may exist only in a container, and is otherwise reported when it is run. */
static void fingerprint_command(case_state *state, const char *part, const json_t *command,
                                const json_t *more)
{
    AUTO_JSON json_t *words = json_array();
    const json_t *lists[] = {command, more};
    for (size_t i = 0; i < LENGTH(lists); i++)
        EACH_ITEM (word, lists[i]) {
            bool own = json_is_string(word) && !is_made_by_bfw(state, json_string_value(word)) &&
                       !references_mention(word, "");
            if (!own && !json_array_size(words))
                return;
            value_push(words, own ? value_share(word) : value_text(""));
        }
    if (!command)
        return;
    AUTO_FREE const char **argv = value_to_words(words);
    program_place place = {value_get(state->context, "env"), value_get_text(state->params, "cwd"),
                           value_get_text(state->context, "work")};
    AUTO_PROGRAMS program_files files;
    failure not_found;
    identifier print;
    if (!programs_find(&files, argv, &place, &not_found))
        return;
    programs_add_parts(&files, state->fingerprint, state->watched);
    json_array_extend(state->unseen, files.interpreters);
    value_push(files.scripts, value_text(files.program));
    if (fingerprint_contents(files.scripts, state->watched, &print, &not_found))
        value_push(value_list_at(state->fingerprint, part), value_text(print.hex));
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
    AUTO_JSON json_t *places =
        json_pack("{s:o}", "config_dir", value_text(in->plan->settings.config_dir));
    for (size_t i = 0; i < group->setup_count; i++) {
        AUTO_JSON json_t *params = references_fill(group->setups[i].params, places);
        value_push(value_list_at(parts, "setup"), value_text(group->setups[i].portable_key.hex));
        fingerprint_command(state, "setup", value_get(params, "command"),
                            value_get(params, "args"));
    }
    fingerprint_command(state, "wrap", value_get(state->params, "wrap"), NULL);
    fingerprint_command(state, "before", value_get(state->params, "before"), NULL);
    if (state->build)
        value_set(parts, "build",
                  value_format("%s%s", text_or(value_get_text(state->build, "commit"), ""),
                               value_get_text(state->build, "suffix")));
    if (value_get(value_get(state->build, "snapshot"), "submodules"))
        value_set(parts, "submodules", json_true());
    const json_t *tools = value_get(state->build, "tools");
    if (tools)
        value_set(parts, PART_BUILD_TOOLS, value_share(value_get(tools, "print")));
    json_object_update(state->watched, value_get(tools, "files"));
    AUTO_JSON json_t *passed = identity_passed_variables(state);
    hidden_add_part(parts, state);
    json_object_del(passed, "PATH");
    if (json_object_size(passed))
        value_set(parts, "environment", secrets_mask_variables(passed));
}
