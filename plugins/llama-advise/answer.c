#include "answer.h"

#include "findings.h"
#include "front.h"
#include "lines/lines.h"
#include "ruling.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_WARNINGS = 3 };

typedef struct answer {
    const survey *in;
    const bfw_host *host;
    const bfw_value *state;
    bfw_value *members, *conclusions, *notes;
} answer;

static void say(const answer *self, const char *sentence)
{
    words_add(self->host, self->conclusions, sentence, NULL);
}

static void note(const answer *self, const char *sentence)
{
    words_add_once(self->host, self->notes, sentence);
}

/* One note for each status, with the first reason. */
static void note_problems(const answer *self)
{
    const bfw_host *host = self->host;
    const bfw_value *cases = findings_cases_of(host, "search");
    bfw_value *reasons = host->new_map(), *counts = host->new_map();
    EACH_ITEM (reported, cases) {
        const char *status = text_at(host, reported, "status");
        if (text_is(status, "ok") || text_is(status, "pending") || host->get(reported, "misses"))
            continue;
        if (!host->get(reasons, status))
            host->put(reasons, status, host->new_text(findings_cause(host, reported)));
        host->put(counts, status, host->new_integer(host->integer(host->get(counts, status)) + 1));
    }
    EACH_MEMBER (status, counts)
        note(self, host->format("%s of the %zu settings tried ended as %s; the first: %s",
                                text_at(host, counts, status), host->count(cases), status,
                                member_text(host, reasons, status)));
}

static answer answer_open(const survey *in, const bfw_value *state)
{
    const bfw_host *host = in->host;
    answer made = {in, host, state, host->new_map(), host->new_list(), host->new_list()};
    host->put(made.members, "conclusions", made.conclusions);
    host->put(made.members, "notes", made.notes);
    host->put(made.members, "tables", host->new_list());
    host->put(made.members, "best", host->new_list());
    EACH_ITEM (sentence, host->get(state, "left_out"))
        note(&made, host->text(sentence));
    note_problems(&made);
    if (host->integer(host->get(host->at(findings_list(host, "best"), 0), "out_of_time")))
        note(&made, "the time ended the search early; a longer --time may find better settings");
    return made;
}

int32_t answer_without_result(const survey *in, const bfw_value *state, const char *why)
{
    answer self = answer_open(in, state);
    say(&self, why);
    in->host->put(self.members, "failed", in->host->new_bool(true));
    return lines_reply(in->host, "answer", self.members);
}

int32_t answer_without_winner(const survey *in, const bfw_value *state)
{
    const bfw_host *host = in->host;
    const bfw_value *nearest = NULL;
    double least = INFINITY;
    EACH_ITEM (index, findings_indexes_of(host, "search")) {
        double kld = findings_figure(host, index, "kld");
        nearest = kld < least ? index : nearest;
        least = fmin(least, kld);
    }
    if (!nearest || !(least > in->max_kld))
        return answer_without_result(in, state, "No setting gave a result.");
    choice one = choice_of_case(in, findings_case(host, nearest));
    return answer_without_result(
        in, state,
        host->format("Nothing that was tried is within --max-kld %g. The nearest is %s with a "
                     "cache of %s, at %s.",
                     in->max_kld, one.model->source.name, one.cache, front_figure(host, least)));
}

/* `measured` is NaN where no probe could tell, and `one` NULL where its placement is unknown. */
static void say_memory(const answer *self, double measured, const choice *one)
{
    const bfw_host *host = self->host;
    const char *kind = self->in->on_gpu ? "VRAM" : "RAM";
    if (!isnan(measured))
        say(self, host->format("Memory: %s of %s at its peak.",
                               text_of_bytes(host, (int64_t)measured), kind));
    else if (one)
        say(self, host->format("Memory: about %s of %s, by an estimate.",
                               text_of_bytes(host, choice_bytes(self->in, one)), kind));
    else
        say(self, host->format("Memory: no probe could read the %s that it takes.", kind));
}

/* The case that read more text than `searched`, if there is a sound one. */
static const bfw_value *best_scored(const answer *self, const bfw_value *searched)
{
    const bfw_host *host = self->host;
    const bfw_value *index = host->at(findings_indexes_of(host, "rescoring"), 0);
    if (!index)
        return searched;
    if (!findings_is_ok(host, findings_case(host, index))) {
        note(self, host->format("its quality on more text ended as %s: %s",
                                member_text(host, findings_case(host, index), "status"),
                                findings_cause(host, findings_case(host, index))));
        return searched;
    }
    if (findings_figure(host, index, "kld") > self->in->max_kld)
        note(self, "this line kept to --max-kld in the search, but exceeds it on more text; a "
                   "longer --time lets the search read more");
    return index;
}

/* `searched` is a case of the search, or NULL. */
static void say_quality(const answer *self, const bfw_value *searched)
{
    const bfw_host *host = self->host;
    const char *reference = self->in->found.models[0].source.name;
    const bfw_value *scored = best_scored(self, searched), *how = findings_scoring(host, scored);
    double kld = findings_figure(host, scored, "kld");
    if (!self->in->has_scorer)
        say(self, "Quality: not measured, which takes llama-perplexity.");
    else if (!scored)
        say(self, "Quality: not measured for this file with the default cache.");
    else if (isnan(kld))
        say(self, host->format("Quality: unknown, since %s has another vocabulary.", reference));
    else
        say(self,
            host->format("Quality: a KLD of %s from %s, and the same top token in %.1f%% of "
                         "cases, on %s chunks of %s tokens.",
                         front_figure(host, kld), reference,
                         findings_figure(host, scored, "same_top_pct"),
                         member_text(host, how, "chunks"), member_text(host, how, "context")));
}

static void note_warnings(const answer *self, const bfw_value *reported)
{
    const bfw_host *host = self->host;
    size_t most = host->count(self->notes) + MOST_WARNINGS;
    bfw_value *holders = host->new_list();
    host->push(holders, reported);
    EACH_ITEM (run, host->get(reported, "runs"))
        host->push(holders, run);
    EACH_ITEM (holder, holders)
        EACH_ITEM (warning, host->get(holder, "warnings"))
            if (host->count(self->notes) < most)
                note(self, host->text(warning));
}

/* --set args come after the search's own flags, and so win. */
static void note_overridden(const answer *self, const bfw_value *searched)
{
    const bfw_host *host = self->host;
    bfw_value *seen = host->new_list();
    EACH_ITEM (word, host->get(host->get(searched, "params"), "args")) {
        const flag *known = flags_find(host->text(word));
        if (known && words_have(host, seen, known->name))
            note(self,
                 host->format("--set args overrides the search's %s, in the defaults too; the "
                              "table's flags and the estimates of memory do not show that",
                              known->name));
        if (known)
            words_add(host, seen, known->name, NULL);
    }
}

/* The case of that index becomes best[0], with the rest of what the search found. */
static void recommend(const answer *self, const pace *sizes, const bfw_value *index,
                      const bfw_value *line)
{
    const bfw_host *host = self->host;
    const bfw_value *reported = findings_case(host, index), *pick = host->get(self->state, "pick");
    bfw_value *best = map_copy(host, host->at(findings_list(host, "best"), 0));
    bfw_value *list = host->new_list();
    host->put(best, "name", host->get(reported, "name"));
    host->put(best, "case", index);
    host->put(best, "searched_case", pick);
    host->put(best, "axes", host->get(findings_case(host, pick), "axes"));
    host->put(best, "command", host->get(reported, "command"));
    host->push(list, best);
    host->put(self->members, "best", list);
    host->put(self->members, "tables", front_tables(self->in, sizes, pick));
    note_warnings(self, reported);
    note_overridden(self, findings_case(host, pick));
    say(self, host->format("For %" PRId64 " user%s with %" PRId64 " tokens of context%s, serve:",
                           self->in->users, self->in->users == 1 ? "" : "s", self->in->context,
                           self->in->users == 1 ? "" : " each"));
    say(self, host->format("  %s", words_quote(host, line)));
}

static const bfw_value *use_of(const bfw_host *host, const bfw_value *reported)
{
    return host->get(host->get(host->get(reported, "details"), "use"), "command");
}

/* llama-bench's case knows a server's line for its own test, and not for all users' contexts. */
static const bfw_value *widen_line(const answer *self, const bfw_value *index)
{
    const bfw_host *host = self->host;
    bfw_value *line = host->new_list(), *cases = host->new_list();
    bool in_server = false; /* a prefix such as taskset has a -c of its own */
    for (const char *const *word = host->words(use_of(host, findings_case(host, index))); *word;
         word++) {
        in_server |= text_is(*word, "llama-server") || text_is(*word, "llama");
        if (in_server && text_is(*word, "-c") && word[1])
            word++;
        else
            words_add(host, line, *word, NULL);
    }
    words_add(host, line, "-c", host->format("%" PRId64, survey_tokens(self->in)));
    words_add(host, line, "-np", host->format("%" PRId64, self->in->users));
    EACH_ITEM (reported, findings_list(host, "cases")) {
        bfw_value *copy = map_copy(host, reported);
        if ((int64_t)reported_index == host->integer(index))
            host->put(lines_group(host, lines_group(host, copy, "details"), "use"), "command",
                      line);
        host->push(cases, copy);
    }
    host->put(self->members, "cases", cases);
    return line;
}

int32_t answer_unproved(const survey *in, const pace *sizes, const bfw_value *state)
{
    const bfw_host *host = in->host;
    const bfw_value *pick = host->get(state, "pick");
    choice one = choice_of_case(in, findings_case(host, pick));
    answer self = answer_open(in, state);
    recommend(&self, sizes, pick, widen_line(&self, pick));
    say(&self, host->format("Speed: %s tok/s of %s for one user, by llama-bench at a depth of "
                            "%" PRId64 ".",
                            front_figure(host, findings_figure(host, pick, "tok_s")),
                            in->for_prompts ? "prompt" : "generation", sizes->depth));
    say_memory(&self, NAN, &one);
    say_quality(&self, pick);
    say(&self, "There is no llama-server here, so that line was neither started nor compared with "
               "the defaults.");
    return lines_reply(host, "answer", self.members);
}

static void say_speed(const answer *self, const pace *sizes, const bfw_value *index)
{
    const bfw_host *host = self->host;
    double rate = findings_figure(host, index, "tok_s");
    const char *each = isnan(rate) ? "too fast to time"
                                   : host->format("%s tok/s%s", front_figure(host, rate),
                                                  self->in->for_prompts ? " of generation" : "");
    say(self, host->format("Speed: %s%s; the first token after %s ms, for a prompt of %" PRId64
                           " tokens at a depth of %" PRId64 ".",
                           each, self->in->users > 1 ? " for each user" : "",
                           front_figure(host, findings_figure(host, index, "ttft_ms")),
                           sizes->served_prompt, sizes->served_depth));
}

/* The search's case that is nearest to the defaults in its output, or NULL. */
static const bfw_value *scored_like_defaults(const survey *in, const choice *one)
{
    const bfw_host *host = in->host;
    EACH_ITEM (index, findings_indexes_of(host, "search")) {
        choice other = choice_of_case(in, findings_case(host, index));
        if (other.model == one->model && text_is(other.cache, "f16") &&
            !isnan(findings_figure(host, index, "kld")))
            return index;
    }
    return NULL;
}

const bfw_value *answer_scored_case(const survey *in, const bfw_value *state, const choice *one)
{
    const bfw_value *pick = in->host->get(state, "pick");
    if (!in->has_server)
        return pick;
    ruling ruled = ruling_of(in, pick);
    if (!ruled.winner)
        return NULL;
    return !ruled.for_defaults || text_is(one->cache, "f16") ? pick : scored_like_defaults(in, one);
}

int32_t answer_served(const survey *in, const pace *sizes, const bfw_value *state,
                      const choice *one)
{
    const bfw_host *host = in->host;
    ruling ruled = ruling_of(in, host->get(state, "pick"));
    if (!ruled.winner)
        return answer_without_result(in, state, ruled.sentence);
    answer self = answer_open(in, state);
    recommend(&self, sizes, ruled.winner, use_of(host, findings_case(host, ruled.winner)));
    if (host->get(state, "fault"))
        note(&self, host->format("llama-server did not take the search's first pick: %s",
                                 text_at(host, state, "fault")));
    const bfw_value *axes = host->get(findings_case(host, host->get(state, "pick")), "axes");
    if (!ruled.for_defaults && text_is(text_at(host, axes, "placement"), "edge"))
        note(&self, "this line fills the GPU; --memory leaves room for other programs");
    say_speed(&self, sizes, ruled.winner);
    say_memory(&self, ruling_memory(in, ruled.winner), ruled.for_defaults ? NULL : one);
    say_quality(&self, answer_scored_case(in, state, one));
    say(&self, ruled.sentence);
    return lines_reply(host, "answer", self.members);
}
