/* What the host has handed to the running hook. */
#ifndef HOST_ARENA_H
#define HOST_ARENA_H

#include "base/value.h"

#include <bfw/plugin.h>

/* Both take over their argument and return it. */
void *arena_keep(void *memory);
bfw_value *arena_keep_value(json_t *value);
size_t arena_mark(void);
void arena_release(size_t mark);

/* A bfw_value is a json_t under another name; null is NULL. */
static inline json_t *from_abi(const bfw_value *value)
{
    return (json_t *)value;
}

static inline bfw_value *to_abi(const json_t *value)
{
    return json_is_null(value) ? NULL : (bfw_value *)value;
}

#endif
