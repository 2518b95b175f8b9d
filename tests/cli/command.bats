#!/usr/bin/env bats
# The `command` runner.
load common
load command

# refused PARAMS MESSAGE
refused() {
    echo 'touch ran' >engine.sh
    measure "$1"
    [ "$status" -eq 2 ]
    contains "$stderr" "t.cfg:2"
    contains "$stderr" "$2"
    [ ! -e ran ]
}

SPEED='metrics = ({ name = "speed"; pattern = "([0-9.]+) tokens per second"; unit = "tok/s"; });'

@test "any program is timed, with args after the command" {
    echo 'sleep 0.1; printf "%s|" "$@" >words' >engine.sh
    measure 'args = ["a b", "; touch c"];'
    [ "$status" -eq 0 ]
    [ "$(cat words)" = "a b|; touch c|" ]
    holds "$first" '.metric == "wall_s" and .command == ["sh", "engine.sh", "a b", "; touch c"]'
    holds "$first" '.series[0].metrics | .wall_s.median >= 0.1 and .cpu_s.median < .wall_s.median
        and .max_rss_bytes.median > 100000'
}

@test "the choice of GPUs is inherited, and the engine's other variables are not" {
    echo 'env >seen' >engine.sh
    CUDA_VISIBLE_DEVICES=1 PROMPT=hello measure ''
    contains "$(cat seen)" CUDA_VISIBLE_DEVICES=1
    lacks "$(cat seen)" PROMPT
}

@test "a run that fails has no time" {
    echo 'exit 3' >engine.sh
    measure ''
    [ "$status" -eq 1 ]
    holds "$first" '.status == "failed" and ([.series[].metrics.wall_s.values[]?] == [])'
}

@test "metrics are read from both streams, with labels, and repeats are averaged" {
    cat >engine.sh <<'END'
echo "pp: 100.5 t/s"
echo "tg: 10 t/s" >&2
printf 'tg: 20 t/s\r\n'
echo "load 250 ms"
END
    measure 'metrics = (
        { name = "speed"; pattern = "^(?<test>\w+): (?<value>\S+) t/s$"; unit = "t/s"; },
        { name = "load"; pattern = "load (\d+) ms"; unit = "ms"; });'
    [ "$status" -eq 0 ]
    holds "$first" '.metric == "speed"'
    holds "$first" '[.series[] | select(.labels.test) | {(.labels.test): .metrics.speed.values}] | add
        == {pp: [100.5], tg: [15]}'
    holds "$first" '.series[] | select(.labels == {}) | .metrics |
        .load.values == [250] and .load.better == "lower" and .wall_s.n == 1'
}

@test "a metric that is never printed fails the run, even with exit code 0" {
    prints '| model | t/s |' '| --- | ---: |'
    measure "$SPEED"
    [ "$status" -eq 1 ]
    holds "$first" '.status == "failed" and (.reason | contains("no measurements of speed"))'
    holds "$first" '[.series[].metrics[].values[]] == []'
}

@test "figures printed before a crash count, unless the mode was wrong" {
    prints 'using the CPU' '12.5 tokens per second'
    echo 'kill -SEGV $$' >>engine.sh
    measure "$SPEED"
    holds "$first" '.status == "failed" and .series[0].metrics.speed.values[0] == 12.5'
    measure "$SPEED reject = \"using the CPU\";"
    holds "$first" '.status == "failed" and ([.series[].metrics[].values[]] == [])'
}

@test "expect and reject make a run invalid, and verify = false a warning" {
    prints 'backend: CPU' '12.5 tokens per second'
    measure "$SPEED expect = [\"backend\", \"CPU\"];"
    holds "$first" '.status == "ok"'
    measure "$SPEED expect = [\"backend\", \"CUDA\"];"
    [ "$status" -eq 1 ]
    holds "$first" '.status == "invalid" and (.reason | contains("CUDA"))'
    measure "$SPEED reject = \"CPU\";"
    holds "$first" '.status == "invalid" and (.reason | contains("backend: CPU"))
        and ([.series[].metrics[].values[]] == [])'
    measure "$SPEED reject = \"CPU\"; verify = false;"
    [ "$status" -eq 0 ]
    holds "$first" '.status == "ok" and .series[0].metrics.speed.values == [12.5]'
    contains "$output" "backend: CPU"
}

@test "oom and unavailable are findings, with the engine's own words" {
    echo 'echo "cudaMalloc failed: out of memory" >&2; exit 1' >engine.sh
    measure "$SPEED oom = \"out of memory\";"
    [ "$(jq -r '.status + ": " + .reason' <<<"$first")" = "oom: cudaMalloc failed: out of memory" ]
    echo 'echo "no device found" >&2; exit 1' >engine.sh
    measure "$SPEED unavailable = \"no device\";"
    [ "$(jq -r '.status + ": " + .reason' <<<"$first")" = "skipped: no device found" ]
}

@test "a setup run is not parsed" {
    echo '[ "$1" = prepare ] || echo "5 tokens per second"' >engine.sh
    measure "$SPEED" 'setup = ({ args = "prepare"; });'
    [ "$status" -eq 0 ]
}

@test "an engine that prints figures without end costs one run" {
    echo 'exec yes "5 tokens per second"' >engine.sh
    measure "$SPEED" 'measure = { timeout = "0.3s"; };'
    holds "$first" '.status == "timeout"'
    echo 'seq 10001 | sed "s/$/ 5/"' >engine.sh
    measure 'metrics = ({ name = "x"; pattern = "(?<step>\d+) (?<value>\d+)"; });'
    holds "$first" '.status == "failed" and (.reason | contains("10000 sets of labels"))'
}

@test "wrong patterns and metrics are refused before anything runs" {
    refused 'expect = "(";' 'bad pattern "("'
    refused 'oom = [""];' 'not empty'
    refused 'metrics = ("speed");' 'write it as'
    refused 'metrics = ({ name = "a"; });' "needs both"
    refused 'metrics = ({ name = "a"; pattern = "(x)"; units = "s"; });' 'unknown setting "units"'
    refused 'metrics = ({ name = "a"; pattern = "(x)"; better = "more"; });' '"higher" or "lower"'
    refused 'metrics = ({ name = "a"; pattern = "(x)"; exact = "yes"; });' 'true or false'
    refused 'metrics = ({ name = "a"; pattern = "x"; });' 'which part is the number'
    refused 'metrics = ({ name = "a"; pattern = "(x)(y)"; });' 'which part is the number'
    refused 'metrics = ({ name = "wall_s"; pattern = "(x)"; });' 'already'
}

@test "a label keeps its letters beyond ASCII" {
    cat >labels.cfg <<'CFG'
runner = "command";
params = { command = ["printf", "größe 12.5\nmodèle\\377 7\n"];
           metrics = ( { name = "speed"; pattern = "(?<model>\S+) (?<value>[0-9.]+)"; } ); };
CFG
    run -0 --separate-stderr bfw -c labels.cfg -r json
    holds "$output" '[.cases[0].series[].labels.model // empty] == ["größe", "modèle\ufffd"]'
}
