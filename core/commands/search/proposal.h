/* Which point to run next: the one with the largest expected gain over the leader. */
#ifndef SEARCH_PROPOSAL_H
#define SEARCH_PROPOSAL_H

#include "search/model.h"

/* It starts with `first`, and depends on nothing but its arguments. NO_POINT if all are out. */
size_t proposal_next(const model *state, size_t first, uint64_t seed);

#endif
