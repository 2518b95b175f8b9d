#!/usr/bin/env bats
# The live display, the machine's facts and the warnings about it.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    steady_engine
    versus '100, 120' 'measure = { rounds = 3; warmup = 0; };'
}

teardown() { terminal kill-server 2>/dev/null || true; }

terminal() { tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&-; }
lines_showing() { terminal capture-pane -p -S - | grep -c "$1"; }
shows() { lines_showing "$1" >/dev/null; }

# fake PATH CONTENT: a file of /sys or /proc.
fake() {
    export BFW_SYSROOT=$PWD/root
    mkdir -p "$(dirname "root$1")"
    printf '%b\n' "$2" >"root$1"
}

# nvidia GPUS_FILE [PROCESSES_FILE]: an nvidia-smi that answers with them.
nvidia() {
    mkdir -p bin
    printf '#!/bin/sh\ncat "%s"\n' "$1" >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    PATH=$PWD/bin:$PATH
}

@test "without a terminal there is one plain line for each run" {
    measure
    [[ $(grep -c '^\[[1-6]/6\] v=1[02]0, round [1-3]: ok in .* 1[02]0.00' <<<"$stderr") == 6 ]]
    lacks "$stderr" $'\033'
}

@test "on a terminal the display is live, survives a resize and leaves only the report" {
    command -v tmux >/dev/null || missing tmux
    engine '((n == 5)) && until [[ -e go ]]; do sleep 0.1; done; echo "speed $1.000"'
    versus '100, 120' 'measure = { max_rounds = 3; warmup = 0; };'
    terminal new-session -d -x 80 -y 40 'seq 9; bfw -c t.cfg; echo ended; sleep 60'
    eventually shows 'round 3: v='
    shows '4 runs done, about 2 left, about .* to go'
    shows 'so far: 120 1.20 inconclusive'
    terminal resize-window -x 30
    sleep 0.6
    terminal resize-window -x 80
    eventually shows 'to go'
    [[ $(lines_showing 'round 3') == 1 ]]
    touch go
    eventually shows ended
    shows Verdict
    run ! shows elapsed
}

@test "NVIDIA, AMD and Intel GPUs are found, and unknown memory is unknown" {
    printf '0, NVIDIA GeForce RTX 4090, 24564, 550.54\n1, NVIDIA GB10, [N/A], 550.54\n' >gpus.csv
    nvidia "$PWD/gpus.csv"
    fake /sys/class/drm/card0/device/vendor 0x1002
    fake /sys/class/drm/card0/device/mem_info_vram_total 17163091968
    fake /sys/class/drm/card0/device/drm/renderD128/dev 226:128
    fake /sys/class/drm/card0-DP-1/device/vendor 0x1002
    fake /sys/class/drm/card1/device/vendor 0x8086
    measure
    holds "$output" '[.machines[0].gpus[] | [.vendor, .index, .memory_bytes]] ==
        [["nvidia", 0, 25757220864], ["nvidia", 1, null], ["amd", 0, 17163091968], ["intel", 0, null]]'
    holds "$output" '.machines[0].gpus[2].nodes == ["/dev/dri/renderD128"]'
    contains "$(bfw report)" 'RTX 4090 24.0 GiB (driver 550.54)'
}

@test "a new GPU driver makes results stale" {
    echo '0, NVIDIA GeForce RTX 4090, 24564, 550.54' >gpus.csv
    nvidia "$PWD/gpus.csv"
    measure
    sed -i 's/550.54/560.1/' gpus.csv
    contains "$(bfw plan -c t.cfg)" 'stale: driver changed'
}
