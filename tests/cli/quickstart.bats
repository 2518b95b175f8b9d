#!/usr/bin/env bats
# bats file_tags=once
# The quickstart, on the build at hand. install-container.bats runs it on a bare system.
load common
load llama
load hub

MODEL=HuggingFaceTB/SmolLM2-360M-Instruct-GGUF/smollm2-360m-instruct-q8_0.gguf

# The tests share the demo engine's results, so that only the first measures them.
setup() {
    common_setup
    start_hub
    export BFW_QUICKSTART_DIR=$BATS_FILE_TMPDIR/results
    export LLAMA_CACHE=$PWD/models
    need_llama
    PATH=$PWD/bin:$LLAMA_BIN:$PATH
    mkdir bin
}

teardown() { stop_hub; }

# quickstart EXIT_CODE [ARGUMENT...]: $output has both of its streams.
quickstart() {
    run "-$1" "$ROOT/examples/quickstart.sh" --store llama.sqlite \
        --set measure.rounds=2 --set measure.warmup=0 "${@:2}"
}

# compared NAME: the store has both cases of that configuration, and their comparison.
compared() {
    holds "$(bfw report --store llama.sqlite --name "$1" -r json)" \
        '[.cases[].status] == ["ok", "ok"] and .comparisons[0].rounds == 2'
}

# lines_with TEXT: how many lines of $output hold it.
lines_with() { grep -cF "$1" <<<"$output" || true; }

# program NAME SCRIPT: puts it first on the PATH.
program() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "it compares the demo's modes, then llama.cpp on the hub's model, in at most 120 lines" {
    publish "$(tiny_model)" "$MODEL"
    before=$(git -C "$ROOT" status --porcelain)
    quickstart 0
    contains "$output" cpu_pin
    holds "$(<"$BFW_QUICKSTART_DIR"/glm-ab.json)" '.. | .median_tok_s? | numbers > 0'
    compared llama-bench
    contains "$output" 'bfw llama-bench -m hf:'
    lacks "$output" 'demo model'
    [[ $(downloads) == 1 ]]
    (($(wc -l <<<"$output") <= 120))
    lacks "$output" ninja
    lacks "$output" 'round 1'
    [[ $(git -C "$ROOT" status --porcelain) == "$before" ]]
}

@test "without a hub, it says so in one line and compares llama.cpp on a demo model" {
    stop_hub
    quickstart 0
    [[ $(lines_with 'cannot reach') == 1 ]]
    contains "$output" 'using a demo model'
    lacks "$output" failed
    compared llama-demo
    (($(wc -l <<<"$output") <= 120))
}

@test "a hub that lists the model and then refuses it leads to the demo model too" {
    publish "$(tiny_model)" "$MODEL"
    fault '{"on": "^cdn GET", "status": 403}'
    quickstart 0
    contains "$output" 'using a demo model'
    compared llama-demo
}

@test "an engine that crashes on the hub's model fails it, and no demo model hides that" {
    publish "$(tiny_model)" "$MODEL"
    program llama-bench "case \"\$*\" in *smollm2*) echo \"cannot load \$*\" >&2; exit 9 ;; esac
                         exec '$LLAMA_BIN/llama-bench' \"\$@\""
    quickstart 1
    contains "$output" 'Measured 0 of 2 cases'
    lacks "$output" 'demo model'
}

@test "a model of the user's own is measured in place of the hub's" {
    quickstart 0 --set "model=$(tiny_model)"
    compared llama-bench
    [[ $(requests .) == 0 ]]
}

@test "a missing model of the user's own fails it" {
    quickstart 2 --set model=absent.gguf
    contains "$output" absent.gguf
    lacks "$output" 'demo model'
}

@test "a build that fails shows its output, and nothing is measured" {
    program cmake 'echo "main.c:1: error: expected declaration"; exit 2'
    quickstart 1
    contains "$output" 'main.c:1: error: expected declaration'
    contains "$output" 'the build failed'
    lacks "$output" '== demo'
}

@test "on another distribution, the set-up lists what to install and goes on" {
    ln -s "$(command -v awk)" "$(command -v fmt)" "$(command -v dirname)" bin
    run -0 env PATH="$PWD/bin" "$BASH" -ec \
        'source "$ROOT/core/packaging/setup.bash"; setup_packages build; echo went on'
    contains "$output" 'not Debian or Ubuntu'
    contains "$output" libconfig-dev
    contains "$output" 'went on'
    lacks "$output" bats
}
