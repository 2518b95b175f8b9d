#include "request.h"

#include "kit/kit.h"
#include "models/model.h"
#include "sweep.h"
#include "values.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *const offload_names[] = {[OFFLOAD_ALL] = "all",
                                     [OFFLOAD_EXPERTS] = "experts",
                                     [OFFLOAD_LAYERS] = "layers",
                                     [OFFLOAD_NONE] = "none"};

static const bfw_value *param(const bfw_host *host, const char *name)
{
    return host->get(host->params, name);
}

/* A parameter that is one value or a list, with commas between the values. */
static const char *param_joined(const bfw_host *host, const char *name)
{
    const bfw_value *value = param(host, name);
    return host->type(value) == BFW_LIST ? words_join(host, value, ",") : host->text(value);
}

static int32_t read_offload(const bfw_host *host, request *out)
{
    const char *text = text_at(host, host->params, "offload");
    for (offload kind = OFFLOAD_ALL; kind <= OFFLOAD_NONE; kind++)
        if (text_is(text, offload_names[kind]))
            out->offload = kind;
    if (text && !out->offload)
        return host->refuse(
            host, "offload",
            host->format("offload is all, experts, layers or none, not \"%s\"", text));
    return BFW_OK;
}

static int32_t read_gpus(const bfw_host *host, request *out)
{
    const char *text = param_joined(host, "gpus");
    if (!text || text_is(text, "all"))
        return BFW_OK;
    bfw_value *indexes = host->new_list();
    const char *packed = words_join(host, words_split(host, text, ", "), ",");
    if (values_parse(host, FLAG_NUMBERS, packed, indexes))
        return host->refuse(
            host, "gpus",
            host->format("gpus is \"all\" or indexes such as \"0,1\", not \"%s\"; for "
                         "no GPU, set offload = \"none\"",
                         text));
    out->gpus = indexes;
    return BFW_OK;
}

static int32_t check_ops(const bfw_host *host, const request *out)
{
    if (!host->match("^\\w", out->ops))
        return host->refuse(host, "ops", "ops names operations, such as \"MUL_MAT\"");
    for (const char *const *word = host->words(param(host, "args")); *word; word += 2) {
        if (!host->match("^(-p|-b|--test-file)\\z", *word) || !word[1])
            return host->refuse(host, "args",
                                host->format("with ops, args takes -p REGEX, -b DEVICE and "
                                             "--test-file FILE, not \"%s\"%s",
                                             *word, word[1] ? "" : " alone"));
        if (text_is(*word, "-b") && out->offload &&
            text_is(word[1], "CPU") != (out->offload == OFFLOAD_NONE))
            return host->refuse(host, "args",
                                host->format("-b %s contradicts offload; leave one out", word[1]));
    }
    return BFW_OK;
}

/* A flag replaces the parameter that it stands for, which would turn an axis into equal cases. */
static int32_t check_axes(const bfw_host *host, const bfw_value *flags)
{
    static const char *const pairs[][2] = {{"-m", "model"},   {"-mu", "model"}, {"-hf", "model"},
                                           {"-c", "context"}, {"-fit", "fit"},  {"-d", "depths"}};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        const char *name = pairs[i][0], *axis = pairs[i][1];
        if (host->get(flags, name) && param(host, axis) &&
            host->get(host->get(host->context, "axes"), axis))
            return host->refuse(
                host, "args",
                host->format("%s in args would replace the axis %s; leave one out", name, axis));
    }
    return BFW_OK;
}

static const bfw_value *take(const bfw_host *host, bfw_value *flags, const char *name)
{
    const bfw_value *values = host->get(flags, name);
    host->put(flags, name, NULL);
    return values;
}

static const bfw_value *hub_models(const bfw_host *host, const bfw_value *repositories,
                                   const bfw_value *files)
{
    bfw_value *models = host->new_list();
    for (size_t i = 0; i < host->count(repositories); i++) {
        const char *name = host->text(host->at(repositories, i));
        const char *file = host->text(host->at(files, i));
        words_add(host, models,
                  file ? host->format("hf:%.*s/%s", (int)strcspn(name, ":"), name, file)
                       : host->format("hf:%s", name),
                  NULL);
    }
    return models;
}

static int32_t read_models(const bfw_host *host, request *out)
{
    const bfw_value *paths = take(host, out->flags, "-m"), *urls = take(host, out->flags, "-mu");
    const bfw_value *hub = take(host, out->flags, "-hf"), *files = take(host, out->flags, "-hff");
    if (!!paths + !!urls + !!hub > 1)
        return host->refuse(host, "args", "args names its model with one of -m, -mu and -hf");
    if (host->count(files) > host->count(hub))
        return host->refuse(host, "args", "each file of -hff needs a repository in -hf");
    out->models = hub ? hub_models(host, hub, files) : paths ? paths : urls;
    const char *source = out->models ? "args" : "model";
    const char *model = text_at(host, host->params, "model");
    if (!out->models)
        out->models = words_split(host, model, "");
    else if (model && !words_have(host, out->models, model))
        words_add(host, out->history.notes,
                  host->format("args names a model, which replaces model = \"%s\"", model), NULL);
    if (!host->count(out->models))
        return host->refuse(host, "model",
                            "no model is given; set model to a GGUF file, a URL or "
                            "\"hf:OWNER/REPO:QUANT\"");
    for (const char *const *spec = host->words(out->models); *spec; spec++) {
        const char *fault = model_check_spec(host, *spec);
        if (fault)
            return host->refuse(host, source, fault);
    }
    return BFW_OK;
}

static int32_t read_quantize(const bfw_host *host, request *out)
{
    const char *text = text_at(host, host->params, "quantize");
    if (!text)
        return BFW_OK;
    if (!host->match("^[A-Za-z]\\w{1,30}\\z", text))
        return host->refuse(host, "quantize",
                            host->format("quantize is a type such as Q4_K_M, not \"%s\"", text));
    char *upper = host->alloc(strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        upper[i] = (char)toupper((unsigned char)text[i]);
    out->quantize = upper;
    return BFW_OK;
}

static int32_t read_depths(const bfw_host *host, request *out)
{
    const char *text = param_joined(host, "depths");
    if (!text || host->get(out->flags, "-d"))
        return BFW_OK;
    if ((out->auto_depths = text_is(text, "auto")))
        return BFW_OK;
    bfw_value *depths = host->new_list();
    const char *fault = values_parse(host, FLAG_NUMBERS, text, depths);
    if (fault)
        return host->refuse(host, "depths", host->format("depths is \"auto\", or %s", fault));
    host->put(out->flags, "-d", depths);
    return BFW_OK;
}

static int32_t read_context(const bfw_host *host, request *out)
{
    const bfw_value *given = take(host, out->flags, "-c");
    out->context = host->integer(given ? host->at(given, 0) : param(host, "context"));
    if (out->context < 0 || out->context > INT32_MAX)
        return host->refuse(host, "context", "context is a number of tokens, such as 32768");
    int64_t needed = request_tokens(host, out, out->flags);
    if (out->context && needed > out->context)
        return host->refuse(host, given ? "args" : "context",
                            host->format("the tests need a context of %" PRId64
                                         " (depth, prompt and generated tokens), but it is %" PRId64
                                         "; raise it, or lower the depth, -p or -n",
                                         needed, out->context));
    return BFW_OK;
}

static int32_t read_fit(const bfw_host *host, request *out)
{
    const bfw_value *given = take(host, out->flags, "-fit");
    const bfw_value *choice = given ? host->at(given, 0) : param(host, "fit");
    bool has_target = host->get(out->flags, "-fitt") || host->get(out->flags, "-fitc");
    out->fit = choice ? host->integer(choice) : has_target;
    if (host->count(given) > 1)
        return host->refuse(host, "args", "commas cannot sweep -fit; make fit an axis");
    if (has_target && !out->fit)
        return host->refuse(host, "args", "-fitt and -fitc need fit = true");
    if (out->fit && out->offload)
        return host->refuse(host, "offload",
                            "fit and offload both choose where the model goes; leave one out");
    for (const flag *known = flags_known; out->fit && known->name; known++)
        if ((known->takers & FLAG_FITTER) && flags_count(host, out->flags, known->name) > 1)
            return host->refuse(
                host, "args",
                host->format("%s changes what fits, so with fit commas cannot sweep "
                             "it; make it an axis",
                             known->name));
    return BFW_OK;
}

static int32_t check_placement(const bfw_host *host, request *out)
{
    static const char *const placing[] = {"-ngl", "-ncmoe", "-ot", "-dev"};
    for (size_t i = 0; out->offload && i < LENGTH(placing); i++) {
        const bfw_value *values = host->get(out->flags, placing[i]);
        bool picks_gpus = text_is(placing[i], "-dev") && !words_have(host, values, "none");
        if (values && !(picks_gpus && out->offload != OFFLOAD_NONE))
            return host->refuse(host, "args",
                                host->format("offload and %s both choose where the model goes; "
                                             "leave one out",
                                             placing[i]));
    }
    if (out->offload == OFFLOAD_LAYERS &&
        (flags_count(host, out->flags, "-dev") > 1 || flags_count(host, out->flags, "-ts") > 1))
        return host->refuse(host, "args",
                            "-dev and -ts change how many layers fit, so commas cannot sweep them "
                            "here; make an axis");
    if (host->count(out->models) > 1 &&
        (out->fit || out->offload || out->quantize || out->auto_depths))
        return host->refuse(host, "args",
                            "fit, offload, quantize and automatic depths take one model at a time; "
                            "make model an axis");
    return BFW_OK;
}

static int32_t check_tests(const bfw_host *host, request *out)
{
    const char *repetitions = flags_first(host, out->flags, "-r");
    if (repetitions && !repetitions[strspn(repetitions, "0")])
        return host->refuse(host, "args", "-r 0 measures nothing; give at least 1");
    double tests = sweep_size(host, out->flags) * (double)host->count(out->models);
    if (tests == 0)
        return host->refuse(host, "args", "-p 0 with -n 0 measures nothing; raise one of them");
    if (tests > FLAGS_MAX_TESTS)
        return host->refuse(host, "args",
                            host->format("one run may sweep %d tests, and this is %.0f; make some "
                                         "of the flags axes",
                                         FLAGS_MAX_TESTS, tests));
    return BFW_OK;
}

/* llama.cpp cuts -ub down to -b, and still prints the size that was asked for. */
static void note_cut_ubatch(const bfw_host *host, request *out)
{
    const bfw_value *given = host->get(out->flags, "-b");
    const char *usual = text_at(host, host->get(host->params, "env"), "LLAMA_ARG_BATCH");
    EACH_ITEM (batch, given ? given : words_split(host, usual ? usual : "2048", ""))
        EACH_ITEM (ubatch, host->get(out->flags, "-ub"))
            if (host->integer(ubatch) > host->integer(batch))
                words_add_once(host, out->history.notes,
                               host->format("llama.cpp runs a -ub above -b as -ub %s; raise -b",
                                            host->text(batch)));
}

typedef int32_t step(const bfw_host *, request *);

static int32_t read_args(const bfw_host *host, const bfw_value *args, step *const *steps,
                         request *out)
{
    const char *fault = flags_parse(host, args, &out->flags, &out->history);
    if (fault)
        return host->refuse(host, "args", fault);
    note_cut_ubatch(host, out);
    int32_t status = check_axes(host, out->flags);
    for (; status == BFW_OK && *steps; steps++)
        status = (*steps)(host, out);
    return status;
}

int32_t request_read(const bfw_host *host, request *out)
{
    static step *const steps[] = {read_models,  read_quantize, read_depths,     check_tests,
                                  read_context, read_fit,      check_placement, NULL};
    *out = (request){.ops = param_joined(host, "ops")};
    out->program = out->ops ? "test-backend-ops" : "llama-bench";
    if (read_offload(host, out) || read_gpus(host, out))
        return BFW_FAILED;
    if (out->ops)
        return check_ops(host, out);
    if (read_args(host, param(host, "args"), steps, out))
        return BFW_FAILED;
    /* The runner reads JSON lines and the verbose log, and neither changes what is measured. */
    const char *format = flags_first(host, out->flags, "-o");
    if (format && !text_is(format, "jsonl"))
        words_add(host, out->history.notes,
                  host->format("-o %s is left out; bfw's own -r chooses the output", format), NULL);
    flags_set(host, out->flags, "-o", NULL);
    flags_set(host, out->flags, "-v", NULL);
    return BFW_OK;
}

int32_t request_read_served(const bfw_host *host, const bfw_value *args, request *out)
{
    static step *const steps[] = {read_models, read_quantize,   read_context,
                                  read_fit,    check_placement, NULL};
    *out = (request){.program = "llama-server", .serves = true};
    if (read_offload(host, out) || read_gpus(host, out))
        return BFW_FAILED;
    return read_args(host, args, steps, out);
}

int64_t request_tokens(const bfw_host *host, const request *asked, const bfw_value *flags)
{
    return asked->serves ? asked->context : sweep_context(host, flags);
}
