/* What the fuzz targets share. Whatever is wrong ends in abort(). */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "store/store.h"

#include <bfw/plugin.h>

/* Loads the bundled plugins into this process, where their coverage counts. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds these bytes until the next call. */
const char *harness_file(const uint8_t *data, size_t size);

/* Calls `read` on these bytes, with the real host. `subject` is JSON: {params, context}. */
void harness_read(int32_t (*read)(const bfw_host *, const bfw_input *), const char *subject,
                  const uint8_t *data, size_t size);

/* The input's part of this number, or "". Form feeds divide the parts. */
const char *harness_part(const bfw_host *host, const bfw_input *input, size_t index);

/* Reports on all of `db`. `choice` picks the reporter. */
void harness_report(store *db, size_t choice);

/* What `bfw report -i` does with a file of these bytes. */
void harness_import(const uint8_t *data, size_t size);

#endif
