#!/usr/bin/env bats
# The line that the llama-server runners give each real build. No server is started here.
# shellcheck disable=SC2016,SC2154 # ${...} in single quotes is for bfw; bats sets $stderr
load common
load llama
load llama-server

setup() {
    common_setup
    need_llama
}

plan() {
    server_config "$@"
    llama_report 0 plan
}

refuses() {
    server_config "$1" "${3:-}"
    llama_report 2 plan
    contains "$stderr" "$2"
}

@test "slots and context follow from the load, unless they are given" {
    plan 'users = [1, 3]; depths = [0, 200];' \
        'matrix = { args = ["", "-np 2", "--ctx-size=4000", "-c 0"]; };'
    [[ $(line_of_case 0) == "-c 1536 -np 3 --fit off -lv 4" ]]
    [[ $(line_of_case 1) == "-c 1024 -np 2 --fit off -lv 4" ]]
    [[ $(line_of_case 2) == "-c 4000 -np 3 --fit off -lv 4" ]]
    [[ $(line_of_case 3) == "-c 4096 -np 3 --fit off -lv 4" ]]
}

@test "a depth beyond the model's training gets a warning" {
    plan 'depths = 4065;'
    contains "$output" "the model was trained on 4096 tokens"
    plan 'depths = 4064;'
    lacks "$output" "trained on"
}

@test "depths that --set lists with commas count like those of a list" {
    server_config 'args = "-kvu"; users = 2;'
    llama_report 0 plan --set depths=0,200
    contains "$(line_of_case 0)" --no-cache-idle-slots
    llama_report 2 plan --set depths=0,200 --set context=256
    contains "$stderr" 'too small for 2 x 232 tokens'
}

@test "one line is spelt for each build, and the draft goes where the model goes" {
    local settings='offload = "none"; args = "-fa on --draft-max 4 -md model.gguf";' placed
    plan "$settings"
    placed="-np 1 -ngl 0 -dev none -md $(jq -r '.cases[0].command[2]' <<<"$output") -devd none -ngld 0"
    [[ $(line_of_case 0) == "-c 256 -fa on $placed --spec-type draft-simple --spec-draft-n-max 4 --fit off -lv 4" ]]
    need_llama 7423
    plan "$settings"
    [[ $(line_of_case 0) == "-c 256 -fa on $placed --draft-max 4 --fit off" ]]
    need_llama 5649
    plan "$settings"
    [[ $(line_of_case 0) == "-c 256 -fa $placed --draft-max 4" ]]
}

@test "a draft is used beside a type of drafting that needs none" {
    plan 'draft = "model.gguf"; args = "--spec-type ngram-mod";'
    contains "$(line_of_case 0)" "--spec-type draft-simple --spec-type ngram-mod"
    for types in none draft-mtp ngram-mod,draft-eagle3; do
        plan "draft = \"model.gguf\"; args = \"--spec-type $types\";"
        lacks "$(line_of_case 0)" draft-simple
    done
}

@test "the address and the log of a pasted line go only into the line to use" {
    plan 'args = "--host 0.0.0.0 --port 8080 -a mine --log-disable --jinja -t -1";'
    [[ $(line_of_case 0) == "-c 256 -np 1 --jinja -t -1 --fit off -lv 4" ]]
    holds "$output" '.cases[0] | .details.use.command[3:] == ["llama-server", "-m", .command[2]]
        + ("-c 256 -np 1 --jinja -t -1 --fit off --host 0.0.0.0 --port 8080 -a mine --log-disable" / " ")'
}

@test "repeated flags mean what they mean to the server" {
    plan 'args = "-ot attn=CPU -t -1 --override-tensor ffn=CPU -t 1 --temp 0.7";'
    [[ $(line_of_case 0) == "-c 256 -ot attn=CPU,ffn=CPU -np 1 -t -1 -t 1 --temp 0.7 --fit off -lv 4" ]]
    contains "$output" "each request overrides --temp"
}

@test "the draft and the files that args names are part of a result's identity" {
    cp "$(talking_model)" draft.gguf
    echo one >template.jinja
    touch a.gguf b.gguf
    local settings='draft = "draft.gguf";
        args = "--chat-template-file template.jinja --lora-scaled a.gguf:0.5,b.gguf:1 --mmproj /not/here";'
    plan "$settings"
    contains "$(line_of_case 0)" "--lora-scaled $(pwd -P)/a.gguf:0.5,$(pwd -P)/b.gguf:1"
    contains "$output" "args names /not/here, which is not on this machine"
    local before=$output
    echo two >template.jinja
    touch -d yesterday draft.gguf b.gguf
    plan "$settings"
    holds "[$before, $output]" 'map(.cases[0].fingerprint) as [$a, $b]
        | [$a | keys[] | select($a[.] != $b[.])] == ["draft", "file 1 of args", "file 3 of args"]'
}

@test "so are the files that its variables name, apart from a log" {
    touch draft.gguf template log
    local settings='env = { LLAMA_ARG_MODEL_DRAFT = "draft.gguf"; LLAMA_ARG_LOG_FILE = "log";
                            LLAMA_ARG_CHAT_TEMPLATE_FILE = "template"; };'
    server_config ''
    sed -i "s/env = {[^}]*};/${settings//$'\n'/}/" case.cfg
    before=$(bfw plan -c case.cfg -r json)
    tee draft.gguf template log <<<changed
    holds "[$before, $(bfw plan -c case.cfg -r json)]" 'map(.cases[0].fingerprint) as [$a, $b]
        | [$a | keys[] | select($a[.] != $b[.])]
        == ["the file of LLAMA_ARG_CHAT_TEMPLATE_FILE", "the file of LLAMA_ARG_MODEL_DRAFT"]'
}

@test "what a server cannot honour is refused with the remedy" {
    refuses 'args = "-p 512";' "-p is llama-bench's; set prompt"
    refuses 'args = "-n 4";' "-n would cut the replies short"
    refuses 'args = "-fa 0,1";' "one value of -fa; to compare several, make it an axis"
    refuses 'args = "--api-key sesame";' "would be stored with the results"
    lacks "$stderr" sesame
    refuses 'args = "--fim-qwen-3b-default";' "models that bfw cannot see"
    refuses 'args = "-c 100"; users = 4;' "a context of 100 is too small for 4 x 32 tokens"
    refuses 'args = "-md model.gguf";' "would replace the axis draft" \
        'matrix = { draft = ["none", "model.gguf"]; };'
    RUNNER=docker-llama-server refuses 'docker_args = "--network none";' "nobody could reach"
    refuses 'args = "--no-such-flag 1";' "this llama-server has no flag --no-such-flag"
}
