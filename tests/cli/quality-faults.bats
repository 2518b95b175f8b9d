#!/usr/bin/env bats
# llama-perplexity exits with 0 after most mistakes. A script makes the real one commit each.
# bats file_tags=once
# shellcheck disable=SC2016 # ${...} in single quotes is for bfw, or for the script
load common
load llama
load quality
load scripted

setup() {
    common_setup
    need_llama
}

teardown() { ! mountpoint -q disk || umount disk; }

# meddled BODY: runs a case that differs from its reference, and expects it to go wrong.
meddled() {
    meddle "$1"
    quality_config "$SMALL" '' 'quantize = "Q8_0";'
    llama_report 1 run
}

# replacing_kld STEP KLD [WORD]: a BODY that gives this KLD in that step, if WORD is an argument.
replacing_kld() {
    echo "if [[ \$step == $1 && \$* == *'${3:-}'* ]]; then
        \"\$real\" \"\$@\" | awk '\$3 == \"±\" { \$8 = \"$2\" } 1'; exit; fi"
}

no_logits() { [[ -z $(find "$BFW_CACHE/quality" -name 'logits*') ]]; }

@test "a text that is too short fails, and one with too few chunks is warned of" {
    echo 'Too short.' >text.txt
    quality_config "$SMALL"
    llama_report 1 run
    ends 0 failed 'tokens, which is less than two chunks; give a longer quality.text'
    no_logits

    printf 'x%.0s' {1..50} >text.txt
    quality_config 'chunks = 9; context = 16; text = "text.txt";'
    llama_report 0 run
    holds "$output" '.cases[0].warnings | any(test("only 3 of the 9 chunks"))'
    holds "$output" '.notes | any(test("on 3 chunks of 16 tokens"))'
}

@test "logits that are missing" {
    meddled '[[ $step != compare ]] || rm "$base"'
    ends 0 failed 'comparing with the reference: llama-perplexity says: failed to open'
}

@test "logits that are cut short fail the case, and are made anew the next time" {
    meddled '[[ $step != compare ]] || truncate -s -100 "$base"'
    ends 0 failed 'failed reading log-probs for chunk 1'
    meddle ''
    llama_report 0 run
    holds "$(figures_of kld)" '.[0] < 0.001'
}

@test "logits of another vocabulary, which give whole rows of nonsense" {
    small_model larger --vocab 500
    meddled '[[ $step != compare ]] || set -- "$@" -m larger.gguf'
    ends 0 failed 'inconsistent vocabulary (512 vs 500)'
}

@test "a context that is too small for the logits" {
    meddle '[[ $step != compare ]] || set -- "$@" -c 16'
    quality_config 'chunks = 2; context = 288; text = "text.txt";' '' 'quantize = "Q8_0";'
    llama_report 1 run
    ends 0 failed 'comparing with the reference: llama-perplexity says: '
}

@test "logits of another context than was asked for" {
    meddled '[[ $step != reference ]] || set -- "$@" -c 32 -b 32'
    ends 0 failed 'wrote 2 chunks of 32 tokens, which is not what it was asked for'
    no_logits
}

@test "a build that overwrites the logits in place of reading them" {
    meddled '[[ $step != compare ]] || set -- "${@:1:$#-3}" --kl-divergence-base "$base"'
    ends 0 failed 'comparing with the reference'
}

@test "a run that loses its last lines is repeated" {
    meddle '[[ $step != compare ]] || ! mkdir lost || { "$real" "$@" | grep -v "^ *2 "; exit 0; }'
    quality_config "$SMALL" '' 'quantize = "Q8_0";'
    llama_report 0 run
    holds "$output" '.cases[0].series[0].metrics.kld.within.n == 2'
}

@test "a run that always ends early without a word" {
    meddled '[[ $step != compare ]] || { "$real" "$@" | grep -v "^ *2 "; exit 0; }'
    ends 0 failed 'printed figures for 1 of 2 chunks'
}

@test "a model that does not load, and a build that crashes" {
    meddled 'set -- "$@" -m none.gguf'
    ends 0 failed "scoring the reference model.gguf: llama-perplexity exited with code 1"
    meddled '[[ $step != decode ]] || kill -SEGV $$'
    ends 0 failed 'checking single-token decoding: llama-perplexity was killed by signal 11'
    meddled 'echo "perplexity: calculating" >&2; echo "FATAL ERROR: no libmkl_core"; exit 2'
    ends 0 failed 'exited with code 2: FATAL ERROR: no libmkl_core'
}

@test "a quantised V cache without flash attention" {
    quality_config "$SMALL" '-fa off -ctv q8_0'
    llama_report 1 run
    ends 0 failed 'requires flash_attn; add -fa on'
}

@test "a reference that is NaN gives no perfect score" {
    small_model model
    damage nan model.gguf nan.gguf output.weight
    models_config '"nan.gguf", "model.gguf"'
    llama_report 1 run
    ends 0 invalid 'the output of the reference nan.gguf is NaN'
    ends 1 failed 'the output of the reference nan.gguf is NaN'
    no_logits
}

@test "nor do logits that have turned into NaN" {
    meddled "[[ \$step != compare ]] || exec cat '$DATA/llama/perplexity/against-nan-base.stdout'"
    ends 0 failed 'holds NaN'
}

@test "a disk that is too small is refused, and one that fills up leaves no logits" {
    small_disk 600K
    export BFW_CACHE=$PWD/disk
    meddle '[[ $step != reference ]] || head -c 500K /dev/zero >disk/filler'
    quality_config 'chunks = 4; context = 512;'
    llama_report 1 run
    ends 0 failed "has no room for 1.0 MiB of the reference's logits"
    [[ ! -e calls ]]

    quality_config 'chunks = 2; context = 128; text = "text.txt";'
    llama_report 1 run
    ends 0 failed 'bytes in place of 131076; if the disk'
    no_logits
}

@test "what a kill leaves is listed, and never trusted" {
    meddle '"$real" "$@"; kill -KILL "$(<bfw.pid)"; exit'
    quality_config "$SMALL"
    run -137 bash -c 'echo $$ >bfw.pid; exec bfw -c case.cfg'
    contains "$(bfw cache)" 'reference logits'
    rm calls
    meddle ''
    llama_report 0 run
    [[ $(steps) == 'reference sample decode' ]]
}

@test "two campaigns at once make the reference once" {
    meddle ''
    quality_config "$SMALL"
    bfw -q -c case.cfg --store one.db >/dev/null 3>&- &
    bfw -q -c case.cfg --store two.db
    wait $!
    [[ $(steps) == 'reference sample decode' ]]
}

@test "a reference that the GPU has no room for is scored from the host's memory" {
    meddle '[[ $step != reference || $* == *"-ngl 0"* ]] || { echo "cudaMalloc failed: out of memory" >&2; exit 1; }'
    quality_config "$SMALL" '' 'quantize = "Q8_0";'
    llama_report 0 run
    contains "$(grep ^reference calls | tail -1)" '-ngl 0'
    contains "$(grep ^compare calls)" '-ngl 999'
}

@test "a fault that only single tokens meet is invalid" {
    meddled "$(replacing_kld decode 2.66000)"
    ends 0 invalid 'decoding token by token, it has a KLD of 2.66 from its own batches'
}

@test "the rounding of a quantised cache is no fault of single tokens" {
    meddle "$(replacing_kld decode 0.05822)"
    quality_config "$SMALL" '-fa on -ctk ${type}' '' 'matrix = { type = ["q4_0", "f16"]; };'
    llama_report 1 run
    holds "$output" '[.cases[].status] == ["ok", "invalid"]'
}

@test "a distance from the reference is invalid only with its weights and cache types" {
    meddle "$(replacing_kld compare 0.30000)"
    small_model other --seed 1
    quality_config "$SMALL" '-m ${m}.gguf -fa ${fa} -ctk ${type}' '' 'matrix = { v = {
        reference = { m = "model"; fa = "off"; type = "f16"; };
        kernel = { m = "model"; fa = "on"; type = "f16"; };
        cache = { m = "model"; fa = "on"; type = "q4_0"; };
        weights = { m = "other"; fa = "on"; type = "f16"; }; }; };'
    llama_report 1 run
    holds "$output" '[.cases[].status] == ["ok", "invalid", "ok", "ok"]'
    ends 1 invalid 'with the weights and cache types of the reference, it has a KLD of 0.3'
}

@test "with the baseline's quantised weights, a far larger distance is invalid too" {
    meddle "$(replacing_kld compare 0.21600 '-ub 16'; replacing_kld compare 0.22000 '-ub 8'
        replacing_kld compare 0.90000)"
    quality_config "$SMALL" '-ub ${ub}' 'quantize = "Q4_0";' "$(comparing ub '16, 8, 4')"
    llama_report 1 run
    holds "$output" '[.cases[].status] == ["ok", "ok", "invalid"]'
    ends 2 invalid 'a KLD of 0.9 from the reference, where the baseline has 0.216'
}

@test "settings that cannot work are refused before anything runs" {
    meddle ''
    while IFS='|' read -r members flags message; do
        quality_config "$members" "-n \${v} $flags" '' "$(comparing v '16, 32')"
        run -2 bfw -c case.cfg
        contains "$output" "$message"
    done <<'CASES'
chunk = 4;||quality takes reference, text, chunks and context, not "chunk"
chunks = 1;||quality.chunks is a whole number from 2 to 10000, not "1"
context = "2k";||quality.context is a whole number
text = ["a", "b"];||quality.text takes one name or number
text = "none.txt";||the text "none.txt" cannot be read
reference = "hf:nobody";||quality.reference:
context = "${v}";||they need the baseline's reference, text, chunks and context
|-ctk f16,q8_0|-ctk can change the output, so with quality commas cannot sweep it
CASES
    [[ ! -e calls ]]
}

@test "a build without llama-perplexity is named, and needed only for quality" {
    meddle ''
    rm bin/llama-perplexity
    quality_config "$SMALL"
    llama_report 1 run
    ends 0 failed 'llama-perplexity could not be started; check that bin_dir has it'
    llama_report 0 run --set quality=false
    holds "$output" '.cases[0].series[0].metrics | has("kld") | not'
}
