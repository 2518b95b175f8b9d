#!/usr/bin/env bash
# Lints all code, or the given files. clang-tidy needs a configured build: BFW_BUILD or build/.
set -uo pipefail
# shellcheck source=core/packaging/setup.bash
source "$(dirname "$0")/../../core/packaging/setup.bash"
build=$(realpath -m "${BFW_BUILD:-$ROOT/build}")
paths=("$@")
((${#paths[@]})) || paths=("$ROOT")
mapfile -t paths < <(realpath "${paths[@]}")
cd "$ROOT" || exit
status=0

# files REGEX: the project's files whose paths match. Recorded and frozen data is not code.
files() {
    git ls-files --cached --others --exclude-standard -- "${paths[@]}" |
        grep -E "$1" | grep -vE '^tests/data/.*\.[ch]$'
}

# compiled: those of the files on standard input that the build compiles.
compiled() {
    grep -Fxf <(jq -r --arg root "$ROOT/" '.[].file | ltrimstr($root)' "$build/compile_commands.json")
}

# check BATCH COMMAND...: runs it on the files on standard input, BATCH at a time.
check() {
    say "${2##*/}"
    xargs -r -d '\n' -P "$(nproc)" -n "$@" 2>&1 | sed -E '/^[0-9]+ warnings? generated\.$/d'
}

check 100 clang-format --dry-run --Werror < <(files '\.(c|h|cpp)$') || status=1
check 8 shellcheck < <(files '\.(sh|bash|bats)$|^\.ci/run$') || status=1
check 999 "$TOOLS/venv/bin/ruff" check --quiet < <(files '\.py$') || status=1
check 999 "$TOOLS/venv/bin/mypy" --strict --cache-dir "$build/mypy" --no-error-summary \
    < <(files '^(core|plugins|examples|tests/support)/.*\.py$') || status=1
[[ -f $build/compile_commands.json ]] || die "nothing is built in $build; run tests/run.sh first"
check 4 clang-tidy --quiet -p "$build" < <(files '\.(c|cpp)$' | compiled) || status=1
exit "$status"
