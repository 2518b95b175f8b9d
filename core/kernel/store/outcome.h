/* What a sitting made of a case, as it is stored and as reports show it. */
#ifndef STORE_OUTCOME_H
#define STORE_OUTCOME_H

#include "base/digest.h"

typedef struct outcome {
    /* Of describing and preparing it. One that is neither ok nor pending outranks its runs'. */
    int status;
    char *reason;
    identifier log; /* the run that holds that failure's output */
    bool finished;
    char *stale; /* why it is stale, where --keep-stale has kept it */
    identifier machine;
    json_t *params, *command, *details, *warnings, *fingerprint;
    json_t *later_warnings; /* those of `warnings` that arose while its runs were reused; or NULL */
} outcome;

bool outcome_has_failed(const outcome *one);
/* Without secrets. */
json_t *outcome_write(const outcome *one);
outcome outcome_read(const json_t *stored);
void outcome_free(outcome *one);
#define AUTO_OUTCOME CLEANUP(outcome_free)

#endif
