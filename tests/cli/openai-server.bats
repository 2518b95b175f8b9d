#!/usr/bin/env bats
# bats file_tags=once
# How openai-server starts or finds a server, what it sends, and what it tells the user.
# shellcheck disable=SC2016,SC2154 # ${name} is bfw's; oracle.bash sets figures and outcome

load common
load oracle
load html
load llama
load trained

# started_config OPTIONS [PARAMS] [MORE]: a configuration that starts the oracle for each run.
started_config() {
    server_config "command = \"python3 $ORACLE --port {port} --decode-rate 500 $1\"; ${2:-}" "${3:-}"
}

@test "a server is started for each run, and the variants of a round get the same prompts" {
    started_config "--load-delay 0.3 --log $PWD/\${side}.jsonl" '' \
        'matrix = { side = ["a", "b"]; }; compare = { axis = "side"; };'
    serve 0 --set measure.rounds=2
    holds "$figures" '.[0].load_s >= 0.3'
    holds "[$(jq -s . a.jsonl), $(jq -s . b.jsonl)]" 'map(map(.opening)) | .[0] == .[1] and
        (.[0] | length) == (.[0] | unique | length)'
    holds "$(jq -s . a.jsonl)" 'map(select(.id == 1)) | length == 2'
    run -1 pgrep -f "$PWD/a.jsonl"
}

@test "the port can be given in a variable" {
    server_config "command = [\"sh\", \"-c\", \"exec python3 $ORACLE --port \$PORT\"];
        env = { PORT = \"{port}\"; };"
    serve 0
    holds "$figures" '.[0].output_tokens == 20'
}

@test "a server that exits, or never listens, ends the run" {
    started_config --no-such-option
    serve 1
    contains "$outcome" 'failed: '
    server_config 'command = "sh -c \"sleep 600\" {port}";'
    serve 1 --set measure.timeout=0.5s
    contains "$outcome" 'timeout: the server was not ready'
}

@test "a running server is known by what it says, and the report says whose machine it shows" {
    start_oracle
    measure 0
    contains "$(bfw report)" "the machine shown is the client's"
    contains "$(bfw report | tr '\n' ' ' | tr -s ' ')" 'a restart alone'
    holds "$(bfw plan -c server.cfg -r json)" '.cases[0].series | length == 1'
    start_oracle --port "${URL##*:}" --models other
    contains "$(bfw plan -c server.cfg)" 'server'
    holds "$(bfw plan -c server.cfg -r json)" '.cases[0].series == []'
}

@test "variables and a prefix do not reach a running server, and a warning says so" {
    start_oracle
    measure 0 'env = { FLASH = "1"; }; wrap = "nice";'
    contains "$warnings" '`env` does not reach a server'
    contains "$warnings" '`wrap` does not reach a server'
    measure 0 'env = { FLASH = "1"; }; before = "true";'
    lacks "$warnings" 'does not reach'
}

@test "the address may end in the API's own path" {
    start_oracle
    for path in / /v1/ /v1/chat/completions; do
        server_config "url = \"$URL$path\";"
        serve 0
    done
}

@test "a wrong address, key or model says which" {
    start_oracle --key sesame --models small large:latest
    measure 1
    contains "$outcome" 'wants a key; set `api_key`'
    measure 1 'api_key = "guessed";'
    contains "$outcome" 'refuses the `api_key`'
    run -1 grep -a guessed bfw.sqlite - <<<"$report$stderr"
    measure 1 'api_key = "sesame";'
    contains "$outcome" 'set `model` (it lists small, large:latest)'
    measure 1 'api_key = "sesame"; model = "medium";'
    contains "$outcome" 'has no model "medium"'
    measure 0 'api_key = "sesame\n"; model = "large";'
    URL=$URL/elsewhere measure 1 'api_key = "sesame";'
    contains "$outcome" 'check the address'
    stop_oracle
    measure 1
    contains "$outcome" "no answer from $URL"
}

@test "neither a proxy variable nor a redirect leads to another address" {
    start_oracle
    http_proxy=$URL/proxy no_proxy='' NO_PROXY='' ALL_PROXY=$URL/proxy measure 0
    printf 'HTTP/1.1 307 Moved\r\nLocation: %s/new\r\nContent-Length: 0\r\n\r\n' "$URL" >moved
    start_oracle --port "${URL##*:}" --replay moved
    measure 1
    contains "$outcome" "redirects to $URL/new"
}

@test "what a server refuses is left out, unless the user asked for it" {
    start_oracle --chat-only --strict
    measure 0 'temperature = 0.5; body = { top_k = 3; };'
    holds "$(tail -n 1 truth.jsonl)" '.path == "/v1/chat/completions" and .fields == {model: "oracle",
        stream: true, stream_options: {include_usage: true}, max_tokens: 20, temperature: 0.5,
        seed: 1, top_k: 3}'
    measure 1 'api = "completions";'
    contains "$outcome" 'this is a chat model'
}

@test "prompts are cut from the user's text, however it was saved" {
    start_oracle
    printf 'zwölf Boxkämpfer\njagen\n' >plain.txt
    sed 's/$/\r/' plain.txt | iconv -t UTF-16 >windows.txt
    for text in plain windows; do
        measure 0 "text = \"$text.txt\";"
        holds "$(tail -n 1 truth.jsonl)" '.prompt_tokens == 200 and
            (.opening | test("^[a-z]+( zwölf| Boxkämpfer| jagen)+$"))'
    done
    gzip plain.txt
    refused "url = \"$URL\"; text = \"plain.txt.gz\";" 'is not plain text'
}

@test "wrong parameters are refused before anything runs" {
    local url='url = "http://127.0.0.1:1";'
    refused '' 'give `command` to start a server, or `url`'
    refused "$url command = \"true {port}\";" 'not both'
    refused 'command = "true";' 'put {port} where'
    refused 'url = "127.0.0.1:1";' '`url` must look like'
    refused 'url = "http://me:secret@127.0.0.1:1";' 'a key goes in `api_key`'
    refused "$url api = \"responses\";" '"completions" or "chat"'
    refused "$url api_key = \"a\\nb\";" 'one word'
    refused "$url body = { max_tokens = 5; };" 'cannot set "max_tokens"'
    refused "$url users = [1, 0];" 'from 1 to 1000, not 0'
    refused "$url users = [2, 2];" 'has 2 twice'
    refused "$url depths = \"4,096\";" 'not "4,096"'
    refused "$url depths = [1.5];" 'whole numbers'
    refused "$url users = 1000; depths = 2000000;" 'a series may have'
}

@test "reports show each user's rate, the total and the wait, by users and by depth" {
    started_config '--cache reported' 'users = [1, 2, 4]; depths = [0, 100];'
    serve 0
    run -0 bfw report
    for column in users depth tok_s 'All users' 'First token'; do contains "$output" "$column"; done
    bfw report -r html,path=page.html
    look
    holds "$page" '[.charts[].title] == ([" by users", " by depth"] |
        map(("Each user\u0027s rate", "Total rate", "Time to the first token") + .))'
    holds "$(chart lines 1)" '.legend == ["depth", "0", "100"] and (.panels[0].marks | length) == 6'
    holds "$(chart lines 3)" '.legend == ["users", "1", "2", "4"] and .panels[0].lines == 3'
}

@test "real llama-servers get prompts of the exact length, and keep each user's depth" {
    need_trained_model
    while read -r build api; do
        need_llama "$build"
        server_config "command = \"$LLAMA_BIN/llama-server -m $TRAINED_MODEL -t 1 -np 2 -c 512 --port {port}\";
            api = \"$api\"; users = 2; depths = 48; prompt = 40; output = 3;"
        serve 0
        holds "$figures" '.[0] | .prompt_tokens == 88 and .output_tokens == 3 and .prefill_tok_s > 0'
    done <<<$'7423 completions\n9222 chat'
    serve 1 --set output=200
    contains "$outcome" "invalid: a request needs 288 tokens, and the server's context holds 256"
}
