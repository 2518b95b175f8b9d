/* Which build printed a table, and what that says of the columns that it leaves out. */
#include "kit/kit.h"
#include "llama-rows/columns.h"
#include "llama-rows/record.h"
#include "paste.h"

/* The first build known to default to `-fa auto`, and so to hide the column for that. A smaller
 * number than the other is that of a shallow clone, and dates nothing. */
enum { FLASH_AUTO_BUILD = 9749, FIRST_REAL_BUILD = 1000 };

/* Whether the text opens with a build line and ends with a table. */
static bool builds_are_headings(const table *tables, const build_line *builds)
{
    if (!tables || !builds || builds->line > tables->line)
        return false;
    while (tables->next)
        tables = tables->next;
    while (builds->next)
        builds = builds->next;
    return builds->line < tables->line;
}

static bool stands_before(const build_line *build, const table *found)
{
    return build && (!found || build->line < found->line);
}

/* llama-bench prints the line below its table, but people also put it above. `above` is one that no
 * earlier table has taken. Sets *doubt where the line below may belong to either table. */
static const build_line *choose_build(const table *found, const build_line *above,
                                      const build_line *below, bool headings, bool *doubt)
{
    if (!stands_before(below, found->next))
        return above;
    bool shared = found->next && !stands_before(below->next, found->next);
    if (headings && above && (shared || below->touches != found)) {
        *doubt = below->touches == found && !text_is(above->commit, below->commit);
        return above;
    }
    if (below->touches == found || !shared)
        return below;
    *doubt = above ? !text_is(above->commit, below->commit)
                   : !stands_before(below->next, found->next->next);
    return *doubt ? NULL : below;
}

void builds_assign(source *from, table *tables, const build_line *builds)
{
    const bfw_host *host = from->host;
    bool headings = builds_are_headings(tables, builds), doubt = false;
    const build_line *above = NULL, *taken = NULL;
    EACH_TABLE (found, tables) {
        for (; stands_before(builds, found); builds = builds->next)
            above = builds == taken ? NULL : builds;
        const build_line *own = choose_build(found, above, builds, headings, &doubt);
        if (doubt)
            source_warn(from, builds->line,
                        host->format("this build may be that of the table above or below; %s",
                                     own ? "the text opens with a build, so the one below gets it"
                                         : "neither gets it, so put it right under its table"));
        taken = own ? own : doubt ? builds : NULL;
        taken = headings && own == above ? NULL : taken;
        doubt = false;
        /* The sides of one table are different builds, and a program's own log knows best. */
        if (!own || found->sided || host->get(found->shared, "build_commit"))
            continue;
        host->put(found->shared, "build_commit", host->new_text(own->commit));
        host->put(found->shared, "build_number", host->new_text(own->number));
    }
}

/* llama-bench shows a column with one value only if that is not its default. So where the value is
 * the usual default, this build has another. Notes those settings, with the table's line. */
static void note_other_defaults(const bfw_host *host, const table *found, const bfw_value *defaults,
                                bfw_value *noted)
{
    EACH_COLUMN (head, found) {
        const char *name = text_is(head->name, "use_mmap") ? "load_mode" : head->name;
        const char *only = host->get(defaults, name) ? table_only_value(host, found, head) : NULL;
        bfw_value *row = host->new_map(), *typed;
        host->put(row, head->name, host->new_text(only));
        if (only && !columns_give_types(host, row, &typed) &&
            text_is(text_at(host, columns_settings(host, typed), name),
                    text_at(host, defaults, name)))
            host->put(noted, name, host->new_integer((int64_t)found->line));
    }
}

static bool shows(const table *found, const char *name)
{
    return table_column(found, name) ||
           (text_is(name, "load_mode") &&
            (table_column(found, "use_mmap") || table_column(found, "use_direct_io")));
}

static bool is_of_fork(const table *found)
{
    EACH_COLUMN (head, found)
        if (column_find(head->name)->fork_only)
            return true;
    return false;
}

/* Returns whether its default is known without the evidence of another table. */
static bool fill_flash_attention(const bfw_host *host, table *found, bool not_off)
{
    const heading *layers = table_column(found, "n_gpu_layers");
    int64_t number = host->integer(host->get(found->shared, "build_number"));
    bool automatic = number >= FLASH_AUTO_BUILD || table_column(found, "load_mode") ||
                     (layers && text_is(table_only_value(host, found, layers), "-1"));
    if (automatic || not_off)
        host->put(found->shared, "flash_attn",
                  host->new_integer(automatic || number < FIRST_REAL_BUILD ? -1 : 1));
    else if (is_of_fork(found)) /* whose default has changed from off to on */
        host->put(found->settings, "flash_attn", host->new_text("unknown"));
    return automatic;
}

static void fill_table(source *from, table *found, const bfw_value *noted)
{
    const bfw_host *host = from->host;
    bool settled = !shows(found, "flash_attn") &&
                   fill_flash_attention(host, found, host->get(noted, "flash_attn") != NULL);
    EACH_MEMBER (name, noted) {
        bool flash = text_is(name, "flash_attn");
        if (shows(found, name) || (flash && settled))
            continue;
        if (!flash)
            host->put(found->settings, name, host->new_text("unknown"));
        source_warn(from, found->line,
                    host->format("this table omits %s, which is read as %s: the table at line %s "
                                 "shows that the build does not have the usual default",
                                 name, flash ? text_at(host, found->shared, name) : "unknown",
                                 text_at(host, noted, name)));
    }
}

/* The tables of a comparison script leave out whatever their rows share. */
static bool is_bench_output(const table *found)
{
    return text_is(found->tool, LLAMA_BENCH_TOOL) && !found->sided && found->rows;
}

void builds_fill_omitted(source *from, table *tables, const bfw_value *defaults)
{
    const bfw_host *host = from->host;
    bfw_value *by_build = host->new_map();
    for (int pass = 0; pass < 2; pass++)
        EACH_TABLE (found, tables) {
            if (!is_bench_output(found))
                continue;
            size_t mark = host->mark();
            const char *commit = member_text(host, found->shared, "build_commit");
            bfw_value *noted = map_copy(host, host->get(by_build, commit));
            if (pass == 0)
                note_other_defaults(host, found, defaults, noted);
            else
                fill_table(from, found, noted);
            host->put(by_build, commit, noted);
            host->release(mark);
        }
}
