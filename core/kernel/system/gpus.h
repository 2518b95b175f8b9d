/* NVIDIA, AMD and Intel GPUs. What cannot be found out is null, never a guess. */
#ifndef SYSTEM_GPUS_H
#define SYSTEM_GPUS_H

#include "base/value.h"

/* [{vendor, index, name, memory_bytes, driver, nodes}] */
json_t *gpus_detect(void);
/* "2x NVIDIA GeForce RTX 3090 24.0 GiB"; empty for none. */
char *gpus_describe(const json_t *gpus, bool with_driver);

#endif
