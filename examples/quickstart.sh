#!/usr/bin/env bash
# Installs what is needed, builds bfw, and runs a first comparison on the bundled demo engine.
# Then, if llama.cpp is at hand, a one-minute comparison on a small model, which it downloads.
# Where that model cannot be had, a generated demo model takes its place.
# Arguments go to that second one: --set model=FILE.gguf uses a model of your own.
#   BFW_BUILD  the build directory, where the results go too; default: build/
set -euo pipefail
# shellcheck source=core/packaging/setup.bash
source "$(dirname "$0")/../core/packaging/setup.bash"
build=$(realpath -m "${BFW_BUILD:-$ROOT/build}")
results=${BFW_QUICKSTART_DIR:-$build/quickstart}
MODEL=hf:HuggingFaceTB/SmolLM2-360M-Instruct-GGUF/smollm2-360m-instruct-q8_0.gguf

# A terminal gets bfw's live display. Elsewhere it would print a line for each run.
measure() {
    if [[ -t 2 ]]; then "$build/bfw" "$@"; else "$build/bfw" --quiet "$@"; fi
}

run_demo() (
    say "demo: which placement of weights is fastest, on a small engine made for this demo?"
    cd "$results"
    [[ -f demo-model/ref_glm.json ]] || quietly "$build/bfw-demo-engine" --make-model demo-model
    measure -c "$ROOT/examples/glm-ab.cfg" \
        --set "engine=$build/bfw-demo-engine" --set model=demo-model
)

# fetch_model: has bfw fetch the model, by measuring one token. Prints the reason if
# the model cannot be had. Any other fault is left for the comparison to meet and report.
fetch_model() {
    local trial=$results/trial
    rm -rf "$trial"
    mkdir "$trial"
    "$build/bfw" -q --print-config llama-bench -m "$MODEL" -p 0 -n 1 -r 1 >"$trial/one-token.cfg"
    "$build/bfw" -c "$trial/one-token.cfg" \
        --store "$trial/bfw.sqlite" -r json >"$trial/report.json" 2>/dev/null ||
        [[ ! -s $trial/report.json ]] || python3 - "$trial/report.json" <<'PYTHON'
import json, sys

with open(sys.argv[1], encoding="utf-8") as report:
    case = json.load(report)["cases"][0]
reason, file = case["reason"] or "", case["params"]["model"].split("/")[-1]
if not case["runs"] and file in reason:
    print(" ".join(reason.split()))
PYTHON
    rm -rf "$trial"
}

run_llama() {
    local reason='' demo=() model=(-m "$MODEL") flags=(-fa 'off,on' -p 128 -n 32 -r 1)
    [[ $* != *model=* ]] || model=() # a line may not name a model that --set gives
    if ! command -v llama-bench >/dev/null; then
        if ! setup_llama 9222; then
            say "leaving out llama.cpp: that needs llama-bench on the PATH, or a conda client"
            return
        fi
        PATH=$PATH:$TOOLS/llama-9222/bin
    fi
    local line=(llama-bench "${model[@]}" "${flags[@]}")
    say "does flash attention help $(command -v llama-bench)? One line asks: bfw ${line[*]}"
    if [[ $* != *model* ]]; then # a model, or a models_dir, that was asked for is never replaced
        say "fetching its model of 0.4 GB, unless that is cached"
        reason=$(fetch_model)
    fi
    if [[ -n $reason ]]; then
        say "using a demo model with random weights, whose speeds say nothing of real ones: $reason"
        python3 "$ROOT/tests/make_tiny_gguf.py" "$results/demo.gguf" --layers 8
        demo=(--set name=llama-demo)
        line=(llama-bench -m "$results/demo.gguf" "${flags[@]}")
    fi
    measure --store "$results/bfw.sqlite" --set measure.budget=50s "${demo[@]}" "$@" "${line[@]}"
}

setup_packages build demo
build_tree "$build"
mkdir -p "$results"
results=$(realpath "$results")
run_demo
run_llama "$@"
say "see the results again: $build/bfw report --store $results/bfw.sqlite"
