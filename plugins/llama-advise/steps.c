#include "steps.h"

#include "lines/lines.h"

#include <inttypes.h>
#include <math.h>

/* No run is cut off sooner, however little time there is. */
enum { LEAST_TIMEOUT_S = 20 };

typedef struct step {
    bfw_value *reply, *config, *params, *measure;
} step;

static const bfw_value *duration(const bfw_host *host, double seconds)
{
    return host->new_text(host->format("%.0fs", fmax(1, floor(seconds))));
}

static step step_of(const bfw_host *host, const char *runner, const char *intro)
{
    step made = {host->new_map()};
    made.config = lines_group(host, made.reply, "config");
    host->put(made.config, "name", host->new_text("advise"));
    host->put(made.config, "runner", host->new_text(runner));
    made.params = lines_group(host, made.config, "params");
    made.measure = host->new_map();
    host->put(made.reply, "intro", words_split(host, intro, "\n"));
    return made;
}

static bfw_value *finish(const bfw_host *host, step made, double timeout_s)
{
    host->put(made.measure, "timeout", duration(host, fmax(LEAST_TIMEOUT_S, timeout_s)));
    host->put(made.config, "measure", made.measure);
    return made.reply;
}

static const char *introduce(const space *cases)
{
    const survey *in = cases->in;
    const bfw_host *host = in->host;
    const char *time = text_at(host, host->get(host->context, "options"), "time");
    return host->format(
        "advise takes at most %s, besides any download, for %" PRId64 " x %" PRId64
        " tokens of context on the %s\nit searches %zu settings: %s\n%s\n%s",
        time ? time : "30m", in->users, in->context, in->on_gpu ? "GPU" : "CPU", cases->cases,
        space_summary(cases),
        in->has_scorer
            ? host->format("it measures their quality against %s", in->found.models[0].source.name)
            : "without llama-perplexity, it does not measure their quality",
        in->has_server ? "it then starts the best on llama-server, against the defaults"
                       : "without llama-server, it cannot prove that the best one serves");
}

/* Each model's first group has the usual settings, where those fit. */
bfw_value *steps_pilot(const space *cases)
{
    const bfw_host *host = cases->in->host;
    step made = step_of(host, "native-llama-bench", introduce(cases));
    bfw_value *matrix = host->new_list(), *seen = host->new_list();
    EACH_ITEM (group, cases->matrix) {
        if (words_have(host, seen, text_at(host, group, "model")))
            continue;
        host->push(seen, host->get(group, "model"));
        const bfw_value *placement = host->get(group, "placement");
        const bfw_value *placed = host->get(placement, host->next_key(placement, NULL));
        bfw_value *own = host->new_map();
        host->put(own, "model", host->get(group, "model"));
        const char *experts = text_at(host, placed, "cpu_experts");
        host->put(
            lines_group(host, own, "params"), "args",
            host->new_text(host->format("-p %d -n %d -r 1%s%s%s%s", PILOT_PROMPT, PILOT_GENERATED,
                                        placed ? " -ngl " : "", member_text(host, placed, "layers"),
                                        experts ? " -ncmoe " : "", experts ? experts : "")));
        host->push(matrix, own);
    }
    host->put(made.config, "matrix", matrix);
    return finish(host, made, cases->in->time_s / (double)(2 * host->count(matrix)));
}

static void ask_for_quality(const space *cases, const pace *sizes, step made)
{
    const survey *in = cases->in;
    const bfw_host *host = in->host;
    host->put(made.params, "quality", pace_quality(in, sizes, cases->outputs));
    bfw_value *compare = lines_group(host, made.config, "compare");
    host->put(compare, "metric", host->new_text("tok_s"));
    host->put(compare, "aims", words_split(host, "tok_s kld", " "));
    if (!isnan(in->max_kld))
        host->put(lines_group(host, compare, "limits"), "kld",
                  host->new_text(host->format("<= %s", text_at(host, host->params, "max-kld"))));
}

bfw_value *steps_search(const space *cases, const pace *sizes, double budget_s)
{
    const survey *in = cases->in;
    const bfw_host *host = in->host;
    step made = step_of(host, "native-llama-bench",
                        host->format("searching, with %" PRId64 " tokens at a depth of %" PRId64,
                                     sizes->prompt + sizes->generated, sizes->depth));
    const char *depth = sizes->depth ? host->format(" -d %" PRId64, sizes->depth) : "";
    host->put(
        made.params, "args",
        host->new_text(host->format("%s -p %" PRId64 " -n %" PRId64 "%s -r 1", space_flags(cases),
                                    sizes->prompt, sizes->generated, depth)));
    bfw_value *variables = lines_group(host, made.config, "vars");
    host->put(variables, "flash", host->new_text("off"));
    host->put(variables, "cpu_experts", cases->moves_experts ? host->new_integer(0) : NULL);
    host->put(made.config, "matrix", cases->matrix);
    if (in->has_scorer)
        ask_for_quality(cases, sizes, made);
    if (cases->cases > 1) {
        host->put(made.reply, "command", host->new_text("tune"));
        host->put(made.measure, "search_runs", host->new_integer(sizes->search_runs));
        host->put(made.measure, "max_rounds", host->new_integer(CONFIRMING_ROUNDS));
        host->put(made.measure, "budget", duration(host, budget_s));
    }
    host->put(made.measure, "warmup", host->new_integer(0)); /* the pilot has loaded each model */
    return finish(host, made, sizes->search_s / 4);
}

static step serving_step(const survey *in, const pace *sizes, const choice *one, const char *intro)
{
    const bfw_host *host = in->host;
    step made = step_of(host, "native-llama-server", intro);
    host->put(made.params, "model", lines_literal(host, one->model->spec));
    host->put(made.params, "context", host->new_integer(survey_tokens(in)));
    host->put(made.params, "users", host->new_integer(in->users));
    host->put(made.params, "depths", host->new_integer(sizes->served_depth));
    host->put(made.params, "prompt", host->new_integer(sizes->served_prompt));
    host->put(made.params, "output", host->new_integer(sizes->served_output));
    host->put(made.params, "requests", host->new_integer(1));
    return made;
}

bfw_value *steps_proof(const survey *in, const pace *sizes, const choice *one, double left_s)
{
    const bfw_host *host = in->host;
    const bfw_value *flags = choice_flags(in, one);
    step made = serving_step(in, sizes, one,
                             host->format("starting llama-server with %s %s",
                                          one->model->source.name, words_join(host, flags, " ")));
    host->put(made.params, "args", lines_command(host, flags));
    /* One token less makes it a case of its own, whose lone run is no round of the comparison. */
    host->put(made.params, "output", host->new_integer(sizes->served_output - 1));
    return finish(host, made, fmax(left_s, sizes->serving_s / 2));
}

bfw_value *steps_comparison(const survey *in, const pace *sizes, const choice *one, double start_s,
                            double left_s)
{
    const bfw_host *host = in->host;
    step made = serving_step(in, sizes, one, "comparing that with llama-server's defaults");
    bfw_value *variants = host->new_map(), *defaults = lines_group(host, variants, "defaults");
    host->put(lines_group(host, variants, "tuned"), "args",
              lines_command(host, choice_flags(in, one)));
    /* Left to itself the server would fit the model, which the runner has done beforehand. */
    host->put(defaults, "fit", in->on_gpu && in->has_fitter ? host->new_bool(true) : NULL);
    host->put(lines_group(host, made.config, "matrix"), "settings", variants);
    bfw_value *compare = lines_group(host, made.config, "compare");
    host->put(compare, "axis", host->new_text("settings"));
    host->put(compare, "metric", host->new_text(in->for_prompts ? "prefill_tok_s" : "tok_s"));
    host->put(made.measure, "max_rounds", host->new_integer(SERVER_ROUNDS));
    /* A round that begins within the budget is finished, and the defaults may be much slower. */
    host->put(made.measure, "budget", duration(host, left_s - 3 * start_s));
    return finish(host, made, left_s - start_s);
}

bfw_value *steps_rescoring(const survey *in, const choice *one, const bfw_value *quality,
                           double left_s)
{
    const bfw_host *host = in->host;
    step made = step_of(host, "native-llama-bench", "measuring its quality on more text");
    bfw_value *flags = choice_flags(in, one);
    words_add(host, flags, "-p", "0");
    words_add(host, flags, "-n", "1");
    words_add(host, flags, "-r", "1");
    host->put(made.params, "model", lines_literal(host, one->model->spec));
    host->put(made.params, "args", lines_command(host, flags));
    host->put(made.params, "quality", quality);
    return finish(host, made, left_s);
}
