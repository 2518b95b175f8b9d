#include "run/slips.h"

#include "plan/references.h"
#include "system/build.h"

static void check_use_of_build(case_state *state)
{
    AUTO_JSON json_t *others = value_copy_map(state->recipe->params);
    json_object_del(others, "build");
    AUTO_FREE char *command = value_show(state->command);
    if (!references_mention(others, "build.") &&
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
    if (state->build)
        check_use_of_build(state);
    if (group->setup_count)
        check_setup(whole, group, state);
}
