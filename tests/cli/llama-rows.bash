# Makes and reads llama-bench rows, for the import and compare suites. Load it after common.
export SAMPLES=$DATA/llama-import

# row COMMIT TOKENS_PER_SECOND [JSON]: a line of JSONL; JSON adds to or replaces its columns.
row() {
    jq -cn --arg commit "$1" --argjson speed "$2" --argjson more "${3:-null}" '{
        build_commit: $commit, build_number: 1, cpu_info: "Example CPU", gpu_info: "Example GPU",
        backends: "CUDA", model_filename: "m/tiny.gguf", model_type: "tiny 1B Q4_K - Medium",
        model_size: 17659361280, n_threads: 8, n_gpu_layers: 99, flash_attn: false,
        tensor_split: "0.00", n_prompt: 0, n_gen: 128, n_depth: 0,
        test_time: "2026-01-01T00:00:00Z", avg_ts: $speed, stddev_ts: 0.125
    } + $more | with_entries(select(.value != null))'
}

# as_csv, as_sql: JSONL on standard input, in llama-bench's other formats.
as_csv() {
    jq -rs 'map(del(.samples_ns, .samples_ts)) | (.[0] | keys_unsorted | join(",")),
        (.[] | map(if . == true then 1 elif . == false then 0 else . end | tostring) | @csv)'
}

as_sql() {
    jq -rs --arg q "'" 'map(del(.samples_ns, .samples_ts)) |
        "CREATE TABLE IF NOT EXISTS llama_bench (\(.[0] | to_entries | map(.key + " " +
            ({string: "TEXT"}[.value | type] // "NUMERIC")) | join(", ")));",
        (.[] | "INSERT INTO llama_bench (\(keys_unsorted | join(", "))) VALUES (\(
            map($q + (if . == true then 1 elif . == false then 0 else . end | tostring) + $q) |
            join(", ")));")'
}

# read_rows FILE: $output is the file's rows as `llama-bench -o json` has them.
read_rows() { run -0 --separate-stderr bfw report -i "$1" -r json,layout=rows; }

# read_report FILE: $output is the report document.
read_report() { run -0 --separate-stderr bfw report -i "$1" -r json; }

# speeds_are JSON: the speeds in the output of read_rows, in rising order.
speeds_are() { holds "$output" "([.[].avg_ts] | sort) == $1"; }

# compare ARGUMENT...: $output is the document of a comparison that succeeded.
compare() { run -0 --separate-stderr bfw compare "$@" -r json; }

# speedups_are JSON: in percent, in rising order.
speedups_are() { holds "$output" "([.comparisons[].speedup * 100 | round] | sort) == $1"; }
