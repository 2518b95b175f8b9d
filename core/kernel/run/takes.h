/* Resume: which stored runs a case may continue. */
#ifndef SCHEDULE_TAKES_H
#define SCHEDULE_TAKES_H

#include "run/sitting.h"

/* Gives the subject the newest take on this machine with its key and fingerprint, or a new one. */
void takes_attach(sitting *in, subject *member, const char *kind, identifier scope);
/* The other machines on which this case has a take that may stand for it, as a list of ids. */
json_t *takes_other_machines(const sitting *in, const subject *member);
/* Gives it that machine's take. False if there is none. */
bool takes_attach_from(sitting *in, subject *member, const char *machine);
/* Writes a new take, inside a transaction. */
void takes_store(sitting *in, subject *member);
/* Why a case that has been measured before has no take now; NULL if it never was. */
char *takes_why_stale(const sitting *in, const subject *member);
void take_free(take *own);

#endif
