#!/usr/bin/env bats
# Shards by hand: `--shard`, `--any-machine` and `import`.
load common
load shard

# run_shards N [OPTION]...: shard I goes to the store I.sqlite.
run_shards() {
    local shard
    for shard in $(seq "$1"); do
        bfw run -q -c lab.cfg --shard "$shard/$1" --store "$shard.sqlite" "${@:2}" >/dev/null
    done
}

# findings STORE: the report without what differs between two sittings.
findings() {
    report --store "$1" | jq -S '{
        cases: [.cases[] | {axes, status, runs: (.runs | length), score: [.series[].metrics.score]}],
        comparisons}'
}

@test "shards are balanced, and hold every case once" {
    campaign 11
    for shard in 1 2 3 4; do
        shard_cases $shard/4 >cases.$shard
        lines_in cases.$shard >>sizes
    done
    [ "$(sort -n sizes | xargs)" = "2 3 3 3" ]
    [ "$(sort -n cases.? | xargs)" = "$(seq 11 | xargs)" ]
}

@test "a shard does not depend on the store, the host or its processors" {
    # shellcheck disable=SC2016
    campaign 9 "" 'env = { THREADS = "${host.cpus}"; };'
    expected=$(shard_cases 2/3 | sort -n | xargs)
    bfw run -q -c lab.cfg --shard 1/3
    : >runs
    BFW_HOST=other on_one_cpu bfw run -q -c lab.cfg --shard 2/3
    [ "$(ran)" = "$expected" ]
}

@test "cases skipped by a rule do not unbalance the shards" {
    campaign 12 'skip = ({ n = [2, 3, 5, 7, 8, 11]; reason = "too slow"; });'
    for shard in 1 2 3; do
        [ "$(shard_cases $shard/3 | wc -l)" = 2 ]
    done
}

@test "a group stays in one shard, with its rounds paired" {
    campaign 3
    add_variants
    run_shards 2
    for shard in 1 2; do
        holds "$(report --store $shard.sqlite)" \
            '[.cases | group_by(.axes.n)[] | map(.status) | unique | length] == [1, 1, 1]'
    done
    bfw import 1.sqlite 2.sqlite
    holds "$(report)" '[.comparisons[] | select(.paired and .rounds == 6)] | length == 3'
}

@test "merging in any order, and again, gives one machine's report" {
    campaign 4
    add_variants
    touch oom-2
    bfw run -q -c lab.cfg --store whole.sqlite
    findings whole.sqlite >expected
    holds "$(<expected)" '(.cases | length) == 8 and any(.comparisons[]; .verdict == "faster")'
    run_shards 3

    bfw import --store forward.sqlite 1.sqlite 2.sqlite 3.sqlite
    findings forward.sqlite | diff expected -
    for shard in 3 1 3 2 1; do
        bfw import --store mixed.sqlite $shard.sqlite
    done
    bfw import --store mixed.sqlite forward.sqlite
    findings mixed.sqlite | diff expected -
    diff <(bfw report -c lab.cfg --store forward.sqlite) <(bfw report -c lab.cfg --store mixed.sqlite)

    : >runs
    bfw run -q -c lab.cfg --store mixed.sqlite
    [ ! -s runs ]
}

@test "an empty shard succeeds, and its store merges" {
    campaign 1
    run_shards 3
    [ "$(ran)" = 1 ]
    bfw import ./?.sqlite
    bfw report -c lab.cfg --exit-code
}

@test "a missing shard shows as pending" {
    campaign 4
    run_shards 2
    bfw import 1.sqlite
    run -1 --separate-stderr report --exit-code
    holds "$output" '[.cases[].status] | sort == ["ok", "ok", "pending", "pending"]'
}

@test "a shard leaves the report files to the merge" {
    campaign 2 'reports = ({ reporter = "json"; path = "all.json"; }); bundle = "all.tar.gz";'
    run_shards 2
    [[ ! -e all.json && ! -e all.tar.gz ]]
    bfw import 1.sqlite 2.sqlite
    bfw report -c lab.cfg
    holds "$(<all.json)" '[.cases[].status] == ["ok", "ok"]'
    bfw verify all.tar.gz
}

@test "the merged report names each result's machine" {
    campaign 2
    BFW_HOST=alpha bfw run -q -c lab.cfg --shard 1/2 --store 1.sqlite
    BFW_HOST=beta bfw run -q -c lab.cfg --shard 2/2 --store 2.sqlite
    bfw import 1.sqlite 2.sqlite
    holds "$(report)" '[.cases[].host] | sort == ["alpha", "beta"]'
    run -0 --separate-stderr bfw report -c lab.cfg
    contains "$output" alpha
    contains "$output" beta
}

# on_other_cpu COMMAND...
on_other_cpu() {
    mkdir -p sysroot/proc
    printf 'model name\t: Other CPU\nflags\t: fpu\n' >sysroot/proc/cpuinfo
    BFW_SYSROOT=$PWD/sysroot BFW_HOST=beta "$@"
}

@test "other hardware's groups count only with --any-machine, and are never pooled" {
    campaign 2
    BFW_HOST=alpha bfw run -q -c lab.cfg
    on_other_cpu bfw run -q -c lab.cfg --any-machine
    [ "$(ran)" = "1 2" ]
    on_other_cpu bfw run -q -c lab.cfg
    [ "$(ran)" = "1 1 2 2" ]
    holds "$(report)" '[.cases[] | [.host, (.runs | length)]] == [["beta", 1], ["beta", 1]]'
}

@test "--any-machine does not hide a changed engine" {
    campaign 1
    BFW_HOST=alpha bfw run -q -c lab.cfg
    echo "# changed" >>engine
    on_other_cpu bfw run -q -c lab.cfg --any-machine
    [ "$(ran)" = "1 1" ]
}

@test "a shared cache has one build for each CPU" {
    campaign 3 "" "$(build_step true)"
    BFW_HOST=alpha bfw run -q -c lab.cfg --shard 1/3
    BFW_HOST=gamma bfw run -q -c lab.cfg --shard 2/3
    [ "$(lines_in builds)" = 1 ]
    on_other_cpu bfw run -q -c lab.cfg --shard 3/3
    [ "$(lines_in builds)" = 2 ]
}

@test "a killed builder leaves no lock" {
    campaign 3 "" "$(build_step "test -e $PWD/released || sleep 60")"
    bfw run -q -c lab.cfg --shard 1/3 --store killed.sqlite 3>&- &
    eventually test -s builds
    kill -9 $!
    touch released
    BFW_HOST=alpha timeout 40 bfw run -q -c lab.cfg --shard 1/3
    [ "$(lines_in builds)" = 2 ]
}

@test "a group that another machine left half done starts afresh" {
    campaign 1
    add_variants
    BFW_HOST=alpha bfw run -q -c lab.cfg --set measure.rounds=2
    BFW_HOST=beta bfw run -q -c lab.cfg --any-machine
    holds "$(report)" '[.cases[] | [.host, (.runs | length)]] == [["beta", 6], ["beta", 6]]'
}

@test "a shard that does not exist is refused" {
    campaign 2
    for shard in 0/2 3/2 1/0 1 a/b -1/2 1/2/3 ""; do
        run -2 bfw run -c lab.cfg --shard "$shard"
        contains "$output" shard
    done
    [ ! -s runs ]
}
