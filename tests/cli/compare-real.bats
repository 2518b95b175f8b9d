#!/usr/bin/env bats
# `bfw compare` on what real builds of llama-bench measure.
load common
load llama
load llama-rows

@test "two builds piped into one database are compared" {
    local build model
    model=$(tiny_model)
    for build in 5649 9222; do
        need_llama "$build"
        "$LLAMA_BIN/llama-bench" -m "$model" -p 8 -n 4 -t 1 -r 2 -o sql | sqlite3 llama-bench.sqlite
    done
    compare -b cb07e12 -c 3c585b3 --ignore backends,gpu_info
    holds "$output" '[.comparisons[] | [.labels.test, .paired]] == [["pp8", false], ["tg4", false]]'
    local ratio
    ratio=$(sqlite3 llama-bench.sqlite \
        'SELECT b.avg_ts / a.avg_ts FROM test a JOIN llama_bench b USING (n_gen) WHERE n_gen = 4')
    run -0 --separate-stderr bfw compare -b cb07e12 -c 3c585b3 --ignore backends,gpu_info --classic
    contains "${lines[3]}" "$(LC_ALL=C printf ' %.2f |' "$ratio")"
}

@test "rows that bfw measured in rounds get the paired verdict" {
    need_llama
    cat >attention.cfg <<CFG
runner = "native-llama-bench";
params = { bin_dir = "$LLAMA_BIN"; model = "$(tiny_model)"; args = "-p 0 -n 4 -t 1 -r 1 -fa \${fa}"; };
matrix = { fa = [0, 1]; };
compare = { axis = "fa"; };
measure = { rounds = 2; warmup = 0; };
CFG
    bfw -c attention.cfg
    local column
    for column in fa flash_attn; do
        compare --by "$column" -b 0 -c 1
        holds "$output" '[.comparisons[] | [.labels.test, .paired, .rounds]] == [["tg4", true, 2]]'
    done
}
