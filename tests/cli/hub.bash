# The loopback hub of tests/hub.py. Call start_hub from setup, and stop_hub from teardown.

start_hub() {
    HUB=$BATS_TEST_TMPDIR/hub
    mkdir -p "$HUB/repos"
    : >"$HUB/log"
    python3 "$ROOT/tests/hub.py" "$HUB" 3>&- &
    HUB_PID=$!
    eventually test -s "$HUB/ports"
    read -r HUB_PORT CDN_PORT PROXY_PORT <"$HUB/ports"
    unset MODEL_ENDPOINT LLAMA_CACHE HF_HOME HF_TOKEN HF_HUB_OFFLINE HUGGINGFACE_HUB_CACHE
    unset HF_TOKEN_PATH HF_HUB_DISABLE_IMPLICIT_TOKEN
    unset http_proxy all_proxy ALL_PROXY no_proxy NO_PROXY
    export HF_ENDPOINT=http://127.0.0.1:$HUB_PORT CDN_PORT PROXY_PORT
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/user-cache HF_HUB_CACHE=$BATS_TEST_TMPDIR/hub-cache
}

stop_hub() {
    [[ -n ${HUB_PID:-} ]] || return 0
    kill "$HUB_PID"
    wait "$HUB_PID" || true
    HUB_PID=
}

# publish FILE OWNER/REPO/NAME
publish() { install -D -m 644 "$1" "$HUB/repos/$2"; }

# fault JSON
fault() { echo "$1" >>"$HUB/faults"; }

# requests PATTERN: how many lines of the hub's log match.
requests() { grep -cE "$1" "$HUB/log" || true; }

# How many transfers asked for a file up to its end.
downloads() { requests '^cdn GET .* range=(None|bytes=[0-9]+-) '; }

# Writes m.cfg, whose axes `model` and `threads` are for --set.
write_config() {
    cat >m.cfg <<EOF
runner = "native-llama-bench";
params = { bin_dir = "$LLAMA_BIN"; args = "-t \${threads} -p 0 -n 1 -r 1"; };
matrix = { model = "none"; threads = 1; };
EOF
}

# plan MODELS [OPTION...] and measure MODELS [OPTION...] leave the JSON report in $output.
plan() { run --separate-stderr bfw plan -c m.cfg -r json --set "model=$1" "${@:2}"; }
measure() { run --separate-stderr bfw -c m.cfg -r json --set "model=$1" "${@:2}"; }

# reason INDEX
# shellcheck disable=SC2154 # run sets it
reason() { jq -r ".cases[$1].reason" <<<"$output"; }

# same_runs REPORT REPORT: the second measured nothing anew.
same_runs() {
    holds "[$1, $2]" 'map([.cases[] | [.status, .runs[].id]]) | .[0] == .[1] and .[0][0][0] == "ok"'
}
