/* The `table` reporter. */
#include "print.h"

#include <string.h>

/* The one table of the formats that a spreadsheet loads. */
static const bfw_value *sheet(const bfw_host *host, const bfw_value *results)
{
    const bfw_value *data = host->get(results, "data");
    bool classic = strcmp(member_text(host, results, "view"), "classic") == 0;
    return data && !classic ? data : host->at(host->get(results, "tables"), 0);
}

static int32_t check(const bfw_host *host)
{
    const struct format *format = format_chosen(host);
    if (!format)
        return BFW_FAILED;
    bool is_sheet = format->kind == FORMAT_CSV || format->kind == FORMAT_TSV;
    return option_declare(host, (report_traits){.reads_data = is_sheet, .shows_notes = !is_sheet});
}

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    const struct format *format = format_chosen(host);
    if (!format)
        return BFW_FAILED;
    int64_t width = host->integer(host->get(host->context, "width"));
    struct printer printer = {host, output_open(host), format, width > 0 ? (size_t)width : SIZE_MAX,
                              host->integer(host->get(host->context, "color"))};
    if (format->kind == FORMAT_CSV)
        csv_print(&printer, sheet(host, results));
    else if (format->kind == FORMAT_TSV)
        tabulate_print(&printer, sheet(host, results));
    else
        page_print(&printer, results);
    return output_close(host, printer.out);
}

static const bfw_param params[] = {
    {"format", BFW_STRING, 0, "\"text\"",
     "text, csv, tsv, pipe, github, simple, plain, grid, fancy_grid, psql, orgtbl, jira, rst, "
     "mediawiki, html, latex or latex_booktabs"},
    {0},
};

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,  .name = "table",
        .version = "1",   .help = "tables for the terminal, for pasting and for spreadsheets",
        .params = params, .check = check,
        .report = report,
    };
    return &plugin;
}
