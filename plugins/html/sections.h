/* The page, and its parts that are not charts. `results` is the reporter's whole input. */
#ifndef HTML_SECTIONS_H
#define HTML_SECTIONS_H

#include "html/data/value.h"

#include <stdio.h>

void page_write(FILE *out, const bfw_value *results);

void tables_write(FILE *out, const bfw_value *tables);
void machines_write(FILE *out, const bfw_value *machines);

/* Each case's command, reason and parameters, as the anchor #case-INDEX. */
void cases_write(FILE *out, const bfw_value *cases, bool with_pending);
void cases_write_logs(FILE *out, const bfw_value *cases, const bfw_value *logs);

#endif
