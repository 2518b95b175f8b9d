#!/usr/bin/env bats
# llama-batched-bench, llama-sweep-bench and llama-benchy.
load common
load llama-rows

# series_has LABELS MEDIANS: one series of read_report has these labels, and these among its metrics.
series_has() {
    holds "$output" "[.cases[].series[] | select(.labels == $1) | .metrics |
        with_entries(select(.key | in($2)) | .value |= (.median * 1000 | round / 1000))] == [$2]"
}

@test "a batch's speeds are shared among its clients" {
    read_report "$SAMPLES/tools/batched-b5649.txt"
    series_has '{"users": 2, "depth": 0, "prompt": 32, "output": 8}' \
        '{"batch_tok_s": 12.71, "tok_s": 6.355, "batch_prefill_tok_s": 63.18, "prefill_tok_s": 31.59,
          "batch_combined_tok_s": 35.21, "total_tok_s": 7.042, "wall_s": 2.272}'
    holds "$output" '.cases[] | .runner == "llama-batched-bench" and
        (.params | [.build_commit, .model_filename, .n_kv_max, .n_threads] == ["cb07e12", "tiny.gguf", 256, 1])'
}

@test "a prompt that all clients share is read once" {
    printf '%s\n' '| PP | TG | B | N_KV | S_PP t/s | S_TG t/s | S t/s |' '| 96 | 8 | 4 | 128 | 96.00 | 32.00 | 64.00 |' >shared.md
    read_report shared.md
    series_has '{"users": 4, "depth": 0, "prompt": 96, "output": 8}' '{"prefill_tok_s": 96, "tok_s": 8, "total_tok_s": 16}'
}

@test "a shared prompt shows in its time, where the cache holds a copy for each client" {
    printf '%s\n' '| PP | TG | B | N_KV | T_PP s | S_PP t/s | S_TG t/s |' '| 64 | 8 | 2 | 144 | 0.759 | 84.34 | 4.00 |' \
        '| 16 | 8 | 2 | 48 | 0.001 | 22000.00 | 4.00 |' >copied.md
    read_report copied.md
    series_has '{"users": 2, "depth": 0, "prompt": 64, "output": 8}' '{"prefill_tok_s": 84.34, "tok_s": 2}'
    series_has '{"users": 2, "depth": 0, "prompt": 16, "output": 8}' '{"prefill_tok_s": 11000}'
}

@test "a batch's JSONL is read, alone or beside llama-bench's table" {
    cat "$SAMPLES/tools/batched-b9222.jsonl" "$SAMPLES/builds/b9222.md" >both.txt
    local file
    for file in "$SAMPLES/tools/batched-b9222.jsonl" both.txt; do
        read_report "$file"
        series_has '{"users": 2, "depth": 0, "prompt": 16, "output": 8}' '{"batch_tok_s": 24.349, "tok_s": 12.174}'
    done
    holds "$output" '([.cases[].runner] | sort) == ["llama-batched-bench", "llama-bench"]'
}

@test "a sweep's N_KV is the depth" {
    cat >sweep.md <<'TEXT'
|    PP |     TG |   N_KV |   T_PP s | S_PP t/s |   T_TG s | S_TG t/s |    RSS HWM | VRAM delta |
|-------|--------|--------|----------|----------|----------|----------|------------|------------|
|   512 |    128 |      0 |    0.500 |  1024.00 |    2.000 |    64.00 |      900.5 |        n/a |
warning: a line from the backend
|   512 |    128 |    512 |    0.640 |   800.00 |    2.560 |    50.00 |      910.5 |        n/a |
|   512 |    128 |   1024 |    0.800 |   64
TEXT
    read_report sweep.md
    series_has '{"users": 1, "depth": 512, "prompt": 512, "output": 128}' \
        '{"prefill_tok_s": 800, "tok_s": 50, "decode_s": 2.56, "rss_hwm_mib": 910.5}'
    contains "$stderr" "sweep.md:6: 5 cells under 9 headings"
}

@test "llama-benchy's table and JSON give the same series" {
    local file shape='[.cases[].series[] | [.labels, (.metrics | map_values(.median * 100 | round))]] | sort'
    for file in benchy.md benchy.json; do
        read_report "$SAMPLES/tools/$file"
        [[ -z $stderr ]]
        jq -S "$shape" <<<"$output" >"$file.series"
    done
    diff benchy.md.series benchy.json.series
    holds "$output" '[.cases[].series[] | select(.labels.users == 2) | .metrics.tok_s.within.n // empty] == [6]'
    read_report "$SAMPLES/tools/benchy.md"
    series_has '{"test": "tg32", "users": 2, "depth": 0, "prompt": 2048}' '{"tok_s": 35.81, "batch_tok_s": 68.38}'
    series_has '{"test": "tg32", "users": 1, "depth": 0, "prompt": 512}' '{"tok_s": 41.64}'
    series_has '{"test": "ctx_pp", "users": 1, "depth": 4096}' '{"prefill_tok_s": 2046.35, "ttft_ms": 253.21}'
}
