/* Servers: what each user gets, what all get and how long they wait, by users and by depth. */
#include "html/charts/charts.h"
#include "html/data/points.h"

static const struct {
    const char *metric, *title;
} views[] = {
    {"tok_s", "Each user's rate"},
    {"total_tok_s", "Total rate"},
    {"ttft_ms", "Time to the first token"},
};

static bool is_load(const bfw_value *point)
{
    const bfw_value *labels = host->get(host->get(point, "series"), "labels");
    return host->get(labels, "users") && host->get(labels, "depth");
}

const bfw_value *chart_loads(FILE *out, const bfw_value *cases, const bfw_value *points)
{
    bfw_value *drawn = host->new_list(), *rest = host->new_list();
    for (const char *const *x = (const char *const[]){"users", "depth", NULL}; *x; x++)
        for (size_t i = 0; i < LENGTH(views); i++) {
            bfw_value *loads = host->new_list();
            EACH_ITEM (point, points_of_series(cases, views[i].metric))
                if (is_load(point))
                    host->push(loads, point);
            if (chart_lines_along(out, views[i].title, *x, loads))
                words_add(host, drawn, views[i].metric, NULL);
        }
    EACH_ITEM (point, points)
        if (!is_load(point) || !words_have(host, drawn, shown_at(point, "metric")))
            host->push(rest, point);
    return rest;
}
