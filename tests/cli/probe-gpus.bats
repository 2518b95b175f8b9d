#!/usr/bin/env bats
# The probes `nvidia` and `drm`, on a stand-in for NVIDIA's library and on scripted trees of /sys.
# shellcheck disable=SC2016,SC2154

load common
load scripted
load probes

GIB=$((1 << 30))
CARD=/sys/class/drm/card0

# card VENDOR DEVICE SLOT
card() {
    fake $CARD/device/vendor "$1"
    fake $CARD/device/uevent "PCI_ID=${1#0x}:$2" "PCI_SLOT_NAME=$3"
    fake $CARD/device/hwmon/hwmon3/name driver
}

sensor() { fake "$CARD/device/hwmon/hwmon3/$1" "$2"; }

@test "nvidia: memory is that of the engine's processes, and energy that of the GPUs they use" {
    nvml 'name Used' 'power_mw 300000' gpu 'name Idle' 'power_mw 100000'
    work 'sleep 3 &
        nvml "name Used" "power_mw 300000" "util 99" "temp_c 71" "compute $$ 3000000000" \
            "graphics $$ 3000000000" "graphics $! 1000000000" "graphics 1 500000000" \
            gpu "name Idle" "power_mw 100000" "temp_c 90" "graphics $$ 6000000"
        wait'
    once '( "nvidia" )'
    measure
    figure vram_bytes '. == 4000000000'
    figure temperature_c '. == 71'
    near power_w 300 0.05
    contains "$(bfw report)" 'Used (GPU 0)'
    lacks "$(bfw report)" 'Idle'
}

@test "nvidia: a GPU without a counter has its power added up, and a counter that is reset gives none" {
    nvml 'power_mw 200000' 'fail Energy 3'
    work 'nvml "power_mw 200000" "fail Energy 3" "util 99" "compute $$ 3000000000"; sleep 2.2'
    once '( "nvidia" )'
    measure
    near power_w 200 0.02

    nvml 'power_mw 200000' 'energy_mj 9000000'
    work 'nvml "power_mw 200000" "util 99" "compute $$ 3000000000"; sleep 2.2'
    measure
    no_figure energy_j
    figure vram_bytes '. == 3000000000'
}

@test "nvidia: heat and the hardware's brake warn, and the power cap does not" {
    nvml 'name GPU'
    work 'nvml "util 99" "reasons $1" "compute $$ 3000000000"; sleep 1; nvml "name GPU"'
    once '( "nvidia" )' '"0x4", "0x24", "0x88"'
    measure
    [[ -z $(warnings 0) ]]
    contains "$(warnings 1)" 'the GPU slowed down because it was too hot'
    contains "$(warnings 2)" 'check its power supply'
}

@test "nvidia: another model on the engine's GPU warns, and a desktop or another GPU does not" {
    fake /proc/4242/comm ollama
    desktop='"compute 7710 276824064" "graphics 1200 2000000000"'
    nvml 'compute 7710 276824064' 'compute 4242 9000000000'
    work 'case $1 in
        desktop) nvml "util 99" "compute $$ 3000000000" '"$desktop"' ;;
        shared) nvml "util 99" "compute $$ 3000000000" "compute 4242 9000000000" '"$desktop"' ;;
        apart) nvml "util 99" "compute $$ 3000000000" gpu "reasons 0x20" "compute 4242 9000000000" ;;
        cpu) nvml "compute $$ 400000000" "compute 4242 9000000000" ;;
        esac
        sleep 1; nvml "compute 7710 276824064" "compute 4242 9000000000"'
    once '( "nvidia" )' '"desktop", "shared", "apart", "cpu"'
    measure
    [[ -z $(warnings 0)$(warnings 2)$(warnings 3) ]]
    contains "$(warnings 1)" 'another process held the GPU: ollama (pid 4242); stop it'
}

@test "nvidia: a small process that kept the GPU busy before the run warns" {
    fake /proc/4242/comm miner
    nvml 'util 95' 'compute 4242 300000000'
    work 'nvml "util 99" "compute 4242 300000000" "compute $$ 3000000000"; sleep 1'
    once '( "nvidia" )'
    measure
    contains "$(warnings)" 'another process held the GPU: miner (pid 4242)'
}

@test "nvidia: memory that the driver does not tell is null, as under WSL" {
    nvml 'name GPU'
    work 'nvml "util 99" "compute $$ -1"; sleep 1'
    once '( "nvidia" )'
    measure
    no_figure vram_bytes
    figure temperature_c '. == 40'
    contains "$(bfw report)" 'does not tell this user what memory'
}

@test "nvidia: inside a container, the processes that came with the run are the engine's" {
    mkdir -p root/proc/self/ns
    touch 'root/proc/self/ns/pid:[4026532500]'
    ln -s 'pid:[4026532500]' root/proc/self/ns/pid
    nvml 'compute 5000001 200000000'
    work 'nvml "util 99" "compute 5000001 200000000" "compute 5000002 3000000000"; sleep 1'
    once '( "nvidia" )'
    measure
    figure vram_bytes '. == 3000000000'
    contains "$(bfw report)" 'counts all that came during the run'
}

@test "nvidia: a GPU with too many processes to list is not left out in silence" {
    nvml "$(printf 'compute 50000%02d 1\n' {1..65})"
    work 'sleep 0.3'
    once '( "nvidia" )'
    measure
    said_once 'more than 64 processes'
}

@test "nvidia: no driver is no news, and a broken one is mentioned once" {
    work 'sleep 0.3'
    once '"auto"' '1, 2'
    measure
    lacks "$stderr$(warnings)" nvidia
    nvml 'fail Init 18'
    measure --fresh
    said_once 'Driver/library version mismatch'
    figure ram_bytes '. > 0' 1
}

@test "drm: a Radeon's memory counts each context once, its power is added up, and heat warns" {
    card 0x1002 744C 0000:03:00.0
    fake $CARD/device/gpu_busy_percent 99
    sensor power1_average 250000000
    sensor temp1_input 65000
    sensor temp2_input 110000
    sensor temp2_crit 110000
    work 'own=("drm-client-id: 7" "drm-pdev: 0000:03:00.0" "drm-memory-vram: 2097152 KiB"
               "drm-resident-vram: 2097152 KiB" "drm-resident-gtt: 64 MiB")
        fake /proc/$$/fdinfo/5 "${own[@]}"
        fake /proc/$$/fdinfo/6 "${own[@]}"
        fake /proc/$$/fdinfo/7 "drm-client-id: 8" "drm-pdev: 0000:03:00.0" "drm-memory-vram: 1024 MiB"
        fake /proc/$$/fdinfo/8 "drm-client-id: 9" "drm-pdev: 0000:09:00.0" "drm-memory-vram: 512 MiB"
        sleep 2.2'
    once '( "drm" )'
    measure
    figure vram_bytes ". == 3 * $GIB"
    figure temperature_c '. == 65'
    near power_w 250 0.02
    contains "$(warnings)" 'too hot'
}

@test "drm: an APU's memory includes mapped RAM, and its power is never added to the CPU's" {
    card 0x1002 1586 0000:c1:00.0
    sensor power1_input 80000000
    fake /sys/class/powercap/intel-rapl:0/name package-0
    fake /sys/class/powercap/intel-rapl:0/energy_uj 1000000
    work 'fake /proc/$$/fdinfo/5 "drm-client-id: 7" "drm-pdev: 0000:c1:00.0" \
            "drm-resident-vram: 512 MiB" "drm-resident-gtt: 3584 MiB"
        sleep 1; fake /sys/class/powercap/intel-rapl:0/energy_uj 150000000; sleep 1.2'
    once '( "drm", "rapl" )'
    measure
    figure vram_bytes ". == 4 * $GIB"
    near power_w 80 0.02
}

@test "drm: an Arc's energy comes from the counter that moves, and only if the engine uses it" {
    card 0x8086 E20B 0000:03:00.0
    sensor energy1_input 0
    sensor energy2_input 5000000
    work '[[ $1 == cpu ]] ||
            fake /proc/$$/fdinfo/5 "drm-client-id: 7" "drm-pdev: 0000:03:00.0" "drm-total-vram0: 1024 MiB"
        counter='$CARD'/device/hwmon/hwmon3/energy2_input
        sleep 1; fake $counter $(($(<root$counter) + 400000000)); sleep 1.2'
    once '( "drm" )' '"gpu", "cpu"'
    measure
    near energy_j 400 0.001
    figure vram_bytes ". == $GIB"
    no_figure energy_j 1
    no_figure vram_bytes 1
}

@test "drm: ROCm's own count gives the engine's memory, and names another model on its GPU" {
    card 0x1002 744C 0000:03:00.0
    fake $CARD/device/drm/renderD129/dev 226:129
    fake /sys/class/kfd/kfd/topology/nodes/1/properties 'simd_count 192' 'drm_render_minor 129'
    fake /sys/class/kfd/kfd/topology/nodes/1/gpu_id 51545
    fake /sys/class/kfd/kfd/proc/4242/vram_51545 9000000000
    fake /sys/class/kfd/kfd/proc/4243/vram_77777 9000000000
    fake /proc/4242/comm ollama
    work 'fake /sys/class/kfd/kfd/proc/$$/vram_51545 3000000000; sleep 1'
    once '( "drm" )'
    measure
    figure vram_bytes '. == 3000000000'
    contains "$(warnings)" 'another process held the GPU: ollama (pid 4242); stop it'
}
