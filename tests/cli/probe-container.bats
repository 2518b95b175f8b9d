#!/usr/bin/env bats
# The memory of an engine in a real container.
# bats file_tags=docker,once
# shellcheck disable=SC2154
load common
load llama

@test "a container's memory is its engine's, and not the client's" {
    need_llama
    docker version &>/dev/null || missing "a Docker daemon"
    "$TOOLS/venv/bin/python" "$ROOT/tests/make_tiny_gguf.py" m.gguf --width 1024 --ff 4096 --layers 6
    cat >m.cfg <<CONFIG
runner = "docker-llama-bench";
params = { image = "$("$ROOT/tests/llama_image.sh" "$LLAMA_BIN")"; model = "m.gguf";
           offload = "none"; args = "-t 1 -p 0 -n 8 -r 3 --delay 1"; };
CONFIG
    run -0 --separate-stderr bfw -c m.cfg -r json
    holds "$output" ".cases[0].series[0].metrics.ram_bytes.median / $(stat -c %s m.gguf) | . > 1 and . < 1.5"
}
