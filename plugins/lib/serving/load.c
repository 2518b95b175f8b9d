#include "serving/load.h"

#include "kit/kit.h"
#include "serving/serving.h"
#include "text/passage.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_SERIES = 64, MAX_BATCH_TOKENS = 1 << 26, MAX_BATCH_REQUESTS = 20000 };
enum { CONTEXT_MARGIN = 64 };

static const struct {
    const char *name;
    int64_t least, most;
} ranges[] = {
    {"users", 1, 1000},
    {"depths", 0, 1 << 21},
    {"prompt", 1, 1 << 21},
    {"output", 1, 65536},
    {"requests", 1, MAX_BATCH_REQUESTS},
};

/* `--set users=1,4` arrives as a list of one text. A comma that groups digits does not split. */
static const bfw_value *param(const bfw_host *host, const char *name)
{
    const bfw_value *value = host->get(host->params, name);
    const char *only = host->count(value) == 1 ? host->text(host->at(value, 0)) : NULL;
    bool several = only && strchr(only, ',') && !host->match(",0\\d", only);
    return several ? words_split(host, only, ", ") : value;
}

size_t load_count(const bfw_host *host)
{
    return host->count(param(host, "users")) * host->count(param(host, "depths"));
}

load load_at(const bfw_host *host, size_t index)
{
    size_t width = host->count(param(host, "users"));
    return (load){.users = host->integer(host->at(param(host, "users"), index % width)),
                  .depth = host->integer(host->at(param(host, "depths"), index / width)),
                  .prompt = host->integer(param(host, "prompt")),
                  .output = host->integer(param(host, "output")),
                  .requests = host->integer(param(host, "requests"))};
}

load load_largest(const bfw_host *host)
{
    load most = load_at(host, 0);
    for (size_t i = 1; i < load_count(host); i++) {
        load one = load_at(host, i);
        most.users = one.users > most.users ? one.users : most.users;
        most.depth = one.depth > most.depth ? one.depth : most.depth;
    }
    return most;
}

int64_t serving_most_users(const bfw_host *host)
{
    return load_largest(host).users;
}

int64_t serving_most_depth(const bfw_host *host)
{
    return load_largest(host).depth;
}

int64_t serving_longest_request(const bfw_host *host)
{
    load most = load_largest(host);
    return most.depth + most.prompt + most.output;
}

int64_t serving_most_tokens(const bfw_host *host)
{
    return serving_longest_request(host) + CONTEXT_MARGIN;
}

/* Each of these returns what is wrong, or NULL. */
static const char *check_number(const bfw_host *host, const bfw_value *value, size_t range)
{
    double number = host->number(value);
    int64_t least = ranges[range].least, most = ranges[range].most;
    if (number >= (double)least && number <= (double)most && number == (double)host->integer(value))
        return NULL;
    return host->format("`%s` takes whole numbers from %" PRId64 " to %" PRId64 ", not %s",
                        ranges[range].name, least, most, host->to_json(value, 0));
}

static const char *check_list(const bfw_host *host, const bfw_value *list, size_t range)
{
    const char *name = ranges[range].name;
    if (host->count(list) < 1 || host->count(list) > MAX_SERIES)
        return host->format("`%s` takes from 1 to %d numbers", name, MAX_SERIES);
    EACH_ITEM (item, list) {
        const char *fault = check_number(host, item, range);
        if (fault)
            return fault;
        for (size_t i = 0; i < item_index; i++)
            if (host->integer(host->at(list, i)) == host->integer(item))
                return host->format("`%s` has %s twice; remove one", name, host->text(item));
    }
    return NULL;
}

int32_t serving_check(const bfw_host *host)
{
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        const bfw_value *value = param(host, ranges[i].name);
        const char *fault = host->type(value) == BFW_LIST ? check_list(host, value, i)
                                                          : check_number(host, value, i);
        if (fault)
            return host->refuse(host, ranges[i].name, fault);
    }
    if (host->number(param(host, "temperature")) < 0)
        return host->refuse(host, "temperature", "`temperature` cannot be negative");
    load most = load_largest(host);
    if (most.users * most.requests > MAX_BATCH_REQUESTS ||
        most.users * (most.depth + most.requests * most.prompt) > MAX_BATCH_TOKENS)
        return host->refuse(host, "requests",
                            host->format("a series may have %d requests and %d prompt tokens; "
                                         "lower `requests`, `users` or `depths`",
                                         MAX_BATCH_REQUESTS, MAX_BATCH_TOKENS));
    return BFW_OK;
}

int32_t serving_describe(const bfw_host *host)
{
    passage text;
    int32_t status = passage_load(host, "text", text_at(host, host->params, "text"), &text);
    if (status == BFW_OK)
        host->fingerprint(host, "text", text.sha256);
    return status;
}
