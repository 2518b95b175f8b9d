/* The text around the tables: blocks with an empty line between them. */
#include "print.h"

#include <string.h>

enum { MOST_PARAGRAPHS = 2 };

struct page {
    const struct printer *printer;
    const bfw_host *host;
    const struct markup *markup;
    bool started;
};

static void open_block(struct page *page)
{
    if (page->started)
        fputc('\n', page->printer->out);
    page->started = true;
}

/* In plain text a block may sit right under the one before. */
static void continue_block(struct page *page)
{
    if (page->markup->escape)
        open_block(page);
    page->started = true;
}

static bool is_aligned(const struct page *page)
{
    return page->printer->format->kind == FORMAT_ALIGNED;
}

static void print_escaped(struct page *page, escape_rule *rule, const char *shape, const char *text,
                          const char *tone)
{
    const bfw_host *host = page->host;
    text = escape_text(host, rule, text_line(host, text), true);
    if (is_aligned(page))
        aligned_print_prose(page->printer, host->format(shape, ""), text, tone);
    else
        fprintf(page->printer->out, "%s\n", host->format(shape, text));
}

static void print_text(struct page *page, const char *shape, const char *text, const char *tone)
{
    print_escaped(page, page->markup->escape, shape, text, tone);
}

/* Never wrapped, so that a command can be copied in one piece. */
static void print_verbatim(struct page *page, const char *text)
{
    const bfw_host *host = page->host;
    text = escape_text(host, page->markup->escape_verbatim, text_line(host, text), false);
    fprintf(page->printer->out, "%s\n", host->format(page->markup->verbatim, text));
}

static void print_paragraphs(struct page *page, const bfw_value *lines, const char *tone)
{
    const bfw_host *host = page->host;
    EACH_ITEM (line, lines) {
        const char *text = host->text(line);
        continue_block(page);
        /* A command is indented, and follows its sentence. Right after the list of notes, Markdown
         * would take the unescaped line for more of that list. */
        if (line_index > 0 && text && *text == ' ')
            print_verbatim(page, text);
        else
            print_text(page, page->markup->paragraph, text, tone);
    }
}

static void print_list(struct page *page, const bfw_value *items, escape_rule *rule)
{
    const bfw_host *host = page->host;
    if (host->count(items) == 0)
        return;
    open_block(page);
    if (page->markup->list_begin)
        fprintf(page->printer->out, "%s\n", page->markup->list_begin);
    EACH_ITEM (item, items)
        print_escaped(page, rule, page->markup->item, host->text(item), NULL);
    if (page->markup->list_end)
        fprintf(page->printer->out, "%s\n", page->markup->list_end);
}

/* In markup, a paragraph for each of many lines would push the tables out of sight. */
static void print_heading(struct page *page, const bfw_value *lines)
{
    if (page->markup->escape && page->host->count(lines) > MOST_PARAGRAPHS)
        print_list(page, lines, page->markup->escape);
    else
        print_paragraphs(page, lines, "dim");
}

static void print_cells(struct page *page, const bfw_value *table)
{
    size_t mark = page->host->mark();
    (is_aligned(page) ? aligned_print : tabulate_print)(page->printer, table);
    page->host->release(mark);
}

static void print_shared(struct page *page, const bfw_value *shared)
{
    const bfw_host *host = page->host;
    struct draft draft;
    FILE *out = draft_start(&draft);
    EACH_ITEM (fact, shared)
        fprintf(out, "%s%s",
                fact_index ? ", " : "In all rows: ", text_line(host, host->text(fact)));
    print_text(page, page->markup->paragraph, draft_finish(host, &draft), "dim");
}

static void print_table(struct page *page, const bfw_value *table)
{
    const bfw_host *host = page->host;
    const char *title = member_text(host, table, "title");
    const bfw_value *shared = host->get(table, "shared");
    if (*title) {
        open_block(page);
        print_text(page, page->markup->caption, title, "bold");
    }
    if (host->count(shared) > 0) {
        (*title ? continue_block : open_block)(page);
        print_shared(page, shared);
    }
    open_block(page);
    print_cells(page, table);
}

void page_print(const struct printer *printer, const bfw_value *results)
{
    const bfw_host *host = printer->host;
    struct page page = {printer, host, printer->format->markup};
    const bfw_value *tables = host->get(results, "tables");
    if (strcmp(member_text(host, results, "view"), "classic") == 0) {
        EACH_ITEM (table, tables) {
            open_block(&page);
            print_cells(&page, table);
        }
        return;
    }

    const char *title = member_text(host, results, "title");
    if (*title) {
        open_block(&page);
        print_text(&page, page.markup->title, title, "bold");
    }
    print_heading(&page, host->get(results, "heading"));
    EACH_ITEM (table, tables)
        print_table(&page, table);
    print_list(&page, host->get(results, "notes"),
               page.markup->escape_note ? page.markup->escape_note : page.markup->escape);
    const bfw_value *conclusions = host->get(results, "conclusions");
    if (host->count(conclusions) > 0 && !page.markup->escape)
        open_block(&page);
    print_paragraphs(&page, conclusions, "bold");
}
