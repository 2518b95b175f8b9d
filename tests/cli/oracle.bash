# The server of known timing, tests/oracle_server.py. Load it after common.
# shellcheck disable=SC2154 # run sets output and stderr

ORACLE=$ROOT/tests/oracle_server.py

teardown() { stop_oracle; }

# start_oracle [OPTION...]: sets URL. What it really did goes to truth.jsonl.
start_oracle() {
    stop_oracle
    rm -f port truth.jsonl
    python3 "$ORACLE" --log truth.jsonl --latency 0.01 --prefill-rate 10000 --decode-rate 200 "$@" \
        >port 3>&- &
    ORACLE_PID=$!
    eventually test -s port
    URL=http://127.0.0.1:$(<port)
}

stop_oracle() {
    [[ -n ${ORACLE_PID:-} ]] || return 0
    kill "$ORACLE_PID"
    wait "$ORACLE_PID" || true
    ORACLE_PID=
}

# server_config PARAMS [MORE]: writes server.cfg, with a small load where PARAMS gives none.
server_config() {
    local params=$1 small
    for small in 'prompt = 200' 'output = 20' 'requests = 1'; do
        [[ $params == *"${small%% *} ="* ]] || params+=" $small;"
    done
    printf 'runner = "openai-server";\nparams = { %s };\n%s\n' "$params" "${2:-}" >server.cfg
}

# serve EXIT_CODE [OPTION...]: measures server.cfg anew, once. Sets `report`, and of its first case
# `outcome` (status and reason), `warnings` and `figures` (the labels and medians of each series).
serve() {
    rm -f bfw.sqlite*
    run "-$1" --separate-stderr bfw -c server.cfg -q -r json \
        --set measure.rounds=1 --set measure.warmup=0 "${@:2}"
    report=$output
    outcome=$(jq -r '.cases[0] | "\(.status): \(.reason)"' <<<"$report")
    warnings=$(jq -r '.cases[0] | (.warnings + [.runs[].warnings // [] | .[]])[]' <<<"$report")
    figures=$(jq -c '[.cases[0].series[] | .labels + (.metrics | map_values(.median))]' <<<"$report")
    export report outcome warnings figures
}

# measure EXIT_CODE [PARAMS] [OPTION...]: as serve, for the oracle that is running.
measure() {
    server_config "url = \"$URL\"; ${2:-}"
    serve "$1" "${@:3}"
}

# refused PARAMS MESSAGE
refused() {
    server_config "$1"
    run -2 bfw -c server.cfg
    contains "$output" "$2"
}

# true_to_log METRIC JQ_EXPRESSION: the first series' figure is within a quarter of what the
# expression makes of the last request in the log. Each mistake that is tested is far larger.
true_to_log() {
    holds "[$figures, $(tail -n 1 truth.jsonl)]" "(.[0][0].$1 / (.[1] | $2) - 1 | fabs) < 0.25"
}
