/* The `sql` reporter. */
#include "script.h"

enum layout { REPORT, ROWS };
static const char *const layouts[] = {"report", "rows", NULL};

static const char *table_name(const bfw_host *host)
{
    const char *name = text_at(host, host->params, "table");
    return name ? name : "llama_bench";
}

static int32_t check(const bfw_host *host)
{
    if (option_choose(host, "layout", layouts) < 0 ||
        option_needs_rows_layout(host, "table") != BFW_OK ||
        option_needs_rows_layout(host, "tool") != BFW_OK)
        return BFW_FAILED;
    const char *table = table_name(host);
    if (!*table || host->match("(?i)\\A(sqlite|bfw)_", table))
        return host->refuse(host, "table",
                            "the table needs a name that does not start with sqlite_ or bfw_");
    option_declare(host, (report_traits){.shows_notes = false});
    return script_check_output(host);
}

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    int layout = option_choose(host, "layout", layouts);
    const bfw_value *source =
        layout == ROWS ? rows_of_tool(host, results) : host->get(results, "report");
    if (layout < 0 || !source)
        return BFW_FAILED;
    struct script script;
    script_open(&script, host);
    if (layout == ROWS)
        rows_write(&script, table_name(host), source);
    else
        report_write(&script, source);
    return script_close(&script);
}

static const bfw_param params[] = {
    {"layout", BFW_STRING, 0, "\"report\"",
     "report (normalised tables) or rows (the engines' own)"},
    {"table", BFW_STRING, 0, NULL, "the table of the layout rows; default: llama_bench"},
    {"tool", BFW_STRING, 0, NULL, "whose rows the layout rows holds; default: the first measured"},
    {0},
};

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "sql",
        .version = "1",
        .help = "SQL for SQLite and PostgreSQL, or rows added to a .sqlite database",
        .params = params,
        .check = check,
        .report = report,
    };
    return &plugin;
}
