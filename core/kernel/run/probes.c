#include "run/probes.h"

#include "base/clock.h"
#include "base/secrets.h"
#include "run/readings.h"
#include "system/interrupt.h"

#include <math.h>

/* Readings cost more than a very short run does, so such runs share a window and get no figures. */
#define SHORTEST_WINDOW_S 0.25
#define LONGEST_GAP_S 0.05
#define FIRST_PATIENCE_S 15.0 /* a driver may have to wake up */
#define PATIENCE_S 5.0

struct probes {
    const plan *plan;
    exchange **watching; /* by index in the plan; NULL once that probe has ended */
    json_t *warnings;    /* for the runs of the current window */
    json_t *faults;      /* for the next run that reports list */
    bool asked_before, in_window, exactly;
    double opened_s, run_began_s, run_ended_s, cpu_s;
};

probes *probes_start(const plan *whole)
{
    probes *all = NEW(probes, 1);
    *all = (probes){whole, NEW(exchange *, whole->probes.count), json_array(), json_array()};
    AUTO_JSON json_t *context = json_pack("{s:b}", "machine", true);
    for (size_t i = 0; i < whole->probes.count && !plugin_runs_in_process(); i++)
        all->watching[i] =
            exchange_open(whole->probes.items[i].plugin,
                          &(hook_call){HOOK_WATCH, whole->probes.items[i].params, context});
    return all;
}

static void set_measuring(const probes *all, bool measuring)
{
    for (size_t i = 0; i < all->plan->probes.count; i++)
        if (all->watching[i])
            exchange_set_measuring(all->watching[i], measuring);
}

/* Has each probe take a reading now. Returns what they have gathered, by index. */
static json_t *ask(probes *all, int why, double max_rss_bytes)
{
    size_t count = all->plan->probes.count;
    for (size_t i = 0; i < count; i++)
        if (all->watching[i])
            exchange_tell(all->watching[i], json_pack("{s:i, s:o, s:o}", "why", why, "cpu_s",
                                                      value_number(all->cpu_s), "max_rss_bytes",
                                                      value_number(max_rss_bytes)));
    json_t *gathered = json_array();
    for (size_t i = 0; i < count; i++) {
        AUTO_REPLY hook_reply reply =
            all->watching[i]
                ? exchange_next(all->watching[i], all->asked_before ? PATIENCE_S : FIRST_PATIENCE_S)
                : (hook_reply){0};
        value_push(gathered, value_share(reply.partial ? reply.answer.reply : NULL));
        json_array_extend(all->warnings, reply.warnings);
        if (reply.status != BFW_OK && reply.status != BFW_SKIPPED && !interrupt_signal())
            value_push(all->faults, value_format("the probe %s gives no%s figures: %s",
                                                 plugin_name(all->plan->probes.items[i].plugin),
                                                 all->asked_before ? " more" : "", reply.reason));
        if (!reply.partial || reply.status != BFW_OK)
            exchange_close(&all->watching[i]);
    }
    all->asked_before = true;
    return gathered;
}

void probes_before_run(probes *all, bool exactly)
{
    if (!all->in_window || exactly || clock_steady() - all->run_ended_s > LONGEST_GAP_S) {
        all->cpu_s = 0;
        json_array_clear(all->warnings);
        json_decref(ask(all, BFW_BEFORE, NAN));
        all->opened_s = clock_steady();
    }
    all->in_window = true;
    all->exactly = exactly;
    all->run_began_s = clock_steady();
    set_measuring(all, true);
}

void probes_after_run(probes *all, run *ended, const process_logs *processes)
{
    set_measuring(all, false);
    const process_log *last = NULL;
    EACH_PROCESS (log, *processes) {
        all->cpu_s += log->cpu_s;
        last = log->measured ? log : last;
    }
    all->cpu_s += last ? 0 : NAN;
    double now = clock_steady();
    readings taken = {
        &all->plan->probes, NULL, processes, &ended->records, *ended->schedule.process.hex,
        all->run_began_s};
    for (size_t i = 0; taken.shares_process && i < all->plan->probes.count; i++)
        if (all->watching[i])
            readings_note_sharing(&taken, all->plan->probes.items[i].plugin);
    if (all->exactly || now - all->opened_s >= SHORTEST_WINDOW_S) {
        AUTO_JSON json_t *gathered = ask(all, BFW_AFTER, last ? last->max_rss_bytes : NAN);
        taken.gathered = gathered;
        all->in_window = false;
        /* Without a process the engine is elsewhere, and this machine says nothing of it. */
        if (last && (all->exactly || now - all->run_began_s >= SHORTEST_WINDOW_S))
            readings_add_figures(&taken);
    }
    if (ended->role == ROLE_MEASURED) {
        EACH_ITEM (fault, all->faults)
            value_push(ended->warnings, secrets_mask_value(fault));
        json_array_clear(all->faults);
    }
    EACH_ITEM (warning, all->warnings)
        value_push_once(ended->warnings, secrets_mask_value(warning));
    if (!all->in_window)
        json_array_clear(all->warnings);
    all->run_ended_s = clock_steady();
}

void probes_stop(probes *all)
{
    if (!all)
        return;
    for (size_t i = 0; i < all->plan->probes.count; i++)
        exchange_close(&all->watching[i]);
    free((void *)all->watching);
    json_decref(all->warnings);
    json_decref(all->faults);
    free(all);
}
