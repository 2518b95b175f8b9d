#!/usr/bin/env bats
# Other people's GPUs: which of them count, how much room they have, and what really ran on them.
# The hardware is scripted. The model has eight layers of 1.1 MiB, so a card has a few MiB.
# shellcheck disable=SC2016,SC2154
load common
load llama

CARD="AMD Radeon RX 9070 XT (RADV GFX1201)"
BUILT_IN="AMD Ryzen 7 9800X3D 8-Core Processor (RADV RAPHAEL_MENDOCINO)"
ONE_TEST='args = "-p 0 -n 8"; reserve = 0;'

setup() {
    common_setup
    replayed
    ln -s "$(tiny_model --layers 8)" model.gguf
    mkdir -p root/sys/class/drm
    printf '#!/bin/sh\nexit 9\n' >root/nvidia-smi
    chmod +x root/nvidia-smi
    export BFW_SYSROOT=$PWD/root PATH=$PWD/root:$PATH
    # The row repeats -ngl, as llama-bench's does.
    cat >bin/llama-bench.end <<EOF
layers=\$(echo "\$*" | sed -nE 's/.*-ngl ([0-9]+).*/\1/p')
jq -c ".model_filename = \"$PWD/model.gguf\" | .n_gpu_layers = \${layers:-99}" "$DATA/llama/2026-08/ok-verbose.stdout"
EOF
}

# lists DEVICE...: what --list-devices prints.
lists() { printf '  %s\n' "Available devices:" "$@" >bin/llama-bench.devices; }

# logs DEVICE MIB [LINE...]: the run puts that much of the model on the device.
logs() {
    printf '%s\n' "load_tensors: $1 model buffer size = $2 MiB" \
        "sched_reserve: $1 compute buffer size = 0.10 MiB" "${@:3}" >bin/llama-bench.stderr
}

# card NUMBER VENDOR DEVICE [FILE VALUE]...: a GPU in /sys.
card() {
    local directory=root/sys/class/drm/card$1/device
    mkdir -p "$directory/drm/renderD$((128 + $1))"
    set -- vendor "$2" device "${@:3}"
    while (($#)); do
        echo "$2" >"$directory/$1"
        shift 2
    done
}

# in_docker [PARAMETERS]: plans a case whose image is still to be pulled.
in_docker() {
    printf '#!/bin/sh\n[ "$1" = --version ] && exec cat version\necho "No such image" >&2\nexit 1\n' >docker
    chmod +x docker
    echo "runner = \"docker-llama-bench\";
        params = { client = \"./docker\"; model = \"model.gguf\"; offload = \"all\"; ${1:-} };" >case.cfg
    llama_report 0 plan
    planned=$(jq -r '.cases[0].command // [] | join(" ")' <<<"$output")
}

@test "an integrated GPU beside a card does not count, unless -dev names it" {
    lists "Vulkan0: $BUILT_IN (32 MiB, 32 MiB free)" "Vulkan1: $CARD (6 MiB, 6 MiB free)"
    llama_config "$ONE_TEST" 'matrix = { way = { all = { offload = "all"; };
        layers = { offload = "layers"; }; named = { offload = "all"; args = "-dev Vulkan0"; }; }; };'
    llama_report 0 plan
    holds "$output" '.cases | map(.status) == ["skipped", "pending", "pending"]
        and (.[0].reason | contains("there is 6.0 MiB") and endswith("offload = \"layers\" (-ngl 4) would fit"))
        and (.[2].details.note | contains("of 32.0 MiB usable VRAM"))'
    contains "$(command_of 1)" "-ngl 4"
}

@test "the cards that llama.cpp would use are added up, each once" {
    lists "CUDA0: NVIDIA GeForce RTX 3090 (100 MiB, 100 MiB free)" \
        "CUDA1: NVIDIA GeForce RTX 3060 (20 MiB, 20 MiB free)" \
        "Vulkan0: NVIDIA GeForce RTX 3090 (101 MiB, 101 MiB free)" "Vulkan1: $CARD (400 MiB, 400 MiB free)"
    llama_config "$ONE_TEST offload = \"all\";" 'matrix = { way = { every = {};
        main = { args = "-sm none -mg 1"; }; split = { args = "-ts 1/0/1"; }; }; };'
    llama_report 0 plan
    holds "$output" '.cases | map(.details.note | capture("of (?<room>[0-9]+)").room) == ["520", "20", "500"]'
}

@test "gpus counts among the devices that llama.cpp would use" {
    lists "Vulkan0: $BUILT_IN (32 MiB, 32 MiB free)" "Vulkan1: $CARD (16 MiB, 16 MiB free)"
    logs Vulkan1 9.00
    llama_config "$ONE_TEST" 'matrix = { gpus = ["0", "0,1"]; };'
    llama_report 0 run
    holds "$output" '.cases | map(.status) == ["ok", "skipped"] and (.[0].fingerprint | has("gpus"))'
    grep -qx GGML_VK_VISIBLE_DEVICES=1 bin/llama-bench.env
}

@test "a GPU that shares the RAM does not add to it" {
    llama_config "$ONE_TEST ram = \"8M\";" 'matrix = { offload = ["all", "layers"]; };'
    for gpu in "CUDA0: NVIDIA GB10" "Vulkan0: Intel(R) Arc(tm) B390 (PTL)" "SYCL0: Intel(R) Arc(TM) B370 GPU"; do
        lists "$gpu (8 MiB, 8 MiB free)"
        llama_report 0 plan
        holds "$output" '.cases | map(.status) == ["skipped", "skipped"] and (.[1].reason | contains("which the GPU shares"))'
    done
    lists "CUDA0: NVIDIA GeForce RTX 5090 (8 MiB, 8 MiB free)"
    llama_report 0 plan
    holds "$output" '.cases | map(.status) == ["skipped", "pending"]'
}

@test "a case is sized by what is free, and what is stored does not depend on that" {
    logs Vulkan0 9.00
    llama_config "$ONE_TEST" 'matrix = { offload = ["all", "layers"]; };'
    lists "Vulkan0: $CARD (16 MiB, 6 MiB free)"
    llama_report 0 run
    holds "$output" '.cases | map(.status) == ["skipped", "ok"] and .[1].details.gpu_layers == 4
        and (.[0].reason | startswith("other programs hold 10.0 MiB of VRAM"))'
    lists "Vulkan0: $CARD (16 MiB, 16 MiB free)"
    llama_report 0 run
    lists "Vulkan0: $CARD (16 MiB, 1 MiB free)"
    llama_report 0 run
    holds "$output" '.cases | map(.status) == ["ok", "ok"] and .[1].details.gpu_layers == 4'
    [[ $(grep -c -- -ngl bin/llama-bench.calls) == 2 ]]
}

@test "a take that is continued keeps its layers, whatever is free" {
    logs Vulkan0 4.00
    llama_config "$ONE_TEST offload = \"layers\";"
    local rounds=0
    for free in 6 16 3; do
        lists "Vulkan0: $CARD (16 MiB, $free MiB free)"
        llama_report 0 run --set measure.rounds=$((++rounds)) --set measure.warmup=0
    done
    [[ $(grep -o -- '-ngl [0-9]*' bin/llama-bench.calls) == $'-ngl 4\n-ngl 4\n-ngl 4' ]]
    contains "$output" "placement is kept, but other programs hold 13.0 MiB"
}

@test "a take that is continued keeps its fit" {
    replayed llama-fit-params
    logs Vulkan0 4.00
    llama_config 'args = "-p 0 -n 8"; fit = true;'
    for rounds in 1 2; do
        echo "-c 4096 -ngl $((rounds + 2))" >bin/llama-fit-params.stdout
        llama_report 0 run --set measure.rounds=$rounds --set measure.warmup=0
    done
    [[ $(grep -o -- '-ngl [0-9]*' bin/llama-bench.calls) == $'-ngl 3\n-ngl 3' ]]
}

@test "a take keeps the layers that ran, and not those that were out of memory" {
    logs Vulkan0 4.00
    echo 'case $* in *999*) echo "failed to allocate" >&2; exit 1 ;; esac' | cat - bin/llama-bench.end >end
    mv end bin/llama-bench.end
    llama_config "$ONE_TEST offload = \"layers\";" 'measure = { warmup = 0; };'
    lists "Vulkan0: $CARD (16 MiB, 16 MiB free)"
    llama_report 1 run
    lists "Vulkan0: $CARD (16 MiB, 6 MiB free)"
    llama_report 0 run --retry
    lists "Vulkan0: $CARD (16 MiB, 16 MiB free)"
    llama_report 0 run --set measure.rounds=2
    [[ $(grep -o -- '-ngl [0-9]*' bin/llama-bench.calls | xargs) == "-ngl 999 -ngl 4 -ngl 4" ]]
}

@test "a build that lists no devices is sized by what nvidia-smi finds free" {
    cp "$DATA/llama/ik/help.stdout" bin/llama-bench.help
    printf '%s\n' '#!/bin/sh' 'case $1 in *free) echo "0, 6" ;; *total*) echo "0, NVIDIA RTX A4000, 16, 580.95" ;; esac' >root/nvidia-smi
    llama_config "$ONE_TEST offload = \"layers\";"
    llama_report 0 plan
    contains "$(command_of 0)" "-ngl 4"
    CUDA_VISIBLE_DEVICES=0 llama_report 0 plan
    contains "$(command_of 0)" "-ngl 999"
}

@test "the report names the device that ran" {
    lists "Vulkan0: $BUILT_IN (32 MiB, 32 MiB free)" "Vulkan1: $CARD (16 MiB, 16 MiB free)"
    logs Vulkan1 9.00
    llama_config "$ONE_TEST"
    llama_report 0 run
    holds "$output" ".cases[0].details.device == \"$CARD\""
    run -0 bfw -c case.cfg
    contains "$output" "$CARD"
    lacks "$output" "$BUILT_IN"
}

@test "weights that fell to the CPU make a GPU case invalid" {
    lists "CUDA0: NVIDIA GeForce RTX 3090 (16 MiB, 16 MiB free)"
    logs CUDA0 1.50
    llama_config "$ONE_TEST" 'matrix = { way = { all = { offload = "all"; };
        typed = { args = "-ngl 99"; }; few = { args = "-ngl 2"; }; unasked = {}; }; };'
    llama_report 1 run
    holds "$output" '.cases | map(.status) == ["invalid", "invalid", "ok", "ok"]
        and (.[0].reason | contains("1.5 MiB of weights on the GPU where at least 9.0 MiB were planned"))
        and map(tostring | contains("rest on the CPU"))[2:] == [false, true]'
}

@test "attention that fell to the CPU gets a warning" {
    lists "CUDA0: NVIDIA GeForce RTX 3090 (16 MiB, 16 MiB free)"
    llama_config "$ONE_TEST offload = \"all\";"
    logs CUDA0 9.00 "sched_reserve: graph splits = 2"
    llama_report 0 run
    lacks "$output" "on the CPU"
    logs CUDA0 9.00 "sched_reserve: graph splits = 18"
    llama_report 0 run --fresh
    contains "$output" "ran on the CPU (18 graph splits)"
    logs CUDA0 9.00 "resolve: layer 0 is assigned to device CUDA0 but Flash Attention is assigned to device CPU"
    llama_report 0 run --fresh
    contains "$output" "llama.cpp turned it off"
}

@test "a run that is out of memory names the setting that would fit" {
    lists "CUDA0: NVIDIA GeForce RTX 3090 (16 MiB, 6 MiB free)"
    echo 'echo "alloc_tensor_range: failed to allocate CUDA0 buffer" >&2; exit 1' >bin/llama-bench.end
    llama_config "$ONE_TEST"
    run bfw -c case.cfg
    contains "$output" 'offload = "layers" (-ngl 4) would fit'
}

@test "the variables that choose a driver reach llama.cpp, and others do not" {
    llama_config "$ONE_TEST"
    AMD_VULKAN_ICD=RADV HSA_ENABLE_SDMA=0 GPU_MAX_HW_QUEUES=1 HSA_PATH=/opt llama_report 0 run
    [[ $(grep -E '^(AMD|HSA|GPU)_' bin/llama-bench.env | sort | xargs) == \
        "AMD_VULKAN_ICD=RADV GPU_MAX_HW_QUEUES=1 HSA_ENABLE_SDMA=0" ]]
}

@test "a case for an APU waits for its image, where one for a card is skipped at once" {
    card 0 0x1002 0x1586 mem_info_vram_total 1048576 mem_info_gtt_total 1048576
    in_docker "reserve = 0;"
    holds "$output" '.cases[0].status == "pending"'
    card 0 0x1002 0x7550
    in_docker "reserve = 0;"
    holds "$output" '.cases[0].status == "skipped"'
}

@test "the automatic image is one that the GPU can run" {
    card 0 0x8086 0x5917
    in_docker
    contains "$planned" "llama.cpp:full-vulkan "
    card 0 0x8086 0x9a49
    in_docker
    contains "$planned" "llama.cpp:full-intel "
    printf '#!/bin/sh\necho "0, NVIDIA GB10, [N/A], 580.95"\n' >root/nvidia-smi
    card 0 0x0000 0x0000
    in_docker
    contains "$planned" "llama.cpp:full-cuda13 "
}

@test "an Arc of unknown size outranks a Ryzen's own GPU" {
    card 0 0x8086 0xe20b
    card 1 0x1002 0x164e mem_info_vram_total 2147483648 mem_info_gtt_total 33000000000
    in_docker
    contains "$planned" "--device /dev/dri/renderD128"
    lacks "$planned" renderD129
}

@test "Jetson gets its runtime, and Podman its devices under any name" {
    mkdir root/etc
    echo "# R36 (release)" >root/etc/nv_tegra_release
    in_docker
    contains "$planned" "--runtime nvidia"
    lacks "$planned" --gpus
    echo "podman version 5.4.2" >version
    in_docker
    contains "$planned" "--device nvidia.com/gpu=all"
}

@test "programs that are mounted by a relative path count, and a named volume gets a warning" {
    printf '#!/bin/sh\n[ "$1" = image ] && exec echo sha256:1\nexec cat bin/llama-bench.help\n' >docker
    chmod +x docker
    echo 'runner = "docker-llama-bench";
        params = { client = "./docker"; model = "model.gguf"; offload = "none"; };
        matrix = { way = { bound = { docker_args = "--mount type=bind,src=./bin,dst=/app"; };
            named = { volumes = "bin:/app"; }; elsewhere = { volumes = "shaders:/cache"; }; }; };' >case.cfg
    llama_report 0 plan
    holds "$output" '[.cases[].fingerprint | has("program")] == [true, false, false]'
    holds "$output" '[.cases[].warnings | any(test("named volume"))] == [false, true, false]'
}
