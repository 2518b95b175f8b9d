#!/usr/bin/env bats
# Rounds in one process.
# shellcheck disable=SC2016,SC2154
load common
load scripted

# turns [BODY]: an engine that runs BODY before each turn, with $v and $turn set.
turns() {
    engine "echo \$\$ >pid; turn=0
            for v; do turn=\$((turn + 1)); ${1:-:}; echo \"speed \$v\"; sleep 0.02; done; sleep 600"
}

setup() {
    common_setup
    export BFW_PLUGIN_PATH=$BFW_BUILD/test-plugins/beside
    echo 'runner = "beside"; params = { v = "${v}"; }; matrix = { v = [100, 200]; };
          compare = { axis = "v"; }; measure = { seed = 1; };' >t.cfg
    turns
}

order_stored() {
    sqlite3 "${1:-bfw.sqlite}" "SELECT json_extract(records, '\$[0].metrics.speed.value') FROM runs ORDER BY stamp"
}
each_run_had_its_own_process() { [[ $(calls) == "$(order_stored | wc -l)" ]] && ! grep -q ' ' calls; }

@test "one process gives the verdict, and ends with it" {
    measure
    [[ $(calls) == 1 ]]
    holds "$output" '.comparisons[0] | .verdict == "faster" and .speedup == 2 and .loads == 1'
    holds "$output" '.conclusions[0] | contains("rounds on 1 load")'
    gone "$(<pid)"
}

@test "the turns come in the order that separate processes would" {
    measure
    measure --set measure.isolate=true --store apart.sqlite
    [[ $(order_stored) == "$(order_stored apart.sqlite)" ]]
}

@test "isolate, a fixed number of rounds, a gate, a cooldown and before each forbid it" {
    for forbidding in --set=measure.isolate=true --set=measure.rounds=3 --gate=5 \
        --set=measure.cooldown=0.01 --set=before=true --set=shares=false; do
        rm -f bfw.sqlite
        again "$forbidding"
        each_run_had_its_own_process
    done
}

@test "variants with different environments do not share" {
    measure --set 'env.V=${v}'
    each_run_had_its_own_process
}

@test "a variant that leaves starts a new process without it" {
    turns '((v == 101)) && v=$((90 + turn % 7 * 4))'
    measure --set v=100,200,101 --set measure.max_rounds=8
    [[ $(calls) == 2 ]]
    lacks "$(tail -n 1 calls)" 200
}

@test "a crash is a failed run of the variant whose turn it was, and ends the sharing" {
    turns '(($# > 1 && turn > 2 && v == 200)) && exit 9'
    measure
    holds "$output" '[.cases[].failed_runs] == [0, 1] and .comparisons[0].verdict == "faster"'
    [[ $(grep -c ' ' calls) == 1 ]]
}

@test "a process that does not start is blamed on no variant" {
    turns '(($# > 1)) && { echo "error: one value only" >&2; exit 1; }'
    measure
    holds "$output" '[.cases[].failed_runs] == [0, 0] and .comparisons[0].verdict == "faster"'
    holds "$output" 'any(.notes[]; contains("each run got its own") and contains("one value only"))'
}

@test "the timeout is for each turn" {
    turns 'sleep 0.5'
    measure --set measure.timeout=2.5s
    holds "$output" '[.cases[].status] == ["ok", "ok"] and .comparisons[0].loads == 1'
}

@test "a turn that hangs is its variant's timeout" {
    turns '((v == 200)) && sleep 600'
    measure --set measure.timeout=1s
    holds "$output" '[.cases[].status] == ["ok", "timeout"]'
}

@test "no variant is credited with the memory of a shared process, however short its turns" {
    turns '((v == 200)) || sleep 0.3'
    measure
    holds "$output" 'all(.cases[].series[0].metrics.ram_bytes; .median == null)'
    holds "$output" 'any(.notes[]; contains("no memory figures of their own") and (contains("[v=") | not))'
}

@test "comparing memory forbids it" {
    measure --set compare.metric=ram_bytes --set measure.max_rounds=2
    each_run_had_its_own_process
}

@test "turns that were stored survive a kill, and the rest are added" {
    turns '((turn == 4)) && [[ ! -e reached ]] && { sleep 0.5; touch reached; sleep 600; }'
    bfw -c t.cfg &
    eventually test -e reached
    kill -KILL $!
    eventually gone "$(<pid)"
    [[ $(order_stored | wc -l) == 3 ]]
    measure
    holds "$output" '.comparisons[0] | .verdict == "faster" and .loads == 2'
}
