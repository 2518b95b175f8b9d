/* Resume: which stored runs a case may continue. */
#ifndef RUN_TAKES_H
#define RUN_TAKES_H

#include "run/sitting.h"

/* Finds the newest take on this machine with the case's key and fingerprint, or leaves a new one.
 */
void takes_attach(const sitting *in, player who, take_kind kind, identifier scope);
/* Leaves a take that is from before this sitting, as --fresh does. */
void takes_drop_older(const sitting *in, player who);
/* Leaves the takes that a narrowed or interrupted --fresh did not reach. They would need new rounds
 * with the rest of the group, and so pool runs from before and after whatever it was used for. */
void takes_drop_overtaken(const player *group, size_t count);
/* Whether its runs may be shown, but no new one may join them. */
bool takes_is_closed(const take *own);
/* The other machines on which this case has a take that may stand for it, as a list of ids. */
json_t *takes_other_machines(const sitting *in, const case_state *state);
/* Gives it that machine's take. False if there is none. */
bool takes_attach_from(const sitting *in, case_state *state, const char *machine);
/* Writes a new take, inside a transaction. */
void takes_store(sitting *in, player who);
/* Why a case that has been measured before has no take now; NULL if it never was. */
char *takes_why_stale(const sitting *in, const case_state *state);
/* The fingerprint as release 1.0 would have made it. */
json_t *takes_first_fingerprint(const json_t *fingerprint);

#endif
