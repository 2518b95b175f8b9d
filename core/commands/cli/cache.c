/* bfw cache */
#include "system/cache.h"
#include "base/units.h"
#include "cli/commands.h"

#include <stdio.h>

int command_cache(const arguments *given)
{
    failure why;
    int64_t bytes = 0;
    if (value_get(given, "prune")) {
        bool pruned = cache_prune(&bytes, &why);
        printf("freed %s\n", units_show_size((double)bytes).text);
        return pruned ? 0 : command_fail(EXIT_WRONG_RESULTS, &why);
    }
    AUTO_JSON json_t *entries = cache_list();
    EACH_ITEM (entry, entries) {
        const char *about = value_get_text(entry, "about");
        AUTO_FREE char *line =
            text_format("%-16s %10s  %.10s  %s%s%s%s", text_or(value_get_text(entry, "kind"), ""),
                        units_show_size(value_get_number(entry, "bytes", 0)).text,
                        text_or(value_get_text(entry, "made"), ""), value_get_text(entry, "name"),
                        about ? " (" : "", text_or(about, ""), about ? ")" : "");
        AUTO_FREE char *safe = text_printable(line, false);
        puts(safe);
        bytes += value_get_integer(entry, "bytes");
    }
    size_t count = json_array_size(entries);
    printf("%zu item%s, %s, listed in %s\n", count, text_plural(count),
           units_show_size((double)bytes).text, cache_directory());
    return 0;
}
