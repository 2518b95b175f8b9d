/* What the bundled reporters have in common. */
#ifndef BFW_REPORTING_H
#define BFW_REPORTING_H

#include "kit/kit.h"

/* The place of the value of `option` among `choices`, which end with NULL. An unknown value is
 * refused, with the nearest choice, and gives -1. */
int option_choose(const bfw_host *host, const char *option, const char *const *choices);

/* Refuses `option` if it is set although the layout is not `rows`. Returns a status. */
int32_t option_needs_rows_layout(const bfw_host *host, const char *option);

typedef struct report_traits {
    bool reads_data;  /* `results.data`, which is costly to make */
    bool shows_notes; /* if no report does, they go to standard error */
} report_traits;

/* For the check hook. Returns BFW_OK. */
int32_t option_declare(const bfw_host *host, report_traits traits);

/* A stream into the host's write(). output_close() gives the status of all that was written. */
FILE *output_open(const bfw_host *host);
int32_t output_close(const bfw_host *host, FILE *out);

/* The entries of `results.rows` that belong to the option `tool`, or else to the first tool.
 * NULL, with a reason recorded, where there are rows but none of the tool that was asked for. */
const bfw_value *rows_of_tool(const bfw_host *host, const bfw_value *results);

#endif
