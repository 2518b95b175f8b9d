#!/usr/bin/env bats
# bfw tune by a race, and its confirmation.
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

# The faster of two cases fails from the sixth call on, until the file `mended` exists.
fastest_fails_late() {
    engine '[[ $1 == 200 && $n -gt 5 && ! -e mended ]] && exit 1; echo "speed $1.000"'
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

@test "a cold first run of an input does not cost the best case the race" {
    engine 'cold=$(grep -c " $2$" calls); echo "speed $((cold == 1 ? 10 : $1 * $2)).000"'
    echo a >./1
    echo ab >./2
    for budget in '' 'budget = "1h";'; do
        for seed in 1 2 3 4; do
            rm -f calls
            config "matrix = { v = [100, 150]; file = [1, 2]; }; measure = { seed = $seed; $budget };" \
                'args = "${file}"; inputs = ["${file}"];'
            search tune --fresh
            holds "$output" '.best[0].axes == {v: 150, file: 2}'
            holds "$output" '[.best[0].race[0].entries[].value | round] == [300, 200, 150, 100]'
        done
    done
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

@test "the failed runs of a confirmation are counted and named" {
    engine '[[ $1 == 200 && $n -gt 5 ]] && { echo "error: lost the device" >&2; exit 1; }; echo "speed $1.000"'
    config 'matrix = { v = [100, 200]; };'
    search tune
    holds "$output" '.cases[1].failed_runs == 1'
    holds "$output" 'any(.notes[]; startswith("v=200 failed in 1 of its 1 runs") and contains("lost the device"))'
}

@test "a faster case that crashes in the confirmation is not called a tie" {
    engine '[[ $1 == 200 && $(grep -cx 200 calls) == 6 ]] && exit 1; echo "speed $1.$((n * 7 % 10))0"'
    config 'matrix = { v = [100, 200, 50]; };'
    search tune
    holds "$output" '.conclusions[0] | startswith("The best is v=100; v=200 dropped out (failed)")'
    holds "$output" '.best[0].tied == false'
}

@test "a winner that is better in one series is not tied, though another is the same" {
    engine 'echo "decode speed $1.000"; echo "prefill speed 1000.000"'
    config 'matrix = { v = [100, 200]; }; measure = { seed = 1; };'
    sed -i 's/pattern = "/&(?<test>\\w+) /' t.cfg
    search tune
    holds "$output" '.comparisons | map(.verdict == "faster") == [true, false]'
    holds "$output" '.best[0] | .axes.v == 200 and .tied == false'
}

@test "cases of unlike metrics are not raced" {
    config 'matrix = { v = [1]; what = { speed = {}; quality = {
        metrics = ( { name = "ppl"; pattern = "(\d+)"; better = "lower"; } ); }; }; };'
    run -2 bfw tune -c t.cfg
    contains "$output" 'what=speed measures speed (higher is better) but what=quality measures ppl (lower is better)'
    [[ ! -e calls ]]
}

@test "two cases that noise hides get few rounds, and are not called tied" {
    engine 'echo "speed $((1000 + n * 37 % 100)).000"'
    config 'matrix = { v = [1, 2]; }; measure = { seed = 1; };'
    search tune
    holds "$output" '.comparisons[0] | .verdict == "inconclusive" and .rounds <= 5'
    holds "$output" '.best[0].tied and (.conclusions[0] | contains("not told apart from") and (contains("tied") | not))'
    (($(calls) <= 16))
}

@test "the best by a metric that is no speed is better, not faster" {
    engine 'echo "loss $1.000"'
    config 'matrix = { v = [30, 20]; };'
    sed -i 's/speed/loss/g; s/higher/lower/' t.cfg
    search tune
    holds "$output" '.comparisons[0].verdict == "faster"'
    holds "$output" '.conclusions[0] == "The best is v=20; better than v=30 (by a factor of 1.50)."'
}

@test "a budget ends a race within its first round, and a second sitting adds nothing" {
    engine 'sleep 0.2; echo "speed $1.000"'
    config "matrix = { v = [$(seq -s, 101 116)]; }; measure = { budget = \"1s\"; };"
    search tune
    made=$(calls)
    ((made >= 1 && made <= 5))
    holds "$output" '.best[0].out_of_time and (.conclusions[0] | startswith("The best so far is"))'
    search tune
    [[ $(calls) == "$made" ]]
}

@test "a report says when --only kept some of its cases from the newest search" {
    config 'matrix = { v = [100, 300, 200]; };'
    search tune
    run -0 --separate-stderr bfw report -r json
    holds "$output" '.best[0].axes.v == 300 and all(.notes[]; contains("--only") | not)'
    search tune --only v=100,200
    holds "$output" 'all(.notes[]; contains("--only") | not)'
    run -0 --separate-stderr bfw report -r json
    holds "$output" '.best[0].axes.v == 200 and any(.notes[]; contains("search to 2 of these 3 cases"))'
}

@test "a search says which listed value of compare.labels no series has" {
    engine 'echo "pp speed $1.000"; echo "tg speed $((100000 / $1 / $1)).000"'
    config 'matrix = { v = [10, 20]; }; measure = { seed = 1; };
        compare = { axis = "v"; labels = { t = ["pp", "tg128"]; }; };'
    speed_pattern '(?<t>..) speed (?<value>[0-9.]+)'
    local note='no series has the labels t=tg128 of compare.labels, so the search went without them'
    search tune
    [[ $status == 0 ]]
    holds "$output" ".best[0].case == 1 and any(.notes[]; . == \"$note\")"
    search bisect
    [[ $status == 0 ]]
    holds "$output" "any(.notes[]; . == \"$note\")"
    search tune --set 'compare.labels.t=["pp", "tg"]'
    holds "$output" '.best[0].case == 0 and all(.notes[]; contains("compare.labels") | not)'
}
