#include "search/finalists.h"

#include "judge/group.h"
#include "run/takes.h"

#include <math.h>

player finalist_player(finalist *one)
{
    return (player){one->state, &one->fresh};
}

void lineup_update(lineup *final, finalist *one)
{
    series_set_free(&one->figures);
    one->figures = series_collect(&one->fresh.runs, NULL);
    one->rounds = 0;
    EACH_RUN (ran, one->fresh.runs)
        one->rounds += ran->role == ROLE_MEASURED;
    one->limits = (compliance){-1, !final->search->aim.limit_count};
    if (one->figures.count)
        one->limits = tuning_check_limits(final->search, one->state, &one->figures);
    one->out = reading_dropped_out(finalist_player(one), INT64_MAX) ||
               (one->limits.excess > 0 && (one->limits.sure || one->rounds >= MOST_LIMIT_ROUNDS));
}

finalist *lineup_enter(lineup *final, case_state *state)
{
    EACH_FINALIST (one, final)
        if (one->state == state)
            return one;
    finalist *added = NEW(finalist, 1);
    added->state = state;
    APPEND(final->all, final->count, added);
    takes_attach(final->search->in, finalist_player(added), TAKE_CONFIRMATION,
                 final->search->scope);
    if (final->search->restarted)
        takes_drop_older(final->search->in, finalist_player(added));
    lineup_update(final, added);
    return added;
}

void lineup_free(lineup *final)
{
    EACH_FINALIST (one, final) {
        series_set_free(&one->figures);
        take_clear(&one->fresh);
        free(one);
    }
    free((void *) final->all);
}

comparison_list lineup_compare(const lineup *final, const finalist *a, const finalist *b,
                               const char *metric, size_t sharing)
{
    comparison_list pairs = {0};
    pairing_add(&pairs, a->state->index, &a->figures, b->state->index, &b->figures, metric,
                a->state->planned->labels);
    group_rules rules = group_rules_read(value_get(final->search->in->row, "settings"), NAN);
    rules.other_rows = pairs.count * (sharing - 1);
    judge_group(&pairs, &rules);
    return pairs;
}

size_t lineup_patience(const comparison *pair)
{
    return pairing_is_exact(pair) ? 1 : stats_fewest_rounds(pair->alpha) + 1;
}
