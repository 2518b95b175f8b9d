#include "reporting.h"

#include <stdlib.h>

static ssize_t hand_to_host(void *cookie, const char *data, size_t length)
{
    const bfw_host *host = cookie;
    return host->write(host, data, length) == BFW_OK ? (ssize_t)length : 0;
}

FILE *output_open(const bfw_host *host)
{
    FILE *out = fopencookie((void *)host, "w", (cookie_io_functions_t){.write = hand_to_host});
    if (!out)
        abort(); /* out of memory */
    return out;
}

int32_t output_close(const bfw_host *host, FILE *out)
{
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return host->stop(host, BFW_FAILED, "the report could not be written");
    return BFW_OK;
}
