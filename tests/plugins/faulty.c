/*
 * A runner, reporter and importer in one, which goes wrong as the environment says.
 *   FAULT=PLACE:WAY  PLACE is a hook, "load" or "entry"; WAY is segv, abort, exit, hang or chatter
 *   FAULT=FLAW       a flaw in its description; see spoil()
 *   FAULT_ONCE=FILE  the fault happens only if FILE can be removed
 */
#include <bfw/plugin.h>

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool asked(const char *fault)
{
    const char *wanted = getenv("FAULT");
    return wanted && strcmp(wanted, fault) == 0;
}

static bool asked_at(const char *place, const char *way)
{
    char fault[64];
    snprintf(fault, sizeof fault, "%s:%s", place, way);
    const char *once = getenv("FAULT_ONCE");
    return asked(fault) && (!once || unlink(once) == 0);
}

static void misbehave(const char *place)
{
    if (asked_at(place, "segv")) {
        signal(SIGSEGV, SIG_DFL); /* a sanitizer would report this crash as a finding */
        raise(SIGSEGV);
    }
    if (asked_at(place, "abort"))
        abort();
    if (asked_at(place, "exit"))
        _exit(0);
    if (asked_at(place, "chatter")) {
        puts("chatter on standard output");
        fflush(stdout);
    }
    if (asked_at(place, "hang")) {
        signal(SIGTERM, SIG_IGN);
        for (;;)
            pause();
    }
}

__attribute__((constructor)) static void load(void)
{
    misbehave("load");
}

static int32_t check(const bfw_host *host)
{
    (void)host;
    misbehave("check");
    return BFW_OK;
}

static int32_t describe(const bfw_host *host)
{
    misbehave("describe");
    host->fingerprint(host, "engine", "none");
    return asked("unprepared") ? BFW_PENDING : BFW_OK;
}

static int32_t prepare(const bfw_host *host)
{
    (void)host;
    misbehave("prepare");
    return BFW_OK;
}

static int32_t emit(const bfw_host *host)
{
    const bfw_figure figures[] = {{.metric = "score", .value = 1}, {0}};
    const bfw_record record = {.size = sizeof record, .figures = figures};
    return host->record(host, &record);
}

static int32_t run(const bfw_host *host)
{
    misbehave("run");
    host->detail(host, "parent", host->new_integer(getppid()));
    if (asked("silent"))
        return BFW_OK;
    if (asked("status"))
        return 42;
    return emit(host);
}

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    (void)results;
    host->write(host, "first half, ", strlen("first half, "));
    misbehave("report");
    return host->write(host, "second half\n", strlen("second half\n"));
}

static int32_t recognise(const bfw_host *host, const bfw_input *input)
{
    misbehave("recognise");
    return host->match("^faulty rows", input->head) ? BFW_OK : BFW_SKIPPED;
}

static int32_t read_rows(const bfw_host *host, const bfw_input *input)
{
    (void)input;
    for (int revision = 1; revision <= 2; revision++) {
        const bfw_figure figures[] = {{.metric = "score", .value = revision}, {0}};
        const bfw_value *settings = host->parse_json(host->format("{\"rev\": \"r%d\"}", revision));
        const bfw_record record = {.size = sizeof record, .figures = figures, .settings = settings};
        host->record(host, &record);
        misbehave("read");
    }
    return BFW_OK;
}

static int32_t list_revisions(const bfw_host *host, const bfw_input *input)
{
    (void)host, (void)input;
    misbehave("list_revisions");
    return BFW_SKIPPED;
}

static int32_t arrange(const bfw_host *host, const bfw_value *request)
{
    (void)request;
    misbehave("arrange");
    host->reply(host, host->parse_json("{\"columns\": [{\"title\": \"Test\"}],"
                                       " \"rows\": [[\"score\"]], \"order\": [0]}"));
    return BFW_OK;
}

static void spoil(bfw_plugin *plugin)
{
    static const bfw_param bad_default[] = {{"depth", BFW_INT, 0, "{oops", "help"}, {0}};
    static const bfw_param mistyped[] = {{"depth", BFW_INT, 0, "\"deep\"", "help"}, {0}};
    static const bfw_param reserved[] = {{"env", BFW_STRING, 0, NULL, "help"}, {0}};
    static const bfw_param untyped[] = {{"depth", BFW_NONE, 0, NULL, "help"}, {0}};
    static const bfw_param twice[] = {
        {"depth", BFW_INT, 0, NULL, "help"}, {"depth", BFW_INT, 0, NULL, "help"}, {0}};
    plugin->params = asked("default")    ? bad_default
                     : asked("mistyped") ? mistyped
                     : asked("reserved") ? reserved
                     : asked("untyped")  ? untyped
                     : asked("twice")    ? twice
                                         : NULL;
    if (asked("no-init"))
        plugin->size = plugin->param_size = plugin->metric_size = plugin->figure_size = 0;
    if (asked("newer"))
        plugin->host_size = sizeof(bfw_host) + 4096;
    if (asked("no-name"))
        plugin->name = NULL;
    if (asked("bad-name"))
        plugin->name = "Two Words";
    if (asked("wild-name"))
        plugin->name = (const char *)8;
    if (asked("duplicate"))
        plugin->name = "table";
    if (getenv("FAULTY_NAME"))
        plugin->name = getenv("FAULTY_NAME");
    if (asked("tools"))
        plugin->tools = "{oops";
    if (asked("no-hooks"))
        *plugin = (bfw_plugin){BFW_PLUGIN_INIT, .name = "faulty", .version = "1", .help = "idle"};
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_metric metrics[] = {{"score", "points", BFW_HIGHER, "always 1"}, {0}};
    static bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "faulty",
        .version = "1",
        .help = "goes wrong on request",
        .metrics = metrics,
        .tools = "{\"faulty\": {\"metrics\": [\"score\"], \"revision\": \"rev\"}}",
        .check = check,
        .describe = describe,
        .prepare = prepare,
        .run = run,
        .report = report,
        .recognise = recognise,
        .read = read_rows,
        .list_revisions = list_revisions,
        .arrange = arrange,
    };
    misbehave("entry");
    spoil(&plugin);
    return asked("null") ? NULL : &plugin;
}
