#!/usr/bin/env bats
# How the `command` runner reads a figure: whole, or not at all.
load common
load command

# tests/unit/figures.txt has the spellings.

@test "a figure that is not read whole fails the run, and counts for nothing" {
    prints '50 t/s' '50,39 t/s'
    measure 'metrics = ({ name = "x"; pattern = "([0-9.]+) t/s"; });'
    holds "$first" '.status == "failed" and (.reason | contains("LC_ALL")) and [.series[].metrics.x.values[]?] == []'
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

@test "averaging unlike lines gets a warning" {
    prints 'prompt eval: 3000 t/s' 'eval: 50 t/s'
    measure 'metrics = ({ name = "x"; pattern = "eval: (\d+)"; unit = "t/s"; });'
    contains "$output" 'x: lines with very different figures were averaged'
}

@test "averaging lines that are worded differently gets a warning, however close their figures" {
    local metric='metrics = ({ name = "x"; pattern = "eval rate: +(\d+)"; unit = "t/s"; });'
    prints 'prompt eval rate: 120 t/s' 'eval rate: 100 t/s'
    measure "$metric"
    contains "$output" 'x: lines that are worded differently were averaged'
    prints '2026-01-01T09:59Z 9th eval rate:  90 t/s' '2026-01-01T10:00Z 21st eval rate: 110 t/s'
    measure "$metric"
    holds "$first" '.series[0].metrics.x.values == [100]'
    lacks "$output" 'were averaged'
}

@test "averaging lines for different sizes gets a warning, but a counter or a time does not" {
    local metric='metrics = ({ name = "x"; pattern = "(\d+) t/s"; unit = "t/s"; });' leads
    averaged() {
        IFS='|' read -ra leads <<<"$1"
        prints "${leads[@]/%/ at 100 t/s}"
        measure "$metric"
        holds "$first" '.series[0].metrics.x.values == [100]'
    }
    for lines in 'pp512|pp1024' 'n=1:|n=2:|n=4:' 'run 1 tg 32|run 2 tg 32|run 3 tg 128'; do
        averaged "$lines"
        contains "$output" 'x: lines for different sizes or counts were averaged'
    done
    for lines in 'depth 0|depth 1000' 'n_threads=1|n_threads=2|n_threads=3' '"batch_size": 10|"batch_size": 100'; do
        averaged "$lines"
        contains "$output" 'x: lines that are worded differently were averaged'
    done
    for lines in 'threads=2 run 1|threads=2 run 2' 'run 1|run 2' 'run 1|run 2|run 3|run 4' 'pp512 run 0|pp512 run 1' '10:00:16|10:00:32' \
        '128/256|256/256' '128 tokens|127 tokens' 'after 1.16 s|after 1.32 s'; do
        averaged "$lines"
        lacks "$output" 'were averaged'
    done
}

@test "averaging the drawings of a progress line gets a warning" {
    local metric='metrics = ({ name = "x"; pattern = "elapsed (\d+) s"; unit = "s"; });'
    for stream in 1 2; do
        printf '%s\n' "printf '\r60%% elapsed 6 s\r80%% elapsed 8 s\r100%% elapsed 10 s\n' >&$stream" >engine.sh
        measure "$metric"
        holds "$first" '.series[0].metrics.x.values == [8]'
        contains "$output" 'x: the readings of a progress line were averaged'
    done
    measure "${metric/elapsed/100% elapsed}"
    holds "$first" '.series[0].metrics.x.values == [10]'
    lacks "$output" 'were averaged'
    printf '%s\n' "printf 'wait\relapsed 6 s\r\nelapsed 8 s\r\n\relapsed 10 s\n'" >engine.sh
    measure "$metric"
    holds "$first" '.series[0].metrics.x.values == [8]'
    lacks "$output" 'were averaged'
}

@test "averaging the drawings of a display that moves the cursor up gets a warning" {
    local metric='metrics = ({ name = "x"; pattern = "elapsed (\d+) s"; unit = "s"; });'
    for frame in 'elapsed %s s\n\033[A\033[2K' 'title\nelapsed %s s\nbar\n\033[3F'; do
        printf '%s\n' "printf '$frame' 6 8 10" >engine.sh
        measure "$metric"
        holds "$first" '.series[0].metrics.x.values == [8]'
        contains "$output" 'x: the readings of a progress line were averaged'
    done
    printf '%s\n' "printf 'bar\n\033[A\033[2Kelapsed %s s\n' 6 8 10" >engine.sh
    measure "$metric"
    holds "$first" '.series[0].metrics.x.values == [8]'
    lacks "$output" 'were averaged'
}

@test "a variant that prints another unit passes no gate" {
    echo 'echo "speed 60.0 tok/$1"' >engine.sh
    measure 'args = "${v}"; metrics = ({ name = "x"; pattern = "speed (\S+)"; unit = "tok/s"; });' \
        'matrix = { v = ["s", "min"]; }; compare = { axis = "v"; };'
    holds "$output" '.cases[1] | .status == "failed" and (.reason | contains("is in tok/min, not in tok/s"))'
    run -3 bfw report --gate 3%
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
        GB/core/s GB/gpu/s MB/cpu-s MB/10s 'MB per cpu second' 'GB s^-1' GB·s⁻¹ 's^-1' min⁻¹ J-1 \
        B/cycle B/clk bytes/clock B/cyc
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

@test "a rate of money or of mishaps is not taken for a speed in silence" {
    prints 5
    for unit in '$/hour' 'USD per hour' '€/h' errors/s 'page faults/s' 'cache-misses/s'; do
        measure "metrics = ({ name = \"x\"; pattern = \"(5)\"; unit = \"$unit\"; });"
        contains "$output" 'bfw assumes that a higher x is better'
    done
    measure 'metrics = ({ name = "x"; pattern = "(5)"; unit = "images/s"; });'
    lacks "$output" 'bfw assumes'
}

@test "a cost for each byte is not taken for a speed in silence" {
    directions nJ/byte pJ/bit
    [ "$output" = lower ]
    for unit in Mcycles/MB instructions/byte 'avg ms/KB'; do
        measure "metrics = ({ name = \"x\"; pattern = \"(5)\"; unit = \"$unit\"; });"
        contains "$output" 'bfw assumes that a higher x is better'
    done
    measure 'metrics = ({ name = "x"; pattern = "(5)"; unit = "tok/GB"; });'
    lacks "$output" 'bfw assumes'
}

@test "colours hide no line from reject" {
    prints $'\e[33mWARNING\e[0m: using the CPU'
    measure 'reject = "^WARNING: using";'
    holds "$first" '.status == "invalid"'
}

# reads LINE PATTERN [UNIT]: measures the metric x in that line.
reads() {
    prints "$1"
    measure "metrics = ({ name = \"x\"; pattern = \"$2\"; ${3:+unit = \"$3\";} });"
}

@test "a unit counts behind a deviation, in picoseconds and as Mbps" {
    reads 'B.foo avgt 25 12.345 ± 0.456  ms/op' '25 (\S+)' us/op
    holds "$first" '.status == "failed" and (.reason | contains("is in ms, not in us/op"))'
    reads 'time: [312.03 ps 313.12 ps 314.10 ps]' 'time: \S+ \S+ (\S+)' ns
    holds "$first" '.status == "failed" and (.reason | contains("is in ps, not in ns"))'
    reads '1.29 GBytes  1.11 Gbits/sec' '(\S+) .bits/sec' Mbps
    holds "$first" '.status == "failed" and (.reason | contains("is in Gbits, not in Mbps"))'
    reads '1.29 GBytes  1.11 Gbits/sec' '(\S+) .bits/sec' Gbps
    holds "$first" '.status == "ok" and .series[0].metrics.x.values == [1.11]'
    reads 'avg 12 +- 1 min 10 max 14' 'avg (\d+)' ms
    holds "$first" '.status == "ok" and .series[0].metrics.x.values == [12]'
    for unit in usec Mbits/sec Gelem/s; do
        reads "best: 45.2 $unit" 'best: (\S+)'
        contains "$output" 'x: the pattern takes a figure in any unit'
    done
    directions MB-per-s
    [ "$output" = higher ]
}

@test "requests do not pass for tokens in silence" {
    local line='Throughput: 7.15 requests/s, 4656.00 total tokens/s, 1072.15 output tokens/s'
    reads "$line" 'Throughput: (\S+)' tok/s
    holds "$first" '.series[0].metrics.x.values == [7.15]'
    contains "$output" 'x: a figure in requests/s was counted as tok/s'
    reads "$line" 'Throughput: (\S+)' req/s
    lacks "$output" 'was counted as'
    reads 'tok/s 50 req/s 3' 'tok/s (\d+)' tok/s
    lacks "$output" 'was counted as'
}

@test "averaging a program's warm-up, or benchmarks of different names, gets a warning" {
    local metric='metrics = ({ name = "x"; pattern = "(\d+) ns"; unit = "ns"; });'
    prints 'Warmup ...' 'Prefill. latency: 160 ns' 'Benchmark ...' 'Prefill. latency: 100 ns'
    measure "$metric"
    holds "$first" '.series[0].metrics.x.values == [130]'
    contains "$output" "x: the lines of the program's warm-up were averaged"
    prints 'Prefill:' '  latency: 70 ns' '== decode ==' '  latency: 50 ns'
    measure "$metric"
    contains "$output" 'x: lines that are worded differently were averaged'
    prints 'Prefill:' 'Decode:' '  latency: 70 ns' 'Prefill:' 'Decode:' '  latency: 50 ns'
    measure "$metric"
    lacks "$output" 'were averaged'
    for name in BenchmarkFib BM_copy/; do
        prints "${name}10   300 ns" "${name}20   500 ns"
        measure "$metric"
        holds "$first" '.series[0].metrics.x.values == [400]'
        contains "$output" 'x: lines that are worded differently were averaged'
    done
    prints 'Benchmark' 'Warming up...' 'BenchmarkFib10-8  3001  410 ns/op' 'BenchmarkFib10-8  29990  420 ns/op'
    measure "$metric"
    holds "$first" '.series[0].metrics.x.values == [415]'
    lacks "$output" 'were averaged'
}

@test "a pattern that takes a longer line because its own is in another unit gets a warning" {
    prints 'prompt eval duration: 1.302s' 'eval duration:        812.5ms'
    measure 'metrics = ({ name = "x"; pattern = "eval duration:\s+([\d.]+)s"; unit = "s"; });'
    holds "$first" '.series[0].metrics.x.values == [1.302]'
    contains "$output" 'x: the pattern counts the end of a longer line'
    measure 'metrics = ({ name = "x"; pattern = "prompt eval duration:\s+([\d.]+)s"; unit = "s"; });'
    lacks "$output" 'x: the pattern'
    prints 'prompt eval duration: 812.5ms' 'eval duration:        1.302s'
    measure 'metrics = ({ name = "x"; pattern = "eval duration:\s+([\d.]+)s"; unit = "s"; });'
    holds "$first" '.series[0].metrics.x.values == [1.302]'
    lacks "$output" 'x: the pattern'
}
