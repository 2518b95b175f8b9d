#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include "base/units.h"

/* Seconds that never go back, and stand still while the machine sleeps. */
double clock_steady(void);
/* Seconds that the machine has slept since it started. */
double clock_slept(void);
int64_t clock_microseconds(void);
/* 2026-01-31T12:00:00Z */
short_text clock_utc(void);

#endif
