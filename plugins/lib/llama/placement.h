/* Where a run's tests really ran. Rows only repeat the request, so the log's buffers decide. */
#ifndef LLAMA_PLACEMENT_H
#define LLAMA_PLACEMENT_H

#include "hardware.h"
#include "log.h"

/* From prepare: derives what placement_judge() needs. `expected` is from expected_of(). */
void placement_prepare(const bfw_host *host, const hardware *have, bool for_gpu,
                       const bfw_value *expected);

/* Records the details `placement`, `device` and `buffers`. `rows` maps each test's name to its row,
 * in order. Returns NULL, or how a test ran elsewhere than was asked. */
const char *placement_judge(const llama_engine *build, const bfw_value *rows,
                            const log_reader *log);

#endif
