#ifndef BFW_JSON_MEDIANS_H
#define BFW_JSON_MEDIANS_H

#include <bfw/plugin.h>

/* The `medians` layout of a bfw-report/1 document: an entry for each series that has data. */
const bfw_value *medians_layout(const bfw_host *host, const bfw_value *report);

#endif
