/* llama.cpp's flags, from the user's words to each program's; and its programs' verbose log. */
#include "llama/flags.h"
#include "harness.h"
#include "llama/log.h"
#include "llama/placement.h"
#include "llama/spell.h"
#include "llama/sweep.h"

static bfw_value *split(const bfw_host *host, const char *text)
{
    bfw_value *words = host->new_list();
    AUTO_FREE char *copy = text_copy(text);
    for (char *rest = copy, *word; (word = strsep(&rest, " "));)
        host->push(words, host->new_text(word));
    return words;
}

static void read_flags(const bfw_host *host, const char *text)
{
    bfw_value *flags;
    if (flags_parse(host, split(host, text), &flags, &(flags_history){0}) ||
        sweep_size(host, flags) > FLAGS_MAX_TESTS)
        return;
    sweep_context(host, flags);
    sweep_sort_depths(host, flags);
    sweep_names(host, flags);
    spell_adapt(host, NULL, flags);
    spell_bench(host, NULL, flags, host->new_list());
    spell_common(host, NULL, flags, FLAG_SERVER, host->new_list());
    spell_common(host, NULL, flags, FLAG_FITTER, host->new_list());
}

/* As for a server with a draft, on a GPU or without one. */
static void read_log(const bfw_host *host, const char *text)
{
    log_reader log = log_read_all(host, text);
    log_explain(host, &log);
    log_ending(host, "llama-server", &(bfw_process){.exit_code = 1, .out = "", .err = text});
    request asked = {.draft = "draft.gguf",
                     .flags = host->new_map(),
                     .offload = strlen(text) % 2 ? OFFLOAD_ALL : OFFLOAD_NONE};
    placement_judge(&(llama_engine){host, NULL, &asked},
                    host->parse_json("{\"the model\": {}, \"the draft\": {}}"), &log);
}

static int32_t read_either(const bfw_host *host, const bfw_input *file)
{
    const char *text = host->text(host->new_text(file->head));
    if (strchr(text, '\n'))
        read_log(host, text);
    else
        read_flags(host, text);
    return BFW_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_read(read_either, "{\"context\": {\"derived\": {\"for_gpu\": true}}}", data, size);
    return 0;
}
