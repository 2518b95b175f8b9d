/* The user's token for the hub. It goes to the hub's own scheme, host and port alone. */
#ifndef LLAMA_MODELS_TOKEN_H
#define LLAMA_MODELS_TOKEN_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* The token for `url`, or NULL: HF_TOKEN, or else the one that `hf auth login` saved. */
const char *token_for(const bfw_host *, const char *url);

/* Whether that token is the saved one. */
bool token_is_saved(const bfw_host *, const char *url);

/* What to do after HTTP 401 or 403, as the end of a message; empty unless `url` is the hub's. */
const char *token_remedy(const bfw_host *, const char *url);

#endif
