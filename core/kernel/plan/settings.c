#include "plan/settings.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/schema.h"
#include "plan/references.h"

enum { MOST_ROUNDS = 1000000, SCALAR = BFW_BOOL | BFW_INT | BFW_REAL | BFW_STRING };

static const bfw_param top_level[] = {
    {"name", BFW_STRING},
    {"runner", BFW_STRING},
    {"vars", BFW_MAP},
    {"params", BFW_MAP},
    {"matrix", BFW_MAP | BFW_LIST},
    {"skip", BFW_LIST},
    {"setup", BFW_LIST},
    {"compare", BFW_MAP},
    {"measure", BFW_MAP},
    {"reports", BFW_LIST},
    {"store", BFW_STRING, BFW_PATH},
    {"bundle", BFW_STRING, BFW_PATH},
    {"plugin_dirs", BFW_LIST, BFW_PATH},
    {0},
};

static const bfw_param compare_table[] = {
    {"axis", BFW_STRING},
    {"baseline", SCALAR},
    {"metric", BFW_STRING},
    {"labels", BFW_MAP},
    {"limits", BFW_MAP},
    {"aims", BFW_LIST},
    {"margin", SCHEMA_PERCENT, 0, "\"2%\""},
    {"confidence", SCHEMA_PERCENT, 0, "\"95%\""},
    {0},
};

static const bfw_param measure_table[] = {
    {"rounds", BFW_INT | BFW_STRING},
    {"max_rounds", BFW_INT, 0, "30"},
    {"precision", SCHEMA_PERCENT},
    {"budget", BFW_DURATION},
    {"warmup", BFW_INT},
    {"lead_in", BFW_BOOL},
    {"cooldown", BFW_DURATION},
    {"timeout", BFW_DURATION},
    {"seed", BFW_INT},
    {"isolate", BFW_BOOL},
    {"search_runs", BFW_INT},
    {"probes", BFW_STRING | BFW_LIST | BFW_MAP, 0, "\"auto\""},
    {0},
};

bool settings_has(const char *name)
{
    for (const bfw_param *setting = top_level; setting->name; setting++)
        if (text_equal(setting->name, name))
            return true;
    return false;
}

/* Expands `key` of `group` in place. No case is at hand, so only `vars` are known. */
static bool expand_member(const settings *out, const config *file, json_t *group, const char *path,
                          const char *key, failure *why)
{
    if (!value_get(group, key))
        return true;
    AUTO_JSON json_t *expanded =
        references_expand(value_get(group, key), value_get(file->tree, "vars"), why);
    if (!expanded)
        return config_refuse(file, path, key, why, "%s", why->text);
    if (references_mention(expanded, "work") || references_mention(expanded, "build."))
        return config_refuse(
            file, path, key, why,
            "${work} and ${build.*} belong to a case, and cannot be used in \"%s\"", key);
    AUTO_JSON json_t *places = json_pack("{s:o}", "config_dir", value_text(out->config_dir));
    value_set(group, key, references_fill(expanded, places));
    return true;
}

static json_t *read_group(settings *out, const config *file, const char *path,
                          const bfw_param *table, failure *why)
{
    AUTO_JSON json_t *group = value_copy_map(value_get(file->tree, path));
    for (const bfw_param *setting = table; setting->name; setting++)
        if (!text_equal(setting->name, "labels") &&
            !expand_member(out, file, group, path, setting->name, why))
            return NULL;
    value_set(out->checked, path, config_check_group(file, path, group, table, why));
    return value_get(out->checked, path);
}

static bool read_compare(settings *out, const config *file, failure *why)
{
    json_t *group = read_group(out, file, "compare", compare_table, why);
    if (!group)
        return false;
    if (value_get(group, "baseline")) {
        AUTO_FREE char *baseline = value_show(value_get(group, "baseline"));
        value_set_text(group, "baseline", baseline);
    }
    compare_settings *compare = &out->compare;
    *compare = (compare_settings){
        value_get_text(group, "axis"),
        value_get_text(group, "baseline"),
        value_get_text(group, "metric"),
        value_get_number(group, "margin", 0),
        1 - value_get_number(group, "confidence", 0),
        value_get(group, "limits"),
        value_get(group, "aims"),
    };
    if (compare->alpha > 0.5 || compare->alpha < 1e-9)
        return config_refuse(file, "compare", "confidence", why,
                             "the confidence must be at least 50%% and under 100%%");
    bool names_an_aim =
        compare->metric || value_get(group, "labels") || compare->limits || compare->aims;
    if (value_get(file->tree, "compare") && !compare->axis && (compare->baseline || !names_an_aim))
        return config_refuse(file, "compare", NULL, why,
                             "compare needs an axis, such as axis = \"mode\";");
    return true;
}

static bool read_count(const config *file, const json_t *group, const char *key, int64_t least,
                       int64_t *count, failure *why)
{
    AUTO_FREE char *text = value_show(value_get(group, key));
    if (!value_get(group, key) ||
        (text_to_integer(text, count) && *count >= least && *count <= MOST_ROUNDS))
        return true;
    return config_refuse(file, "measure", key, why, "%s must be %sa number from %lld to %d, not %s",
                         key, text_equal(key, "rounds") ? "\"auto\" or " : "", (long long)least,
                         MOST_ROUNDS, text);
}

static bool read_measure(settings *out, const config *file, failure *why)
{
    json_t *group = read_group(out, file, "measure", measure_table, why);
    if (!group)
        return false;
    bool compared = out->compare.axis != NULL;
    bool automatic = text_equal(value_get_text(group, "rounds"), "auto");
    measure_settings *measure = &out->measure;
    *measure = (measure_settings){
        .rounds = !(compared || automatic || value_get(group, "precision")),
        .precision = value_get_number(group, "precision", 0),
        .budget_s = value_get_number(group, "budget", 0),
        .cooldown_s = value_get_number(group, "cooldown", 0),
        .timeout_s = value_get_number(group, "timeout", 0),
        .lead_in = value_get_flag(group, "lead_in"),
        .isolate = value_get_flag(group, "isolate"),
        .rounds_given = value_get(group, "rounds"),
        .warmup_given = value_get(group, "warmup"),
        .probes = value_get(group, "probes"),
        .seed = value_get(group, "seed") ? (uint64_t)value_get_integer(group, "seed")
                                         : random_number() >> 11,
    };
    for (const char *const *key = (const char *[]){"precision", "budget", "timeout", NULL}; *key;
         key++)
        if (value_get_number(group, *key, 1) <= 0)
            return config_refuse(file, "measure", *key, why,
                                 "%s must be above zero; leave it out for none", *key);
    if (!automatic && !read_count(file, group, "rounds", 1, &measure->rounds, why))
        return false;
    /* Under "auto" the first round is left out if it proves cold, which costs less. */
    measure->warmup = compared && measure->rounds;
    return read_count(file, group, "max_rounds", 1, &measure->max_rounds, why) &&
           read_count(file, group, "search_runs", 1, &measure->search_runs, why) &&
           read_count(file, group, "warmup", 0, &measure->warmup, why);
}

static char *default_name(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot > name ? text_slice(name, dot - name) : text_copy(name);
}

bool settings_read(settings *out, config *file, failure *why)
{
    AUTO_FREE char *absolute = path_absolute(file->path);
    out->config_dir = path_directory(absolute);
    json_t *tree = config_check_group(file, "", file->tree, top_level, why);
    if (!tree)
        return false;
    json_decref(file->tree);
    file->tree = tree;

    AUTO_JSON json_t *expanded = value_copy_map(tree);
    for (const char *const *key =
             (const char *[]){"name", "store", "bundle", "plugin_dirs", "reports", NULL};
         *key; key++)
        if (!expand_member(out, file, expanded, "", *key, why))
            return false;
    out->checked = config_check_group(file, "", expanded, top_level, why);
    if (!out->checked)
        return false;
    if (!value_get(out->checked, "name")) {
        AUTO_FREE char *name = default_name(file->path);
        value_set_text(out->checked, "name", name);
    }
    out->name = value_get_text(out->checked, "name");
    out->store = text_or(value_get_text(out->checked, "store"), DEFAULT_STORE);
    out->bundle = value_get_text(out->checked, "bundle");
    return read_compare(out, file, why) && read_measure(out, file, why);
}

void settings_free(settings *read)
{
    free(read->config_dir);
    json_decref(read->checked);
}
