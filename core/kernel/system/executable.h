/* What a file that can be run is, and what it needs. */
#ifndef SYSTEM_EXECUTABLE_H
#define SYSTEM_EXECUTABLE_H

#include "base/value.h"

/* Adds its shared libraries, or its interpreter and that one's libraries. */
void executable_add_needs(json_t *paths, const char *program, const json_t *variables,
                          const char *directory);
/* A library that LD_LIBRARY_PATH puts in the place of one that came with the program, or NULL. */
char *executable_displaced_library(const char *program, const json_t *variables,
                                   const char *directory);
bool executable_has_interpreter(const char *path);
bool executable_is_machine_code(const char *path);
/* Whether an argument is code. Others may be models or outputs, which must not count by content. */
bool executable_is_script(const char *path, const char *previous_word);

#endif
