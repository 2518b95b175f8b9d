#!/usr/bin/env bats
# What bfw says and advises must be true, and must work when it is followed.
# shellcheck disable=SC2016,SC2154
load common
load scripted
load llama-rows

# Figures that differ by under 1%, but scatter too much to be called the same within 0.3%.
scattered_engine() { engine 'echo "speed 100.$((n * n * 7 % 10))00"'; }

@test "numbers are named with their axis" {
    steady_engine
    versus '2, 64' 'measure = { seed = 3; };'
    measure
    holds "$output" '.conclusions[0] | startswith("v=64 is faster than v=2 (")'
    holds "$output" '.comparisons[0] | .variant == "64" and .baseline == "2"'
}

@test "a gate that has passed asks for nothing, and the advice without it adds rounds" {
    scattered_engine
    versus '1, 2' 'measure = { seed = 3; };'
    measure --gate 20 --set compare.margin=0.3%
    holds "$output" '.gate == "pass" and .comparisons[0].advice == null'
    advice=$(bfw report -r json | jq -r '.comparisons[0].advice')
    contains "$advice" '--set measure.rounds='
    advised=${advice##*--set measure.rounds=}
    measure --gate 20 --set compare.margin=0.3% --set "measure.rounds=$advised"
    holds "$output" ".comparisons[0].rounds == $advised"
}

@test "a precision that was not reached gets a note" {
    scattered_engine
    for settings in 'vars = { v = 1; };' 'matrix = { v = [1, 2]; }; compare = { axis = "v"; };'; do
        config "$settings measure = { precision = \"0.001%\"; max_rounds = 8; seed = 3; };"
        measure
        holds "$output" '.notes | any(contains("precision of 0.001%"))'
        measure --set measure.precision=20%
        holds "$output" '.notes | any(contains("precision")) | not'
    done
}

@test "only stored results are said to leave nothing to run" {
    config 'vars = { v = 1; };'
    run -1 bfw -c t.cfg
    lacks "$output" 'nothing to run'
    steady_engine
    bfw -c t.cfg
    run -0 bfw -c t.cfg
    contains "$output" 'nothing to run'
}

@test "an example that was written here and edited is the one that runs" {
    bfw init command-ab
    sed -i '/^name/d' command-ab.cfg
    echo 'name = "edited";' >>command-ab.cfg
    run -0 --separate-stderr bfw plan --check -c command-ab
    holds "$output" '.name == "edited"'
    contains "$stderr" 'reading command-ab.cfg'
}

@test "a file of rows is not emptied by a run that measured nothing" {
    config 'vars = { v = 1; };'
    echo '[{"avg_ts": 1}]' >rows.json
    run -1 bfw -c t.cfg -r json,layout=rows,path=rows.json -r json,layout=rows,path=new.json
    contains "$output" 'rows.json is left as it was'
    [[ $(<rows.json) == '[{"avg_ts": 1}]' && $(<new.json) == '[]' ]]
}

@test "a shortened log says how much of it is left out" {
    engine 'seq 100000 199999; echo "speed 1"'
    config 'vars = { v = 1; };'
    measure
    printed=$(./engine | wc -c) kept=65536
    run -0 bfw log
    contains "$output" "[$((printed - kept)) bytes left out]"
}

@test "skipped cases are not named as more than they are" {
    steady_engine
    config 'matrix = { v = [1, 2]; args = ["a", "b"]; };
        skip = ( { v = 1; reason = "no"; }, { args = "a"; reason = "no"; } );'
    run -0 bfw -c t.cfg
    contains "$output" 'v=1, 2; args=a, b (not every combination)'
}

@test "compare --name chooses its sides among the results of that name" {
    { row aaaa111 50 && row bbbb222 60; } | bfw import -
    steady_engine
    versus '100, 120' 'measure = { rounds = 3; };'
    measure
    compare --name t
    holds "$output" '.comparisons[0] | .baseline == "100" and .variant == "120"'
}

@test "of two files with a commit each, the first is the baseline" {
    row aaaa111 50 '{"test_time": "2026-02-01T00:00:00Z"}' >old.jsonl
    row bbbb222-dirty 60 >new.jsonl
    compare old.jsonl new.jsonl
    holds "$output" '.comparisons[0] | .baseline == "aaaa111" and .speedup > 1.19'
    holds "$output" '.notes | any(endswith("--set ref=aaaa111,."))'
    contains "$stderr" 'comparing by build_commit'
}

@test "the list of a runner's metrics says which have no unit" {
    run -0 bfw plugins custom-engine
    contains "$output" 'expert calls served from VRAM (no unit)'
}
