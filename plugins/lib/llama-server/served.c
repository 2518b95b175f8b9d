#include "served.h"

#include "kit/kit.h"
#include "llama/flags.h"
#include "models/model.h"
#include "serving/serving.h"

#include <inttypes.h>

static int32_t check_single(const bfw_host *host, const request *asked)
{
    const char *swept = host->count(asked->models) > 1 ? "-m" : NULL;
    EACH_MEMBER (name, asked->flags)
        if (flags_count(host, asked->flags, name) > 1)
            swept = name;
    if (!swept)
        return BFW_OK;
    return host->refuse(
        host, "args",
        host->format("a server takes one value of %s; to compare several, make it an axis", swept));
}

static int32_t read_draft(const bfw_host *host, served *out)
{
    const char *in_args = out->args.draft;
    if (in_args && host->get(host->params, "draft") &&
        host->get(host->get(host->context, "axes"), "draft"))
        return host->refuse(host, "args",
                            "-md in args would replace the axis draft; leave one out");
    const char *draft = in_args ? in_args : text_at(host, host->params, "draft");
    if (!draft || !*draft || text_is(draft, "none"))
        return BFW_OK;
    out->asked.draft = draft;
    const char *fault = model_check_spec(host, draft);
    return fault ? host->refuse(host, in_args ? "args" : "draft", fault) : BFW_OK;
}

/* Slots divide the context among themselves, unless they share one cache. */
static int32_t check_context(const bfw_host *host, const served *self, int64_t slots)
{
    int64_t users = serving_most_users(host), each = serving_longest_request(host);
    int64_t shares = users < slots && served_shares_cache(host, self) ? users : slots;
    if (!self->asked.context || self->asked.context / shares >= each)
        return BFW_OK;
    return host->refuse(host, host->get(host->params, "context") ? "context" : "args",
                        host->format("a context of %" PRId64 " is too small for %" PRId64
                                     " x %" PRId64 " tokens (depth, prompt and output in each "
                                     "slot); raise it, or leave it to bfw",
                                     self->asked.context, shares, each));
}

/* Left to itself, the server would choose both, and differently from build to build. */
static int32_t size_server(const bfw_host *host, served *out)
{
    request *asked = &out->asked;
    if (!host->get(asked->flags, "-np"))
        flags_set(host, asked->flags, "-np", host->format("%" PRId64, serving_most_users(host)));
    int64_t slots = host->integer(host->at(host->get(asked->flags, "-np"), 0));
    if (slots < 1)
        return host->refuse(host, "args", "-np 0 serves nobody; leave it out");
    if (host->get(host->params, "context") || args_have(host, out->args.shared, "-c|--ctx-size"))
        return check_context(host, out, slots);
    int64_t steps = (serving_most_tokens(host) + FLAGS_CONTEXT_STEP - 1) / FLAGS_CONTEXT_STEP;
    asked->context = slots * steps * FLAGS_CONTEXT_STEP;
    if (asked->context > INT32_MAX)
        return host->refuse(host, "users",
                            "this load needs a larger context than llama.cpp can have; lower users "
                            "or depths");
    return BFW_OK;
}

int32_t served_read(const bfw_host *host, served *out)
{
    if (serving_check(host))
        return BFW_FAILED;
    const char *fault = args_sort(host, host->get(host->params, "args"), &out->args);
    if (fault)
        return host->refuse(host, "args", fault);
    if (request_read_served(host, out->args.shared, &out->asked) ||
        check_single(host, &out->asked) || read_draft(host, out))
        return BFW_FAILED;
    out->asked.unparsed = out->args.own;
    return size_server(host, out);
}

bool served_shares_cache(const bfw_host *host, const served *self)
{
    return args_have(host, self->args.own, "-kvu|--kv-unified");
}

bool served_places_draft(const bfw_host *host, const served *self)
{
    return args_have(host, self->args.own,
                     "-ngld|-devd|--(n-)?gpu-layers-draft|--device-draft|"
                     "--spec-draft-(ngl|device)");
}
