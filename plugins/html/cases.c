/* What there is to know of single cases: commands, parameters and logs. */
#include "html/data/dimensions.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/sections.h"

#include <string.h>

/* Quoted, so that it can be pasted into a shell. */
static void write_command(FILE *out, const bfw_value *words)
{
    if (host->count(words) > 0)
        markup(out, "<pre class=\"command\">%s</pre>", words_quote(host, words));
}

/* One line for each scalar: "env.PIN = stats.txt". */
static void write_settings(FILE *out, const char *path, const bfw_value *map)
{
    EACH_MEMBER (key, map) {
        const bfw_value *value = host->get(map, key);
        if (host->type(value) == BFW_MAP)
            write_settings(out, text_join(path, ".", key), value);
        else if (value)
            markup(out, "%s = %s\n", text_join(path, ".", key), value_text(value));
    }
}

static void write_block(FILE *out, const char *title, const bfw_value *map)
{
    if (host->count(map) == 0)
        return;
    markup(out, "<h3>%s</h3><pre>", title);
    write_settings(out, "", map);
    markup(out, "</pre>");
}

static void write_remarks(FILE *out, const bfw_value *source)
{
    if (host->get(source, "reason"))
        markup(out, "<p>%s</p>", shown_at(source, "reason"));
    if (host->get(source, "stale"))
        markup(out, "<p class=\"warn\">stale: %s</p>", shown_at(source, "stale"));
    if (number_at(source, "failed_runs") > 0)
        markup(out, "<p class=\"warn\">failed runs: %s</p>", shown_at(source, "failed_runs"));
    EACH_ITEM (warning, host->get(source, "warnings"))
        markup(out, "<p class=\"warn\">%s</p>", value_text(warning));
}

static const char *case_name(struct dimensions dimensions, const bfw_value *point)
{
    const char *name = dimensions_name(dimensions, point);
    return *name ? name : shown_at(host->get(point, "case"), "name");
}

void cases_write(FILE *out, const bfw_value *cases, bool with_pending)
{
    const bfw_value *points = points_of_cases(cases);
    struct dimensions dimensions = dimensions_of(points);
    if (host->count(points) == 0)
        return;
    markup(out, "<section id=\"cases\"><h2>Cases and their commands</h2><div class=\"fold\">\n");
    EACH_ITEM (point, points) {
        const bfw_value *source = host->get(point, "case");
        if (!with_pending && shown_is(source, "status", "pending"))
            continue;
        markup(out, "<details id=\"case-%zu\"%s><summary>%s <i class=\"%s\">%s</i></summary>",
               point_index, host->count(cases) == 1 ? " open" : "", case_name(dimensions, point),
               shown_at(source, "status"), shown_at(source, "status"));
        write_remarks(out, source);
        write_command(out, host->get(source, "command"));
        write_block(out, shown_at(source, "runner"), host->get(source, "params"));
        write_block(out, "details", host->get(source, "details"));
        markup(out, "</details>\n");
    }
    markup(out, "</div></section>\n");
}

void cases_write_logs(FILE *out, const bfw_value *cases, const bfw_value *logs)
{
    enum { MOST_OPEN = 3 };
    if (host->count(logs) == 0)
        return;
    const bfw_value *points = points_of_cases(cases);
    struct dimensions dimensions = dimensions_of(points);
    markup(out, "<section id=\"logs\"><h2>Logs of what went wrong</h2><div class=\"fold\">\n");
    EACH_ITEM (log, logs)
        /* HTML drops a line end that follows <pre>, so this one protects the log's own. */
        markup(out,
               "<details%s><summary>%s <i>run %s</i></summary><pre class=\"log\">\n%s</pre>"
               "</details>\n",
               host->count(logs) <= MOST_OPEN ? " open" : "",
               case_name(dimensions, value_indexed(points, log, "case")), shown_at(log, "run"),
               shown_at(log, "text"));
    markup(out, "</div></section>\n");
}
