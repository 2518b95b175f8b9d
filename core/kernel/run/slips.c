#include "run/slips.h"

#include "base/files.h"
#include "base/words.h"
#include "plan/references.h"
#include "system/build.h"
#include "system/git.h"

/* Scripts, patches and data are left out: those are often meant to be the same for every ref. */
static bool is_buildable(const char *path)
{
    AUTO_JSON json_t *suffixes = words_split(".c .cc .cpp .cu .rs .go", " "),
                     *recipes = words_split("CMakeLists.txt Makefile meson.build Cargo.toml", " ");
    EACH_ITEM (name, recipes) {
        AUTO_FREE char *inside = path_join(path, json_string_value(name));
        if (path_is_file(inside) || text_equal(path_name(path), json_string_value(name)))
            return true;
    }
    return value_has_text(suffixes, text_or(strrchr(path, '.'), ""));
}

/* Whether the word names the checkout, or its copy of a source that the commit has too. */
static bool names_checkout(const char *word, const json_t *snapshot)
{
    const char *top = value_get_text(snapshot, "top");
    bool joined = text_starts(word, "-S") || text_starts(word, "-C");
    AUTO_FREE char *path = path_with_home(joined ? word + 2 : word),
                   *real = *path == '/' ? realpath(path, NULL) : NULL;
    if (!real || !path_is_below(real, top))
        return text_equal(real, top);
    if (!is_buildable(real))
        return false;
    failure absent;
    AUTO_FREE char *object = text_format("%s:%s", value_get_text(snapshot, "commit"),
                                         real + strlen(top) + 1),
                   *kind = git_ask(top, (const char *[]){"cat-file", "-t", object, NULL}, &absent);
    return kind != NULL;
}

static void check_source_of_build(case_state *state)
{
    const json_t *build = value_get(state->params, "build");
    if (text_equal(text_or(value_get_text(build, "ref"), "."), ".") ||
        references_mention(value_get(state->recipe->params, "build"), "build.source"))
        return;
    EACH_ITEM (step, value_get(build, "steps")) {
        AUTO_FREE char *line = words_join(step, " ");
        AUTO_JSON json_t *words = words_split(line, " \t\n'\"=;&|<>()");
        EACH_ITEM (word, words)
            if (names_checkout(json_string_value(word), value_get(state->build, "snapshot"))) {
                value_push_once(state->warnings,
                                value_format("a build step names %s, which is your working tree "
                                             "whatever `ref` is; ${build.source} holds the ref",
                                             json_string_value(word)));
                return;
            }
    }
}

static void check_use_of_build(case_state *state)
{
    AUTO_FREE char *command = value_show(state->command);
    if (!recipe_refers_to_build(state->recipe) &&
        !strstr(command, value_get_text(state->build, "root")))
        value_push_once(state->warnings,
                        value_text("no parameter besides `build` refers to ${build.dir} or "
                                   "${build.source}, so what runs may not be what was built"));
    EACH_MEMBER (name, unused, value_get(state->params, "env"))
        if (build_reads_variable(name))
            value_push_once(state->warnings,
                            value_format("`env` gives %s to the engine, and not to its build; for "
                                         "that, begin a step with `env %s=...`",
                                         name, name));
}

/* Whether a shell's script has `$` or `${` before any of these characters. */
static bool expands_any(const char *script, const char *names)
{
    for (const char *at = strchr(script, '$'); at; at = strchr(at + 1, '$'))
        if (strspn(at + 1 + (at[1] == '{'), names))
            return true;
    return false;
}

/* The words after `sh -c SCRIPT` are the script's $0, $1 and so on, and join no command in it. */
static void check_args_of_shell(case_state *state)
{
    const json_t *command = value_get(state->params, "command");
    size_t count = json_array_size(command);
    if (!json_array_size(value_get(state->params, "args")))
        return;
    AUTO_JSON json_t *shells = words_split("sh bash dash zsh", " ");
    bool in_shell = false;
    for (size_t i = 0; i + 1 < count; i++) {
        const char *word = text_or(value_text_at(command, i), ""),
                   *script = text_or(value_text_at(command, i + 1), "");
        if (in_shell && *word == '-' && word[1] != '-' && text_ends(word, "c")) {
            if (!expands_any(script, i + 2 == count ? "0" : "0123456789@*"))
                value_push_once(state->warnings,
                                value_text("the shell drops `args`; write \"$@\" in its script, "
                                           "and the word sh after the script"));
            return;
        }
        in_shell = value_has_text(shells, path_name(word)) ||
                   (in_shell && (*word == '-' || text_equal(word, "pipefail")));
    }
}

/* The program gets these as arguments, and may well ignore them and succeed. */
static void check_shell_operators(case_state *state)
{
    AUTO_JSON json_t *operators = words_split("| || && > >> < 2>&1 >/dev/null 2>/dev/null", " ");
    for (const char *const *key = (const char *[]){"command", "args", "before", NULL}; *key; key++)
        EACH_ITEM (word, value_get(state->params, *key))
            if (json_is_string(word) && value_has_text(operators, json_string_value(word)))
                value_push_once(
                    state->warnings,
                    value_format("no shell runs `%s`, so its program gets %s as an argument; "
                                 "write [\"sh\", \"-c\", \"...\"] for one",
                                 *key, json_string_value(word)));
}

/* The file's `setup` with the variables of this case. */
static json_t *setup_for(const plan *whole, const bench_case *member)
{
    json_t *expanded = json_array();
    failure undefined; /* the baseline's has been checked, so this one differs */
    EACH_ITEM (overlay, value_get(whole->file.tree, "setup")) {
        AUTO_JSON json_t *own = json_copy(member->recipe.layers);
        value_push(own, matrix_layer("setup", overlay, true));
        AUTO_JSON json_t *variables = layers_variables(&whole->matrix, member->point, own);
        value_push(expanded, references_expand(overlay, variables, &undefined));
    }
    return expanded;
}

static void check_setup(const plan *whole, const case_group *group, case_state *state)
{
    AUTO_JSON json_t *that_runs = setup_for(whole, &whole->cases[group->leader]),
                     *own = setup_for(whole, state->planned);
    if (!json_equal(that_runs, own))
        value_push_once(state->warnings,
                        value_text("`setup` refers to a value that differs among the variants, but "
                                   "runs only with the baseline's; `before` runs for each"));
}

void slips_warn(const plan *whole, case_state *state)
{
    const case_group *group = &whole->groups[state->planned->group];
    if (state->build) {
        check_source_of_build(state);
        check_use_of_build(state);
    }
    check_args_of_shell(state);
    check_shell_operators(state);
    if (group->setup_count)
        check_setup(whole, group, state);
}
