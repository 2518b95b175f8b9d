/* An INPUT: a store, a bundle, "-" or a file that an importer recognises by its content. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/options.h"
#include "host/call.h"
#include "store/store.h"

typedef struct input {
    char *name, *path; /* as typed, and where it can be read as often as needed */
    bool is_copy;      /* `path` is a temporary file */
    bool is_store, is_bundle;
    plugin *importer;
    bool without_rows;       /* the engines' own rows are not wanted, which halves the work */
    const json_t *revisions; /* unless NULL, an importer may skip all others */
} input;

/* The names given with -i or as operands; an operand only if `with_operands`. */
json_t *inputs_named(const arguments *given, bool with_operands);
const char *inputs_store_path(const arguments *given);

/* *out is to be closed whatever the result. */
bool input_open(input *out, const char *name, failure *why);
void input_close(input *opened);

/* For an input with an importer. */
bool input_each_record(const input *opened, record_handler on_record, void *user, failure *why);
/* Adds all of it or nothing. Other tools' rows go under `name`. */
bool input_import(const input *opened, store *db, const char *name, size_t *new_runs, failure *why);
/* A store to read: the input itself, or a scratch one with its rows. */
store *input_as_store(const input *opened, const json_t *revisions, failure *why);
/* [{tool, revision, time}] where the importer can tell without reading every row; else NULL. */
json_t *input_quick_revisions(const input *opened, bool with_times);
/* Says that an input is left out, and adds the reason to the list `unread`. False, with nothing
 * said, if that would leave none of the `count` inputs. */
bool inputs_pass_over(json_t *unread, size_t count, const failure *why);
/* For a gate, which cannot pass on what is left of an input that lost rows. */
void inputs_add_partly_read(json_t *unread);
/* As inputs_read(), but passes over inputs that cannot be read, unless `unread` is NULL. */
store *inputs_read_some(const json_t *names, const arguments *given, json_t *unread, failure *why);
/* One store to read with all of the inputs in it; without any, the store. */
store *inputs_read(const json_t *names, const arguments *given, failure *why);

#endif
