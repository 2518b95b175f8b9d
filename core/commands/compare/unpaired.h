/* The drift between figures that were not measured in shared rounds. */
#ifndef COMPARE_UNPAIRED_H
#define COMPARE_UNPAIRED_H

#include "compare/observations.h"
#include "judge/pairing.h"

/* How much the log figure moves from one sitting to another. */
typedef struct drift {
    double deviation, df;
    size_t sittings; /* that it was estimated from; 0 if it is assumed */
} drift;

/* From five or more other sittings of the baseline's unchanged case; else the usual assumption. */
drift unpaired_drift(const observation *baseline, const observation *variant, const char *metric);

#endif
