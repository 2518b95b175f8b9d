#!/usr/bin/env bats
# What release 1.0 wrote and read, which every later release must still take. Never remake the data.
# shellcheck disable=SC2016
load common
load release

setup() {
    common_setup
    cp -r "$DATA"/v1.0/* .
}

@test "the store opens whole, with its runs, race, bisection and import" {
    holds "$(<report.json)" '.best[0].axes.v >= 1000 and .first_bad[0].value == 900 and any(.cases[]; .runner == "llama-bench")'
    bfw report --store store.sqlite -r json | keeps_the_report
    cmp store.sqlite "$DATA/v1.0/store.sqlite"
}

@test "the bundle verifies and imports" {
    bfw verify bundle.tar.gz
    bfw import bundle.tar.gz
    bfw report -r json | keeps_the_report
}

@test "the store takes new runs, under the same keys" {
    keys() { sqlite3 store.sqlite "SELECT DISTINCT key FROM takes WHERE kind = 'run' ORDER BY key"; }
    before=$(keys)
    bfw -q -c frozen.cfg --store store.sqlite --fresh
    [[ $(keys) == "$before" && $(wc -l <<<"$before") == 4 ]]
}

@test "the example configurations are still accepted" {
    for example in examples/*.cfg; do
        holds "$(bfw plan --check -c "$example")" '.cases > 0'
    done
}
