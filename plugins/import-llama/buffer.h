/* Text gathered from a file, up to a limit. */
#ifndef LLAMA_IMPORT_BUFFER_H
#define LLAMA_IMPORT_BUFFER_H

#include <bfw/plugin.h>
#include <stdbool.h>
#include <string.h>

enum { BUFFER_LIMIT = 4 << 20 };
#define BUFFER_TOO_LONG "the row is longer than 4 MiB"

typedef struct buffer {
    char *text; /* always ends with a NUL */
    size_t length;
} buffer;

static inline buffer buffer_new(const bfw_host *host)
{
    return (buffer){.text = host->alloc(BUFFER_LIMIT + 1)};
}

static inline void buffer_cut(buffer *to, size_t length)
{
    to->length = length;
    to->text[length] = '\0';
}

/* Adds nothing, and returns false, where the text does not fit. */
static inline bool buffer_add(buffer *to, const char *text, size_t length)
{
    if (length > BUFFER_LIMIT - to->length)
        return false;
    memcpy(to->text + to->length, text, length);
    buffer_cut(to, to->length + length);
    return true;
}

#endif
