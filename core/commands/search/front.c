#include "search/front.h"

#include <math.h>

static double lead_over(const front_table *table, size_t winner, size_t loser)
{
    double largest = 0, sum = 0;
    bool surely_ahead = false;
    for (size_t aim = 0; aim < table->aims; aim++) {
        double lead =
            table->figures[winner * table->aims + aim] - table->figures[loser * table->aims + aim];
        if (lead < (table->exact[aim] ? 0 : -table->margin))
            return -1;
        surely_ahead |= table->exact[aim] && lead > 0;
        largest = table->exact[aim] ? largest : fmax(largest, lead);
        sum += lead;
    }
    return surely_ahead || sum > 0 || (sum == 0 && winner < loser) ? largest : -1;
}

double front_deficit(const front_table *table, size_t point)
{
    double deficit = -1;
    for (size_t other = 0; other < table->count; other++)
        deficit = fmax(deficit, lead_over(table, other, point));
    return deficit;
}
