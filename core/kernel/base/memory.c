#include "base/memory.h"

#include <malloc.h>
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

void memory_abandon(const void *owner, size_t size)
{
    /* Still reachable, so that a leak checker reports only what was forgotten. */
    static void **volatile owners;
    static size_t count;
    APPEND(owners, count, memcpy(memory_zeroed(1, size), owner, size));
}

void memory_prefer_huge_pages(void)
{
    enum { BYTES = 24 << 20, HUGE_PAGE = 2 << 20 };
    /* Or the block would be a mapping of its own, and go back to the system when it is freed. */
    mallopt(M_MMAP_THRESHOLD, BYTES + 2 * HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * BYTES);
    AUTO_FREE void *block = memory_checked(aligned_alloc(HUGE_PAGE, BYTES));
    madvise(block, BYTES, MADV_HUGEPAGE);
}
