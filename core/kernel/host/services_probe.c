/* A probe's bfw_watch. Readings gather here, and go to bfw when it asks at the end of a run. */
#include "base/clock.h"
#include "host/packing.h"
#include "host/services.h"
#include "system/engine.h"

#include <math.h>
#include <poll.h>

#define SHORTEST_PERIOD_S 0.001

static struct {
    bfw_watch watch;
    int32_t asked; /* why the probe last woke */
    bool started;
    size_t mark;
    double due_s;
} watching;

static json_t *section(const char *name)
{
    return value_map_at(hook_map(&current_hook.answer.reply), name);
}

static json_t *point_now(double value)
{
    return json_pack("[fo]", clock_steady(), value_number(value));
}

static void reading(const bfw_watch *watch, const char *metric, double value)
{
    (void)watch;
    if (metric)
        value_push(value_list_at(section("readings"), metric), point_now(value));
}

static void note(const bfw_watch *watch, const char *metric, const char *sentence)
{
    (void)watch;
    if (metric && sentence)
        value_set_text(section("notes"), metric, sentence);
}

static void energy(const bfw_watch *watch, const char *source, uint32_t covers, double joules)
{
    (void)watch;
    json_t *counter = value_map_at(section("energy"), text_or(source, "a probe"));
    value_set(counter, "covers", json_integer(covers));
    value_push(value_list_at(counter, "points"), point_now(joules));
}

static const int32_t *processes(const bfw_watch *watch)
{
    (void)watch;
    return engine_processes();
}

static int32_t read_request(const buffer *payload)
{
    AUTO_JSON json_t *request = packing_read(payload->data, payload->length);
    watching.watch.cpu_s = value_get_number(request, "cpu_s", NAN);
    watching.watch.max_rss_bytes = value_get_number(request, "max_rss_bytes", NAN);
    return (int32_t)value_get_integer(request, "why");
}

static int32_t await_request(double period_s)
{
    channel *link = current_hook.worker->link;
    bool in_window = watching.asked == BFW_BEFORE || watching.asked == BFW_DURING;
    AUTO_BUFFER buffer payload = {0};
    for (message_type type; !channel_next(link, &type, &payload);) {
        double left_s = watching.due_s + period_s - clock_steady();
        int ready = poll(&(struct pollfd){.fd = link->socket, .events = POLLIN}, 1,
                         in_window ? (int)ceil(1e3 * fmin(fmax(left_s, 0), 3600)) : -1);
        if (ready > 0 && !channel_fill(link))
            return 0;
        if (ready == 0 && current_hook.worker->pulse->measuring)
            return BFW_DURING;
        if (ready == 0)
            watching.due_s = clock_steady();
    }
    return read_request(&payload);
}

static int32_t next(const bfw_watch *watch, double period_s)
{
    (void)watch;
    /* What the probe got before its loop lasts for the whole watch. */
    if (!watching.started)
        watching.mark = arena_mark();
    arena_release(watching.mark);
    if (watching.started && !watching.asked)
        return 0;
    watching.started = true;
    if (watching.asked == BFW_AFTER)
        hook_send_answer(MESSAGE_PART, BFW_OK);
    else if (watching.asked == BFW_BEFORE) /* its reading stays here, as the run's first */
        hook_send(MESSAGE_PART, json_object());
    hook_set_waiting(true);
    watching.asked = await_request(fmax(period_s, SHORTEST_PERIOD_S));
    hook_set_waiting(false);
    watching.due_s = clock_steady();
    if (watching.asked == BFW_BEFORE)
        hook_answer_free(&current_hook.answer);
    return watching.asked;
}

int32_t services_watch(const bfw_host *host, const bfw_probe *probe)
{
    watching.watch =
        (bfw_watch){sizeof(bfw_watch), NAN, NAN, next, processes, reading, note, energy};
    return probe->watch(host, &watching.watch);
}
