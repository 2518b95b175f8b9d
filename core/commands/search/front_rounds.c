#include "search/front_rounds.h"

#include "search/front.h"

#include <math.h>

/* Of the cases that seem beaten, so many get their rounds. A model has pooled its runs. */
enum { DOUBTFUL_IN_A_RACE = 16, DOUBTFUL_BY_MODEL = 2, FEWEST_ROUNDS = 3 };
#define WORTH_A_DOUBT 0.05

/* False if it lacks one of the aims. */
static bool read_aims(const goal *aim, const series_set *figures, const case_state *state,
                      double *out)
{
    bool whole = true;
    for (size_t i = 0; i < aim->aim_count; i++)
        whole &= !isnan(out[i] = reading_of(figures, state->planned, aim->aims[i]).figure);
    return whole;
}

static front_table table_of(const tuning *search, const double *figures, size_t count)
{
    return (front_table){figures, count, search->aim.aim_count, search->aim.exact_aims,
                         log1p(search->in->plan->settings.compare.margin)};
}

void front_rounds_enter(lineup *final)
{
    const tuning *search = final->search;
    size_t aims = search->aim.aim_count, count = 0;
    AUTO_FREE double *figures = NEW(double, search->ranked_count *aims);
    AUTO_FREE player *cases = NEW(player, search->ranked_count);
    EACH_OF (const player, who, search->ranked, search->ranked_count) {
        AUTO_SERIES series_set own = series_collect(&who->take->runs, NULL);
        if (read_aims(&search->aim, &own, who->state, figures + count * aims))
            cases[count++] = *who;
    }
    front_table table = table_of(search, figures, count);
    AUTO_FREE double *deficits = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        deficits[i] = front_deficit(&table, i);
    size_t most = search->raced ? DOUBTFUL_IN_A_RACE : DOUBTFUL_BY_MODEL;
    for (size_t i = 0; i < count; i++) {
        size_t nearer = 0;
        for (size_t j = 0; j < count; j++)
            nearer += deficits[j] >= 0 &&
                      (deficits[j] < deficits[i] || (deficits[j] == deficits[i] && j < i));
        if (nearer < most && (search->raced || deficits[i] < WORTH_A_DOUBT)) {
            finalist *added = lineup_enter(final, cases[i].state);
            added->for_front = added->contender = true;
        }
    }
}

typedef struct duel {
    bool ahead, behind; /* on some aim, by a verdict */
    bool open, patient; /* an aim has no verdict, and more rounds may give one */
} duel;

static void fight_on(const lineup *final, const finalist *loser, const finalist *winner, size_t aim,
                     duel *result)
{
    const goal *wanted = &final->search->aim;
    const char *metric = wanted->aims[aim];
    AUTO_COMPARISONS comparison_list pairs = {0};
    if (!wanted->exact_aims[aim])
        pairs = lineup_compare(final, loser, winner, metric, final->count - 1);
    EACH_COMPARISON (pair, pairs) {
        bool open = pair->deciding && pair->verdict == VERDICT_INCONCLUSIVE;
        result->ahead |= pair->deciding && pair->verdict == VERDICT_FASTER;
        result->behind |= pair->deciding && pair->verdict == VERDICT_SLOWER;
        result->open |= open;
        result->patient |= open && pair->pair_count < lineup_patience(pair);
    }
    if (pairs.count)
        return;
    /* An exact figure needs no rounds, and a 0 gives no ratio. */
    reading of_winner = reading_of(&winner->figures, winner->state->planned, metric),
            of_loser = reading_of(&loser->figures, loser->state->planned, metric);
    double lead = of_winner.figure - of_loser.figure;
    bool plain = wanted->exact_aims[aim] || of_winner.value == 0 || of_loser.value == 0;
    result->ahead |= plain && lead > 0;
    result->behind |= plain && lead < 0;
    result->open |= !plain || isnan(lead);
}

static duel fight(const lineup *final, const finalist *loser, const finalist *winner)
{
    duel result = {0};
    for (size_t aim = 0; aim < final->search->aim.aim_count; aim++)
        fight_on(final, loser, winner, aim, &result);
    return result;
}

static bool is_standing(const finalist *one)
{
    return one->for_front && !one->out;
}

finalist *front_rounds_beater(const lineup *final, const finalist *one)
{
    EACH_FINALIST (other, final) {
        if (other == one || !is_standing(other) || other->limits.excess > 0)
            continue;
        duel result = fight(final, one, other);
        if (result.ahead && !result.behind && !result.open)
            return other;
    }
    return NULL;
}

static bool seems_beaten_by(const lineup *final, const finalist *one, const finalist *other)
{
    const goal *aim = &final->search->aim;
    double figures[2 * MOST_AIMS] = {0};
    front_table both = table_of(final->search, figures, 2);
    return read_aims(aim, &other->figures, other->state, figures) &&
           read_aims(aim, &one->figures, one->state, figures + aim->aim_count) &&
           front_deficit(&both, 1) >= 0;
}

void front_rounds_want(lineup *final)
{
    const goal *aim = &final->search->aim;
    size_t fewest = 1;
    for (size_t i = 0; i < aim->aim_count; i++)
        fewest = aim->exact_aims[i] ? fewest : FEWEST_ROUNDS;
    EACH_FINALIST (one, final) {
        if (!is_standing(one) || front_rounds_beater(final, one))
            continue;
        one->wanted |=
            one->rounds < fewest || (!one->limits.sure && one->rounds < MOST_LIMIT_ROUNDS);
        EACH_FINALIST (other, final)
            if (other != one && is_standing(other) && seems_beaten_by(final, one, other) &&
                fight(final, one, other).patient)
                one->wanted = other->wanted = true;
    }
}
