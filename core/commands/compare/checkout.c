#include "compare/checkout.h"

#include "base/status.h"
#include "base/words.h"
#include "system/git.h"

static void add_ref(void *refs, int stream, const char *line)
{
    AUTO_JSON json_t *fields = words_split(line, " ");
    if (stream == BFW_STDOUT && json_array_size(fields) >= 2)
        value_push(refs, json_pack("[OO]", json_array_get(fields, 0), json_array_get(fields, 1)));
}

static json_t *read_refs(void)
{
    failure no_repository;
    AUTO_JSON json_t *refs = json_array();
    const char *const words[] = {"for-each-ref",
                                 "--format=%(refname:strip=2) %(*objectname) %(objectname)",
                                 "refs/heads", "refs/tags", NULL};
    return git_each_line(".", words, add_ref, refs, &no_repository) ? json_incref(refs) : NULL;
}

static const char *main_branch(const json_t *refs)
{
    for (const char *const *name = (const char *[]){"master", "main", NULL}; *name; name++)
        EACH_ITEM (ref, refs)
            if (text_equal(value_text_at(ref, 0), *name))
                return value_text_at(ref, 1);
    return NULL;
}

static void add_parents(void *parents, int stream, const char *line)
{
    size_t length = strcspn(line, " ");
    AUTO_FREE char *hash = text_slice(line, length);
    if (stream == BFW_STDOUT)
        value_set_text(parents, hash, line + length);
}

/* Breadth first: git's own order goes by date. */
static json_t *read_ancestors(const char *tip)
{
    AUTO_JSON json_t *parents = json_object(), *queue = json_pack("[s]", tip);
    failure unreadable;
    if (!git_each_line(".", (const char *[]){"rev-list", "--parents", tip, "--", NULL}, add_parents,
                       parents, &unreadable))
        return NULL;
    json_t *ancestors = json_array();
    EACH_ITEM (commit, queue) {
        const char *line = value_get_text(parents, json_string_value(commit));
        if (!line)
            continue;
        AUTO_JSON json_t *own = words_split(line, " ");
        json_array_extend(queue, own);
        json_array_append(ancestors, commit);
        json_object_del(parents, json_string_value(commit));
    }
    return ancestors;
}

void checkout_read(checkout *here)
{
    here->refs = read_refs();
    const char *tip = main_branch(here->refs);
    here->ancestors = tip && here->wants_ancestors ? read_ancestors(tip) : NULL;
}

void checkout_free(checkout *here)
{
    json_decref(here->refs);
    json_decref(here->ancestors);
}
