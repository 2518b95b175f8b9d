#!/usr/bin/env bats
# Downloads from a hub that misbehaves.
# shellcheck disable=SC2317 # on_small_disk calls functions by name
load common
load llama
load hub

MODEL=hf:acme/Tiny-GGUF:F16
BODY='^cdn GET .* range=(None|bytes=[0-9]+-) '

setup() {
    common_setup
    need_llama
    start_hub
    TINY=$(tiny_model)
    BLOBS=$HF_HUB_CACHE/models--acme--Tiny-GGUF/blobs
    publish "$TINY" acme/Tiny-GGUF/Tiny-F16.gguf
    write_config
}

teardown() {
    [[ -z ${HUB:-} ]] || touch "$HUB/go"
    stop_hub
}

arrived_whole() {
    local digest
    digest=$(sha256sum <"$TINY" | cut -c1-64)
    holds "$output" 'all(.cases[]; .status == "ok")'
    cmp "$TINY" "$BLOBS/$digest"
    [[ $(ls -A "$BLOBS") == "$digest" ]]
}

has_partial() { [[ -n $(find "$1" -name '*.part' -size "$2c") ]]; }

# Starts a bfw, with its id in $FIRST, whose download hangs after a million bytes.
start_stalled() {
    fault "{\"on\": \"$BODY\", \"stall\": 1000000, \"times\": 1}"
    bfw -q -c m.cfg --set model=$MODEL --store first.sqlite >/dev/null 3>&- &
    FIRST=$!
    eventually has_partial "$BLOBS" 1000000
}

@test "cut connections are resumed, and 429 and 503 waited out" {
    fault '{"on": "/tree/", "status": 429, "times": 2}'
    fault '{"on": "/refs", "cut": 10, "times": 1}'
    fault "{\"on\": \"$BODY\", \"status\": 503, \"times\": 2}"
    fault "{\"on\": \"$BODY\", \"cut\": 1000000}"
    measure $MODEL
    arrived_whole
    [[ $(requests '^cdn.*bytes=1000000- ') == 1 && $(requests '^cdn.*bytes=2000000- ') == 1 ]]
}

@test "a server that ignores ranges still gives the right bytes" {
    fault "{\"on\": \"$BODY\", \"cut\": 1000000, \"times\": 1}"
    fault '{"on": "^cdn", "whole": true}'
    measure $MODEL
    arrived_whole
}

@test "a wrong hash keeps nothing, and is not downloaded again for each case" {
    fault '{"on": "^cdn", "corrupt": true}'
    measure "$MODEL,$TINY" --set threads=1,2
    holds "$output" '[.cases[].status] == ["failed", "failed", "ok", "ok"]'
    contains "$(reason 1)" "SHA-256"
    [[ $(downloads) == 1 && -z $(find "$HF_HUB_CACHE" ! -type d) ]]
}

@test "a bfw that waits for a killed one's download takes it up where it ended" {
    start_stalled
    plan $MODEL
    holds "$output" ".cases[0].details.download_bytes == $(stat -c %s "$TINY") - 1000000"
    kill -9 "$FIRST"
    measure $MODEL
    arrived_whole
    [[ $(downloads) == 2 && $(requests '^cdn.*bytes=1000000- ') == 1 ]]
}

@test "an interrupted download is listed by bfw cache, and a spoilt rest starts again" {
    start_stalled
    kill -TERM "$FIRST"
    wait "$FIRST" || [[ $? == 143 ]]
    contains "$(bfw cache)" "partial download"
    printf spoilt | dd of="$(echo "$BLOBS"/*.part)" bs=1 seek=500000 conv=notrunc status=none
    measure $MODEL
    arrived_whole
    [[ $(downloads) == 3 ]]
}

@test "two that share a cache download once" {
    start_stalled
    bfw -q -c m.cfg --set model=$MODEL -r json >second.json 3>&- &
    second=$!
    header_read_twice() { [[ $(requests '^cdn.*bytes=0-[0-9]') == 2 ]]; }
    eventually header_read_twice
    touch "$HUB/go"
    wait "$FIRST"
    wait "$second"
    output=$(<second.json)
    arrived_whole
    [[ $(downloads) == 1 ]]
}

@test "the token goes to the hub alone, and is not stored" {
    fault '{"on": "^hub.*auth=None", "status": 401}'
    measure $MODEL
    contains "$(reason 0)" "HTTP 401; check the name, or set HF_TOKEN"
    : >"$HUB/log"
    elsewhere=http://127.0.0.1:$CDN_PORT/acme/Tiny-GGUF/resolve/main/Tiny-F16.gguf
    HF_TOKEN=$'hf_sesame\r\n' measure "$MODEL,$elsewhere" -v
    arrived_whole
    [[ $(requests '^hub.*auth=Bearer hf_sesame$') == "$(requests ^hub)" ]]
    [[ $(requests '^cdn.*auth=None$') == "$(requests ^cdn)" ]]
    lacks "$output$stderr" sesame
    run -1 grep -r sesame . "$BFW_CACHE" "$HF_HUB_CACHE"
}

@test "the token of hf auth login opens a gated model, but never goes to MODEL_ENDPOINT" {
    fault '{"on": "^hub.*auth=None", "status": 401}'
    mkdir -p "$XDG_CACHE_HOME/huggingface"
    printf '\xef\xbb\xbfhf_saved\r\n' >"$XDG_CACHE_HOME/huggingface/token"
    MODEL_ENDPOINT=$HF_ENDPOINT plan $MODEL
    HF_HUB_DISABLE_IMPLICIT_TOKEN=1 plan $MODEL
    HF_TOKEN=hf_given plan $MODEL
    [[ $(requests hf_saved) == 0 ]]
    measure $MODEL
    arrived_whole
    [[ $(requests '^hub.*Bearer hf_saved$') -gt 0 && $(requests '^cdn.*hf_saved') == 0 ]]
}

@test "a login that has expired does not bar a public model" {
    fault '{"on": "hf_expired", "status": 401}'
    echo hf_expired >token
    HF_TOKEN_PATH=token measure $MODEL
    arrived_whole
    [[ $(requests hf_expired) -gt 0 ]]
}

@test "a file that the hub will not send whole comes in bounded ranges" {
    fault "{\"on\": \"$BODY\", \"status\": 400}"
    fault '{"on": "^cdn GET .* range=bytes=1048576-", "cut": 1000, "times": 1}'
    measure $MODEL
    arrived_whole
    [[ $(requests "^cdn.*range=bytes=1049576-$(($(stat -c %s "$TINY") - 1)) ") == 1 ]]
}

@test "a proxy is used" {
    http_proxy=http://127.0.0.1:$PROXY_PORT measure $MODEL
    arrived_whole
    [[ $(requests "^proxy GET $HF_ENDPOINT/") == "$(requests .)" ]]
}

@test "a URL is downloaded once, checked where it has a hash, and used offline" {
    publish "$TINY" "acme/Tiny-GGUF/my model.gguf"
    direct="http://127.0.0.1:$CDN_PORT/acme/Tiny-GGUF/resolve/main/my%20model.gguf?signature=1"
    fault '{"on": "^cdn.*Tiny-F16", "corrupt": true}'
    measure "$direct,$HF_ENDPOINT/acme/Tiny-GGUF/resolve/main/Tiny-F16.gguf" --set models_dir=models
    holds "$output" '[.cases[].status] == ["ok", "failed"]'
    contains "$(reason 1)" "SHA-256"
    cmp "$TINY" "models/my model.gguf"
    first=$(jq 'del(.cases[1])' <<<"$output")
    stop_hub
    measure "$direct" --set models_dir=models
    same_runs "$first" "$(jq 'del(.cases[1])' <<<"$output")"
}

@test "a listing cannot name a file outside the cache, nor a web page pass for a model" {
    entry="{\"type\": \"file\", \"path\": \"../../../x-F16.gguf\", \"size\": 9, \"oid\": \"$(printf %040d 0)\"}"
    fault "$(jq -nc --arg body "[$entry]" '{on: "/tree/", $body}')"
    fault '{"on": "page.gguf", "body": "<!doctype html><title>Sign in</title>"}'
    measure "$MODEL,$HF_ENDPOINT/page.gguf"
    contains "$(reason 0)" "holds no GGUF model"
    contains "$(reason 1)" "page.gguf is a web page"
    [[ ! -e $HF_HUB_CACHE ]]
}

# on_small_disk SIZE FUNCTION: runs FUNCTION with a file system of that size at ./small.
on_small_disk() {
    mkdir small
    unshare -rm mount -t tmpfs none small || missing "mount namespaces"
    export -f "${2?}" eventually has_partial
    export MODEL TINY HUB
    run --separate-stderr unshare -rm bash -c \
        "mount -t tmpfs -o size=$1 none small && { $2; ls -A small >left; }"
}

@test "a model that does not fit the disk is not started" {
    download() { bfw -c m.cfg -r json --set "model=$MODEL" --set models_dir=small; }
    on_small_disk 1M download
    contains "$(reason 0)" "2.8 MiB needed, 1.0 MiB free"
    [[ $(downloads) == 0 && ! -s left ]]
}

@test "a disk that fills in mid-download is left as it was, and other cases go on" {
    fault "{\"on\": \"$BODY\", \"stall\": 1000000}"
    download() {
        bfw -c m.cfg -r json --set "model=$MODEL,$TINY" --set models_dir=small &
        eventually has_partial small 1000000
        head -c 2M /dev/zero >small/filler
        touch "$HUB/go"
        wait
    }
    on_small_disk 4M download
    holds "$output" '[.cases[].status] == ["failed", "ok"]'
    contains "$(reason 0)" "No space left on device; free some space"
    [[ $(<left) == filler ]]
}
