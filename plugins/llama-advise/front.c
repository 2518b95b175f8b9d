#include "front.h"

#include "findings.h"
#include "kit/kit.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROWS = 8, MOST_DECIMALS = 5 };

static const char COLUMNS[] =
    "[{\"title\": \"File\", \"align\": \"left\"}, {\"title\": \"Flags\", \"align\": \"left\"},"
    " {\"title\": \"tok/s\", \"align\": \"right\"}, {\"title\": \"KLD\", \"align\": \"right\"},"
    " {\"title\": \"Memory\", \"align\": \"right\", \"priority\": 1},"
    " {\"title\": \"\", \"align\": \"left\", \"priority\": 2}]";

const char *front_figure(const bfw_host *host, double value)
{
    int decimals = value > 0 ? (int)fmin(MOST_DECIMALS, fmax(0, 2 - floor(log10(value)))) : 0;
    return isnan(value) ? "" : host->format("%.*f", decimals, value);
}

static const bfw_value *row_of(const survey *in, const bfw_value *index, const char *remark)
{
    const bfw_host *host = in->host;
    choice one = choice_of_case(in, findings_case(host, index));
    bfw_value *cells = host->new_list();
    words_add(host, cells, one.model->source.name, words_join(host, choice_flags(in, &one), " "));
    words_add(host, cells, front_figure(host, findings_figure(host, index, "tok_s")),
              front_figure(host, findings_figure(host, index, "kld")));
    words_add(host, cells, text_of_bytes(host, choice_bytes(in, &one)), remark);
    return cells;
}

/* Cases with one file and cache differ in quality by rounding alone, and so are one choice. */
static const char *kind_of(const bfw_host *host, const bfw_value *index)
{
    const bfw_value *axes = host->get(findings_case(host, index), "axes");
    return host->format("%s %s", text_at(host, axes, "cache"), text_at(host, axes, "model"));
}

static const bfw_value *fastest_unlisted(const bfw_host *host, const bfw_value *listed)
{
    const bfw_value *fastest = NULL;
    EACH_ITEM (index, host->get(host->at(findings_list(host, "best"), 0), "front"))
        if (!words_have(host, listed, kind_of(host, index)) &&
            (!fastest ||
             findings_figure(host, index, "tok_s") > findings_figure(host, fastest, "tok_s")))
            fastest = index;
    return fastest;
}

/* A rival that was shown to be faster would have become the search's winner. */
static const char *remark_on(const bfw_host *host, const bfw_value *index, const bfw_value *pick)
{
    if (index == pick)
        return "the search's pick";
    const char *winner = text_at(host, host->at(findings_list(host, "best"), 0), "case");
    return text_is(winner, host->text(pick)) &&
                   findings_figure(host, index, "tok_s") > findings_figure(host, pick, "tok_s")
               ? "not shown to be faster"
               : "";
}

const bfw_value *front_tables(const survey *in, const pace *sizes, const bfw_value *pick)
{
    const bfw_host *host = in->host;
    bfw_value *tables = host->new_list(), *listed = host->new_list(), *rows = host->new_list();
    const bfw_value *index = pick;
    for (; index && host->count(rows) < MOST_ROWS; index = fastest_unlisted(host, listed)) {
        host->push(rows, row_of(in, index, remark_on(host, index, pick)));
        words_add(host, listed, kind_of(host, index), NULL);
    }
    if (host->count(rows) < 2)
        return tables;
    bfw_value *table = host->new_map();
    host->put(table, "id", host->new_text("front"));
    host->put(table, "title",
              host->new_text(host->format("Speed against quality, by llama-bench (%s%" PRId64
                                          " at a depth of %" PRId64 "); memory is estimated%s",
                                          in->for_prompts ? "pp" : "tg",
                                          sizes->prompt + sizes->generated, sizes->depth,
                                          index ? "; slower choices are in the JSON report" : "")));
    host->put(table, "shared", host->new_list());
    host->put(table, "columns", host->parse_json(COLUMNS));
    host->put(table, "rows", rows);
    host->push(tables, table);
    return tables;
}
