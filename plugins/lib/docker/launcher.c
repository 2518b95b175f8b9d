#include "launcher.h"

#include "container.h"
#include "image.h"
#include "kit/kit.h"
#include "mounted.h"
#include "mounts.h"
#include "variables.h"

static const int64_t LEAST_MEMORY = 6 << 20; /* the daemon's own minimum */

static int32_t check_words(const bfw_host *host, const char *param, const char *bad_pattern,
                           const char *message)
{
    for (const char *const *word = host->words(host->get(host->params, param)); *word; word++)
        if (host->match(bad_pattern, *word))
            return host->refuse(host, param, host->format("\"%s\" %s", *word, message));
    return BFW_OK;
}

static int32_t check(const bfw_host *host)
{
    const char *image = text_at(host, host->params, "image");
    const char *cwd = text_at(host, host->params, "cwd");
    const bfw_value *memory = host->get(host->params, "memory");
    if (!host->match("\\A[A-Za-z0-9][\\w.:/@-]*\\z", image))
        return host->refuse(host, "image", host->format("\"%s\" is no name of an image", image));
    if (memory && host->integer(memory) < LEAST_MEMORY)
        return host->refuse(host, "memory",
                            "a container needs at least 6M; write a size like \"32G\"");
    if (cwd && cwd[0] != '/' && cwd[0] != '$')
        return host->refuse(host, "cwd", "it lies inside the container, and must be absolute");
    int32_t status = check_words(host, "volumes", "\\A(?![^:]+:/)", "is not SOURCE:/TARGET[:ro]");
    if (status != BFW_OK)
        return status;
    return check_words(host, "docker_args",
                       "\\A(--(name|detach|tty|entrypoint|restart)(=.*)?|-i?[dt][dit]*)\\z",
                       "would take the container or its output out of bfw's hands; leave it out");
}

/* Whether it gets GPUs counts too: where they cannot be passed, the CPU's cases still run. */
static const char *engine_of(const bfw_host *host, const char *image_id)
{
    static const char *const params[] = {"client", "image", "bin_dir", "volumes", "docker_args"};
    bfw_value *parts = host->new_list();
    words_add(host, parts, image_id, NULL);
    for (size_t i = 0; i < LENGTH(params); i++)
        host->push(parts, host->get(host->params, params[i]));
    host->push(parts, host->new_bool(text_is(text_at(host, host->params, "offload"), "none")));
    return host->to_json(parts, 0);
}

/* Without a daemon the plan is still worth showing; prepare fails the case. */
static int32_t describe(const bfw_host *host, const char *program, const char **engine)
{
    const bfw_value *build = host->get(host->context, "build");
    const char *id, *fault;
    int32_t status = image_find(host, &id, &fault);
    host->detail(host, "image", host->new_text(image_name(host)));
    if (fault)
        host->warn(host, fault);
    else if (status == BFW_PENDING)
        host->stop(host, status, host->format("%s is to be pulled", image_name(host)));
    if (status != BFW_OK)
        return status;
    host->detail(host, "image_id", host->new_text(id));
    host->fingerprint(host, "image", id);
    if (build && !host->integer(host->get(build, "ready")))
        return BFW_PENDING;
    *engine = engine_of(host, id);
    status = variables_fingerprint(host);
    return status == BFW_OK ? mounted_fingerprint(host, program) : status;
}

static int32_t prepare(const bfw_host *host, const char **engine)
{
    const char *id;
    int32_t status = image_fetch(host, &id);
    if (status != BFW_OK)
        return status;
    *engine = engine_of(host, id);
    return container_remove_orphans(host);
}

const llama_launcher docker_launcher = {
    .check = check,
    .describe = describe,
    .prepare = prepare,
    .path = mounts_path,
    .command = container_command,
    .launch = container_launch,
    .explain = container_explain,
    .isolated = container_is_isolated,
};
