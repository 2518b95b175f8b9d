#include "paste.h"

#include "kit/kit.h"
#include "llama-rows/record.h"
#include "llama-rows/tools.h"

#include <string.h>

static const char BUILD[] = "\\bbuild: `?(?<commit>[0-9a-f]{6,40}|unknown) \\((?<number>[0-9]+)\\)";
static const char GPU[] = "(?|Device ([0-9]+): (.+?), (?:compute capability|gfx)|ggml_vulkan: "
                          "([0-9]+) = (.+) \\(.*\\) \\| uma)";
static const char CAPTION[] = "^[#>*_ ]*(\\w[^:|=`]{0,39}?)[:*_ ]*$";
static const char SUBHEADING[] = "(?i)^[^|]*\\|[ *_]*([^|*]*" SIDE_WORD "[^|*]*?)[ *_:]*\\|[ |]*$";
static const char REMARK[] = "(?i)\\|[^|]*?(" SIDE_WORD ")[^|]*$";

/* What the programs other than llama-bench log before their table; the groups are columns. */
static const char PREAMBLE[] =
    "\\bbuild(?::| =) (?<build_number>[0-9]{1,9}) \\((?<build_commit>[0-9a-f]{6,40})\\)"
    "|loaded meta data with .* from (?<model_filename>.+) \\(version";

static const char TEST_TITLE[] = "(?i)" CELL_START "(?:test|task)" CELL_END;
#define TEST_CELL "(?i)" CELL_START "(?:(?:pp|tg)[ -]?[0-9]|ctx_(?:pp|tg))[^|\\t]*[|\\t]"

typedef enum line_kind { LINE_OTHER, LINE_HEADER, LINE_RULE, LINE_ROW } line_kind;

paste paste_new(source *from)
{
    return (paste){from, .notes = from->host->new_map(), .preamble = from->host->new_map()};
}

static bool is_rule(const paste *reader, const char *line)
{
    const char *own = reader->open ? cells_after_shared(line, reader->open->header) : line;
    const char *bar = strchr(own, '|');
    return bar && strchr(bar, '-') && !bar[strspn(bar, "|-:+= ")];
}

/* For a line that does not give itself away by a test and a deviation. */
static bool fits_open_table(const paste *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    const table *open = reader->open;
    ruling style = open->style.prefix ? open->style : cells_ruling(host, open->header, line);
    const bfw_value *cells = cells_split(host, &style, line);
    size_t count = host->count(cells), numbers = 0;
    bool full = count == host->count(cells_split(host, &style, open->header));
    bool adjacent = reader->last_line + 1 == reader->from->number;
    const char *own = cells_after_shared(line, style.prefix);
    bool opens = style.bordered ? own[strspn(own, " >`")] == '|' : full;
    if (adjacent && (opens || full))
        return true;
    if (host->match(TEST_TITLE, open->header))
        return host->match(TEST_CELL "[ *`\"]*(?:[0-9]|-?inf|-?nan)", line) != NULL;
    EACH_ITEM (cell, cells)
        numbers += cells_read_figure(host, host->text(cell), &(bfw_figure){0}) != NULL;
    return opens && numbers >= 2 && (full || numbers == count);
}

/* Backends print between the rows, even tables of their own. */
static line_kind classify(const paste *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    if (!strpbrk(line, "|\t"))
        return LINE_OTHER;
    if (is_rule(reader, line))
        return LINE_RULE;
    if (host->match(TEST_CELL "[^|\\t]*±", line))
        return LINE_ROW;
    if (host->match(TABLE_HEADER, line) ||
        (host->match(TEST_TITLE, line) && !host->match(TEST_CELL, line)))
        return LINE_HEADER;
    return reader->open && !reader->foreign && fits_open_table(reader, line) ? LINE_ROW
                                                                             : LINE_OTHER;
}

static void open_table(paste *reader, const char *line, const bfw_value *columns,
                       const bfw_value *settings)
{
    const bfw_host *host = reader->from->host;
    table *found = host->alloc(sizeof *found);
    const char *caption = text_at(host, reader->notes, "caption");
    *found = (table){.line = reader->from->number,
                     .header = (char *)host->format("%s", line),
                     .caption = caption ? host->format("%s", caption) : NULL,
                     .shared = host->new_map(),
                     .settings = map_copy(host, settings),
                     .logged = columns != NULL};
    host->put(found->shared, "build_commit", NULL);
    host->put(found->shared, "build_number", NULL);
    host->put(found->shared, "gpu_info", host->get(reader->notes, "gpus"));
    map_merge(host, found->shared, columns);
    if (host->match("S[_ ](PP|TG)", line))
        map_merge(host, found->shared, reader->preamble);
    reader->preamble = host->new_map();
    host->put(reader->notes, "caption", NULL);
    *(reader->last_table ? &reader->last_table->next : &reader->tables) = found;
    reader->last_table = reader->open = found;
    reader->gpus_used = true;
}

/* A row's side is told by a diff's sign, by a remark after its last bar or by a subheading. */
static const char *find_side(const bfw_host *host, table *open, const char *line)
{
    if (!open->style.bordered)
        return NULL;
    if (line[0] != open->header[0] && strchr("-+", line[0]))
        return line[0] == '-' ? "before" : "after";
    const char *subheading = text_at(host, host->match(SUBHEADING, line), "1");
    const char *remark = text_at(host, host->match(REMARK, line), "1");
    if (subheading)
        open->subheading = subheading;
    return remark ? remark : open->subheading;
}

static void add_row(paste *reader, char *line)
{
    const bfw_host *host = reader->from->host;
    table *open = reader->open;
    const char *side = find_side(host, open, line);
    /* Where -ot adds bars of its own, what follows as many as the header has may be a cell. */
    if (!strstr(open->header, " ot "))
        cells_drop_remark(line, open->header);
    table_row *row = host->alloc(sizeof *row);
    *row = (table_row){.line = reader->from->number, .text = host->format("%s", line), side};
    *(open->last_row ? &open->last_row->next : &open->rows) = row;
    open->last_row = row;
}

static void add_build(paste *reader, const bfw_value *parts)
{
    const bfw_host *host = reader->from->host;
    build_line *build = host->alloc(sizeof *build);
    *build = (build_line){.line = reader->from->number,
                          .commit = text_at(host, parts, "commit"),
                          .number = text_at(host, parts, "number"),
                          .touches = reader->interrupted ? NULL : reader->open};
    *(reader->last_build ? &reader->last_build->next : &reader->builds) = build;
    reader->last_build = build;
    reader->open = NULL;
    if (reader->gpus_used)
        host->put(reader->notes, "gpus", NULL);
}

static void note_gpu(paste *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    const bfw_value *gpu = host->match(GPU, line);
    if (!gpu)
        return;
    const char *others = text_at(host, reader->notes, "gpus"), *name = text_at(host, gpu, "2");
    if (others && host->integer(host->get(gpu, "1")) > 0)
        name = host->format("%.1000s, %s", others, name);
    host->put(reader->notes, "gpus", host->new_text(name));
    reader->gpus_used = false;
}

static void note_preamble(paste *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    if (strstr(line, "build") || strstr(line, "loaded meta data"))
        map_merge(host, reader->preamble, host->match(PREAMBLE, line));
    EACH_ITEM (setting, words_split(host, strstr(line, "n_kv_max = "), ",")) {
        const bfw_value *pair = host->match("(\\w+) = (-?[0-9]+)", host->text(setting));
        if (pair)
            host->put(reader->preamble, text_at(host, pair, "1"), host->get(pair, "2"));
    }
}

/* A table that is not read must not vanish beside one that is. */
static void warn_if_unread(const paste *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    if (strstr(line, "t/s") && host->match(UNRULED_HEADER, line))
        source_warn_partial(
            reader->from, reader->from->number,
            "this table is not read, since only blanks part its cells; paste it with bars "
            "or tabs");
}

static void note_text(paste *reader, const char *line)
{
    const bfw_host *host = reader->from->host;
    if (strstr(line, "Device ") || strstr(line, "ggml_vulkan: "))
        note_gpu(reader, line);
    note_preamble(reader, line);
    warn_if_unread(reader, line);
    const bfw_value *caption = host->match(CAPTION, line);
    if (caption)
        host->put(reader->notes, "caption", host->get(caption, "1"));
    const char *own = reader->open ? cells_after_shared(line, reader->open->header) : line;
    reader->interrupted |= own[strspn(own, " >`~")] != '\0';
    bool titles = strchr(line, '|') && host->match("(?i)" SPEED_UNIT, line);
    reader->speed_titles = titles ? reader->from->number : 0;
    reader->foreign &= strchr(line, '|') != NULL;
}

/* A rule that does not stand under the open table's header belongs to another table. */
static void pass_foreign_table(paste *reader)
{
    if (!reader->foreign && reader->speed_titles)
        source_warn(reader->from, reader->speed_titles,
                    "this table is not read, since it names no test such as pp512 or tg128");
    reader->foreign = true;
}

bool paste_line(paste *reader, char *line, const bfw_value *columns, const bfw_value *settings)
{
    source *from = reader->from;
    const bfw_host *host = from->host;
    cells_drop_fence(line);
    size_t mark = host->mark();
    line_kind kind = classify(reader, line);
    bool names_build = kind == LINE_OTHER && strstr(line, "build: ") && host->match(BUILD, line);
    if (kind == LINE_OTHER && !names_build)
        note_text(reader, line);
    host->release(mark);

    if (names_build)
        add_build(reader, host->match(BUILD, line));
    if (kind == LINE_OTHER)
        return false;
    if (kind == LINE_HEADER) {
        open_table(reader, line, columns, settings);
    } else if (kind == LINE_RULE && (!reader->open || reader->interrupted)) {
        pass_foreign_table(reader);
        return true;
    } else if (!reader->open) {
        source_bad_row(from, from->number, "the table's header is missing");
        return true;
    } else if (!reader->open->style.prefix) {
        cells_drop_remark(reader->open->header, line);
        reader->open->style = cells_ruling(host, reader->open->header, line);
    }
    if (kind == LINE_ROW)
        add_row(reader, line);
    reader->last_line = from->number;
    reader->foreign = reader->interrupted = false;
    return true;
}

static bool has_side_caption(const bfw_host *host, const table *found)
{
    return found->caption && host->match("(?i)" SIDE_WORD, found->caption);
}

/* Tables that their commits keep apart need no setting `table`, and yet their captions may say
 * which is the change. */
static bool captions_order_commits(const bfw_host *host, table *tables)
{
    EACH_TABLE (found, tables)
        if (text_at(host, found->shared, "build_commit") && has_side_caption(host, found) &&
            heading_rank_side(host, found->caption) != SIDE_CHANGE)
            return true;
    return false;
}

void paste_finish(paste *reader)
{
    source *from = reader->from;
    const bfw_host *host = from->host;
    const bfw_value *tool = host->get(host->parse_json(llama_rows_tools), LLAMA_BENCH_TOOL);
    for (table **link = &reader->tables; *link;) {
        if (table_survey(host, *link, tool)) {
            link = &(*link)->next;
            continue;
        }
        if ((*link)->too_wide)
            source_warn_partial(from, (*link)->line,
                                "this table has more than the limit of 64 columns");
        else if ((*link)->rows && host->match(TEST_CELL, (*link)->rows->text))
            source_warn_partial(from, (*link)->line,
                                "this table is not read, since no column is in t/s");
        *link = (*link)->next;
    }
    builds_assign(from, reader->tables, reader->builds);
    builds_fill_omitted(from, reader->tables, host->get(tool, "defaults"));
    repeats_keep_apart(from, reader->tables);
    /* The side that comes first is the baseline of a comparison. */
    bool by_caption = captions_order_commits(host, reader->tables);
    for (side_rank rank = 0; rank < SIDE_RANKS; rank++) {
        const char *caption = NULL; /* it also covers the further tables below it */
        EACH_TABLE (found, reader->tables) {
            if (by_caption && has_side_caption(host, found))
                caption = found->caption;
            const char *side = text_at(host, found->shared, "table");
            if (heading_rank_side(host, side ? side : caption) == rank)
                table_record(from, found);
        }
    }
}
