#include "label.h"

#include <inttypes.h>

const char *test_label_format(const bfw_host *host, const test_label *test)
{
    const char *prompt = test->prompt ? host->format("pp%" PRId64, test->prompt) : "";
    const char *generated = test->generated ? host->format("tg%" PRId64, test->generated) : "";
    const char *depth = test->depth ? host->format("@d%" PRId64, test->depth) : "";
    return host->format("%s%s%s%s", prompt, *prompt && *generated ? "+" : "", generated, depth);
}

bool test_label_parse(const bfw_host *host, const char *text, test_label *test)
{
    const bfw_value *parts = host->match("^(?=pp|tg)(?:pp ?(?<pp>[0-9]{1,9}) ?\\+? ?)?"
                                         "(?:tg ?(?<tg>[0-9]{1,9}))?"
                                         "(?: ?@ ?(?:d|pp) ?(?<depth>[0-9]{1,9}))?$",
                                         text ? text : "");
    *test =
        (test_label){host->integer(host->get(parts, "pp")), host->integer(host->get(parts, "tg")),
                     host->integer(host->get(parts, "depth"))};
    return parts != NULL;
}
