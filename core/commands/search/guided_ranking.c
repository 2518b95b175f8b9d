#include "search/guided_ranking.h"

#include <math.h>

typedef struct placing {
    player who;
    double chance, score;
} placing;

static int best_first(const void *left, const void *right)
{
    const placing *a = left, *b = right;
    if (a->chance != b->chance)
        return a->chance < b->chance ? 1 : -1;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : (a->who.state > b->who.state) - (a->who.state < b->who.state);
}

static void add_to_rounds(tuning *search, const placing *one, identifier *tests)
{
    json_t *rounds = value_list_at(search->finding, "race");
    const bench_case *planned = one->who.state->planned;
    size_t round = 0;
    EACH_RUN (ran, one->who.take->runs) {
        AUTO_SERIES series_set figures = reading_figures_of(ran);
        reading read = reading_of(&figures, planned, planned->metric);
        if (isnan(read.figure))
            continue;
        *tests = *tests->hex ? *tests : read.tests;
        if (!identifier_equal(*tests, read.tests))
            value_set(search->finding, "mixed", json_true());
        if (round == json_array_size(rounds))
            value_push(rounds, json_array());
        value_push(json_array_get(rounds, round++),
                   json_pack("{s:I, s:o, s:o}", "case", (json_int_t)one->who.state->index, "value",
                             value_number(read.value), "score", value_number(one->score)));
    }
}

void guided_rank(tuning *search)
{
    const model *known = &search->guide.main;
    AUTO_FREE placing *placings = NEW(placing, known->count);
    AUTO_FREE bool *placed = NEW(bool, search->count);
    size_t count = 0;
    EACH_OF (const sample, one, search->guide.samples, search->guide.count) {
        if (isnan(one->figure) || placed[one->point])
            continue;
        placed[one->point] = true;
        placings[count++] =
            (placing){search->members[one->point], model_chance(known, one->point),
                      known->noise ? model_expect(known, one->point).mean : one->figure};
    }
    qsort(placings, count, sizeof *placings, best_first);
    identifier tests = {0};
    EACH_OF (const placing, one, placings, count) {
        add_to_rounds(search, one, &tests);
        if (one->chance > 0)
            search->ranked[search->ranked_count++] = one->who;
    }
}
