/* bfw compare */
#include "compare/compare.h"
#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/publish.h"
#include "host/catalog.h"
#include "plan/selection.h"
#include "store/foreign.h"
#include "store/sittings.h"

#include <math.h>

typedef struct opened_input {
    input file;
    store *db; /* NULL until its rows are needed */
    bool left_out;
} opened_input;

typedef struct comparing {
    const arguments *given;
    opened_input *inputs;
    size_t count;
    json_t *only, *unread;
    observations list;
    checkout here;
    sides chosen;
    char *by;
} comparing;

static void comparing_free(comparing *state)
{
    observations_free(&state->list);
    checkout_free(&state->here);
    for (size_t i = 0; i < state->count; i++) {
        store_close(&state->inputs[i].db);
        input_close(&state->inputs[i].file);
    }
    free(state->inputs);
    free(state->by);
    json_decref(state->only);
    json_decref(state->unread);
    sides_free(&state->chosen);
}

/* The database that one of its tools' users keep, if it is here. */
static const char *usual_database(const plugin *one)
{
    EACH_MEMBER (tool, description, plugin_tools(one))
        if (path_is_file(text_or(value_get_text(description, "database"), "")))
            return value_get_text(description, "database");
    return NULL;
}

static bool has_usual_database(plugin *one, const void *unused)
{
    (void)unused;
    return usual_database(one) != NULL;
}

/* The store; else a tool's usual database; else the only database here. */
static char *default_input(const arguments *given, failure *why)
{
    if (value_get(given, "store") || path_exists(inputs_store_path(given)))
        return text_copy(inputs_store_path(given));
    const plugin *owner = catalog_search(has_usual_database, NULL);
    if (owner)
        return text_copy(usual_database(owner));
    AUTO_JSON json_t *names = files_list("."), *databases = json_array();
    EACH_ITEM (name, names)
        if (text_ends(json_string_value(name), ".sqlite"))
            value_push(databases, value_share(name));
    if (json_array_size(databases) != 1)
        failure_set(why, "there is no store here, and %s .sqlite file; name the input with -i",
                    json_array_size(databases) ? "more than one" : "no");
    return json_array_size(databases) == 1 ? text_copy(value_text_at(databases, 0)) : NULL;
}

/* False if the comparison cannot go on without it. */
static bool leave_out(comparing *state, opened_input *one, const failure *why)
{
    store_close(&one->db);
    one->left_out = true;
    return inputs_pass_over(state->unread, state->count, why);
}

static bool open_inputs(comparing *state, const outputs *reports, failure *why)
{
    AUTO_JSON json_t *names = inputs_named(state->given, true);
    if (!json_array_size(names)) {
        AUTO_FREE char *found = default_input(state->given, why);
        if (!found)
            return false;
        notice(NOTICE_INFO, "reading %s", found);
        value_push(names, value_text(found));
    }
    state->inputs = NEW(opened_input, json_array_size(names));
    state->count = json_array_size(names);
    EACH_ITEM (name, names) {
        opened_input *one = &state->inputs[name_index];
        if (!outputs_spare(reports, json_string_value(name), "an input", why) ||
            (!input_open(&one->file, json_string_value(name), why) && !leave_out(state, one, why)))
            return false;
        one->file.without_rows = !value_get(state->given, "reporter");
    }
    return true;
}

/* Leaves one->db NULL for an input that is left out. */
static bool open_store(comparing *state, opened_input *one, const json_t *revisions, failure *why)
{
    if (one->db || one->left_out)
        return true;
    one->db = input_as_store(&one->file, revisions, why);
    return one->db || leave_out(state, one, why);
}

/* A file whose importer cannot list them goes through a scratch store, to be read only once. */
static json_t *list_revisions(comparing *state, bool to_choose, failure *why)
{
    state->here.wants_ancestors = to_choose;
    AUTO_JSON json_t *all = json_array();
    bool one_each = state->count == SIDES;
    for (size_t i = 0; i < state->count; i++) {
        AUTO_JSON json_t *own = input_quick_revisions(&state->inputs[i].file, to_choose);
        if (!own && !open_store(state, &state->inputs[i], NULL, why))
            return NULL;
        if (!own && state->inputs[i].db)
            own = store_revisions(state->inputs[i].db, value_get_text(state->given, "name"));
        one_each &= json_array_size(own) == 1;
        json_array_extend(all, own);
    }
    state->chosen.in_order = one_each;
    return json_incref(all);
}

static bool load_input(comparing *state, opened_input *one, const observation_filter *filter,
                       failure *why)
{
    const input *file = &one->file;
    if (!open_store(state, one, filter->revisions, why))
        return false;
    if (one->left_out)
        return true;
    /* A lone store knows the files that were imported into it. */
    observations_load(&state->list, one->db,
                      state->count == 1 && !file->importer ? NULL : file->name, filter);
    return store_check(one->db, why);
}

static bool check_name(const comparing *state, failure *why)
{
    const char *wanted = value_get_text(state->given, "name");
    AUTO_JSON json_t *names = json_array();
    for (const opened_input *one = state->inputs; wanted && one < state->inputs + state->count;
         one++) {
        AUTO_JSON json_t *sittings =
            one->db ? store_sittings(one->db) : json_pack("[{s:s}]", "name", FOREIGN_NAME);
        EACH_ITEM (row, sittings)
            value_push_once(names, value_share(value_get(row, "name")));
    }
    return !wanted || value_has_text(names, wanted) ||
           words_unknown(why, NULL, "name", wanted, names);
}

static bool load(comparing *state, const json_t *revisions, failure *why)
{
    observation_filter filter = {revisions, value_get_text(state->given, "name"),
                                 text_equal(state->by, "file"), state->by, state->only};
    for (size_t i = 0; i < state->count; i++)
        if (!load_input(state, &state->inputs[i], &filter, why))
            return false;
    return check_name(state, why) && observations_narrow(&state->list, state->only, why);
}

/* The axis that the newest campaign compares. */
static char *compared_axis(const comparing *state)
{
    for (size_t i = 0; i < state->count; i++) {
        AUTO_JSON json_t *sittings =
            state->inputs[i].db ? store_sittings(state->inputs[i].db) : NULL;
        EACH_ITEM (one, sittings)
            if (!value_get(state->given, "name") ||
                json_equal(value_get(state->given, "name"), value_get(one, "name")))
                return text_copy(value_get_text(value_get(one, "settings"), "axis"));
    }
    return NULL;
}

/* A column by which a tool's rows say that they are sides of one comparison. */
static const char *column_of_sides(const observations *list)
{
    EACH_OF (const observation, one, list->items, list->count)
        EACH_ITEM (name, value_get(value_get(list->tools, one->tool), "sides"))
            if (value_get(one->columns, json_string_value(name)))
                return json_string_value(name);
    return NULL;
}

/* Loads the rows to look for one. Without it, none stay loaded, and any fault comes up again. */
static bool adopt_column_of_sides(comparing *state)
{
    failure later;
    state->by = load(state, NULL, &later) ? text_copy(column_of_sides(&state->list)) : NULL;
    if (!state->by) {
        observations_free(&state->list);
        state->list = (observations){0};
    }
    return state->by != NULL;
}

static bool has_as_revision(plugin *one, const void *column)
{
    EACH_MEMBER (tool, description, plugin_tools(one))
        if (value_get(description, "follows") &&
            text_equal(value_get_text(description, "revision"), column))
            return true;
    return false;
}

static bool has_two(const json_t *revisions)
{
    EACH_ITEM (one, revisions)
        if (!json_equal(value_get(one, "revision"),
                        value_get(json_array_get(revisions, 0), "revision")))
            return true;
    return false;
}

static bool choose_sides(comparing *state, failure *why)
{
    const char *typed[] = {value_get_text(state->given, "baseline"),
                           value_get_text(state->given, "compare")};
    state->chosen.named_baseline = typed[BASELINE] != NULL;
    const char *by = value_get_text(state->given, "by");
    bool by_revision =
        !by || text_equal(by, REVISION_COLUMN) || catalog_search(has_as_revision, by);
    AUTO_JSON json_t *revisions =
        by_revision ? list_revisions(state, !typed[BASELINE] || !typed[VARIANT], why)
                    : json_array();
    if (!revisions || (by_revision && !check_name(state, why)))
        return false;
    state->by = !by_revision               ? text_copy(by)
                : by || has_two(revisions) ? NULL
                                           : compared_axis(state);
    if (state->by)
        return load(state, NULL, why) &&
               sides_of_column(&state->chosen, &state->list, state->by, typed, why);
    if (!by && !has_two(revisions) && adopt_column_of_sides(state))
        return sides_of_column(&state->chosen, &state->list, state->by, typed, why);
    if (!json_array_size(revisions))
        return FAIL(why, "there are no results with a commit or a compared axis; choose what to "
                         "compare with --by, such as --by file or --by sitting");
    state->by = text_copy(REVISION_COLUMN);
    if (!sides_of_revisions(&state->chosen, revisions, &state->here, typed,
                            !value_get(state->given, "classic"), why))
        return false;
    AUTO_JSON json_t *wanted = json_copy(state->chosen.values[BASELINE]);
    json_array_extend(wanted, state->chosen.values[VARIANT]);
    if (!load(state, wanted, why))
        return false;
    if (!typed[BASELINE] && !typed[VARIANT])
        sides_follow_campaign(&state->chosen, &state->list);
    return true;
}

static bool check_ignored(const observations *list, const json_t *ignored, failure *why)
{
    AUTO_JSON json_t *columns = json_object();
    for (size_t i = 0; i < list->count && json_array_size(ignored); i++) {
        json_object_update(columns, list->items[i].columns);
        json_object_update(columns, list->items[i].labels);
    }
    AUTO_JSON json_t *known = value_keys(columns);
    EACH_ITEM (name, ignored)
        if (!value_has_text(known, json_string_value(name)))
            return words_unknown(why, "--ignore", "column", json_string_value(name), known);
    return true;
}

/* The revision goes by its tool's name for it. */
static const char *compared_column(const comparing *state)
{
    const char *tool = state->list.count ? state->list.items[0].tool : NULL;
    const char *own = value_get_text(value_get(state->list.tools, tool), "revision");
    return own && text_equal(state->by, REVISION_COLUMN) ? own : state->by;
}

int command_compare(const arguments *given)
{
    failure why;
    CLEANUP(outputs_free) outputs reports = {0};
    CLEANUP(comparing_free)
    comparing state = {given, .only = selection_parse(value_get(given, "only"), &why),
                       .unread = json_array()};
    AUTO_FREE char *table =
        text_format("table,format=%s", text_or(value_get_text(given, "output"), "pipe"));
    AUTO_FREE char *ignore = words_join(value_get(given, "ignore"), ",");
    AUTO_JSON json_t *ignored = words_split(ignore, ","),
                     *show = value_get(given, "show")
                                 ? words_split(value_get_text(given, "show"), ",")
                                 : NULL;
    compare_request request = {.show = show,
                               .only = state.only,
                               .unread = state.unread,
                               .classic = value_get_flag(given, "classic")};
    if (!state.only || !options_percent(given, "drift", &request.drift, &why) ||
        !options_percent(given, "gate", &request.gate_margin, &why) ||
        !publish_choose(&reports, given, table, &why))
        return command_fail(EXIT_USAGE, &why);
    if (value_get(given, "check"))
        return 0;
    if (!open_inputs(&state, &reports, &why) || !choose_sides(&state, &why) ||
        !check_ignored(&state.list, ignored, &why))
        return command_fail(EXIT_USAGE, &why);
    bool chose = !value_get(given, "baseline") || !value_get(given, "compare");
    notice(chose ? NOTICE_INFO : NOTICE_DETAIL, "comparing by %s: %s against the baseline %s",
           compared_column(&state), state.chosen.names[VARIANT], state.chosen.names[BASELINE]);
    if (!isnan(request.gate_margin))
        inputs_add_partly_read(state.unread);
    request.match = (match_request){&state.list, &state.chosen, state.by, ignored};
    AUTO_RESULTS result_set *results = compare_make(&request, &why);
    if (!results)
        return command_fail(EXIT_USAGE, &why);
    int written = publish_results(&reports, results),
        code = written ? written : publish_gate_code(results);
    return !code && json_array_size(state.unread) ? EXIT_WRONG_RESULTS : code;
}
