/* The `json` reporter. */
#include "medians.h"
#include "reporting/reporting.h"

#include <unistd.h>

enum layout { REPORT, ROWS, MEDIANS, CASES };
static const char *const layouts[] = {"report", "rows", "medians", "cases", NULL};

static const bfw_value *rows_layout(const bfw_host *host, const bfw_value *results)
{
    const bfw_value *entries = rows_of_tool(host, results);
    if (!entries)
        return NULL;
    bfw_value *rows = host->new_list();
    EACH_ITEM (entry, entries)
        host->push(rows, host->get(entry, "row"));
    return rows;
}

static const bfw_value *cases_layout(const bfw_host *host, const bfw_value *results)
{
    const bfw_value *cases = host->get(host->get(results, "report"), "cases");
    const bfw_value *rows = host->get(results, "rows");
    size_t count = host->count(cases);
    bfw_value **perf = host->alloc(count * sizeof(bfw_value *));
    EACH_ITEM (entry, rows) {
        size_t index = (size_t)host->integer(host->get(entry, "case"));
        if (index >= count)
            continue;
        if (!perf[index])
            perf[index] = host->new_list();
        host->push(perf[index], host->get(entry, "row"));
    }

    bfw_value *layout = host->new_list();
    EACH_ITEM (item, cases) {
        if (!perf[item_index])
            continue;
        const bfw_value *details = host->get(item, "details");
        bfw_value *entry = host->new_map();
        EACH_MEMBER (key, details)
            host->put(entry, key, host->get(details, key));
        host->put(entry, "perf", perf[item_index]);
        host->push(layout, entry);
    }
    return layout;
}

static const bfw_value *lay_out(const bfw_host *host, const bfw_value *results)
{
    switch (option_choose(host, "layout", layouts)) {
    case REPORT:
        return host->get(results, "report");
    case ROWS:
        return rows_layout(host, results);
    case MEDIANS:
        return medians_layout(host, host->get(results, "report"));
    case CASES:
        return cases_layout(host, results);
    default:
        return NULL;
    }
}

/* JSON allows the controls U+0080 to U+009F unescaped, but a terminal would obey them. */
static void print_json(FILE *out, const char *json)
{
    for (const unsigned char *at = (const unsigned char *)json; *at; at++) {
        if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] <= 0x9F)
            fprintf(out, "\\u%04X", *++at);
        else
            putc_unlocked(*at, out);
    }
    fputc('\n', out);
}

static int32_t check(const bfw_host *host)
{
    int layout = option_choose(host, "layout", layouts);
    if (layout < 0)
        return BFW_FAILED;
    option_declare(host, (report_traits){.shows_notes = layout == REPORT});
    return option_needs_rows_layout(host, "tool");
}

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    const bfw_value *document = lay_out(host, results);
    if (!document)
        return BFW_FAILED;
    /* Such a file would not even say what went wrong, and may be all that is left of older results.
     */
    if (!host->count(document) && access(member_text(host, host->context, "path"), F_OK) == 0)
        return host->stop(host, BFW_SKIPPED, "there are no results to put there");
    FILE *out = output_open(host);
    print_json(out, host->to_json(document, BFW_JSON_PRETTY));
    return output_close(host, out);
}

static const bfw_param params[] = {
    {"layout", BFW_STRING, 0, "\"report\"", "report, rows, medians or cases"},
    {"tool", BFW_STRING, 0, NULL, "whose rows the layout rows holds; default: the first measured"},
    {0},
};

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "json",
        .version = "1",
        .help = "JSON for scripts: the whole report, the engines' rows, or medians",
        .params = params,
        .check = check,
        .report = report,
    };
    return &plugin;
}
