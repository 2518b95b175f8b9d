/* A probe: the energy of the whole machine, from a command that prints a wall meter's watts. */
#include "sensors/energy.h"

#include <string.h>

#define SOURCE "the wall meter"
/* Smart plugs refresh at least this often. */
#define SLOWEST_REFRESH_S 5.0
#define FIRST_LINE_WAIT_S 2.0
enum { MISSED_LINES = 3, FEWEST_CHANGES = 10 };

static const bfw_param params[] = {
    {"command", BFW_COMMAND, BFW_REQUIRED, NULL,
     "keeps printing the machine's watts, one number a line"},
    {0},
};

typedef struct meter {
    double watts, arrived_s; /* the last line */
    double period_s;         /* between lines: the longest of late */
    int changes;             /* of the value, in this run */
    char unreadable[64];
} meter;

static void take_line(const bfw_host *host, void *user, int32_t stream, const char *line)
{
    meter *wall = user;
    if (stream != BFW_STDOUT || !line[strspn(line, " \t\r")])
        return;
    const bfw_value *number = host->match("^\\W*?(?<![-.,])(\\d[\\d.eE+]*)\\s*W?\\s*$", line);
    double watts = host->number(host->get(number, "1"));
    if (isnan(watts)) {
        snprintf(wall->unreadable, sizeof wall->unreadable, "%s", line);
        return;
    }
    double now_s = sensor_now();
    if (wall->arrived_s)
        wall->period_s = fmin(fmax(now_s - wall->arrived_s, wall->period_s / 2), SLOWEST_REFRESH_S);
    wall->changes += watts != wall->watts;
    wall->watts = watts;
    wall->arrived_s = now_s;
}

static double current_watts(const meter *wall)
{
    double patience_s = fmax(MISSED_LINES * wall->period_s, 1);
    return sensor_now() - wall->arrived_s > patience_s ? NAN : wall->watts;
}

static int32_t take_lines(const bfw_host *host, const bfw_background *command, meter *wall,
                          double wait_s)
{
    int32_t status = command->poll(host, wait_s);
    if (*wall->unreadable)
        return host->stop(host, BFW_FAILED,
                          host->format("its command printed \"%s\"; each line must be a number of "
                                       "watts, such as 231.5",
                                       wall->unreadable));
    if (status == BFW_FAILED && command->stop(host, NULL) == BFW_OK)
        return host->stop(host, BFW_FAILED,
                          "its command has ended; it must keep printing watts, as in a loop");
    return status;
}

static int32_t watch_meter(const bfw_host *host, const bfw_watch *watch)
{
    const bfw_background *background = host->extension(host, BFW_EXT_BACKGROUND);
    meter wall = {.watts = NAN, .period_s = SLOWEST_REFRESH_S};
    const bfw_command command = {.size = sizeof command,
                                 .argv = host->words(host->get(host->params, "command")),
                                 .flags = BFW_UNMEASURED | BFW_OWN_ENVIRONMENT,
                                 .on_line = take_line,
                                 .user = &wall};
    int32_t status = background->start(host, &command);
    double deadline_s = sensor_now() + FIRST_LINE_WAIT_S, joules;
    while (status == BFW_OK && !wall.arrived_s && sensor_now() < deadline_s)
        status = take_lines(host, background, &wall, ENERGY_PERIOD_S);
    energy_count count = {0};
    for (int32_t moment; status == BFW_OK && (moment = watch->next(watch, ENERGY_PERIOD_S));) {
        double last_line_s = wall.arrived_s;
        status = take_lines(host, background, &wall, 0);
        if (moment == BFW_BEFORE)
            wall.changes = 0;
        bool known = energy_from_power(&count, moment, current_watts(&wall), &joules);
        /* From the pace of the readings bfw sees how short a phase the meter can resolve. */
        if (known && (moment != BFW_DURING || wall.arrived_s != last_line_s || isnan(joules)))
            watch->energy(watch, SOURCE, BFW_COVERS_MACHINE, joules);
        if (moment == BFW_AFTER && !wall.arrived_s)
            watch->note(watch, "energy_j",
                        "the meter's command has printed nothing; it must flush each line");
        else if (moment == BFW_AFTER && wall.changes < FEWEST_CHANGES)
            watch->note(watch, "energy_j",
                        "the meter's value changed fewer than 10 times in a run, so its lag may "
                        "blur the energy; measure for longer");
    }
    return status;
}

PROBE_PLUGIN(watch_meter, 0, .name = "meter", .help = "the machine's energy, from a wall meter",
             .params = params)
