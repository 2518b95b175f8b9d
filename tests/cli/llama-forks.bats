#!/usr/bin/env bats
# ik_llama.cpp and llama.cpp's single program, as recorded from source builds of August 2026.
# shellcheck disable=SC2016,SC2154
load common
load llama

# recorded NAME: llama-bench answers with data/llama/NAME.stdout and .stderr, as if for ./model.gguf.
recorded() {
    sed "s|\"tiny.gguf\"|\"$PWD/model.gguf\"|" "$DATA/llama/$1.stdout" >bin/llama-bench.stdout
    cp "$DATA/llama/$1.stderr" bin/llama-bench.stderr
}

ik_llama() {
    replayed
    cp "$DATA/llama/ik/help.stdout" bin/llama-bench.help
    recorded ik/depths
    llama_config "$1"
}

@test "ik_llama.cpp measures depths with its own test, and its JSON and log are read" {
    ik_llama 'args = "-p 0 -n 2 -r 2 -t 1"; depths = [0, 8];'
    llama_report 0 run
    contains "$(<bin/llama-bench.calls)" "-o json -v -m $PWD/model.gguf -gp 8,2 -p 0 -n 2 -r 2 -t 1"
    holds "$output" ".cases[0] | (.series | map([.labels.test, .metrics.tok_s.median]))
        == $(jq -c '[["tg2", .[0].avg_ts], ["tg2@d8", .[1].avg_ts]]' "$DATA/llama/ik/depths.stdout")
        and .details.buffers[\"tg2@d8\"].CPU.model_bytes == 2883584"
    lacks "$output" "skipped text"
}

@test "a crash of ik_llama.cpp keeps the row whose line it had not ended" {
    ik_llama 'args = "-p 0 -n 2 -r 2 -t 1 -gp 8,2";'
    sed -i '/samples_ts/q' bin/llama-bench.stdout
    echo 'printf "  }"; kill -SEGV $$' >bin/llama-bench.end
    llama_report 1 run
    holds "$output" '.cases[0] | (.series | map(.labels.test)) == ["tg2"] and (.reason | endswith("missing: tg2@d8"))'
}

@test "flags are spelt for ik_llama.cpp, and what it cannot do is refused" {
    ik_llama 'args = "-rtr -mla 3 -cmoe -ot a=CPU;b=CPU --no-warmup";'
    llama_report 0 plan
    [[ $(command_of 0) == "-rtr 1 -mla 3 --n-cpu-moe 999 -ot a=CPU,b=CPU -w 0" ]]
    ik_llama 'offload = "none";'
    llama_report 0 plan
    [[ $(command_of 0) == "-ngl 0" ]]
    ik_llama 'depths = [8];'
    llama_report 2 plan
    contains "$stderr" "only generation at a depth; add -p 0"
    ik_llama 'args = "-ncmoe 1,2";'
    llama_report 2 plan
    contains "$stderr" "cannot sweep -ncmoe"
}

@test "the single program measures, fits and converts, and is named in the server's line" {
    replayed llama-fit-params
    replayed llama-quantize
    replayed
    recorded single/progress
    echo "-c 256 -ngl -1" >bin/llama-fit-params.stdout
    echo 'cp "$2" "$3"' >bin/llama-quantize.end
    echo 'sed -i "s|$PWD/model.gguf|$(echo "$PWD"/models/*.gguf)|; s|layers\": -1|layers\": 999|" bin/llama-bench.stdout' \
        >>bin/llama-fit-params.end
    mkdir single
    printf '#!/bin/sh\nverb=$1\nshift\nexec "%s/llama-$verb" "$@"\n' "$PWD/bin" >single/llama
    chmod +x single/llama
    LLAMA_BIN=$PWD/single llama_config 'args = "-p 4 -n 2 -pg 4,2 -r 2 -t 1"; fit = true; quantize = "Q8_0";'
    llama_report 0 run
    holds "$output" '.cases[0] | .command[1] == "bench" and .details.use.command[:2] == ["llama", "serve"]
        and (.series | map(.labels.test)) == ["pp4", "tg2", "pp4+tg2"]'
}
