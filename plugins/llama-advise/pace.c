#include "pace.h"

#include "findings.h"
#include "lines/lines.h"

#include <math.h>

enum { USUAL_DEPTH = 2048, LONGEST_PROMPT = 2048, SERVED_PROMPT = 512, MOST_GENERATED = 128 };
enum { FEWEST_TOKENS = 16, CONTEXT_MARGIN = 64 };
enum { BASIC_RUNS = 10, RUNS_PER_MODEL = 8, FINALISTS = 3 };
enum { FULL_CHUNKS = 16, FULL_CHUNK = 512, FEWEST_CHUNKS = 2, SHORTEST_CHUNK = 64 };
/* Besides its chunks, scoring starts three processes and decodes so many tokens one by one. */
enum { SCORING_LOADS = 3, SCORING_DECODED = 128 };

static const double USED_SHARE = 0.95, SERVING_SHARE = 0.35, QUALITY_SHARE = 0.35;
/* Of the time that is left in the end. No timeout cuts scoring short, so the rest is its margin. */
static const double RESCORING_SHARE = 0.6;
static const double INSTANT = 1e9; /* tokens a second */

/* The largest power of two that is no more than `tokens`, within the bounds. The upper one wins. */
static int64_t sized(double tokens, int64_t least, int64_t most)
{
    int64_t size = least;
    while (size < most && 2 * (double)size <= tokens)
        size *= 2;
    return size < most ? size : most;
}

static void read_pilots(const bfw_host *host, const bfw_value *pilots, pace *out)
{
    EACH_ITEM (pilot, pilots) {
        const bfw_value *series = host->get(pilot, "series");
        double wall_s = findings_longest_run(host, pilot);
        double prompt_rate = findings_in_series(host, host->at(series, 0), "tok_s");
        double rate = findings_in_series(host, host->at(series, 1), "tok_s");
        out->pilot_s += wall_s;
        out->prompt_rate = fmin(out->prompt_rate, prompt_rate);
        out->rate = fmin(out->rate, rate);
        /* llama-bench warms up with the whole prompt. */
        out->load_s =
            fmax(out->load_s, wall_s - 2 * PILOT_PROMPT / prompt_rate - PILOT_GENERATED / rate);
    }
}

/* A depth that the user gave is kept, and costs runs instead. */
static int64_t depth_in(const survey *in, double tokens, int64_t room)
{
    const bfw_value *given = in->host->get(in->host->params, "depth");
    int64_t depth = given                     ? in->host->integer(given)
                    : tokens < CONTEXT_MARGIN ? 0
                                              : sized(tokens, CONTEXT_MARGIN, USUAL_DEPTH);
    return !survey_offers(in, "-d") ? 0 : depth < room ? depth : room;
}

static void size_search(const survey *in, pace *self)
{
    double runs = (double)(self->search_runs + (int64_t)FINALISTS * CONFIRMING_ROUNDS);
    double each_s = self->search_s * (in->has_scorer ? 1 - QUALITY_SHARE : 1) / runs - self->load_s;
    int64_t depth = in->host->integer(in->host->get(in->host->params, "depth"));
    int64_t room = (in->context - depth) / 2;
    if (in->for_prompts)
        self->prompt = sized(self->prompt_rate * each_s / 3, CONTEXT_MARGIN,
                             room < LONGEST_PROMPT ? room : LONGEST_PROMPT);
    else
        self->generated = sized(self->rate * each_s / 2, FEWEST_TOKENS,
                                room < MOST_GENERATED ? room : MOST_GENERATED);
    each_s -= 2 * (double)self->prompt / self->prompt_rate + (double)self->generated / self->rate;
    self->depth =
        depth_in(in, self->prompt_rate * each_s, in->context - self->prompt - self->generated);
}

/* At worst, users take turns. */
static void size_serving(const survey *in, pace *self)
{
    double each_s = self->serving_s / (2 * SERVER_ROUNDS + 1) - self->load_s;
    double user_s = each_s / (double)(in->users + 1); /* the server is warmed first */
    int64_t prompt = in->for_prompts ? self->prompt : SERVED_PROMPT, room = in->context / 4;
    self->served_output = sized(self->rate * user_s / 3, FEWEST_TOKENS,
                                room < MOST_GENERATED ? room : MOST_GENERATED);
    self->served_prompt =
        sized(self->prompt_rate * user_s / 3, FEWEST_TOKENS, room < prompt ? room : prompt);
    user_s -=
        (double)self->served_output / self->rate + (double)self->served_prompt / self->prompt_rate;
    room = in->context - self->served_prompt - self->served_output - CONTEXT_MARGIN;
    self->served_depth =
        depth_in(in, self->prompt_rate * user_s, room < self->depth ? room : self->depth);
}

pace pace_of(const survey *in, const bfw_value *pilots)
{
    pace made = {INSTANT, INSTANT};
    read_pilots(in->host, pilots, &made);
    double left_s = fmax(0, USED_SHARE * in->time_s - made.pilot_s);
    made.serving_s = in->has_server ? SERVING_SHARE * left_s : 0;
    made.search_s = left_s - made.serving_s;
    made.search_runs = BASIC_RUNS + RUNS_PER_MODEL * (int64_t)in->found.model_count;
    size_search(in, &made);
    size_serving(in, &made);
    return made;
}

/* `each_s` is the time for one output, or for the reference. */
static bfw_value *quality_in(const survey *in, const pace *self, double each_s)
{
    const bfw_host *host = in->host;
    double tokens =
        (each_s - SCORING_LOADS * self->load_s - SCORING_DECODED / self->rate) * self->prompt_rate;
    int64_t chunk = sized(tokens / FEWEST_CHUNKS, SHORTEST_CHUNK,
                          in->context < FULL_CHUNK ? in->context : FULL_CHUNK);
    bfw_value *quality = host->new_map();
    host->put(quality, "reference", lines_literal(host, in->found.models[0].spec));
    host->put(quality, "context", host->new_integer(chunk));
    host->put(quality, "chunks",
              host->new_integer(sized(tokens / (double)chunk, FEWEST_CHUNKS, FULL_CHUNKS)));
    return quality;
}

bfw_value *pace_quality(const survey *in, const pace *self, size_t outputs)
{
    double scored = fmin((double)outputs, (double)self->search_runs) + 1;
    return quality_in(in, self, QUALITY_SHARE * self->search_s / scored);
}

static int64_t tokens_of(const bfw_host *host, const bfw_value *quality)
{
    return host->integer(host->get(quality, "chunks")) *
           host->integer(host->get(quality, "context"));
}

bfw_value *pace_more_quality(const survey *in, const pace *self, const bfw_value *earlier,
                             double left_s)
{
    bfw_value *quality = quality_in(in, self, RESCORING_SHARE * left_s / 2);
    return tokens_of(in->host, quality) > tokens_of(in->host, earlier) ? quality : NULL;
}
