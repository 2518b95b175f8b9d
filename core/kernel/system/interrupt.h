/* Ctrl-C and its kin. The first asks bfw to stop in good order; the second ends it at once. */
#ifndef SYSTEM_INTERRUPT_H
#define SYSTEM_INTERRUPT_H

#include <stdbool.h>

/* Once, before any worker is forked, so that the workers share the answer. */
void interrupt_init(void);
/* Until this is called, a signal simply ends bfw. */
void interrupt_catch(void);
/* A worker leaves the signals to its parent. */
void interrupt_ignore(void);
/* The signal that arrived, or 0. */
int interrupt_signal(void);
/* The reports are still written after a signal: meanwhile interrupt_signal() gives 0. */
void interrupt_set_aside(bool aside);
/* How often bfw has been stopped and continued, as by Ctrl-Z. */
int interrupt_pauses(void);
/* Returns false early if interrupted. */
bool interrupt_sleep(double seconds);

#endif
