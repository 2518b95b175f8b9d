#!/usr/bin/env bats
# The quality figures, from real llama-perplexity.
# bats file_tags=once
# shellcheck disable=SC2016 # ${...} in single quotes is for bfw
load common
load llama
load trained
load quality

setup() {
    common_setup
    need_llama
}

@test "a trained model: Q4_0 is further than Q8_0, and a shifted matrix is warned of" {
    need_trained_model Q4_0
    ln -s "$TRAINED_MODEL" q4.gguf
    need_trained_model Q8_0
    ln -s "$TRAINED_MODEL" q8.gguf
    damage shift q8.gguf shifted.gguf blk.0.ffn_down.weight
    models_config '"q8.gguf", "q4.gguf", "shifted.gguf"'
    llama_report 0 run
    holds "$(figures_of kld)" '.[0] == 0 and .[1] > 0.05 and .[1] < 1 and .[2] > 1'
    holds "$(figures_of same_top_pct)" '.[0] == 100 and .[2] < .[1]'
    holds "$output" '[.cases[].warnings | any(test("far from that of q8.gguf"))] == [false, false, true]'
}

@test "the figures are llama-perplexity's own, against the model before quantize" {
    quality_config 'text = "text.txt"; chunks = 3; context = 64;' '-p 2' 'quantize = "Q4_0";'
    llama_report 0 run
    local flags=(-c 64 -b 64 -t 1 -fa off --kl-divergence-base by-hand)
    "$LLAMA_BIN/llama-perplexity" "${flags[@]}" -m model.gguf -f text.txt --chunks 3 &>/dev/null
    # It prints from a thread that it does not wait for, and so may lose its last lines.
    last_row() {
        "$LLAMA_BIN/llama-perplexity" "${flags[@]}" -m models/*.Q4_0.gguf --kl-divergence |
            grep '^ *3 .*%.*% *$' >last-row
    }
    eventually last_row 2>/dev/null
    read -ra row <last-row
    holds "$output" "[.cases[0].series[].metrics | [.ppl, .kld, .same_top_pct | .median]] ==
        [range(2) | [${row[1]}, ${row[7]}, ${row[14]}]] and ${row[7]} > 0"
    holds "$output" '.cases[0].details.quality.reference == "model.gguf"'
    hash=$(jq -r '.cases[0].details.quality.text_sha256[:12]' <<<"$output")
    contains "$(jq -r '.notes[]' <<<"$output")" \
        "against model.gguf with an f16 cache, on 3 chunks of 64 tokens of text.txt (SHA-256 $hash)"
}

@test "a comparison says closer, further or same, from SmolLM2's recorded chunks" {
    local recorded=$DATA/llama/perplexity model
    for model in Q4_K_M Q4_K_M_faoff Q8_0 Q4_0; do small_model "$model"; done
    meddle "[[ \$step != compare ]] || exec cat '$recorded'/\$(basename \$2 .gguf).stdout"
    quality_config 'reference = "model.gguf"; chunks = 21; context = 16; text = "text.txt";' \
        '-m ${m}.gguf' '' "$(comparing m '"Q4_K_M", "Q4_K_M_faoff", "Q8_0", "Q4_0"')"
    llama_report 0 run
    holds "$output" '[.comparisons[].quality] == ["same", "closer", "further"]'
    holds "$output" '.cases[0].series[0].metrics.kld |
        .median == 0.04955 and .ci[0] < .median and .median < .ci[1]'
    # The rows are running means. Of 21 chunks in 16 blocks, the last block has two.
    holds "$output" '.cases[0].series[0].metrics.kld.within.samples | map(. * 1e5 | round) |
        length == 16 and [.[0], .[1], .[15]] == [6654, 4194, 5259]'
    run -0 bfw compare -b Q4_K_M -c Q4_0
    grep -E ' 0\.049[0-9]+ \| +0\.[0-9]+ \| further' <<<"$output"
}

@test "sittings that each were their own reference are not called the same" {
    small_model other
    quality_config "$SMALL"
    llama_report 0 run --set compare.metric=kld
    llama_report 0 run --set compare.metric=kld --set model=other.gguf
    run -4 --separate-stderr bfw compare --by sitting --gate 2 -r json
    holds "$output" '.comparisons[0] | .quality == null and .verdict == "inconclusive"'
    holds "$output" 'any(.notes[]; contains("a reference of their own"))'
}

@test "thread counts, rounds and later sittings share one measurement" {
    meddle ''
    quality_config "$SMALL" '-t ${t}' '' "$(comparing t '1, 2')"
    llama_report 0 run --set measure.rounds=2
    [[ $(steps) == 'reference sample decode' ]]
    holds "$output" '.comparisons[0].quality == "same"'
    llama_report 0 run --set matrix.t=1,3
    [[ $(steps) == 'reference sample decode' ]]
}

@test "another text, model or build is measured anew" {
    meddle ''
    seq 200 >text.txt
    quality_config "$SMALL"
    llama_report 0 run
    for change in 'seq 2 200 >text.txt' 'small_model model --seed 1' 'echo >>bin/llama-perplexity'; do
        rm calls
        eval "$change"
        llama_report 0 run
        [[ $(steps) == 'reference sample decode' ]]
    done
}

@test "a variant's result goes stale when the baseline's model changes" {
    small_model other --seed 1
    models_config '"model.gguf", "other.gguf"'
    llama_report 0 run
    small_model model --seed 2
    llama_report 0 plan
    holds "$output" '.cases[1].stale | test("reference")'
}

@test "and when the baseline's variables change" {
    quality_config "$SMALL" '' '' 'compare = { axis = "v"; };
        matrix = { v = { a = { env = { GGML_X = "1"; OMP_X = "1"; }; }; b = {}; }; };'
    llama_report 0 run
    sed -i 's/OMP_X = "1"/OMP_X = "2"/' case.cfg
    llama_report 0 plan
    holds "$output" '.cases[1].stale == null'
    sed -i 's/GGML_X = "1"/GGML_X = "2"/' case.cfg
    llama_report 0 plan
    holds "$output" '.cases[1].stale | test("reference")'
}

@test "a cache type in a server's variables counts like its flag, and never for the reference" {
    small_model model --text-only
    quality_config "$SMALL" '' 'prompt = 24; output = 8;' 'compare = { metric = "total_tok_s"; };'
    sed -i 's/llama-bench/llama-server/; s/-p 0 -n 1 -r 1/-fa on/' case.cfg
    llama_report 0 run --set env.LLAMA_ARG_CACHE_TYPE_V=q4_0
    local by_variable
    by_variable=$(figures_of kld)
    sed -i 's/-fa on/-fa on -ctv q4_0/' case.cfg
    llama_report 0 run
    holds "$(figures_of kld)" ". == $by_variable and .[0] > 0"
}

@test "sources of one name, size and time are quantised each on its own" {
    mkdir a b
    small_model a/model
    small_model b/model --seed 1
    touch -d @1 {a,b}/model.gguf
    models_config '"./a/model.gguf", "./b/model.gguf"'
    llama_report 0 run
    local apart
    apart=$(figures_of kld)
    llama_report 0 run --set quantize=F16
    holds "$(figures_of kld)" ".[1] > 0.01 and (.[1] - ${apart}[1] | fabs) < 0.001"
}

@test "the three builds raise no alarm, with and without flash attention, and the first makes the reference" {
    for build in 9222 7423 5649; do
        need_llama "$build"
        ln -s "$LLAMA_BIN" "$build"
    done
    LLAMA_BIN='${build}'
    quality_config "$SMALL" '-fa ${fa}' '' \
        'matrix = { build = ["5649", "7423", "9222"]; fa = ["on", "off"]; };'
    llama_report 0 run
    holds "$(figures_of kld)" 'length == 6 and all(. >= 0 and . < 0.001)'
    holds "$output" '[.cases[].warnings[] | select(test("output|perplexity"))] == []'
    [[ $(bfw cache | grep -c 'reference logits') -eq 1 ]]
}

@test "a quantised cache is held against an f16 one" {
    meddle ''
    quality_config "$SMALL" '-fa on -ctk q4_0 -ctv q4_0 -ub 8'
    llama_report 0 run
    lacks "$(grep ^reference calls)" q4_0
    contains "$(grep ^compare calls)" '-c 16 -b 16 -ub 8 -ctk q4_0 -ctv q4_0 -fa on'
    contains "$(grep ^decode calls)" '-ub 1 -ctk q4_0'
}

@test "NaN weights are invalid, and fail a gate" {
    small_model model
    damage nan model.gguf nan.gguf output.weight
    models_config '"model.gguf", "nan.gguf"'
    run --separate-stderr bfw -c case.cfg -r json --gate 50%
    ends 1 invalid 'the output is broken: it is NaN in batches'
    holds "$output" '.gate == "fail"'
}

@test "with verify = false, NaN weights are timed, with a warning and no quality figures" {
    small_model model
    damage nan model.gguf nan.gguf output.weight
    models_config '"model.gguf", "nan.gguf"' 'verify = false;'
    llama_report 0 run
    [[ $(figures_of kld) == '[0,null]' ]]
    holds "$output" '.cases[1].warnings | any(test("it is NaN"))'
}

@test "another vocabulary gives null figures and a note, and keeps its speed" {
    small_model larger --vocab 600
    small_model model
    # The same number of tokens, but those for the bytes 0x60 to 0x6F have changed places.
    sed 's/<0x65>/<0x__>/; s/<0x6F>/<0x65>/; s/<0x__>/<0x6F>/' model.gguf >swapped.gguf
    models_config '"model.gguf", "larger.gguf", "swapped.gguf"'
    llama_report 0 run
    [[ $(figures_of kld) == '[0,null,null]' && $(figures_of ppl) == *',null,null]' ]]
    holds "$(figures_of tok_s)" 'all(. > 0)'
    holds "$output" '.notes | any(test("another vocabulary than the reference model.gguf"))'
}

@test "a baseline that is skipped still names the reference" {
    small_model other --seed 1
    quality_config "$SMALL" '-m ${m}.gguf' 'offload = "none"; reserve = "0"; ram = "${ram}";' \
        'matrix = { at = { small = { m = "model"; ram = "1K"; }; large = { m = "other"; ram = "1G"; }; }; };'
    llama_report 0 run
    holds "$output" '[.cases[].status] == ["skipped", "ok"]'
    holds "$output" ".notes | any(test(\"against model.gguf .* the case's own llama.cpp\"))"
}

@test "plan shows the size of the logits, and the cache lists and prunes them" {
    quality_config 'chunks = 4; context = 512;'
    llama_report 0 plan
    bytes=$(jq '.cases[0].details.logits_bytes' <<<"$output")
    contains "$(bfw plan -c case.cfg)" "the reference's logits take 1.0 MiB"
    [[ ! -e $BFW_CACHE/quality ]]
    llama_report 0 run
    [[ $(stat -c %s "$BFW_CACHE"/quality/*/logits) -eq $bytes ]]
    contains "$(bfw cache)" "$BFW_CACHE/quality/model.gguf-"
    bfw cache --prune
    [[ -z $(ls "$BFW_CACHE/quality") ]]
}

@test "in Docker the figures are those of the same build outside" {
    docker version &>/dev/null || missing "a Docker daemon"
    quality_config "$SMALL" '' 'quantize = "Q4_0"; offload = "none";'
    llama_report 0 run
    native=$(figures_of ppl)
    image=$("$ROOT/tests/llama_image.sh" "$LLAMA_BIN")
    sed -i "s/native-llama/docker-llama/; s#bin_dir = \"[^\"]*\"#image = \"$image\"#" case.cfg
    llama_report 0 run
    holds "$(figures_of ppl)" ".[0] / ${native}[0] - 1 | fabs < 0.001"
    [[ $(bfw cache | grep -c 'reference logits') -eq 2 ]]
}

@test "a server has the figures too, and llama-perplexity gets those of its flags that it takes" {
    meddle ''
    small_model model
    seq 100 >text.txt
    cat >case.cfg <<CONFIG
runner = "native-llama-server";
params = { bin_dir = "bin"; model = "model.gguf"; quantize = "Q8_0"; models_dir = "models";
           args = "-t 1 -tb 1 --no-webui --rope-freq-base 500 --grammar root::=[t0-9]+";
           quality = { $SMALL };
           users = [1, 2]; prompt = 16; output = 8; requests = 1; };
measure = { rounds = 1; warmup = 0; };
CONFIG
    llama_report 0 run
    holds "$output" '[.cases[0].series[].metrics.ppl.median] | length == 2 and .[0] > 1 and .[0] == .[1]'
    contains "$(grep ^compare calls)" '-c 16 -b 16 -ub 16 --rope-freq-base 500 --grammar'
}
