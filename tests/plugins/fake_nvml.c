/* A stand-in for libnvidia-ml.so.1, for testing probes on a machine without a GPU.
 *
 * The file that $FAKE_NVML names is read at every call. Replace it by rename(), so that no call
 * sees half of it. Without the file, nvmlInit_v2 says that the driver is not loaded, and later
 * calls that the GPU is lost.
 *
 *   gpu                    starts the next device; optional before the first
 *   name Fake RTX
 *   power_mw 250000        also: temp_c, util
 *   reasons 0x20           the clocks-event bits
 *   energy_mj 5000         added to the counter; lower it to imitate a driver reload
 *   average_ms 1000        the window of nvmlDeviceGetPowerUsage, up to 1000; 0 for none
 *   compute PID BYTES      a process; also: graphics PID BYTES. -1 bytes is "not available"
 *   fail WORD CODE         functions whose name contains WORD return CODE: "fail MemoryInfo 3"
 *   delay_ms 50            each call on this device takes that long
 *
 * The energy counter integrates power_mw from nvmlInit_v2 on, separately in each process, and moves
 * every 100 ms. A new power counts from the file's modification time. Of several changes between
 * two calls only the last is seen. Unlike the real library, all of this is exact.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

typedef unsigned long long u64;

enum {
    OK,
    UNINITIALIZED,
    INVALID_ARGUMENT,
    NOT_SUPPORTED,
    INSUFFICIENT_SIZE = 7,
    DRIVER_NOT_LOADED = 9,
    GPU_IS_LOST = 15,
    DRIVER_MISMATCH = 18
};
enum { MAX_GPUS = 8, MAX_PROCESSES = 80, STEP_MS = 100, HISTORY = 11 };

typedef struct {
    unsigned pid;
    u64 bytes;
    unsigned gpu_instance, compute_instance;
} Process;
typedef struct {
    unsigned gpu, memory;
} Utilization;
typedef struct {
    unsigned id, scope;
    long long timestamp_us, latency_us;
    int type, status;
    union {
        double real;
        unsigned u32;
        u64 u64;
    } value;
} Field;

/* What the file says of one device. */
typedef struct {
    char name[96];
    u64 power_mw, temp_c, util;
    u64 reasons, energy_mj, average_ms, delay_ms;
    Process processes[2][MAX_PROCESSES];
    unsigned process_count[2];
    int failure;
} State;

/* A device handle points to one of these. */
typedef struct {
    double at_ms, mw, mj;
    double step_mj[HISTORY]; /* the integral at the latest steps, newest first */
    u64 steps;
} Meter;

typedef struct {
    State state;
    u64 energy_mj;
    unsigned instant_mw, average_mw;
} Reading;

static Meter meters[MAX_GPUS];
static State states[MAX_GPUS];
static unsigned gpu_count, users;
static double origin_ms = -1;

static double ms(struct timespec t)
{
    return (double)t.tv_sec * 1e3 + (double)t.tv_nsec / 1e6;
}

static double now_ms(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return ms(t);
}

static void advance(Meter *m, double to_ms)
{
    while (m->at_ms < to_ms) {
        double step_ms = (double)(m->steps + 1) * STEP_MS;
        double end_ms = step_ms < to_ms ? step_ms : to_ms;
        m->mj += m->mw * (end_ms - m->at_ms) / 1e3;
        m->at_ms = end_ms;
        if (end_ms == step_ms) {
            memmove(m->step_mj + 1, m->step_mj, (HISTORY - 1) * sizeof(double));
            m->step_mj[0] = m->mj;
            m->steps++;
        }
    }
}

static unsigned mean_mw(const Meter *m, u64 window_ms)
{
    u64 n = window_ms / STEP_MS;
    if (n > HISTORY - 1)
        n = HISTORY - 1;
    if (n > m->steps)
        n = m->steps;
    if (n == 0)
        return (unsigned)m->mw;
    return (unsigned)((m->step_mj[0] - m->step_mj[n]) * 1e3 / (double)(n * STEP_MS) + 0.5);
}

static State *add_gpu(void)
{
    State *s = &states[gpu_count++];
    *s = (State){.name = "Fake GPU", .temp_c = 40, .average_ms = 1000};
    return s;
}

static void set(State *s, const char *key, const char *value, const char *function)
{
#define NUMBER(field)                                                                              \
    if (!strcmp(key, #field))                                                                      \
    s->field = strtoull(value, NULL, 0)
    NUMBER(power_mw);
    NUMBER(temp_c);
    NUMBER(util);
    NUMBER(reasons);
    NUMBER(energy_mj);
    NUMBER(average_ms);
    NUMBER(delay_ms);
    if (!strcmp(key, "name"))
        snprintf(s->name, sizeof s->name, "%s", value);

    char word[64];
    int length, graphics = !strcmp(key, "graphics");
    if (!strcmp(key, "fail") && sscanf(value, "%63s%n", word, &length) == 1 &&
        strstr(function, word))
        s->failure = (int)strtol(value + length, NULL, 10);
    char *rest;
    Process p = {(unsigned)strtoul(value, &rest, 10), 0, ~0U, ~0U};
    p.bytes = strtoull(rest, NULL, 10);
    if ((graphics || !strcmp(key, "compute")) && s->process_count[graphics] < MAX_PROCESSES)
        s->processes[graphics][s->process_count[graphics]++] = p;
}

/* Reads the file and brings the meters up to now. */
static int refresh(const char *function)
{
    const char *path = getenv("FAKE_NVML");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return GPU_IS_LOST;

    char line[256];
    State *s = NULL;
    gpu_count = 0;
    while (fgets(line, sizeof line, file)) {
        char key[32], value[96] = "";
        if (sscanf(line, "%31s %95[^\n]", key, value) < 1 || key[0] == '#')
            continue;
        if (!s || !strcmp(key, "gpu")) {
            if (gpu_count == MAX_GPUS)
                break;
            s = add_gpu();
        }
        set(s, key, value, function);
    }
    struct stat info;
    double age_ms = fstat(fileno(file), &info) ? 0 : now_ms(CLOCK_REALTIME) - ms(info.st_mtim);
    fclose(file);

    if (origin_ms < 0)
        origin_ms = now_ms(CLOCK_MONOTONIC);
    double now = now_ms(CLOCK_MONOTONIC) - origin_ms;
    for (unsigned i = 0; i < gpu_count; i++) {
        advance(&meters[i], age_ms > 0 ? now - age_ms : now);
        meters[i].mw = (double)states[i].power_mw;
        advance(&meters[i], now);
    }
    return OK;
}

static int read_device(const Meter *device, const void *out, const char *function, Reading *r)
{
    int status = users ? refresh(function) : UNINITIALIZED;
    unsigned i = 0;
    while (i < MAX_GPUS && device != &meters[i])
        i++;
    if (!status && (i == MAX_GPUS || !out))
        status = INVALID_ARGUMENT;
    if (!status && i >= gpu_count)
        status = GPU_IS_LOST;
    if (!status)
        *r = (Reading){states[i], states[i].energy_mj + (u64)(device->step_mj[0] + 0.5),
                       mean_mw(device, STEP_MS), mean_mw(device, states[i].average_ms)};
    if (status)
        return status;
    u64 delay = r->state.delay_ms;
    if (delay)
        nanosleep(&(struct timespec){(time_t)(delay / 1000), (long)(delay % 1000) * 1000000}, NULL);
    return r->state.failure;
}

#define READ(device, out)                                                                          \
    Reading r;                                                                                     \
    int status = read_device(device, out, __func__, &r);                                           \
    if (status)                                                                                    \
    return status

#define GETTER(function, type, expression)                                                         \
    int function(Meter *device, type *out)                                                         \
    {                                                                                              \
        READ(device, out);                                                                         \
        *out = (type)(expression);                                                                 \
        return OK;                                                                                 \
    }

static int copy_text(char *out, unsigned size, const char *text)
{
    if (!out)
        return INVALID_ARGUMENT;
    if (strlen(text) >= size)
        return INSUFFICIENT_SIZE;
    strcpy(out, text);
    return OK;
}

static int list_processes(const State *s, int graphics, unsigned *count, Process *out)
{
    unsigned room = *count;
    *count = s->process_count[graphics];
    if (room < *count)
        return INSUFFICIENT_SIZE;
    if (*count && !out)
        return INVALID_ARGUMENT;
    if (*count)
        memcpy(out, s->processes[graphics], *count * sizeof *out);
    return OK;
}

#define PROCESSES(function, graphics)                                                              \
    int function(Meter *device, unsigned *count, Process *out)                                     \
    {                                                                                              \
        READ(device, count);                                                                       \
        return list_processes(&r.state, graphics, count, out);                                     \
    }

int nvmlInit_v2(void)
{
    int status = refresh(__func__) ? DRIVER_NOT_LOADED : gpu_count ? states[0].failure : OK;
    users += !status;
    return status;
}

const char *nvmlErrorString(int status)
{
    switch (status) {
    case DRIVER_MISMATCH:
        return "Driver/library version mismatch";
    case GPU_IS_LOST:
        return "GPU is lost";
    default:
        return "Unknown Error";
    }
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    if (!count)
        return INVALID_ARGUMENT;
    int status = users ? refresh(__func__) : UNINITIALIZED;
    if (!status)
        *count = gpu_count;
    return status;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Meter **out)
{
    unsigned count = 0;
    int status = nvmlDeviceGetCount_v2(&count);
    if (status)
        return status;
    if (index >= count || !out)
        return INVALID_ARGUMENT;
    *out = &meters[index];
    return OK;
}

int nvmlDeviceGetName(Meter *device, char *out, unsigned size)
{
    READ(device, out);
    return copy_text(out, size, r.state.name);
}

GETTER(nvmlDeviceGetTotalEnergyConsumption, u64, r.energy_mj)
GETTER(nvmlDeviceGetPowerUsage, unsigned, r.average_mw)
GETTER(nvmlDeviceGetCurrentClocksThrottleReasons, u64, r.state.reasons)
PROCESSES(nvmlDeviceGetComputeRunningProcesses_v2, 0)
PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v2, 1)

int nvmlDeviceGetTemperature(Meter *device, int sensor, unsigned *out)
{
    READ(device, out);
    if (sensor != 0)
        return INVALID_ARGUMENT;
    *out = (unsigned)r.state.temp_c;
    return OK;
}

int nvmlDeviceGetUtilizationRates(Meter *device, Utilization *out)
{
    READ(device, out);
    *out = (Utilization){(unsigned)r.state.util, (unsigned)r.state.util};
    return OK;
}

/* Fields 83 (energy), 185 (average power) and 186 (instant power). */
int nvmlDeviceGetFieldValues(Meter *device, int count, Field *fields)
{
    READ(device, fields);
    for (Field *f = fields; f < fields + count; f++) {
        *f = (Field){f->id, f->scope, (long long)(now_ms(CLOCK_REALTIME) * 1e3), 0, 1, OK, {0}};
        if (f->id == 83)
            f->type = 3, f->value.u64 = r.energy_mj;
        else if (f->id == 185)
            f->value.u32 = r.average_mw;
        else if (f->id == 186)
            f->value.u32 = r.instant_mw;
        else
            f->status = NOT_SUPPORTED;
    }
    return OK;
}
