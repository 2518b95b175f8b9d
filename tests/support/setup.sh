#!/usr/bin/env bash
# Installs what the tests need: system packages, a Python environment and real llama.cpp builds.
set -euo pipefail
# shellcheck source=core/packaging/setup.bash
source "$(dirname "$0")/../../core/packaging/setup.bash"

setup_python() {
    local wanted=$ROOT/tests/support/requirements.txt venv=$TOOLS/venv python=python3
    cmp -s "$wanted" "$venv/requirements.txt" && "$venv/bin/python" -c '' && return
    say "installing Python packages into $venv"
    # The distribution's Python is the one that python3-venv belongs to.
    [[ ! -x /usr/bin/python3 ]] || python=/usr/bin/python3
    "$python" -m venv "$venv"
    "$venv/bin/python" -m pip install -q -r "$wanted"
    cp "$wanted" "$venv/requirements.txt"
}

setup_packages build test real
setup_python
for build in 5649 7423 9222; do
    setup_llama "$build" || say "no llama.cpp $build: micromamba, mamba or conda could install it"
done
