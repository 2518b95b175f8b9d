/* Turns a sensor's readings into the running count that bfw_watch.energy() takes. */
#ifndef SENSORS_ENERGY_H
#define SENSORS_ENERGY_H

#include "sensors.h"

/* Often enough for the edges of a span, and as often as a GPU's counter moves. */
#define ENERGY_PERIOD_S 0.1

/* Starts zeroed. */
typedef struct energy_count {
    double joules;
    double last, last_s; /* the last good reading, and when it was taken; 0 s for none */
} energy_count;

/* Both take NaN for a reading that failed. They return false if there is nothing to tell yet, and
 * else set *joules: to NaN where energy has gone uncounted. */

/* `range_j` is where the counter wraps; 0 if it does not. */
bool energy_from_counter(energy_count *count, int32_t moment, double reading_j, double range_j,
                         double *joules);
bool energy_from_power(energy_count *count, int32_t moment, double watts, double *joules);

#endif
