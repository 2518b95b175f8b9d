#include "gguf.h"

#include "shape.h"
#include "types.h"

#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_STRING = 8, VALUE_ARRAY = 9, VALUE_TYPES = 13 };
enum { LOCAL_READ = 64 << 10, FIRST_REMOTE_READ = 256 << 10, LAST_REMOTE_READ = 4 << 20 };

/* Keeps every sum over a file's tensors far from overflow. */
static const int64_t max_tensor_values = (int64_t)1 << 40;

static const struct {
    uint8_t bytes;
    enum { OTHER, UNSIGNED, SIGNED } kind;
} value_types[VALUE_TYPES] = {
    {1, UNSIGNED}, {1, SIGNED}, {2, UNSIGNED}, {2, SIGNED}, {4, UNSIGNED},
    {4, SIGNED},   {4, OTHER},  {1, UNSIGNED}, {8, OTHER},  {0, OTHER},
    {8, UNSIGNED}, {8, SIGNED}, {8, OTHER},
};

/* After the first error every call does nothing and yields zero. */
typedef struct reader {
    const gguf_source *source;
    gguf_header *header;
    int64_t position;
    unsigned char *window;
    int64_t window_start, window_end, next_read;
} reader;

static bool failed(const reader *r)
{
    return r->header->error[0] != '\0';
}

__attribute__((format(printf, 2, 3))) static void fail(reader *r, const char *format, ...)
{
    if (failed(r))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(r->header->error, sizeof r->header->error, format, arguments);
    va_end(arguments);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

static bool has_room(reader *r, uint64_t count, uint64_t size)
{
    if (count > (uint64_t)(r->source->size - r->position) / size)
        fail(r, "truncated or damaged: its header goes on beyond the file's %" PRId64 " bytes",
             r->source->size);
    else if (count > (uint64_t)(GGUF_MAX_HEADER_BYTES - r->position) / size)
        fail(r, "damaged: its header is over the limit of %d MiB", GGUF_MAX_HEADER_BYTES >> 20);
    return !failed(r);
}

static void skip(reader *r, uint64_t count, uint64_t size)
{
    if (has_room(r, count, size))
        r->position += (int64_t)(count * size);
}

static void move_window(reader *r)
{
    int64_t left = r->source->size - r->position;
    int64_t length = left < r->next_read ? left : r->next_read;
    if (!r->source->read(r->source->user, r->position, r->window, (size_t)length))
        fail(r, "unreadable");
    r->window_start = r->position;
    r->window_end = r->position + length;
    if (r->source->remote && r->next_read < LAST_REMOTE_READ)
        r->next_read *= 4;
}

static void take(reader *r, void *out, size_t length)
{
    if (!has_room(r, length, 1))
        return;
    if (r->position + (int64_t)length > r->window_end)
        move_window(r);
    if (failed(r))
        return;
    memcpy(out, r->window + (r->position - r->window_start), length);
    r->position += (int64_t)length;
}

static uint64_t take_unsigned(reader *r, size_t bytes)
{
    uint64_t value = 0;
    take(r, &value, bytes);
    return le64toh(value);
}

static int64_t take_integer(reader *r, uint32_t type)
{
    unsigned spare_bits = 64 - 8U * value_types[type].bytes;
    uint64_t value = take_unsigned(r, value_types[type].bytes);
    if (value_types[type].kind == SIGNED)
        return (int64_t)(value << spare_bits) >> spare_bits;
    return (int64_t)value;
}

/* Keeps what fits. Names end up in messages, so control characters become "?". */
static void take_name(reader *r, char *out, size_t size)
{
    uint64_t length = take_unsigned(r, 8);
    size_t kept = length < size ? length : size - 1;
    memset(out, 0, size);
    take(r, out, kept);
    skip(r, length - kept, 1);
    for (size_t i = 0; i < kept; i++)
        if (out[i] < ' ' || out[i] > '~')
            out[i] = '?';
}

static void read_values(reader *r, gguf_key *key, uint32_t type)
{
    if (type == VALUE_STRING) {
        for (int64_t i = 0; i < key->count && !failed(r); i++)
            skip(r, take_unsigned(r, 8), 1);
    } else if (value_types[type].kind == OTHER || key->count > MODEL_MAX_LAYERS) {
        skip(r, (uint64_t)key->count, value_types[type].bytes);
    } else {
        key->values = allocate((size_t)key->count, sizeof *key->values);
        for (int64_t i = 0; i < key->count; i++)
            key->values[i] = take_integer(r, type);
    }
}

static void read_key(reader *r, gguf_key *key)
{
    take_name(r, key->name, sizeof key->name);
    uint32_t type = (uint32_t)take_unsigned(r, 4);
    uint64_t count = 1;
    if (type == VALUE_ARRAY) {
        key->is_array = true;
        type = (uint32_t)take_unsigned(r, 4);
        count = take_unsigned(r, 8);
    }
    if (type >= VALUE_TYPES || type == VALUE_ARRAY) {
        fail(r, "damaged: key \"%s\" has the impossible type %" PRIu32, key->name, type);
        return;
    }
    if (!has_room(r, count, value_types[type].bytes))
        return;
    key->count = (int64_t)count;
    if (type == VALUE_STRING && !key->is_array && strcmp(key->name, "general.architecture") == 0)
        take_name(r, r->header->architecture, sizeof r->header->architecture);
    else
        read_values(r, key, type);
}

/* Leaves `bytes` at -1 for a type that it does not know. */
static void read_tensor(reader *r, gguf_tensor *tensor)
{
    take_name(r, tensor->name, sizeof tensor->name);
    uint64_t dimensions = take_unsigned(r, 4);
    bool possible = dimensions <= 4;
    tensor->values = 1;
    for (uint64_t i = 0; i < dimensions && possible; i++)
        possible = !__builtin_mul_overflow(tensor->values, take_unsigned(r, 8), &tensor->values) &&
                   tensor->values <= max_tensor_values;
    if (!possible) {
        fail(r, "damaged: tensor \"%s\" has an impossible shape", tensor->name);
        return;
    }
    const tensor_type *type = tensor_type_by_id((uint32_t)take_unsigned(r, 4));
    tensor->bytes = type ? tensor->values / type->block_values * type->block_bytes : -1;
    tensor->offset = (int64_t)take_unsigned(r, 8);
    if (tensor->offset < 0 || tensor->offset > INT64_MAX / 2)
        fail(r, "damaged: tensor \"%s\" has an impossible offset", tensor->name);
}

/* llama.cpp wants the tensors in the order of the table, so one of an unknown type takes the room
 * up to the next. */
static void place_tensors(reader *r)
{
    gguf_header *h = r->header;
    int64_t alignment = gguf_integer(h, "general.alignment", 0, 32);
    if (alignment <= 0 || alignment > INT32_MAX || (alignment & (alignment - 1))) {
        fail(r, "damaged: its alignment of %" PRId64 " is no power of two", alignment);
        return;
    }
    int64_t start = (r->position + alignment - 1) / alignment * alignment, end = 0;
    for (size_t i = 0; i < h->tensor_count; i++) {
        gguf_tensor *tensor = &h->tensors[i];
        int64_t next = i + 1 < h->tensor_count ? tensor[1].offset : r->source->size - start;
        if (tensor->bytes < 0)
            tensor->bytes = next > tensor->offset ? next - tensor->offset : 1;
        if (tensor->offset < end)
            fail(r, "damaged: tensor \"%s\" overlaps the one before it", tensor->name);
        end = tensor->offset + tensor->bytes;
    }
    if (h->tensor_count && end > r->source->size - start)
        fail(r, "truncated: it has %" PRId64 " bytes and its tensors need %" PRIu64,
             r->source->size, (uint64_t)start + (uint64_t)end);
}

static void read_signature(reader *r)
{
    char magic[4] = {0};
    if (r->source->size >= (int64_t)sizeof magic)
        take(r, magic, sizeof magic);
    if (r->source->size == 0)
        fail(r, "empty");
    else if (memcmp(magic, "vers", 4) == 0)
        fail(r, "a Git LFS pointer, not a GGUF file");
    else if (magic[0] == '<')
        fail(r, "a web page, not a GGUF file");
    else if (memcmp(magic, "GGUF", 4) != 0)
        fail(r, "not a GGUF file");

    uint64_t version = take_unsigned(r, 4);
    if (version && !(version & 0xffff))
        fail(r, "a GGUF file for big-endian machines");
    else if (version < 2 || version > 3)
        fail(r, "GGUF version %" PRIu64 ", where only 2 and 3 can be read", version);
}

static void read_tables(reader *r)
{
    gguf_header *h = r->header;
    uint64_t tensors = take_unsigned(r, 8), keys = take_unsigned(r, 8);
    if (tensors > GGUF_MAX_TENSORS)
        fail(r, "damaged: %" PRIu64 " tensors are over the limit of %d", tensors, GGUF_MAX_TENSORS);
    if (keys > GGUF_MAX_KEYS)
        fail(r, "damaged: %" PRIu64 " keys are over the limit of %d", keys, GGUF_MAX_KEYS);
    if (failed(r))
        return;
    h->keys = allocate(keys, sizeof *h->keys);
    h->tensors = allocate(tensors, sizeof *h->tensors);
    while (h->key_count < keys && !failed(r))
        read_key(r, &h->keys[h->key_count++]);
    while (h->tensor_count < tensors && !failed(r))
        read_tensor(r, &h->tensors[h->tensor_count++]);
}

bool gguf_read(const gguf_source *source, gguf_header *out)
{
    *out = (gguf_header){0};
    reader r = {
        .source = source,
        .header = out,
        .window = allocate(source->remote ? LAST_REMOTE_READ : LOCAL_READ, 1),
        .next_read = source->remote ? FIRST_REMOTE_READ : LOCAL_READ,
    };
    read_signature(&r);
    read_tables(&r);
    if (!failed(&r))
        place_tensors(&r);
    free(r.window);
    return !failed(&r);
}

void gguf_free(gguf_header *header)
{
    for (size_t i = 0; i < header->key_count; i++)
        free(header->keys[i].values);
    free(header->keys);
    free(header->tensors);
}

const gguf_key *gguf_find(const gguf_header *header, const char *name)
{
    char whole[GGUF_NAME_SIZE];
    snprintf(whole, sizeof whole, "%s%s", name[0] == '.' ? header->architecture : "", name);
    for (size_t i = 0; i < header->key_count; i++)
        if (strcmp(header->keys[i].name, whole) == 0)
            return &header->keys[i];
    return NULL;
}

int64_t gguf_integer(const gguf_header *header, const char *name, int64_t index, int64_t fallback)
{
    const gguf_key *key = gguf_find(header, name);
    if (!key || !key->values)
        return fallback;
    if (!key->is_array)
        return key->values[0];
    return index < key->count ? key->values[index] : fallback;
}
