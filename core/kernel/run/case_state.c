#include "run/case_state.h"

player player_of(case_state *state)
{
    return (player){state, &state->take};
}

bool case_is_in(const case_state *state)
{
    return state->status == BFW_OK && !state->left;
}

void case_set_status(case_state *state, int status, const char *reason)
{
    state->status = status;
    text_assign(&state->reason, reason);
}

void case_state_free(case_state *state)
{
    json_t *values[] = {state->params,      state->context, state->build,   state->environment,
                        state->fingerprint, state->watched, state->command, state->details,
                        state->warnings,    state->unseen};
    for (size_t i = 0; i < LENGTH(values); i++)
        json_decref(values[i]);
    free(state->reason);
    take_clear(&state->take);
}

const char *take_kind_name(take_kind kind)
{
    return (const char *[]){"run", "race", "confirmation", "bisect"}[kind];
}

void take_clear(take *own)
{
    json_decref(own->row);
    run_list_free(&own->runs);
    free(own->stale);
    free(own->unchecked);
    *own = (take){own->kind, own->scope};
}
