#include "formats.h"

/* clang-format off */
static const struct markup
    plain = {NULL, false, "%s", "%s", "%s", NULL, "- %s", NULL, "  %s"},
    markdown = {escape_markdown, false, "### %s", "#### %s", "%s", NULL, "- %s", NULL, "    %s",
                .escape_note = escape_markdown_note},
    org = {escape_org, false, "* %s", "** %s", "%s", NULL, "- %s", NULL, ": %s"},
    jira = {escape_jira, false, "h3. %s", "h4. %s", "%s", NULL, "* %s", NULL, "{{%s}}", escape_jira},
    rst = {escape_rst, false, "**%s**", "*%s*", "%s", NULL, "- %s", NULL, "::\n\n  %s"},
    mediawiki = {escape_mediawiki, false, "== %s ==", "=== %s ===", "%s", NULL, "* %s", NULL,
                 "<pre>%s</pre>", escape_html},
    html = {escape_html, true, "<h3>%s</h3>", "<h4>%s</h4>", "<p>%s</p>",
            "<ul>", "<li>%s</li>", "</ul>", "<pre>%s</pre>", escape_html},
    latex = {escape_latex, true, "\\section*{%s}", "\\subsection*{%s}", "%s",
             "\\begin{itemize}", "\\item %s", "\\end{itemize}", "\\texttt{%s}", escape_latex},
    tsv = {escape_tsv};

static const struct row_marks
    blanks = {"", "  ", ""},
    tabs = {"", "\t", ""},
    bars = {"|", "|", "|"},
    double_bars = {"||", "||", "||"},
    box_bars = {"│", "│", "│"},
    ampersands = {"", "&", "\\\\"},
    wiki_titles = {"! ", " !! ", "", "", "align=\"right\"| "},
    wiki_cells = {"| ", " || ", "", "", "align=\"right\"| "},
    html_titles = {"<tr>", "</th>", "</th></tr>", "<th>", "<th style=\"text-align: right;\">"},
    html_cells = {"<tr>", "</td>", "</td></tr>", "<td>", "<td style=\"text-align: right;\">"};

#define NONE {NULL}
#define CROSSED {"+", "-", "+", "+"}
#define DOUBLE {"", "=", "  ", ""}

static const struct format formats[] = {
    {"text", FORMAT_ALIGNED, &plain},
    {"csv", FORMAT_CSV},
    {"tsv", FORMAT_TSV, &tsv, {NONE, NONE, NONE, NONE, &tabs, &tabs}},
    {"pipe", FORMAT_FRAMED, &markdown,
     {NONE, {"|", "-", "|", "|"}, NONE, NONE, &bars, &bars, 1, .colons = true}},
    {"github", FORMAT_FRAMED, &markdown, {NONE, {"|", "-", "|", "|"}, NONE, NONE, &bars, &bars, 1}},
    {"simple", FORMAT_FRAMED, &plain, {NONE, {"", "-", "  ", ""}, NONE, NONE, &blanks, &blanks}},
    {"plain", FORMAT_FRAMED, &plain, {NONE, NONE, NONE, NONE, &blanks, &blanks}},
    {"grid", FORMAT_FRAMED, &plain,
     {CROSSED, {"+", "=", "+", "+"}, CROSSED, CROSSED, &bars, &bars, 1}},
    {"fancy_grid", FORMAT_FRAMED, &plain,
     {{"╒", "═", "╤", "╕"}, {"╞", "═", "╪", "╡"}, {"├", "─", "┼", "┤"}, {"╘", "═", "╧", "╛"},
      &box_bars, &box_bars, 1}},
    {"psql", FORMAT_FRAMED, &plain, {CROSSED, {"|", "-", "+", "|"}, NONE, CROSSED, &bars, &bars, 1}},
    {"orgtbl", FORMAT_FRAMED, &org, {NONE, {"|", "-", "+", "|"}, NONE, NONE, &bars, &bars, 1}},
    {"jira", FORMAT_FRAMED, &jira, {NONE, NONE, NONE, NONE, &double_bars, &bars, 1}},
    {"rst", FORMAT_FRAMED, &rst,
     {DOUBLE, DOUBLE, NONE, DOUBLE, &blanks, &blanks, .blank_first = ".."}},
    {"mediawiki", FORMAT_FRAMED, &mediawiki,
     {{"{| class=\"wikitable\" style=\"text-align: left;\"\n|+ <!-- caption -->\n|-"},
      {"|-"}, {"|-"}, {"|}"}, &wiki_titles, &wiki_cells}},
    {"html", FORMAT_FRAMED, &html,
     {{"<table>\n<thead>"}, {"</thead>\n<tbody>"}, NONE, {"</tbody>\n</table>"},
      &html_titles, &html_cells}},
    {"latex", FORMAT_FRAMED, &latex,
     {{"\\hline"}, {"\\hline"}, NONE, {"\\hline\n\\end{tabular}"},
      &ampersands, &ampersands, 1, .tabular = true}},
    {"latex_booktabs", FORMAT_FRAMED, &latex,
     {{"\\toprule"}, {"\\midrule"}, NONE, {"\\bottomrule\n\\end{tabular}"},
      &ampersands, &ampersands, 1, .tabular = true}},
};
/* clang-format on */

const struct format *format_chosen(const bfw_host *host)
{
    enum { COUNT = LENGTH(formats) };
    const char *names[COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++)
        names[i] = formats[i].name;
    int chosen = option_choose(host, "format", names);
    return chosen < 0 ? NULL : &formats[chosen];
}
