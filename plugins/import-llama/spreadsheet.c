#include "spreadsheet.h"

#include "kit/kit.h"
#include "llama-rows/columns.h"

#include <math.h>
#include <string.h>

#define REMEDY "import llama-bench's own file"
#define GROUP_MARK "[.,' \\x{a0}\\x{202f}\\x{2019}]"

static const char DIGITS[] = "0123456789";

static void warn_once(spreadsheet *sheet, const char *name, const char *text, const char *loss)
{
    const bfw_host *host = sheet->from->host;
    if (host->get(sheet->warned, name))
        return;
    host->put(sheet->warned, name, host->new_bool(1));
    source_warn(
        sheet->from, sheet->from->number,
        host->format("%s is \"%.40s\", as a spreadsheet leaves it: %s; " REMEDY, name, text, loss));
}

/* Drops the marks between thousands, and makes `decimal_mark` (or NULL) a point. */
static const char *plain_number(const bfw_host *host, const char *text, const char *decimal_mark)
{
    char *plain = host->alloc(strlen(text) + 1), *out = plain;
    for (; *text; text++) {
        if (text == decimal_mark)
            *out++ = '.';
        else if (strchr("0123456789Ee+-", *text))
            *out++ = *text;
    }
    return plain;
}

static const char *last_mark(const char *text)
{
    const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');
    return !point || (comma && comma > point) ? comma : point;
}

static const char *restore_integer(spreadsheet *sheet, const char *name, const char *text)
{
    const bfw_host *host = sheet->from->host;
    if (host->match("^-?[1-9][0-9]{0,2}(" GROUP_MARK "[0-9]{3})+$", text))
        return plain_number(host, text, NULL);
    if (host->match("^-?[0-9]+(" GROUP_MARK "[0-9]{3})*[.,]0+$", text))
        return plain_number(host, text, last_mark(text));
    if (!host->match("^[0-9]([.,][0-9]+)?[Ee]\\+?[0-9]+$", text))
        return text;
    if (column_find(name)->setting)
        warn_once(sheet, name, text, "it is rounded, so these rows will not match the originals");
    return plain_number(host, text, last_mark(text));
}

/* NULL where the comma could be either mark. */
static const char *restore_real(const spreadsheet *sheet, const char *text)
{
    const bfw_host *host = sheet->from->host;
    if (!sheet->decimal_comma && host->match("^[1-9][0-9]{0,2},[0-9]{3}$", text))
        return NULL;
    if (host->match("^-?[0-9]+(?:(" GROUP_MARK ")[0-9]{3})*(?!\\1)[.,][0-9]+([Ee][+-]?[0-9]+)?$",
                    text))
        return plain_number(host, text, last_mark(text));
    return text;
}

static void restore_time(spreadsheet *sheet, bfw_value *row)
{
    const bfw_host *host = sheet->from->host;
    const char *text = text_at(host, row, "test_time"), *time = columns_time(host, row);
    if (time)
        host->put(row, "test_time", host->new_text(time));
    else if (text && *text)
        warn_once(sheet, "test_time", text,
                  "it is ambiguous or cut short, so these rows have no time");
}

static const char *restore_text(spreadsheet *sheet, const char *name, const char *text)
{
    const bfw_host *host = sheet->from->host;
    if (strcmp(name, "tensor_split") == 0 && host->match("^[0-9]+([.,][0-9]+)?$", text))
        return host->format(
            "%.2f", host->number(host->new_text(plain_number(host, text, last_mark(text)))));
    if (strcmp(name, "build_commit") == 0 && host->match("^[0-9][.,]?[0-9]*E\\+[0-9]+$", text))
        warn_once(sheet, name, text, "the hash was taken for a number and is lost");
    return text;
}

/* The row's speed as a multiple of what its mean time gives. NaN without that. */
static double excess_of(const bfw_host *host, const bfw_value *row)
{
    double tokens = (double)(host->integer(host->get(row, "n_prompt")) +
                             host->integer(host->get(row, "n_gen")));
    return host->number(host->get(row, "avg_ts")) /
           (1e9 * tokens / host->number(host->get(row, "avg_ns")));
}

/* Where a point groups thousands, 780.206824 is read as 780206824. The mean time gives it away. */
static bool lost_its_point(const bfw_host *host, const bfw_value *row)
{
    double rate = host->number(host->get(row, "avg_ts")), excess = excess_of(host, row);
    const char *text = text_at(host, row, "avg_ts");
    if (isnan(rate))
        return text && host->match("^[0-9]{1,3}([.,][0-9]{3}){2,}$", text);
    return rate == floor(rate) && excess > 0.5e6 && excess < 2e6;
}

static bool is_empty(const bfw_host *host, const bfw_value *row, const char *name)
{
    const char *text = text_at(host, row, name);
    return text && !*text;
}

const char *spreadsheet_restore(spreadsheet *sheet, bfw_value *row)
{
    const bfw_host *host = sheet->from->host;
    if (is_empty(host, row, "model_filename") && is_empty(host, row, "model_type"))
        return "it names no model, like a spreadsheet's row of totals";
    restore_time(sheet, row);
    const char *speed = host->format("%s", member_text(host, row, "avg_ts"));
    EACH_MEMBER (name, row) {
        const char *text = text_at(host, row, name), *restored = text;
        column_type type = column_find(name)->type;
        bool plain = !text[strspn(text, DIGITS)];
        if (type == COLUMN_TEXT && *text)
            restored = restore_text(sheet, name, text);
        else if ((type == COLUMN_INTEGER || type == COLUMN_BOOL) && !plain)
            restored = restore_integer(sheet, name, text);
        else if (type == COLUMN_REAL && !plain)
            restored = restore_real(sheet, text);
        if (!restored)
            return host->format("%s is \"%s\", where a spreadsheet's comma may mark decimals or "
                                "thousands (" REMEDY ")",
                                name, text);
        if (restored != text)
            host->put(row, name, host->new_text(restored));
    }
    /* The mean time shows if 1,358 is no fraction. Between tabs nothing else can tell. */
    double excess = excess_of(host, row);
    if (host->match("^[1-9][0-9]{0,2}[.,][0-9]{3}$", speed) &&
        (excess < 2e-3 || (isnan(excess) && sheet->tabs && strchr(speed, ','))))
        return host->format(
            "avg_ts is \"%s\", where a spreadsheet's mark may part thousands (" REMEDY ")", speed);
    if (lost_its_point(host, row))
        return host->format("avg_ts is %s: a spreadsheet took its decimal point for a mark "
                            "between thousands (" REMEDY ")",
                            text_at(host, row, "avg_ts"));
    return NULL;
}
