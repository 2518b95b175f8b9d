#!/usr/bin/env bats
# A gate passes only on evidence about everything that it was asked to watch.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    steady_engine
    versus '100, 120' 'measure = { seed = 1; };'
}

# two_tests BODY: an engine with the series pp and tg, which runs BODY between them.
two_tests() {
    engine "echo \"pp speed \$1.000\"; $1; echo \"tg speed \$1.000\""
    speed_pattern '(?<test>pp|tg) speed (?<value>[0-9.]+)'
}

# all_give CODE [ARGUMENTS]: run, report and compare end alike under a gate.
all_give() {
    run "-$1" bfw -c t.cfg --gate 3 "${@:2}"
    run "-$1" bfw report --gate 3
    run "-$1" bfw compare --gate 3
}

@test "a clear gain passes at round 8" {
    all_give 0
    [[ $(calls) == 16 ]]
}

@test "a clear loss fails before that" {
    all_give 3 --set v=120,100
    (($(calls) < 16))
}

@test "max_rounds may end it sooner" {
    all_give 0 --set measure.max_rounds=5
    [[ $(calls) == 10 ]]
}

@test "rounds that stopped at a verdict without a gate are too few, until run adds the rest" {
    measure
    run -4 bfw report --gate 3
    contains "$output" 'would not show in so few rounds'
    run -4 bfw compare --gate 3
    all_give 0
    [[ $(calls) == 16 ]]
}

@test "a loss in every fifth run is not passed" {
    engine 'speed=$1; (($1 == 120 && $(grep -c 120 calls) % 5 == 0)) && speed=50; echo "speed $speed.000"'
    all_give 4 --set measure.max_rounds=8
}

@test "rounds that the budget ended pass on their interval" {
    engine '((n == 12)) && sleep 6; echo "speed $1.000"'
    all_give 0 --set measure.budget=6s
    [[ $(calls) == 12 ]]
}

@test "a variant that crashes once fails" {
    engine '(($1 == 120 && $(grep -c 120 calls) == 6)) && exit 1; echo "speed $1.000"'
    all_give 3
}

@test "a variant that crashes in its warm-up fails, and the report shows why" {
    engine '(($1 == 120 && $(grep -c 120 calls) == 1)) && { echo "error: cold" >&2; exit 1; }; echo "speed $1.000"'
    all_give 3 --set measure.warmup=1
    contains "$(bfw report)" 'a warm-up failed: engine exited with code 1: error: cold'
}

@test "a baseline that crashes once leaves it undecided" {
    engine '(($1 == 100 && $(grep -c 100 calls) == 2)) && exit 1; echo "speed $1.000"'
    all_give 4
}

@test "a series that some of the variant's runs lack fails" {
    two_tests '(($1 == 120 && $(grep -c 120 calls) == 2)) && exit 0'
    all_give 3
}

@test "a label that is named but never seen leaves it undecided" {
    two_tests :
    sed -i 's/axis = "v";/& labels = { test = ["tg", "tg128"]; };/' t.cfg
    all_give 4
    contains "$output" 'test=tg128 of compare.labels is in no comparison'
}

@test "a variant that has not run yet leaves it undecided" {
    versus '100, 120, 50'
    run -0 bfw -c t.cfg --gate 3 --only v=120
    run -4 bfw report --gate 3
    contains "$output" 'v=50 has runs to come'
}

@test "a fixed number of rounds passes only once all have run" {
    engine '((n == 17)) && kill -TERM "$(<bfw.pid)" && sleep 600; echo "speed $1.000"'
    run -143 sh -c 'echo $$ >bfw.pid; exec bfw -c t.cfg --set measure.rounds=10'
    run -4 bfw report --gate 3
    run -4 bfw compare --gate 3
    all_give 0 --set measure.rounds=10
}

@test "a run that timed out in an earlier sitting still fails it, and shows" {
    engine '(($1 == 120 && $(grep -c 120 calls) == 2)) && sleep 600; echo "speed $1.000"'
    run -3 bfw -c t.cfg --gate 3 --set measure.timeout=2s
    run -3 bfw -c t.cfg --gate 3 --set measure.timeout=2s --retry
    contains "$output" 'an earlier run ended as timeout'
}

@test "a tune is no evidence" {
    bfw tune -c t.cfg
    run -4 bfw report --gate 3
}

@test "a metric that the stored runs lack is named" {
    measure --gate 3
    run -4 bfw -c t.cfg --gate 3 --set compare.metric=tok_j
    contains "$output" 'the stored runs have no figure of tok_j'
}

@test "stored runs whose figure is 0 are not dropped to pass a gate" {
    engine 'echo "speed 100.000 served $(($1 == 120 && n % 3 == 0 ? 0 : 50)).000"'
    sed -i 's/metrics = ( .* }/&, { name = "served"; pattern = "served (\\S+)"; better = "higher"; }/' t.cfg
    bfw -q -c t.cfg --set measure.rounds=20
    all_give 4 --set compare.metric=served --set measure.max_rounds=20
    contains "$output" 'served is 0 or less in some runs'
    holds "$(bfw report -r json)" '.comparisons[0] | .verdict == "inconclusive" and .ci[0] == null'
}

@test "imported times of 0 leave the interval open on their side" {
    echo '{"results": [{"command": "a", "times": [0, 0, 0, 0, 0.001, 0.001, 0.001, 0.001]},
        {"command": "b", "times": [0.001, 0.001, 0.001, 0.001]},
        {"command": "c", "times": [0.002, 0.002, 0.002, 0.002]}]}' >h.json
    run -4 --separate-stderr bfw compare h.json -b a -c b --gate 15 -r json
    holds "$output" '.comparisons[0] | .speedup == 1 and .ci[0] == null and .verdict == "inconclusive"'
    run -3 bfw compare h.json -b a -c c --gate 15
}

@test "report -c finds runs to come once rounds is raised, unless the metric is exact" {
    steady_engine
    versus '100, 200' 'measure = { rounds = 4; };'
    measure
    run -0 bfw report -c t.cfg --exit-code
    run -0 bfw report -c t.cfg --exit-code --set measure.rounds=3
    run -1 bfw report -c t.cfg --exit-code --set measure.rounds=5
    contains "$output" "not all rounds have run yet"
    measure --set measure.rounds=5
    run -0 bfw report -c t.cfg --exit-code --set measure.rounds=5
    sed -i 's/better = "higher";/& exact = true;/' t.cfg
    measure
    run -0 bfw report -c t.cfg --exit-code
}
