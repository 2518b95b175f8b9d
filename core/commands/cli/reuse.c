#include "cli/reuse.h"

#include "base/files.h"
#include "base/words.h"
#include "system/build.h"
#include "system/snapshot.h"

typedef struct reused {
    size_t cases;
    bool built;
    const char *first, *last; /* when they were measured */
    json_t *unseen, *unchecked;
} reused;

static void add_case(reused *all, const case_state *state, identifier own_sitting)
{
    bool any = false;
    EACH_RUN (one, state->take.runs) {
        if (identifier_equal(one->sitting, own_sitting) || one->role != ROLE_MEASURED)
            continue;
        any = true;
        all->first =
            !all->first || strcmp(one->started, all->first) < 0 ? one->started : all->first;
        all->last = !all->last || strcmp(one->started, all->last) > 0 ? one->started : all->last;
    }
    all->cases += any;
    all->built |=
        any ? state->build != NULL : state->take.runs.count && build_is_reused(state->build);
    EACH_ITEM (name, any ? state->unseen : NULL)
        value_push_once(all->unseen, value_share(name));
    /* A runner that is given a command does not know which models or plugins that loads. */
    const char *program = value_text_at(value_get(state->params, "command"), 0);
    if (any && program && !json_array_size(state->unseen))
        value_push_once(all->unseen, value_text(path_name(program)));
    if (any && state->take.unchecked)
        value_push_once(all->unchecked, value_text(state->take.unchecked));
}

static char *describe_time(const reused *all)
{
    const int to_the_minute = (int)strlen("2026-01-31T12:00");
    if (strncmp(all->first, all->last, to_the_minute) == 0)
        return text_format("at %.*sZ", to_the_minute, all->first);
    return text_format("from %.*sZ to %.*sZ", to_the_minute, all->first, to_the_minute, all->last);
}

static void add_left_out(json_t *notes)
{
    size_t count = json_array_size(snapshot_left_out());
    AUTO_FREE char *more = count > 1 ? text_format(" and %zu more", count - 1) : NULL;
    if (count)
        value_push(
            notes,
            value_format(
                "the build leaves out untracked files that look like results or notes (%s%s); "
                "`git add` those that belong to it",
                value_text_at(snapshot_left_out(), 0), text_or(more, "")));
}

json_t *reuse_notes(const sitting *in)
{
    AUTO_JSON json_t *unseen = json_array(), *unchecked = json_array();
    reused all = {.unseen = unseen, .unchecked = unchecked};
    EACH_OF (const case_state, state, in->cases, in->plan->case_count)
        add_case(&all, state, identifier_from(value_get_text(in->row, "id")));
    json_t *notes = json_array();
    add_left_out(notes);
    if (all.built)
        value_push(
            notes,
            value_text(
                "the results rest on an earlier build, and bfw cannot see what a build reads "
                "outside its source, nor variables other than the compilers'; after "
                "changing those, run `bfw cache --prune` and use --fresh"));
    if (!all.cases)
        return notes;
    AUTO_FREE char *when = describe_time(&all), *names = words_join(unseen, " or ");
    value_push(
        notes,
        value_format("stored runs of %zu case%s are reused, measured %s; --fresh measures again",
                     all.cases, text_plural(all.cases), when));
    if (*names)
        value_push(notes,
                   value_format(
                       "bfw cannot see what %s goes on to read, import or start, so a change there "
                       "would not be noticed; list such files under `inputs`",
                       names));
    EACH_ITEM (parts, unchecked)
        value_push(notes, value_format("runs that bfw 1.0 stored are reused although it did not "
                                       "record all that counts now (%s); "
                                       "no new run joins them",
                                       json_string_value(parts)));
    return notes;
}
