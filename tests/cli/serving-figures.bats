#!/usr/bin/env bats
# bats file_tags=once
# Whatever a server does, its figures are right, or the run fails, or there is a warning.
# shellcheck disable=SC2154 # oracle.bash sets figures, outcome, report and warnings

load common
load oracle

# Prefill and decoding take a second each, beside which a busy machine's delays are small.
start_slow_oracle() { start_oracle --prefill-rate 200 --decode-rate 20 "$@"; }

times_are_true() {
    true_to_log tok_s .decode_tok_s
    true_to_log ttft_ms '1000 * .ttft_s'
    true_to_log prefill_tok_s '(.prompt_tokens - .cached_tokens) / .ttft_s'
    true_to_log total_tok_s '.output_tokens / .last_token_s'
}

# stream EVENT...: prints a response that has these events.
stream() {
    printf 'HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n'
    printf 'data: %s\n\n' "$@"
}

@test "an early role, thinking, comments, CRLF and split events leave the times true" {
    start_slow_oracle --role-chunk --reasoning reasoning --comments --crlf --split
    measure 0 'api = "chat";'
    times_are_true
    holds "$figures" '.[0] | .prompt_tokens == 200 and .output_tokens == 20'
}

@test "tokens that came with the first event do not count as decoded, and get a warning" {
    start_slow_oracle --first-chunk 20 --chunk 5
    measure 0 'output = 40;'
    times_are_true
    contains "$warnings" 'several tokens in one event'
    contains "$warnings" 'reasoning that the server hides'
}

@test "a few tokens without an event are not taken for hidden reasoning" {
    start_slow_oracle --first-chunk 3
    measure 0 'output = 20;'
    contains "$warnings" 'several tokens in one event'
    lacks "$warnings" 'reasoning'
}

@test "reasoning that the server counts and hides is not taken for decoded after the first event" {
    start_slow_oracle --reasoned 60
    measure 0
    true_to_log tok_s .decode_tok_s
    holds "$figures" '.[0] | .output_tokens == 80 and .prefill_tok_s == null'
    contains "$warnings" 'hides its reasoning, so ttft_ms includes it'
    lacks "$warnings" 'too high'
    start_slow_oracle --reasoned 20 --reasoning reasoning --chunk 4
    measure 0 'api = "chat"; output = 41;'
    times_are_true
    lacks "$warnings" 'hides its reasoning'
}

@test "a short reply is counted as it was, with a warning" {
    start_slow_oracle --stop-at 20
    measure 0 'output = 100;'
    times_are_true
    holds "$figures" '.[0].output_tokens == 20'
    contains "$warnings" 'shorter than the 100 tokens'
}

@test "a silence in mid-reply is the pause" {
    start_oracle --stall-at 10 --stall-s 1
    measure 0
    true_to_log pause_ms 1000
    true_to_log tok_s .decode_tok_s
}

@test "without the server's counts there is a time to the first token, and no token rate" {
    start_oracle --no-usage --chunk 4
    measure 0 '' --set compare.metric=ttft_ms
    holds "$figures" '.[0] | .ttft_ms > 0 and [.tok_s, .total_tok_s, .prefill_tok_s] == [null, null, null]'
    contains "$warnings" 'no usable token counts'
}

@test "a 95th percentile needs twenty requests" {
    start_oracle
    measure 0 'users = [1, 4]; requests = 5; output = 4;'
    holds "$figures" '.[0].ttft_p95_ms == null and .[1].ttft_p95_ms >= .[1].ttft_ms'
    holds "$report" '.notes | any(test("needs 20 requests"))'
}

@test "a figure that nobody asked for is missing without a note, and JSON has the reason" {
    start_oracle
    measure 0 'output = 4;'
    holds "$report" '.notes | any(test("ttft_p95_ms|accept_pct|load_s")) | not'
    holds "$report" '.cases[0].series[0].metrics.ttft_p95_ms.note | test("needs 20 requests")'
}

@test "users beyond the slots get a warning, and users within them none" {
    start_oracle --slots 2 --decode-rate 20
    measure 0 '' --set users=2,3
    contains "$warnings" 'at most 2 of 3 users'
    lacks "$warnings" 'of 2 users'
}

@test "each user's depth is primed, and only the new tokens count as evaluated" {
    start_slow_oracle --cache reported
    measure 0 'users = 2; depths = 300; output = 2;'
    true_to_log prefill_tok_s '200 / .ttft_s'
    holds "$figures" '.[0] | .users == 2 and .depth == 300 and .prompt_tokens == 500'
    holds "$(tail -n 4 truth.jsonl | jq -s .)" 'map(.cached_tokens) == [0, 0, 300, 300] and
        (map(.opening) | unique | length) == 2'
}

@test "a depth that the server has lost makes the run invalid" {
    start_oracle --cache reported
    measure 1 'depths = 300; body = { cache_prompt = false; };'
    contains "$outcome" 'invalid: the server kept only 0 of the 300 tokens'
}

@test "at a depth, a cache that is not reported leaves the prefill rate unknown" {
    start_oracle --cache silent
    measure 0 'depths = [0, 300];'
    holds "$figures" '.[0].prefill_tok_s > 0 and .[1].prefill_tok_s == null'
    contains "$warnings" 'does not report its cache'
}

@test "a running server never gets a prompt twice, over variants, rounds and sittings" {
    start_oracle --cache silent
    server_config "url = \"$URL\"; users = 2; requests = 2; output = 2;" \
        'matrix = { twin = { a = {}; b = {}; }; }; compare = { axis = "twin"; };'
    serve 0 --set measure.rounds=2
    serve 0
    holds "$(jq -s . truth.jsonl)" 'length >= 60 and all(.cached_tokens == 0)'
}

@test "a cache hit that was not asked for makes the run invalid" {
    stream '{"choices": [{"text": "a", "finish_reason": "length"}], "usage": {"prompt_tokens": 1,
        "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 90}}}' |
        sed -z 's/,\n */, /' >hit
    start_oracle --replay hit
    measure 1 'prompt = 1;'
    contains "$outcome" 'invalid: the server took 90 tokens of a prompt from its cache'
}

@test "a prompt that the server cuts, by much or by little, makes the run invalid" {
    for kept in 10 40 190; do
        start_oracle --truncate $kept
        measure 1
        contains "$outcome" 'invalid: the server cut a prompt of'
        contains "$outcome" "to $kept; give the server a larger context"
    done
}

@test "an error event or a dropped connection fails the run" {
    start_oracle --error-at 15
    measure 1
    contains "$outcome" 'failed: the server reported an error in mid-reply: failed in mid-stream'
    start_oracle --drop-at 15
    measure 1
    contains "$outcome" 'broke in mid-reply'
    holds "$figures" '. == []'
}

@test "a stalled stream ends at the timeout" {
    start_oracle --stall-at 10
    measure 1 '' --set measure.timeout=2s
    contains "$outcome" 'timeout: '
}

@test "real servers' broken streams fail the run" {
    while read -r file reason; do
        start_oracle --replay "$DATA/servers/$file.http"
        measure 1
        contains "$outcome" "$reason"
    done <<'END'
llama-b5649/error-prompt-too-long exceeds the available context size
llama-b7423/sigterm-mid-stream broke in mid-reply
llama-b9222/error-mid-stream reported an error in mid-reply
ollama-0.24.0/runner-killed-mid-stream without a finish_reason
END
}

@test "real servers' good streams give their own counts" {
    while read -r file counts; do
        start_oracle --replay "$DATA/servers/$file.http"
        measure 0 'prompt = 1;' --set compare.metric=ttft_ms
        holds "$figures" ".[0] | [.prompt_tokens, .output_tokens, .accept_pct] == $counts"
    done <<'END'
llama-b5649/completion [4, 4, null]
llama-b7423/progress [35, 2, null]
llama-b9222/reasoning [10, 16, null]
llama-b9222/speculative [41, 12, 100]
llama-b9222/tool-call [199, 29, null]
llama-b9222/utf8-held-back [12, 9, null]
ollama-0.24.0/completion [13, 3, null]
END
}

@test "more accepted than drafted tokens, or more cached than sent, give no impossible figure" {
    stream '{"choices": [{"text": "a", "finish_reason": "length"}], "usage": {"prompt_tokens": 1},
        "timings": {"cache_n": 2, "draft_n": 1, "draft_n_accepted": 2}}' | sed -z 's/,\n */, /' >odd
    start_oracle --replay odd
    measure 0 'prompt = 1;' --set compare.metric=ttft_ms
    holds "$figures" '.[0] | .accept_pct == null and .prefill_tok_s > 0'
}

@test "a prompt of more than 8 MB arrives whole" {
    printf '%s ' "$(head -c 60 /dev/zero | tr '\0' x)" >long-words
    start_oracle --prefill-rate 1e12
    measure 0 'text = "long-words"; prompt = 140000;'
    holds "$figures" '.[0].prompt_tokens == 140000'
}

@test "a reply that a proxy held back has no decoding rate" {
    start_oracle --replay "$DATA/servers/llama-b9222/speculative.http"
    measure 0 'prompt = 1; output = 12;' --set compare.metric=ttft_ms
    holds "$figures" '.[0].tok_s == null'
    contains "$warnings" 'in bursts'
}

@test "a long event is read, and one past the limit fails the run" {
    for size in 1000000 5000000; do
        stream "{\"choices\": [{\"text\": \"\\u0000$(head -c $size /dev/zero | tr '\0' a)\"}]}" \
            '{"choices": [{"finish_reason": "stop"}]}' >"long-$size"
    done
    start_oracle --replay long-1000000
    measure 0 '' --set compare.metric=ttft_ms
    start_oracle --replay long-5000000
    measure 1
    contains "$outcome" 'more than 4 MiB'
}

@test "a reply that is aborted, has no text or is no stream fails the run" {
    stream '{"choices": [{"text": "a", "finish_reason": "abort"}]}' '[DONE]' >'broke a reply off'
    stream '{"choices": [{"text": "", "finish_reason": "stop"}]}' '[DONE]' >'had no text'
    stream '{"choices": [' >'no JSON object'
    printf 'HTTP/1.1 200 OK\r\n\r\n{"error": "too long"}' >'but sent: too long'
    for reason in 'broke a reply off' 'had no text' 'no JSON object' 'but sent: too long'; do
        start_oracle --replay "$reason"
        measure 1
        contains "$outcome" "$reason"
    done
}

@test "a client that was held up says so" {
    start_oracle --decode-rate 20
    server_config "url = \"$URL\"; output = 60;" 'measure = { rounds = 1; warmup = 0; };'
    bfw -c server.cfg -q >/dev/null 3>&- &
    local bfw=$!
    eventually grep -qs '"asked_tokens": 8,' truth.jsonl # the warm-up is over
    sleep 1
    mapfile -t workers < <(pgrep -P $bfw)
    kill -STOP "${workers[@]}"
    sleep 1
    kill -CONT "${workers[@]}"
    wait $bfw
    contains "$(bfw report -r json)" 'could not keep up'
}
