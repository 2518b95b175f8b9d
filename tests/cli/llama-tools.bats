#!/usr/bin/env bats
# `quantize`, `ops`, and the shipped examples.
# shellcheck disable=SC2016,SC2154
load common
load llama

@test "quantize converts once, from any type, and lists the result in the cache" {
    need_llama
    "$LLAMA_BIN/llama-quantize" "$(tiny_model)" model.gguf TQ1_0 1 &>/dev/null
    llama_config 'quantize = "q8_0"; args = "-p 0 -n ${tokens} -r 1 -t 1";' 'matrix = { tokens = [1, 2]; };'
    llama_report 0 plan
    holds "$output" '.cases[0].details.note == "to be converted to Q8_0"'
    [[ ! -e models ]]
    run -0 --separate-stderr bfw -c case.cfg -r json,layout=rows
    holds "$output" 'length == 2 and all(.model_type | endswith("Q8_0"))'
    local made
    made=$(stat -c '%n %i %y' models/*)
    [[ $made == models/model.*.Q8_0.gguf\ * && $made != *$'\n'* ]]
    llama_report 0 run --fresh
    [[ $(stat -c '%n %i %y' models/*) == "$made" ]]
    run -0 bfw cache
    contains "$output" Q8_0.gguf
}

@test "a conversion that fails leaves no file" {
    replayed llama-quantize
    replayed
    echo 'echo half >"$3"; echo "failed to quantize: No space left on device" >&2; exit 1' >bin/llama-quantize.end
    llama_config 'quantize = "Q4_0";'
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.reason | contains("No space left"))'
    [[ -z $(ls -A models) ]]
}

# ops_answer FILE PARAMETERS: a case whose test-backend-ops prints FILE on a machine without a GPU.
ops_answer() {
    replayed test-backend-ops
    cp "$DATA/llama/2026-08/trap-ops-no-backend.stdout" bin/test-backend-ops.devices
    cp "$DATA/llama/2026-08/$1" bin/test-backend-ops.stdout
    llama_config "$2"
}

@test "ops asks for the CPU by name, and reads SQL or the console" {
    ops_answer ops-console.stdout 'ops = "MUL_MAT"; args = "-p n=1,";'
    llama_report 0 run
    holds "$output" '.cases[0] | (.command[1:] | join(" ")) == "perf -o MUL_MAT -b CPU -p n=1," and .metric == "runs_s"
        and (.series | map([.labels.op, .labels.backend, .metrics.flops.median]))
            == [["MUL_MAT", "CPU", 6.82e9], ["MUL_MAT", "CPU", 9.91e9]]'
    ops_answer ops-sql.stdout 'ops = "MUL_MAT";'
    echo "Usage: test-backend-ops [mode] [--output <console|sql|csv>]" >bin/test-backend-ops.help
    llama_report 0 run
    holds "$output" '.cases[0] | .command[-1] == "sql" and (.series[0].metrics.runs_s.median * 100 | round) == 6011'
}

@test "a changed file of operations makes a result stale" {
    echo one >shapes
    ops_answer ops-sql.stdout 'ops = "MUL_MAT"; args = "--test-file shapes";'
    llama_report 0 run
    echo two >shapes
    llama_report 0 plan
    holds "$output" '.cases[0].stale | contains("test file")'
    lacks "$output" "would not notice"
    llama_report 0 plan --set 'args=--test-file /in/a/container'
    contains "$output" "args names /in/a/container, which is not on this machine"
}

@test "an operation without a result is a failure, though the program exits with 0" {
    ops_answer trap-ops-no-backend.stdout 'ops = "MUL_MAT";'
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.reason | startswith("no measurements"))'
    ops_answer ops-sql.stdout 'ops = ["MUL_MAT", "ADDD"];'
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.reason | contains("no case of ADDD"))'
}

@test "ops for a GPU never measures the CPU instead" {
    ops_answer ops-sql.stdout 'ops = "MUL_MAT"; offload = "all"; vram = "8G";'
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and .series == []'
}

@test "the examples that build list their cases with the hub out of reach" {
    export HF_ENDPOINT=http://127.0.0.1:1 LLAMA_CACHE=$PWD/hub
    git init -q -b master .
    git -c user.name=test -c user.email=test@example.com commit -qm first --allow-empty
    run -0 --separate-stderr bfw plan -c ternary -r json
    holds "$output" '(.cases | length) == 182 and (.cases[0] | .status == "pending" and (.details.note | contains("size unknown")))'
    run -0 --separate-stderr bfw plan -c llama-commits -r json
    holds "$output" '.cases | map(.status) == ["pending", "pending"]'
}

@test "llama-tune.cfg names the fastest case and its llama-server line" {
    need_llama
    ln -s "$(tiny_model)" a.gguf
    ln -s "$(tiny_model --layers 1)" b.gguf
    PATH=$PATH:$LLAMA_BIN run -0 --separate-stderr bfw tune -c llama-tune --set model=a.gguf,b.gguf \
        --set kv=q8_0 --set depth=0 --set threads=1 --set ubatch=512 --set measure.max_rounds=5
    contains "$output" " at test=tg128 (speedup"
    lacks "$output" " at test=pp512 (speedup"
    contains "$output" "llama-server -m "
    contains "$output" ".gguf -c 512 -ctk q8_0 -ctv q8_0 -fa on -t 1 -ub 512"
}
