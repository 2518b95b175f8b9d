#include "cells.h"

#include "kit/kit.h"
#include "source.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* "1,234" is left out: its comma may mark decimals or thousands. */
#define NUMBER "(?:[0-9]{1,3}(?:,[0-9]{3})+\\.[0-9]+|0,[0-9]+|[0-9]+(?:\\.[0-9]+|,[0-9]{1,2})?)"

static const char FIGURE[] = "^[ *]*\\+?(?<mean>-?" NUMBER ")[ *]*"
                             "(?:" PLUS_MINUS " *(?<deviation>" NUMBER "))? *"
                             "(?<unit>t/s|tok/s|%|x|×|m?s|W|[MG]i?B)?$";
static const char DIGITS[] = "0123456789", PADDING[] = " \t*`\"";

void cells_drop_fence(char *line)
{
    char *bar = strrchr(line, '|'), *fence = bar ? bar + 1 + strspn(bar + 1, " ") : NULL;
    if (!fence || *fence != '`' || (fence[1] && !text_begins(fence, "```")))
        return;
    *fence = '\0';
    source_trim_end(line);
}

static size_t count_bars(const char *line)
{
    size_t count = 0;
    for (; *line; line++)
        count += *line == '|';
    return count;
}

void cells_drop_remark(char *line, const char *model)
{
    const char *bar = strrchr(model, '|');
    if (bar && !bar[1] && count_bars(line) == count_bars(model))
        strrchr(line, '|')[1] = '\0';
}

const char *cells_after_shared(const char *line, const char *model)
{
    while (*line && *model) {
        bool numbers = isdigit((unsigned char)*line) && isdigit((unsigned char)*model);
        if (!numbers && *line != *model)
            break;
        line += numbers ? strspn(line, DIGITS) : 1;
        model += numbers ? strspn(model, DIGITS) : 1;
    }
    return line;
}

ruling cells_ruling(const bfw_host *host, const char *header, const char *line)
{
    const char *bar = strrchr(header, '|'), *tab = strrchr(header, '\t');
    /* The columns are the later ones: a prefix may have bars or tabs of its own. */
    bool barred = bar && (!tab || bar > tab || strchr(header, '|') != bar);
    ruling style = {barred ? '|' : '\t', barred && !bar[1]};
    const char *end = cells_after_shared(header, line);
    if (style.bordered) {
        const char *border = memrchr(header, '|', (size_t)(end - header));
        end = border ? border : header;
    }
    while (!style.bordered && end > header && !strchr(" \t|>:`", end[-1]))
        end--;
    style.prefix = host->format("%.*s", (int)(end - header), header);
    return style;
}

static const bfw_value *new_cell(const bfw_host *host, char *text)
{
    text += strspn(text, PADDING);
    for (size_t length = strlen(text); length && strchr(PADDING, text[length - 1]);)
        text[--length] = '\0';
    return host->new_text(text);
}

const bfw_value *cells_split(const bfw_host *host, const ruling *style, const char *line)
{
    if (!*cells_after_shared(style->prefix, line))
        line = cells_after_shared(line, style->prefix);
    if (style->bordered && strchr(line, '|'))
        line = strchr(line, '|') + 1;
    bfw_value *cells = host->new_list();
    char *cell = host->alloc(strlen(line) + 1), *out = cell;
    for (; *line; line++) {
        if (*line == style->separator) {
            host->push(cells, new_cell(host, cell));
            cell = ++out;
        } else {
            line += line[0] == '\\' && line[1] == '|';
            *out++ = *line;
        }
    }
    if (*cell)
        host->push(cells, new_cell(host, cell));
    return cells;
}

/* With a point for its decimal mark, and nothing between thousands. */
static const char *plain_number(const bfw_host *host, const char *number)
{
    if (!strchr(number, '.'))
        return text_swap(host, number, ',', '.');
    return words_join(host, words_split(host, number, ","), "");
}

static double number_at(const bfw_host *host, const bfw_value *parts, const char *name)
{
    return host->number(host->new_text(plain_number(host, member_text(host, parts, name))));
}

const char *cells_read_figure(const bfw_host *host, const char *cell, bfw_figure *figure)
{
    const bfw_value *parts = host->match(FIGURE, cell);
    if (!parts)
        return NULL;
    figure->value = number_at(host, parts, "mean");
    figure->step = host->step(plain_number(host, text_at(host, parts, "mean")));
    figure->stddev = number_at(host, parts, "deviation");
    return isfinite(figure->value) ? member_text(host, parts, "unit") : NULL;
}

bool cells_is_blank(const bfw_host *host, const char *cell)
{
    return !*cell || host->match("^(?i:-+|–|—|n/?a)$", cell);
}

const bfw_value *cells_read_amount(const bfw_host *host, const char *cell)
{
    const bfw_value *parts = host->match("^([0-9]{1,5}[.,][0-9]+) *(MiB|GiB|M|B)$", cell);
    if (!parts)
        return host->new_text(cell);
    const char *unit = text_at(host, parts, "2");
    double factor = unit[1] ? (*unit == 'M' ? 0x1p20 : 0x1p30) : (*unit == 'M' ? 1e6 : 1e9);
    return host->new_integer(llround(number_at(host, parts, "1") * factor));
}
