/*
 * A runner with a known truth: run number t of a trial, counting warm-ups and every variant, gives
 * 100 * speed * exp(noise[t]) to four decimals. It starts no process, so a million runs are cheap.
 * next_noise() has the models. "spin" and "llama" replay a 30 ms loop and llama-bench, as recorded
 * on a busy machine.
 */
#include <bfw/plugin.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TRACE = 4096, MOST_VALUES = 1024 };

typedef struct trial {
    char name[128];
    uint64_t random;
    double start, level;
    long t;
    bool after_first_side;
    bool has_run[MOST_VALUES]; /* by side, or by the value of a bisection */
} trial;

static uint64_t splitmix64(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

static double uniform(uint64_t *state)
{
    return ((double)(splitmix64(state) >> 11) + 0.5) / 0x1p53;
}

/* A recorded trace: after a header, each line has a number and then that run's figures. */
static double from_trace(const bfw_host *host, const char *model, const trial *now)
{
    static double logs[LONGEST_TRACE];
    static long length;
    static char loaded;
    FILE *file = loaded == *model ? NULL : fopen(host->format(TRACES "/%s.csv", model), "r");
    char line[256];
    if (file && fgets(line, sizeof line, file)) {
        for (length = 0; length < LONGEST_TRACE && fgets(line, sizeof line, file); length++) {
            double sum = 0, count = 0;
            for (char *field = strchr(line, ','); field; field = strchr(field + 1, ','), count++)
                sum += strtod(field + 1, NULL);
            logs[length] = *model == 's' ? -log(sum / count) : log(sum / count);
        }
        loaded = *model;
    }
    if (file)
        fclose(file);
    return length ? logs[((long)(now->start * (double)length) + now->t) % length] - logs[0] : NAN;
}

static double next_noise(const bfw_host *host, const char *model, trial *now, size_t variant)
{
    double radius = sqrt(-2 * log(uniform(&now->random))),
           z = radius * cos(2 * M_PI * uniform(&now->random));
    double u = uniform(&now->random), v = uniform(&now->random), t = (double)now->t;
    now->level = now->t ? 0.9 * now->level + sqrt(0.19) * z : z;
    bool cold = !now->has_run[variant], follows_first = now->after_first_side;
    now->has_run[variant] = true;
    now->after_first_side = variant == 0;
    const struct {
        const char *name;
        double noise;
    } models[] = {
        {"iid", 0.02 * z},
        {"quiet", 0.005 * z},
        {"ar1", 0.03 * now->level},
        {"thermal", 0.01 * z - 0.1 * (1 - exp(-t / 10))},
        {"linear", 0.002 * z - 0.005 * t},
        {"outlier", 0.01 * z - (u < 0.05) * (0.1 + 0.4 * v)},
        {"bimodal", 0.005 * z - 0.08 * (u < 0.3)},
        {"periodic", 0.01 * z + 0.03 * sin(M_PI * t / 2 + 2 * M_PI * now->start)},
        {"position", 0.002 * z + 0.02 * (double)(now->t % 2)},
        {"stolen", 0.01 * z - 0.7 * (u < 0.5)},
        {"busy", 0.35 * z},
        {"stall", 0.02 * z - (u < 0.3) * (1 + 1.5 * v)},
        {"cold", 0.01 * z + cold * log(0.95 - 0.25 * u)},
        {"carry", 0.01 * z - 0.02 * follows_first},
        {"carry5", 0.01 * z - 0.05 * follows_first},
    };
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (strcmp(models[i].name, model) == 0)
            return models[i].noise;
    return from_trace(host, model, now);
}

static double param(const bfw_host *host, const char *name)
{
    return host->number(host->get(host->params, name));
}

/* The file has a line "CELL SPEED" for each case that fits in memory. 0 for any other. */
static double speed_of_cell(const char *path, const char *cell)
{
    FILE *file = fopen(path, "r");
    double speed = 0;
    size_t length = strlen(cell);
    for (char line[256]; file && !speed && fgets(line, sizeof line, file);)
        if (strncmp(line, cell, length) == 0 && line[length] == ' ')
            speed = strtod(line + length, NULL);
    if (file)
        fclose(file);
    return speed;
}

/* For tune, each contender has its own speed from 0.7 to 1; for bisect, a step at a random value.
 */
static double true_speed(const bfw_host *host, double *step_at)
{
    uint64_t random = (uint64_t)param(host, "trial") * 1000003U;
    *step_at = 1 + floor(uniform(&random) * param(host, "values"));
    const char *cell = host->text(host->get(host->params, "cell"));
    if (cell)
        return speed_of_cell("landscape.txt", cell);
    if (param(host, "value") >= 0)
        return param(host, "value") >= *step_at ? param(host, "speed") : 1;
    random += (uint64_t)(param(host, "contender") + 1) << 40;
    return param(host, "contender") >= 0 ? 0.7 + 0.3 * uniform(&random) : param(host, "speed");
}

static int32_t run(const bfw_host *host)
{
    static trial now; /* a trial's runs follow each other, in one worker */
    const char *model = host->text(host->get(host->params, "model"));
    const char *name = host->format("%s %.0f", model, param(host, "trial"));
    if (strcmp(now.name, name) != 0) {
        uint64_t seed = (uint64_t)param(host, "trial") + ((uint64_t)1 << 32);
        now = (trial){.random = splitmix64(&seed)};
        now.start = uniform(&now.random);
        snprintf(now.name, sizeof now.name, "%s", name);
    }
    double step_at, speed = true_speed(host, &step_at);
    if (!speed)
        return host->stop(host, BFW_OOM, "it does not fit");
    size_t variant = (size_t)fmax(param(host, "value"), param(host, "side")) % MOST_VALUES;
    host->detail(host, "speed", host->new_number(speed));
    host->detail(host, "step_at", host->new_number(step_at));
    for (int row = 0; row < param(host, "rows"); row++, now.t++) {
        bfw_value *labels = host->new_map();
        host->put(labels, "row", host->new_integer(row));
        double level = row ? speed : speed * param(host, "first_row");
        double figure = round(1e6 * level * exp(next_noise(host, model, &now, variant))) / 1e4;
        const bfw_figure figures[] = {{"speed", figure, 1e-4}, {0}};
        host->record(host, &(bfw_record){sizeof(bfw_record), figures, labels});
    }
    return BFW_OK;
}

const bfw_plugin *bfw_plugin_v1(void)
{
    static const bfw_param params[] = {
        {"model", BFW_STRING, BFW_REQUIRED, NULL, "the noise"},
        {"trial", BFW_INT, BFW_REQUIRED, NULL, "its seed"},
        {"speed", BFW_REAL, 0, "1", "the true speed"},
        {"rows", BFW_INT, 0, "1", "series in a run"},
        {"first_row", BFW_REAL, 0, "1", "a further factor on the first of them"},
        {"side", BFW_INT, 0, "0", "0 for A, 1 for B"},
        {"cell", BFW_STRING, 0, NULL, "a case of ./landscape.txt"},
        {"contender", BFW_INT, 0, "-1", "one of a race"},
        {"value", BFW_INT, 0, "-1", "one of a bisection"},
        {"values", BFW_INT, 0, "0", "the last of those"},
        {0},
    };
    static const bfw_metric metrics[] = {{"speed", NULL, BFW_HIGHER, "with noise"}, {0}};
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,  .name = "noise",    .version = "1", .help = "known speeds under noise",
        .params = params, .metrics = metrics, .run = run};
    return &plugin;
}
