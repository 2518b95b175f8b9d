#!/usr/bin/env bats
# The probes `memory`, `rapl`, `meter` and `noise`.
# shellcheck disable=SC2016,SC2154

load common
load scripted
load probes

MIB=$((1 << 20))
RAPL=/sys/class/powercap/intel-rapl

# holder: writes ./hold MIB SECONDS, a process that keeps that much memory for that long.
holder() {
    printf '#!/bin/sh\ndd if=/dev/zero bs=${1}M count=1 status=none | sleep "$2"\n' >hold
    chmod +x hold
}

# zone SUFFIX NAME MICROJOULES
zone() {
    fake "$RAPL$1/name" "$2"
    fake "$RAPL$1/energy_uj" "$3"
    fake "$RAPL$1/max_energy_range_uj" 65000000000
}

meter() {
    printf '#!/bin/bash\n%s\n' "$1" >watts
    chmod +x watts
    once '( { probe = "meter"; command = "./watts"; } )' "${2:-1}"
}

@test "memory: the peak is that of the whole tree, and a short peak is not missed" {
    holder
    work 'if [[ $1 == tree ]]; then ./hold 100 2 & ./hold 100 2; wait
          else dd if=/dev/zero of=/dev/null bs=100M count=1 status=none; sleep 0.3; fi'
    once '( "memory" )' '"tree", "brief"'
    measure
    figure ram_bytes ". > 200 * $MIB and . < 230 * $MIB"
    figure ram_bytes ". > 100 * $MIB and . < 120 * $MIB" 1
    contains "$(bfw report)" 'RAM adds up several processes'
}

@test "memory: mapped weights get a note, and mapped libraries do not" {
    truncate -s 100M weights.gguf libcuda.so.1
    cat >map.py <<'PYTHON'
import mmap, sys, time
with open(sys.argv[1], "rb") as file:
    mapped = mmap.mmap(file.fileno(), 0, mmap.MAP_SHARED | mmap.MAP_POPULATE, mmap.PROT_READ)
time.sleep(1)
PYTHON
    work "$TOOLS/venv/bin/python"' map.py "$1"'
    once '( "memory" )' '"libcuda.so.1"'
    measure
    figure ram_bytes ". > 100 * $MIB"
    lacks "$(bfw report)" 'mapped files'
    once '( "memory" )' '"weights.gguf"'
    measure
    contains "$(bfw report)" 'RAM includes mapped files such as weights'
    lacks "$(bfw plan -c t.cfg)" 'mapped files'
}

@test "a client's memory is not passed off as its engine's, nor this machine's energy as another's" {
    cp "$(command -v sleep)" docker
    for client in ssh docker-compose adb; do cp docker "$client"; done
    zone :0 package-0 1000000
    fake /proc/stat 'cpu 0'
    work 'fake /proc/stat "cpu 0" cpu{0..1023}" ${n}0000 0 0 0 0 0 0 0"
        ./$1 1; fake '$RAPL':0/energy_uj "${n}01000000"; ./$1 1.2'
    once '"auto"' '"docker", "ssh", "docker-compose", "adb"'
    measure
    for client in 0 1 2 3; do no_figure ram_bytes "$client"; done
    no_figure energy_j 3
    near energy_j 100 0.001 0
    no_figure energy_j 1
    lacks "$(warnings 0)" 'other processes'
    contains "$(bfw report)" "the engine's memory is out of sight"
}

@test "rapl: packages and their RAM are added across a wrap, and what overlaps them is not" {
    zone :0 package-0 64900000000
    zone :0:0 core 1000000
    zone :0:1 dram 1000000
    zone :1 psys 1000000
    zone :2 package-1 1000000
    zone -mmio:0 package-0 1000000
    work 'sleep 1
        fake '$RAPL':0/energy_uj 100000000
        for zone in :0:0 :0:1 :1 :2 -mmio:0; do fake '$RAPL'$zone/energy_uj 31000000; done
        sleep 1.2'
    once '( "rapl" )'
    measure
    near energy_j '(200 + 30 + 30)' 0.001
    contains "$(bfw report)" 'CPU and RAM (RAPL)'
}

@test "rapl: a counter that stands still, or is reset, gives no energy" {
    zone :0 package-0 9000000000
    work 'sleep 1; [[ $1 == still ]] || fake '$RAPL':0/energy_uj "$((10 - n))000000"; sleep 1.2'
    once '( "rapl" )' '"still", "reset"'
    measure
    no_figure energy_j 0
    no_figure energy_j 1
}

@test "rapl: a forbidden counter is mentioned once, with the remedy" {
    zone :0 package-0 1000000
    chmod 000 "root$RAPL:0/energy_uj"
    work 'sleep 0.3'
    once '"auto"' '1, 2'
    without_rights=()
    ((EUID)) || without_rights=(setpriv --bounding-set '-dac_override,-dac_read_search')
    run -0 --separate-stderr "${without_rights[@]}" bfw -c t.cfg -r json
    said_once 'sudo chmod a+r'
    figure ram_bytes '. > 0' 1
}

@test "meter: its watts count alone, however the lines are dressed" {
    zone :0 package-0 1000000
    work 'sleep 1; fake '$RAPL':0/energy_uj 900000000; sleep 3'
    meter 'printf "\xef\xbb\xbf"; while printf " 231.5 W\r\n\n"; do sleep 0.1; done'
    sed -i 's/( { probe/( "rapl", { probe/' t.cfg
    measure
    near power_w 231.5 0.02
    contains "$(bfw report)" 'wall meter'
}

@test "meter: a silence gives no energy, nor does a phase of only a few readings" {
    work 'sleep 4'
    meter 'for _ in {1..20}; do echo 100; done; exec sleep 60'
    measure
    no_figure energy_j
    meter 'while echo 100; do sleep 1; done'
    measure --fresh
    no_figure energy_j
    contains "$(bfw report)" 'no energy figure for a measured phase under'
}

@test "meter: a command that ends, or prints something else, is explained once" {
    work 'sleep 0.5'
    meter 'echo 100' '1, 2'
    measure
    said_once 'it must keep printing watts'
    for line in 231,5 -3 'power: on'; do
        meter "echo '$line'; exec sleep 60" '1, 2'
        measure --fresh
        said_once "its command printed \"$line\""
        figure speed '. == 1' 1
    done
}

@test "noise: other processes' CPU time, swapping and heat warn in the run that they met" {
    fake /proc/stat 'cpu 0'
    fake /proc/vmstat 'pswpin 0' 'pswpout 0'
    for cpu in /sys/devices/system/cpu/cpu[0-9]*; do
        mkdir -p "root$cpu/thermal_throttle"
        ln -s "$PWD/root/heat" "root$cpu/thermal_throttle/package_throttle_count"
    done
    fake /heat 17
    work 'sleep 0.6
        if [[ $1 == noisy ]]; then
            fake /proc/stat "cpu 0" cpu{0..1023}" 90000 0 0 0 0 0 0 0"
            fake /proc/vmstat "pswpin 9000" "pswpout 0"
            fake /heat 18
        fi'
    once '( "noise" )' '"quiet", "noisy"'
    measure
    lacks "$(warnings 0)" 'other processes'
    lacks "$(warnings 0)" 'swapped'
    lacks "$(warnings 0)" 'too hot'
    contains "$(warnings 1)" 'other processes used a real share of the CPU'
    contains "$(warnings 1)" 'the machine swapped'
    contains "$(warnings 1)" 'the CPU slowed down because it was too hot'
}

@test "noise: a governor that saves power warns, unless its preference is for speed" {
    fake /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor powersave
    fake /sys/devices/system/cpu/cpu0/cpufreq/energy_performance_preference balance_power
    work 'sleep 0.3'
    once '"auto"'
    measure
    contains "$(warnings)" 'the CPU governor saves power'
    fake /sys/devices/system/cpu/cpu0/cpufreq/energy_performance_preference balance_performance
    measure --fresh
    lacks "$(warnings)" 'governor'
}
