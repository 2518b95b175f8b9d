/* llama-batched-bench and llama-sweep-bench. Their speeds are those of all sequences together,
 * while the server runners' `tok_s` and `prefill_tok_s` are those of one client. */
#include "kit/kit.h"
#include "readings.h"

#include <math.h>

static const char *const TEST_COLUMNS[] = {"pp", "tg", "pl", "n_kv", NULL};

static const struct {
    const char *column, *metric;
} FIGURES[] = {
    {"speed_pp", "batch_prefill_tok_s"},
    {"speed_tg", "batch_tok_s"},
    {"speed", "batch_combined_tok_s"},
    {"t_pp", "prefill_s"},
    {"t_tg", "decode_s"},
    {"t", "wall_s"},
    {"rss_hwm_mib", "rss_hwm_mib"},
    {"vram_delta_mib", "vram_delta_mib"},
};
enum { FIGURE_COUNT = LENGTH(FIGURES) };

/* Adds `metric` as that share of the figure in `column`, if the row has it and it is above 0. */
static bool derive(reading *result, const char *column, double share, const char *metric)
{
    const bfw_figure *whole = reading_find(result, column);
    if (!whole || !(whole->value * share > 0))
        return false;
    reading_add(result, (bfw_figure){metric, whole->value * share, whole->step * share,
                                     .stddev = whole->stddev * share});
    return true;
}

static bool add_client_figures(const bfw_host *host, reading *result, double users)
{
    const bfw_value *row = result->row;
    bool shared = host->integer(host->get(row, "is_pp_shared")),
         in_turn = host->integer(host->get(row, "is_tg_separate"));
    double read = host->number(host->get(row, "pp")) * (shared ? 1 : users),
           written = host->number(host->get(row, "tg")) * users;
    bool prefills = derive(result, "speed_pp", shared ? 1 : 1 / users, "prefill_tok_s"),
         decodes = derive(result, "speed_tg", in_turn ? 1 : 1 / users, "tok_s");
    derive(result, "speed", written / (read + written), "total_tok_s");
    return prefills || decodes;
}

/* Where the line of settings was not pasted, a shared prompt shows in the tokens that the cache
 * holds or, since newer builds copy it there for each sequence, in those that were timed. */
static void infer_shared_prompt(const bfw_host *host, reading *result, double users)
{
    bfw_value *row = result->row;
    const bfw_figure *time = reading_find(result, "t_pp"),
                     *speed = reading_find(result, "speed_pp");
    double prompt = host->number(host->get(row, "pp")),
           unshared = users * (prompt + host->number(host->get(row, "tg")));
    bool timed_once = users > 1 && time && speed &&
                      (time->value + time->step) * speed->value < (users - 0.5) * prompt;
    if (!host->get(row, "is_pp_shared") &&
        (timed_once || host->number(host->get(row, "n_kv")) < unshared))
        host->put(row, "is_pp_shared", host->new_integer(1));
}

const char *batched_record(const bfw_host *host, reading *result)
{
    bfw_value *row = result->row;
    for (const char *const *name = TEST_COLUMNS; *name; name++)
        if (host->get(row, *name) && !host->match("^[0-9]{1,9}$", member_text(host, row, *name)))
            return host->format("%s is \"%.40s\", not a whole number", *name,
                                member_text(host, row, *name));
    bool batched = host->get(row, "pl") != NULL;
    int64_t users = batched ? host->integer(host->get(row, "pl")) : 1;
    if (batched)
        infer_shared_prompt(host, result, (double)users);
    if (users < 1 || !add_client_figures(host, result, (double)users))
        return "its speeds are 0, so nothing was measured";

    reading renamed = {row};
    for (const bfw_figure *figure = result->figures; figure->metric; figure++) {
        bfw_figure kept = *figure;
        for (size_t i = 0; i < FIGURE_COUNT; i++)
            if (text_is(figure->metric, FIGURES[i].column))
                kept.metric = FIGURES[i].metric;
        /* With one sequence these only repeat the client's. */
        if (batched || !text_begins(figure->metric, "speed_"))
            reading_add(&renamed, kept);
    }
    reading_assume_repetitions(&renamed, 1);

    /* In a batch N_KV is what the cache holds at the end; every sequence starts empty. */
    bfw_value *labels = host->new_map();
    host->put(labels, "users", host->new_integer(users));
    host->put(labels, "depth",
              host->new_integer(batched ? 0 : host->integer(host->get(row, "n_kv"))));
    if (host->get(row, "pp"))
        host->put(labels, "prompt", host->new_integer(host->integer(host->get(row, "pp"))));
    if (host->get(row, "tg"))
        host->put(labels, "output", host->new_integer(host->integer(host->get(row, "tg"))));
    return reading_record(host, &renamed, batched ? BATCHED_TOOL : SWEEP_TOOL, labels,
                          TEST_COLUMNS);
}

const char *batched_record_json(const bfw_host *host, const bfw_value *row)
{
    reading result = {host->new_map()};
    EACH_MEMBER (name, row) {
        size_t i = 0;
        while (i < FIGURE_COUNT && !text_is(name, FIGURES[i].column))
            i++;
        const bfw_value *value = host->get(row, name);
        if (i == FIGURE_COUNT)
            host->put(result.row, name, value);
        else if (isfinite(host->number(value)))
            reading_add(&result, (bfw_figure){name, host->number(value), .stddev = NAN});
        else if (value)
            return host->format("%s is %.40s, not a finite number", name, host->to_json(value, 0));
    }
    return batched_record(host, &result);
}
