#include "base/decode.h"

#include <errno.h>
#include <iconv.h>

static bool is_utf16(const char *head, size_t length)
{
    return length >= 2 && (!memcmp(head, "\xFF\xFE", 2) || !memcmp(head, "\xFE\xFF", 2));
}

bool decode_has_mark(const char *head, size_t length)
{
    return is_utf16(head, length) || (length >= 3 && !memcmp(head, "\xEF\xBB\xBF", 3));
}

static bool convert_utf16(char *chunk, size_t capacity, size_t length, FILE *input, FILE *out)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    AUTO_FREE char *converted = NEW(char, 2 * capacity);
    bool valid = (intptr_t)converter != -1;
    for (size_t fresh = length; valid && fresh; length += fresh) {
        char *from = chunk, *to = converted;
        size_t room = 2 * capacity;
        valid = iconv(converter, &from, &length, &to, &room) != (size_t)-1 || errno == EINVAL;
        fwrite(converted, 1, to - converted, out);
        memmove(chunk, from, length);
        fresh = fread(chunk + length, 1, capacity - length, input);
    }
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    return valid;
}

bool decode_stream(FILE *input, FILE *out)
{
    char chunk[1 << 16];
    size_t length = fread(chunk, 1, sizeof chunk, input);
    if (is_utf16(chunk, length)) {
        if (!convert_utf16(chunk, sizeof chunk, length, input, out))
            return false;
    } else {
        for (size_t skip = decode_has_mark(chunk, length) ? 3 : 0; length && !ferror(out);
             skip = 0) {
            fwrite(chunk + skip, 1, length - skip, out);
            length = fread(chunk, 1, sizeof chunk, input);
        }
    }
    return !ferror(input) && fflush(out) == 0 && !ferror(out);
}
