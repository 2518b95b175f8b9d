#!/usr/bin/env bats
# A limit on quality in bfw tune, on real llama.cpp.
# bats file_tags=once
# shellcheck disable=SC2016,SC2154
load common
load llama
load quality

# The case with two layers is another model than the reference, so its KLD is not 0.
setup() {
    common_setup
    need_llama
    small_model other --layers 2
}

# limited BATCHES
limited() {
    quality_config "$SMALL" '-b ${batch}' '' \
        "matrix = { model = [\"model.gguf\", \"other.gguf\"]; batch = [$1]; };
         compare = { limits = { kld = \"<= 0.000001\"; }; };"
    sed -i 's/ model = "model.gguf";//' case.cfg
}

is_kept_from_running() {
    holds "$output" '.best[0].axes.model == "model.gguf"'
    holds "$output" '[.cases[] | select(.axes.model == "other.gguf")] | length > 0 and
        all(.status == "skipped" and .runs == [] and .misses[0].metric == "kld")'
}

@test "a race measures no speed of a case that misses the limit" {
    limited 32
    run -0 --separate-stderr bfw tune -c case.cfg -r json
    is_kept_from_running
}

@test "nor does a search by model, which then resumes with nothing to run" {
    limited "$(seq -s, 32 40)"
    run -0 --separate-stderr bfw tune -c case.cfg -r json --set measure.search_runs=6 --set measure.seed=1
    is_kept_from_running
    first=$output
    run -0 --separate-stderr bfw tune -c case.cfg -r json --set measure.search_runs=6
    [[ $output == "$first" ]]
}
