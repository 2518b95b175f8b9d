#!/usr/bin/env bats
# bats file_tags=once
# `bfw advise`, on a scripted GPU for the faults and on real llama.cpp for the job.
load common
load llama
load llama-server

setup() {
    common_setup
    python3 "$ROOT/tests/scripted_gpu.py" gpu
}

# advise EXIT_CODE ARGUMENT...: a short search on the scripted GPU. The report is in $output.
advise() {
    run "-$1" --separate-stderr bfw advise "${@:2}" --set bin_dir=gpu --set measure.probes=none \
        --set measure.rounds=1 --set measure.warmup=0 --set measure.search_runs=3 -r json
}

# change_gpu JQ_ASSIGNMENT
change_gpu() { jq "$1" gpu/gpu.json >changed && mv changed gpu/gpu.json; }

line() { jq -r '.cases[.best[0].case].details.use.command | join(" ")' <<<"$output"; }

said() { jq -r '.conclusions[], .notes[]' <<<"$output"; }

# planned ARGUMENT...: $output gets the commands of the search's cases.
planned() {
    bfw advise "$@" --set bin_dir=gpu --print-config >search.cfg
    run -0 bash -c 'bfw plan -c search.cfg -r json | jq -r ".cases[].command | join(\" \")"'
}

@test "the search's cases follow from the model, the memory, the users and what is preferred" {
    planned gpu/small.gguf
    [[ ${#lines[@]} == 4 ]]
    contains "$output" '-ngl 999 -fa on -ctk q8_0 -ctv q8_0'
    planned gpu/small.gguf --prefer prompt
    contains "$output" '-ub 2048'
    planned gpu/large.gguf
    contains "$output" '-ngl 34 -fa on -ctk f16'
    planned gpu/large.gguf --users 8
    contains "$output" '-ngl 22 -fa on -ctk f16'
    planned gpu/large.gguf --memory 8G
    contains "$output" '-ngl 18 -fa on -ctk f16'
    planned gpu/moe.gguf
    contains "$output" '-ngl 999 -ncmoe 26 -fa on -ctk f16'
}

@test "a recurrent model is placed with a state for each user" {
    cp "$DATA/gguf/kv-hybrid.gguf-header" hybrid.gguf
    truncate -s +12M hybrid.gguf
    planned hybrid.gguf --memory 64M --users 1 --context 8192
    [[ $(grep -vc -- '-ngl 999' <<<"$output") == 0 ]]
    planned hybrid.gguf --memory 64M --users 32 --context 256
    contains "$output" '-ngl 2 '
}

@test "--context and --depth take 32k for 32768" {
    planned gpu/large.gguf --context 32768 --depth 1024
    in_digits=$output
    planned gpu/large.gguf --context 32k --depth 1K
    [[ $output == "$in_digits" ]]
    contains "$output" '-d 1024'
}

@test "a pick that the server has no memory for retreats, and only a line that served is given" {
    rm gpu/llama-perplexity
    change_gpu '.server_needs = 1500 * 1048576'
    advise 0 gpu/large.gguf --users 2
    contains "$(said)" 'did not take the search'
    contains "$(said)" 'Quality: not measured'
    contains "$(line)" '-c 16384'
    contains "$(line)" '-np 2'
    contains "$(grep llama-server gpu/calls)" "$(line)"
    holds "$output" '.cases[.best[0].case] | .runner == "native-llama-server" and .status == "ok"'
}

@test "a pick that is slower on the server gives way to the defaults" {
    rm gpu/llama-perplexity
    change_gpu '.server_speed_of_quantised_cache = 0.05'
    advise 0 gpu/small.gguf --depth 8000
    holds "$output" '.best[0].axes.cache == "q8_0"'
    [[ $(line) == "llama-server -m $PWD/gpu/small.gguf -c 8192 -np 1" ]]
    contains "$(said)" 'These are the defaults'
}

@test "defaults whose memory is unknown are not advised under --memory" {
    rm gpu/llama-perplexity
    advise 0 gpu/small.gguf --users 2 --memory 7G
    contains "$(line)" ' -ngl '
    contains "$(said)" 'no probe could tell whether they keep to --memory'
}

@test "defaults that take what reserve or vram withholds are not advised" {
    rm gpu/llama-perplexity
    for limit in reserve=12G vram=5G; do
        advise 0 gpu/small.gguf --set $limit
        contains "$(line)" ' -ngl '
        contains "$(said)" "nothing holds them to --set ${limit%=*}."
    done
    advise 0 gpu/small.gguf --set reserve=2G
    lacks "$(said)" 'no choice'
}

@test "under --prefer prompt, the speed and the gain each say what they are of" {
    rm gpu/llama-perplexity
    advise 0 gpu/small.gguf --prefer prompt
    contains "$(said)" ' tok/s of generation;'
    contains "$(said)" ' on the prompt, '
}

@test "the line has the variables and the prefix that it was measured with" {
    rm gpu/llama-perplexity
    advise 0 gpu/small.gguf --set env.GGML_CUDA_FORCE_MMQ=1 --set 'wrap=taskset -c 0'
    [[ $(line) == 'env GGML_CUDA_FORCE_MMQ=1 taskset -c 0 llama-server -m '* ]]
    lacks "$(said)" overrides
}

@test "the answer says where --set args overrides what the search varies" {
    rm gpu/llama-perplexity
    advise 0 gpu/small.gguf --set 'args=--cache-type-k q4_0'
    contains "$(said)" "--set args overrides the search's -ctk"
}

@test "where no server starts, nothing is recommended" {
    rm gpu/llama-perplexity
    change_gpu '.server_needs = 17000 * 1048576'
    advise 1 gpu/small.gguf
    holds "$output" '.best == []'
    contains "$(said)" 'served none'
}

@test "--max-kld rules a cache out, and without a server the line is said to be unproved" {
    rm gpu/llama-server
    advise 0 gpu/small.gguf --max-kld 0.001 --users 2
    lacks "$(line)" _0
    contains "$(line)" '-c 16384 -np 2'
    contains "$(said)" 'neither started nor compared'
    run -1 grep 'llama-bench.*q[48]_0' gpu/calls
}

@test "the time that is left scores the advised line on more text than the search could" {
    advise 0 gpu/large.gguf --time 4m
    tokens='def tokens: .details.quality | .chunks * .context;'
    holds "$output" "$tokens (.cases[-1] | tokens) > (.cases[.best[0].searched_case] | tokens)"
    contains "$(said)" "$(jq -r '.cases[-1].details.quality | "on \(.chunks) chunks of \(.context) "' <<<"$output")"
    holds "$output" '.cases[.best[0].case].runner == "native-llama-server"'
}

@test "a choice with a higher median than the pick's is not left to look faster" {
    rm gpu/llama-server
    # At this depth all are equally fast, so the noise orders them.
    for seed in 1 2; do
        advise 0 gpu/small.gguf --depth 1 --set measure.seed=$seed -r table,path=answer
        awk '/^small.gguf/ { speed = $0; sub(/ +[0-9.]+ +[0-9.]+ GiB.*/, "", speed); sub(/.* /, "", speed)
                             pick = pick ? pick : speed; if (speed + 0 > pick + 0) print }' answer >>higher
    done
    [[ -s higher ]]
    run -1 grep -v 'not shown to be faster$' higher
}

@test "a bad line names the word at fault, and runs nothing" {
    echo text >notes.gguf
    while IFS='|' read -r words message; do
        read -ra words <<<"$words"
        run -2 bfw advise --set bin_dir=gpu "${words[@]}"
        contains "$output" "$message"
    done <<'EOF'
gpu/small.gguf absent.gguf|absent.gguf
notes.gguf|notes.gguf
gpu/small.gguf --users 0|--users 0
gpu/small.gguf --users many|--users
gpu/small.gguf --user 2|did you mean "--users"
gpu/small.gguf --context 99999|trained for 32768
gpu/small.gguf --depth 9000|--depth 9000
gpu/small.gguf --prefer both|--prefer both
gpu/small.gguf --time soon|--time
gpu/small.gguf --memory 12|--memory
gpu/large.gguf --memory 100M|does not fit
EOF
    [[ ! -e gpu/calls ]]
}

@test "on real llama.cpp it searches, scores, serves and meets the defaults" {
    need_llama
    ln -s "$(talking_model)" a.gguf
    run -0 --separate-stderr on_one_cpu bfw advise a.gguf --users 2 --context 512 --depth 64 \
        --set "bin_dir=$LLAMA_BIN" --set measure.rounds=1 --set measure.warmup=0 -r json
    contains "$(line)" '-c 1024'
    contains "$(said)" 'Quality: a KLD of'
    holds "$output" '[.cases[].variant | strings] == ["defaults", "tuned"]'
    holds "$output" '.best[0].front != [] and .cases[.best[0].case].status == "ok"'
}
