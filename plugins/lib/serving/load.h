/* The load that a case asks for. */
#ifndef SERVING_LOAD_H
#define SERVING_LOAD_H

#include <bfw/plugin.h>

/* One series. */
typedef struct load {
    int64_t users, depth, prompt, output, requests;
} load;

size_t load_count(const bfw_host *);

/* The series go by depth, and within a depth by users. */
load load_at(const bfw_host *, size_t index);

/* The most users, at the greatest depth. */
load load_largest(const bfw_host *);

#endif
