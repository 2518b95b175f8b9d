/* One output stream of a command, kept in bounded memory. */
#ifndef SYSTEM_CAPTURE_H
#define SYSTEM_CAPTURE_H

#include "base/text.h"

typedef void (*line_handler)(void *user, int stream, const char *line);

typedef struct capture {
    int stream;
    line_handler on_line; /* or NULL */
    void *user;
    buffer kept, line;
    uint64_t total_bytes, handed_bytes;
} capture;

void capture_add(capture *output, const char *data, size_t length);
/* Returns the head and tail as valid UTF-8, and releases the rest. An unfinished last line is
 * delivered only if `whole`. */
char *capture_finish(capture *output, bool whole, bool *truncated);

/* What has arrived since the last call. */
char *capture_since(capture *output);

/* What is stored of an output: repeated lines collapsed, then the head and tail. */
char *capture_condense(const char *text);

#endif
