#include "program/colours.h"

#include "kit/text.h"

#include <string.h>

const char *colours_drop(const bfw_host *h, const char *line)
{
    if (!strchr(line, '\033'))
        return line;
    char *plain = h->alloc(strlen(line) + 1), *out = plain;
    while (*line) {
        const char *code = text_after(line, "\033[");
        const char *end = code ? code + strspn(code, "0123456789;:") : "";
        if (*end == 'm' || *end == 'K')
            line = end + 1;
        else
            *out++ = *line++;
    }
    return plain;
}
