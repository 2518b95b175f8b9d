/*
 * Preloaded, it moves the clocks once the file $CLOCK_TRIGGER exists.
 *   CLOCK_MOVE=suspend  an hour passes that the steady clock does not count, as Linux has it
 *   CLOCK_MOVE=back     the time of day goes back by a day
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HOUR_S = 3600, DAY_S = 24 * HOUR_S };

static bool moved(const char *way)
{
    const char *wanted = getenv("CLOCK_MOVE"), *trigger = getenv("CLOCK_TRIGGER");
    return wanted && trigger && strcmp(wanted, way) == 0 && access(trigger, F_OK) == 0;
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if ((clock_id == CLOCK_BOOTTIME || clock_id == CLOCK_REALTIME) && moved("suspend"))
        tp->tv_sec += HOUR_S;
    if (clock_id == CLOCK_REALTIME && moved("back"))
        tp->tv_sec -= DAY_S;
    return result;
}

__attribute__((visibility("default"))) time_t time(time_t *timer)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (timer)
        *timer = now.tv_sec;
    return now.tv_sec;
}
