#!/usr/bin/env bats
# bfw tune, and bfw bisect over listed values.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    engine 'case $1 in
                999) echo no memory; exit 1 ;;
                998) exit 1 ;;
                *) echo "speed $(($1 * ${2:-1})).000" ;;
            esac'
}

search() { run --separate-stderr bfw "$1" -c t.cfg -r json "${@:2}"; }

# The faster of two cases fails from the fifth call on, until the file `mended` exists.
fastest_fails_late() {
    engine '[[ $1 == 200 && $n -gt 4 && ! -e mended ]] && exit 1; echo "speed $1.000"'
    config 'matrix = { v = [100, 200]; };' 'env = { HOME = false; A = "x y"; };'
}

@test "tune finds the fastest, and confirms it" {
    config 'matrix = { v = [100, 150, 999, 130, 110, 120]; };' 'oom = "no memory";'
    search tune
    [[ $status == 0 ]]
    holds "$output" '.best[0] | .axes == {v: 150} and (.tied | not) and [.race[].entries | length] == [5, 4, 3, 2, 2]'
    holds "$output" '[.comparisons[] | [.baseline, .verdict]] == [["v=130", "faster"], ["v=100", "faster"]] and .cases[2].status == "oom"'
    contains "$(bfw report)" './engine 150'
}

@test "a finished race resumes with nothing to run" {
    config 'matrix = { v = [100, 150, 999, 130, 110, 120]; };' 'oom = "no memory";'
    search tune
    first=$output
    rm calls
    search tune
    [[ $status == 0 && $(calls) == 0 && $output == "$first" ]]
}

@test "tune says when the best two are tied, and a failing case leaves the race" {
    config 'matrix = { v = [500, 1000, 998, 1001]; };'
    search tune
    holds "$output" '.best[0].tied and .cases[2].status == "failed" and (.cases[2].runs | length) == 1'
}

@test "--over races within each combination of the other axes" {
    config 'matrix = { args = ["1", "2"]; v = [100, 120, 110]; };'
    search tune --over v
    holds "$output" '[.best[].axes] == [{args: "1", v: 120}, {args: "2", v: 120}]'
}

@test "--over refuses an unknown axis, and one with a single value" {
    config 'matrix = { args = ["1", "2"]; v = [100, 120, 110]; };'
    run -2 bfw tune -c t.cfg --over w
    run -2 bfw tune -c t.cfg --over v --set v=1
}

@test "an interrupted race goes on" {
    engine '((n == 6)) && { kill -INT "$(cat pid)"; sleep 60; }; echo "speed $1.000"'
    config 'matrix = { v = [100, 120, 110, 105]; };'
    run -130 sh -c 'echo $$ >pid; exec bfw tune -c t.cfg'
    search tune
    holds "$output" '.best[0].axes.v == 120 and (.cases[0].runs | length) == 1'
}

@test "the runs of a race satisfy no ordinary run" {
    config 'matrix = { v = [100, 120, 110, 105]; };'
    run -0 bfw tune -c t.cfg
    again
    [[ $(calls) == 4 ]]
}

@test "bisect finds a step among integers, of which most cannot be run" {
    engine '(($1 % 4)) && { echo no image; exit 1; }; echo "speed $(($1 < 24 ? 100 : 90)).000"'
    versus '0' '' 'unavailable = "no image";'
    search bisect --range 3..41
    [[ $status == 0 ]]
    holds "$output" '.first_bad[0] | .outcome == "suspects" and [.suspects[].value] == [21, 22, 23, 24] and .values[0].value == 4'
}

@test "bisect says so when the ends do not differ" {
    versus '1000, 500, 1001'
    search bisect
    holds "$output" '.first_bad[0] | .outcome == "no_difference" and .value == null'
    run ! grep -x 500 calls
}

@test "a pick that fails in the confirmation is reported as failed" {
    fastest_fails_late
    search tune
    [[ $status == 1 ]]
    holds "$output" '.best[0].axes.v == 100 and .cases[1].status == "failed"'
    contains "$(bfw report)" "env -u HOME 'A=x y' ./engine 100"
}

@test "--retry races again with a pick that failed" {
    fastest_fails_late
    search tune
    search tune --fresh
    touch mended
    search tune --retry
    holds "$output" '.best[0].axes.v == 200'
}

@test "bisect points out an earlier step" {
    versus '100, 101, 90, 91, 92, 50, 51'
    search bisect
    holds "$output" '.first_bad[0].value == 50 and any(.notes[]; contains("earlier step"))'
}
