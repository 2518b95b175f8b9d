#include "base/digest.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <nettle/base16.h>
#include <nettle/version.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

digest digest_finish(struct sha256_ctx *state)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    digest sum = {{0}};
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(state, bytes);
#else
    sha256_digest(state, sizeof bytes, bytes);
#endif
    base16_encode_update(sum.hex, sizeof bytes, bytes);
    return sum;
}

bool digest_file(const char *path, digest *sum, failure *why)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct sha256_ctx state;
    sha256_init(&state);
    uint8_t chunk[1 << 16];
    ssize_t length = -1;
    while (file >= 0 && (length = read(file, chunk, sizeof chunk)) > 0)
        sha256_update(&state, length, chunk);
    if (length < 0)
        return FAIL(why, "cannot read %s: %s", path, strerror(errno));
    *sum = digest_finish(&state);
    return true;
}

identifier identifier_from(const char *hex)
{
    identifier id = {{0}};
    if (hex)
        memcpy(id.hex, hex, strnlen(hex, sizeof id.hex - 1));
    return id;
}

identifier identifier_of_text(const char *text)
{
    struct sha256_ctx state;
    sha256_init(&state);
    sha256_update(&state, strlen(text), (const uint8_t *)text);
    return identifier_from(digest_finish(&state).hex);
}

identifier identifier_of_value(const json_t *value)
{
    AUTO_FREE char *text = value_dump(value, VALUE_SORTED);
    return identifier_of_text(text);
}

uint64_t random_number(void)
{
    uint64_t number;
    if (TEMP_FAILURE_RETRY(getrandom(&number, sizeof number, 0)) != sizeof number)
        abort();
    return number;
}

identifier identifier_random(void)
{
    identifier id = {{0}};
    snprintf(id.hex, sizeof id.hex, "%016" PRIx64, random_number());
    return id;
}

const char *identifier_text(const identifier *id)
{
    return *id->hex ? id->hex : NULL;
}

bool identifier_equal(identifier a, identifier b)
{
    return strcmp(a.hex, b.hex) == 0;
}
