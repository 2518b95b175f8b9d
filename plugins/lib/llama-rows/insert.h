/* Takes SQL's CREATE TABLE and INSERT apart, as text. Nothing is ever executed. */
#ifndef LLAMA_IMPORT_INSERT_H
#define LLAMA_IMPORT_INSERT_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* Whether a quoted value goes on after this line of an INSERT. */
bool insert_ends_in_string(const char *line, bool starts_in_string);

/* Each of the others reads at *text, and on success moves it past what was read. */

/* "CREATE TABLE name (...)": the list of its columns, or NULL. */
const bfw_value *insert_read_create(const bfw_host *host, const char **text, const char **table);

/* "INSERT INTO name (...) VALUES": the list of its columns, empty if it names none; or NULL. */
const bfw_value *insert_read_head(const bfw_host *host, const char **text, const char **table);

/* "(value, ...)" as a map of strings. Takes the unescaped apostrophes that llama.cpp prints.
 * Returns NULL or what is wrong. */
const char *insert_read_values(const bfw_host *host, const char **text, const bfw_value *columns,
                               bfw_value **row);

#endif
