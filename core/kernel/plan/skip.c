#include "plan/skip.h"

#include "base/words.h"
#include "plan/references.h"

#include <ctype.h>

bool skip_check_rules(const matrix *grid, failure *why)
{
    EACH_ITEM (rule, value_get(grid->file->tree, "skip")) {
        AUTO_FREE char *path = text_format("skip.%zu", rule_index);
        if (json_object_size(rule) <= (size_t)(value_get(rule, "reason") != NULL))
            return config_refuse(grid->file, path, NULL, why,
                                 "a skip rule is a group that names axis values and a reason");
        AUTO_JSON json_t *known = json_copy(grid->axis_names);
        value_push(known, value_text("reason"));
        EACH_MEMBER (axis, wanted, rule)
            if (!value_has_text(known, axis)) {
                words_unknown(why, NULL, "axis", axis, known);
                return config_refuse(grid->file, path, axis, why, "%s", why->text);
            }
    }
    return true;
}

static bool test_bound(const char *condition, const char *value, bool *holds, failure *why)
{
    bool or_equal = condition[1] == '=';
    const char *bound_text = condition + 1 + or_equal;
    double bound, number;
    if (!text_to_number(bound_text + strspn(bound_text, " "), &bound))
        return FAIL(why, "\"%s\" must compare with a number, as in \"> 8\"", condition);
    if (isdigit((unsigned char)*value) && !text_to_number(value, &number))
        return FAIL(why,
                    "\"%s\" cannot be compared with \"%s\", which is no number; list the values",
                    condition, value);
    *holds =
        text_to_number(value, &number) &&
        ((or_equal && number == bound) || (*condition == '>' ? number > bound : number < bound));
    return true;
}

static bool test_value(const json_t *wanted, const json_t *value, bool *holds, failure *why)
{
    AUTO_JSON json_t *choices = value_as_list(wanted);
    AUTO_FREE char *shown = value_show(value);
    *holds = json_equal(wanted, value);
    EACH_ITEM (choice, choices) {
        AUTO_FREE char *condition = value_show(choice);
        bool this_one = text_equal(condition, shown);
        if (!this_one && (*condition == '<' || *condition == '>') &&
            !test_bound(condition, shown, &this_one, why))
            return false;
        *holds |= this_one;
    }
    return true;
}

static json_t *expand_here(const json_t *value, const json_t *variables, failure *why)
{
    AUTO_JSON json_t *expanded = references_expand(value, variables, why);
    AUTO_JSON json_t *filled = references_fill_host(expanded);
    return expanded ? references_show(filled) : NULL;
}

static bool test_rule(const json_t *rule, const json_t *axes, const json_t *variables,
                      char **reason, bool *anywhere, failure *why)
{
    EACH_MEMBER (axis, wanted, rule)
        if (!text_equal(axis, "reason") && !value_get(axes, axis))
            return true;
    AUTO_JSON json_t *expanded = expand_here(rule, variables, why);
    bool matches = true;
    EACH_MEMBER (axis, wanted, expanded) {
        bool holds = true;
        if (!text_equal(axis, "reason") && !test_value(wanted, value_get(axes, axis), &holds, why))
            return false;
        matches &= holds;
    }
    if (expanded && matches && !*reason)
        *reason = value_get(rule, "reason") ? value_show(value_get(expanded, "reason"))
                                            : text_copy("a skip rule matches");
    AUTO_JSON json_t *marked = expanded && matches ? references_expand(rule, variables, why) : NULL;
    *anywhere |= marked && !references_mention(marked, "host.");
    return expanded != NULL;
}

bool skip_find_reason(const config *file, const json_t *axes, const json_t *variables,
                      char **reason, bool *anywhere, failure *why)
{
    EACH_ITEM (rule, value_get(file->tree, "skip"))
        if (!test_rule(rule, axes, variables, reason, anywhere, why)) {
            AUTO_FREE char *path = text_format("skip.%zu", rule_index);
            return config_refuse(file, path, NULL, why, "%s", why->text);
        }
    return true;
}
