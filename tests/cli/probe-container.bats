#!/usr/bin/env bats
# The memory of an engine in a real container.
# bats file_tags=docker,once
# shellcheck disable=SC2154
load common
load llama

@test "a container's memory is its engine's, and agrees with the same engine's outside it" {
    need_llama
    docker version &>/dev/null || missing "a Docker daemon"
    "$TOOLS/venv/bin/python" "$ROOT/tests/make_tiny_gguf.py" m.gguf --width 1024 --ff 4096 --layers 8
    cat >m.cfg <<CONFIG
params = { model = "m.gguf"; offload = "none"; args = "-t 1 -p 0 -n 8 -r 3 --delay 1"; };
measure = { rounds = 1; warmup = 0; };
CONFIG
    peak() { bfw -c m.cfg -q -r json "$@" | jq '.cases[0].series[0].metrics.ram_bytes.median'; }
    outside=$(peak --set runner=native-llama-bench --set bin_dir="$LLAMA_BIN")
    inside=$(peak --set runner=docker-llama-bench --set image="$("$ROOT/tests/llama_image.sh" "$LLAMA_BIN")")
    holds "[$outside, $inside, $(stat -c %s m.gguf)]" '.[1] > .[2] and (.[1] / .[0] - 1 | fabs) < 0.1'
}
