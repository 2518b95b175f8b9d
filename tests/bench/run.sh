#!/usr/bin/env bash
# Builds bfw, measures it beside its peers and prints Markdown tables. See docs/internals/performance.md.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
tools=${BFW_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/bfw-tests}
all=(accuracy advise searches overhead scale aa aa_server turns llama compare cluster serving probes)
export BFW_BUILD=${BFW_BUILD:-$root/build} BFW_TEST_TOOLS=$tools

say() { echo "tests/bench/run.sh: $*" >&2; }

install_peers() {
    local venv=$tools/bench-venv
    cmp -s "$here/requirements.txt" "$venv/requirements.txt" && return
    "$tools/venv/bin/python" -m venv "$venv"
    "$venv/bin/python" -m pip install -q -r "$here/requirements.txt"
    cp "$here/requirements.txt" "$venv/requirements.txt"
}

options=() parts=()
for word; do
    if [[ $word == --quick ]]; then
        options=(--quick)
    elif [[ " ${all[*]} " == *" $word "* ]]; then
        parts+=("$word")
    else
        say "unknown argument '$word'; give --quick or any of: ${all[*]}"
        exit 2
    fi
done
((${#parts[@]})) || parts=("${all[@]}")

if [[ ! -x $tools/venv/bin/python ]]; then
    say "the test tools are not in $tools; run tests/support/setup.sh"
    exit 2
fi
for program in hyperfine time; do
    if ! type -P "$program" >/dev/null; then
        say "$program is not on PATH; install the package of that name"
        exit 2
    fi
done
[[ ! " ${parts[*]} " =~ \ (overhead|serving)\  ]] || install_peers >&2
cmake -S "$root" -B "$BFW_BUILD" -DBFW_TESTS=ON >&2
cmake --build "$BFW_BUILD" --parallel "$(nproc)" >&2

failed=0
for part in "${parts[@]}"; do
    printf '\n## %s\n\n' "$part"
    "$tools/venv/bin/python" "$here/$part.py" "${options[@]}" || failed=1
done
exit "$failed"
