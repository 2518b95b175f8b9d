#ifndef ANALYSIS_NOTES_H
#define ANALYSIS_NOTES_H

#include "base/value.h"

/* Heads the results with machines and dates, and notes what a reader must know to trust them. */
void notes_add(json_t *results);

#endif
