#!/usr/bin/env bats
# Rounds, verdicts, statuses and exit codes.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    steady_engine
}

# The calls of each round of three on a line, as in "3 1 2".
orders() { xargs -n 3 <calls; }

# rounds_that JQ_CONDITION: how many rounds meet it, each as a list of numbers.
rounds_that() { orders | jq -Rn "[inputs | split(\" \") | map(tonumber) | select($1)] | length"; }

# Eight cases, of which each ends in a way of its own.
every_ending() {
    engine 'case $1 in
                crash) kill -SEGV $$ ;;
                hang) sleep 60 ;;
                silent) ;;
                oom) echo no memory; exit 1 ;;
                absent) echo no backend; exit 2 ;;
                wrong) echo fallback; echo "speed 9" ;;
                zero) echo "speed 0" ;;
                *) echo "speed 5" ;;
            esac'
    versus '"fine", "crash", "hang", "silent", "oom", "absent", "wrong", "zero"' \
        'measure = { rounds = 3; warmup = 0; timeout = "2s"; };' \
        'oom = "no memory"; unavailable = "no backend"; reject = "fallback";'
}

@test "rounds stop at the first verdict" {
    versus '100, 110, 100, 90' 'measure = { seed = 3; };'
    measure
    contains "$stderr" 'A/A test'
    holds "$output" '[.comparisons[] | [.variant, .verdict]] == [["110", "faster"], ["100 (2)", "same"], ["90", "slower"]]'
    holds "$output" '.comparisons[0] | (.speedup - 1.1 | fabs) < 1e-9 and .rounds < 10 and .paired'
}

@test "a time is better when it is lower" {
    versus '2, 1'
    sed -i 's/higher/lower/' t.cfg
    measure
    holds "$output" '.comparisons[0] | .verdict == "faster" and (.speedup - 2 | fabs) < 1e-9'
}

@test "each round has every variant, in an order that varies, and warm-ups do not count" {
    versus '1, 2, 3' 'measure = { rounds = 6; seed = 7; };'
    measure
    holds "$output" '[.cases[].runs | length] == [6, 6, 6]'
    different_orders=$(orders | sort -u | wc -l)
    ((different_orders > 1))
    [[ $(rounds_that 'sort == [1, 2, 3]') == 7 ]] # with the warm-up
}

@test "a seed fixes the order" {
    versus '1, 2, 3' 'measure = { rounds = 6; seed = 7; };'
    measure
    mv calls first
    measure --fresh
    cmp first calls
}

@test "lead_in opens each round with a discarded run of its first variant" {
    versus '1, 2' 'measure = { rounds = 4; warmup = 0; lead_in = true; };'
    measure
    holds "$output" '[.cases[].runs | length] == [4, 4]'
    [[ $(rounds_that '.[0] == .[1] and .[1] != .[2]') == 4 ]]
}

@test "a machine that slows down makes no difference between equals, and is reported" {
    engine 'echo "speed $((100 - n)).000"'
    versus '1, 2' 'measure = { rounds = 12; seed = 1; };'
    measure
    holds "$output" '.comparisons[0].verdict | . == "same" or . == "inconclusive"'
    holds "$output" 'any(.notes[]; contains("drift"))'
}

@test "a comparison that coarse figures leave inconclusive says so" {
    engine 'echo "speed 0.1$1"'
    versus '0, 1' 'measure = { max_rounds = 8; };'
    measure
    holds "$output" '.comparisons[0] | .verdict == "inconclusive" and .rounds == 8 and (.advice | contains("coarsely"))'
}

@test "a comparison of too few rounds says how many would settle it" {
    versus '100, 110' 'measure = { rounds = 2; };'
    run -0 bfw -q -c t.cfg
    contains "$output" '--set measure.rounds=8'
}

@test "precision goes on past the verdict" {
    engine 'echo "speed $(($1 + n * n % 7)).000"'
    versus '100, 200' 'measure = { seed = 1; };'
    measure
    first=$(jq '.comparisons[0].rounds' <<<"$output")
    measure --set measure.precision=1.5%
    holds "$output" ".comparisons[0].rounds > $first"
}

@test "a budget stops before the verdict, and stays spent" {
    engine 'sleep 0.1; echo "speed 1.0"'
    versus '1, 2' 'measure = { rounds = 1000; budget = "300ms"; warmup = 0; };'
    measure
    holds "$output" '.comparisons[0].rounds <= 2 and (.comparisons[0].advice | test("budget|coarsely"))'
    before=$(calls)
    measure
    [[ $(calls) == "$before" ]]
}

@test "no case stops another, and each takes its own status" {
    every_ending
    measure
    [[ $status == 1 ]]
    holds "$output" '[.cases[].status] == ["ok", "failed", "timeout", "failed", "oom", "skipped", "invalid", "failed"]'
    holds "$output" '[.cases[].runs | length] == [3, 2, 1, 2, 1, 1, 1, 2] and .comparisons == []'
    holds "$output" '.cases[6].series == [] and (.cases[1].reason | contains("signal 11"))'
}

@test "a failed case is tried again, one out of memory on --retry, and a timeout under a longer limit" {
    every_ending
    measure
    again
    [[ $(sort -u calls | xargs) == 'absent crash silent wrong zero' ]]
    again --retry --only v=oom
    [[ $status == 0 && $(<calls) == oom ]]
    again --only v=hang --set measure.timeout=2.1s
    [[ $(<calls) == hang ]]
}

@test "a failed run costs its round, never looks fast, and fails a gate" {
    engine 'round=$(grep -cx "$1" calls)
            (($1 == 2 && (round == 2 || round == 4))) && exit 1
            echo "speed 10.000"'
    versus '1, 2' 'measure = { rounds = 5; warmup = 0; };'
    measure
    [[ $status == 0 ]]
    holds "$output" '.cases[1] | .status == "ok" and .failed_runs == 2 and .series[0].metrics.speed.values == [10, 10, 10]'
    holds "$output" '.comparisons[0].rounds == 3'
    measure --gate 2
    [[ $status == 3 ]]
    run -0 bfw log
    contains "$output" './engine 2'
}

@test "verify = false turns invalid into a warning" {
    config 'vars = { v = 5; };' 'expect = "never printed"; verify = false;'
    measure
    holds "$output" '.cases[0] | .status == "ok" and any(.runs[0].warnings[]; contains("never printed"))'
}

@test "a gate passes, fails or cannot decide" {
    versus '100, 101'
    run -0 bfw -c t.cfg --gate 5%
    run -3 bfw -c t.cfg --gate 5 --set v=100,90
    run -4 bfw -c t.cfg --gate 5 --set v=200,201 --set measure.max_rounds=2
}

@test "a skipped variant fails a gate that it passed before" {
    versus '100, 101'
    run -0 bfw -c t.cfg --gate 5
    versus '100, 101' 'skip = { v = 101; };'
    run -3 bfw -c t.cfg --gate 5
}

@test "a gate over several groups goes on until all rows have passed" {
    config 'matrix = { args = ["a", "b", "c", "d", "e", "f"]; v = [100, 101]; }; compare = { axis = "v"; };'
    measure --gate 2
    [[ $status == 0 ]]
    holds "$output" '.gate == "pass" and (.comparisons | length) == 6'
}

@test "compare.labels chooses the series that decide" {
    engine 'echo "a $1.000"; echo "b 0.1"'
    config 'matrix = { v = [100, 120]; }; compare = { axis = "v"; labels = { test = "a"; }; };'
    speed_pattern '(?<test>[ab]) (?<value>.+)'
    measure
    holds "$output" '[.comparisons[] | [.labels.test, .verdict, .rounds < 12]] == [["a", "faster", true], ["b", "inconclusive", true]]'
    run -0 bfw -c t.cfg --gate 5
    run -0 bfw compare --gate 5
}

@test "nothing measured at all is exit code 1" {
    versus '1, 2' 'skip = { v = [1, 2]; };'
    run -1 bfw -c t.cfg
}

@test "an engine inherits only what is asked for, and secrets are never stored" {
    engine 'env >seen; echo "token is $MY_TOKEN $OWN_KEY"; echo "speed 1"'
    config 'vars = { v = 1; };' 'pass_env = ["MY_*"]; env = { HOME = false; OWN_KEY = "hunter2hunter2"; };'
    STRAY=1 MY_TOKEN=sesame-street MY_FLAG=on LC_ALL=C.UTF-8 bfw -q -c t.cfg -r json >report
    [[ $(grep -E '^(STRAY|MY_|HOME|LC_)' seen | sort | xargs) == 'LC_NUMERIC=C MY_FLAG=on MY_TOKEN=sesame-street' ]]
    run ! grep -aE 'sesame-street|hunter2' bfw.sqlite report
    contains "$(bfw log)" 'MY_FLAG=on'
}

@test "commas part the patterns of pass_env" {
    engine 'env >seen; echo "speed 1"'
    config 'vars = { v = 1; };'
    KNOB_A=1 KNOB_B=2 KNOB_C=3 bfw -q -c t.cfg --set 'pass_env=KNOB_A,*_B'
    [[ $(grep ^KNOB_ seen | sort | xargs) == 'KNOB_A=1 KNOB_B=2' ]]
}

@test "cwd, wrap and before apply to each run" {
    mkdir inside
    config 'vars = { v = 1; }; measure = { rounds = 2; };' 'cwd = "inside"; wrap = "env WRAPPED=7"; before = "sh -c '\''echo before >>calls'\''";'
    engine 'echo "speed $WRAPPED"'
    measure
    holds "$output" '.cases[0].series[0].metrics.speed.values == [7, 7]'
    [[ $(xargs <inside/calls) == 'before 1 before 1' ]]
}

@test "a variant that leaves a test out passes no gate and wins no race" {
    engine 'echo "pp 100.000"; [[ $1 == 1 ]] && echo "tg 50.000"; true'
    versus '1, 2'
    speed_pattern '(?<test>pp|tg) (?<value>.+)'
    for aim in compare.margin=2% compare.labels.test=tg; do
        run -3 bfw -c t.cfg --gate 5 --set $aim
        holds "$(bfw tune -q -c t.cfg -r json --set $aim)" '.best[0].axes.v == 1 and any(.notes[]; contains("same tests"))'
    done
}

@test "two tests of one run are not compared as paired" {
    engine 'echo "pp 100.000"; echo "tg 50.000"'
    versus '1, 2'
    speed_pattern '(?<test>pp|tg) (?<value>.+)'
    measure
    holds "$(bfw compare --by test --only v=1 -r json)" '.comparisons[0].paired == false'
}
