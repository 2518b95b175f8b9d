/* Where a run's tests really ran. Rows only repeat the request, so the log's buffers decide. */
#ifndef LLAMA_PLACEMENT_H
#define LLAMA_PLACEMENT_H

#include "engine.h"
#include "log.h"

/* Records the details `placement` and `buffers`. `rows` maps each test's name to its row, in
 * order. Returns NULL, or how a test ran elsewhere than was asked. */
const char *placement_judge(const llama_engine *build, const bfw_value *rows,
                            const log_reader *log);

#endif
