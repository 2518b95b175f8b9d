#!/usr/bin/env bats
# What release 1.1 wrote and read, which every later release must still take. Never remake the data.
# shellcheck disable=SC2016
load common
load release

setup() {
    common_setup
    cp -r "$DATA"/v1.1/* .
}

@test "the store opens whole, with a server, quality, probes, a shared process and both searches" {
    for metric in ttft_ms kld ram_bytes tok_j; do
        holds "$(<report.json)" "any(.cases[].series[].metrics.$metric.median; . != null and . > 0)"
    done
    holds "$(<report.json)" 'any(.comparisons[]; .quality == "further") and any(.comparisons[]; .loads == 1)
        and .best[0].axes == {v: 5, w: 6} and .first_bad[0].value == 900'
    bfw report --store store.sqlite -r json | keeps_the_report
    cmp store.sqlite "$DATA/v1.1/store.sqlite"
}

@test "the bundle verifies and imports" {
    bfw verify bundle.tar.gz
    bfw import bundle.tar.gz
    bfw report -r json | keeps_the_report
}

@test "the configurations still name the stored results" {
    for name in serve quality turns; do
        holds "$(bfw report -c "configs/$name.cfg" --store store.sqlite -r json)" \
            '[.cases[].status] == ["ok", "ok"]'
    done
}
