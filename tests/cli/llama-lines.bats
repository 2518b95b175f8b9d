#!/usr/bin/env bats
# bats file_tags=once
# `bfw llama-bench` and `bfw llama-server`.
load common
load llama
load llama-server

# variants WORD...: $output gets the line's variants, one a line.
variants() {
    bfw --print-config "$@" >line.cfg
    run -0 bash -c 'bfw plan -c line.cfg -r json 2>/dev/null | jq -r ".cases[].variant"'
}

# shared TEXT: the last line's variants all have these args.
shared() { contains "$(<line.cfg)" "args = \"$1\";"; }

setup() {
    common_setup
    need_llama
    PATH=$LLAMA_BIN:$PATH
    ln -s "$(tiny_model)" a.gguf
    ln -s "$(tiny_model)" b.gguf
}

@test "commas, ranges and repeated flags give variants, and the tests stay series" {
    variants llama-bench -m a.gguf --flash-attn 0,1 -p 8 -t 1-4*4 -n 2 -p 16 -pg 4,2 -pg 8,2
    [[ $output == $'--flash-attn 0 -t 1\n--flash-attn 0 -t 4\n--flash-attn 1 -t 1\n--flash-attn 1 -t 4' ]]
    shared '-p 8,16 -n 2 -pg 4,2;8,2'
    variants llama-bench -m a.gguf --model b.gguf -ts 1/1
    [[ $output == $'-m a.gguf\n--model b.gguf' ]]
    variants llama-bench -m a.gguf -ot 'attn=CPU,ffn=CPU'
    [[ $output == $'-ot attn=CPU\n-ot ffn=CPU' ]]
}

@test "where the variants take turns in one process, the rounds replace llama-bench's repetitions" {
    variants llama-bench -m a.gguf --threads 1,2 -n 2
    shared '-n 2 -r 1'
    variants llama-bench -m a.gguf -t 1,2 -n 2 --repetitions 3
    shared '-n 2 --repetitions 3'
    variants --set measure.rounds=3 llama-bench -m a.gguf -t 1,2 -n 2
    shared '-n 2'
    variants llama-bench -m a.gguf,b.gguf -n 2
    shared '-n 2'
}

@test "each repository keeps its file" {
    run -0 bfw --print-config llama-bench -hf o/a,o/b -hff a.gguf -hff b.gguf
    contains "$output" '[ "-hf o/a -hff a.gguf", "-hf o/b -hff b.gguf" ]'
}

@test "to llama-server, lists stay lists and some flags add up" {
    variants llama-server -m a.gguf -ts 3,1 --override-kv a=int:1 --override-kv b=int:2 -np 1,2
    [[ $output == $'-np 1\n-np 2' ]]
    shared '-ts 3,1 --override-kv a=int:1 --override-kv b=int:2'
}

@test "a path to llama-bench gives a paired comparison, whatever the models are called" {
    mv b.gguf "it's \${b}.gguf"
    PATH=${PATH#*:}
    run -0 --separate-stderr bfw -r json --set measure.rounds=2 --set measure.warmup=0 \
        "$LLAMA_BIN/llama-bench" -m a.gguf -m "it's \${b}.gguf" -t 1 -p 8 -n 2 -r 1
    holds "$output" '[.comparisons[] | [.baseline, .labels.test, .rounds, .paired]] ==
        [["-m a.gguf", "pp8", 2, true], ["-m a.gguf", "tg2", 2, true]]'
    holds "$output" '.cases[1].command | any(endswith("s ${b}.gguf"))'
}

@test "with nothing to compare, the line is measured as it is" {
    run -0 --separate-stderr bfw -r json llama-bench -m a.gguf -t 1 -p 0 -n 2 -r 1
    holds "$output" '.comparisons == [] and [.cases[].series[].labels.test] == ["tg2"]'
}

@test "a llama-server line is compared under each load" {
    run -0 --separate-stderr bfw -r json --set users=1,2 --set prompt=8 --set output=200 \
        --set measure.rounds=1 --set measure.warmup=0 \
        llama-server -m "$(talking_model)" -t 1 -fa on -fa off
    holds "$output" '[.comparisons[] | [.variant, .labels.users]] == [["-fa off", 1], ["-fa off", 2]]'
}

@test "a bad line names the word at fault, and measures nothing" {
    while IFS='|' read -r words message; do
        read -ra words <<<"$words"
        run -2 bfw llama-bench "${words[@]}"
        contains "$output" "$message"
        lacks "$output" '.cfg'
    done <<'EOF'
-m a.gguf -fa 0,maybe|"maybe"
-m a.gguf,absent.gguf|absent.gguf
-m a.gguf -t 8-1|-t has the range 8-1
-m a.gguf -t 1, 2|"2" is not understood
-m a.gguf --flash 1|no flag --flash
-m a.gguf --store x|put it before llama-bench
-m a.gguf -t 1-100 -b 1-100|limit of 1000 variants
a.gguf|a model follows -m
-fa 0,1|names no model
EOF
    run ! bfw report
}

@test "--set does not replace the line's flags, variants or model" {
    run -0 bfw --print-config --set 'args=-nkvo 1' llama-bench -m a.gguf -t 1
    [[ $output == *-t*-nkvo* ]]
    run -2 bfw --set 'args=-nkvo 1' llama-server -m a.gguf -fa on,off
    contains "$output" '--set args would replace a part of the line'
    run -2 bfw --set params.model=b.gguf llama-bench -m a.gguf
    contains "$output" '--set model would replace a part of the line'
    run -2 bfw --print-config --set matrix.args=-nkvo llama-server -m a.gguf -fa on,off
    contains "$output" '--set args would replace a part of the line'
}

@test "llama.cpp's own variables are named where they are held back, and can be passed" {
    line=(llama-bench -m a.gguf -t 1 -p 0 -n 2 -r 1)
    LLAMA_ATTN_ROT_DISABLE=1 run -0 bfw -q "${line[@]}"
    contains "$output" 'does not get LLAMA_ATTN_ROT_DISABLE'
    LLAMA_ATTN_ROT_DISABLE=1 run -0 bfw --set env.LLAMA_ATTN_ROT_DISABLE=1 "${line[@]}"
    lacks "$output" 'does not get'
}
