/* Choosing two revisions: by branch, tag or hash, or else from the history of master or main. */
#include "compare/sides.h"

#include "base/words.h"
#include "system/git.h"

enum { SHORTEST_HASH = 4, USUAL_HASH = 7 };

typedef struct chooser {
    json_t *times; /* each revision's newest time, in order of appearance */
    const checkout *here;
    json_t *depths; /* of the main branch's ancestors that have data, by revision */
} chooser;

static bool is_hash(const char *text)
{
    return strlen(text) >= SHORTEST_HASH && !text[strspn(text, "0123456789abcdef")];
}

/* Hashes of any length; "HASH-dirty" is another revision than its commit. */
static bool same_commit(const char *a, const char *b)
{
    return text_equal(a, b) ||
           (is_hash(a) && is_hash(b) && (text_starts(a, b) || text_starts(b, a)));
}

static json_t *spellings_of(const chooser *state, const char *hash)
{
    json_t *spellings = json_array();
    EACH_MEMBER (revision, time, state->times)
        if (same_commit(revision, hash))
            value_push(spellings, value_text(revision));
    return spellings;
}

static bool is_one_commit(const json_t *spellings)
{
    EACH_ITEM (a, spellings)
        EACH_ITEM (b, spellings)
            if (!same_commit(json_string_value(a), json_string_value(b)))
                return false;
    return true;
}

static json_t *resolve(const chooser *state, const char *typed, const char *side, failure *why)
{
    bool exact = value_get(state->times, typed) != NULL;
    AUTO_FREE char *hash = exact || !state->here->refs ? NULL : git_resolve(".", typed, why);
    AUTO_JSON json_t *spellings = spellings_of(state, text_or(hash, typed)),
                     *known = value_keys(state->times);
    if (exact && !is_one_commit(spellings))
        return json_pack("[s]", typed);
    if (json_array_size(spellings) && is_one_commit(spellings))
        return json_incref(spellings);
    AUTO_FREE char *hint = words_suggest(typed, json_array_size(spellings) ? spellings : known);
    failure_set(why, "%s for the %s \"%s\"%s",
                json_array_size(spellings) ? "several commits have data" : "there is no data", side,
                typed, hint);
    return NULL;
}

static void note_depth(chooser *state, const char *hash, uint64_t lengths, size_t rank)
{
    for (size_t length = SHORTEST_HASH, whole = strlen(hash); length <= whole; length++) {
        if (!(lengths >> (length - 1) & 1))
            continue;
        AUTO_FREE char *prefix = text_slice(hash, length);
        if (value_get(state->times, prefix) && !value_get(state->depths, prefix))
            value_set(state->depths, prefix, json_integer((json_int_t)rank));
    }
}

/* `depths` lists the nearest ancestor first. */
static void find_depths(chooser *state)
{
    uint64_t lengths = 0;
    EACH_MEMBER (revision, time, state->times)
        lengths |=
            is_hash(revision) && strlen(revision) <= 64 ? (uint64_t)1 << (strlen(revision) - 1) : 0;
    EACH_ITEM (commit, state->here->ancestors)
        if (json_string_length(commit) <= 64)
            note_depth(state, json_string_value(commit), lengths, commit_index);
}

/* The newest revision that is not taken; with `off_main`, only one outside the main branch. */
static const char *newest_other(const chooser *state, const json_t *taken, bool off_main)
{
    const char *newest = NULL;
    EACH_MEMBER (revision, time, state->times)
        if (!value_has_text(taken, revision) && !(off_main && value_get(state->depths, revision)) &&
            (!newest || strcmp(json_string_value(time), value_get_text(state->times, newest)) >= 0))
            newest = revision;
    return newest;
}

static bool choose_defaults(sides *out, chooser *state, failure *why)
{
    find_depths(state);
    /* Of two commits of the main branch, the nearer is the newer one. */
    if (out->in_order && json_object_size(state->depths) == SIDES)
        json_object_clear(state->depths);
    EACH_MEMBER (revision, depth, state->depths)
        if (!out->values[BASELINE] && !value_has_text(out->values[VARIANT], revision))
            out->values[BASELINE] = spellings_of(state, revision);
    const char *newest = text_or(newest_other(state, out->values[BASELINE], true),
                                 newest_other(state, out->values[BASELINE], false));
    if (!out->values[VARIANT] && newest)
        out->values[VARIANT] = spellings_of(state, newest);
    const char *older = newest_other(state, out->values[VARIANT], false);
    AUTO_JSON json_t *spellings = older ? spellings_of(state, older) : NULL,
                     *known = value_keys(state->times);
    if (!out->values[BASELINE] &&
        json_array_size(spellings) + json_array_size(out->values[VARIANT]) ==
            json_array_size(known))
        out->values[BASELINE] = json_incref(spellings);
    if (out->values[BASELINE] && out->values[VARIANT])
        return true;
    AUTO_FREE char *listed = words_join(known, ", ");
    if (!older || !out->values[VARIANT])
        return FAIL(why,
                    "only %s has data, so there is nothing to compare; --by file, --by sitting or "
                    "--by COLUMN compares on something else",
                    listed);
    return FAIL(why, "%s, so choose the baseline with -b; there is data for %.600s",
                state->here->refs ? "no commit of master or main has data"
                                  : "this is no git repository",
                listed);
}

static char *name_side(const chooser *state, const json_t *spellings, const char *typed)
{
    const char *revision = value_text_at(spellings, 0), *name = NULL;
    EACH_ITEM (ref, is_hash(revision) && strlen(revision) >= USUAL_HASH ? state->here->refs : NULL)
        if (same_commit(revision, value_text_at(ref, 1)) &&
            (!name || text_equal(value_text_at(ref, 0), typed)))
            name = value_text_at(ref, 0);
    return name || !is_hash(revision) ? text_copy(text_or(name, revision))
                                      : text_slice(revision, 12);
}

bool sides_of_revisions(sides *out, const json_t *revisions, checkout *here,
                        const char *const typed[SIDES], bool own_names, failure *why)
{
    AUTO_JSON json_t *times = json_object(), *depths = json_object();
    EACH_ITEM (one, revisions) {
        AUTO_FREE char *revision = value_show(value_get(one, "revision"));
        const char *time = text_or(out->in_order ? NULL : value_get_text(one, "time"), "");
        if (strcmp(time, text_or(value_get_text(times, revision), "")) >= 0)
            value_set_text(times, revision, time);
    }
    checkout_read(here);
    out->guessed = !typed[VARIANT];
    chooser state = {times, here, depths};
    for (int side = 0; side < SIDES; side++)
        if (typed[side] &&
            !(out->values[side] = resolve(&state, typed[side],
                                          side == BASELINE ? "baseline" : "compared commit", why)))
            return false;
    if ((!typed[BASELINE] || !typed[VARIANT]) && !choose_defaults(out, &state, why))
        return false;
    out->backwards = !typed[BASELINE] && !typed[VARIANT] &&
                     value_get(depths, value_text_at(out->values[VARIANT], 0));
    for (int side = 0; side < SIDES; side++)
        out->names[side] = name_side(&state, out->values[side], own_names ? typed[side] : NULL);
    return !json_equal(out->values[BASELINE], out->values[VARIANT]) ||
           FAIL(why, "-b and -c name the same commit; --by file or --by sitting compares a commit "
                     "with itself");
}
