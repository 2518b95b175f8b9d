#include "system/git.h"

#include "base/notice.h"
#include "base/status.h"
#include "system/environment.h"

static process_result run_git(const char *directory, const char *const *words, line_handler on_line,
                              void *user)
{
    const char *const prefix[] = {"git", "--no-optional-locks",     "-c", "core.quotePath=false",
                                  "-c",  "log.showSignature=false", "-C", directory};
    AUTO_FREE const char **argv = NULL;
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(prefix); i++)
        APPEND(argv, count, prefix[i]);
    do
        APPEND(argv, count, *words);
    while (*words++);
    AUTO_JSON json_t *variables = environment_for_any_repository();
    value_set_text(variables, "GIT_FLUSH", "0"); /* or it writes each line to the pipe by itself */
    return process_run(
        &(process_request){.argv = argv, .variables = variables, .on_line = on_line, .user = user});
}

char *git_ask(const char *directory, const char *const *words, failure *why)
{
    AUTO_PROCESS process_result result = run_git(directory, words, NULL, NULL);
    return process_answer(&result, why);
}

bool git_each_line(const char *directory, const char *const *words, line_handler on_line,
                   void *user, failure *why)
{
    AUTO_PROCESS process_result result = run_git(directory, words, on_line, user);
    return result.status == BFW_OK || FAIL(why, "%s", result.reason);
}

/* A line has a full name and an object, and then what that points to if it is an annotated tag. */
static void add_meaning(void *meanings, int stream, const char *line)
{
    AUTO_FREE char *name = text_slice(line, strcspn(line, " "));
    if (stream == BFW_STDOUT && value_get(meanings, name))
        value_set_text(meanings, name, strrchr(line, ' ') + 1);
}

static json_t *find_ambiguity(const char *directory, const char *name)
{
    AUTO_FREE char *tag = text_format("refs/tags/%s", name);
    AUTO_FREE char *branch = text_format("refs/heads/%s", name);
    AUTO_FREE char *remote = text_format("refs/remotes/%s", name);
    AUTO_JSON json_t *meanings = json_object();
    const char *const names[] = {tag, branch, remote}; /* as git prefers them */
    for (size_t i = 0; i < LENGTH(names); i++)
        value_set_text(meanings, names[i], "");
    const char *format =
        "--format=%(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)";
    failure reported; /* when the ref is resolved */
    if (!text_equal(name, "HEAD"))
        git_each_line(directory,
                      (const char *[]){"for-each-ref", format, tag, branch, remote, NULL},
                      add_meaning, meanings, &reported);
    const char *first = NULL;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *commit = text_or(value_get_text(meanings, names[i]), "");
        if (!*commit)
            continue;
        if (!first)
            first = names[i];
        else if (!text_equal(commit, value_get_text(meanings, first)))
            return value_format("\"%s\" names two commits, and git takes %s; write that or %s",
                                name, first, names[i]);
    }
    return json_null();
}

const char *git_ambiguity(const char *directory, const char *ref)
{
    static json_t *known;
    AUTO_FREE char *name = text_slice(ref, strcspn(ref, "~^:"));
    AUTO_FREE char *key = text_format("%s\n%s", directory, name);
    if (!known)
        known = json_object();
    if (!json_object_get(known, key))
        value_set(known, key, find_ambiguity(directory, name));
    return value_get_text(known, key);
}

char *git_resolve(const char *directory, const char *ref, failure *why)
{
    const char *ambiguity = git_ambiguity(directory, ref);
    if (ambiguity)
        notice(NOTICE_WARNING, "%s", ambiguity);
    AUTO_FREE char *commit = text_format("%s^{commit}", ref);
    AUTO_PROCESS process_result result = run_git(
        directory,
        (const char *[]){"rev-parse", "--verify", "--quiet", "--end-of-options", commit, NULL},
        NULL, NULL);
    if (result.status == BFW_OK)
        return text_slice(result.out, strcspn(result.out, "\n"));
    /* A fault of the repository gives 128. */
    if (result.exit_code == 1)
        failure_set(why, "%s has no branch, tag or commit \"%s\"; check the name, or fetch it",
                    directory, ref);
    else
        failure_set(why, "%s", result.reason);
    return NULL;
}

static void add_commit(void *commits, int stream, const char *line)
{
    int length = (int)strcspn(line, " ");
    if (stream == BFW_STDOUT && line[length])
        value_push(commits, json_pack("{s:o, s:o}", "hash", value_format("%.*s", length, line),
                                      "subject", value_text(line + length + 1)));
}

json_t *git_range(const char *directory, const char *good, const char *bad, failure *why)
{
    AUTO_FREE char *first = git_resolve(directory, good, why);
    AUTO_FREE char *last = first ? git_resolve(directory, bad, why) : NULL;
    if (!last)
        return NULL;
    AUTO_FREE char *range = text_format("%s..%s", first, last);
    AUTO_JSON json_t *commits = json_array();
    if (!git_each_line(directory,
                       (const char *[]){"log", "-1", "--format=%H %s", first, "--", NULL},
                       add_commit, commits, why) ||
        !git_each_line(directory,
                       (const char *[]){"log", "--first-parent", "--reverse", "--format=%H %s",
                                        range, "--", NULL},
                       add_commit, commits, why))
        return NULL;
    if (json_array_size(commits) < 2) {
        failure_set(why, "the range %s..%s is empty; write the older commit first", good, bad);
        return NULL;
    }
    AUTO_FREE char *related =
        git_ask(directory, (const char *[]){"merge-base", "--is-ancestor", first, last, NULL}, why);
    if (!related)
        failure_set(why, "%s is not an ancestor of %s; start the range at their merge base", good,
                    bad);
    return related ? json_incref(commits) : NULL;
}
