#!/usr/bin/env bats
# How `args` reaches each build of llama-bench.
# shellcheck disable=SC2016,SC2154
load common
load llama

SMALL="-p 0 -n 2 -r 1 -t 1"

# translates ARGS EXPECTED
translates() {
    llama_config "args = \"$1\";"
    llama_report 0 plan
    [[ $(command_of 0) == "$2" ]] && return
    printf '%s became: %s\nand not: %s\n' "$1" "$(command_of 0)" "$2" >&2
    return 1
}

# refuses PARAMETERS PART [MORE]
refuses() {
    llama_config "$1" "${3:-}"
    llama_report 2 run
    contains "$stderr" "case.cfg:"
    contains "$stderr" "$2"
}

@test "llama-server's spellings are honoured by every real build" {
    for build in 5649 7423 9222; do
        need_llama $build
        llama_config "args = \"$SMALL --flash-attn on --cache-type-v=Q8_0 --no-mmap -cmoe -nkvo\";"
        run -0 --separate-stderr bfw -c case.cfg -r json,layout=rows
        holds "$output" 'length == 1 and (.[0] | (.flash_attn | . == true or . == 1) and .type_v == "q8_0"
            and (.use_mmap | . == false or . == 0) and (.no_kv_offload | . == true or . == 1)
            and (.n_cpu_moe == 999 or .tensor_buft_overrides == "exps=CPU") and .avg_ts > 0)'
    done
}

@test "commas in -ts and -ot make one test, not a sweep" {
    need_llama
    llama_config "args = \"$SMALL -ts 3,1 -ot ffn_up=CPU,ffn_down=CPU\";"
    run -0 --separate-stderr bfw -c case.cfg -r json,layout=rows
    holds "$output" 'map([.tensor_split, .tensor_buft_overrides]) == [["3.00/1.00", "ffn_up=CPU;ffn_down=CPU"]]'
}

@test "commas sweep where a value is in llama-bench's own spelling, and 1.0's results are stale" {
    need_llama
    llama_config "args = \"$SMALL -ts 1/1,3/1 -ot ffn_up=CPU;ffn_down=CPU,attn_q=CPU\";"
    llama_report 0 run
    holds "$output" '.cases[0] | (.series | map(.labels | [.tensor_split, .tensor_buft_overrides]) | sort)
        == [["1/1", "attn_q=CPU"], ["1/1", "ffn_up=CPU;ffn_down=CPU"], ["3/1", "attn_q=CPU"], ["3/1", "ffn_up=CPU;ffn_down=CPU"]]
        and (.fingerprint | has("meaning of -ts") and has("meaning of -ot"))'
    translates "-dev CUDA0/CUDA1,CUDA0" "-dev CUDA0/CUDA1,CUDA0"
    translates "-dev none,CUDA0" "-dev none,CUDA0"
    need_llama 5649
    translates "-ot a=CPU;b=CPU,c=CPU -cmoe" "-ot a=CPU;b=CPU;exps=CPU,c=CPU;exps=CPU"
}

@test "other commas sweep in one process, and label the series" {
    need_llama
    llama_config 'args = "-p 0 -n 2 -r 1 -t 1,1 -fa off,on -ub 16-32*2 -pg 4,2";'
    llama_report 0 run
    holds "$output" '.cases[0] | (.runs | length) == 1 and (.series | length) == 8
        and (.series | map(.labels) | any(. == {test: "pp4+tg2", n_ubatch: 32, flash_attn: "1"}))'
}

@test "a semicolon gives several -pg tests" {
    need_llama
    llama_config 'args = "-p 0 -n 0 -r 1 -t 1 -pg 4,2;8,1";'
    llama_report 0 run
    holds "$output" '.cases[0].series | map(.labels.test) == ["pp4+tg2", "pp8+tg1"]'
}

@test "-m in args stands for model, and may sweep" {
    need_llama
    cp "$(tiny_model)" "größe 'a'.gguf"
    llama_config "args = [\"-p\", \"0\", \"-n\", \"2\", \"-t\", \"1\", \"-m\", \"größe 'a'.gguf,model.gguf\"];"
    llama_report 0 run
    holds "$output" '.cases[0].series | map(.labels.model | .[:5]) == ["größe", "model"]'
    run -0 --separate-stderr bfw -c case.cfg -r json,layout=rows
    contains "$output" "größe 'a'.gguf"
}

@test "flags are spelt for the build at hand" {
    need_llama 5649
    translates "-ngl -1 -fa" "-ngl 999 -fa 1"
    translates "-ncmoe 2" '-ot blk\.0\.ffn_.*exps=CPU;blk\.1\.ffn_.*exps=CPU'
    translates "-dev none" "-ngl 0 -nopo 1"
    need_llama 9222
    translates "-lm dio" "--mmap 0 -dio 1"
    translates "--device CUDA0,CUDA1 -kvo --no-op-offload" "-dev CUDA0/CUDA1 -nkvo 0 -nopo 1"
    replayed
    translates "-fa 1 --no-mmap" "-fa on -lm none"
    translates "-fa auto --mlock --n_gpu_layers all" "-fa auto -lm mmap+mlock -ngl 999"
    translates "--mmap 0,1" "-lm none,mmap"
}

@test "a later flag replaces an earlier one, in any spelling" {
    replayed
    translates "-t 8 --threads 2 -fa on --flash-attn off" "-t 2 -fa off"
    translates "--no-mmap -lm dio -cmoe -ncmoe 3" "-lm dio -ncmoe 3"
    translates "-ngl 5 -ngl auto -o md -v -d 8192,0,4096" "-d 0,4096,8192"
    translates "-ot a=CPU -ot b=CPU" "-ot b=CPU"
    contains "$output$stderr" "a later -ot replaces an earlier one"
    translates "-pg 4,2 -pg 8,2" "-pg 8,2"
    contains "$output$stderr" "a later -pg replaces an earlier one"
}

@test "a -ub that llama.cpp cuts down to -b gets a warning" {
    replayed
    translates "-ub 2048,4096" "-ub 2048,4096"
    contains "$output" "runs a -ub above -b as -ub 2048"
    translates "-b 256,512 -ub 512" "-b 256,512 -ub 512"
    contains "$output" "runs a -ub above -b as -ub 256"
    for fitting in "-ub 2048" "-b 4096 -ub 4096" "-b 64"; do
        translates "$fitting" "$fitting"
        lacks "$output" "above -b"
    done
}

@test "whatever is replaced or left out gets a note" {
    replayed
    cp "$(tiny_model)" other.gguf
    translates "-m model.gguf -m other.gguf -t 2 -t 2 --no-mmap -lm dio -o md" "-t 2 -lm dio"
    contains "$output" "a later -m replaces an earlier one (-m model.gguf); to measure both, join them"
    contains "$output" "a later -lm replaces an earlier one (-mmp 0)"
    contains "$output" "args names a model, which replaces model"
    contains "$output" "-o md is left out"
    lacks "$output" "a later -t"
}

@test "a server's flag points to the server runners" {
    replayed
    for flags in "-np 4" "--parallel=4" "-md draft.gguf" "--port 8080"; do
        refuses "args = \"$flags\";" "native-llama-server or docker-llama-server"
    done
}

@test "a fork's own flag passes where its --help lists it" {
    replayed
    echo "  -fmoe, --fused-moe <0|1>    (default: 0)" >>bin/llama-bench.help
    translates "--fused-moe" "--fused-moe 1"
    refuses 'args = "-fmoe yes";' "cannot honour -fmoe yes"
}

@test "a flag that the build cannot honour is an error that names it" {
    need_llama 5649
    refuses 'args = "--no-warmup";' "has no flag --no-warmup"
    refuses 'args = "-dio";' "has no -dio"
    need_llama 9222
    refuses 'args = "-fa auto";' "cannot honour -fa auto"
    refuses 'args = "--spec-type ngram";' "use the runner native-llama-server"
    refuses 'args = "-ctk f32";' "cannot honour -ctk f32"
    refuses 'args = "--mlock";' "--mlock"
}

@test "a wrong request is refused before llama-bench is started" {
    replayed
    refuses 'args = "-t many";' '-t takes whole numbers'
    refuses 'args = "-p 8 16";' '"16" follows no flag'
    refuses 'args = "-ngl";' "-ngl needs a value"
    refuses 'args = "-fa maybe";' "takes on, off or auto"
    refuses 'args = "-ot exps";' "takes rules"
    refuses 'args = "-p 1-999999999";' "over 4096 values"
    refuses 'args = "-p 1-100 -t 1-100";' "may sweep 4096 tests"
    refuses 'args = "-p 0-8*2";' "does not rise"
    refuses 'args = "-r 0";' "measures nothing"
    refuses 'args = "-p 0 -n 0";' "measures nothing"
    refuses 'args = "-hft hf_secret";' "HF_TOKEN"
    lacks "$stderr" hf_secret
    refuses 'offload = "some";' "all, experts, layers or none"
    refuses 'offload = "all"; fit = true;' "fit and offload"
    refuses 'offload = "none"; args = "-ngl 99";' "offload and -ngl"
    refuses 'args = "-fit on -ub 64,2048";' "-ub changes what fits"
    refuses 'context = 4096; depths = [4096];' "need a context of 4608"
    refuses 'depths = "deep";' 'depths is "auto"'
    refuses 'gpus = "first";' "indexes such as"
    refuses 'args = "-c 512";' "would replace the axis context" 'matrix = { context = [1024, 2048]; };'
    [[ ! -e bin/llama-bench.calls ]]
}

@test "--help is read once, whatever the number of cases" {
    replayed
    llama_config 'args = "-t ${threads}";' 'matrix = { threads = [1, 2, 3, 4, 5, 6]; };'
    llama_report 0 plan
    [[ $(<bin/llama-bench.calls) == $'--help\n--list-devices' ]]
}

@test "automatic depths end where the last test just fits the context" {
    replayed
    llama_config 'depths = "auto"; args = "-p 0 -c 32768";'
    llama_report 0 plan
    [[ $(command_of 0) == "-p 0 -d 4096,8192,16384,32640" ]]
    llama_config 'depths = "auto";'
    llama_report 0 plan
    [[ $(command_of 0) == "-d 3584" ]]
}

@test "the llama-server line has the same settings in the server's spelling" {
    need_llama
    llama_config 'depths = [1000]; args = "-t 3 -r 2 -ts 3/1 -nkvo 1 --mmap 0 -ncmoe 999 -ot a=CPU;b=CPU";'
    llama_report 0 plan
    holds "$output" '.cases[0].details.use.command | .[0] == "llama-server" and (.[3:] | join(" "))
        == "-c 1536 -t 3 -ts 3,1 -nkvo --no-mmap -cmoe -ot a=CPU,b=CPU -fa off"'
}

@test "a mask or a priority that the system refuses gets a warning" {
    need_llama 7423
    local wrap="prlimit --nice=0 --rtprio=0"
    ((UID)) || wrap+=" setpriv --bounding-set=-sys_nice"
    # The mask names CPUs 508 and 509.
    llama_config "args = \"-p 0 -n 2 -r 1 -t 2\"; wrap = \"$wrap\";" "matrix = { way = {
        plain = {}; pinned = { args = \"-C 0x3$(printf %0127d 0)\"; }; raised = { args = \"--prio 2\"; }; }; };"
    llama_report 0 run
    holds "$output" '[.cases[].runs[0] | .warnings // [] | map(scan("without (-C|--prio)")[0])] == [[], ["-C"], ["--prio"]]'
}
