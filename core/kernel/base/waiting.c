#include "base/waiting.h"

#include "base/memory.h"

typedef struct entry {
    chore work;
    void *user;
} entry;

static entry *chores;
static size_t count;

void waiting_add(chore work, void *user)
{
    APPEND(chores, count, (entry){work, user});
}

void waiting_remove(const void *user)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (chores[i].user != user)
            chores[kept++] = chores[i];
    count = kept;
}

void waiting_clear(void)
{
    count = 0;
}

void waiting_tick(void)
{
    for (size_t i = 0; i < count; i++)
        chores[i].work(chores[i].user);
}
