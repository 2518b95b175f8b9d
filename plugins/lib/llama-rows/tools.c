#include "tools.h"

/* The columns that the importer gives to pasted tables. */
#define SIDES "\"sides\": [\"side\", \"table\"],"

#define ABOUT                                                                                      \
    "\"about\": {\"model\": [\"model_type\", \"model_filename\"], \"build\": [\"build_commit\"],"  \
    "\"weights_bytes\": [\"model_size\"], \"device\": [\"gpu_info\", \"cpu_info\"]},"

#define BOTH_PHASES                                                                                \
    "\"metrics\": [\"tok_s\", \"prefill_tok_s\"], \"compare_each\": true," SIDES ABOUT             \
    "\"revision\": \"build_commit\", \"follows\": [\"build_number\"],"                             \
    "\"headline\": [\"model_type\", \"model_filename\", \"gpu_info\", \"build_commit\"],"          \
    "\"titles\": {\"build_commit\": \"Commit\", \"build_number\": \"Build\", \"test\": \"Test\","  \
    "\"model_type\": \"Model\", \"model_filename\": \"File\", \"gpu_info\": \"GPU\"}"

/* `defaults` are llama-bench's own, and also what a build did before it had the column. */
const char llama_rows_tools[] =
    "{\"llama-bench\": {"
    "\"metrics\": [\"tok_s\"], \"revision\": \"build_commit\", \"follows\": [\"build_number\"],"
    "\"headline\": [\"model_type\", \"gpu_info\", \"backends\", \"build_commit\"],"
    "\"database\": \"llama-bench.sqlite\"," SIDES ABOUT
    "\"rerun\": \"bfw -c llama-commits --set model=MODEL.gguf --set ref={baseline},{variant}\","
    "\"defaults\": {"
    "\"n_batch\": 2048, \"n_ubatch\": 512, \"cpu_mask\": \"0x0\", \"cpu_strict\": 0, \"poll\": 50,"
    "\"type_k\": \"f16\", \"type_v\": \"f16\", \"n_cpu_moe\": 0, \"split_mode\": \"layer\","
    "\"main_gpu\": 0, \"no_kv_offload\": 0, \"flash_attn\": 0, \"devices\": \"auto\","
    "\"tensor_split\": \"0.00\", \"tensor_buft_overrides\": \"none\", \"defrag_thold\": -1,"
    "\"load_mode\": \"mmap\", \"lazy_mode\": \"auto\", \"embeddings\": 0, \"no_op_offload\": 0,"
    "\"no_host\": 0, \"fit_target\": 0, \"fit_min_ctx\": 0},"
    "\"titles\": {"
    "\"tok_s\": \"t/s\", \"test\": \"Test\", \"build_commit\": \"Commit\","
    "\"build_number\": \"Build\", \"cpu_info\": \"CPU\", \"gpu_info\": \"GPU\","
    "\"backends\": \"Backends\", \"n_gpu_layers\": \"GPU layers\", \"model_filename\": \"File\","
    "\"model_type\": \"Model\", \"model_size\": \"Model size\","
    "\"model_n_params\": \"Num. of par.\", \"n_batch\": \"Batch size\","
    "\"n_ubatch\": \"Microbatch size\", \"embeddings\": \"Embeddings\","
    "\"cpu_mask\": \"CPU mask\", \"cpu_strict\": \"CPU strict\", \"poll\": \"Poll\","
    "\"n_threads\": \"Threads\", \"type_k\": \"K type\", \"type_v\": \"V type\","
    "\"split_mode\": \"Split mode\", \"main_gpu\": \"Main GPU\", \"no_kv_offload\": \"NKVO\","
    "\"flash_attn\": \"FlashAttention\", \"tensor_split\": \"Tensor split\","
    "\"load_mode\": \"Load mode\", \"lazy_mode\": \"Lazy mode\", \"n_cpu_moe\": \"CPU MoE layers\","
    "\"tensor_buft_overrides\": \"Tensor overrides\", \"devices\": \"Devices\","
    "\"defrag_thold\": \"Defrag threshold\", \"no_op_offload\": \"No op offload\","
    "\"no_host\": \"No host\", \"fit_target\": \"Fit target\","
    "\"fit_min_ctx\": \"Fit min. context\"},"
    "\"notes\": ["
    "\"models are matched by file name, size and parameter count, not by directory or content\","
    "\"a row from CSV, SQL or Markdown has no samples, and is taken to have had llama-bench's "
    "default of 5 repetitions; rows from -o json or -o jsonl need no such guess\"]},"

    "\"llama-batched-bench\": {" BOTH_PHASES "},"
    "\"llama-sweep-bench\": {" BOTH_PHASES "},"
    "\"table\": {" BOTH_PHASES "},"

    "\"llama-benchy\": {" BOTH_PHASES ","
    "\"notes\": [\"a row of llama-benchy's table is taken to have had its default of 3 runs; "
    "its JSON needs no such guess\"]},"

    "\"test-backend-ops\": {"
    "\"metrics\": [\"flops\", \"gb_s\", \"runs_s\"], \"revision\": \"build_commit\","
    "\"database\": \"test-backend-ops.sqlite\","
    "\"about\": {\"build\": [\"build_commit\"], \"device\": [\"device_description\"]},"
    "\"titles\": {"
    "\"flops\": \"FLOPS\", \"gb_s\": \"GB/s\", \"runs_s\": \"runs/s\", \"backend\": \"Backend\","
    "\"op\": \"GGML op\", \"params\": \"Op parameters\", \"build_commit\": \"Commit\","
    "\"device_description\": \"Device\"}}}";
