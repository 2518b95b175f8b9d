#include "args.h"

#include "kit/kit.h"
#include "llama/flags.h"

#include <string.h>

static const char DRAFT_FILE[] = "-md|--model-draft|--spec-draft-model";
static const char DRAFT_REPOSITORY[] = "-hfr?d|--hf-repo-draft|--spec-draft-hf";
static const char OUTPUT_LIMIT[] = "-n|--(n-)?predict";
static const char RULES[] = "-ot|--override-tensors?";
static const char ASIDE[] =
    "--(host|port|reuse-port|api-prefix|api-key-file|ssl-(key|cert)-file)|-a|--alias|"
    "-v|-lv|--(log-)?(verbose|verbosity)|--log-(disable|file|colors)";

/* request_read_served() turns these into the models, the context, `fit` and the load mode. */
static const char *const interpreted[] = {"-m",   "-mu",  "-hf",  "-hff",    "-c",
                                          "-fit", "-mmp", "-dio", "--mlock", NULL};

static const char *const objections[][2] = {
    {"-p|--n-prompt|-pg", "is llama-bench's; set prompt, and output, instead"},
    {"--n-gen", "is llama-bench's; set output instead"},
    {"-d|--n-depth", "is llama-bench's; set depths instead"},
    {"-r|--repetitions", "is llama-bench's; set requests instead"},
    {"--api-key", "would be stored with the results; leave it out, since the measured server "
                  "can be reached from this machine only"},
    {"-dr|--docker-repo|-mmu|--mmproj-url|--models-(dir|preset)|--(fim|embd|vision|gpt-oss)-.*-"
     "(default|spec)",
     "has llama-server find models that bfw cannot see; name them with -m, -md and --mmproj"},
};

static bool is_among(const bfw_host *host, const char *spelling, const char *spellings)
{
    return host->match(host->format("\\A(?:%s)\\z", spellings), spelling) != NULL;
}

bool args_have(const bfw_host *host, const bfw_value *words, const char *spellings)
{
    EACH_ITEM (word, words)
        if (is_among(host, host->text(word), spellings))
            return true;
    return false;
}

static bool is_shared(const bfw_host *host, const char *spelling, const char *value,
                      const sorted_args *sorted)
{
    const flag *known = flags_find(spelling);
    if (!known)
        return flags_knows(spelling) && !text_is(spelling, "--warmup");
    /* Only the server takes a negative count of threads, for all CPUs. Later ones follow it. */
    if (text_is(known->name, "-t") &&
        (text_begins(value ? value : "", "-") || args_have(host, sorted->own, "-t|--threads")))
        return false;
    return known->takers || text_among(known->name, interpreted);
}

static const char *objection(const bfw_host *host, const char *spelling, const char *value)
{
    for (size_t i = 0; i < LENGTH(objections); i++)
        if (is_among(host, spelling, objections[i][0]))
            return objections[i][1];
    const bfw_value *limit = host->match("\\A([0-9]{1,9})\\z", value);
    if (limit && is_among(host, spelling, OUTPUT_LIMIT) &&
        host->integer(host->get(limit, "1")) < host->integer(host->get(host->params, "output")))
        return "would cut the replies short; leave it out, and set output instead";
    return NULL;
}

static const char *read_draft(const bfw_host *host, const char *prefix, const bfw_value *values,
                              sorted_args *out)
{
    if (host->count(values) != 1)
        return "takes one model";
    out->draft = host->format("%s%s", prefix, host->words(values)[0]);
    return NULL;
}

/* To the server a later -ot adds rules, where to flags_parse() it replaces them. */
static const char *with_earlier_rules(const bfw_host *host, const char *rules,
                                      const bfw_value *shared)
{
    const char *earlier = NULL;
    for (const char *const *word = host->words(shared); *word; word++)
        if (is_among(host, *word, RULES))
            earlier = word[1];
    return earlier ? host->format("%s,%s", earlier, rules) : rules;
}

static const char *sort_flag(const bfw_host *host, const char *spelling, const bfw_value *values,
                             sorted_args *out)
{
    const char *value = host->words(values)[0], *fault = objection(host, spelling, value);
    if (fault)
        return fault;
    if (is_among(host, spelling, DRAFT_FILE))
        return read_draft(host, "", values, out);
    if (is_among(host, spelling, DRAFT_REPOSITORY))
        return read_draft(host, "hf:", values, out);
    if (is_among(host, spelling, "-np|--parallel") && text_is(value, "-1"))
        return NULL; /* automatic, as without the flag */
    if (is_among(host, spelling, RULES) && host->count(values) == 1)
        values = words_split(host, with_earlier_rules(host, value, out->shared), "");
    bfw_value *words = is_among(host, spelling, ASIDE)         ? out->aside
                       : is_shared(host, spelling, value, out) ? out->shared
                                                               : out->own;
    words_add(host, words, spelling, NULL);
    words_extend(host, words, host->words(values));
    return NULL;
}

const char *args_sort(const bfw_host *host, const bfw_value *args, sorted_args *out)
{
    *out = (sorted_args){host->new_list(), host->new_list(), host->new_list()};
    for (const char *const *word = host->words(args); *word;) {
        if (!flags_is_flag(*word))
            return host->format("\"%s\" follows no flag; args holds the flags alone", *word);
        const char *equals = strchr(*word, '=');
        const char *spelling = host->format("%.*s", (int)strcspn(*word, "="), *word);
        if (spelling[1] == '-')
            spelling = text_swap(host, spelling, '_', '-');
        bfw_value *values = host->new_list();
        if (equals)
            words_add(host, values, equals + 1, NULL);
        for (word++; *word && !flags_is_flag(*word); word++)
            words_add(host, values, *word, NULL);
        const char *fault = sort_flag(host, spelling, values, out);
        if (fault)
            return host->format("%s %s", spelling, fault);
    }
    return NULL;
}
