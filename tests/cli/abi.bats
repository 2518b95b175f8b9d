#!/usr/bin/env bats
# The ABI of each release is frozen: in the header, by static assertions, and in the host, by plugins
# of that time. Those of 1.1 are beside.c and fickle.c, which other suites run.
load common

setup() {
    common_setup
    FROZEN=$DATA/v1.1/include/bfw/plugin.h
    ASSERTIONS=$ROOT/tests/plugins/abi-1.1.c
    export BFW_PLUGIN_PATH=$BFW_BUILD/test-plugins/frozen
    cat >frozen.cfg <<'CFG'
runner = "frozen";
matrix = { speed = [10, 20]; };
compare = { axis = "speed"; };
measure = { rounds = 2; };
CFG
}

# edited SED_SCRIPT: compiles the assertions against a header that is changed so.
edited() {
    mkdir -p bfw
    sed -E "$1" "$FROZEN" >bfw/plugin.h
    cc -fsyntax-only -I. "$ASSERTIONS"
}

@test "today's header keeps every offset, type and constant of 1.0 and 1.1" {
    cc -fsyntax-only -Werror -I"$ROOT/include" "$ASSERTIONS"
}

@test "the assertions catch each kind of break, and allow growth" {
    run -1 edited 's/BFW_OOM = 4/BFW_OOM = 9/'
    contains "$output" 'BFW_OOM has changed'
    run -1 edited 's/uint32_t type, flags;/uint32_t flags, type;/'
    contains "$output" 'has moved'
    run -1 edited 's/double timeout_s;/int64_t timeout_s;/'
    contains "$output" 'is retyped'
    run -1 edited 's/\(\*new_integer\)\(int64_t\)/(*new_integer)(int32_t)/'
    contains "$output" 'is retyped'
    run -1 edited 's|"bfw.probe/1"|"bfw.probe/2"|'
    contains "$output" 'BFW_EXT_PROBE has changed'
    run -1 edited 's/double cpu_s, max_rss_bytes;/double max_rss_bytes, cpu_s;/'
    contains "$output" 'bfw_watch.cpu_s has moved'
    run -0 edited 's/^\} bfw_record;/double later; } bfw_record;/'
}

@test "the assertions leave no constant and no byte of a struct out" {
    cat "$ROOT"/tests/plugins/abi-*.c >all
    while read -r constant; do
        grep -qE "^(CONSTANT|EXTENSION)\($constant," all
    done < <(grep -oP 'BFW_\w+(?= = | ")' "$FROZEN")
    {
        echo '#include <bfw/plugin.h>'
        while read -r struct; do
            echo "_Static_assert(sizeof($struct) == 0"
            sed -nE "s/^FIELD\($struct, (\w+),.*/+ sizeof((($struct *)0)->\1)/p" all
            echo ", \"$struct\");"
        done < <(grep -oP 'struct \K\w+(?= \{)' "$FROZEN")
    } >whole.c
    contains "$(<whole.c)" '((bfw_host *)0)->exec'
    cc -fsyntax-only -I"$DATA/v1.1/include" whole.c
}

@test "the frozen plugin makes every host call" {
    while read -r call; do
        grep -q "host->$call\b" "$ROOT/tests/plugins/frozen.c" || { echo "not made: $call" && false; }
    done < <(grep -oP '^FIELD\(bfw_host, \K(?!size,)\w+' "$ROOT/tests/plugins/abi-1.0.c")
}

@test "a runner built against the 1.0 header measures" {
    run -0 --separate-stderr bfw -c frozen.cfg -r json
    holds "$output" '.comparisons[0] | .metric == "declared" and (.speedup - 2 | fabs) < 1e-9'
    holds "$output" '.cases[0] | .command == ["echo", "two words"] and .details.frozen'
    holds "$output" '.cases[1].series[0] | .labels.test == "tg" and .metrics.speed.values == [20, 20]'
    holds "$output" '.cases[1].series[0].metrics.speed.within.samples == [19, 21]'
    contains "$output" 'a frozen warning'
    run -0 bfw cache
    contains "$output" frozen-thing
    sed -i 's/20/-1/' frozen.cfg
    run -2 bfw -c frozen.cfg
    contains "$output" frozen.cfg:2:
    contains "$output" 'a speed is positive'
}

@test "a reporter built against the 1.0 header reports" {
    run -0 --separate-stderr bfw -c frozen.cfg -r frozen -r frozen,path=added.txt
    [[ $output == bfw-report/1 ]]
    bfw report -r frozen,path=added.txt
    [[ $(<added.txt) == $'bfw-report/1\nbfw-report/1' ]]
}

@test "an importer built against the 1.0 header imports" {
    echo 'frozen rows' >rows.txt
    run -0 --separate-stderr bfw compare -i rows.txt -b old -c new -r json
    holds "$output" '[.cases[].series[0].metrics.speed.median] == [10, 30]'
    holds "$output" '.comparisons[0] | .metric == "speed" and .verdict == "faster"'
}
