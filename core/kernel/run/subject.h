/* Getting a case ready on this machine: its places, environment, build and fingerprint. */
#ifndef SCHEDULE_SUBJECT_H
#define SCHEDULE_SUBJECT_H

#include "run/sitting.h"

/* Changes nothing outside bfw. False only where the runner refuses the configuration. */
bool subject_describe(sitting *in, subject *member, failure *why);
/* Builds, prepares and describes again, once. False if the sitting has to stop. */
bool subject_prepare(sitting *in, subject *member, failure *why);
/* Prepares only if that is needed to know the fingerprint. */
bool subject_settle(sitting *in, subject *member, failure *why);
void subject_fail(subject *member, int status, const char *reason);
void subject_free(subject *member);

/* The group's ${work}. */
char *subject_work_directory(const sitting *in, size_t group);

#endif
