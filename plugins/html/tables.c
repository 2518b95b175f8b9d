/* The host's ready tables. The script makes them sortable. */
#include "html/draw/markup.h"
#include "html/sections.h"

#include <string.h>

enum { LONGEST_NAME = 48 };

static void write_cell(FILE *out, const bfw_value *column, const char *tone, const char *text)
{
    /* A browser would break a file's name at every hyphen. */
    bool is_name = strchr(text, '-') && strlen(text) <= LONGEST_NAME;
    const char *kind = text_join(shown_is(column, "align", "right") ? "r"
                                 : is_name                          ? "whole"
                                                                    : "",
                                 " ", tone);
    if (*kind)
        markup(out, "<td class=\"%s\">%s</td>", kind, text);
    else
        markup(out, "<td>%s</td>", text);
}

static void write_caption(FILE *out, const bfw_value *table)
{
    const char *shared = "";
    EACH_ITEM (fact, host->get(table, "shared"))
        shared = text_join(shared, " · ", value_text(fact));
    if (*shown_at(table, "title"))
        markup(out, "<h2>%s</h2>\n", shown_at(table, "title"));
    if (*shared)
        markup(out, "<p>In all rows: %s</p>\n", shared);
}

static void write_table(FILE *out, const bfw_value *table)
{
    const bfw_value *columns = host->get(table, "columns");
    markup(out, "<section class=\"table\" data-table=\"%s\">", shown_at(table, "id"));
    write_caption(out, table);
    markup(out, "<div class=\"scroll\"><table><thead><tr>");
    EACH_ITEM (column, columns)
        markup(out, "<th class=\"%s\" data-priority=\"%s\">%s</th>",
               shown_is(column, "align", "right") ? "r" : "l", shown_at(column, "priority"),
               shown_at(column, "title"));
    markup(out, "</tr></thead><tbody>\n");
    EACH_ITEM (row, host->get(table, "rows")) {
        const bfw_value *tones = host->at(host->get(table, "tones"), row_index);
        markup(out, "<tr>");
        EACH_ITEM (cell, row)
            write_cell(out, host->at(columns, cell_index), value_text(host->at(tones, cell_index)),
                       value_text(cell));
        markup(out, "</tr>\n");
    }
    markup(out, "</tbody></table></div></section>\n");
}

void tables_write(FILE *out, const bfw_value *tables)
{
    EACH_ITEM (table, tables)
        write_table(out, table);
}
