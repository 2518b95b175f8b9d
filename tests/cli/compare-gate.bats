#!/usr/bin/env bats
# The gate of `bfw compare` decides as that of `bfw report` does, on what bfw measured.
# shellcheck disable=SC2016 # The engines' bodies are expanded when they run.
load common
load scripted

# both_say OUTCOME: the gates of `report` and `compare`, on the store.
both_say() {
    local command
    for command in report compare; do
        run --separate-stderr bfw "$command" --gate 5 -r json
        holds "$output" ".gate == \"$1\""
    done
}

@test "a faster variant passes once it has had its rounds" {
    steady_engine
    versus '100, 200'
    measure
    both_say inconclusive
    measure --gate 5
    both_say pass
}

@test "a variant that crashed in its warm-up fails" {
    engine '[[ $1 == 200 && ! -e crashed ]] && touch crashed && exit 1; echo "speed $1.000"'
    versus '100, 200' 'measure = { rounds = 4; warmup = 1; };'
    measure
    both_say fail
}

@test "a series that some of the variant's runs lack fails" {
    engine 'echo "a $1.000"; [[ $1 == 200 && $(grep -c 200 calls) == 2 ]] || echo "b $1.000"'
    versus '100, 200' 'measure = { rounds = 6; warmup = 0; };'
    speed_pattern '(?<test>[ab]) (?<value>.+)'
    measure
    both_say fail
}

@test "a case that has not run leaves the gate undecided, unless --only leaves it out" {
    steady_engine
    config 'matrix = { v = [100, 200]; size = [1, 2]; }; compare = { axis = "v"; }; measure = { rounds = 4; };' \
        'env = { SIZE = "${size}"; };'
    measure --only size=1
    both_say inconclusive
    run -0 bfw compare --gate 5 --only size=1
}

@test "a label that was named and never seen leaves the gate undecided" {
    engine 'echo "a $1.000"'
    config 'matrix = { v = [100, 200]; }; measure = { rounds = 4; };
        compare = { axis = "v"; labels = { test = ["a", "b"]; }; };'
    speed_pattern '(?<test>[ab]) (?<value>.+)'
    measure
    both_say inconclusive
}

@test "older results do not pass for a variant that now only crashes" {
    steady_engine
    versus '100, 200' 'measure = { rounds = 4; };'
    measure
    both_say pass
    engine '[[ $1 == 100 ]] && echo "speed 100.000"'
    measure
    run bfw compare --gate 5
    ((status == 3 || status == 4))
}
