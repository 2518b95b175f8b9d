/* The page's frame, the order of its parts, and which charts the results get. */
#include "html/assets/assets.h"
#include "html/charts/charts.h"
#include "html/data/families.h"
#include "html/data/finalists.h"
#include "html/data/points.h"
#include "html/draw/markup.h"
#include "html/sections.h"
#include "kit/sha256.h"

#include <nettle/base64.h>
#include <string.h>

static const char *policy_hash(const unsigned char *asset)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, strlen((const char *)asset), asset);
    sha256_finish(&context, digest);
    char *text = host->alloc(BASE64_ENCODE_RAW_LENGTH(sizeof digest) + 1);
    base64_encode_raw(text, sizeof digest, digest);
    return text;
}

/* The policy admits the page's own style and script by their hashes, and nothing else. */
static void write_head(FILE *out, const char *title)
{
    markup(out,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
           "style-src 'sha256-%s'; script-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<title>%s</title>\n",
           policy_hash(asset_style), policy_hash(asset_script), title);
    fprintf(out, "<style>%s</style>\n</head>\n<body>\n%s", asset_style, asset_markers);
}

static void write_list(FILE *out, const char *kind, const bfw_value *lines)
{
    if (host->count(lines) == 0)
        return;
    markup(out, "<div class=\"fold %s\"><ul>\n", kind);
    EACH_ITEM (line, lines) {
        const char *text = value_text(line);
        size_t indent = strspn(text, " "); /* marks a command */
        markup(out, indent ? "<li><pre>%s</pre></li>\n" : "<li>%s</li>\n", text + indent);
    }
    markup(out, "</ul></div>\n");
}

static void write_header(FILE *out, const bfw_value *results)
{
    const char *gate = shown_at(host->get(results, "report"), "gate");
    markup(out, "<header>\n<h1>%s</h1>\n", shown_at(results, "title"));
    if (*gate)
        markup(out, "<p class=\"gate %s\">Gate: %s</p>\n", gate, gate);
    write_list(out, "conclusions", host->get(results, "conclusions"));
    write_list(out, "heading", host->get(results, "heading"));
    write_list(out, "notes", host->get(results, "notes"));
    markup(out, "</header>\n");
}

/* A search drops cases as it goes, so its figures are a ranking rather than curves. */
static void write_search(FILE *out, const bfw_value *report)
{
    const bfw_value *best = host->get(report, "best");
    bfw_value *points = (bfw_value *)points_of_series(finalists_cases(report), NULL);
    chart_tradeoffs(out, points, best);
    chart_profile(out, points);
    /* What a search by model tried besides ran once, and has a table of its own. */
    if (!shown_is(host->at(best, 0), "method", "model"))
        EACH_ITEM (point, points_of_series(finalists_others(report), NULL)) {
            host->put((bfw_value *)point, "unconfirmed", host->new_integer(1));
            host->push(points, point);
        }
    EACH_ITEM (family, families_of(points))
        chart_bars(out, family, host->get(family, "points"), best);
}

static void write_sweep(FILE *out, const bfw_value *report)
{
    const bfw_value *points = points_of_series(host->get(report, "cases"), NULL);
    chart_tradeoffs(out, points, NULL);
    bool all_drawn = chart_rounds(out, report, points);
    chart_profile(out, points);
    points = chart_loads(out, host->get(report, "cases"), points);
    EACH_ITEM (family, families_of(points)) {
        const bfw_value *rest = chart_lines(out, family);
        if (!all_drawn)
            chart_bars(out, family, rest, NULL);
    }
}

static void write_measurements(FILE *out, const bfw_value *report)
{
    chart_probes(out, report);
    chart_race(out, report);
    chart_speedups(out, report);
    if (host->count(host->get(report, "best")) > 0)
        write_search(out, report);
    else if (host->count(host->get(report, "first_bad")) == 0)
        write_sweep(out, report);
}

/* Short tables of the answer come before the charts, and all others after them. */
static const bfw_value *pick_tables(const bfw_value *results, bool leading)
{
    enum { MOST_LEADING_ROWS = 12 };
    bool searched = host->count(host->get(host->get(results, "report"), "best")) > 0;
    bfw_value *picked = host->new_list();
    EACH_ITEM (table, host->get(results, "tables"))
        if (leading == (shown_is(table, "id", searched ? "finalists" : "results") &&
                        host->count(host->get(table, "rows")) <= MOST_LEADING_ROWS))
            host->push(picked, table);
    return picked;
}

static bool all_measured(const bfw_value *cases)
{
    EACH_ITEM (source, cases)
        if (!shown_is(source, "status", "ok"))
            return false;
    return true;
}

static void write_body(FILE *out, const bfw_value *results)
{
    const bfw_value *report = host->get(results, "report"), *cases = host->get(report, "cases");
    bool plan = shown_is(results, "view", "plan");
    bool bisected = host->count(host->get(report, "first_bad")) > 0;
    write_header(out, results);
    tables_write(out, pick_tables(results, true));
    markup(out, "<div class=\"charts\">\n");
    if (!plan)
        write_measurements(out, report);
    if (plan || (!bisected && !all_measured(cases)))
        chart_status(out, cases);
    markup(out, "</div>\n");
    tables_write(out, pick_tables(results, false));
    machines_write(out, host->get(report, "machines"));
    if (!shown_is(results, "view", "compare")) /* its cases are the sides of its rows */
        cases_write(out, cases, !bisected);
    cases_write_logs(out, cases, host->get(results, "logs"));
}

void page_write(FILE *out, const bfw_value *results)
{
    write_head(out, shown_at(results, "title"));
    markup(out, "<main>\n");
    if (shown_is(results, "view", "classic"))
        tables_write(out, host->get(results, "tables"));
    else
        write_body(out, results);
    markup(out, "</main>\n<footer>bfw %s</footer>\n", shown_at(host->context, "version"));
    fprintf(out, "<script>%s</script>\n</body>\n</html>\n", asset_script);
}
