#include "plan/references.h"

#include "base/secrets.h"
#include "base/words.h"
#include "system/machine.h"

#define MARK_OPEN "\x01"
#define MARK_CLOSE "\x02"
enum { DEEPEST = 64, MOST_WORK = 4 << 20 };

static const char *const built_in[] = {"host.cores",   "host.cpus", "config_dir", "work",
                                       "build.source", "build.dir", NULL};

typedef struct expansion {
    const json_t *variables;
    failure *why;
    size_t depth, work;
} expansion;

void references_collect(const json_t *value, json_t *names)
{
    const char *text = json_string_value(value);
    for (const char *at = text; at && (at = strstr(at, "${")); at += 2) {
        AUTO_FREE char *name = text_slice(at + 2, strcspn(at + 2, "}"));
        if (at == text || at[-1] != '$')
            value_set(names, name, json_true());
    }
    EACH_ITEM (item, value)
        references_collect(item, names);
    EACH_MEMBER (key, member, value)
        references_collect(member, names);
}

/* `name` is that of the secret which `value` goes into, or NULL. */
static void learn_secrets(const json_t *value, const char *name, json_t *unvisited_vars)
{
    const char *text = json_string_value(value);
    AUTO_FREE char *assigned =
        text && strchr(text, '=') ? text_slice(text, strcspn(text, "=")) : NULL;
    if (!name && assigned && !strchr(assigned, ' ') && secrets_is_name(assigned)) {
        AUTO_JSON json_t *rest = value_text(text + strlen(assigned) + 1);
        learn_secrets(rest, assigned, unvisited_vars);
    }
    AUTO_FREE char *line =
        json_is_string(json_array_get(value, 0)) ? words_join(value, " ") : text_copy(text);
    secrets_add_from_command(line);
    AUTO_JSON json_t *references = json_object();
    references_collect(name && text ? value : NULL, references);
    if (name && !json_object_size(references))
        secrets_add_named(name, text);
    EACH_MEMBER (reference, unused, references) {
        AUTO_JSON json_t *of_variable = json_incref(value_get(unvisited_vars, reference));
        json_object_del(unvisited_vars, reference);
        learn_secrets(of_variable, name, unvisited_vars);
    }
    EACH_ITEM (item, value)
        learn_secrets(item, NULL, unvisited_vars);
    EACH_MEMBER (key, member, value)
        learn_secrets(member, secrets_is_name(key) ? key : NULL, unvisited_vars);
}

void references_learn_secrets(const json_t *tree)
{
    AUTO_JSON json_t *vars = value_copy_map(value_get(tree, "vars"));
    learn_secrets(tree, NULL, vars);
}

static json_t *expand(expansion *job, const json_t *value);

static json_t *look_up_environment(expansion *job, const char *name)
{
    const char *variable = name + strlen("env."), *text = getenv(variable);
    if (!text) {
        failure_set(job->why, "${%s}: the environment variable %s is not set", name, variable);
        return NULL;
    }
    return secrets_is_name(variable) ? value_format(MARK_OPEN "%s" MARK_CLOSE, name)
                                     : value_text(text);
}

static json_t *look_up(expansion *job, const char *name)
{
    const json_t *own = value_get(job->variables, name);
    if (own && job->depth == DEEPEST) {
        failure_set(job->why, "${%s} refers to itself", name);
        return NULL;
    }
    if (own) {
        job->depth++;
        json_t *value = expand(job, own);
        job->depth--;
        return value;
    }
    if (text_starts(name, "env."))
        return look_up_environment(job, name);
    for (const char *const *known = built_in; *known; known++)
        if (text_equal(*known, name))
            return value_format(MARK_OPEN "%s" MARK_CLOSE, name);
    AUTO_JSON json_t *names = value_keys(job->variables), *more = value_words(built_in);
    json_array_extend(names, more);
    words_unknown(job->why, NULL, "variable", name, names);
    return NULL;
}

static bool is_one_reference(const char *text)
{
    return text_starts(text, "${") && strchr(text, '}') == text + strlen(text) - 1;
}

/* Appends the reference at *at and moves past it. */
static bool add_reference(expansion *job, const char **at, buffer *out)
{
    const char *close = strchr(*at, '}');
    if (!close)
        return FAIL(job->why, "\"%.40s\" lacks its }; write $${ for a literal ${", *at);
    AUTO_FREE char *name = text_slice(*at + 2, close - *at - 2);
    AUTO_JSON json_t *value = look_up(job, name);
    if (json_is_array(value) || json_is_object(value))
        return FAIL(job->why, "${%s} is a list or a group, so it must be a whole word or value",
                    name);
    AUTO_FREE char *shown = value_show(value);
    buffer_text(out, shown);
    *at = close + 1;
    return value != NULL;
}

static json_t *expand_text(expansion *job, const char *text)
{
    if (is_one_reference(text)) {
        AUTO_FREE char *name = text_slice(text + 2, strlen(text) - 3);
        return look_up(job, name);
    }
    AUTO_BUFFER buffer out = {0};
    for (const char *at = text; *at;) {
        if (text_starts(at, "$${")) {
            buffer_text(&out, "${");
            at += 3;
        } else if (!text_starts(at, "${")) {
            buffer_add(&out, at++, 1);
        } else if (!add_reference(job, &at, &out)) {
            return NULL;
        }
    }
    return value_text(buffer_view(&out));
}

static json_t *expand(expansion *job, const json_t *value)
{
    const char *text = json_string_value(value);
    job->work += 16 + json_string_length(value);
    if (job->work > MOST_WORK) {
        failure_set(job->why, "the references expand to more than the limit of 4 MiB");
        return NULL;
    }
    if (text && strstr(text, "${"))
        return expand_text(job, text);
    if (!json_is_array(value) && !json_is_object(value))
        return value_share(value);
    AUTO_JSON json_t *copy = json_is_array(value) ? json_array() : json_object();
    EACH_ITEM (item, value) {
        AUTO_JSON json_t *expanded = expand(job, item);
        if (!expanded)
            return NULL;
        if (json_is_string(item) && json_is_array(expanded))
            json_array_extend(copy, expanded);
        else
            value_push(copy, json_incref(expanded));
    }
    EACH_MEMBER (key, member, value) {
        json_t *expanded = expand(job, member);
        if (!expanded)
            return NULL;
        value_set(copy, key, expanded);
    }
    return json_incref(copy);
}

json_t *references_expand(const json_t *value, const json_t *variables, failure *why)
{
    return expand(&(expansion){variables, why}, value);
}

json_t *references_expand_command(const json_t *value, const json_t *variables, failure *why)
{
    AUTO_JSON json_t *words = json_is_string(value)
                                  ? words_split_command(json_string_value(value), why)
                                  : value_share(value);
    return words ? references_expand(words, variables, why) : NULL;
}

/* Gives the value of a marked name, or NULL to leave it marked. */
typedef json_t *(*filler)(const char *name, const json_t *places);

static json_t *fill_text(const char *text, filler value_of, const json_t *places)
{
    AUTO_BUFFER buffer out = {0};
    for (const char *at = text; *at;) {
        const char *open = strstr(at, MARK_OPEN), *close = open ? strstr(open, MARK_CLOSE) : NULL;
        if (!close) {
            buffer_text(&out, at);
            break;
        }
        AUTO_FREE char *name = text_slice(open + 1, close - open - 1);
        AUTO_JSON json_t *value = value_of(name, places);
        if (value && open == text && !close[1])
            return json_incref(value);
        AUTO_FREE char *shown = value_show(value);
        buffer_add(&out, at, (value ? open : close + 1) - at);
        buffer_text(&out, shown);
        at = close + 1;
    }
    return value_text(buffer_view(&out));
}

static json_t *fill(const json_t *value, filler value_of, const json_t *places)
{
    /* Sharing what has no mark keeps a large matrix small. */
    if (!references_mention(value, ""))
        return value_share(value);
    if (json_is_string(value))
        return fill_text(json_string_value(value), value_of, places);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    EACH_ITEM (item, value)
        value_push(copy, fill(item, value_of, places));
    EACH_MEMBER (key, member, value)
        value_set(copy, key, fill(member, value_of, places));
    return copy;
}

static json_t *host_value(const char *name, const json_t *places)
{
    (void)places;
    if (!text_starts(name, "host."))
        return NULL;
    return json_integer(text_equal(name, "host.cores") ? machine_cores() : machine_cpus());
}

static json_t *any_value(const char *name, const json_t *places)
{
    if (text_starts(name, "env."))
        return value_text(text_or(getenv(name + strlen("env.")), ""));
    return value_get(places, name) ? value_share(value_get(places, name)) : host_value(name, NULL);
}

static json_t *own_name(const char *name, const json_t *places)
{
    (void)places;
    return value_format("${%s}", name);
}

json_t *references_fill_host(const json_t *value)
{
    return fill(value, host_value, NULL);
}

json_t *references_fill(const json_t *value, const json_t *places)
{
    return fill(value, any_value, places);
}

json_t *references_show(const json_t *value)
{
    return fill(value, own_name, NULL);
}

bool references_mention(const json_t *value, const char *name_prefix)
{
    for (const char *at = json_string_value(value); at && (at = strstr(at, MARK_OPEN)); at++)
        if (text_starts(at + 1, name_prefix))
            return true;
    EACH_ITEM (item, value)
        if (references_mention(item, name_prefix))
            return true;
    EACH_MEMBER (key, member, value)
        if (references_mention(member, name_prefix))
            return true;
    return false;
}
