#include "settings.h"

#include "kit/kit.h"
#include "models/model.h"

#include <inttypes.h>

typedef struct bounds {
    int64_t least, usual, most;
} bounds;

/* An interval needs two chunks, and only the second half of each is scored. */
static const bounds CHUNKS = {2, 16, 10000}, CONTEXT = {16, 512, 131072};

bool settings_ask_for_quality(const bfw_host *host)
{
    const bfw_value *given = host->get(host->params, "quality");
    return host->type(given) == BFW_MAP || host->integer(given);
}

static int32_t check_members(const bfw_host *host, const bfw_value *given)
{
    static const char *const names[] = {"reference", "text", "chunks", "context", NULL};
    EACH_MEMBER (name, given) {
        if (!text_among(name, names))
            return host->refuse(
                host, "quality",
                host->format("quality takes reference, text, chunks and context, not \"%s\"",
                             name));
        if (host->type(host->get(given, name)) & (BFW_BOOL | BFW_LIST | BFW_MAP))
            return host->refuse(host, "quality",
                                host->format("quality.%s takes one name or number, not %s", name,
                                             host->to_json(host->get(given, name), 0)));
    }
    return BFW_OK;
}

static int32_t read_count(const bfw_host *host, const bfw_value *given, const char *name,
                          bounds allowed, int64_t *count)
{
    const char *text = text_at(host, given, name);
    *count = text ? host->integer(host->get(given, name)) : allowed.usual;
    if (!text ||
        (host->match("\\A[0-9]+\\z", text) && *count >= allowed.least && *count <= allowed.most))
        return BFW_OK;
    return host->refuse(host, "quality",
                        host->format("quality.%s is a whole number from %" PRId64 " to %" PRId64
                                     ", not \"%s\"",
                                     name, allowed.least, allowed.most, text));
}

int32_t settings_read(const bfw_host *host, quality_settings *out)
{
    const bfw_value *given = host->get(host->params, "quality");
    *out = (quality_settings){.reference = text_at(host, given, "reference"),
                              .text_path = text_at(host, given, "text"),
                              .chunks_given = host->get(given, "chunks")};
    if (check_members(host, given) || read_count(host, given, "chunks", CHUNKS, &out->chunks) ||
        read_count(host, given, "context", CONTEXT, &out->context))
        return BFW_FAILED;
    const char *fault = out->reference ? model_check_spec(host, out->reference) : NULL;
    if (fault)
        return host->refuse(host, "quality", host->format("quality.reference: %s", fault));
    return passage_load(host, "quality", out->text_path, &out->text);
}
