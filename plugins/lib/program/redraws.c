#include "program/redraws.h"

#include "program/colours.h"

#include <stdlib.h>
#include <string.h>

/* Whether the pattern matches two drawings of one line, which carriage returns part. */
static bool matches_redrawn(const bfw_host *h, const char *pattern, const char *stream)
{
    if (!strchr(stream, '\r'))
        return false;
    size_t drawings = 0;
    for (const char *at = stream; *at && drawings < 2;) {
        size_t length = strcspn(at, "\r\n"), mark = h->mark();
        bool overwritten = at[length] == '\r' && at[length + 1] != '\n';
        const char *line = h->format("%.*s", (int)length, at);
        if (overwritten || drawings)
            drawings += h->match(pattern, line) || h->match(pattern, colours_drop(h, line));
        h->release(mark);
        if (!overwritten && drawings < 2)
            drawings = 0;
        at += length + (at[length] != '\0');
    }
    return drawings == 2;
}

/* Whether the cursor goes back up to a line that the pattern matched, and it matches again. */
static bool matches_rewound(const bfw_host *h, const char *pattern, const char *stream)
{
    bool matched = false, rewound = false, again = false;
    long below = 0; /* how far the cursor is below the last match */
    for (const char *at = strchr(stream, '\033') ? stream : ""; *at && !again; below++) {
        size_t length = strcspn(at, "\n"), mark = h->mark();
        const char *line = h->format("%.*s", (int)length, at);
        for (const char *code = line; (code = strstr(code, "\033[")); code++) {
            char *end;
            long lines = strtol(code + 2, &end, 10);
            if (*end == 'A' || *end == 'F')
                below -= lines < 1 ? 1 : lines < below ? lines : below;
        }
        rewound |= matched && below <= 0;
        if (h->match(pattern, line) || h->match(pattern, colours_drop(h, line))) {
            again = rewound;
            matched = true;
            below = 0;
        }
        h->release(mark);
        at += length + (at[length] != '\0');
    }
    return again;
}

bool redraws_match(const bfw_host *h, const char *pattern, const char *stream)
{
    return matches_redrawn(h, pattern, stream) || matches_rewound(h, pattern, stream);
}
