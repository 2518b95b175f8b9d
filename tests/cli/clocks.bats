#!/usr/bin/env bats
# Clocks that jump while bfw runs.
# bats file_tags=once
# shellcheck disable=SC2016
load common
load scripted

# measure_while_clock WAY [ARGUMENTS]: the clock moves once the engine has made the file `moved`.
measure_while_clock() {
    run --separate-stderr env CLOCK_MOVE="$1" CLOCK_TRIGGER="$PWD/moved" \
        LD_PRELOAD="$BFW_BUILD/tests/libmoved-clock.so" bfw -c t.cfg -r json "${@:2}"
}

@test "a run that a suspend interrupts fails, and its figure counts nowhere" {
    engine 'if ((n == 2)); then touch moved; echo "speed 1"; else echo "speed 50"; fi'
    config 'vars = { v = 1; }; measure = { rounds = 4; budget = "10m"; timeout = "1m"; };'
    measure_while_clock suspend
    holds "$output" '[.cases[0].runs[].status] == ["ok", "failed", "ok", "ok"]'
    holds "$output" '.cases[0].runs[1].reason | contains("suspended")'
    holds "$output" '.cases[0].series[0].metrics.speed.values == [50, 50, 50]'
}

@test "a clock that is set back changes no time, no order and no resume" {
    engine '((n == 2)) && touch moved; echo "speed $n"'
    config 'vars = { v = 1; }; measure = { rounds = 3; };'
    measure_while_clock back
    holds "$output" '.cases[0].runs | .[2].started < .[0].started and all(.wall_s | 0 < . and . < 60)'
    holds "$output" '.cases[0].series[0].metrics.speed.values == [1, 2, 3]'
    measure_while_clock back
    [[ $(calls) == 3 ]]
    measure_while_clock back --fresh
    holds "$(bfw report -r json)" '.cases[0].series[0].metrics.speed.values == [4, 5, 6]'
}
