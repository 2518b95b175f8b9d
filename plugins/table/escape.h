/* Keeps text from being read as markup. Only what would be read so is escaped, since people read
 * these tables unrendered too: Q4_K_M and pp512+tg128 stay as they are. */
#ifndef BFW_TABLE_ESCAPE_H
#define BFW_TABLE_ESCAPE_H

#include "text.h"

/* A byte of a text. `opens_line` says that the text starts a line, where more is markup. */
struct spot {
    const char *text, *at;
    bool opens_line;
};

/* What to print for the byte at a spot, with "%c" for the byte itself; NULL leaves it alone. */
typedef const char *escape_rule(struct spot spot);

escape_rule escape_markdown, escape_rst, escape_org, escape_jira, escape_mediawiki, escape_html,
    escape_latex, escape_csv, escape_tsv;

/* As escape_markdown, but a command of plain words between backticks stays code. */
escape_rule escape_markdown_note;

/* `text` under `rule`, which may be NULL. */
const char *escape_text(const bfw_host *host, escape_rule *rule, const char *text, bool opens_line);

#endif
