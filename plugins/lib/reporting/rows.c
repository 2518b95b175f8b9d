#include "reporting.h"

#include <string.h>

const bfw_value *rows_of_tool(const bfw_host *host, const bfw_value *results)
{
    const bfw_value *rows = host->get(results, "rows");
    const char *wanted = text_at(host, host->params, "tool");
    const char *tool = wanted ? wanted : member_text(host, host->at(rows, 0), "tool");
    bfw_value *chosen = host->new_list(), *seen = host->new_map();
    const char *others = NULL;
    EACH_ITEM (entry, rows) {
        const char *own = member_text(host, entry, "tool");
        if (strcmp(own, tool) == 0) {
            host->push(chosen, entry);
        } else if (!host->get(seen, own)) {
            host->put(seen, own, host->new_bool(true));
            others = others ? host->format("%s, %s", others, own) : own;
        }
    }
    if (others && host->count(chosen) == 0) {
        host->stop(
            host, BFW_FAILED,
            host->format("there are no rows of the tool \"%s\"; choose from %s", tool, others));
        return NULL;
    }
    if (others && !wanted)
        host->warn(host,
                   host->format("only the rows of %s were written; set \"tool\" for those of %s",
                                tool, others));
    return chosen;
}
