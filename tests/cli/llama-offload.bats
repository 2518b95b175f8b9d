#!/usr/bin/env bats
# What fits, and where it runs. The GPU is llama.cpp's Vulkan backend on Mesa's software device.
# bats file_tags=slow
# shellcheck disable=SC2016,SC2154
load common
load llama

SMALL='args = "-p 0 -n 1 -r 1 -t 1 --no-warmup";'

# gpu_config SETTINGS [MORE]: a case on the software device, whose slow shaders are compiled once.
gpu_config() {
    need_llama
    GGML_VK_VISIBLE_DEVICES=0 "$LLAMA_BIN/llama-bench" --list-devices 2>&1 | grep -q 'Vulkan0: llvmpipe' ||
        missing "Mesa's software Vulkan device"
    llama_config "env = { GGML_VK_VISIBLE_DEVICES = \"0\"; MESA_SHADER_CACHE_DIR = \"$TOOLS/shaders\"; }; $1" "${2:-}"
}

@test "each offload puts the model where it says" {
    ln -s "$(tiny_model --experts 4 --ff 256)" model.gguf
    gpu_config "$SMALL reserve = 0;" 'matrix = { way = { all = { offload = "all"; };
        experts = { offload = "experts"; }; layers = { offload = "layers"; vram = "3M"; };
        none = { offload = "none"; }; }; };'
    llama_report 0 run
    holds "$output" 'all(.cases[]; .status == "ok") and (.cases | map(.details.buffers.tg1.Vulkan0.model_bytes)
        | .[0] > 4e6 and .[1] < 1.1e6 and .[2] > 0 and .[2] < 3145728 and .[3] == null)
        and .cases[3].details.placement == ["CPU"]'
    contains "$(command_of 3)" "-ngl 0 -dev none"
}

@test "attention with a cache type that the GPU lacks gets a warning, and the device is named" {
    gpu_config "$SMALL offload = \"all\";" 'matrix = { cache = { plain = { args = "-fa on"; };
        lacking = { args = "-fa on -ctk bf16 -ctv bf16"; }; }; };'
    llama_report 0 run
    holds "$output" '.cases | map(tostring | contains("graph splits")) == [false, true]
        and all(.details.device | startswith("llvmpipe (LLVM") and endswith("bits)"))'
}

@test "a GPU case with the device hidden is invalid" {
    gpu_config "$SMALL" 'matrix = { way = { known = { offload = "all"; vram = "8G"; };
        wrapped = { args = "-ngl 99"; wrap = "env"; }; }; };'
    llama_report 1 run --set env.GGML_VK_VISIBLE_DEVICES=9
    holds "$output" '.cases | map(.status) == ["invalid", "invalid"]
        and (.[0].reason | contains("would run on the CPU")) and (.[1].reason | contains("ran on the CPU"))'
}

@test "a CPU case that used the GPU is invalid" {
    gpu_config "$SMALL offload = \"none\"; wrap = \"./meddle\";"
    printf '%s\n' '#!/bin/bash' 'set -- "${@/#none/Vulkan0}"' 'set -- "${@/#-ngl/-mg}"' \
        '"$@" | sed "s/\"Vulkan0\"/\"none\"/; s/layers\": 99/layers\": 0/"' >meddle
    chmod +x meddle
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("tg1 used Vulkan0"))'
}

@test "the GPU running out of memory is a finding" {
    gpu_config "$SMALL depths = [0, 20000000];"
    llama_report 0 run
    holds "$output" '.cases[0] | .status == "oom" and (.series | length) == 1 and (.reason | contains("Memory"))'
}

@test "fit benchmarks what the fitter prints, and skips what has no room" {
    gpu_config "$SMALL fit = true; context = 4096;" 'matrix = { room = { ample = {};
        tight = { reserve = "2042M"; }; none = { vram = "1G"; }; }; };'
    llama_report 0 run
    holds "$output" '.cases | map(.status) == ["ok", "ok", "skipped"]
        and .[0].details.fit_result_params == "-c 4096 -ngl -1"
        and (.[1].details.fit_result_params | test("-ngl [12]$"))
        and .[1].details.buffers.tg1.Vulkan0.model_bytes < .[0].details.buffers.tg1.Vulkan0.model_bytes'
}

@test "fit keeps its account of the case, also when nothing is left to run" {
    ln -s "$(tiny_model --experts 4 --ff 256 --context 256)" model.gguf
    for build in 7423 9222; do
        need_llama $build
        llama_config 'depths = "auto"; args = "-fit on -fa on -ncmoe 2 -p 0 -n 2 -r 1 -t 1";'
        llama_report 0 run
        run -0 --separate-stderr bfw -c case.cfg -r json,layout=cases
        holds "$output" '.[0] | .context_size == 256 and .params.fit == [["-fa", "on"], ["-ncmoe", "2"]] and .note == null
            and (.perf | map(.n_depth)) == [254] and (.bench_params | contains("-ngl 999 -ot"))
            and (.perf[0].tensor_buft_overrides | startswith("blk\\.0\\.ffn_") and contains("=CPU;blk\\.1"))'
    done
}

@test "a failed fit is skipped, also where the fitter exits with 0" {
    for build in 7423 9222; do
        need_llama $build
        llama_config 'fit = true; args = "-fa off -ctv q8_0";'
        llama_report 1 run
        # The fitter logs from a thread, and on a busy machine it may exit before the cause is out.
        holds "$output" '.cases[0] | .status == "skipped" and (.reason | test("found no fit: .*(requires flash_attn|exited with code 1)"))'
    done
    need_llama 5649
    llama_config "fit = true;"
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.reason | contains("needs a build with llama-fit-params"))'
}

@test "a fit across two GPUs stays one test" {
    replayed llama-fit-params
    replayed
    echo '-c 8192 -ngl 49 -ts 25,24 -ot "blk\.24\.ffn_down.*=CUDA1,blk\.25\.ffn_up_exps=CPU"' >bin/llama-fit-params.stdout
    llama_config 'fit = true; args = "-nkvo -r 1 --delay 5 -p 0";'
    llama_report 1 run
    contains "$(<bin/llama-fit-params.calls)" "model.gguf -nkvo"
    lacks "$(<bin/llama-fit-params.calls)" "--delay"
    contains "$(<bin/llama-bench.calls)" '-nkvo 1 -r 1 --delay 5 -p 0 -ngl 49 -ts 25/24 -ot blk\.24\.ffn_down.*=CUDA1;blk\.25\.'
}

@test "plan skips what cannot fit, with the figures" {
    replayed
    llama_config 'vram = "5M"; ram = "6M"; reserve = "1M"; args = "-p ${prompt} -n 0";' \
        'matrix = { offload = ["all", "experts", "layers", "none"]; prompt = [16, 65536]; };'
    llama_report 0 plan
    holds "$output" '.cases | map(.status[:1]) == ["p", "s", "s", "s", "p", "s", "p", "s"]
        and .[1].details.kv_bytes == 67108864 and (.[1].reason | contains("needs 66.5 MiB of VRAM"))
        and (.[2].reason | contains("dense")) and (.[7].reason | contains("of RAM"))
        and .[0].details.note == "takes 2.8 MiB of 4.0 MiB usable VRAM"'
}

@test "the memory of the GPUs that the build lists is added up, less a reserve on each" {
    replayed
    printf '%s\n' "Available devices:" "  CUDA0: NVIDIA GeForce RTX 3090 (24124 MiB, 23853 MiB free)" \
        "  CUDA1: NVIDIA GeForce RTX 3090 (24124 MiB, 23853 MiB free)" \
        "  Vulkan0: NVIDIA GeForce RTX 3090 (24576 MiB, 23853 MiB free)" >bin/llama-bench.devices
    llama_config 'offload = "all";' 'matrix = { use = { both = {}; one = { args = "-dev CUDA1"; }; }; };'
    llama_report 0 plan
    holds "$output" '.cases | (.[0].details.note | contains("of 45.1 GiB")) and (.[1].details.note | contains("of 22.6 GiB"))'
}

@test "gpus selects on every backend, among the devices that are visible" {
    replayed
    llama_config 'gpus = "1"; vram = "8G";'
    CUDA_VISIBLE_DEVICES=2,3 llama_report 1 run
    for setting in CUDA_VISIBLE_DEVICES=3 HIP_VISIBLE_DEVICES=1 GGML_VK_VISIBLE_DEVICES=1 \
        ONEAPI_DEVICE_SELECTOR=level_zero:1 CUDA_DEVICE_ORDER=PCI_BUS_ID; do
        grep -qx "$setting" bin/llama-bench.env
    done
}
