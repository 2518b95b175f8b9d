/* The parameters `expect`, `reject`, `oom` and `unavailable`: lines that decide a run's status. */
#ifndef PROGRAM_PATTERNS_H
#define PROGRAM_PATTERNS_H

#include "program/program.h"

enum { PATTERN_KINDS = 4 };

typedef struct {
    const bfw_host *host;
    bool any;
    const char *const *regexes[PATTERN_KINDS];
    bfw_value *first_lines; /* by regex: the first line that it matched */
} patterns;

int32_t patterns_check(const bfw_host *);
patterns patterns_start(const bfw_host *);
void patterns_line(patterns *, const char *line);
program_finding patterns_judge(const patterns *);

#endif
