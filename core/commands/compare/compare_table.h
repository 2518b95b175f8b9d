/* The tables of `bfw compare`. The tool's plugin, if it is there, chooses columns and order. */
#ifndef COMPARE_COMPARE_TABLE_H
#define COMPARE_COMPARE_TABLE_H

#include "compare/compare.h"

/* The names of the columns in which the rows differ. */
json_t *compare_table_varying(const matching *found);
json_t *compare_table_pick(const json_t *columns, const json_t *names);

/* `rows` is [{settings, comparison}], the second being an index in the results. */
bool compare_table_add(result_set *results, const compare_request *request, const char *tool,
                       const json_t *rows, failure *why);
void compare_table_add_unmatched(result_set *results, const compare_request *request,
                                 const matching *found, const json_t *varying);

#endif
