#include "bundle/scrub.h"

#include "base/digest.h"
#include "base/secrets.h"
#include "store/tables.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#define PSEUDONYM_PREFIX "host-"

typedef struct scrubber {
    store *to;
    const char *label;
    json_t *words; /* each word to replace, and by what */
    bool in_names; /* inside labels, axes or a name, where only paths are rewritten */
} scrubber;

static void add_word(scrubber *job, const char *word, const char *replacement)
{
    if (word && strlen(word) > 1 && !value_get(job->words, word))
        value_set_text(job->words, word, replacement);
}

static void add_user(scrubber *job, const char *home, const char *user)
{
    AUTO_FREE char *trimmed = home ? text_slice(home, strlen(home) - text_ends(home, "/")) : NULL;
    add_word(job, trimmed, "~");
    add_word(job, user, "user");
}

/* The pseudonym comes from the machine's id, which a guess at the host name does not give. */
static bool learn_host(void *user, const char *table, json_t *row, failure *why)
{
    (void)table, (void)why;
    scrubber *job = user;
    const char *host = text_or(value_get_text(row, "host"), "");
    if (value_get_flag(value_get(row, "facts"), "anonymous"))
        return true;
    AUTO_FREE char *pseudonym =
        text_format(PSEUDONYM_PREFIX "%.8s", text_or(value_get_text(row, "id"), ""));
    AUTO_FREE char *numbered = NULL, *short_host = text_slice(host, strcspn(host, "."));
    size_t hosts = 0;
    EACH_MEMBER (word, replacement, job->words)
        hosts += job->label && text_equal(json_string_value(replacement), job->label);
    if (hosts)
        numbered = text_format("%s-%s", job->label, pseudonym + strlen(PSEUDONYM_PREFIX));
    const char *shown = text_or(numbered, text_or(job->label, pseudonym));
    value_set_text(job->words, host,
                   value_get_text(job->words, host) ? value_get_text(job->words, host) : shown);
    add_word(job, short_host, value_get_text(job->words, host));
    return true;
}

/* Runs imported from a cluster carry another home than this process has. */
static bool learn_user(void *user, const char *table, json_t *row, failure *why)
{
    (void)table, (void)why;
    const json_t *account = value_get(value_get(row, "config"), "account");
    add_user(user, value_get_text(account, "home"), value_get_text(account, "user"));
    return true;
}

static char *scrub_text(const char *text, void *user)
{
    const scrubber *job = user;
    char *clean = secrets_mask(text);
    /* Directories first: they contain the user's name. */
    int last_pass = job->in_names && !strchr(text, '/');
    for (int directories = 1; directories >= last_pass; directories--)
        EACH_MEMBER (word, replacement, job->words)
            if ((*word == '/') == directories && strlen(word) > 1 && strstr(clean, word)) {
                char *next = text_replace(clean, word, json_string_value(replacement), true);
                free(clean);
                clean = next;
            }
    return clean;
}

/* A user called "test" or a host called "cuda" must not rename or merge results. */
static bool holds_names(const char *key)
{
    static const char *const keys[] = {
        "runner",  "tool",    "metric", "labels", "status", "kind",    "role", "description",
        "records", "outcome", "axis",   "vendor", "axes",   "variant", "name", "value"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (text_equal(keys[i], key))
            return true;
    return false;
}

static json_t *scrub_value(const json_t *value, scrubber *job)
{
    if (!json_is_object(value) && !json_is_array(value))
        return value_rewrite(value, scrub_text, job);
    json_t *clean = json_is_object(value) ? json_object() : json_array();
    EACH_ITEM (item, value)
        value_push(clean, scrub_value(item, job));
    EACH_MEMBER (key, member, value) {
        AUTO_FREE char *path = strchr(key, '/') ? scrub_text(key, job) : NULL;
        scrubber inside = *job;
        inside.in_names |= holds_names(key);
        if (!text_equal(key, "account"))
            value_set(clean, text_or(path, key), scrub_value(member, &inside));
    }
    return clean;
}

static bool copy_row(void *user, const char *table, json_t *row, failure *why)
{
    scrubber *job = user;
    AUTO_JSON json_t *clean = scrub_value(row, job);
    if (text_equal(table, "machines")) {
        const json_t *shown = value_get(job->words, value_get_text(row, "host"));
        json_t *facts = value_map_at(clean, "facts");
        value_set(facts, "anonymous", json_true());
        if (shown) {
            value_set(clean, "host", value_share(shown));
            value_set(facts, "host", value_share(shown));
        }
    }
    store_put_row(job->to, table, clean);
    return store_check(job->to, why);
}

store *scrub_copy(store *from, const char *name, const char *label, failure *why)
{
    AUTO_JSON json_t *words = json_object();
    scrubber job = {store_open_scratch(why), label, words};
    if (!job.to)
        return NULL;
    const struct passwd *account = getpwuid(getuid());
    add_user(&job, getenv("HOME"), getenv("USER"));
    add_user(&job, account ? account->pw_dir : NULL,
             account ? account->pw_name : getenv("LOGNAME"));
    bool copied = store_each_row(from, "machines", name, learn_host, &job, why) &&
                  store_each_row(from, "sittings", name, learn_user, &job, why);
    struct utsname system;
    uname(&system);
    add_word(&job, system.nodename, text_or(label, "host"));
    store_begin(job.to);
    for (const char *const *table = store_tables; *table && copied; table++)
        copied = store_each_row(from, *table, name, copy_row, &job, why);
    if (!copied || !store_commit(job.to, why))
        store_close(&job.to);
    return job.to;
}
