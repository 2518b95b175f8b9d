#include "host/arena.h"

typedef struct kept {
    void *memory;
    json_t *value;
} kept;

static kept *items;
static size_t count, capacity;

static void keep(kept item)
{
    if (count == capacity) {
        capacity = 2 * capacity + 256;
        items = memory_checked(reallocarray(items, capacity, sizeof *items));
    }
    items[count++] = item;
}

void *arena_keep(void *memory)
{
    keep((kept){.memory = memory});
    return memory;
}

bfw_value *arena_keep_value(json_t *value)
{
    if (value)
        keep((kept){.value = value});
    return to_abi(value);
}

size_t arena_mark(void)
{
    return count;
}

void arena_release(size_t mark)
{
    for (; count > mark; count--) {
        free(items[count - 1].memory);
        json_decref(items[count - 1].value);
    }
}
