/* A runner that works beside its engine, and lets variants take turns in one process of it. The
 * engine is ./engine with the `v` of each turn as arguments, and prints "speed N" for each. */
#include <bfw/plugin.h>

#include <stdlib.h>
#include <string.h>

typedef struct listener {
    bfw_end_turn end_turn; /* NULL for a single run */
    size_t turns_left;
} listener;

static void on_line(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    listener *state = user;
    if (stream != BFW_STDOUT || strncmp(line, "speed ", strlen("speed ")) != 0 ||
        !state->turns_left)
        return;
    bfw_figure figures[] = {{"speed", strtod(line + strlen("speed "), NULL)}, {0}};
    host->record(host, &(bfw_record){sizeof(bfw_record), figures});
    state->turns_left--;
    if (state->end_turn)
        state->end_turn(host, BFW_OK);
}

static int32_t listen(const bfw_host *host, const char *const *argv, listener state)
{
    const bfw_background *background = host->extension(host, BFW_EXT_BACKGROUND);
    bfw_command engine = {sizeof engine, argv, .on_line = on_line, .user = &state};
    int32_t status = background->start(host, &engine);
    const char *const *helper = host->words(host->get(host->params, "helper"));
    if (status == BFW_OK && *helper)
        status = host->exec(
            host, &(bfw_command){sizeof(bfw_command), helper, .flags = BFW_UNMEASURED}, NULL);
    while (status == BFW_OK && state.turns_left)
        status = background->poll(host, 0.1);
    if (!host->integer(host->get(host->params, "forgets_to_stop")))
        background->stop(host, NULL);
    return state.turns_left ? status : BFW_OK;
}

static int32_t run(const bfw_host *host)
{
    return listen(host,
                  (const char *[]){"./engine", host->text(host->get(host->params, "v")), NULL},
                  (listener){NULL, 1});
}

static int32_t can_share(const bfw_host *host, const bfw_value *cases)
{
    (void)cases;
    return host->integer(host->get(host->params, "shares")) ? BFW_OK : BFW_SKIPPED;
}

static int32_t take_turns(const bfw_host *host, const bfw_value *cases, const bfw_value *order,
                          bfw_end_turn end_turn)
{
    size_t count = host->count(order);
    const char **argv = (const char **)host->alloc((count + 2) * sizeof *argv);
    argv[0] = "./engine";
    for (size_t turn = 0; turn < count; turn++) {
        const bfw_value *own = host->at(cases, host->integer(host->at(order, turn)));
        argv[turn + 1] = host->text(host->get(host->get(own, "params"), "v"));
    }
    return listen(host, argv, (listener){end_turn, count});
}

static const void *extension(const char *id)
{
    static const bfw_turns turns = {sizeof turns, can_share, take_turns};
    return strcmp(id, BFW_EXT_TURNS) == 0 ? &turns : NULL;
}

static const bfw_param params[] = {
    {"v", BFW_INT, BFW_REQUIRED, NULL, "the engine's argument"},
    {"shares", BFW_BOOL, 0, "true", "whether variants may take turns"},
    {"helper", BFW_COMMAND, 0, NULL, "a command to run beside the engine"},
    {"forgets_to_stop", BFW_BOOL, 0, "false", "leaves stopping to the host"},
    {0},
};

static const bfw_metric metrics[] = {{"speed", "tok/s", BFW_HIGHER, "what the engine prints"}, {0}};

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {BFW_PLUGIN_INIT,       .name = "beside",   .version = "1",
                                      .params = params,      .metrics = metrics, .run = run,
                                      .extension = extension};
    return &plugin;
}
