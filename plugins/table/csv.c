/* CSV by RFC 4180, but with the line ends of Unix. */
#include "print.h"

#include <string.h>

static void print_field(const struct printer *printer, const bfw_value *value, bool last)
{
    const bfw_host *host = printer->host;
    const char *text = host->text(value);
    bool terminal = host->integer(host->get(host->context, "terminal"));
    text = text_visible(host, text ? text : "", terminal ? "" : "\t\r\n");
    text = escape_text(host, escape_csv, text, false);
    /* Spreadsheets also split at semicolons and tabs, which could start a formula. */
    bool quoted = strpbrk(text, ",\"\r\n;\t");
    text_repeat(printer->out, "\"", quoted);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', printer->out);
        fputc(*text, printer->out);
    }
    text_repeat(printer->out, "\"", quoted);
    fputc(last ? '\n' : ',', printer->out);
}

void csv_print(const struct printer *printer, const bfw_value *table)
{
    const bfw_host *host = printer->host;
    const bfw_value *columns = host->get(table, "columns"), *rows = host->get(table, "rows");
    size_t count = host->count(columns);
    EACH_ITEM (column, columns)
        print_field(printer, host->get(column, "title"), column_index + 1 == count);
    EACH_ITEM (row, rows) {
        size_t mark = host->mark();
        for (size_t x = 0; x < count; x++)
            print_field(printer, host->at(row, x), x + 1 == count);
        host->release(mark);
    }
}
