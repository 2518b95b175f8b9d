/* Chores that must go on while bfw waits, such as syncing the store. */
#ifndef BASE_WAITING_H
#define BASE_WAITING_H

typedef void (*chore)(void *user);

void waiting_add(chore work, void *user);
void waiting_remove(const void *user);
/* After fork(): the parent's chores are not the child's. */
void waiting_clear(void);
/* Whoever waits calls this a few times a second. */
void waiting_tick(void);

#endif
