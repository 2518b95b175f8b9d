/* What `bfw compare` asks of the git repository around the current directory. */
#ifndef COMPARE_CHECKOUT_H
#define COMPARE_CHECKOUT_H

#include "base/value.h"

/* Starts zeroed. */
typedef struct checkout {
    bool wants_ancestors;
    json_t *refs;      /* [name, hash] of branches, then of tags; NULL outside a repository */
    json_t *ancestors; /* the hashes on master, or else main, nearest first */
} checkout;

void checkout_read(checkout *here);
void checkout_free(checkout *here);

#endif
