#include "grid.h"

#include <string.h>

struct grid grid_load(const bfw_host *host, const bfw_value *table, escape_rule *rule,
                      const char *blank_first)
{
    const bfw_value *columns = host->get(table, "columns"), *rows = host->get(table, "rows");
    struct grid grid = {host->count(columns), host->count(rows) + 1,
                        host->alloc(host->count(columns) * sizeof(struct column)),
                        host->get(table, "tones")};
    EACH_ITEM (described, columns) {
        struct column *column = &grid.columns[described_index];
        column->right = strcmp(member_text(host, described, "align"), "right") == 0;
        column->priority = host->integer(host->get(described, "priority"));
        column->cells = host->alloc(grid.line_count * sizeof(struct cell));
        for (size_t y = 0; y < grid.line_count; y++) {
            const bfw_value *value = y ? host->at(host->at(rows, y - 1), described_index)
                                       : host->get(described, "title");
            const char *text = escape_text(host, rule, text_line(host, host->text(value)), false);
            if (described_index == 0 && !*text && blank_first)
                text = blank_first;
            column->cells[y] = (struct cell){text, text_width(text, strlen(text))};
            if (column->cells[y].width > column->width)
                column->width = column->cells[y].width;
        }
    }
    return grid;
}
