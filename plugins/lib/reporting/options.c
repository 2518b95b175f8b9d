#include "reporting.h"

#include <string.h>

int option_choose(const bfw_host *host, const char *option, const char *const *choices)
{
    const char *typed = member_text(host, host->params, option);
    const char *all = NULL, *hint = "";
    size_t nearest = 3; /* any further, and a suggestion is noise */
    for (int i = 0; choices[i]; i++) {
        if (strcmp(typed, choices[i]) == 0)
            return i;
        all = all ? host->format("%s, %s", all, choices[i]) : choices[i];
        size_t distance = text_distance(typed, choices[i]);
        if (distance < nearest) {
            nearest = distance;
            hint = host->format(" (did you mean \"%s\"?)", choices[i]);
        }
    }
    host->refuse(host, option,
                 host->format("unknown %s \"%s\"%s; choose from %s", option, typed, hint, all));
    return -1;
}

int32_t option_needs_rows_layout(const bfw_host *host, const char *option)
{
    const char *layout = member_text(host, host->params, "layout");
    if (!host->get(host->params, option) || strcmp(layout, "rows") == 0)
        return BFW_OK;
    return host->refuse(host, option,
                        host->format("\"%s\" has no effect on the layout \"%s\"; remove it, or "
                                     "choose the layout \"rows\"",
                                     option, layout));
}

int32_t option_declare(const bfw_host *host, report_traits traits)
{
    bfw_value *reply = host->new_map();
    host->put(reply, "without_data", host->new_bool(!traits.reads_data));
    host->put(reply, "without_notes", host->new_bool(!traits.shows_notes));
    host->reply(host, reply);
    return BFW_OK;
}
