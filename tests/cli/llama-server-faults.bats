#!/usr/bin/env bats
# Real llama-server behind scripts that spoil it.
# bats file_tags=once
# shellcheck disable=SC2016,SC2154 # ${...} in single quotes is for bfw; bats sets $stderr
load common
load llama
load llama-server

setup() {
    common_setup
    need_llama
    server_config 'args = "-t 1"; wrap = "./wrapper";'
}

# ends_as STATUS REASON [ARGUMENT...]
ends_as() {
    llama_report 1 run "${@:3}"
    holds "$output" ".cases[0].status == \"$1\""
    contains "$(jq -r '.cases[0].reason' <<<"$output")" "$2"
}

is_gone() { ! kill -0 "$(<"$1")" 2>/dev/null; }

@test "a server that cannot load its model fails with llama.cpp's complaint" {
    head -c 100000 model.gguf >cut.gguf
    wrapper 'exec "$@" -m cut.gguf'
    ends_as failed "model is corrupted or incomplete; fetch the model again"
}

@test "a draft of another vocabulary fails with the remedy" {
    need_llama 5649
    server_config "draft = \"$(tiny_model --layers 1 --width 64 --heads 2 --vocab 2000)\";"
    ends_as failed "use a draft with the model's vocabulary"
}

@test "a cache that cannot be allocated is oom" {
    wrapper 'ulimit -v 4000000; exec "$@" -c 20000000'
    ends_as oom "attempted to allocate"
}

@test "a crash under load is named, and not the broken stream" {
    wrapper '(grep -qm1 "processing task" <(tail -F log) && kill -SEGV $$) & exec "$@" 2>log'
    endless_load
    ends_as failed "llama-server was killed by signal 11"
}

@test "a stranger on the port is not measured" {
    wrapper 'exec "${@/#bfw-*/stranger}"'
    ends_as failed "is not the one that bfw started"
}

@test "a second server that shares the port is noticed, even under the same name" {
    wrapper '"$@" 2>log & exec "$@"'
    need_llama 7423
    server_config 'args = "-t 1"; wrap = "./wrapper";'
    ends_as invalid "2 servers listen on port" --set output=4000
}

@test "a case for a GPU is invalid unless the log has both the model and its draft there" {
    wrapper 'exec "$@" 2> >(while read -r line; do
        [[ $line != *"model buffer"* ]] || ((ON_GPU-- <= 0)) || line=${line/CPU_Mapped/Vulkan0}
        echo "$line" >&2
    done)'
    server_config 'args = "-t 1 -ngl 99 --draft-p-min 0"; draft = "model.gguf"; wrap = "./wrapper";' \
        'matrix = { on_gpu = { both = { env = { ON_GPU = "2"; }; };
                               model = { env = { ON_GPU = "1"; }; }; neither = {}; }; };'
    llama_report 1 run
    holds "$output" '[.cases[].status] == ["ok", "invalid", "invalid"]
        and (.cases[1].reason | contains("the draft ran on the CPU"))
        and (.cases[2].reason | contains("the model ran on the CPU"))'
}

@test "no server outlives a timeout, Ctrl-C or kill -9" {
    wrapper 'echo $$ >server.pid; exec "$@" 2>log'
    endless_load
    ends_as timeout "" --set measure.timeout=1s
    is_gone server.pid
    for signal in INT KILL; do
        rm bfw.sqlite* log
        set -m # or the shell has it ignore SIGINT
        bfw -q -c case.cfg >/dev/null 3>&- &
        set +m
        eventually grep -qs "processing task" log
        kill "-$signal" -- "-$!"
        wait "$!" || true
        eventually is_gone server.pid
    done
}

@test "a variable that one of bfw's flags overrides gets a warning" {
    server_config 'args = "-t 1";'
    llama_report 0 run --set env.LLAMA_ARG_N_PARALLEL=4 --set env.LLAMA_ARG_PORT=1 \
        --set env.LLAMA_ARG_UBATCH=64
    holds "$output" '[.. | strings | capture("^(?<name>.*) has no effect").name] | unique
        == ["LLAMA_ARG_N_PARALLEL"]'
}

@test "a draft that a variable names must draft too" {
    server_config 'args = "-t 1 --draft-p-min 1";'
    llama_report 1 run --set env.LLAMA_ARG_SPEC_DRAFT_MODEL=model.gguf
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | test("nothing was drafted"))'
}
