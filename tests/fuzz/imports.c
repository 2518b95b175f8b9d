/* Other tools' result files: from telling their format to a report. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_import(data, size);
    return 0;
}
