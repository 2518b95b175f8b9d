#include "base/memory.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

void *memory_checked(void *pointer)
{
    if (!pointer) {
        fputs("bfw: out of memory\n", stderr);
        _exit(1);
    }
    return pointer;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(count ? count : 1, size ? size : 1));
}

void *memory_grow(void *items, size_t count, size_t size)
{
    /* The capacity is implied: the next power of two. */
    if (items && (count & (count - 1)) != 0)
        return items;
    return memory_checked(reallocarray(items, count ? count * 2 : 1, size));
}

void *memory_shared(size_t size)
{
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory_checked(page == MAP_FAILED ? NULL : page);
}
