#!/usr/bin/env bats
# `bfw compare --classic` against the tables of llama.cpp's compare-llama-bench.py.
load common
load llama-rows

# database NAME: both builds' rows in one table, as the script needs them.
database() {
    cat "$SAMPLES/classic/$1-b9222.sql" "$SAMPLES/classic/$1-b7423.sql" | sqlite3 llama-bench.sqlite
}

classic() { bfw compare --classic -b 23b5058 -c 3c585b3 "$@"; }

# cells FILE [ARGUMENT...]: $output is the table for commits a and b, with a bar between cells.
cells() {
    run -0 --separate-stderr bfw compare --classic -b aaaa111 -c bbbb222 -o tsv -i "$@"
    output=$(sed -E 's/ *\t */|/g;s/^ +//' <<<"$output")
}

# pair JSON [BEFORE AFTER]: a row of each commit.
pair() {
    row aaaa111 "${2:-50}" "$1"
    row bbbb222 "${3:-100}" "$1"
}

@test "every format is byte for byte the script's" {
    database main
    sqlite3 llama-bench.sqlite 'ALTER TABLE llama_bench RENAME TO test'
    local format
    for format in github grid html latex mediawiki pipe plain rst simple tsv; do
        classic -o "$format" | diff - "$SAMPLES/classic/main.$format.txt"
    done
    classic -s backends | diff - "$SAMPLES/classic/main.show-backends.txt"
}

@test "the table is pipe by default, from a current database or straight from SQL" {
    database main
    classic | diff - "$SAMPLES/classic/main.pipe.txt"
    classic -i "$SAMPLES/classic/main-b7423.sql" -i "$SAMPLES/classic/main-b9222.sql" |
        diff - "$SAMPLES/classic/main.pipe.txt"
}

@test "depths stay apart, with -s too" {
    database depth
    run -0 --separate-stderr classic
    [[ ${#lines[@]} == 4 && ${lines[2]} == *"| tg8 "*" 888.41 "* && ${lines[3]} == *"| tg8@d512 "*" 420.53 "* ]]
    run -0 --separate-stderr classic -s backends
    [[ ${#lines[@]} == 4 ]]
}

@test "-s weighs rows as the script's join does" {
    {
        pair '{"n_threads": 1}' 10 20
        row aaaa111 20 '{"n_threads": 1, "test_time": "2026-01-02T00:00:00Z"}'
        pair '{"n_threads": 2}' 60 80
    } >rows.jsonl
    cells rows.jsonl -s backends
    [[ $output == $'Backends|Test|t/s aaaa111|t/s bbbb222|Speedup\nCUDA|tg128|30.00|40.00|1.33' ]]
}

@test "hardware comes before the model, with short names, and numbers sort as numbers" {
    {
        pair '{"gpu_info": "Tesla P40/Tesla P40", "n_threads": 16, "use_mmap": true}'
        pair '{"gpu_info": "Tesla P40/Tesla P40", "n_threads": 4, "use_mmap": true}'
        pair '{"gpu_info": "Tesla P40/Tesla P40", "n_threads": 4, "use_mmap": false}'
        pair '{"gpu_info": "NVIDIA GeForce RTX 3090", "n_threads": 4, "use_mmap": true}'
    } >rows.jsonl
    cells rows.jsonl
    diff - <(echo "$output") <<'TABLE'
GPU|Model|Threads|Use mmap|Test|t/s aaaa111|t/s bbbb222|Speedup
RTX 3090|tiny 1B Q4_K_M|4|Yes|tg128|50.00|100.00|2.00
2x P40|tiny 1B Q4_K_M|4|No|tg128|50.00|100.00|2.00
2x P40|tiny 1B Q4_K_M|4|Yes|tg128|50.00|100.00|2.00
2x P40|tiny 1B Q4_K_M|16|Yes|tg128|50.00|100.00|2.00
TABLE
}

@test "the CPU is named unless all layers are on the GPU" {
    pair '{"n_gpu_layers": 0}' >cpu.jsonl
    cells cpu.jsonl
    contains "$output" "CPU|Model|Test|"
    pair '{"n_gpu_layers": -1}' >gpu.jsonl
    cells gpu.jsonl
    [[ $output == "Model|Test|"* ]]
}

@test "settings that the script does not know get a column rather than an average" {
    {
        pair '{"n_cpu_moe": 0, "novelty": "x"}'
        pair '{"n_cpu_moe": 8, "novelty": "x"}'
        pair '{"n_cpu_moe": 8, "novelty": "y"}'
    } >rows.jsonl
    cells rows.jsonl
    contains "$output" "Model|CPU MoE layers|novelty|Test|"
    [[ ${#lines[@]} == 4 ]]
}

@test "an unknown column or format is refused with the legal ones" {
    database main
    run -2 classic -s threads
    contains "$output" '"threads"'
    contains "$output" n_threads
    run -2 classic -o nonsense
    contains "$output" mediawiki
}

@test "operations are compared in GFLOPS" {
    sed "s/'unknown'/'aaaa111'/" "$SAMPLES/builds/ops.sql" >ops.sql
    sed "s/'unknown'/'bbbb222'/;s/'7058786665/'14117573331/" "$SAMPLES/builds/ops.sql" >>ops.sql
    cells ops.sql
    contains "$output" "Backend|GGML op|Op parameters|GFLOPS aaaa111|GFLOPS bbbb222|Speedup"
    contains "$output" "|7.06|14.12|2.00"
}
