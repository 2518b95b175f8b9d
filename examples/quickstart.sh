#!/usr/bin/env bash
# Installs what is needed, builds bfw, and runs a first comparison on the bundled demo engine.
# Then, if llama.cpp is at hand, a one-minute comparison on a small model, which it downloads.
# Arguments go to that second one: --set model=FILE.gguf uses a model of your own.
#   BFW_BUILD  the build directory, where the results go too; default: build/
set -euo pipefail
# shellcheck source=core/packaging/setup.bash
source "$(dirname "$0")/../core/packaging/setup.bash"
build=$(realpath -m "${BFW_BUILD:-$ROOT/build}")
results=${BFW_QUICKSTART_DIR:-$build/quickstart}

run_demo() (
    say "demo: which placement of weights is fastest, on a small engine made for this demo?"
    cd "$results"
    [[ -f demo-model/ref_glm.json ]] || "$build/bfw-demo-engine" --make-model demo-model >&2
    "$build/bfw" -c "$ROOT/examples/glm-ab.cfg" \
        --set "engine=$build/bfw-demo-engine" --set model=demo-model
)

run_llama() {
    if ! command -v llama-bench >/dev/null; then
        if ! setup_llama 9222; then
            say "leaving out llama-quick.cfg: it needs llama-bench on the PATH, or a conda client"
            return
        fi
        PATH=$PATH:$TOOLS/llama-9222/bin
    fi
    say "llama-quick.cfg, with $(command -v llama-bench)"
    "$build/bfw" -c "$ROOT/examples/llama-quick.cfg" --store "$results/bfw.sqlite" "$@"
}

setup_packages build
build_tree "$build"
mkdir -p "$results"
run_demo
run_llama "$@"
say "see the results again: $build/bfw report --store $results/bfw.sqlite"
