#!/usr/bin/env bats
# What bfw exports, it imports with the same values.
load common
load scripted

# A bundle hides the machine's name.
report() { bfw report -r json "$@" | jq 'del(.machines, .cases[].host)'; }

@test "random rows keep their values through JSON, SQL text, SQLite and a bundle" {
    run -0 "$ROOT/tests/faults/round_trip.py" 60
    [[ $output == '62 rows came through 4 formats' ]]
}

@test "a comparison reads the same from its store, its bundle, and a store made from that" {
    # shellcheck disable=SC2016
    engine 'RANDOM=$n; echo "speed $1.$RANDOM$RANDOM$RANDOM"'
    versus '100, 101, 120' 'measure = { rounds = 6; };'
    bfw -q -c t.cfg --bundle all.tar.gz
    bfw import all.tar.gz --store other.sqlite
    report >first.json
    holds "$(<first.json)" '[.comparisons[].rounds] == [6, 6]'
    report -i all.tar.gz | diff first.json -
    report --store other.sqlite | diff first.json -
}
