#!/usr/bin/env bats
# How `bfw compare` finds and names commits in a git repository.
load common
load llama-rows

commit() { git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m "$1"; }

# measured REVISION SPEED DAY [DIGITS]
measured() {
    row "$(git rev-parse --short="${4:-7}" "$1")" "$2" "{\"test_time\": \"2026-01-0$3T00:00:00Z\"}" |
        as_sql | sqlite3 llama-bench.sqlite
}

# compared BASELINE VARIANT [ARGUMENT...]: the speeds of the two commits that bfw picks.
compared() {
    run -0 --separate-stderr bfw compare --classic "${@:3}"
    contains "$(tr -s ' ' <<<"$output")" "| $1.00 | $2.00 |"
}

# master is three commits long, and two branches leave it.
setup() {
    common_setup
    git init -q -b master
    commit first && git tag b1
    commit second
    git checkout -q -b older && commit older
    git checkout -q -b newer master && commit newer
    git checkout -q master && commit third
}

@test "master is compared with the branch that was measured last, by their names" {
    measured newer 40 3
    measured older 30 2
    measured b1 10 5
    measured master 20 4
    compared 20 40
    contains "$(tr -s ' ' <<<"$output")" "| t/s master | t/s newer |"
}

@test "the baseline is the nearest ancestor of master that has rows" {
    measured b1 10 3
    measured master~1 15 1
    measured newer 40 2
    compared 15 40
}

@test "main serves where there is no master" {
    git branch -m master main
    measured main 20 1
    measured older 30 2
    compared 20 30
}

@test "branches, tags and hashes of any length name commits" {
    measured b1 10 1 9
    measured older 30 2
    compared 10 30 -b b1 -c older
    contains "$(tr -s ' ' <<<"$output")" "| t/s b1 | t/s older |"
    compared 10 30 -b "$(git rev-parse --short=6 b1)" -c "$(git rev-parse older)"
    compared 30 10 -b older -c master~2
}

@test "hashes of different lengths are one commit" {
    measured master 20 1 7
    measured master 30 2 9
    measured newer 40 3
    compared 25 40
}

@test "a dirty build never pools with its commit" {
    local hash
    hash=$(git rev-parse --short=7 master)
    measured master 20 1
    row "$hash-dirty" 40 | as_sql | sqlite3 llama-bench.sqlite
    compared 20 40 -b master -c "$hash-dirty"
}

@test "what cannot be found is named, with the flag that helps" {
    measured newer 40 1
    measured older 30 2
    row 0123abc 50 | as_sql | sqlite3 llama-bench.sqlite
    run -2 bfw compare
    contains "$output" master
    contains "$output" "-b"
    run -2 bfw compare -b b1
    contains "$output" b1
}

@test "of two files the first is the baseline, unless only the second is on master" {
    row "$(git rev-parse --short master~1)" 40 >parent.jsonl
    row "$(git rev-parse --short master)" 20 >child.jsonl
    row "$(git rev-parse --short newer)" 30 >branch.jsonl
    compared 40 20 parent.jsonl child.jsonl
    compared 20 40 child.jsonl parent.jsonl
    compared 20 30 branch.jsonl child.jsonl
}

# tagged SPEED: a commit with that speed, as the tag vSPEED.
tagged() {
    echo "speed $1.000" >figure
    git add figure && commit "$1" && git tag "v$1"
}

# gate_fails_on REFS: measures them against the first.
gate_fails_on() {
    # shellcheck disable=SC2016 # ${...} is for bfw
    echo 'runner = "command"; matrix = { ref = ["master"]; }; compare = { axis = "ref"; };
        params = { build = { ref = "${ref}"; steps = ("true"); }; command = "cat ${build.source}/figure";
                   metrics = ({ name = "speed"; pattern = "speed (.+)"; unit = "tok/s"; }); };
        measure = { rounds = 4; seed = 1; };' >refs.cfg
    run -3 bfw -c refs.cfg --set "ref=$1" --gate 5
}

@test "a campaign's own baseline outranks master, so that compare fails the gate that run fails" {
    tagged 100
    tagged 50
    gate_fails_on v100,master
    run -3 --separate-stderr bfw compare --gate 5 -r json
    holds "$output" '.comparisons[0] | .baseline_median == 100 and .variant_median == 50'
    run -0 --separate-stderr bfw compare -b master -r json
    holds "$output" '.comparisons[0].baseline_median == 50'
}

@test "a gate does not pass on a commit that bfw chose, while the campaign has a third" {
    tagged 50
    tagged 100
    git checkout -q -b faster
    tagged 200
    gate_fails_on master,v50,faster
    run -4 bfw compare --gate 5
    contains "$output" "ref=v50 is now at a commit on neither side"
    run -0 bfw compare --gate 5 -c faster
    run -0 bfw compare --gate 5 --only ref=master,faster
    run -3 bfw compare --gate 5 -c v50
}

@test "a loss on master does not pass as a gain of the commit before it" {
    measured master~1 40 1
    measured master 20 2
    run -4 bfw compare --gate 20
    contains "$output" "is older than the baseline"
    run -3 bfw compare --gate 20 -b master~1
    run -0 bfw compare --gate 20 -b master
}

@test "a gate whose baseline is the checkout says that it passes a loss there" {
    tagged 100
    tagged 50
    gate_fails_on v100,.
    lacks "$output" 'the baseline is your checkout'
    for own in . HEAD; do
        run -0 bfw -c refs.cfg --set "ref=$own,v100" --gate 5
        contains "$output" 'the baseline is your checkout, so a loss there shows as a gain'
        for command in report compare; do
            run -0 bfw "$command" --gate 5
            contains "$output" 'the baseline is your checkout'
        done
    done
    run -0 bfw -c refs.cfg --set ref=HEAD,. --set measure.rounds=12 --gate 5
    lacks "$output" 'the baseline is your checkout'
}

@test "two files that are given newest first get a note" {
    row aaaaaaa 100 '{"build_number": 7423}' >old.jsonl
    row bbbbbbb 50 '{"build_number": 9222}' >new.jsonl
    for by in revision file; do
        run -0 bfw compare new.jsonl old.jsonl --by "$by" --gate 5
        contains "$output" 'the baseline is the newer side (build_number 9222 against 7423)'
        run -3 bfw compare old.jsonl new.jsonl --by "$by" --gate 5
        lacks "$output" 'the newer side'
    done
    run -0 bfw compare new.jsonl old.jsonl -b bbbbbbb --gate 5
    lacks "$output" 'the newer side'
}

@test "files that a shell has sorted the wrong way round get a note" {
    row aaaaaaa 100 >before.jsonl
    row aaaaaaa 50 >after.jsonl
    run -0 bfw compare ./*.jsonl --by file --gate 5
    contains "$output" 'after.jsonl, which seems to be the newer side'
    run -3 bfw compare before.jsonl after.jsonl --by file --gate 5
    lacks "$output" 'the newer side'
}
