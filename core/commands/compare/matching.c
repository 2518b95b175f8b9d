#include "compare/matching.h"

#include "base/words.h"
#include "judge/series.h"

typedef struct sided {
    const observation *one;
    int side;
} sided;

typedef struct matcher {
    const match_request *request;
    const json_t *description;
    sided *members;
    size_t count;
    json_t *values[SIDES]; /* by column: the values seen, as keys */
    json_t *dropped, *followers;
    json_t *varying; /* the labels, and the columns that are not the same in all members */
    json_t *keyed;   /* those of them that a row is matched on */
    matching *out;
} matcher;

int matching_side(const match_request *request, const observation *one)
{
    AUTO_FREE char *value = observation_value(one, request->by);
    int side = 0;
    while (side < SIDES && !value_has_text(request->chosen->values[side], value))
        side++;
    return side;
}

bool matching_has_both(const matched_row *row)
{
    return row->counts[BASELINE] && row->counts[VARIANT];
}

const json_t *matching_deciding_labels(const matched_row *row)
{
    return value_get(value_get(row->members[BASELINE][0]->take, "definition"), "labels");
}

bool matching_decides(const matched_row *row)
{
    return series_matches(row->labels, matching_deciding_labels(row));
}

const char *matching_metric(const observations *list, const matched_row *row)
{
    const char *metric = NULL;
    for (size_t i = 0; !metric && i < row->counts[BASELINE]; i++)
        metric = observation_metric(list, row->members[BASELINE][i]);
    return metric;
}

static void gather(matcher *state)
{
    const observations *list = state->request->list;
    EACH_OF (const observation, one, list->items, list->count) {
        int side = text_equal(one->tool, state->out->tool) && observation_has_figures(one)
                       ? matching_side(state->request, one)
                       : SIDES;
        if (side == SIDES)
            continue;
        APPEND(state->members, state->count, (sided){one, side});
        value_note_differences(state->varying, state->members[0].one->columns, one->columns);
        json_object_update_missing(state->varying, one->labels);
    }
}

static void gather_values(matcher *state)
{
    for (size_t i = 0; i < state->count; i++) {
        json_t *columns = state->members[i].one->columns,
               *seen = state->values[state->members[i].side];
        /* The first of a side stands for all in the columns that never vary. */
        EACH_MEMBER (name, unused, json_object_size(seen) ? state->varying : columns) {
            const json_t *value = json_object_get(columns, name);
            AUTO_FREE char *shown = value_show(value);
            if (value)
                value_set(value_map_at(seen, name), shown, json_true());
        }
    }
}

static bool is_axis(const matcher *state, const char *name)
{
    AUTO_FREE char *plain = text_replace(name, NAMESAKE_SUFFIX, "", false);
    EACH_OF (const sided, member, state->members, state->count) {
        const json_t *axes = value_get(value_get(member->one->take, "definition"), "axes");
        if (value_get(axes, name) || value_get(axes, plain))
            return true;
    }
    return false;
}

/* The side that gives a column where the other only takes its default; else SIDES. */
static int lone_side(const matcher *state, const char *name)
{
    bool stated[SIDES] = {false};
    for (size_t i = 0; i < state->count; i++)
        stated[state->members[i].side] |= observation_states(state->members[i].one, name);
    return stated[BASELINE] == stated[VARIANT] ? SIDES : stated[BASELINE] ? BASELINE : VARIANT;
}

static bool shares_a_value(const json_t *a, const json_t *b)
{
    EACH_MEMBER (value, unused, a)
        if (value_get(b, value))
            return true;
    return false;
}

static void drop_all(matcher *state, const json_t *names)
{
    EACH_ITEM (name, names)
        value_set(state->dropped, text_or(json_string_value(name), ""), json_true());
}

/* Between two revisions nothing else may differ, or "faster" could be another model's doing. */
static void classify(matcher *state, const char *name)
{
    const json_t *a = value_get(state->values[BASELINE], name),
                 *b = value_get(state->values[VARIANT], name);
    bool by_revision = text_equal(state->request->by, REVISION_COLUMN);
    if (value_get(state->dropped, name) || shares_a_value(a, b))
        return;
    if (!a || !b || !by_revision || is_axis(state, name) || lone_side(state, name) != SIDES)
        value_set(state->followers, name, json_true());
    else
        value_push(state->out->differing, value_text(name));
}

/* An axis that is a build's ref only names the commit: neither may keep the other's rows apart. */
static void drop_names_of_commits(matcher *state, const char *revision)
{
    for (size_t i = 0; i < state->count; i++) {
        const json_t *definition = value_get(state->members[i].one->take, "definition");
        const json_t *ref = value_get(value_get(value_get(definition, "params"), "build"), "ref");
        EACH_MEMBER (axis, value, ref ? value_get(definition, "axes") : NULL) {
            if (!json_equal(value, ref))
                continue;
            value_set(state->dropped, axis, json_true());
            if (text_equal(axis, state->request->by)) {
                value_set(state->dropped, text_or(revision, REVISION_COLUMN), json_true());
                drop_all(state, value_get(state->description, "follows"));
            }
        }
    }
}

static void choose_columns(matcher *state)
{
    AUTO_JSON json_t *always = json_pack("[sss]", state->request->by, "sitting", "file");
    const char *revision = value_get_text(state->description, "revision");
    bool by_revision = text_equal(state->request->by, REVISION_COLUMN);
    /* The revision counts once: under the tool's name for it if it has one. */
    if (value_get(state->values[BASELINE], revision) || value_get(state->values[VARIANT], revision))
        value_push(always, value_text(REVISION_COLUMN));
    if (by_revision && revision)
        value_push(always, value_text(revision));
    drop_all(state, always);
    drop_names_of_commits(state, revision);
    drop_all(state, state->request->ignored);
    drop_all(state, by_revision || value_has_text(state->request->ignored, revision)
                        ? value_get(state->description, "follows")
                        : NULL);
    AUTO_JSON json_t *names = value_copy_map(state->values[BASELINE]);
    json_object_update(names, state->values[VARIANT]);
    bool two_sided =
        json_object_size(state->values[BASELINE]) && json_object_size(state->values[VARIANT]);
    EACH_MEMBER (name, unused, two_sided ? names : NULL)
        classify(state, name);
}

static json_t *without(const json_t *map, const matcher *state)
{
    json_t *kept = value_copy_map(map);
    EACH_MEMBER (name, unused, state->dropped)
        json_object_del(kept, name);
    EACH_MEMBER (name, unused, state->followers)
        json_object_del(kept, name);
    return kept;
}

static void choose_keyed(matcher *state)
{
    json_decref(state->keyed);
    state->keyed = without(state->varying, state);
}

static const char *const added_columns[] = {"file", "sitting", "host"};

/* A label that only shares its name with one of those is not dropped with it. */
static const json_t *namesake(const matcher *state, const observation *one, const char *name)
{
    bool is_meant = value_has_text(state->request->ignored, name) ||
                    (text_equal(name, state->request->by) && !value_get(one->columns, name));
    return is_meant ? NULL : value_get(one->labels, name);
}

static json_t *labels_of(const matcher *state, const observation *one)
{
    json_t *kept = without(one->labels, state);
    for (size_t i = 0; i < LENGTH(added_columns); i++)
        if (namesake(state, one, added_columns[i]))
            value_set(kept, added_columns[i],
                      value_share(value_get(one->labels, added_columns[i])));
    return kept;
}

/* As text, so that 8 and "8" match. */
static char *key_of(const matcher *state, const observation *one)
{
    buffer key = {0};
    EACH_MEMBER (name, unused, state->keyed) {
        const json_t *values[] = {value_get(one->columns, name), value_get(one->labels, name)};
        for (size_t i = 0; i < LENGTH(values); i++) {
            value_show_in(&key, values[i]);
            buffer_add(&key, values[i] ? "\x1f" : "\x1e", 1);
        }
    }
    for (size_t i = 0; i < LENGTH(added_columns); i++) {
        value_show_in(&key, namesake(state, one, added_columns[i]));
        buffer_add(&key, "\x1f", 1);
    }
    return buffer_take(&key);
}

/* A column follows the compared one only if leaving it out merges no two rows of one side. */
static void check_followers(matcher *state)
{
    AUTO_JSON json_t *first = json_object(), *needed = json_object();
    for (size_t i = 0; i < state->count && json_object_size(state->followers); i++) {
        const observation *one = state->members[i].one;
        AUTO_FREE char *row = key_of(state, one),
                       *key = text_format("%d %s", state->members[i].side, row);
        if (!value_get(first, key))
            value_set(first, key, value_share(one->columns));
        EACH_MEMBER (name, unused, state->followers) {
            const json_t *own = json_object_get(one->columns, name),
                         *other = json_object_get(value_get(first, key), name);
            if (!value_equal(own, other))
                value_set(needed, name, json_true());
        }
    }
    EACH_MEMBER (name, unused, needed) {
        json_object_del(state->followers, name);
        value_push(state->out->differing, value_text(name));
    }
}

/* Whether two configurations have different cases in one row, and either is on both sides. */
static bool mixes_configurations(const matcher *state)
{
    AUTO_JSON json_t *first = json_object(), *of_baseline = json_object(),
                     *of_variant = json_object();
    bool mixed = false;
    EACH_OF (const sided, member, state->members, state->count) {
        const observation *one = member->one;
        if (!observation_is_own(one))
            continue;
        AUTO_FREE char *row = key_of(state, one), *key = text_format("%d %s", member->side, row),
                       *name = value_show(observation_configuration(one));
        if (!value_get(first, key))
            value_set(first, key, json_integer(member - state->members));
        const observation *other = state->members[value_get_integer(first, key)].one;
        mixed |= !value_equal(observation_configuration(one), observation_configuration(other)) &&
                 !value_equal(value_get(one->take, "portable_key"),
                              value_get(other->take, "portable_key"));
        value_set(member->side == BASELINE ? of_baseline : of_variant, name, json_true());
    }
    return mixed && shares_a_value(of_baseline, of_variant);
}

/* Parameters are no columns, so one configuration could pass for a newer take of another. */
static void part_configurations(matcher *state)
{
    if (!mixes_configurations(state))
        return;
    value_set(state->keyed, "configuration", json_true());
    EACH_OF (const sided, member, state->members, state->count)
        if (!value_get(member->one->columns, "configuration"))
            value_set(member->one->columns, "configuration",
                      value_share(observation_configuration(member->one)));
}

/* The side without the column may have had another default than today's. */
static bool note_assumed(const matcher *state, const char *name)
{
    int side = text_equal(state->request->by, REVISION_COLUMN) ? lone_side(state, name) : SIDES;
    const json_t *usual = value_get(value_get(state->description, "defaults"), name);
    if (side == SIDES || !usual)
        return false;
    AUTO_JSON json_t *values = value_keys(value_get(state->values[side], name));
    AUTO_FREE char *listed = words_join(values, ", "), *shown = value_show(usual);
    value_set(state->out->assumed, name,
              value_format("only %s has %s (%s, where the default is %s), so rows were matched "
                           "without that, and the comparison may include its effect",
                           state->request->chosen->names[side], name, listed, shown));

    return true;
}

static void note_followers(const matcher *state)
{
    AUTO_BUFFER buffer changing = {0}, lacking = {0};
    EACH_MEMBER (name, unused, state->followers) {
        if (note_assumed(state, name))
            continue;
        json_t *a = value_get(state->values[BASELINE], name),
               *b = value_get(state->values[VARIANT], name);
        buffer *listed = a && b ? &changing : &lacking;
        buffer_separate(listed, ", ");
        buffer_text(listed, name);
        if (json_object_size(a) == 1 && json_object_size(b) == 1)
            buffer_format(listed, " (\"%s\" against \"%s\")",
                          json_object_iter_key(json_object_iter(a)),
                          json_object_iter_key(json_object_iter(b)));
    }
    if (changing.length)
        value_push(state->out->notes,
                   value_format(
                       "these change together with %s, so the comparison includes their effect: %s",
                       state->request->by, changing.data));
    if (lacking.length)
        value_push(
            state->out->notes,
            value_format("only one side has %s, so rows were matched without that", lacking.data));
}

static void note_merged(const matcher *state, const matched_row *row, int side)
{
    EACH_ITEM (item, state->request->ignored) {
        const char *name = json_string_value(item);
        AUTO_FREE char *first =
            row->counts[side] ? observation_value(row->members[side][0], name) : NULL;
        for (size_t i = 1; i < row->counts[side]; i++) {
            AUTO_FREE char *other = observation_value(row->members[side][i], name);
            if (!text_equal(first, other))
                value_push_once(state->out->notes,
                                value_format("--ignore averages rows of one side that differ in "
                                             "%s; --only %s=VALUE picks one",
                                             name, name));
        }
    }
}

/* A host's name may outlast its hardware, or be that of all the machines of a CI service. */
static void note_other_hardware(const matcher *state, const matched_row *row)
{
    if (!matching_has_both(row) || value_get(state->dropped, "host"))
        return;
    const json_t *a = row->members[BASELINE][0]->take, *b = row->members[VARIANT][0]->take;
    if (!value_equal(value_get(a, "host"), value_get(b, "host")) ||
        value_equal(value_get(a, "hardware"), value_get(b, "hardware")))
        return;
    json_t *note = value_text("the two sides ran on different hardware under one host name, so the "
                              "comparison includes its effect");
    if (text_equal(state->request->by, REVISION_COLUMN))
        value_set(state->out->assumed, "host", note);
    else
        value_push_once(state->out->notes, note);
}

static bool outranks(const json_t *take, const json_t *other)
{
    bool current = value_get_flag(take, "current");
    return current != value_get_flag(other, "current")
               ? current
               : value_get_integer(take, "stamp") > value_get_integer(other, "stamp");
}

/* Two takes of a case differ in engine, parameters or sitting by --fresh, and never pool. */
static size_t keep_newest_take(matched_row *row, int side, bool *crowded)
{
    const json_t *newest = NULL;
    for (size_t i = 0; i < row->counts[side]; i++) {
        const observation *one = row->members[side][i];
        if (observation_is_own(one) && (!newest || outranks(one->take, newest)))
            newest = one->take;
    }
    size_t kept = 0, before = row->counts[side];
    for (size_t i = 0; i < before; i++) {
        const json_t *take = row->members[side][i]->take;
        if (!newest || json_equal(value_get(take, "id"), value_get(newest, "id")))
            row->members[side][kept++] = row->members[side][i];
        else if (value_get_flag(take, "current"))
            *crowded |=
                !value_equal(value_get(take, "portable_key"), value_get(newest, "portable_key"));
    }
    row->counts[side] = kept;
    return before - kept;
}

static const json_t *imported_file(const observation *one)
{
    return value_get(value_get(one->sitting, "settings"), "file");
}

/* A file that was written anew between two imports stands for what it held last. */
static size_t keep_newest_edition(matched_row *row, int side)
{
    size_t kept = 0, before = row->counts[side];
    for (size_t i = 0; i < before; i++) {
        const observation *one = row->members[side][i], *last = row->members[side][before - 1];
        if (!json_equal(imported_file(one), imported_file(last)) ||
            json_equal(value_get(one->sitting, "edition"), value_get(last->sitting, "edition")))
            row->members[side][kept++] = one;
    }
    row->counts[side] = kept;
    return before - kept;
}

static void form_rows(matcher *state)
{
    matching *out = state->out;
    AUTO_JSON json_t *positions = json_object();
    for (size_t i = 0; i < state->count; i++) {
        const observation *one = state->members[i].one;
        AUTO_FREE char *key = key_of(state, one);
        if (!value_get(positions, key)) {
            value_set(positions, key, json_integer((json_int_t)out->count));
            APPEND(out->rows, out->count,
                   (matched_row){without(one->columns, state), labels_of(state, one)});
        }
        matched_row *row = &out->rows[value_get_integer(positions, key)];
        int side = state->members[i].side;
        APPEND(row->members[side], row->counts[side], one);
    }
    size_t older = state->request->list->replaced;
    for (size_t i = 0; i < out->count; i++)
        for (int side = 0; side < SIDES; side++) {
            older += keep_newest_take(&out->rows[i], side, &out->crowded);
            if (text_equal(state->request->by, "file"))
                older += keep_newest_edition(&out->rows[i], side);
            note_merged(state, &out->rows[i], side);
        }
    EACH_OF (const matched_row, row, out->rows, out->count)
        note_other_hardware(state, row);
    if (out->crowded)
        value_push(out->notes, value_text("different cases fall into one row, and only the newest "
                                          "counts; compare them one at a time"));
    else if (older)
        value_push(out->notes, value_format("where a case was measured more than once, its newest "
                                            "results count; %zu older are left out",
                                            older));
}

matching matching_make(const match_request *request, const char *tool)
{
    matching out = {tool, .notes = json_array(), .differing = json_array(),
                    .assumed = json_object()};
    AUTO_JSON json_t *of_baseline = json_object(), *of_variant = json_object(),
                     *dropped = json_object(), *followers = json_object();
    matcher state = {request,
                     value_get(request->list->tools, tool),
                     .values = {of_baseline, of_variant},
                     dropped,
                     followers,
                     json_object(),
                     .out = &out};
    gather(&state);
    gather_values(&state);
    choose_columns(&state);
    choose_keyed(&state);
    check_followers(&state);
    choose_keyed(&state);
    part_configurations(&state);
    note_followers(&state);
    form_rows(&state);
    free(state.members);
    json_decref(state.varying);
    json_decref(state.keyed);
    return out;
}

void matching_free(matching *found)
{
    for (size_t i = 0; i < found->count; i++) {
        json_decref(found->rows[i].columns);
        json_decref(found->rows[i].labels);
        free((void *)found->rows[i].members[BASELINE]);
        free((void *)found->rows[i].members[VARIANT]);
    }
    free(found->rows);
    json_decref(found->notes);
    json_decref(found->differing);
    json_decref(found->assumed);
}
