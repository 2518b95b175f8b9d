/* A runner: how fast can a file, such as a model, be read? Its engine is dd. */
#include <bfw/plugin.h>

/* bfw checks configurations against these tables, and `bfw plugins read-speed` prints them. */
static const bfw_param params[] = {
    {"file", BFW_STRING, BFW_REQUIRED | BFW_PATH, NULL, "the file to read"},
    {"block", BFW_SIZE, 0, "\"1M\"", "bytes to read at a time"},
    {0},
};

static const bfw_metric metrics[] = {
    {"mib_s", "MiB/s", BFW_HIGHER, "reading speed"},
    {0},
};

static const char *file_of(const bfw_host *host)
{
    return host->text(host->get(host->params, "file"));
}

/* What the host allocates lives until the hook returns, and is never freed here. */
static const char *const *command_of(const bfw_host *host)
{
    bfw_value *words = host->new_list();
    const char *block = host->text(host->get(host->params, "block"));
    host->push(words, host->new_text("dd"));
    host->push(words, host->new_text(host->format("if=%s", file_of(host))));
    host->push(words, host->new_text("of=/dev/null"));
    host->push(words, host->new_text(host->format("bs=%s", block)));
    return host->words(words);
}

/* Refuses, before anything runs, what the table of parameters cannot. */
static int32_t check(const bfw_host *host)
{
    if (host->integer(host->get(host->params, "block")) < 1)
        return host->refuse(host, "block", "a block has at least one byte; try \"1M\"");
    return BFW_OK;
}

/* Names all that could change the result, so that a stored one is reused only while it holds. */
static int32_t describe(const bfw_host *host)
{
    const char *const *argv = command_of(host);
    host->show_command(host, argv);
    int32_t status = host->fingerprint_program(host, argv, NULL);
    if (status != BFW_OK)
        return status;
    return host->fingerprint_file(host, "file", file_of(host), BFW_BY_STAT);
}

static int32_t run(const bfw_host *host)
{
    const char *const env[] = {"LC_ALL=C", NULL};
    const bfw_command command = {.size = sizeof command, .argv = command_of(host), .env = env};
    const bfw_process *dd;
    int32_t status = host->exec(host, &command, &dd);
    if (status != BFW_OK)
        return status; /* the host has recorded why */

    const bfw_value *found = host->match("^(?<bytes>\\d+) byte.* copied, (?<s>\\S+) s", dd->err);
    if (!found)
        return host->stop(host, BFW_FAILED, "dd printed no summary; GNU dd is needed");
    double bytes = host->number(host->get(found, "bytes"));
    if (bytes == 0)
        return host->stop(host, BFW_INVALID, "nothing was read; choose a file that is not empty");

    double seconds = host->number(host->get(found, "s"));
    const bfw_figure figures[] = {{.metric = "mib_s", .value = bytes / 1048576 / seconds}, {0}};
    const bfw_record record = {.size = sizeof record, .figures = figures};
    return host->record(host, &record);
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "read-speed",
        .version = "1", /* raise it when old results are no longer comparable */
        .help = "how fast dd reads a file",
        .params = params,
        .metrics = metrics,
        .check = check,
        .describe = describe,
        .run = run,
    };
    return &plugin;
}
