/* The files that decide what a command does. */
#ifndef SYSTEM_PROGRAMS_H
#define SYSTEM_PROGRAMS_H

#include "system/fingerprint.h"

typedef struct program_place {
    const json_t *variables;
    const char *directory; /* NULL for bfw's */
    const char *scratch;   /* where bfw's own steps leave files, which do not count; or NULL */
    /* The whole line, where that is more than `argv`: with its prefix, say. Or NULL. */
    const json_t *line;
    size_t prefix_length; /* words of it that count elsewhere, and here only set the scene */
    bool counts_sources;  /* as a compiler's arguments do */
} program_place;

/* The members that are not `program` are lists of paths. */
typedef struct program_files {
    char *program;
    json_t *libraries, *scripts; /* of the program, and among its arguments */
    json_t *named; /* all else that its words name, behind a launcher or a shell too */
    json_t *named_libraries;
    json_t *packages;     /* the directories of Python's packages, for a venv */
    json_t *shadows;      /* places on the PATH where a new file would take that of a program */
    json_t *interpreters; /* names of those that may load files which no word names */
} program_files;

/* False if there is no such program. *out is filled as far as possible, and is to be freed. */
bool programs_find(program_files *out, const char *const *argv, const program_place *place,
                   failure *why);
/* The program, its scripts and all that is `named`. */
json_t *programs_all(const program_files *files);
/* Adds the parts for `named`, its libraries and `packages`, where there is anything to them. */
void programs_add_parts(const program_files *files, json_t *parts, json_t *watched);
void program_files_free(program_files *files);
#define AUTO_PROGRAMS CLEANUP(program_files_free)

#endif
