#!/usr/bin/env bats
# A report says what happened, and nothing is lost or leaked in silence.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    steady_engine
    versus '100, 200' 'measure = { seed = 1; };'
}

# row REPORT NAME: the row of the text table that starts with NAME, with single blanks.
row() { grep -m 1 "^ *$2 " <<<"$1" | xargs; }
with_metric() { sed -i "s/name = \"speed\";/$1/; s/better = \"higher\";/$2/" t.cfg; }

@test "work that is left in the background gets a warning" {
    engine 'sleep 600 & echo "speed 1"'
    measure
    holds "$output" 'any(.notes[]; contains("left work in the background"))'
}

@test "the medians beside a speedup are of the rounds that gave it" {
    engine 'echo "speed $(($1 * $(<factor))).000"'
    echo 2 >factor && measure --set measure.rounds=10
    echo 1 >factor && run -0 --separate-stderr bfw -c t.cfg --set v=100,300 --set measure.rounds=4
    [[ $(row "$output" 100) == '100 4 100.00 '* && $(row "$output" 300) == '300 4 300.00 '* ]]
    holds "$(bfw report -r json)" '.comparisons[0] | .baseline_median == 100 and .variant_median == 300'
}

@test "a variant from other rounds shows what its baseline did then" {
    engine 'echo "speed $(($1 * $(<factor))).000"'
    echo 2 >factor && measure --set measure.rounds=4
    echo 1 >factor && run -0 --separate-stderr bfw -c t.cfg --set v=100,200,300 --set measure.rounds=4
    contains "$output" 'Baseline then'
    contains "$(row "$output" 200)" ' 400.00 200.00 2.00 '
}

@test "rows of different groups are said not to be compared" {
    measure --set matrix.size=1,2 --set 'env.SIZE=${size}'
    holds "$output" 'any(.notes[]; contains("other rows come from other rounds"))'
}

@test "advice names its comparison" {
    engine 'echo "speed $(($1 == 200 ? 200 : 90 + n % 7 * 4)).000"'
    measure --set v=100,200,101 --set measure.rounds=8
    holds "$output" '.conclusions[0] | test("; for v=101, ")'
}

@test "a metric that is no speed is better or worse in prose, and keeps its word in JSON" {
    with_metric 'name = "memory"; unit = "MiB";' ''
    measure
    holds "$output" '.comparisons[0].verdict == "slower" and (.conclusions[0] | startswith("v=200 is worse than v=100"))'
}

@test "a direction that bfw has to guess is named" {
    with_metric 'name = "score";' ''
    measure
    holds "$output" 'any(.notes[]; contains("assumes that a higher score is better"))'
}

@test "an exact metric runs once, may be zero, and gives a difference" {
    with_metric 'name = "errors";' 'better = "lower"; exact = true;'
    measure --set v=0,3
    [[ $(calls) == 2 ]]
    holds "$output" '.comparisons[0] | .difference == 3 and .verdict == "slower" and .speedup == 0'
    holds "$output" '.conclusions == ["v=3 is worse than v=0 (errors 3.00 against 0)."]'
    run -3 bfw report --gate 5
}

@test "a cold first round is left out, with a note" {
    engine 'echo "speed $((n <= 2 ? $1 / 2 : $1)).000"'
    measure
    holds "$output" '.comparisons[0].rounds + 1 == (.cases[0].runs | length)'
    holds "$output" 'any(.notes[]; contains("left out as a warm-up"))'
}

@test "a variant that slows whatever follows it gets lead-ins, and no verdict for that" {
    engine 'last=$(tail -n 2 calls | head -n 1); echo "speed $((last == 100 ? 95 : 100)).000"'
    measure --set measure.seed=2
    holds "$output" '.comparisons[0].verdict | IN("same", "inconclusive")'
    holds "$output" 'any(.notes[]; contains("which ran before"))'
    (($(sqlite3 bfw.sqlite "SELECT count(*) FROM runs WHERE role = 'lead_in'") > 0))
}

@test "a store that is deleted in mid-run ends bfw with an error, and the report of its runs" {
    engine '((n == 3)) && rm bfw.sqlite*; echo "speed $1.000"'
    measure
    [[ $status == 1 && $(calls) == 3 ]]
    contains "$stderr" 'was deleted or moved while bfw ran'
    holds "$output" '[.cases[].runs[]] | length == 3'
}

@test "a store with a lost sector gives all its runs, or an error" {
    measure --set measure.rounds=20
    whole=$(jq -c '[.cases[].series]' <<<"$output")
    refusals=0
    for sector in $(seq 8 5 $(($(stat -c %s bfw.sqlite) / 512 - 1))); do
        cp bfw.sqlite damaged.sqlite
        dd if=/dev/zero of=damaged.sqlite bs=512 seek="$sector" count=1 conv=notrunc status=none
        run --separate-stderr bfw report --store damaged.sqlite -r json
        if ((status)); then
            refusals=$((refusals + 1))
        else
            [[ $(jq -c '[.cases[].series]' <<<"$output") == "$whole" ]]
        fi
    done
    ((refusals > 0))
}

@test "a secret with blanks, a URL's user and an overridden default stay out of stores and bundles" {
    config 'vars = { v = 1; login = "hf_the_default"; };' \
        'env = ["HF_TOKEN=${login}", "OLD_PASSWORD=in the file"]; args = "https://ghp_in_a_url@example.invalid/m";'
    bfw -q -c t.cfg --set login=hf_the_override --set 'env.DB_PASSWORD=correct horse' --set 'env.PIN_SECRET=a b c' \
        --set env.OLD_PASSWORD=replaced --bundle b.tar
    run -1 grep -aoE 'hf_the_|the file|ghp_in|horse|\] b c' bfw.sqlite b.tar
}

@test "so do credentials in a command, and single lines of a key" {
    engine 'echo "error: $PRIVATE_KEY" >&2; exit 1'
    config 'vars = { v = 1; };' \
        'wrap = "env HF_TOKEN=hf_inline"; pass_env = ["PRIVATE_KEY"]; args = "--api-key sk_flagged https://me:p@at_sign@example.invalid";'
    PRIVATE_KEY=$'first_line\nsecond_line' run -1 bfw -q -c t.cfg --bundle b.tar
    run -1 grep -aoE 'hf_inline|sk_flagged|at_sign|(first|second)_line' bfw.sqlite b.tar
}

@test "a report of several inputs says when newer results replace those of one" {
    measure --store before.sqlite
    measure --store after.sqlite
    measure --store other.sqlite --set name=other
    contains "$(bfw report before.sqlite after.sqlite)" 'leaves out 1 sitting of these inputs'
    lacks "$(bfw report other.sqlite after.sqlite)" 'leaves out'
}

@test "a comparison of sittings says when the latest run went back to older results" {
    for speed in 50 100; do
        engine "echo speed $speed.000"
        measure --set v=1
    done
    lacks "$(bfw compare --by sitting)" 'the latest run went back'
    engine 'echo speed 50.000'
    measure --set v=1
    contains "$(bfw compare --by sitting)" 'the latest run went back'
}

@test "a gate says that it does not check the limits of a tune" {
    measure --gate 3% --set 'compare.limits.speed=<= 150'
    holds "$output" 'any(.notes[]; contains("does not check compare.limits"))'
}

@test "ab says that a failure inside a pipe goes unseen" {
    run -0 bfw ab 'false | cat' --set measure.rounds=1
    contains "$output" 'a failure before a | or ; goes unseen'
    run -0 bfw ab "echo 'a|b' >/dev/null" --set measure.rounds=1
    lacks "$output" 'goes unseen'
}

@test "notes go to standard error where no report has a place for them" {
    engine '((n == 3)) && exit 1; echo "speed $1.000"'
    measure
    for report in table,format=csv table,format=tsv json,layout=medians sql; do
        run -0 --separate-stderr bfw report -r "$report"
        contains "$stderr" 'some runs failed'
        lacks "$output" 'some runs failed'
    done
    run -0 --separate-stderr bfw report -r table,format=csv,path=t.csv -r table
    lacks "$stderr" 'some runs failed'
}

@test "a case that always crashed is told of where the report has no place for it" {
    engine 'echo "speed $1.000"; (($1 == 100))'
    versus '100, 200'
    run -1 bfw -q -c t.cfg
    for report in json,layout=medians json,layout=cases json,layout=rows; do
        run -0 --separate-stderr bfw -q report -r "$report"
        contains "$stderr" 'some cases went wrong (1 failed)'
    done
    run -0 bfw report
    lacks "$output" 'some cases went wrong'
}

@test "a setup that differs among the variants is warned of" {
    versus '100, 200' 'vars = { name = "model-${v}"; }; setup = ( { env = { M = "${name}"; }; } );'
    measure
    holds "$output" '[.cases[].warnings | any(contains("runs only with the baseline"))] == [false, true]'
    versus '100, 200' 'setup = ( { env = { M = "${work}/model"; }; } );'
    measure
    lacks "$output" 'runs only with the baseline'
}

@test "compare says that runs are excluded" {
    measure
    lacks "$(bfw compare)" excluded
    bfw exclude "$(jq -r '.cases[0].runs[0].id' <<<"$output")"
    contains "$(bfw compare)" 'excluded from the statistics'
}

@test "a gate on a configuration's stored runs says that it has not looked at the engine" {
    measure --gate 3%
    lacks "$output" 'judges stored runs'
    run -0 bfw report -c t.cfg --gate 3%
    contains "$output" 'judges stored runs'
}

@test "an axis whose effect --set has replaced is warned of" {
    config 'matrix = { v = [1, 2]; threads = [4, 8]; };' 'env = { T = "${threads}"; };'
    run -0 bfw plan -c t.cfg --set env.T=5
    contains "$output" 'the values of the axis threads give equal settings'
    lacks "$output" 'axis v give'
    run -0 bfw plan -c t.cfg --set env.OTHER=5
    lacks "$output" 'give equal settings'
}

@test "a later tune hides no crash from compare's gate" {
    engine '[[ $2 == 2 ]] && exit 1; echo "speed $1.000"'
    config 'matrix = { size = [1, 2]; v = [100, 200]; }; compare = { axis = "v"; };' 'args = "${size}";'
    run -1 bfw -c t.cfg --gate 3%
    run -1 bfw tune -c t.cfg
    run -4 bfw compare --gate 3%
    contains "$output" 'size=2 v=200 has no figures'
}

@test "compare's gate does not pass an engine that a later search found changed" {
    for search in tune bisect; do
        steady_engine
        run -0 bfw -c t.cfg --gate 3%
        run -0 bfw "$search" -c t.cfg
        run -0 bfw compare --gate 3%
        engine 'echo "speed $((20000 / $1)).000"'
        run -0 bfw "$search" -c t.cfg
        run -4 bfw compare --gate 3%
        contains "$output" 'had changed by the time of a later tune or bisection'
    done
}

@test "a sheet warns if an axis has the title of one of its own columns" {
    config 'vars = { v = 100; }; matrix = { n = [128, 512]; }; measure = { rounds = 2; };' 'args = "${n}";'
    run -0 --separate-stderr bfw -c t.cfg -r table,format=csv
    contains "$stderr" 'the sheet has two columns named n; the first is your axis'
    [[ ${lines[0]} == n,*,n,* && ${lines[1]} == 128,* ]]
    run -0 bfw report
    lacks "$output" 'two columns'
}

@test "a pipe in a command that no shell runs gets a warning" {
    piped() {
        echo "runner = \"command\"; params = { command = $1; }; measure = { rounds = 1; };" >t.cfg
        run -0 bfw -c t.cfg
    }
    piped '"echo a | wc -c"'
    contains "$output" 'no shell runs `command`, so its program gets | as an argument'
    piped '["sh", "-c", "echo a | wc -c"]'
    lacks "$output" 'no shell runs'
}
