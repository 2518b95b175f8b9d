/* A GGUF header, and the sizes that are worked out from it. */
#include "harness.h"
#include "models/measure.h"

typedef struct start {
    const uint8_t *data;
    size_t size;
} start;

/* The input is the start of a large file, so that its tensors need not be there. */
static bool read_padded(void *user, int64_t offset, void *out, size_t length)
{
    const start *file = user;
    if (offset < 0)
        abort();
    memset(out, 0, length);
    size_t left = (size_t)offset < file->size ? file->size - offset : 0;
    if (left)
        memcpy(out, file->data + offset, left < length ? left : length);
    return left > 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gguf_source source = {.size = size % 4 ? (int64_t)1 << 40 : (int64_t)size,
                          .read = read_padded,
                          .user = &(start){data, size}};
    gguf_header header;
    AUTO_FREE measurement *model = NEW(measurement, 1);
    if (gguf_read(&source, &header) && measure_file(model, &header, 0, 1)) {
        model_cache_bytes(&model->shape, &(model_context){.tokens = 4096});
        model_cache_bytes(&model->shape, &(model_context){INT32_MAX, 2048, "q8_0", "q4_0"});
    }
    gguf_free(&header);
    return 0;
}
