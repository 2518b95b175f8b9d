#include "text/passage.h"

#include "kit/sha256.h"

#include <errno.h>
#include <iconv.h>
#include <nettle/base16.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_BYTES = 16 << 20 };

extern const unsigned char passage_shipped[];

/* Each step returns what is wrong with the file, or NULL. */
static const char *read_bytes(const bfw_host *host, const char *path, char **bytes, size_t *length)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return host->format("cannot be read (%s)", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return "is no regular file";
    if (about.st_size > MAX_BYTES)
        return "is larger than 16 MiB; use a part of it";
    FILE *file = fopen(path, "rbe");
    if (!file)
        return host->format("cannot be read (%s)", strerror(errno));
    *bytes = host->alloc((size_t)about.st_size + 1);
    *length = fread(*bytes, 1, (size_t)about.st_size, file);
    bool failed = ferror(file);
    fclose(file);
    return failed ? "cannot be read to its end" : NULL;
}

static const char *decode(const bfw_host *host, char *bytes, size_t length, char **text)
{
    bool wide = strncmp(bytes, "\xFF\xFE", 2) == 0 || strncmp(bytes, "\xFE\xFF", 2) == 0;
    size_t room = wide ? 2 * length : length;
    char *end = *text = host->alloc(room + 1);
    iconv_t converter = iconv_open("UTF-8", wide ? "UTF-16" : "UTF-8");
    bool failed = iconv(converter, &bytes, &length, &end, &room) == (size_t)-1;
    iconv_close(converter);
    return failed || *text + strlen(*text) != end
               ? "is not plain text in UTF-8; unpack it, or save it in that encoding"
               : NULL;
}

static size_t tidy(char *text)
{
    const char *from = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    size_t length = 0;
    for (from += strspn(from, " \t\r\n"); *from; from++)
        if (*from != '\r' || from[1] != '\n')
            text[length++] = *from == '\r' ? '\n' : *from;
    while (length && strchr(" \t\n", text[length - 1]))
        length--;
    text[length] = '\0';
    return length;
}

static const char *sha256_of(const bfw_host *host, const char *text, size_t length)
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char *digits = host->alloc(2 * sizeof digest + 1);
    sha256_init(&hash);
    sha256_update(&hash, length, (const uint8_t *)text);
    sha256_finish(&hash, digest);
    base16_encode_update(digits, sizeof digest, digest);
    return digits;
}

int32_t passage_load(const bfw_host *host, const char *param, const char *path, passage *out)
{
    char *bytes = (char *)passage_shipped, *text = NULL;
    size_t length = strlen(bytes);
    const char *fault = path ? read_bytes(host, path, &bytes, &length) : NULL;
    if (!fault)
        fault = decode(host, bytes, length, &text);
    if (!fault && !(length = tidy(text)))
        fault = "is empty";
    if (fault)
        return host->refuse(host, param, host->format("the text \"%s\" %s", path, fault));
    *out = (passage){text, length, sha256_of(host, text, length)};
    return BFW_OK;
}
