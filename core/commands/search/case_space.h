/* From cases to the points of a space. An axis whose values are all numbers is ordered. */
#ifndef SEARCH_CASE_SPACE_H
#define SEARCH_CASE_SPACE_H

#include "base/value.h"
#include "search/space.h"

typedef struct case_space {
    space points;
    json_t *names; /* of the factors: the axes in which the cases differ */
} case_space;

/* `cases` lists each one's axes. */
case_space case_space_of(const json_t *cases);
void case_space_free(case_space *grid);

#endif
