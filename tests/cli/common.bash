# Loaded by every suite. Each test gets an empty directory and cache, and bfw on its PATH.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BFW_BUILD=${BFW_BUILD:-$ROOT/build}
TOOLS=${BFW_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/bfw-tests}
export ROOT BFW_BUILD TOOLS DATA=$ROOT/tests/data PATH=$BFW_BUILD:$PATH

common_setup() {
    export BFW_CACHE=$BATS_TEST_TMPDIR/cache
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

setup() { common_setup; }

# missing WHAT: a real part is not here. That skips the test for a user, and fails it in CI.
missing() {
    if [[ -n ${CI:-} ]]; then
        echo "CI needs $1" >&2
        return 1
    fi
    skip "needs $1"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected: %s\nin: %s\n' "$2" "$1" >&2
    return 1
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] && return
    printf 'did not expect: %s\nin: %s\n' "$2" "$1" >&2
    return 1
}

# holds JSON JQ_CONDITION
holds() {
    [[ -n $1 ]] && jq -e "$2" <<<"$1" >/dev/null && return # jq 1.6 passes an empty input
    printf 'does not hold: %s\nin: %.4000s\n' "$2" "$1" >&2
    return 1
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
    local try
    for ((try = 0; try < 600; try++)); do
        "$@" && return
        sleep 0.05
    done
    echo "never succeeded: $*" >&2
    return 1
}

# lines_in FILE
lines_in() { wc -l <"$1"; }

# on_one_cpu COMMAND...: runs it on the last processor that this test may use.
on_one_cpu() { taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$@"; }

# sanitized: whether bfw was built with the sanitizers, which need unlimited address space.
sanitized() { grep -qx 'BFW_SANITIZE:BOOL=ON' "$BFW_BUILD/CMakeCache.txt"; }
