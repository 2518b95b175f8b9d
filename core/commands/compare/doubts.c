#include "compare/doubts.h"

#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "report/gating.h"
#include "report/scatter.h"
#include "store/sittings.h"

#include <math.h>

/* Parameters are no columns, so a difference that no axis accounts for has to be said. */
static void note_other_params(result_set *results, const matched_row *row)
{
    const json_t *a = value_get(row->members[BASELINE][0]->take, "definition"),
                 *b = value_get(row->members[VARIANT][0]->take, "definition");
    const run *first_a = &row->members[BASELINE][0]->run, *first_b = &row->members[VARIANT][0]->run;
    if (!value_get(a, "axes") || !value_get(b, "axes") ||
        text_equal(first_a->sitting.hex, first_b->sitting.hex))
        return;
    AUTO_JSON json_t *differing = json_object();
    value_note_differences(differing, value_get(a, "params"), value_get(b, "params"));
    if (json_equal(value_get(value_get(value_get(a, "params"), "build"), "steps"),
                   value_get(value_get(value_get(b, "params"), "build"), "steps")))
        json_object_del(differing, "build");
    AUTO_JSON json_t *names = value_keys(differing);
    AUTO_FREE char *listed = words_join(names, ", ");
    if (*listed)
        results_note(results,
                     "the two sides were also run with different parameters: %s; `bfw compare -r "
                     "json` shows them",
                     listed);
}

/* Whether this case once had what the other has in that part of its fingerprint. */
static bool once_had(const observation *one, const observation *other, const char *part)
{
    AUTO_JSON json_t *takes =
        store_takes_of_case(one->db, value_get_text(one->take, "portable_key"), "run", NULL);
    EACH_ITEM (take, takes)
        if (value_equal(value_get(value_get(take, "fingerprint"), part),
                        value_get(value_get(other->take, "fingerprint"), part)))
            return true;
    return false;
}

/* Whether they are two cases on the axis `by` that start one program on one machine. */
static bool share_an_engine(const json_t *take_a, const json_t *take_b, const char *by)
{
    const json_t *a = value_get(take_a, "definition"), *b = value_get(take_b, "definition");
    return value_get(value_get(a, "axes"), by) &&
           !value_equal(value_get(take_a, "portable_key"), value_get(take_b, "portable_key")) &&
           value_equal(value_get(take_a, "machine"), value_get(take_b, "machine")) &&
           value_equal(value_get(value_get(a, "params"), "build"),
                       value_get(value_get(b, "params"), "build")) &&
           value_equal(json_array_get(value_get(a, "command"), 0),
                       json_array_get(value_get(b, "command"), 0));
}

/* A commit brings its own program, and an axis may bring any file, unless a case's past shows that
 * the file changed for both. */
void doubts_check_unpaired(result_set *results, const compare_request *request,
                           const matched_row *row)
{
    const observation *a = row->members[BASELINE][0], *b = row->members[VARIANT][0];
    if (!observation_is_own(a) || !observation_is_own(b) ||
        identifier_equal(a->run.sitting, b->run.sitting))
        return;
    bool of_commits = text_equal(request->match.by, REVISION_COLUMN), outdated = false,
         one_engine = share_an_engine(a->take, b->take, request->match.by);
    AUTO_JSON json_t *differing = json_object(), *changed = json_array(),
                     *of_no_commit =
                         json_pack("[ssss]", "model", "inputs", "environment", "driver");
    value_note_differences(differing, value_get(a->take, "fingerprint"),
                           value_get(b->take, "fingerprint"));
    EACH_MEMBER (part, unused, differing) {
        bool replaced = one_engine && (once_had(a, b, part) || once_had(b, a, part));
        outdated |= replaced;
        if (replaced || (one_engine && text_equal(part, "program")) ||
            (of_commits && value_has_text(of_no_commit, part)))
            value_push(changed, value_text(part));
    }
    AUTO_FREE char *listed = words_join(changed, ", ");
    if (*listed)
        results_note(results,
                     "the two sides also differ in what they ran (%s), so the comparison includes "
                     "that effect",
                     listed);
    if (outdated && !isnan(request->gate_margin))
        gating_add_finding(results,
                           (gate_finding){GATE_INCONCLUSIVE, "changed between the two sides"},
                           "the fingerprint");
}

/* Machines are expected to run the same files. */
static void note_other_files(result_set *results, const compare_request *request,
                             const matched_row *row)
{
    if (!text_equal(request->match.by, "host"))
        return;
    const json_t *a = value_get(row->members[BASELINE][0]->take, "fingerprint"),
                 *b = value_get(row->members[VARIANT][0]->take, "fingerprint");
    AUTO_JSON json_t *differing = json_array();
    EACH_MEMBER (part, value, a)
        if (value_get(b, part) && !json_equal(value, value_get(b, part)))
            value_push(differing, value_text(part));
    AUTO_FREE char *listed = words_join(differing, ", ");
    if (*listed)
        results_note(results,
                     "the two machines also differ in what they ran (%s), so the comparison "
                     "includes that effect",
                     listed);
}

/* A run that reuses stored results adds none, so the newest side may not be the present state. */
static void note_abandoned(result_set *results, const compare_request *request,
                           const matched_row *row)
{
    if (value_get_flag(row->members[VARIANT][0]->take, "abandoned"))
        results_note(results,
                     "the latest run went back to results from before those of %s, so those do not "
                     "show how things now stand; `bfw -c FILE --fresh` measures that",
                     request->match.chosen->names[VARIANT]);
}

void doubts_add(result_set *results, const compare_request *request, const char *text)
{
    results_note(results, "%s", text);
    if (request->classic)
        notice(NOTICE_WARNING, "%s", text);
}

static void note_scatter(result_set *results, const compare_request *request,
                         const matched_row *row, const series_set *figures, const char *metric)
{
    for (int side = 0; side < SIDES; side++) {
        if (observation_is_own(row->members[side][0]))
            continue;
        AUTO_FREE char *warning = scatter_warning(figures[side].items, metric);
        if (!warning && !(warning = scatter_warning_of_files(figures[side].items, metric)))
            continue;
        AUTO_FREE char *text =
            text_format("in %s, %s", request->match.chosen->names[side], warning);
        doubts_add(results, request, text);
    }
}

/* As after `bfw compare new.json old.json`. A number that follows the revision counts upwards. */
static void note_reversed_sides(result_set *results, const compare_request *request,
                                const matched_row *row)
{
    const char *tool = row->members[BASELINE][0]->tool;
    const match_request *match = &request->match;
    if (match->chosen->named_baseline ||
        !(text_equal(match->by, REVISION_COLUMN) || text_equal(match->by, "file")))
        return;
    EACH_ITEM (item, value_get(value_get(match->list->tools, tool), "follows")) {
        const char *column = json_string_value(item);
        long long first = value_get_integer(row->members[BASELINE][0]->columns, column),
                  other = value_get_integer(row->members[VARIANT][0]->columns, column);
        AUTO_FREE char *note = text_format(
            "the baseline is the newer side (%s %lld against %lld), so a loss since the older one "
            "shows as a gain; name the baseline with -b",
            column, first, other);
        if (other > 0 && first > other && !value_has_text(results_list(results, "notes"), note))
            doubts_add(results, request, note);
    }
}

static bool is_named(const char *file, const char *const *meanings)
{
    AUTO_JSON json_t *words = words_split(path_name(file), "-_. ");
    while (*meanings && !value_has_text(words, *meanings))
        meanings++;
    return *meanings != NULL;
}

/* As after `bfw compare *.json`, since a shell sorts "after" before "before". */
static void note_reversed_files(result_set *results, const compare_request *request,
                                const matched_row *row)
{
    const char *first = text_or(value_get_text(row->members[BASELINE][0]->columns, "file"), ""),
               *other = text_or(value_get_text(row->members[VARIANT][0]->columns, "file"), "");
    AUTO_FREE char *note = text_format("the baseline is %s, which seems to be the newer side, so a "
                                       "loss shows as a gain; give %s first",
                                       first, other);
    if (!request->match.chosen->named_baseline && !text_equal(first, other) &&
        is_named(first, (const char *[]){"after", "new", NULL}) &&
        is_named(other, (const char *[]){"before", "old", NULL}) &&
        !value_has_text(results_list(results, "notes"), note))
        doubts_add(results, request, note);
}

void doubts_check_row(result_set *results, const compare_request *request, const matched_row *row,
                      const series_set *figures, const char *metric)
{
    note_scatter(results, request, row, figures, metric);
    note_other_params(results, row);
    note_other_files(results, request, row);
    note_abandoned(results, request, row);
    note_reversed_sides(results, request, row);
    note_reversed_files(results, request, row);
}

static bool has_replaced_take(const observations *list)
{
    EACH_OF (const observation, one, list->items, list->count)
        if (value_get_flag(one->take, "replaced"))
            return true;
    return false;
}

/* Results are always the same as themselves, which hides the change that was meant. A campaign that
 * was resumed is in two sittings, and a file that has grown still has the rows of its copy. */
void doubts_check_shared(result_set *results, const compare_request *request, const matching *found)
{
    const match_request *match = &request->match;
    bool resumed = false, copied = false, grown = false;
    EACH_OF (const matched_row, row, found->rows, found->count) {
        grown |= row->counts[VARIANT] > row->counts[BASELINE];
        if (!matching_has_both(row))
            continue;
        const run *a = &row->members[BASELINE][0]->run, *b = &row->members[VARIANT][0]->run;
        if (observation_is_own(row->members[BASELINE][0]))
            resumed |= identifier_equal(a->take, b->take);
        else /* without a time, two rows may be equal by chance */
            copied |= *a->started && identifier_equal(a->id, b->id);
    }
    if (resumed && text_equal(match->by, "sitting") && !match->chosen->named_baseline &&
        has_replaced_take(match->list))
        doubts_add(results, request,
                   "the newer sitting only added rounds to the other, so no change lies "
                   "between them; name an earlier one of `bfw history` with -b");
    else if (copied && grown && text_equal(match->by, "file"))
        doubts_add(results, request,
                   "the compared file also holds the baseline's own rows, so those are set "
                   "against themselves; compare by commit, or save only the new rows");
    else
        return;
    if (!isnan(request->gate_margin))
        gating_add_finding(results,
                           (gate_finding){GATE_INCONCLUSIVE, "are parts of one measurement"},
                           "the two sides");
}
