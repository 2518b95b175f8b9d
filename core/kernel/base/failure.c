#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void failure_set(failure *why, const char *format, ...)
{
    failure next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *why = next;
}
