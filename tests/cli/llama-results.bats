#!/usr/bin/env bats
# What becomes of llama-bench's rows, its log and its failures.
# shellcheck disable=SC2016,SC2154
load common
load llama

# answers FILE ARGS [PARAMETERS]: a case whose llama-bench prints FILE, as if for ./model.gguf.
answers() {
    replayed
    llama_config "args = \"$2\"; ${3:-}"
    sed -E "s|\"model_filename\": \"[^\"]*\"|\"model_filename\": \"$PWD/model.gguf\"|" \
        "$DATA/llama/$1" >bin/llama-bench.stdout
}

@test "a real run keeps its samples and buffer sizes, and is not repeated" {
    need_llama
    llama_config 'args = "-p 8 -n 2 -r 3 -t 1"; depths = [300, 0];'
    llama_report 0 run
    holds "$output" '.cases[0] | .status == "ok"
        and (.series | map(.labels.test)) == ["pp8", "tg2", "pp8@d300", "tg2@d300"]
        and (.series[0].metrics.tok_s.within | (.samples | length) == 3 and .stddev > 0)
        and .details.placement == ["CPU"] and .details.weights_bytes == 2888704
        and .details.buffers.tg2.CPU.kv_bytes == 262144
        and .details.buffers["tg2@d300"].CPU.kv_bytes == .details.kv_bytes
        and .details.buffers["tg2@d300"].CPU_Mapped.model_bytes == 2883584'
    local first=$output
    llama_report 0 run --set models_dir=elsewhere
    [[ $(jq -c '.cases[0] | [.runs, .details]' <<<"$output") == "$(jq -c '.cases[0] | [.runs, .details]' <<<"$first")" ]]
}

@test "llama-quick.cfg gives an interval on a model of the user's" {
    need_llama
    PATH=$PATH:$LLAMA_BIN run -0 --separate-stderr bfw -c llama-quick -r json \
        --set model="$(tiny_model)" --set measure.rounds=8 --set measure.warmup=0 --set measure.seed=3
    holds "$output" '.comparisons | map(.labels.test) == ["pp128", "tg32"] and all(.paired and .ci != null)'
}

@test "running out of memory at depth keeps the shallower rows and names the rest" {
    need_llama
    llama_config 'args = "-p 0 -n 2 -r 1 -t 1"; depths = [0, 64, 50000000, 60000000];
        wrap = "prlimit --as=8000000000";'
    llama_report 0 run
    holds "$output" '.cases[0] | .status == "oom" and (.series | map(.labels.test)) == ["tg2", "tg2@d64"]
        and (.reason | endswith("missing: tg2@d50000000, tg2@d60000000"))'
}

@test "a failure gives llama.cpp's own cause and a remedy, and the other cases go on" {
    need_llama
    head -c 1500000 "$(tiny_model)" >cut.gguf
    cp "$(tiny_model)" a,b.gguf
    llama_config 'args = "-p 0 -n 2 -r 1 -t 1";' 'matrix = { case = {
        cache = { args = "-ctv q8_0"; }; rule = { args = "-ot exps=CUDA0"; }; cut = { model = "cut.gguf"; };
        comma = { model = "a,b.gguf"; }; program = { bin_dir = "nowhere"; }; good = {}; }; };'
    llama_report 1 run
    holds "$output" '.cases | map(.status) == ["failed", "failed", "failed", "failed", "failed", "ok"]
        and (.[0].reason | contains("requires flash_attn; add -fa on"))
        and (.[1].reason | contains("invalid parameter for argument: -ot (unrecognized buffer type"))
        and (.[2].reason | contains("cut.gguf")) and (.[3].reason | contains("comma"))
        and (.[4].reason | contains("set bin_dir"))'
}

@test "the rows and log of August 2026 are read" {
    answers 2026-08/ok-load-mode.stdout "-p 0 -n 8 -t 1 -r 1 --no-mmap -fa on -ctv q8_0"
    cp "$DATA/llama/2026-08/ok-verbose.stderr" bin/llama-bench.stderr
    llama_report 0 run
    holds "$output" '.cases[0] | .series[0].metrics.tok_s.values == [2413.435353]
        and .details.buffers.tg8.CPU.compute_bytes == 73400'
}

@test "a row that differs from the request is invalid, and never counts" {
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8 -fa on"
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and ([.series[].metrics.tok_s.values[]] == [])
        and (.reason | contains("-fa 1 was asked for, but a row has flash_attn = auto"))'
    llama_report 0 run --set verify=false
    contains "$output" "flash_attn = auto"

    answers 2026-08/ok-verbose.stdout "-p 0 -n 16"
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("tg8, which was not asked"))'
}

@test "two rows for one tensor split are invalid" {
    answers faults/two-splits.jsonl "-p 0 -n 128 -ts 3,1"
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("tensor_split = 3.00"))'
}

@test "stray lines among the rows are skipped aloud" {
    answers faults/stray-lines.json ""
    llama_report 0 run
    holds "$output" '.cases[0].series | map(.metrics.tok_s.median) == [1000, 50]'
    contains "$output" "skipped text among the rows"
}

@test "a row cut short by a crash is not read" {
    answers faults/mid-row.json ""
    echo 'kill -SEGV $$' >bin/llama-bench.end
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.series | map(.labels.test)) == ["pp512"]
        and (.reason | contains("signal 11") and endswith("missing: tg128"))'
}

@test "a timeout keeps the finished rows" {
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8 -d 0,64"
    echo 'sleep 60' >bin/llama-bench.end
    llama_report 1 run --set measure.timeout=2s
    holds "$output" '.cases[0] | .status == "timeout" and .series[0].metrics.tok_s.n == 1
        and (.reason | endswith("missing: tg8@d64"))'
}

@test "a clean exit without rows is a failure" {
    replayed
    llama_config ""
    printf '[\n]\n' >bin/llama-bench.stdout
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.reason | startswith("no measurements"))'
}

@test "decimal commas are prevented, and refused if they come anyway" {
    answers faults/decimal-comma.jsonl "-p 0 -n 2" 'env = { LC_ALL = "de_DE.UTF-8"; };'
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and .series == [] and (.reason | contains("locale"))'
    grep -qx LC_ALL=C bin/llama-bench.env
}

@test "only a fatal allocation counts as out of memory" {
    replayed
    llama_config ""
    echo 'exit 1' >bin/llama-bench.end
    printf '%s\n' "ggml_cuda_host_malloc: failed to allocate 9.00 MiB of pinned memory: out of memory" \
        "CUDA error: an illegal memory access was encountered" >bin/llama-bench.stderr
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "failed" and (.reason | contains("illegal memory access"))'
    echo "device 0: buffer allocation failed: out of memory" >bin/llama-bench.stderr
    llama_report 1 run
    holds "$output" '.cases[0].status == "oom"'
}

@test "a failure's reason is the complaint among the debug lines, or says that there was none" {
    replayed
    llama_config ""
    echo 'exit 1' >bin/llama-bench.end
    printf '%s\n' "load_backend: failed to find ggml_backend_init in libggml-hip.so" \
        "load: control token: 7 '<error>' is not marked as EOG" \
        "llama_init_from_model: K cache type q4_0 is not supported" \
        "~llama_context: CPU compute buffer size is 0.07 MiB" >bin/llama-bench.stderr
    llama_report 1 run
    holds "$output" '.cases[0].reason | contains("code 1: llama_init_from_model: K cache type q4_0")'
    sed -i /supported/d bin/llama-bench.stderr
    llama_report 1 run
    holds "$output" '.cases[0].reason | contains("code 1 without a complaint")'
}

@test "a GPU case whose row names no GPU is invalid, even without a log" {
    answers faults/cpu-fallback.json "-p 0 -ngl 99"
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("ran on the CPU"))'
}

@test "an unsettled first sample gets a warning" {
    answers faults/cold-first-sample.json "-n 0"
    llama_report 0 run
    holds "$output" '.cases[0].series[0].metrics.tok_s.within | .median == 10000 and (.stddev | round) == 3578'
    contains "$output" "sample 1 is unsettled"
}

@test "a changed backend or model makes a result stale" {
    cp "$(tiny_model)" model.gguf
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8"
    echo one >bin/libggml-cuda.so
    llama_report 0 run
    echo two >bin/libggml-cuda.so
    llama_report 0 plan
    holds "$output" '.cases[0].stale | contains("libggml-cuda.so")'
    llama_report 0 run
    touch -d yesterday model.gguf
    llama_report 0 plan
    holds "$output" '.cases[0].stale | contains("model")'
}

@test "rows from a changed working tree say so in build_commit" {
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8" \
        'build = { source = "bin"; steps = ("cp -R ${build.source}/. ${build.dir}"); };'
    git -C bin init -q
    git -C bin add .
    git -C bin -c user.name=test -c user.email=test@example.com commit -qm first
    echo "# changed" >>bin/llama-bench
    run -0 --separate-stderr bfw -c case.cfg --set 'bin_dir=${build.dir}' -r json,layout=rows
    holds "$output" '.[0].build_commit | startswith("d32676d77-dirty.")'
}

@test "energy covers the timed repetitions alone, and a short test is told how to get one" {
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8 -r 2 -d 0,64"
    jq -c '.avg_ns = 1.2e9 | .samples_ns = [1.2e9, 1.2e9]' bin/llama-bench.stdout >long
    jq -c '.avg_ns = 1e8 | .samples_ns = [1e8, 1e8] | .n_depth = 64' bin/llama-bench.stdout >short
    rm bin/llama-bench.stdout
    cat >bin/llama-bench.end <<'EOF'
step() { echo "llama-bench: benchmark $1" >&2; sleep "$2"; }
step "1/2: warmup generation run" 0.5
step "1/2: generation run 1/2" 1.2
step "1/2: generation run 2/2" 1.2
cat long
for run in 1 2; do
    step "2/2: depth run $run/2" 0.2
    step "2/2: generation run $run/2" 0.1
done
cat short
EOF
    printf '#!/bin/sh\nwhile echo 100; do sleep 0.1; done\n' >watts
    chmod +x watts
    echo 'measure = { probes = ( { probe = "meter"; command = "./watts"; } ); };' >>case.cfg
    llama_report 0 run
    holds "$output" '.cases[0].series | (.[0].metrics | (.energy_j.median | round) == 240 and (.tok_j.median * 240 | round) == 16)
        and .[1].metrics.energy_j.median == null'
    contains "$output" "use -r 30"
}

@test "so does a backend that a distribution's package adds, wherever it keeps them" {
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8"
    for place in lib/x86_64-linux-gnu/ggml/backends0 libexec/x86_64-linux-gnu/ggml lib64/ggml; do
        llama_report 0 run
        mkdir -p $place
        echo $place >$place/libggml-vulkan.so
        llama_report 0 plan
        holds "$output" '.cases[0].stale | contains("libggml-vulkan.so")'
    done
}

@test "a variable that only llama.cpp's other programs read gets a warning" {
    answers 2026-08/ok-verbose.stdout "-p 0 -n 8" 'env = { LLAMA_ARG_FLASH_ATTN = "on"; };'
    llama_report 0 run
    holds "$output" '.cases[0].warnings | any(test("llama-bench ignores LLAMA_ARG_FLASH_ATTN"))'
}
