/* Offering a command line to the plugins, as "Claim" in bfw/plugin.h describes it. */
#ifndef CLI_CLAIM_H
#define CLI_CLAIM_H

#include "cli/options.h"
#include "host/plugin.h"

typedef struct claim {
    plugin *owner;
    json_t *words;    /* from the line's name on, without the options that bfw has read */
    arguments *given; /* those options */
    json_t *reply;    /* the newest; NULL once the help has been printed */
    json_t *warnings; /* those that came with it */
} claim;

/* `name` points to the first of `words` that is no option. False for a line that is wrong, or that
 * has no `owner`. *out is to be freed whatever the result. */
bool claim_offer(claim *out, char **words, char **name, failure *why);
/* Gets the next reply. `more` joins the hook's context. */
bool claim_ask(claim *asked, const json_t *more, failure *why);
void claim_free(claim *asked);

#endif
