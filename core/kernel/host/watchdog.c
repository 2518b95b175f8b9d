#include "host/watchdog.h"

#include "base/clock.h"
#include "base/status.h"
#include "system/interrupt.h"

#include <math.h>
#include <sys/wait.h>

#define DEFAULT_HANG_S 60.0
#define GRACE_S 3.0

static double hang_limit(void)
{
    double seconds;
    const char *chosen = getenv("BFW_HOOK_TIMEOUT");
    return chosen && units_read_duration(chosen, &seconds) && seconds > 0 ? seconds
                                                                          : DEFAULT_HANG_S;
}

static bool is_out_of_patience(const watchdog *dog)
{
    return dog->patience_s > 0 && dog->waited_s > dog->patience_s;
}

int watchdog_check(watchdog *dog, const pulse *signs)
{
    double now = clock_steady();
    double passed = dog->checked_at ? fmin(now - dog->checked_at, 2 * WATCHDOG_TICK_S) : 0;
    dog->checked_at = now;
    dog->waited_s += passed;
    if (signs->waiting)
        passed = 0;
    dog->silent_s = signs->beats == dog->beats ? dog->silent_s + passed : 0;
    dog->beats = signs->beats;
    dog->own_s += passed;
    dog->unwanted_s += interrupt_signal() || signs->dismissed ? passed : 0;
    if (dog->unwanted_s > GRACE_S)
        return BFW_CANCELLED;
    if (dog->timeout_s > 0 && dog->own_s > dog->timeout_s + 1)
        return BFW_TIMEOUT;
    bool hung = dog->silent_s > 0 && dog->silent_s > hang_limit();
    return hung || is_out_of_patience(dog) ? BFW_FAILED : BFW_OK;
}

char *watchdog_explain(const watchdog *dog, int killed_as, int wait_status)
{
    if (killed_as == BFW_TIMEOUT)
        return text_format("hung past the limit of %s", units_show_duration(dog->timeout_s).text);
    if (killed_as == BFW_FAILED)
        return text_format(
            "hung for %s and was killed",
            units_show_duration(is_out_of_patience(dog) ? dog->patience_s : hang_limit()).text);
    if (killed_as)
        return text_copy("was stopped");
    if (WIFSIGNALED(wait_status))
        return text_format("crashed with signal %d (%s)", WTERMSIG(wait_status),
                           strsignal(WTERMSIG(wait_status)));
    return text_format("crashed: it exited with code %d", WEXITSTATUS(wait_status));
}
