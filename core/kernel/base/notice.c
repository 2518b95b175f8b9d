#include "base/notice.h"

#include "base/secrets.h"
#include "base/text.h"

static notice_listener current;

void notice_listen(notice_listener listener)
{
    current = listener;
}

void notice(notice_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *masked = secrets_mask(text);
    if (current.message)
        current.message(level, masked);
}

void notice_activity(const char *what, double done, double total, const char *unit)
{
    AUTO_FREE char *masked = secrets_mask(what);
    if (current.activity)
        current.activity(masked, done, total, unit);
}
