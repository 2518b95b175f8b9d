/* What llama-perplexity leaves: its standard output and error as two parts, or a file of logits. */
#include "quality/perplexity.h"
#include "harness.h"

#include <math.h>

static bfw_process printed;

static int32_t replay(const bfw_host *host, const bfw_command *command, const bfw_process **out)
{
    AUTO_FREE char *text = text_copy(printed.out);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        command->on_line(host, command->user, BFW_STDOUT, line);
    *out = &printed;
    return printed.exit_code ? BFW_FAILED : BFW_OK;
}

static bfw_command launch(const bfw_host *host, const llama_job *job)
{
    (void)host;
    return (bfw_command){.on_line = job->on_line, .user = job->user};
}

static int32_t explain(const bfw_host *host, const llama_job *job, bool starved,
                       const bfw_process **process)
{
    (void)host, (void)job, (void)starved, (void)process;
    return BFW_FAILED;
}

static int32_t read_scores(const bfw_host *real, const bfw_input *input)
{
    logits file;
    if (!logits_read(real, input->path, &file) && !logits_share_vocabulary(&file, &file))
        abort();

    bfw_host host = *real;
    host.exec = replay;
    printed = (bfw_process){.exit_code = input->head_length % 7 == 0,
                            .out = harness_part(real, input, 0),
                            .err = harness_part(real, input, 1),
                            .wall_s = INFINITY}; /* so that it is repeated only once */
    const llama_launcher launcher = {.launch = launch, .explain = explain};
    const scorer own = {.build = &(llama_engine){&host, &launcher, &(request){0}},
                        .model = &(weights){.path = "model.gguf"},
                        .flags = host.new_map(),
                        .reads = host.words(NULL)};
    file = (logits){"logits", .context = 16, .chunks = 1 + (int32_t)(input->head_length % 8)};
    scores found;
    if (perplexity_compare(&own, "comparing", &file, &found) == BFW_OK && !found.broken &&
        (found.chunks != (size_t)file.chunks || found.running_kld[found.chunks - 1] != found.kld))
        abort();
    return BFW_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_read(read_scores, "{}", data, size);
    return 0;
}
