/* Whether a server did what it was asked. Each status but BFW_OK comes with a reason. */
#ifndef SERVING_CHECKS_H
#define SERVING_CHECKS_H

#include "serving/batch.h"

/* That a request of so many tokens, in and out, fits the context that the server states. */
int32_t checks_context(const session *, int64_t tokens);

/* That no prompt was cut, and that the cache gave the depth and nothing else. */
int32_t checks_prompts(const session *, const batch *);

/* For a measured batch: that each reply had text. Warns of all that makes its figures doubtful. */
int32_t checks_replies(const session *, const batch *);

#endif
