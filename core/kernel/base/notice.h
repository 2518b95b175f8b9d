/* How the lower layers tell the user what is going on, without printing. */
#ifndef BASE_NOTICE_H
#define BASE_NOTICE_H

#include "base/memory.h"

typedef enum notice_level { NOTICE_DETAIL, NOTICE_INFO, NOTICE_WARNING, NOTICE_ERROR } notice_level;

typedef struct notice_listener {
    void (*message)(notice_level level, const char *text);
    /* `what` is NULL once the activity has ended; `total` is 0 if unknown. */
    void (*activity)(const char *what, double done, double total, const char *unit);
} notice_listener;

/* NULL members are ignored. */
void notice_listen(notice_listener listener);

void notice(notice_level level, const char *format, ...) PRINTF_LIKE(2);
void notice_activity(const char *what, double done, double total, const char *unit);

#endif
