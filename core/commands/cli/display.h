/* Standard error: messages, a line for each run or, on a terminal, a live display. */
#ifndef CLI_DISPLAY_H
#define CLI_DISPLAY_H

#include "base/notice.h"
#include "run/progress.h"

/* Shows notices from this level up. */
void display_open(notice_level level);
/* While it waits, the display shows the progress of the campaign of this name. NULL ends that. */
void display_follow(const progress *running, const char *name);
void display_run(const progress *state, const run *ended, const char *metric);
/* Removes the live lines, as before anything is written to the same terminal. */
void display_clear(void);
/* The columns of the terminal behind a descriptor, or 0. */
int display_width(int descriptor);

#endif
