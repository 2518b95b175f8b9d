#include "system/environment.h"

#include "base/words.h"

#include <fnmatch.h>
#include <unistd.h>

/* A plan tries every pattern on every variable for each case, and fnmatch is slow in UTF-8. */
static bool matches(const char *pattern, const char *name)
{
    return !strncmp(pattern, name, strcspn(pattern, "*?[\\")) && !fnmatch(pattern, name, 0);
}

json_t *environment_matching(const json_t *lists)
{
    json_t *variables = json_object();
    /* No name has a comma, so in `--set pass_env=A,B` it can only part two patterns. */
    AUTO_JSON json_t *patterns = json_array();
    EACH_ITEM (list, lists) {
        AUTO_JSON json_t *parts = words_split(text_or(json_string_value(list), ""), ", ");
        json_array_extend(patterns, parts);
    }
    for (char **entry = environ; *entry && json_array_size(patterns); entry++) {
        AUTO_FREE char *name = text_slice(*entry, strcspn(*entry, "="));
        EACH_ITEM (pattern, patterns)
            if (matches(json_string_value(pattern), name) && getenv(name))
                value_set_text(variables, name, getenv(name));
    }
    return variables;
}

json_t *environment_all(void)
{
    AUTO_JSON json_t *everything = json_pack("[s]", "*");
    return environment_matching(everything);
}

json_t *environment_for_any_repository(void)
{
    /* Of `git rev-parse --local-env-vars`, those that name a place. */
    static const char *const names[] = {"GIT_DIR",
                                        "GIT_COMMON_DIR",
                                        "GIT_WORK_TREE",
                                        "GIT_IMPLICIT_WORK_TREE",
                                        "GIT_INDEX_FILE",
                                        "GIT_PREFIX",
                                        "GIT_OBJECT_DIRECTORY",
                                        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                        "GIT_GRAFT_FILE",
                                        "GIT_SHALLOW_FILE"};
    json_t *variables = environment_all();
    for (size_t i = 0; i < LENGTH(names); i++)
        json_object_del(variables, names[i]);
    return variables;
}

json_t *environment_base(void)
{
    static const char *const names[] = {"PATH",           "HOME",
                                        "USER",           "LOGNAME",
                                        "TMPDIR",         "TZ",
                                        "LANG",           "LD_LIBRARY_PATH",
                                        "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"};
    json_t *variables = json_object();
    for (size_t i = 0; i < LENGTH(names); i++)
        if (getenv(names[i]))
            value_set_text(variables, names[i], getenv(names[i]));
    /* Or some engines print 50,39. LC_ALL, which would override it, is not inherited. */
    value_set_text(variables, "LC_NUMERIC", "C");
    return variables;
}

void environment_apply(json_t *variables, const json_t *changes)
{
    EACH_MEMBER (name, value, changes) {
        if (json_is_string(value))
            value_set(variables, name, value_share(value));
        else
            json_object_del(variables, name);
    }
}
