#!/usr/bin/env bats
# Importing engine logs, the A/B script's JSON and hyperfine's JSON.
load common

# report FILE: the medians of its first case are in $medians.
report() {
    run --separate-stderr bfw report -i "$1" -r json
    medians=$(jq '.cases[0].series[0].metrics // {} | map_values(.median)' <<<"$output")
}

# log NAME STREAM...: a recorded log, its streams in this order.
log() {
    local stream
    for stream in "${@:2}"; do cat "$DATA/glm/$1/$stream.log"; done
}

@test "a log of many runs is split into them, whichever stream was saved first" {
    local order name
    for order in "stderr stdout" "stdout stderr"; do
        for name in stream cap-raised pin stats; do
            # shellcheck disable=SC2086 # two words
            log "real-G3c-5dd1ebb-$name" $order
        done >all.log
        report all.log
        holds "$output" '[.cases[] | select(.status == "ok") | [.params.pinned_experts, .series[0].metrics.tok_s.values]]
            | sort == [[0, [192.34, 242.32]], [46, [1051.31]]]'
        holds "$output" '[.cases[] | select(.status == "invalid") | .reason | contains("CAP_RAISE")] == [true]'
    done
}

@test "text generation gives the profile of decoding, not that of the prefill" {
    log real-G3c-5dd1ebb-prompt-inherited stderr stdout >text.log
    report text.log
    holds "$medians" '.tok_s == 361.3 and .hit_pct == 50 and .["profile_s.other"] == 0.014'
    holds "$output" '.cases[0] | .params.decode == "generate" and (.runs | length) == 1'
}

@test "lines pasted into a forum are read: quoted, wrapped, with CRLF and no-break spaces" {
    sed 's/$/\r/; s/ /\xc2\xa0/g' >post.txt <<'END'
Here is what I get:

> prefill 16 tokens in 9.00s | decode 64 tokens in 200.50s (0.32 tok/s)
>   | expert hit rate 61.5% (pin 40.0% + lru 21.5%) | RSS 30.25 GB
> PROFILE: expert-disk 700.000s service / 150.000s wait | expert-matmul 30.000s | attention
> 18.000s (of which kvb 0.050s) | lm_head 0.000s | other 2.500s

Is that normal?
END
    report post.txt
    holds "$medians" '.tok_s == 64 / 200.5 and .hit_pct == 61.5 and .rss_gb == 30.25
        and .["profile_s.disk"] == 150 and .["profile_s.attention"] == 18'
    holds "$output" '.cases[0].params | has("pinned_experts") | not'
}

@test "results are read in prose: in lists, backticks, emphasis and colours, and after a time" {
    cat >post.md <<'END'
Here's the REPLAY decode: line, and below it the PROFILE: expert-disk one.
- It's gone from `64 token in 256.00s (0.25 tok/s) | hit-rate expert 57.0% | RSS 9.10 GB` to `64 token in 200.00s (0.32 tok/s) | hit-rate expert 60.0% | RSS 9.10 GB`
3. 64 token in 160.00s (**0.40 tok/s**) | hit-rate expert 61.0% | RSS 9.10 GB
END
    printf '[12:00:01] \033[1m64\033[0m token in 128.00s (0.50 tok/s) | hit-rate expert 62.0%%\n' >>post.md
    report post.md
    holds "$output" '[.cases[].series[0].metrics | .tok_s.values, .hit_pct.values] == [[0.25, 0.32, 0.4, 0.5], [57, 60, 61, 62]]'
    lacks "$stderr$output" 'post.md:'
}

@test "other text is not taken for an engine log" {
    local text
    for text in 'PROFILE: expert-disk is the first phase' '64 tokens in 2.0s (32.0 tok/s), cache hit' \
        '{"log": "REPLAY decode: 32 tokens in 2.000s | 16.00 tok/s"}'; do
        echo "$text" >other.txt
        report other.txt
        [ "$status" -eq 2 ]
        lacks "$stderr" 'engine log without'
    done
}

@test "no number of a log is read in part, and no two runs are mixed" {
    cat >a.log <<'END'
64 token in 2.000e+02s (0.32 tok/s) | hit-rate expert 60.0% | RSS 9.10 GB
Run 2: 1,064 token in 200.00s (5.32 tok/s) | hit-rate expert 60.0% | RSS 9.10 GB
64 token in 1 200.00s (0.05 tok/s) | hit-rate expert 60.0% | RSS 9.10 GB
64 token in 100.00s (0.64 tok/s) | hit-rate expert 60.0% | RSS 9,10 GB
64 token in 80.00s (0.80 tok/s) | hit-rate expert 1.0% or 64 token in 8.00s (8.00 tok/s) | hit-rate expert 9.0%
END
    report a.log
    holds "$output" '[.cases[].series[0].metrics.tok_s.values] == [[0.32]]'
    for line in 2 3 4 5; do contains "$stderr$output" "a.log:$line: "; done
}

@test "without the wall time, a log cannot say what the disk cost" {
    echo 'PROFILE: expert-disk 90.000s service / 20.000s wait | expert-matmul 4.000s | attention 2.000s | lm_head 0.000s | other 9.000s' >a.log
    report a.log
    holds "$medians" '.["profile_s.disk"] == null and .["disk_s.service"] == 90 and .["profile_s.other"] == 9'
}

@test "Metal without GPU work is invalid" {
    printf '%s\n' 'METAL: blocchi GPU 0 | fallback CPU 0 | expert su GPU 0' 'P0-EXEC: routed CPU 3.000s' >a.log
    report a.log
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("Metal"))'
}

@test "a damaged result is named by line and costs only itself" {
    printf 'REPLAY decode: 32 tokens in %s\n' '2.000s | 16.00 tok/s | expert hit 50.0%' \
        '2,000s | 16,00 tok/s | expert hit 50,0%' '4.000s | 8.00 tok/s | expert hit 50.0%' '4.0' >a.log
    report a.log
    holds "$output" '.cases[0].series[0].metrics.tok_s.values == [16, 8]'
    contains "$stderr$output" 'a.log:2: '
    contains "$stderr$output" 'a.log:4: '
    log real-G3c-5dd1ebb-stream stderr >errors.log
    report errors.log
    [ "$status" -eq 2 ]
    contains "$stderr" 'standard output'
}

@test "the A/B script's JSON is compared by mode" {
    cat >ab.json <<'END'
{ "cpu_stream": { "runs_tok_s": [2.0, 2.02, "x", 1.98], "median_tok_s": 2.0, "median_profile_s": {"disk": 9.5} },
  "cpu_pin": { "runs_tok_s": [4.0, 4.04, 3.96], "median_tok_s": 4.0, "median_profile_s": {"disk": 0.0} } }
END
    report ab.json
    contains "$stderr$output" 'value 3 in runs_tok_s of "cpu_stream"'
    holds "$output" '.cases[] | select(.params.mode == "cpu_stream") | .series[0].metrics |
        .tok_s.values == [2, 2.02, 1.98] and .["profile_s.disk"].values == [9.5]'
    run -0 --separate-stderr bfw compare -i ab.json -b cpu_stream -c cpu_pin -r json
    holds "$output" '.comparisons[0] | (.speedup - 2 | fabs) < 0.01 and .verdict == "faster" and (.paired | not)'
}

@test "a bad value in the A/B script's JSON costs only itself, in any list" {
    echo '{"a": {"runs_tok_s": [2, true], "runs_wall_s": [null, 6, 7]}}' >ab.json
    report ab.json
    holds "$output" '.cases[0].series[0].metrics | .tok_s.values == [2] and .wall_s.values == [6, 7]'
    contains "$stderr$output" 'value 2 in runs_tok_s'
    contains "$stderr$output" 'value 1 in runs_wall_s'
    echo '{"b": {"runs_tok_s": [2' >>ab.json
    report ab.json
    contains "$stderr" 'cut off'
}

@test "hyperfine's entries of one name are never pooled" {
    jq -n '{results: [["job", 1], ["job #2", 2], ["job", 3]] | map({command: .[0], times: [.[1]]})}' >h.json
    report h.json
    holds "$output" '[.cases[] | {(.params.command): .series[0].metrics.wall_s.values}] | add
        == {"job": [1], "job #2": [2], "job #3": [3]}'
}

@test "hyperfine's failed runs do not make a command look fast" {
    cat >h.json <<'END'
{"results": [{"command": "base", "mean": 10.0, "times": [10.0, 10.1, 9.9, 10.0, 10.0], "exit_codes": [0, 0, 0, 0, 0]},
             {"command": "head", "mean": 6.04, "times": [10.0, 10.1, 0.1, 9.9, 0.1], "exit_codes": [0, 0, 1, 0, null]}]}
END
    report h.json
    holds "$output" '.cases[] | select(.params.command == "head") |
        .failed_runs == 2 and .series[0].metrics.wall_s.values == [10, 10.1, 9.9]'
    run --separate-stderr bfw compare -i h.json -b base -c head -r json
    holds "$output" '.comparisons[0] | (.speedup - 1 | fabs) < 0.01 and .verdict != "faster"'
    run --separate-stderr bfw compare -i h.json -b base -c head --gate 20
    [ "$status" -eq 3 ]
}

@test "real hyperfine's export is read, and a cut one refused" {
    command -v hyperfine >/dev/null || missing hyperfine
    hyperfine -N -r 3 -L n 1,2 'true {n}' --export-json h.json >/dev/null 2>&1
    report h.json
    holds "$output" "[.cases[].series[0].metrics.wall_s.values] == $(jq -c '[.results[].times]' h.json)"
    run -0 --separate-stderr bfw compare -i h.json -b 'true 1' -c 'true 2' -r json
    holds "$output" '.comparisons | length == 1'
    hyperfine -N -r 2 -L n 1,2 -n same -n same 'true {n}' --export-json same.json >/dev/null 2>&1
    report same.json
    holds "$output" '[.cases[].params.command] == ["same n=1", "same n=2"]'
    head -c 400 h.json >cut.json
    report cut.json
    [ "$status" -eq 2 ]
    contains "$stderr" 'cut off'
}

@test "no gate passes over a run of a log that broke off or is damaged" {
    local name=real-G3c-5dd1ebb-stream
    for seconds in 2.000 2.001 2.002 2.003 2.004; do
        log $name stdout | head -1
        echo "REPLAY decode: 32 tokens in ${seconds}s | 16.0 tok/s | expert hit 50.0%"
    done >a.log
    sed 's/2\.00/2.01/' a.log >good.log
    run -0 bfw compare a.log good.log --by file --gate 20%
    for edit in 2d 10d '2s/2\.01/2,01/'; do
        sed "$edit" good.log >b.log
        run -4 bfw compare a.log b.log --by file --gate 20%
        contains "$output" 'b.log:'
    done
}

@test "medians whose first metric cannot be compared say so" {
    echo '{"a": {"runs_delay_ms": [10, 10], "runs_wall_s": [2, 2]}}' >ab.json
    report ab.json
    holds "$medians" '. == {delay_ms: 10, wall_s: 2}'
    contains "$stderr$output" 'its first metric is delay_ms, but only tok_s or else wall_s'
}

@test "a log that counts its loads twice gets the warning of a live run" {
    log real-G3a-cbd5990-pipe stderr stdout >a.log
    report a.log
    [ "$status" -eq 0 ]
    contains "$stderr$output" 'profile_s.other as well'
}
