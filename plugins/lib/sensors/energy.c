#include "energy.h"

/* Sensors fail now and then. A longer silence is not bridged. */
#define LONGEST_SILENCE_S 1.0

/* `added_j` is what was used since the last good reading. */
static bool advance(energy_count *count, int32_t moment, double reading, double added_j,
                    double *joules)
{
    double now_s = sensor_now();
    if (moment == BFW_BEFORE)
        count->last_s = 0;
    if (isnan(reading)) {
        *joules = NAN;
        return moment == BFW_AFTER || now_s - count->last_s > LONGEST_SILENCE_S;
    }
    if (count->last_s && !isnan(added_j))
        count->joules += added_j;
    *joules = count->last_s && isnan(added_j) ? NAN : count->joules;
    count->last = reading;
    count->last_s = now_s;
    return true;
}

bool energy_from_counter(energy_count *count, int32_t moment, double reading_j, double range_j,
                         double *joules)
{
    if (reading_j == 0 && count->last > 0) /* what NVIDIA's gives when it is asked too soon */
        reading_j = NAN;
    double added_j = reading_j - count->last;
    /* A counter that wraps falls by nearly its range. One that falls by less was reset. */
    if (added_j < 0)
        added_j = range_j > 0 && -added_j > range_j / 2 ? added_j + range_j : NAN;
    return advance(count, moment, reading_j, added_j, joules);
}

bool energy_from_power(energy_count *count, int32_t moment, double watts, double *joules)
{
    double elapsed_s = sensor_now() - count->last_s;
    double added_j = elapsed_s > LONGEST_SILENCE_S ? NAN : elapsed_s * (count->last + watts) / 2;
    return advance(count, moment, watts, added_j, joules);
}
