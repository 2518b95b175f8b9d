#!/usr/bin/env bats
# Models on disk and on a hub: choosing, sizing, caching.
load common
load llama
load hub

setup() {
    common_setup
    need_llama
    start_hub
    TINY=$(tiny_model)
    OTHER=$(tiny_model --seed 1)
    write_config
}

teardown() { stop_hub; }

@test "plan sizes a hub model from ranged reads of its header, and writes nothing" {
    publish "$TINY" acme/Tiny-GGUF/Tiny-Q8_0.gguf
    plan hf:acme/Tiny-GGUF:Q8_0 --set threads=1,2,3
    holds "$output" "[.cases[].details | [.weights_bytes, .download_bytes]]
                     == [range(3) | [2888704, $(stat -c %s "$TINY")]]"
    [[ $(requests /refs) == 1 && $(requests '^cdn') == 1 && $(downloads) == 0 ]]
    [[ ! -e $HF_HUB_CACHE ]]
}

@test "a skipped case downloads nothing" {
    publish "$TINY" acme/Tiny-GGUF/Tiny-Q8_0.gguf
    measure hf:acme/Tiny-GGUF:Q8_0 --set offload=all --set vram=1M
    holds "$output" '.cases[0].status == "skipped"'
    [[ $(downloads) == 0 && ! -e $HF_HUB_CACHE ]]
}

@test "a quant matches whole, on any page of the listing" {
    for name in Tiny-BF16 Tiny-F16 Tiny-Q4_K_M Tiny-UD-Q4_K_XL Tiny-UD-Q8_0 Tiny.Q8_0 mmproj-F16; do
        publish "$TINY" "acme/Tiny-GGUF/$name.gguf"
    done
    plan "$(printf 'hf:acme/Tiny-GGUF%s,' :F16 :q8_0 :UD-Q8_0 :Q4_K_XL '')hf:acme/Tiny-GGUF/Tiny-BF16.gguf"
    holds "$output" '[.cases[].command[] | capture("/(?<name>[^/]*)[.]gguf$").name] ==
        ["Tiny-F16", "Tiny.Q8_0", "Tiny-UD-Q8_0", "Tiny-UD-Q4_K_XL", "Tiny-Q4_K_M", "Tiny-BF16"]'
    [[ $(requests /tree/) == 4 ]]
}

@test "an unknown or ambiguous name lists the choices" {
    for name in A-Q8_0 B-Q8_0 A-BF16 C-Q4_0-00001-of-00002; do
        publish "$TINY" "acme/Two/$name.gguf"
    done
    measure hf:acme/Two:F16,hf:acme/Two:Q8_0,hf:acme/Two/A.gguf,hf:acme/Two:Q4_0,hf:acme/None:Q8_0
    holds "$output" 'all(.cases[]; .status == "failed")'
    contains "$(reason 0)" "no such quant; choose one of BF16, Q8_0"
    contains "$(reason 1)" "A-Q8_0.gguf, B-Q8_0.gguf"
    contains "$(reason 2)" "no such file; the repository has A-BF16.gguf"
    contains "$(reason 3)" "lacks the shard C-Q4_0-00002-of-00002.gguf"
    contains "$(reason 4)" "HTTP 404; check the name"
    run -2 bfw -c m.cfg --set model=hf:acme/Two/../../x.gguf
    contains "$output" "hf:OWNER/REPO:QUANT"
}

@test "a split model lands in the shared cache, where llama.cpp finds it offline" {
    mkdir -p "$HUB/repos/acme/Tiny-GGUF/F16"
    "$LLAMA_BIN/llama-gguf-split" --split-max-tensors 8 "$TINY" "$HUB/repos/acme/Tiny-GGUF/F16/Tiny-F16"
    measure hf:acme/Tiny-GGUF:F16
    holds "$output" '.cases[0] | .status == "ok" and .details.weights_bytes == 2888704'
    [[ $(downloads) == 3 ]]
    first=$output
    stop_hub
    "$LLAMA_BIN/llama-bench" -hf acme/Tiny-GGUF:F16 -p 0 -n 1 -r 1 -t 1
    measure hf:acme/Tiny-GGUF:F16
    same_runs "$first" "$output"
}

@test "what llama.cpp downloaded is used, after a new commit and offline" {
    publish "$TINY" acme/Tiny-GGUF/Tiny-F16.gguf
    "$LLAMA_BIN/llama-bench" -hf acme/Tiny-GGUF:F16 -p 0 -n 0
    publish m.cfg acme/Tiny-GGUF/README.md
    : >"$HUB/log"
    measure hf:acme/Tiny-GGUF:F16
    holds "$output" '.cases[0].status == "ok"'
    first=$output
    [[ $(requests /resolve/) == 0 ]]
    : >"$HUB/log"
    HF_HUB_OFFLINE=1 measure hf:acme/Tiny-GGUF:F16
    same_runs "$first" "$output"
    [[ ! -s $HUB/log ]]
}

@test "the flat cache of older llama.cpp builds is used" {
    install -D "$TINY" "$XDG_CACHE_HOME/llama.cpp/acme_Tiny-GGUF_Tiny-F16.gguf"
    publish "$TINY" acme/Tiny-GGUF/Tiny-F16.gguf
    measure hf:acme/Tiny-GGUF:F16
    holds "$output" '.cases[0].status == "ok"'
    first=$output
    [[ $(requests /resolve/) == 0 ]]
    stop_hub
    measure hf:acme/Tiny-GGUF:F16
    same_runs "$first" "$output"
}

@test "models_dir is searched by name and size, and nothing in it is overwritten" {
    mkdir models
    cp "$TINY" models/Tiny-F16.gguf
    echo mine >models/Tiny-Q8_0.gguf
    publish "$TINY" acme/Tiny-GGUF/Tiny-F16.gguf
    publish "$TINY" acme/Tiny-GGUF/Tiny-Q8_0.gguf
    models=hf:acme/Tiny-GGUF:F16,hf:acme/Tiny-GGUF:Q8_0,Tiny-F16.gguf
    measure $models --set models_dir=models
    holds "$output" '[.cases[].status] == ["ok", "ok", "ok"]'
    [[ $(downloads) == 1 && $(<models/Tiny-Q8_0.gguf) == mine && ! -e $HF_HUB_CACHE ]]
    cmp "$TINY" models/acme/Tiny-GGUF/Tiny-Q8_0.gguf
    first=$output
    stop_hub
    measure $models --set models_dir=models
    same_runs "$first" "$output"
}

@test "files of one name in two folders of a repository stay apart" {
    publish "$TINY" acme/Tiny-GGUF/v1/Tiny-F16.gguf
    publish "$OTHER" acme/Tiny-GGUF/v2/Tiny-F16.gguf
    models=hf:acme/Tiny-GGUF/v1/Tiny-F16.gguf,hf:acme/Tiny-GGUF/v2/Tiny-F16.gguf
    measure $models --set models_dir=models
    [[ $status == 0 ]]
    cmp "$TINY" "$(jq -r '.cases[0].command[5]' <<<"$output")"
    cmp "$OTHER" "$(jq -r '.cases[1].command[5]' <<<"$output")"
    first=$output
    stop_hub
    measure $models --set models_dir=models
    same_runs "$first" "$output"
}

@test "two repositories' files of one name and size stay apart" {
    publish "$TINY" acme/Tiny-GGUF/Tiny-F16.gguf
    publish "$OTHER" other/Tiny-GGUF/Tiny-F16.gguf
    measure hf:acme/Tiny-GGUF:F16,hf:other/Tiny-GGUF:F16 --set models_dir=models
    holds "$output" '[.cases[].status] == ["ok", "ok"]'
    cmp "$TINY" models/Tiny-F16.gguf
    cmp "$OTHER" models/other/Tiny-GGUF/Tiny-F16.gguf
}

@test "a new upload or a touched shard makes results stale" {
    publish "$TINY" acme/Tiny-GGUF/Tiny-F16.gguf
    "$LLAMA_BIN/llama-gguf-split" --split-max-tensors 12 "$TINY" local
    models=hf:acme/Tiny-GGUF:F16,local-00001-of-00002.gguf
    measure $models
    holds "$output" '[.cases[].status] == ["ok", "ok"]'
    publish "$OTHER" acme/Tiny-GGUF/Tiny-F16.gguf
    touch -d yesterday local-00002-of-00002.gguf
    plan $models
    holds "$output" 'all(.cases[]; .stale | test("model"))'
}

@test "offline, the plan lists every case and a run fails with the cause" {
    install -D "$TINY" "$XDG_CACHE_HOME/llama.cpp/acme_B_B-UD-Q8_0.gguf"
    fault '{"on": "", "status": 503}'
    plan hf:acme/A:Q8_0,hf:acme/B:Q8_0 --set threads=1,2
    holds "$output" '[.cases[].status] == [range(4) | "pending"]'
    [[ $(requests .) == 4 ]] # one request and its retries
    stop_hub
    measure "hf:acme/B:Q8_0,$TINY"
    holds "$output" '[.cases[].status] == ["failed", "ok"]'
    contains "$(reason 0)" "is not cached, and cannot reach $HF_ENDPOINT"
}

@test "a bad local model fails with its cause, and the others go on" {
    head -c 1500000 "$TINY" >cut.gguf
    head -c 3000 "$TINY" >short.gguf
    echo 'version https://git-lfs.github.com/spec/v1' >pointer.gguf
    cp "$DATA"/gguf/tiny-0000[13]-of-00003.gguf .
    mkfifo pipe.gguf
    measure "cut.gguf,short.gguf,pointer.gguf,tiny-00001-of-00003.gguf,pipe.gguf,absent.gguf,$TINY"
    [[ $status == 1 ]]
    holds "$output" '[.cases[].status] == [range(6) | "failed"] + ["ok"]'
    contains "$(reason 0)" "cut.gguf is truncated: it has 1500000 bytes"
    contains "$(reason 1)" "short.gguf is truncated"
    contains "$(reason 2)" "Git LFS pointer"
    contains "$(reason 3)" "tiny-00002-of-00003.gguf: shard 2 of 3 is missing"
    contains "$(reason 4)" "not a regular file"
    contains "$(reason 5)" "absent.gguf: no such file"
}
