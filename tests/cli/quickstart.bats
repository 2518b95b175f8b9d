#!/usr/bin/env bats
# bats file_tags=once
# The quickstart, on the build at hand. install-container.bats runs it on a bare system.
load common
load llama

setup() {
    common_setup
    # Nothing listens there, so no test can download a model.
    export BFW_QUICKSTART_DIR=$PWD/results HF_ENDPOINT=http://127.0.0.1:1
}

@test "it compares the demo's modes, then real llama.cpp, and leaves the checkout alone" {
    need_llama # the quickstart finds it there, unless the PATH has another
    before=$(git -C "$ROOT" status --porcelain)
    run -0 --separate-stderr "$ROOT/examples/quickstart.sh" \
        --set "model=$(tiny_model)" --set measure.rounds=2 --set measure.warmup=0
    contains "$stderr" demo
    contains "$output" cpu_pin
    holds "$(<results/glm-ab.json)" '.. | .median_tok_s? | numbers > 0'
    run -0 --separate-stderr bfw report --store results/bfw.sqlite --name llama-quick -r json
    holds "$output" '(.cases | all(.status == "ok")) and .comparisons[0].rounds == 2'
    [[ $(git -C "$ROOT" status --porcelain) == "$before" ]]
}

@test "on another distribution, the set-up lists what to install and goes on" {
    mkdir path
    ln -s "$(command -v awk)" "$(command -v fmt)" "$(command -v dirname)" path
    run -0 env PATH="$PWD/path" "$BASH" -ec \
        'source "$ROOT/core/packaging/setup.bash"; setup_packages build; echo went on'
    contains "$output" 'not Debian or Ubuntu'
    contains "$output" libconfig-dev
    contains "$output" 'went on'
    lacks "$output" bats
}
