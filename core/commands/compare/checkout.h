/* What `bfw compare` asks of the git repository around the current directory. */
#ifndef ANALYSIS_CHECKOUT_H
#define ANALYSIS_CHECKOUT_H

#include "base/value.h"

/* Starts zeroed. */
typedef struct checkout {
    bool wants_ancestors, was_read;
    json_t *refs;      /* [name, hash] of branches, then of tags; NULL outside a repository */
    json_t *ancestors; /* the hashes on master, or else main, nearest first */
} checkout;

/* Asks git only the first time. */
void checkout_read(checkout *here);
void checkout_free(checkout *here);

#endif
