#!/usr/bin/env bats
# bfw tune above 16 cases, where a model chooses what to run.
# shellcheck disable=SC2016,SC2154
load common
load scripted

# 300 cases. Layers help until memory ends at 8, threads peak at 6, and `idle` does nothing.
setup() {
    common_setup
    engine '(($1 > 7)) && { echo no memory; exit 1; }
            echo "speed $(((100 + 20 * $1) * (100 - 2 * ($2 - 6) ** 2))).000"'
    grid 'search_runs = 40;'
}

# grid MEASURE [PARAMS]
grid() {
    config "matrix = { layers = [0, 9, 1, 8, 2, 7, 3, 6, 4, 5]; threads = [$(seq -s, 10)]; idle = [\"a\", \"b\", \"c\"]; };
            measure = { seed = 1; $1 };" "oom = \"no memory\"; ${2:-}"
    sed -i 's/${v}/${layers} ${threads} ${idle}/' t.cfg
}

@test "the best of 300 cases is found at the edge of memory, in few runs" {
    search tune
    [[ $status == 0 ]]
    holds "$output" '.best[0] | .method == "model" and .axes.layers == 7 and .axes.threads == 6'
    holds "$output" '(.cases | length) <= 40 and all(.cases[]; .status | IN("ok", "oom"))'
    holds "$output" 'any(.comparisons[]; .baseline == "layers=0 threads=1 idle=a" and .verdict == "faster")'
    (($(calls) <= 40 + 1 + 18))
}

@test "the report says which axes mattered, and by how much" {
    search tune
    holds "$output" '[.best[0].effects[] | [.axis, .mattered]] == [["layers", true], ["threads", true], ["idle", false]]'
    holds "$output" '.best[0].effects[0] | .worst == 0 and (.speedup / 2.4 - 1 | fabs) < 0.1'
    contains "$(bfw report)" 'idle made little difference'
}

@test "single runs are kept apart from the finalists" {
    search tune
    text=$(bfw report)
    contains "$text" 'The finalists: medians of their fresh runs'
    contains "$text" 'single runs, not compared'
    holds "$output" '.best[0] | .finalists[0].case == .case and .finalists[0].series[0].medians.speed == 24000'
}

@test "a finished search resumes with nothing to run" {
    search tune
    first=$output
    rm calls
    search tune
    [[ $status == 0 && $(calls) == 0 && $output == "$first" ]]
}

@test "a killed search goes on, and repeats only the run that was lost" {
    sed -i '3a ((n == 20)) && { kill -KILL "$(cat pid)"; sleep 60; }' engine
    run -137 sh -c 'echo $$ >pid; exec bfw tune -c t.cfg'
    contains "$(bfw report)" 'The search is unfinished; so far'
    search tune
    holds "$output" '([.cases[].runs[]] | length) == 40 and .best[0].axes.layers == 7'
    [[ $(sqlite3 bfw.sqlite 'SELECT count(*) FROM runs') == $(($(calls) - 1)) ]]
}

@test "a changed engine starts a new search, and none of the old figures show" {
    grid 'search_runs = 12;'
    search tune
    engine 'echo "speed $((50 - $1)).000"'
    search tune
    holds "$output" '([.cases[].runs[]] | length) == 12 and all(.cases[].series[].metrics.speed.max; . <= 50)'
}

@test "each input file is warmed once" {
    echo 1 >a; echo 22 >b; echo 333 >c
    grid 'search_runs = 20;' 'inputs = ["${idle}"];'
    search tune
    [[ $(sqlite3 bfw.sqlite "SELECT count(*) FROM runs WHERE role = 'warmup' AND status = 'ok'") == 3 ]]
}

@test "a budget ends the search, and a larger one lets it go on" {
    sed -i '3a [[ -e quick ]] || sleep 0.2' engine
    grid 'search_runs = 12; budget = "1s";'
    search tune
    (($(calls) <= 5))
    holds "$output" '.best[0].out_of_time'
    touch quick
    search tune --set measure.budget=1h
    holds "$output" '(.best[0].out_of_time | not) and ([.cases[].runs[]] | length) == 12'
}

@test "skipped cases are never proposed, and a second group is searched too" {
    config "matrix = ( { v = [$(seq -s, 100 120)]; }, { v = [90, 95]; args = [\"2\"]; } );
            skip = ( { v = [119, 120]; } ); measure = { seed = 1; };"
    engine 'echo "speed $(($1 * ${2:-1})).000"'
    search tune
    holds "$output" '.best[0].axes == {v: 95, args: "2"}'
    run ! grep -qE '^(119|120)' calls
}

@test "--race runs every case" {
    steady_engine
    config "matrix = { v = [$(seq -s, 101 120)]; };"
    search tune --race
    holds "$output" '.best[0] | .method == "race" and .axes.v == 120 and (.race[0].entries | length) == 20'
}

@test "--fresh starts again" {
    grid 'search_runs = 12;'
    search tune
    rm calls
    search tune --fresh
    holds "$output" '([.cases[].runs[]] | length) == 12'
    (($(calls) > 12))
}

@test "the other cases' figure is called a mean where it is that of several tests" {
    engine 'echo "short speed $((100 + $1 + $2)).000"; echo "long speed $((10 + $1)).000"'
    sed -i 's/pattern = "/&(?<test>\\w+) /' t.cfg
    run -0 bfw tune -c t.cfg
    contains "$output" 'single runs, not compared; geometric means of the tests that decide'
}
