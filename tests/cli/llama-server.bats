#!/usr/bin/env bats
# native-llama-server on real builds: what it measures, and bfw's commands on top of it.
# bats file_tags=once
# shellcheck disable=SC2016,SC2154 # ${...} in single quotes is for bfw; bats sets $stderr
load common
load llama
load llama-server
load trained

setup() {
    common_setup
    need_llama
}

@test "each build serves a trained model to two users at a depth, in exact lengths" {
    need_trained_model
    ln -s "$TRAINED_MODEL" model.gguf
    for build in 5649 7423 9222; do
        need_llama "$build"
        server_config 'args = "-t 1"; offload = "none"; users = 2; depths = 8;'
        llama_report 0 run --set prompt=12 --set output=4
        holds "$output" '.cases[0] | .status == "ok" and .details.placement == ["CPU"]
            and .details.buffers["the model"].CPU.kv_bytes == .details.kv_bytes'
        holds "$output" '.cases[0].series | map(.labels) == [{users: 2, depth: 8}]
            and (.[0].metrics | map_values(.median)
                 | .prompt_tokens == 20 and .output_tokens == 4
                   and ([.tok_s, .total_tok_s, .ttft_ms, .load_s] | min) > 0)'
    done
}

@test "on each build a model accepts all of its own drafts, and drafting nothing is invalid" {
    for build in 5649 7423 9222; do
        need_llama "$build"
        server_config 'args = "-t 1 --draft-max 2 --draft-min 2 --draft-p-min ${least}"; draft = "model.gguf";' \
            'matrix = { least = [0.0, 0.99]; };'
        llama_report 1 run
        holds "$output" '.cases[0] | .status == "ok" and .series[0].metrics.accept_pct.median == 100
            and (.details.buffers | keys) == ["the draft", "the model"]'
        holds "$output" '.cases[1] | .status == "invalid" and (.reason | startswith("nothing was drafted"))'
    done
}

@test "users keep their depths in a cache that all slots share" {
    server_config 'args = "-t 1 -kvu"; users = 2; depths = 32;'
    llama_report 0 run
    holds "$output" '.cases[0].series[0].metrics.prompt_tokens.median == 56'
}

@test "a batch does not read what an earlier one left in a cache that all slots share" {
    wrapper 'LLAMA_KV_CACHE_DEBUG=1 exec "$@" -lv 5 2>cells.log'
    server_config 'args = "-t 1 -kvu"; wrap = "./wrapper"; users = [4, 1]; depths = 200;'
    llama_report 0 run --set measure.rounds=1 --set measure.warmup=0
    # The last token is read with the user's own 231, and the 11 of each idle slot.
    [[ $(grep -oP 'find_slot:.* n = +\K\d+' cells.log | tail -1) -lt 300 ]]
}

@test "the cache is sized with a window and a state for each slot, as the server logs it" {
    for model in swa hybrid; do
        cp "$DATA/gguf/kv-$model.gguf-header" $model.gguf
        truncate -s +12M $model.gguf
    done
    server_config 'args = "-t 1 -fa on -c 16384"; users = 4;' 'matrix = { way = {
        own = { model = "swa.gguf"; }; shared = { model = "swa.gguf"; args = "-kvu"; };
        whole = { model = "swa.gguf"; args = "--swa-full"; };
        cut = { model = "swa.gguf"; env = { LLAMA_ARG_BATCH = "64"; }; };
        state = { model = "hybrid.gguf"; }; }; };'
    llama_report 0 run --set measure.rounds=1 --set measure.warmup=0
    holds "$output" '[.cases[].details] | map(.kv_bytes) == [18874368, 14942208, 50331648, 16252928, 11681792]
        and all(.kv_bytes - (.buffers["the model"].CPU | .kv_bytes + .state_bytes) | fabs < 10486)'
}

@test "a --mlock that the system refuses gets a warning" {
    wrapper 'ulimit -l 0; ((UID)) || set -- setpriv --bounding-set=-ipc_lock "$@"; exec "$@"'
    server_config 'args = "-t 1"; wrap = "./wrapper";' 'matrix = { way = { plain = {}; locked = { args = "--mlock"; }; }; };'
    llama_report 0 run --set measure.rounds=1 --set measure.warmup=0
    holds "$output" '[.cases[].runs[0].warnings | any(contains("ran without --mlock"))] == [false, true]'
}

@test "fit places the model once, and the server's own fitter stays off" {
    server_config 'args = "-t 1"; fit = true; users = 2;'
    llama_report 0 run
    [[ $(line_of_case 0) == "-c 512 -t 1 -np 2 -ngl 999 --fit off -lv 4" ]]
    holds "$output" '.cases[0].details.use.command | index("-ngl")'
}

@test "a campaign resumes with the runs that it lacks, and its bundle reports the same" {
    wrapper 'echo >>starts; exec "$@"'
    server_config 'args = "-t 1"; wrap = "./wrapper";'
    llama_report 0 run --set measure.rounds=1 --set measure.warmup=0
    llama_report 0 run --set measure.rounds=2 --set measure.warmup=0 --bundle served.tar
    [[ $(wc -l <starts) == 2 ]]
    local measured=$output
    rm bfw.sqlite*
    run -0 --separate-stderr bfw report -r json served.tar
    holds "[$measured, $output]" 'map(.cases[0].series) | .[0] == .[1] and .[0][0].metrics.ttft_ms.n == 2'
}

@test "a gate fails a server that keeps its users waiting a hundred times as long" {
    server_config 'args = "-t 1";' 'matrix = { prompt = [8, 2000]; };'
    llama_report 3 run --gate 5% --set compare.axis=prompt --set compare.metric=ttft_ms
    holds "$output" '[.comparisons[].verdict] == ["slower"]'
}

@test "tune names the line to serve with" {
    server_config 'args = "-t 1 -ctk ${cache}";' 'matrix = { cache = ["f16", "f32"]; };
        measure = { max_rounds = 3; };'
    run -0 --separate-stderr bfw tune -c case.cfg
    contains "$output" "llama-server with the same settings"
    [[ $output =~ llama-server\ -m\ [^\ ]+\ -c\ 256\ -t\ 1\ -ctk\ f(16|32)\ -np\ 1\ --fit\ off ]]
}

@test "the examples run on a model of one's own" {
    cp "$(talking_model)" model.gguf
    local mine=(-r json --set "bin_dir=$LLAMA_BIN" --set model=model.gguf --set offload=none
        --set output=8 --set measure.rounds=1 --set compare.metric=total_tok_s)
    run -0 --separate-stderr bfw -c llama-serve "${mine[@]}" --set "args=-t 1"
    holds "$output" '[.cases[0].series[].labels | [.users, .depth]] == [[1, 0], [4, 0], [1, 1024], [4, 1024]]'
    run -0 --separate-stderr bfw -c llama-draft "${mine[@]}" --set draft=none,model.gguf \
        --set "args=-t 1 --draft-p-min 0"
    holds "$output" '[.cases[].series[0].metrics.accept_pct.median] == [null, 100]'
}
