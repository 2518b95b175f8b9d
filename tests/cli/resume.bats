#!/usr/bin/env bats
# What is reused, what is stale, and the commands that read the store.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    steady_engine
    versus '100, 120' 'measure = { rounds = 4; warmup = 0; };'
}

measure_with_input() {
    echo one >data
    versus '100, 120' 'measure = { rounds = 4; warmup = 0; };' 'inputs = "data"; pass_env = "KNOB";'
    measure
}

# The setup is the engine with a second argument, the directory that it is to fill.
measure_with_setup() {
    engine '[[ $2 ]] && { echo made >"$2/hot"; exit; }; echo "speed $1.000"'
    versus '100, 120' 'measure = { rounds = 1; warmup = 0; }; setup = ( { args = "${work}"; } );'
    measure
}

@test "the same command again leaves the store untouched" {
    measure
    cp bfw.sqlite before
    again
    cmp before bfw.sqlite
}

@test "comments, order, names, a time limit and the PATH rerun nothing" {
    measure
    versus '120, 100' '# a comment
        name = "other"; measure = { warmup = 0; rounds = 4; timeout = "1h"; };'
    PATH=$PATH:/nowhere again
    [[ $(calls) == 0 ]]
    holds "$output" '.comparisons[0] | .baseline == "120" and .rounds == 4'
}

@test "more rounds, and then a new variant, run only what is missing" {
    measure
    again --set measure.rounds=6
    [[ $(calls) == 4 ]]
    again --set v=100,120,130
    [[ $(calls_with 100) == 4 && $(calls_with 130) == 4 && $(calls) == 8 ]]
    holds "$output" '[.comparisons[].rounds] == [6, 4]'
}

@test "an engine that is only touched is not stale" {
    measure
    touch engine
    holds "$(bfw plan -c t.cfg -r json)" '[.cases[].status] == ["ok", "ok"] and .estimate.runs == 0'
}

@test "a changed variable, parameter, engine or input is stale, and plan says why" {
    measure_with_input
    holds "$(KNOB=1 bfw plan -c t.cfg -r json)" '.cases[0].stale == "environment changed" and .estimate.seconds > 0'
    contains "$(bfw plan -c t.cfg --set args=x)" 'stale: args changed'
    edit engine data
    contains "$(bfw plan -c t.cfg)" 'stale: program, inputs changed'
}

@test "stale results are measured again, unless --keep-stale keeps them with a note" {
    measure_with_input
    edit engine data
    again --keep-stale
    [[ $(calls) == 0 ]]
    holds "$output" 'any(.notes[]; contains("stale"))'
    again
    [[ $(calls) == 8 ]]
    holds "$output" '.comparisons[0].rounds == 4'
}

@test "a script that an interpreter runs counts as the engine" {
    sed -i 's|"./engine|"bash engine|' t.cfg
    measure
    edit engine
    again
    [[ $(calls) == 8 ]]
}

@test "an engine that is rebuilt in mid-campaign is not pooled" {
    engine '((n == 3)) && echo "# rebuilt" >>engine; echo "speed 1"; exit'
    measure
    holds "$output" '[.cases[].status] == ["invalid", "invalid"] and (.cases[0].reason | contains("changed while"))'
}

@test "--fresh measures again and keeps the old sitting" {
    engine 'echo "speed $(($1 * $(cat factor))).000"'
    echo 1 >factor
    measure
    echo 2 >factor
    again --fresh
    holds "$output" '.cases[0].series[0].metrics.speed.values == [200, 200, 200, 200]'
    first=$(bfw history -r json | jq -r '.sittings[0].id')
    holds "$(bfw report --sitting "${first:0:8}" -r json)" '.cases[0].series[0].metrics.speed.median == 100'
    holds "$(bfw compare --by sitting -r json)" '[.comparisons[] | [(.speedup * 100 | round), .paired]] == [[200, false], [200, false]]'
}

@test "a variant that --fresh left out starts afresh too, and only once" {
    engine 'echo "speed $(($1 * $(cat factor))).000"'
    versus '100, 120, 150' 'measure = { rounds = 4; warmup = 0; };'
    echo 1 >factor
    measure
    echo 2 >factor
    measure --fresh --only v=120
    contains "$(bfw plan -c t.cfg)" '--fresh has begun its group again'
    again
    [[ $status == 0 && $(calls) == 8 ]]
    holds "$output" '.cases[2].series[0].metrics.speed.values == [300, 300, 300, 300]'
    again
    [[ $status == 0 && $(calls) == 0 ]]
}

@test "so does one that an interrupted --fresh did not reach" {
    engine '[[ -e hang && $n == 2 ]] && sleep 60; echo "speed $(($1 * $(cat factor))).000"'
    echo 1 >factor
    measure
    echo 2 >factor
    rm calls && touch hang
    bfw -c t.cfg --fresh >/dev/null 2>&1 3>&- &
    eventually called 2
    kill $! && ! wait $!
    measure
    [[ $status == 0 ]]
    holds "$output" '[.cases[].series[0].metrics.speed.values | unique] == [[200], [240]]'
}

@test "five earlier sittings replace the assumed drift" {
    for _ in {1..7}; do measure --fresh; done
    holds "$(bfw compare --by sitting -r json)" 'any(.notes[]; contains("5 other sittings")) and all(.comparisons[]; .verdict == "same")'
}

@test "a report needs neither the configuration nor the engine" {
    measure
    rm t.cfg engine
    [[ $(bfw report -r json) == "$output" ]]
    holds "$(bfw compare -r json)" '.comparisons[0] | .paired and .variant == "120"'
    [[ $(bfw report - -r json <bfw.sqlite) == "$output" ]]
}

@test "an excluded run leaves the statistics until it is brought back" {
    measure
    id=$(jq -r '.cases[1].runs[0].id' <<<"$output")
    bfw exclude "$id"
    holds "$(bfw report -r json)" ".comparisons[0].rounds == 3 and any(.notes[]; contains(\"$id\"))"
    bfw exclude --undo "$id"
    holds "$(bfw report -r json)" '.comparisons[0].rounds == 4'
    run -2 bfw exclude zzz
}

@test "a setup runs once, and again only if its directory is lost" {
    measure_with_setup
    [[ $(calls) == 3 && $(head -1 calls) == "100 $BFW_CACHE/work/"* ]]
    again --set measure.rounds=2
    [[ $(calls) == 2 ]]
    bfw cache --prune
    again --set measure.rounds=3
    [[ $(calls) == 3 ]]
}

@test "a stale group's setup runs again, and its failure fails every case" {
    measure_with_setup
    engine 'exit 9'
    again
    [[ $status == 1 && $(calls) == 1 ]]
    holds "$output" 'all(.cases[]; .status == "failed" and (.reason | contains("setup failed")))'
}

@test "machines never pool" {
    BFW_HOST=one measure --set measure.rounds=2
    BFW_HOST=two again
    [[ $(calls) == 8 ]]
    holds "$(bfw report -r json)" '[.comparisons[].rounds] == [4, 2] and ([.cases[].host] | unique) == ["one", "two"]'
}

@test "a newer schema is refused by name" {
    measure
    sqlite3 bfw.sqlite 'PRAGMA user_version = 99'
    run -2 bfw report
    contains "$output" 'schema 99 of a newer bfw'
}

@test "another program's database is refused, and left as it was" {
    sqlite3 other.sqlite 'CREATE TABLE t (x)'
    cp other.sqlite before
    run -2 bfw -c t.cfg --store other.sqlite
    cmp before other.sqlite
}

@test "the scripts of wrap, before and setup count too" {
    for script in wrap before setup; do printf '#!/bin/sh\nexec "$@"\n' >$script.sh; done
    chmod +x ./*.sh
    versus '100, 120' 'measure = { rounds = 1; warmup = 0; }; setup = { command = "./setup.sh true"; };' \
        'wrap = "./wrap.sh"; before = "./before.sh true";'
    for script in wrap before setup; do
        measure
        edit $script.sh
        contains "$(bfw plan -c t.cfg)" "stale: $script changed"
    done
}

@test "an input whose path begins like the cache's counts" {
    echo one >"$BFW_CACHE-data"
    versus '100, 120' 'measure = { rounds = 1; warmup = 0; };' "inputs = \"$BFW_CACHE-data\";"
    measure
    edit "$BFW_CACHE-data"
    contains "$(bfw plan -c t.cfg)" 'stale: inputs changed'
}

@test "an axis that only a variant reads can change without the other groups running again" {
    config 'vars = { v = 100; }; matrix = { size = [200, 300]; mode = { plain = {}; sized = { v = "${size}"; }; }; };
            compare = { axis = "mode"; }; measure = { rounds = 2; warmup = 0; };'
    measure
    for size in 200 300; do
        again --set size=$size
        [[ $(calls) == 0 ]]
    done
    again --set size=200,300,400
    [[ $(calls) == 4 ]]
}
