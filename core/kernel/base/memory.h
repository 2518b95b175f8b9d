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

/* Zeroed memory that the processes forked from now on share with this one. It is never freed. */
void *memory_shared(size_t size) __attribute__((returns_nonnull));

#define NEW(type, count) ((type *)memory_zeroed(count, sizeof(type)))
/* Appends one item to `items`, which holds `count` of them. */
#define APPEND(items, count, ...)                                                                  \
    do {                                                                                           \
        (items) = memory_grow(items, count, sizeof(__typeof__(*(items))));                         \
        (items)[(count)++] = __VA_ARGS__;                                                          \
    } while (0)

/* A loop over an array, which may be NULL if it is empty. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a name
#define EACH_OF(type, name, items, count)                                                          \
    for (type *name = (items); name && name < (items) + (count); name++)
// NOLINTEND(bugprone-macro-parentheses)

static inline void memory_free_at(void *address)
{
    void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    free(pointer);
}
#define AUTO_FREE CLEANUP(memory_free_at)

#endif
