/* A bundle as an archive. Its sums stop most changes early: rows.c goes on from there. */
#include "bundle/bundle.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    failure why;
    size_t file_count;
    AUTO_JSON json_t *problems = json_array();
    if (bundle_verify(harness_file(data, size), problems, &file_count, &why) &&
        !json_array_size(problems))
        harness_import(data, size);
    return 0;
}
