/*
 * `bfw advise MODEL...`. Each call looks at the step that has just run, and replies with the next:
 *
 *   pilot -> search -> proof (again with less, until the server holds) -> comparison
 *         -> rescoring (if time is left) -> answer
 */
#include "answer.h"
#include "findings.h"
#include "lines/lines.h"
#include "ruling.h"
#include "steps.h"

#include <math.h>

enum { MOST_PROOFS = 8, MOST_RETREATS = 4 };

static const bfw_param params[] = {
    {"users", BFW_INT, 0, "1", "how many are served at once (default: 1)"},
    {"context", BFW_INT | BFW_SIZE, 0, NULL,
     "tokens for each user, as 32768 or 32k (default: 8192, or all that the model has)"},
    {"depth", BFW_INT | BFW_SIZE, 0, NULL,
     "of the search (default: 2048, lowered to fit the time)"},
    {"prefer", BFW_STRING, 0, "\"generation\"",
     "the speed of generation (default), or of the prompt"},
    {"max-kld", BFW_REAL | BFW_INT, 0, NULL, "the most divergence from the largest file"},
    {"memory", BFW_SIZE, 0, NULL,
     "the most to take of the GPUs' memory, or without one of the RAM"},
    {"time", BFW_DURATION, 0, "\"30m\"", "the longest that it may take (default: 30m)"},
    /* The runners' own, which --set gives to both. */
    {"bin_dir", BFW_STRING, BFW_PATH, NULL, "where the llama.cpp programs are"},
    {"models_dir", BFW_STRING, BFW_PATH, NULL, "searched first; where downloads go"},
    {"gpus", BFW_STRING, 0, NULL, "which GPUs: all, 0 or 0,1"},
    {"vram", BFW_SIZE, 0, NULL, "GPU memory to assume in place of what is detected"},
    {"ram", BFW_SIZE, 0, NULL, "host memory to assume in place of what is detected"},
    {"reserve", BFW_SIZE, 0, NULL, "memory to leave free on each device"},
    {NULL},
};

static int32_t reply_usage(const bfw_host *host)
{
    /* For the first of `params`, which are options. */
    static const char *const values[] = {"N", "N", "N", "WHAT", "X", "SIZE", "DURATION"};
    bfw_value *usage = host->new_map(), *options = host->new_list();
    for (size_t i = 0; i < LENGTH(values); i++) {
        bfw_value *option = host->new_map();
        host->put(option, "name", host->new_text(params[i].name));
        host->put(option, "value", host->new_text(values[i]));
        host->put(option, "help", host->new_text(params[i].help));
        host->push(options, option);
    }
    host->put(usage, "operands", host->new_text("MODEL..."));
    host->put(usage, "summary",
              host->new_text("find which of these files to serve with llama.cpp, and how"));
    host->put(usage, "options", options);
    return lines_reply(host, "usage", usage);
}

typedef struct advisor {
    const bfw_host *host;
    survey in;
    pace sizes;
    bfw_value *state; /* {kind, downloads_s, proofs, pick, retreats, refused} */
    double left_s;
} advisor;

static int32_t go_on(advisor *self, const char *kind, bfw_value *step)
{
    const bfw_host *host = self->host;
    host->put(self->state, "kind", host->new_text(kind));
    host->put(step, "state", self->state);
    host->reply(host, step);
    return BFW_OK;
}

static int64_t state_number(const advisor *self, const char *key)
{
    return self->host->integer(self->host->get(self->state, key));
}

static int32_t begin(advisor *self)
{
    const bfw_host *host = self->host;
    const bfw_value *options = host->get(host->context, "options");
    if (host->get(options, "only") || host->get(options, "gate"))
        return host->stop(host, BFW_FAILED, "advise chooses its own cases: no --only or --gate");
    space cases = space_of(&self->in, NULL, self->sizes.prompt);
    if (!cases.cases)
        return host->stop(host, BFW_FAILED,
                          host->format("%s; lower --context or --users, or give a smaller file",
                                       words_join(host, cases.too_big, "; ")));
    host->put(self->state, "left_out", cases.too_big);
    if (host->get(options, "print-config"))
        return go_on(self, "search", steps_search(&cases, &self->sizes, self->sizes.search_s));
    return go_on(self, "pilot", steps_pilot(&cases));
}

static int32_t after_pilot(advisor *self)
{
    const bfw_host *host = self->host;
    bfw_value *usable = host->new_list(), *left_out = host->new_list();
    words_extend(host, left_out, host->words(host->get(self->state, "left_out")));
    double spent_s = self->in.time_s - self->left_s;
    EACH_ITEM (pilot, findings_cases_of(host, "pilot")) {
        const char *model = text_at(host, host->get(pilot, "axes"), "model");
        /* Other settings may need less memory. */
        if (findings_is_ok(host, pilot) || text_is(text_at(host, pilot, "status"), "oom"))
            words_add(host, usable, model, NULL);
        else
            words_add(host, left_out,
                      host->format("%s did not run: %s", model, text_at(host, pilot, "reason")),
                      NULL);
    }
    host->put(self->state, "left_out", left_out);
    if (state_number(self, "downloads")) {
        host->put(self->state, "downloads_s", host->new_number(spent_s - self->sizes.pilot_s));
        self->left_s = self->in.time_s - self->sizes.pilot_s;
    }
    space cases = space_of(&self->in, usable, self->sizes.prompt);
    if (!cases.cases)
        return answer_without_result(&self->in, self->state, "No model could be measured.");
    double budget_s = fmin(self->sizes.search_s, self->left_s - self->sizes.serving_s);
    return go_on(self, "search", steps_search(&cases, &self->sizes, budget_s));
}

/* Each retreat moves twice as many layers as the one before. */
static bool current_choice(const advisor *self, choice *out)
{
    const bfw_host *host = self->host;
    *out = choice_of_case(&self->in, findings_case(host, host->get(self->state, "pick")));
    int64_t retreats = state_number(self, "retreats");
    return !retreats || choice_retreat(out, (1 << retreats) - 1);
}

/* The search's winner; or, once the server has refused that, the fastest of the others. */
static const bfw_value *next_pick(const advisor *self)
{
    const bfw_host *host = self->host;
    const bfw_value *refused = host->get(self->state, "refused"), *pick = NULL;
    const bfw_value *winner = host->get(host->at(findings_list(host, "best"), 0), "case");
    if (winner && !host->get(refused, host->text(winner)))
        return winner;
    double fastest = 0;
    EACH_ITEM (index, findings_indexes_of(host, "search")) {
        double speed = findings_figure(host, index, "tok_s");
        bool close_enough =
            isnan(self->in.max_kld) || findings_figure(host, index, "kld") <= self->in.max_kld;
        if (speed > fastest && close_enough && !host->get(refused, host->text(index)) &&
            findings_is_ok(host, findings_case(host, index))) {
            fastest = speed;
            pick = index;
        }
    }
    return pick;
}

static int32_t prove(advisor *self)
{
    const bfw_host *host = self->host;
    choice one;
    current_choice(self, &one);
    host->put(self->state, "proofs", host->new_integer(state_number(self, "proofs") + 1));
    return go_on(self, "proof", steps_proof(&self->in, &self->sizes, &one, self->left_s));
}

static int32_t give_answer(advisor *self)
{
    choice one;
    current_choice(self, &one);
    return self->in.has_server ? answer_served(&self->in, &self->sizes, self->state, &one)
                               : answer_unproved(&self->in, &self->sizes, self->state);
}

/* The search scores many outputs, and so each on little text. The one that is advised gets more. */
static int32_t rescore_or_answer(advisor *self)
{
    const bfw_host *host = self->host;
    choice one;
    current_choice(self, &one);
    const bfw_value *scored = answer_scored_case(&self->in, self->state, &one);
    if (!scored || isnan(findings_figure(host, scored, "kld")))
        return give_answer(self);
    const bfw_value *quality =
        pace_more_quality(&self->in, &self->sizes, findings_scoring(host, scored), self->left_s);
    if (!quality)
        return give_answer(self);
    one = choice_of_case(&self->in, findings_case(host, scored));
    return go_on(self, "rescoring", steps_rescoring(&self->in, &one, quality, self->left_s));
}

static int32_t after_search(advisor *self)
{
    const bfw_host *host = self->host;
    const bfw_value *pick = next_pick(self);
    if (!pick)
        return answer_without_winner(&self->in, self->state);
    host->put(self->state, "pick", pick);
    return self->in.has_server ? prove(self) : rescore_or_answer(self);
}

static int32_t after_failed_proof(advisor *self, const char *fault, bool needs_less)
{
    const bfw_host *host = self->host;
    choice one;
    host->put(self->state, "fault", host->new_text(fault));
    int64_t retreats = state_number(self, "retreats") + 1;
    host->put(self->state, "retreats", host->new_integer(retreats));
    if (!needs_less || retreats > MOST_RETREATS || !current_choice(self, &one)) {
        host->put(lines_group(host, self->state, "refused"), text_at(host, self->state, "pick"),
                  host->new_bool(true));
        host->put(self->state, "retreats", NULL);
        host->put(self->state, "pick", next_pick(self));
    }
    if (host->get(self->state, "pick") && state_number(self, "proofs") < MOST_PROOFS &&
        self->left_s > 0)
        return prove(self);
    return answer_without_result(
        &self->in, self->state,
        host->format("llama-server served none of the settings that were tried on it%s. The last "
                     "time: %s.",
                     self->left_s > 0 ? "" : " in the time", fault));
}

static int32_t after_proof(advisor *self)
{
    const bfw_host *host = self->host;
    const bfw_value *index = host->at(findings_indexes_of(host, "proof"), 0);
    const bfw_value *proof = findings_case(host, index);
    if (!findings_is_ok(host, proof))
        return after_failed_proof(self, findings_cause(host, proof),
                                  text_is(text_at(host, proof, "status"), "oom"));
    const char *excess = ruling_excess_memory(&self->in, index);
    if (excess)
        return after_failed_proof(self, excess, true);
    choice one;
    current_choice(self, &one);
    double start_s = findings_longest_run(host, proof);
    if (self->left_s < 3 * start_s)
        return answer_served(&self->in, &self->sizes, self->state, &one);
    return go_on(self, "comparison",
                 steps_comparison(&self->in, &self->sizes, &one, start_s, self->left_s));
}

static int32_t claim(const bfw_host *host, const bfw_value *words)
{
    if (!text_is(host->words(words)[0], "advise"))
        return BFW_SKIPPED;
    if (!host->get(host->context, "parsed"))
        return reply_usage(host);
    const bfw_value *steps = host->get(host->context, "steps");
    advisor self = {host};
    if (survey_open(host, host->words(words) + 1, &self.in) != BFW_OK)
        return BFW_FAILED;
    self.state = map_copy(host, host->get(host->at(steps, host->count(steps) - 1), "state"));
    self.sizes = pace_of(&self.in, findings_cases_of(host, "pilot"));
    self.left_s = self.in.time_s - fmax(0, host->number(host->get(host->context, "elapsed_s"))) +
                  fmax(0, host->number(host->get(self.state, "downloads_s")));
    for (const weights *model = self.in.found.models; model < self.in.found.end; model++)
        if (!model->present)
            host->put(self.state, "downloads", host->new_bool(true));
    const char *kind = text_at(host, self.state, "kind");
    return !kind                         ? begin(&self)
           : text_is(kind, "pilot")      ? after_pilot(&self)
           : text_is(kind, "search")     ? after_search(&self)
           : text_is(kind, "proof")      ? after_proof(&self)
           : text_is(kind, "comparison") ? rescore_or_answer(&self)
                                         : give_answer(&self);
}

LINE_PLUGIN(claim, .name = "llama-advise",
            .help = "bfw advise: which file to serve with llama.cpp, and how", .params = params)
