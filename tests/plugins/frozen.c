/*
 * A plugin as its author left it at release 1.0: it is built against that release's header, makes
 * every host call, and fails unless each does what that header promised.
 */
#include <bfw/plugin.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(promise)                                                                            \
    do {                                                                                           \
        if (!(promise))                                                                            \
            return host->stop(host, BFW_FAILED, "broken promise: " #promise);                      \
    } while (0)

static bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static const bfw_value *param(const bfw_host *host, const char *name)
{
    return host->get(host->params, name);
}

static int32_t try_values(const bfw_host *host)
{
    bfw_value *list = host->new_list(), *map = host->new_map();
    host->push(list, host->new_text("a"));
    host->push(list, host->new_integer(2));
    host->put(map, "list", list);
    host->put(map, "yes", host->new_bool(1));
    host->put(map, "nothing", host->new_number(NAN));
    const bfw_value *copy = host->parse_json(host->to_json(map, BFW_JSON_PRETTY));
    EXPECT(host->type(copy) == BFW_MAP && host->count(copy) == 3);
    EXPECT(same(host->next_key(copy, host->next_key(copy, NULL)), "yes"));
    EXPECT(host->integer(host->get(copy, "yes")) == 1 && !host->get(copy, "nothing"));
    EXPECT(host->number(host->at(list, 1)) == 2 && !host->at(list, 2));
    EXPECT(same(host->words(list)[1], "2") && !host->words(list)[2] && !host->words(NULL)[0]);
    EXPECT(isnan(host->number(host->new_text("50,39"))) && isnan(host->number(NULL)));
    EXPECT(!host->parse_json("{} x") && !host->new_text(NULL) && host->type(NULL) == BFW_NONE);
    return BFW_OK;
}

static int32_t try_text(const bfw_host *host)
{
    bfw_value *kept = host->new_list();
    size_t mark = host->mark();
    EXPECT(((const char *)host->alloc(64))[63] == 0);
    host->push(kept, host->new_text(host->format("%d%s", 4, "2")));
    host->release(mark);
    EXPECT(same(host->text(host->at(kept, 0)), "42"));

    const bfw_value *found = host->match("^(?<n>\\d+) (x)$", "no\n12 x\n"), *groups;
    EXPECT(host->integer(host->get(found, "n")) == 12 && host->get(found, "2"));
    EXPECT(!host->check_regex("(?<n>a)", &groups) && same(host->words(groups)[0], "n"));
    EXPECT(host->check_regex("(", NULL) && !host->match("b", "a"));
    EXPECT(fabs(host->step("50.39") - 0.01) < 1e-12);
    EXPECT(!host->extension(host, "bfw.no-such-extension/1"));
    return BFW_OK;
}

static int32_t check(const bfw_host *host)
{
    if (host->integer(param(host, "speed")) < 0)
        return host->refuse(host, "speed", "a speed is positive");
    host->declare(host, &(bfw_metric){"declared", "tok/s", BFW_HIGHER, "twice the speed"});
    return BFW_OK;
}

static int32_t describe(const bfw_host *host)
{
    const char *const *argv = host->words(param(host, "program")), *path;
    host->show_command(host, argv);
    host->fingerprint(host, "constant", "1");
    EXPECT(host->fingerprint_program(host, argv, &path) == BFW_OK);
    return host->fingerprint_file(host, "file", path, BFW_BY_STAT);
}

static int32_t prepare(const bfw_host *host)
{
    const char *const remove[] = {"true", NULL};
    EXPECT(host->lock(host, "frozen") == BFW_OK);
    EXPECT(host->progress(host, "preparing", 1, 2, "B") == BFW_OK);
    host->own(host, "thing", "frozen-thing", 1024, remove);
    host->memo_put(host, "memo", host->new_integer(7));
    host->derive(host, "derived", host->new_integer(8));
    return BFW_OK;
}

static void count_line(const bfw_host *host, void *lines, int32_t stream, const char *line)
{
    (void)host;
    *(int *)lines += stream == BFW_STDOUT && same(line, "two words");
}

static int32_t emit(const bfw_host *host, const char *revision, double speed)
{
    const double samples[] = {speed - 1, speed + 1};
    const bfw_figure figures[] = {{"declared", 2 * speed, 0, "tok/s", BFW_HIGHER},
                                  {"speed", speed, 0, NULL, BFW_NEUTRAL, 2, 0, samples},
                                  {0}};
    const bfw_record record = {
        .size = sizeof record,
        .figures = figures,
        .labels = host->parse_json("{\"test\": \"tg\"}"),
        .settings = host->parse_json(host->format("{\"rev\": \"%s\"}", revision)),
        .row = host->parse_json("{\"own\": \"row\"}"),
    };
    return host->record(host, &record);
}

static int32_t run(const bfw_host *host)
{
    if (try_values(host) != BFW_OK || try_text(host) != BFW_OK)
        return BFW_FAILED;
    EXPECT(host->integer(param(host, "size")) == 2048 && host->number(param(host, "wait")) == 120);
    EXPECT(host->integer(host->memo_get(host, "memo")) == 7);
    EXPECT(host->integer(host->get(host->get(host->context, "derived"), "derived")) == 8);

    int lines = 0;
    const bfw_command command = {.size = sizeof command,
                                 .argv = host->words(param(host, "program")),
                                 .on_line = count_line,
                                 .user = &lines};
    const bfw_process *process;
    EXPECT(host->exec(host, &command, &process) == BFW_OK && lines == 1);
    EXPECT(same(process->out, "two words\n") && same(process->err, "") && !process->exit_code);
    EXPECT(BFW_HAS(process, bfw_process, max_rss_bytes) && process->wall_s > 0);
    host->detail(host, "frozen", host->new_bool(1));
    host->warn(host, "a frozen warning");
    return emit(host, "measured", host->number(param(host, "speed")));
}

static int32_t report(const bfw_host *host, const bfw_value *results)
{
    const char *format = host->text(host->get(host->get(results, "report"), "format"));
    if (!host->get(host->context, "path"))
        return host->write(host, format, strlen(format));
    const char *copy = host->output_copy(host);
    FILE *file = copy ? fopen(copy, "a") : NULL;
    EXPECT(file);
    fprintf(file, "%s\n", format);
    return fclose(file) == 0 ? BFW_OK : BFW_FAILED;
}

static int32_t recognise(const bfw_host *host, const bfw_input *input)
{
    (void)host;
    return same(input->head, "frozen rows\n") ? BFW_OK : BFW_SKIPPED;
}

static int32_t read_rows(const bfw_host *host, const bfw_input *input)
{
    EXPECT(input->head_length == strlen("frozen rows\n") && input->name && input->path);
    EXPECT(emit(host, "old", 10) == BFW_OK);
    return emit(host, "new", 30);
}

static int32_t list_revisions(const bfw_host *host, const bfw_input *input)
{
    (void)input;
    host->reply(host, host->parse_json("[{\"tool\": \"frozen\", \"revision\": \"old\"},"
                                       " {\"tool\": \"frozen\", \"revision\": \"new\"}]"));
    return BFW_OK;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_param params[] = {
        {"speed", BFW_INT, 0, "10", "the result"},
        {"program", BFW_COMMAND, 0, "\"echo 'two words'\"", "the engine"},
        {"size", BFW_SIZE, 0, "\"2K\"", "a size"},
        {"wait", BFW_DURATION, BFW_NOT_IDENTITY, "\"2m\"", "a duration"},
        {0},
    };
    static const bfw_metric metrics[] = {{"speed", "tok/s", BFW_HIGHER, "as asked"}, {0}};
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,
        .name = "frozen",
        .version = "1",
        .help = "uses all of ABI 1.0",
        .params = params,
        .metrics = metrics,
        .tools = "{\"frozen\": {\"metrics\": [\"speed\"], \"revision\": \"rev\"}}",
        .check = check,
        .describe = describe,
        .prepare = prepare,
        .run = run,
        .report = report,
        .recognise = recognise,
        .read = read_rows,
        .list_revisions = list_revisions,
    };
    return &plugin;
}
