#include "search/goal.h"

#include "base/words.h"

typedef struct field {
    const plan *whole;
    const size_t *cases;
    size_t count;
} field;

static bool refuse_unknown(const field *all, const char *path, const char *name, failure *why)
{
    const recipe *first = &all->whole->cases[all->cases[0]].recipe;
    AUTO_JSON json_t *names = json_array();
    plugin_add_metric_names(first->runner, first->metrics, names);
    probe_list_add_names(&all->whole->probes, names);
    return words_unknown(why, config_place(&all->whole->file, path), "metric", name, names);
}

/* The description that the cases share of a metric, or for NULL of the one that is compared. */
static const json_t *shared_metric(const field *all, const char *path, const char *name,
                                   failure *why)
{
    const json_t *shared = NULL;
    const char *shared_name = NULL;
    for (size_t i = 0, first = 0; i < all->count; i++) {
        const bench_case *planned = &all->whole->cases[all->cases[i]];
        const char *own_name = text_or(name, planned->metric);
        const json_t *own = plan_metric(all->whole, planned, own_name);
        if (!own)
            continue;
        if (!shared) {
            shared = own;
            shared_name = own_name;
            first = i;
        } else if (!text_equal(own_name, shared_name) || !plan_metrics_agree(shared, own)) {
            AUTO_FREE char *expected = plan_describe_metric(shared_name, shared),
                           *described = plan_describe_metric(own_name, own);
            AUTO_FREE char *a = plan_case_title(all->whole, all->cases[first]),
                           *b = plan_case_title(all->whole, all->cases[i]);
            config_refuse(&all->whole->file, path, NULL, why,
                          "%s measures %s but %s measures %s, so they cannot be ranked; give them "
                          "one metric, or leave that axis out of --over",
                          a, expected, b, described);
            return NULL;
        } else if (!*text_or(value_get_text(shared, "unit"), "")) {
            /* No unit agrees with any, so the others are held to the first that has one. */
            shared = own;
            first = i;
        }
    }
    if (!shared)
        refuse_unknown(all, path, text_or(name, ""), why);
    return shared;
}

static bool check_compared_metric(const field *all, failure *why)
{
    for (size_t i = 0; i < all->count; i++) {
        const bench_case *planned = &all->whole->cases[all->cases[i]];
        if (!value_get(plan_metric(all->whole, planned, text_or(planned->metric, "")), "better"))
            return FAIL(why,
                        "%s has no metric that is better when higher or lower; set compare.metric",
                        all->whole->file.path);
    }
    return shared_metric(all, "compare", NULL, why) != NULL;
}

static bool read_limits(goal *out, const field *all, failure *why)
{
    const config *file = &all->whole->file;
    EACH_MEMBER (name, text, all->whole->settings.compare.limits) {
        const json_t *metric = shared_metric(all, "compare.limits", name, why);
        if (!metric)
            return false;
        if (out->limit_count == MOST_LIMITS)
            return config_refuse(file, "compare.limits", name, why,
                                 "there can be at most %d limits", MOST_LIMITS);
        if (!json_is_string(text))
            return config_refuse(file, "compare.limits", name, why,
                                 "a limit is a text, as in %s = \"<= 0.02\";", name);
        limit read;
        if (!limit_read(&read, name, value_get_text(metric, "unit"), json_string_value(text), why))
            return config_refuse(file, "compare.limits", name, why, "%s", why->text);
        read.exact = value_get_flag(metric, "exact");
        out->limits[out->limit_count++] = read;
    }
    return true;
}

static bool read_aims(goal *out, const field *all, failure *why)
{
    const config *file = &all->whole->file;
    AUTO_JSON json_t *seen = json_array();
    EACH_ITEM (item, all->whole->settings.compare.aims) {
        const char *name = json_string_value(item);
        if (!name || item_index == MOST_AIMS || value_has_text(seen, name))
            return config_refuse(
                file, "compare", "aims", why,
                "aims names up to %d metrics, each once, as in [\"tok_s\", \"kld\"]", MOST_AIMS);
        const json_t *metric = shared_metric(all, "compare.aims", name, why);
        if (!metric)
            return false;
        if (!value_get(metric, "better"))
            return config_refuse(
                file, "compare", "aims", why,
                "\"%s\" is neither better when higher nor when lower, so it cannot be an aim",
                name);
        value_push(seen, value_share(item));
        out->exact_aims[out->aim_count] = value_get_flag(metric, "exact");
        out->aims[out->aim_count++] = name;
    }
    return true;
}

bool goal_read(goal *out, const plan *whole, const size_t *cases, size_t count, failure *why)
{
    *out = (goal){0};
    const field all = {whole, cases, count};
    return !count || (check_compared_metric(&all, why) && read_limits(out, &all, why) &&
                      read_aims(out, &all, why));
}
