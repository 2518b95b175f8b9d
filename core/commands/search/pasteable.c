#include "search/pasteable.h"

#include "system/process.h"

json_t *pasteable_command(const sitting *in, case_state *member)
{
    AUTO_OUTCOME outcome now = sitting_outcome(in, player_of(member));
    AUTO_JSON json_t *assignments = json_array();
    json_t *command = now.command, *wrap = value_get(member->params, "wrap");
    const char *directory = value_get_text(member->params, "cwd");
    json_t *words = directory && !value_has_text(command, directory)
                        ? json_pack("[sss]", "env", "-C", directory)
                        : json_pack("[s]", "env");
    bool moved = json_array_size(words) > 1;
    EACH_MEMBER (name, value, value_get(member->params, "env")) {
        AUTO_JSON json_t *assignment =
            value_format("%s=%s", name, text_or(json_string_value(value), ""));
        if (!json_is_string(value)) {
            value_push(words, value_text("-u"));
            value_push(words, value_text(name));
        } else if (!value_has_text(command, json_string_value(assignment)) &&
                   !value_has_text(command, name)) {
            value_push(assignments, json_incref(assignment));
        }
    }
    json_array_extend(words, assignments);
    if (json_array_size(words) == 1)
        json_array_clear(words);
    if (!value_has_text(command, value_text_at(wrap, 0)))
        json_array_extend(words, wrap);
    EACH_ITEM (word, command) {
        const char *text = text_or(json_string_value(word), "");
        AUTO_FREE char *program =
            moved && !word_index && strchr(text, '/') ? process_find(text, NULL, directory) : NULL;
        value_push(words, value_text(text_or(program, text)));
    }
    return words;
}
