#!/usr/bin/env bats
# How the `command` runner reads a figure: whole, or not at all.
load common
load command

# read_each: each line of stdin is "PATTERN @ PRINTED @ EXPECTED", and becomes a case of one run.
# A fourth field, if there is one, is the unit.
# EXPECTED is the figure, or a part of the reason why the run fails. PRINTED is as for printf %b.
read_each() {
    jq -Rn '[inputs | split(" @ ") | {pattern: .[0], printed: .[1], want: .[2], unit: .[3]}]' >rows.json
    jq -r '"runner = \"command\"; matrix = { row = {", (to_entries[] | "r\(.key) = {
        command = \(["printf", "%b\\n", .value.printed]);
        metrics = ({ name = \"x\"; better = \"higher\"; \(if .value.unit then "unit = \(.value.unit | tojson);" else "" end)
                     pattern = \(.value.pattern | tojson); }); };"),
        "}; };"' rows.json >t.cfg
    bfw -q -c t.cfg -r json >report.json || [ $? -eq 1 ]
    run -0 jq -c --slurpfile report report.json 'to_entries[] | .value.want as $want
        | $report[0].cases[.key] as $case | [$case.series[].metrics.x.values[]?] as $got
        | select(if $want | test("^-?[0-9.]+$") then $case.status != "ok" or $got != [$want | tonumber]
                 else $got != [] or ($case.reason | contains($want) | not) end)
        | [.value, $got, $case.reason]' rows.json
    echo "$output"
    [ -z "$output" ]
}

@test "a part of a number is never taken for the number" {
    read_each <<'END'
([0-9.]+) t/s @ 19,85 ms, 50,39 t/s @ LC_ALL
(\S+) t/s @ 50,39 t/s @ LC_ALL
speed ([0-9.]+) @ speed 1.050,39 @ a comma
(\d+\.\d+) t/s @ 1,050.39 t/s @ a comma
(\d{1,3}\.\d\d) t/s @ 1,050.39 t/s @ a comma
([0-9.]+) t/s @ 1,23,456.5 t/s @ a comma
([0-9.]+) t/s @ speed: 1 050.39 t/s @ a blank
speed (\d+) @ speed 12 500 t/s @ a blank
([0-9.]+) t/s @ 1'050.39 t/s @ a separator
([0-9.]+) t/s @ 1_050 t/s @ a separator
([0-9.]+) t/s @ 1\xc2\xa0050.39 t/s @ a separator
speed ([0-9.]+) @ speed 1\xe2\x80\xaf050.39 @ a separator
(\d+) t/s @ 50.39 t/s @ its point
speed (\d+) @ speed 50.39 @ its point
(\d+) t/s @ at .5 t/s @ its point
speed.*([0-9.]+) t/s @ speed 50.39 t/s @ its digits
(\d+\.\d+) @ 1.050.390 @ its point
([0-9.]+) t/s @ approx.50 t/s @ of a word
([0-9.]+) t/s @ build 3e5a: 1.2e+06 t/s @ an exponent
(-?[0-9.]+) s @ 1.2e-06 s @ an exponent
speed ([0-9.]+) @ speed 1.2E6 @ an exponent
speed ([0-9.]+) @ speed 1.2 × 10^6 @ an exponent
speed ([0-9.]+) @ speed 1.2×10⁶ @ an exponent
([0-9.]+) dB @ gain -3.5 dB @ a sign
([0-9.]+) dB @ gain=-.5 dB @ a sign
(-?[0-9.]+) dB @ gain −3.5 dB @ a sign
gain -?([0-9.]+) @ gain -3.5 @ a sign
speed ([0-9.]+) @ speed 1.2k t/s @ a multiplier
([0-9.]+)elapsed @ 1:02.50elapsed @ minutes
\d+m([0-9.]+)s @ real 1m2.500s @ a duration
took (\d+) @ took 1m2s @ a duration
([0-9.]+)s @ real,1m2.5s @ a duration
([0-9.]+) s @ took 2 min 3.5 s @ a duration
\d+ min ([0-9.]+) s @ took 2 min 3.5 s @ a duration
([0-9.]+) sec @ 1 minute and 3.5 seconds @ a duration
took (\d+) @ took 2 hours 5 minutes @ a duration
([0-9.]+)s @ real 100m2.500s @ a duration
([0-9.]+)ms @ took 1s 250ms @ a duration
took ([0-9.]+) @ took 1s 250ms @ a duration
([0-9.]+)s @ 1h2m3.50s @ a duration
([0-9.]+)s @ 1h02m03s @ a duration
([0-9.]+)s @ 0h2m3s @ a duration
([0-9.]+)s @ 1d2h3m4s @ a duration
([0-9.]+)s @ 1d0h0m4s @ a duration
([0-9.]+)s @ \033[32m1m3s @ a duration
([0-9.]+)ms @ 1m2s250ms @ a duration
([0-9.]+)ms @ 1m 0s 250ms @ a duration
([0-9.]+)ms @ 1m250ms @ a duration
([0-9.]+)ms @ 1ms 250us @ a duration
([0-9.]+)us @ 1ms 250us @ a duration
([0-9.]+)ns @ 3µs 250ns @ a duration
([0-9.]+) t/s @ 10-20 t/s @ a range
speed ([0-9.]+) @ speed 10.5–20.5 t/s @ a range
([0-9.]+)$ @ real 100:02.5 @ minutes
:([0-9.]+) @ real 100:02.5 @ its minutes @ s
([0-9.]+) t/s @ 1234,567.8 t/s @ a comma
([0-9.]+) t/s @ 12，345 t/s @ a separator
([0-9.]+) t/s @ 0x1F0 t/s @ hexadecimal
speed.*?([0-9.]+) @ speed \033[32m50.5\033[0m @ colour
speed (\S+) @ speed inf @ not a finite number
END
}

@test "a deviation, a bound, a multiple or an inverse is never taken for the figure" {
    read_each <<'END'
([0-9.]+) tok/s @ 50.3 ± 2.1 tok/s @ is a deviation
([0-9.]+) tok/s @ 50.3±2.1 tok/s @ is a deviation
([0-9.]+) tok/s @ 50.3 +/- 2.1 tok/s @ is a deviation
([0-9.]+) tok/s @ 50.3 +- 2.1 tok/s @ is a deviation
(-?[0-9.]+) tok/s @ 50.3+/-2.1 tok/s @ is a deviation
(?<test>\S+) ([0-9.]+) tok/s @ tg 50.3 ± 2.1 tok/s @ is a deviation
Time.* ([0-9.]+) ms @ Time: 102.4 ms ±   2.1 ms @ is a deviation
([0-9.]+) s @ took <0.01 s @ only a bound
([0-9.]+) s @ took ≤ 0.01 s @ only a bound
([0-9.]+) tok/s @ >1000 tok/s @ only a bound
([0-9.]+) .*tok/s @ 1.5 k tok/s @ its multiplier
([0-9.]+) @ 1.5ktok/s @ its multiplier @ tok/s
([0-9.]+) @ 2.5 Mtok/s @ its multiplier @ tok/s
([0-9.]+) @ 950 ktok/s @ its multiplier @ Mtok/s
([0-9.]+) @ 1.5 million tokens @ its multiplier
([0-9.]+) @ 2.5s/it] @ is in s/it, the other way round from it/s @ it/s
([0-9.]+) @ 20 ms per token @ the other way round @ tok/s
([0-9.]+) @ 2.5it/s @ the other way round @ s/it
END
}

@test "a pattern that means what stands beside its figure is believed" {
    read_each <<'END'
([0-9.]+) ± @ 50.3 ± 2.1 tok/s @ 50.3
± ([0-9.]+) @ 50.3 ± 2.1 tok/s @ 2.1
\+/- ([0-9.]+) @ 50.3 +/- 2.1 tok/s @ 2.1
^tg \S+ \S+ (\S+) @ tg 50.3 ± 2.1 @ 2.1
limit <([0-9.]+) @ limit <0.01 @ 0.01
([0-9.]+) Mtok/s @ 2.5 Mtok/s @ 2.5
([0-9.]+) @ 2.5 Mtok/s @ 2.5 @ Mtok/s
([0-9.]+) @ 2.5s/it @ 2.5 @ s/it
END
}

@test "a figure that the pattern passes over for its spelling fails the run" {
    read_each <<'END'
tg: ([0-9.]+) t/s @ tg: 999.5 t/s\ntg: 1,000.5 t/s @ misses a figure
tg: (\d+\.\d+) t/s @ tg: 50,39 t/s @ LC_ALL
(?<test>\w+): ([0-9.]+) t/s @ pp: 1.2e+03 t/s | tg: 50 t/s @ misses a figure
([0-9.]+) tok/s @ 10 tok/s\n11 tok/s\nnan tok/s @ not a finite number
tg: (\d+\.\d\d) @ tg: 10.00\ntg: -nan @ not a finite number
(?<test>\w+): (\d+) t/s @ pp: inf t/s | tg: 50 t/s @ not a finite number
END
}

@test "what merely stands beside a whole number does no harm" {
    read_each <<'END'
([0-9.e+]+) t/s @ 1.2e+06 t/s @ 1200000
(-?[0-9.]+) dB @ gain -3.5 dB @ -3.5
logprob -([0-9.]+) @ logprob -3.5 @ 3.5
([0-9.]+) t/s @ run-50.5 t/s @ 50.5
([0-9.]+) t/s @ - 50.5 t/s @ 50.5
(\d+) t/s @ speed....50 t/s @ 50
speed (\d+) @ speed 50. Done @ 50
^tg.*,([0-9.]+)$ @ tg,128,50.39 @ 50.39
,([0-9.]+)$ @ 512,128,345.6 @ 345.6
^4,(\d+) @ 4,17 @ 17
([0-9.]+) t/s @ after 1,024 tokens: 7.5 t/s @ 7.5
([0-9.]+) t/s @ tg128 345.6 t/s @ 345.6
([0-9.]+) t/s @ 12:30:45 123.4 t/s @ 123.4
([0-9.]+) t/s @ 4096 128 345.6 t/s @ 345.6
pp \d+ ([0-9.]+) @ pp 512 345.6 @ 345.6
([0-9.]+)elapsed @ 0:02.50elapsed @ 2.5
\d+m([0-9.]+)s @ real 0m2.500s @ 2.5
([0-9.]+) ?s$ @ smol 135m 2.5s @ 2.5
([0-9.]+) t/s @ tg -> 50.5 t/s @ 50.5
([0-9.]+) t/s @ tg =>50.5 t/s @ 50.5
([0-9.]+) t/s @ > 50.5 t/s @ 50.5
([0-9.]+) t/s @ <td>50.5 t/s</td> @ 50.5
([0-9.]+) t/s @ <50.5 t/s> @ 50.5
([0-9.]+) t/s @ 512:45.5 t/s @ 45.5
([0-9.]+) t/s @ info: limit inf, loss nan\n50.5 t/s @ 50.5
([0-9.]+)it/s @ 9/9 [00:03<00:00, 2.50it/s] @ 2.5 @ it/s
tok/s: (\d+) @ tok/s: 50 ms/tok: 20 @ 50 @ tok/s
tok/s (\d+) @ tok/s 50 ms/tok 20 @ 50 @ tok/s
([0-9.]+) @ 50.5 T/s @ 50.5 @ tok/s
([0-9.]+) @ 50.5 MB/s @ 50.5 @ MB/s
N (\d+) @ N 4096 K 128 @ 4096
min ([0-9.]+) @ runs 10 min 3.5 s max 4.5 s @ 3.5
([0-9.]+) ms @ 3 s 250 ms/token @ 250
([0-9.]+)ms @ 0s 250ms @ 250
:([0-9.]+) @ real 0:02.5 @ 2.5 @ s
([0-9.]+)s @ 0h0m3.5s @ 3.5
([0-9.]+)s @ ab3d2d 3.5s @ 3.5
([0-9.]+)ms @ pythia 70m 250ms @ 250
([0-9.]+)ms @ \033[1m250ms @ 250
([0-9.]+) ms @ 12 ms 250 us/token @ 12
([0-9.]+) t/s @ run-3 20 t/s @ 20
([0-9.]+) t/s @ 2026-12-27 20 t/s @ 20
([0-9.]+) t/s @ layers 0-31 123.4 t/s @ 123.4
([0-9.]+) t/s @ llama-3-20.5 t/s @ 20.5
\d-([0-9.]+) t/s @ 10-20 t/s @ 20
context (\d+)k @ context 4k @ 4
took ([0-9.]+) @ took 12.5ms @ 12.5
([0-9.]+)\S* t/s$ @ 50.5, t/s @ 50.5
1m([0-9.]+) @ \033[1m50.5\033[0m @ 50.5
END
}

@test "a gate sees a loss in the second figure of a line" {
    echo 'echo "[ pp512: 3000.00 t/s | tg128: $1.00 t/s ]"' >engine.sh
    measure 'args = "${v}"; metrics = ({ name = "x"; pattern = "(?<test>\w+): (?<value>\S+) t/s"; });' \
        'matrix = { v = [50, 10]; }; compare = { axis = "v"; };'
    holds "$output" '[.comparisons[] | [.labels.test, (.speedup * 100 | round)]] | sort == [["pp512", 100], ["tg128", 20]]'
    run -3 bfw report --gate 3%
}

@test "of a line's matches with equal labels the first counts, with a warning" {
    prints '50 t/s (at best 90 t/s)'
    measure 'metrics = ({ name = "x"; pattern = "(\d+) t/s"; unit = "t/s"; });'
    holds "$first" '.series[0].metrics.x.values == [50]'
    contains "$output" 'x: the pattern matches a line more than once'
    measure 'metrics = ({ name = "x"; pattern = "^.*?(\d+) t/s"; unit = "t/s"; });'
    lacks "$output" 'more than once'
}

@test "averaging unlike lines, or reading one unit as another, gets a warning" {
    prints 'prompt eval: 3000 t/s' 'eval: 50 t/s' 'took 1.2 s' 'used 20 MB' 'did 900 GFLOPS'
    measure 'metrics = ({ name = "x"; pattern = "eval: (\d+)"; unit = "t/s"; },
        { name = "time"; pattern = "took (\S+)"; unit = "ms"; },
        { name = "work"; pattern = "did (\S+)"; unit = "TFLOPS"; },
        { name = "size"; pattern = "used (\S+)"; unit = "MiB"; });'
    contains "$output" 'x: lines with very different figures were averaged'
    contains "$output" 'time: a figure printed in s was counted as ms'
    contains "$output" 'work: a figure printed in GFLOPS was counted as TFLOPS'
    lacks "$output" 'counted as t/s'
    lacks "$output" 'counted as MiB'
}

# counted_as PRINTED:UNIT...: measures a figure printed in each unit, and declared in the other.
counted_as() {
    local pair metrics=() lines=()
    for pair; do
        metrics+=("{ name = \"x${#lines[@]}\"; pattern = \"^${#lines[@]}: (5)\"; unit = \"${pair#*:}\"; }")
        lines+=("${#lines[@]}: 5 ${pair%:*}")
    done
    prints "${lines[@]}"
    measure "metrics = ($(IFS=, && echo "${metrics[*]}"));"
    holds "$first" '.status == "ok"'
}

@test "a rate over another time, or in bits for bytes, gets a warning" {
    local pair pairs=(tok/min:tok/s it/h:it/s tok/ms:tok/s 't per hour:tok/s' MB/min:MB/s ms/kB:ms/MB
        Mbit/s:MB/s Mb/s:MB/s Mbps:MB/s MB/s:Mbit/s bits:bytes)
    counted_as "${pairs[@]}"
    for pair in "${pairs[@]}"; do
        contains "$output" "printed in ${pair%:*} was counted as ${pair#*:}"
    done
    counted_as tokens/sec:tok/s 't per second:tok/s' MiB/s:MB/s Mbps:Mbit/s kb:kB ms/tok:ms/token
    lacks "$output" 'was counted as'
}

# directions UNIT...: the direction of a metric in each, as words in $output.
directions() {
    prints 5
    measure "metrics = ($(printf '%s\n' "$@" | sed 's/.*/{ name = "in &"; pattern = "(5)"; unit = "&"; }/' | paste -sd,));"
    run -0 jq -r '[.series[0].metrics | to_entries[] | select(.key | startswith("in ")) | .value.better]
        | unique | join(" ")' <<<"$first"
}

@test "costs are better when lower, and rates when higher" {
    directions s ms µs μs sec Seconds min h ms/token 'ms per token' s/it 'ms / tok' ns/B \
        B MiB GB kB bytes bytes/token J J/tok W cycles MB/core/layer 'MB/token min' 'MB/gc cycle' GB-s ms/token/gpu
    [ "$output" = lower ]
    directions tok/s 'tokens per second' it/s MB/s 'GiB / s' req/min tok/ms tok/J steps/s tps GFLOPS % score \
        GB/core/s GB/gpu/s MB/cpu-s MB/10s 'MB per cpu second' 'GB s^-1' GB·s⁻¹
    [ "$output" = higher ]
}

@test "only a metric that release 1.0 took the wrong way round changes the fingerprint" {
    prints 5
    measure 'metrics = ({ name = "x"; pattern = "(5)"; unit = "ms/token"; });'
    holds "$first" '.fingerprint.direction == "x"'
    measure 'metrics = ({ name = "x"; pattern = "(5)"; unit = "ms"; },
        { name = "y"; pattern = "(5)"; unit = "MiB"; better = "lower"; });'
    holds "$first" '.status == "ok" and .fingerprint.direction == null'
}
