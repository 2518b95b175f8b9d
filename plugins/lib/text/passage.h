/* Real text for a model to read: the prose and code that bfw ships, or a file of the user's. */
#ifndef TEXT_PASSAGE_H
#define TEXT_PASSAGE_H

#include <bfw/plugin.h>

/* UTF-8 with LF line ends, without a byte-order mark or white space at either end. */
typedef struct passage {
    const char *text;
    size_t length;
    const char *sha256; /* of `text`, so a file gives the same however it was saved */
} passage;

/* Reads the file at `path`, or takes the shipped text if that is NULL. A file that is missing,
 * empty, over 16 MiB or no text is refused under the name `param`. */
int32_t passage_load(const bfw_host *, const char *param, const char *path, passage *out);

#endif
