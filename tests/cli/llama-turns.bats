#!/usr/bin/env bats
# Variants of real llama-bench that take turns in one process.
# bats file_tags=once
# shellcheck disable=SC2016,SC2154 # the scripts in single quotes run later
load common
load llama

export OMP_THREAD_LIMIT=1 OPENBLAS_NUM_THREADS=1 GGML_DISABLE_VULKAN=1
TESTS='-p 2 -n 2 -d 8 -r 1'

setup() {
    common_setup
    need_llama
    ln -s "$(tiny_model --layers 1 --width 64 --ff 128 --heads 2)" model.gguf
}

# versus FLAGS FLAGS [PARAMETERS]: compares the two, each with two tests at a depth.
versus() {
    rm -f bfw.sqlite
    llama_config "${3:-}" \
        "matrix = { v = { a = { args = \"$TESTS $1\"; }; b = { args = \"$TESTS $2\"; }; }; };
         compare = { axis = \"v\"; };
         measure = { max_rounds = 4; seed = 1; };"
}

# meddle BODY: compares -t 1 and -t 2, where BODY runs in place of a shared process.
meddle() {
    printf '#!/bin/bash\n[[ $* == *1,2* || $* == *2,1* ]] || exec "$@"\n%s\n' "$1" >meddle
    chmod +x meddle
    versus "-t 1" "-t 2" 'wrap = "./meddle";'
}

meddled() { meddle "$1" && llama_report 0 run; }

shared() { holds "$output" 'all(.comparisons[]; .loads == 1 and .rounds >= 3)'; }
apart() { holds "$output" 'all(.comparisons[]; .loads != 1 and .rounds >= 3)'; }
fell_back() { holds "$output" "any(.notes[]; contains(\"each run got its own\") and contains(\"$1\"))"; }

# rows_have FIELD FIRST SECOND: the value in every row of each case. Rows come case by case.
rows_have() {
    holds "$(bfw report -r json,layout=rows)" \
        "map(.$1) | [.[:length / 2], .[length / 2:]] | map(unique) == [[$2], [$3]]"
}

@test "every build gives each variant its own rows and buffers, on one load" {
    for build in 5649 7423 9222; do
        need_llama $build
        versus "-t 1" "-t 1 -ctk q8_0"
        llama_report 0 run
        shared
        rows_have type_k '"f16"' '"q8_0"'
        holds "$output" '[.cases[].failed_runs] == [0, 0] and (.cases | map(.details.buffers["tg2@d8"])
            | (map([.[].kv_bytes] | add) | .[0] >= .[1]) and all([.[].model_bytes] | add > 0))'
    done
}

@test "each flag that needs no reload shares a process, and so do equal variants" {
    for flag in "-b 4" "-ub 4" "-fa on" "-nkvo" "-nopo 1" "-embd 1" "-t 2" "-b 2048"; do
        versus "-t 1" "-t 1 $flag"
        llama_report 0 run
        shared
    done
}

@test "two flags, a reload, --poll and a sweep each keep processes apart" {
    for pair in ":-fa 1 -ub 4" ":--no-mmap" ":--poll 0" "-ub 4,8:-ub 4,8 -fa 1"; do
        versus "-t 1 ${pair%:*}" "-t 1 ${pair#*:}"
        llama_report 0 run
        apart
        lacks "$output" "each run got its own"
    done
}

@test "a build that runs the values in another order credits no row wrongly" {
    meddled 'exec "$1" -t 1,1,1,1,1,1,1,1 "${@:4}"'
    fell_back "-t 2 was asked for, but a row has n_threads = 1"
    rows_have n_threads 1 2
    holds "$output" '[.cases[].failed_runs] == [0, 0]'
}

@test "a build that loads the model again is not taken for one load" {
    meddled '"$@" 2> >(sed -u "/: benchmark 3.*starting/a load_tensors: CPU model buffer size = 1.00 MiB" >&2)'
    fell_back "loaded the model again"
    apart
}

@test "a crash is its turn's, and is not put down to the context that was filled again" {
    meddled '{ "$@" 2>&1 >&3 | sed -u "/: benchmark 5.*starting/q" >&2; } 3> >(sed -u 4q)
        sleep 0.5; echo "state_seq_set_data: error loading state: failed to restore kv cache" >&2; exit 9'
    holds "$output" '[.cases[].failed_runs] | add == 1'
    holds "$output" '[.cases[].runs[].reason // empty] | length == 1 and (.[0] | contains("code 9") and (contains("restore") | not))'
}

@test "a GPU case that ran on the CPU is invalid in its turn" {
    versus "-t 1 -ngl 99" "-t 2 -ngl 99" 'wrap = "env";'
    llama_report 1 run
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("ran on the CPU"))'
}

@test "each turn's energy is that of its own repetitions" {
    "$LLAMA_BIN/llama-bench" -m "$PWD/model.gguf" -t 1 -p 0 -n 2 -r 1 -o jsonl >row
    cat >slow <<'EOF'
#!/bin/bash
for threads in ${3//,/ }; do
    for phase in starting "generation run 1/1"; do
        sleep 0.3
        echo "llama-bench: benchmark $((turn + 1))/4: $phase" >&2
    done
    sleep "2.$((turn++, threads * 2))"
    jq -c ".n_threads = $threads | .avg_ns = 2e9 + $threads * 2e8 | .samples_ns = [.avg_ns]" row
done
EOF
    printf '#!/bin/sh\nwhile echo 100; do sleep 0.1; done\n' >watts
    chmod +x slow watts
    TESTS="-p 0 -n 2 -r 1" versus "-t 1" "-t 2" 'wrap = "./slow";'
    sed -i 's|max_rounds = 4;|max_rounds = 2; probes = ( { probe = "meter"; command = "./watts"; } );|' case.cfg
    llama_report 0 run
    holds "$output" '.comparisons[0].loads == 1
        and [.cases[].series[0].metrics.energy_j | .min, .max | round] == [220, 220, 240, 240]'
}

@test "each variant keeps its own quality" {
    head -c 3000 "$ROOT/plugins/lib/text/shipped.txt" >text.txt
    versus "-t 1" "-t 1 -ctk q4_0" 'quality = { chunks = 2; context = 16; text = "text.txt"; };'
    llama_report 0 run
    shared
    holds "$output" '[.cases[].series[0].metrics.ppl] | .[0].median != .[1].median and all(.min == .max and .min > 0)'
}

@test "a turn that hangs is its variant's timeout" {
    meddle '{ "$@" 2>&1 >&3 | sed -un "1,/: benchmark 5.*starting/p" >&2; } 3> >(sed -un 1,4p); sleep 600'
    llama_report 1 run --set measure.timeout=5s
    holds "$output" '[.cases[].runs[] | select(.status != "ok") | .reason]
        == ["llama-bench was stopped at the time limit; missing: pp2@d8, tg2@d8"]'
}

@test "a line of llama-bench takes one load" {
    PATH=$LLAMA_BIN:$PATH run -0 --separate-stderr bfw llama-bench -m model.gguf -t 1,2 -p 0 -n 2 -r 1
    contains "$output" "on 1 load"
}

# bats test_tags=docker
@test "variants share a container, which is gone afterwards" {
    docker version &>/dev/null || missing "a Docker daemon"
    local label=bfw-test=$$-$RANDOM
    versus "-t 1" "-t 1 -fa on" "image = \"$("$ROOT/tests/llama_image.sh" "$LLAMA_BIN")\";
        offload = \"none\"; docker_args = \"--label $label\";"
    sed -i 's/native-llama-bench/docker-llama-bench/; s/bin_dir = "[^"]*";//' case.cfg
    llama_report 0 run
    shared
    rows_have flash_attn false true
    [[ -z $(docker ps -aq --filter "label=$label") ]]
}
