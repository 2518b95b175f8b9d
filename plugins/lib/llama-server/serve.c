#include "serve.h"

#include "kit/kit.h"
#include "llama/flags.h"
#include "llama/log.h"
#include "llama/placement.h"
#include "llama/stages.h"
#include "quality/quality.h"
#include "served.h"
#include "serving/serving.h"

#include <string.h>

/* A client sees a crash before the host does, above all through a container's client. */
enum { CRASH_POLLS = 10 };
static const double CRASH_POLL_S = 0.1;

static void add_address(const llama_engine *build, int port, const char *alias, llama_job *job)
{
    const bfw_host *host = build->host;
    bool isolated = build->launcher->isolated && build->launcher->isolated(host);
    bfw_value *args = host->new_list();
    words_extend(host, args, job->args);
    words_add(host, args, "--host", isolated ? "0.0.0.0" : "127.0.0.1");
    words_add(host, args, "--port", host->format("%d", port));
    words_add(host, args, "--alias", alias);
    job->args = host->words(args);
    job->listens = true;
    job->port = isolated ? port : 0;
}

static const char *draft_remedy(const bfw_host *host, const served *self)
{
    const bfw_value *env = host->get(host->context, "case_env");
    bool in_env = *member_text(host, env, "LLAMA_ARG_MODEL_DRAFT") ||
                  *member_text(host, env, "LLAMA_ARG_SPEC_DRAFT_MODEL");
    if (!self->asked.draft && !in_env && !args_have(host, self->args.own, "(.*,)?draft-.*"))
        return NULL;
    return "nothing was drafted, so this is no result for a draft; use one with the model's "
           "vocabulary, raise output, or lower --draft-p-min in args";
}

/* Older builds share a port without complaint, and then each gets some of the connections. */
static int32_t check_alone(const bfw_host *host, int port)
{
    const char *listening = host->format(":%04X 00000000:0000 0A ", (unsigned)port);
    FILE *sockets = fopen("/proc/net/tcp", "re");
    int count = 0;
    for (char line[256]; sockets && fgets(line, sizeof line, sockets);)
        count += strstr(line, listening) != NULL;
    if (sockets)
        fclose(sockets);
    if (count <= 1)
        return BFW_OK;
    return host->stop(host, BFW_INVALID,
                      host->format("%d servers listen on port %d, and would share the requests; "
                                   "end the one that bfw did not start",
                                   count, port));
}

static int32_t load(const bfw_host *host, const bfw_background *background, int port,
                    serving_server *server)
{
    int32_t status = serving_wait(host, server);
    if (status == BFW_OK)
        status = check_alone(host, port);
    if (status == BFW_OK)
        status = serving_measure(host, server);
    if (status == BFW_OK)
        status = check_alone(host, port);
    for (int i = 0; status == BFW_FAILED && i < CRASH_POLLS; i++) {
        int32_t polled = background->poll(host, CRASH_POLL_S);
        if (polled != BFW_OK)
            return polled;
    }
    return status;
}

/* The log has the model's buffers first, and then the draft's. */
static const char *judge_placement(const llama_engine *build, const log_reader *log)
{
    const bfw_host *host = build->host;
    const served *self = served_of(build->request);
    bfw_value *models = host->new_map(), *row = host->new_map();
    host->put(row, "n_gpu_layers", host->at(host->get(self->asked.flags, "-ngl"), 0));
    host->put(models, "the model", row);
    if (self->asked.draft && !served_places_draft(host, self))
        host->put(models, "the draft", row);
    return placement_judge(build, models, log);
}

/* A flag beats its variable, and bfw adds flags of its own, such as -c and -np. */
static void warn_of_overridden(const bfw_host *host, const char *log)
{
    EACH_MEMBER (name, host->get(host->context, "case_env"))
        if (host->match("\\ALLAMA_ARG_(?!(HOST|PORT|ALIAS)\\z)", name) && log &&
            strstr(log, host->format(" %s environment variable is set, but will be over", name)))
            host->warn(host, host->format("%s has no effect, since a flag in the server's command "
                                          "overrides it; give the value in args",
                                          name));
}

static int32_t explain_crash(const bfw_host *host, const bfw_process *process,
                             const log_reader *log)
{
    if (log->out_of_memory)
        return host->stop(host, BFW_OOM,
                          host->format("out of memory (%s); %s", log->cause,
                                       host->text(case_derived(host, "remedy"))));
    return host->stop(host, BFW_FAILED, log_ending(host, "llama-server", process));
}

int32_t serve_once(const llama_engine *build)
{
    const bfw_host *host = build->host;
    const bfw_background *background = host->extension(host, BFW_EXT_BACKGROUND);
    int port = serving_free_port(host);
    if (!port)
        return BFW_FAILED;
    serving_server server = {
        .url = host->format("http://127.0.0.1:%d", port),
        .alias = host->format("bfw-%s", text_at(host, host->context, "run_id")),
        .more = quality_figures(host),
        .draft_remedy = draft_remedy(host, served_of(build->request)),
    };
    llama_job job = stages_job(build);
    add_address(build, port, server.alias, &job);
    engine_launch launch = engine_begin(build, &job);
    int32_t status = background->start(host, &launch.command);
    if (status != BFW_OK)
        return status;

    status = load(host, background, port, &server);
    const bfw_process *process;
    int32_t ending = background->stop(host, &process);
    if (status == BFW_CANCELLED || ending == BFW_CANCELLED)
        return BFW_CANCELLED;
    log_reader log = log_read_all(host, process->err);
    warn_of_overridden(host, process->err);
    ending = engine_end(build, &launch, ending, &process);
    if (ending != BFW_OK)
        status = ending == BFW_FAILED ? explain_crash(host, process, &log) : ending;

    const char *wrong = server.listed ? judge_placement(build, &log) : NULL;
    return stages_conclude(host, status, wrong);
}
