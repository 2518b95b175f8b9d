/* `bfw submit --wait`. */
#pragma once

#include "submission.h"

/* Follows the jobs on standard error until the merge job ends, copies its report to standard
 * output, and returns the campaign's exit code. */
int wait_for_campaign(const struct submission *submission);
