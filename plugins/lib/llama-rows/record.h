/* Turns a row of llama-bench or test-backend-ops into a record, for runners and importers alike. */
#ifndef LLAMA_IMPORT_RECORD_H
#define LLAMA_IMPORT_RECORD_H

#include "label.h"

#define LLAMA_BENCH_TOOL "llama-bench"
#define LLAMA_OPS_TOOL "test-backend-ops"

/* The metrics of those records, as entries of a bfw_metric table. */
/* clang-format off */
#define LLAMA_BENCH_METRICS \
    {"tok_s", "tok/s", BFW_HIGHER, "tokens a second, as llama-bench averages them"}
#define LLAMA_OPS_METRICS \
    {"runs_s", "runs/s", BFW_HIGHER, "runs of an operation a second"}, \
    {"flops", "FLOPS", BFW_HIGHER, "arithmetic rate of an operation that counts its FLOPs"}, \
    {"gb_s", "GB/s", BFW_HIGHER, "memory bandwidth of any other operation"}
/* clang-format on */

/*
 * Each function calls host->record() and returns NULL, or records nothing and returns what is wrong
 * with the row. Values in `row` may have their JSON types or all be strings.
 */

/* Label `test` (pp512, tg128, pp512+tg128, tg128@d4096) and figure `tok_s`. The labels, settings
 * and figures of `more` (or NULL) are added, and its spans and tokens passed on. A slow first
 * repetition gets a warn(), which `place` (or NULL) opens. */
const char *llama_bench_record(const bfw_host *host, const bfw_value *row, const bfw_record *more,
                               const char *place);

/* The test that a row measured. Records nothing. */
test_label llama_bench_test(const bfw_host *host, const bfw_value *row);

/* Labels `op`, `params` and `backend`, from the columns of the table test_backend_ops. A row of an
 * unsupported operation records nothing, and is not wrong. */
const char *llama_ops_record(const bfw_host *host, const bfw_value *row);

/* Follows the output of `test-backend-ops perf`, console or SQL. Starts zeroed; holds no memory. */
typedef struct llama_ops_reader {
    char backend[64], device[256]; /* from the console's headings */
    size_t records, unsupported;   /* counted so far */
} llama_ops_reader;

/* Takes the next line. One that holds no result is passed over. */
const char *llama_ops_line(const bfw_host *host, llama_ops_reader *reader, const char *line);

#endif
