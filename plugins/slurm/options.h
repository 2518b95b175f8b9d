/* The command line of `bfw submit`, sorted by the program that each word is for. */
#pragma once

#include "words.h"

#include <stdbool.h>

enum { EXIT_USAGE = 2 };

struct options {
    const char *config;
    long jobs;
    long at_once; /* 0: as many as Slurm allows */
    bool wait, dry_run, shared, quiet, help;
    struct words campaign;     /* for `bfw plan`, `bfw run` and `bfw report` alike */
    struct words run;          /* for `bfw run` alone */
    struct words report;       /* for `bfw plan` and `bfw report` */
    struct words store;        /* for `bfw plan`, which says where the store is */
    struct words sbatch;       /* for both jobs */
    struct words merge_sbatch; /* for the merge job alone */
};

/* Fills zeroed options, or prints what is wrong and returns false. Free them either way. */
bool options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);
void options_print_help(void);

/* Whether the words hold sbatch's option `name`, or its `letter` (0 if it has none). */
bool options_include(const struct words *words, const char *name, char letter);
