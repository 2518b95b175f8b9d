#include "run/identity.h"

#include "base/secrets.h"
#include "plan/references.h"
#include "system/environment.h"
#include "system/fingerprint.h"
#include "system/machine.h"

json_t *identity_passed_variables(const subject *member)
{
    AUTO_JSON json_t *patterns = json_pack("[s]", "LD_PRELOAD");
    json_array_extend(patterns, value_get(plugin_description(member->recipe->runner), "inherit"));
    json_array_extend(patterns, value_get(member->params, "pass_env"));
    json_t *passed = environment_matching(patterns);
    EACH_MEMBER (name, value, value_get(member->params, "env"))
        json_object_del(passed, name);
    return passed;
}

/* What lies there is the setup's or the build's doing, and they count in their own right. */
static bool is_made_by_bfw(const subject *member, const char *path)
{
    return strstr(path, value_get_text(member->context, "work")) ||
           (member->build && strstr(path, value_get_text(member->build, "root")));
}

/* The program and scripts of a command that the runner knows nothing of. One that is not found
 * may exist only in a container, and is otherwise reported when it is run. */
static void fingerprint_command(subject *member, const char *part, const json_t *command,
                                const json_t *more)
{
    AUTO_JSON json_t *words = json_array();
    const json_t *lists[] = {command, more};
    for (size_t i = 0; i < LENGTH(lists); i++)
        EACH_ITEM (word, lists[i]) {
            bool own = json_is_string(word) && !is_made_by_bfw(member, json_string_value(word)) &&
                       !references_mention(word, "");
            if (!own && !json_array_size(words))
                return;
            value_push(words, own ? value_share(word) : value_text(""));
        }
    AUTO_FREE const char **argv = value_to_words(words);
    failure not_found;
    AUTO_JSON json_t *files =
        command ? fingerprint_program_files(argv, value_get(member->context, "env"),
                                            value_get_text(member->params, "cwd"), &not_found)
                : NULL;
    identifier print;
    json_array_append(value_get(files, "scripts"), value_get(files, "program"));
    if (files && fingerprint_contents(value_get(files, "scripts"), &print, &not_found))
        value_push(value_list_at(member->fingerprint, part), value_text(print.hex));
}

bool identity_add_inputs(subject *member, failure *why)
{
    AUTO_BUFFER buffer prints = {0};
    EACH_ITEM (input, value_get(member->params, "inputs")) {
        AUTO_FREE char *path = value_show(input);
        identifier print;
        if (is_made_by_bfw(member, path))
            continue;
        if (!fingerprint_stat(path, &print, why))
            return FAIL(why, "the input %s", why->text);
        buffer_text(&prints, print.hex);
    }
    if (prints.length)
        value_set_text(member->fingerprint, "inputs", identifier_of_text(prints.data).hex);
    return true;
}

void identity_add_surroundings(const sitting *in, subject *member)
{
    json_t *parts = member->fingerprint;
    const measure_settings *measure = &in->plan->settings.measure;
    const case_group *group = &in->plan->groups[in->plan->cases[member->index].group];
    json_object_update(parts, (json_t *)machine_fingerprint());
    value_set(parts, "runner version",
              value_share(value_get(plugin_description(member->recipe->runner), "version")));
    if (measure->lead_in)
        value_set(parts, "lead_in", json_true());
    if (measure->cooldown_s > 0)
        value_set(parts, "cooldown", json_real(measure->cooldown_s));
    AUTO_JSON json_t *places =
        json_pack("{s:o}", "config_dir", value_text(in->plan->settings.config_dir));
    for (size_t i = 0; i < group->setup_count; i++) {
        AUTO_JSON json_t *params = references_fill(group->setups[i].params, places);
        value_push(value_list_at(parts, "setup"), value_text(group->setups[i].portable_key.hex));
        fingerprint_command(member, "setup", value_get(params, "command"),
                            value_get(params, "args"));
    }
    fingerprint_command(member, "wrap", value_get(member->params, "wrap"), NULL);
    fingerprint_command(member, "before", value_get(member->params, "before"), NULL);
    if (member->build)
        value_set(parts, "build",
                  value_format("%s%s", text_or(value_get_text(member->build, "commit"), ""),
                               value_get_text(member->build, "suffix")));
    AUTO_JSON json_t *passed = identity_passed_variables(member);
    json_object_del(passed, "PATH");
    if (json_object_size(passed))
        value_set(parts, "environment", secrets_mask_variables(passed));
}
