#!/usr/bin/env bats
# bfw bisect over listed values and ranges of integers.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    steady_engine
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

@test "ends that failed are not said to be alike, while ends that are not to be had give way" {
    engine '(($1 < 7)) || { echo no image; exit 1; }; echo "speed 100.000"'
    versus 0
    for _ in first again; do
        search bisect --range 0..9
        [[ $status == 1 ]]
        holds "$output" '.first_bad[0] | .outcome == "unfinished" and (.reason | startswith("an end of the range did not run"))'
    done
    versus 0 'skip = ( { v = 0; } );' 'unavailable = "no image";'
    for _ in first again; do
        search bisect --range 0..9
        [[ $status == 0 ]]
        holds "$output" '.first_bad[0].outcome == "no_difference"'
    done
}

@test "bisect points out an earlier step" {
    versus '100, 101, 90, 91, 92, 50, 51'
    search bisect
    holds "$output" '.first_bad[0].value == 50 and any(.notes[]; contains("earlier step"))'
}

@test "bisect runs no more values than halving needs, and resumes with nothing to run" {
    engine 'echo "speed $(($1 < 617 ? 100 : 70)).000"'
    versus 0
    search bisect --range 0..999
    holds "$output" '.first_bad[0] | .outcome == "found" and .value == 617 and (.speedup - 0.7 | fabs) < 1e-9'
    (($(sort -u calls | wc -l) <= 12 && $(calls) <= 30))
    first=$output
    rm calls
    search bisect --range 0..999
    [[ $(calls) == 0 && $output == "$first" ]]
}

@test "the step is that of the value that is named, not of the whole range" {
    engine 'echo "speed $(($1 < 5 ? 1000 : $1 < 20 ? 900 : 702)).000"'
    versus 0
    search bisect --range 0..30
    holds "$output" '.first_bad[0] | .value == 20 and (.speedup - 0.78 | fabs) < 1e-9 and (.total_speedup - 0.702 | fabs) < 1e-9'
    holds "$output" '.conclusions[0] | endswith("a step of -22.0%.")'
}

@test "a gradual loss is called that, and blamed on no value" {
    engine 'echo "speed $((1000 - 10 * $1)).000"'
    versus 0
    search bisect --range 0..30
    holds "$output" '.first_bad[0] | .gradual and .value == null and .suspects == []'
    holds "$output" '.conclusions[0] | startswith("The loss of 30.0% is gradual")'
}

@test "a slow first run of every value does not mislead a bisection" {
    engine 'cold=$(($(grep -cx "$1" calls) == 1 ? 20 : 0)); echo "speed $((($1 < 41 ? 100 : 95) - cold)).000"'
    versus 0
    search bisect --range 0..63
    holds "$output" '.first_bad[0].value == 41'
}

# killed_bisection: a search whose engine ends bfw with SIGKILL, and the report after it.
killed_bisection() {
    touch kills
    run -137 sh -c 'echo $$ >pid; exec bfw bisect -c t.cfg'
    rm kills
    run --separate-stderr bfw report -r json
}

@test "a killed bisection of a changed engine does not leave the earlier answer standing" {
    engine '[[ -e kills ]] && kill -KILL "$(cat pid)"; echo "speed $(cat "speed$1").000"'
    versus '1, 2, 3' '' 'inputs = ["speed${v}"];'
    echo 100 | tee speed1 >speed2
    echo 50 >speed3
    search bisect
    holds "$output" '.first_bad[0].value == 3'
    echo 50 >speed2
    killed_bisection
    holds "$output" '.first_bad[0] | .outcome == "unfinished" and .value == null'
    search bisect
    holds "$output" '.first_bad[0].value == 2'
    echo 100 >speed3
    killed_bisection
    holds "$output" '.first_bad[0] | .outcome == "unfinished" and .value == null'
}

@test "an interrupted bisection goes on" {
    engine '((n == 12)) && { kill -INT "$(cat pid)"; sleep 60; }; echo "speed $(($1 < 41 ? 100 : 70)).000"'
    versus 0 'measure = { seed = 1; };'
    run -130 sh -c 'echo $$ >pid; exec bfw bisect -c t.cfg --range 0..63'
    before=$(calls_with 0)
    search bisect --range 0..63
    holds "$output" '.first_bad[0].value == 41'
    [[ $(calls_with 0) == "$before" ]]
}

@test "an exact metric that is 0 at the good end is bisected, and called worse" {
    engine 'echo "errors $(($1 < 11 ? 0 : 3))"'
    versus 0
    sed -i 's/speed/errors/g; s/"higher";/"lower"; exact = true;/' t.cfg
    search bisect --range 0..31
    holds "$output" '.conclusions[0] | startswith("The first worse value is 11,") and endswith("+inf%.")'
}

@test "a size that triples is a step up, and by its own percentage" {
    engine 'echo "bytes $(($1 < 3 ? 80 : $1 < 11 ? 100 : 300))"'
    versus 0
    sed -i 's/speed/bytes/g; s/"higher";/"lower"; exact = true;/' t.cfg
    search bisect --range 0..31
    [[ $status == 0 ]]
    holds "$output" '.conclusions[0] == "The first worse value is 11, probability 0.99: a step of +200.0%."'
    holds "$output" 'any(.notes[]; startswith("the ends differ by +275.0% and this step is +200.0%"))'
    holds "$output" '.first_bad[0].speedup * 3 - 1 | fabs < 1e-9'
}

@test "a gradual loss in uneven steps is called that too, and the good end's runs are counted" {
    engine 'echo "speed $((200 - 6 * $1)).$(($(grep -cx "$1" calls) * 7 % 10))0"'
    versus 0
    search bisect --range 1..16
    holds "$output" '.first_bad[0] | .gradual and .value == null and .suspects == []'
    holds "$output" '.conclusions[0] | test("^The loss of 46.[0-9]% is gradual")'
    local runs
    runs=$(jq '.cases[0].runs | length' <<<"$output")
    bfw report | grep -E "^\W*1\W+$runs\W+good end"
}

@test "bisect names the series that differ besides the one it follows, and those that vanish" {
    engine 'echo "pp $(($1 < 2 ? 100 : 300)).000"; echo "tg $(($1 < 4 ? 100 : 70)).000"; (($1 > 4)) || echo deep 9.000'
    versus '0, 1, 2, 3, 4, 5'
    speed_pattern '(?<test>[a-z]+) (?<value>[0-9.]+)'
    search bisect
    holds "$output" '.first_bad[0].value == 2 and any(.notes[]; contains("followed test=pp, but the ends also differ by -30.0% at test=tg"))'
    holds "$output" 'any(.notes[]; contains("lacks a series"))'
}

@test "a range keeps its zeros, and a hyphen in its prefix is no sign" {
    versus '0'
    while read -r range values; do
        run -0 --separate-stderr bfw plan -c t.cfg --range "$range" -r json
        holds "$output" "[.cases[].axes[]] == $values"
    done <<'TABLE'
r08..r10 ["r08", "r09", "r10"]
099..100 ["099", "100"]
build-9..build-10 ["build-9", "build-10"]
0..1 [0, 1]
-1..1 [-1, 0, 1]
TABLE
}

@test "a bisection in the store does not hide another configuration's failure from the exit code" {
    echo 'runner = "command"; params = { command = "false"; };' >bad.cfg
    versus '100, 101, 50'
    search bisect
    run -0 bfw report --exit-code
    run -1 bfw -c bad.cfg
    run -1 bfw report --exit-code
}
