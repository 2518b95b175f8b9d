/* A fallible function returns false (or NULL) and fills its caller's failure. */
#ifndef BASE_FAILURE_H
#define BASE_FAILURE_H

#include "base/memory.h"

typedef struct failure {
    char text[2048];
} failure;

/* The arguments may include why->text. */
void failure_set(failure *why, const char *format, ...) PRINTF_LIKE(2);

#define FAIL(why, ...) (failure_set(why, __VA_ARGS__), false)

#endif
