#include "base/clock.h"

#include <time.h>

static double read_clock(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_slept(void)
{
    return read_clock(CLOCK_BOOTTIME) - clock_steady();
}

int64_t clock_microseconds(void)
{
    return (int64_t)(read_clock(CLOCK_REALTIME) * 1e6);
}

short_text clock_utc(void)
{
    short_text shown;
    struct tm parts;
    time_t now = time(NULL);
    strftime(shown.text, sizeof shown.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return shown;
}
