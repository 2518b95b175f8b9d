#!/usr/bin/env bats
# What bfw makes of a probe's readings, and of its faults.
# shellcheck disable=SC2016,SC2154

load common
load scripted
load probes

# on_gpu: an engine that loads at 50 W for a second, works at $1 watts for $2 seconds, and unloads.
on_gpu() {
    nvml 'power_mw 50000'
    engine "$(declare -f nvml)"'
        draw() { nvml "power_mw ${1}000" "util 99" "compute $$ 3000000000"; }
        draw 50; sleep 1
        draw "$1"; sleep 0.3; echo begun; sleep "$2"; echo done; sleep 0.3
        draw 50; sleep 0.3'
}

# spanned SECONDS SETTINGS: t.cfg runs that engine at `v` watts, and records the work as a span.
spanned() { echo "runner = \"fickle\"; params = { command = \"./engine \${v} $1\"; }; $2" >t.cfg; }

@test "energy is that of the measured span, without the loading around it" {
    on_gpu
    spanned 2.5 'matrix = { v = [300]; }; measure = { rounds = 1; warmup = 0; };'
    measure
    near power_w 300 0.06
    near tok_j '(100 / 300)' 0.06
}

@test "a span under two seconds has no energy, and a note says what would give one" {
    on_gpu
    spanned 0.2 'matrix = { v = [300]; }; measure = { rounds = 1; warmup = 0; };'
    measure
    no_figure energy_j
    no_figure tok_j
    figure vram_bytes '. == 3000000000'
    contains "$(bfw report)" 'work for longer'
}

@test "tok_j is compared and gated like any metric" {
    on_gpu
    spanned 2.1 'matrix = { v = [100, 300]; }; compare = { axis = "v"; metric = "tok_j"; };
        measure = { rounds = 6; warmup = 0; };'
    measure --gate 5%
    ((status == 3))
    holds "$output" '.comparisons[0] | .metric == "tok_j" and .verdict == "slower"
        and (.speedup * 3 - 1 | fabs) < 0.1'
}

@test "a probe that refuses, crashes or hangs costs its own figures, and is mentioned once" {
    work 'sleep 0.3'
    for fault in refuse crash hang; do
        once "( \"memory\", { probe = \"fickle\"; fault = \"$fault\"; } )" '1, 2, 3'
        BFW_HOOK_TIMEOUT=5 measure --fresh
        ((status == 0))
        said_once fickle
        for case in 0 1 2; do
            figure speed '. == 1' $case
            figure ram_bytes '. > 0' $case
            no_figure answer $case
        done
    done
}

@test "a misspelt probe or parameter is refused before anything runs" {
    work 'sleep 0.3'
    once '( "memroy" )'
    refused 'did you mean "memory"'
    once '( "meter" )'
    refused command
}

@test "probes make no stored result stale, and \"none\" gives no figure of theirs" {
    work 'sleep 0.3'
    once '"none"'
    measure
    no_figure ram_bytes
    for probes in '"auto"' '( "memory", "fickle" )'; do
        once "$probes"
        again
        [[ $(calls) == 0 ]]
    done
}

@test "a runner's own metric wins over a probe's of the same name" {
    work 'sleep 0.3'
    once '"auto"'
    sed -i 's/name = "speed"/name = "ram_bytes"/' t.cfg
    measure
    figure ram_bytes '. == 1'
}

@test "the template's probe gives its figure beside any runner" {
    work 'exec 20</dev/null 21</dev/null; sleep 1'
    once '( "open-files" )'
    measure --plugin-dir "$BFW_BUILD/test-plugins/open-files"
    figure open_files '. >= 10'
}
