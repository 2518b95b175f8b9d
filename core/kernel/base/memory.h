/* Allocation that aborts rather than fails, and scope-bound release. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `pointer`, or ends the process if it is NULL. */
void *memory_checked(void *pointer) __attribute__((returns_nonnull));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for item number `count` of an array that only this function has grown. */
void *memory_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Leaves what the struct at `owner` points to for the end of the process, which is near. Freeing a
 * large tree of values takes a tenth of the time that making it did. */
void memory_abandon(const void *owner, size_t size);

/* Asks for huge pages under the next 24 MiB of heap, in this process and in those it forks. */
void memory_prefer_huge_pages(void);

#define NEW(type, count) ((type *)memory_zeroed(count, sizeof(type)))
/* Appends one item to `items`, which holds `count` of them. */
#define APPEND(items, count, ...)                                                                  \
    do {                                                                                           \
        (items) = memory_grow(items, count, sizeof(__typeof__(*(items))));                         \
        (items)[(count)++] = __VA_ARGS__;                                                          \
    } while (0)

static inline void memory_free_at(void *address)
{
    void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    free(pointer);
}
#define AUTO_FREE CLEANUP(memory_free_at)

#endif
