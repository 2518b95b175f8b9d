/* Values as bytes, for the way between bfw and its workers: several times quicker than JSON. */
#ifndef HOST_PACKING_H
#define HOST_PACKING_H

#include "base/value.h"

void packing_add(buffer *out, const json_t *value);
/* NULL unless `data` is one whole value: a faulty plugin may have written over it. */
json_t *packing_read(const void *data, size_t length);

#endif
