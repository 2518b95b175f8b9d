#!/usr/bin/env bats
# compare.limits and compare.aims in bfw tune.
# shellcheck disable=SC2016,SC2154
load common
load scripted

# A value is "SPEED LOSS MEMORY". The loss is exact, and the memory is in MiB.
setup() {
    common_setup
    engine 'read -r speed loss memory <<<"$*"; echo "speed $speed.000 loss $loss memory $memory"'
}

# tuning COMPARE MATRIX
tuning() {
    cat >t.cfg <<CONFIG
runner = "command";
params = {
  command = "./engine \${v}";
  metrics = ( { name = "speed"; pattern = "speed (\S+)"; better = "higher"; },
              { name = "loss"; pattern = "loss (\S+)"; better = "lower"; exact = true; },
              { name = "memory"; pattern = "memory (\S+)"; unit = "MiB"; better = "lower"; } );
};
matrix = { $2 };
compare = { $1 };
measure = { seed = 1; };
CONFIG
}

@test "the best case within the limits wins, and one outside an exact limit runs once" {
    tuning 'limits = { loss = "<= 0.02"; memory = "< 2G"; };' \
        'v = ["100 0 1000", "300 0.05 1000", "250 0.01 2048", "200 0.02 2047"];'
    search tune
    [[ $status == 0 && $(calls_with '300 0.05 1000') == 1 ]]
    holds "$output" '.best[0].case == 3 and (.conclusions[0] | startswith("The best within the limits is"))'
    holds "$output" '[.cases[].misses[0].metric] == [null, "loss", "memory", null]'
}

@test "a size limits a metric without a unit by the unit in its name, or else with a warning" {
    tuning 'limits = { peak_mb = "<= 2G"; };' 'v = ["100 0 1000", "200 0 2048", "300 0 2049"];'
    sed -i 's/name = "memory"/name = "peak_mb"/; s/unit = "MiB"; //' t.cfg
    search tune
    [[ $status == 0 ]]
    holds "$output" '.best[0].case == 1'
    lacks "$stderr" 'has no unit'
    sed -i s/peak_mb/peak/ t.cfg
    run -0 bfw tune -c t.cfg
    contains "$output" 'peak has no unit, so its limit "<= 2G" is read as 2147483648'
}

@test "a limit that refers to an axis warns that it takes the variable's default" {
    tuning 'limits = { memory = "<= ${cap}"; };' 'v = ["100 0 1000", "200 0 2000"];'
    echo 'vars = { cap = 1500; };' >>t.cfg
    run -0 bfw plan -c t.cfg
    lacks "$output" 'from vars'
    run -0 bfw tune -c t.cfg --set matrix.cap=1500,5000 --over v
    contains "$output" '${cap} there has its value from vars, and not from the axis'
}

@test "a case that met a noisy limit by luck loses in the fresh rounds" {
    sed -i '3a [[ $1 == 200* ]] && (($(grep -c ^200 calls) > 2)) && set -- 200 0 1500' engine
    tuning 'limits = { memory = "<= 1000"; };' 'v = ["100 0 900", "200 0 900"];'
    search tune
    holds "$output" '.best[0].case == 0 and .cases[1].misses == [{metric: "memory", limit: "<= 1000", value: 1500}]'
}

@test "if nothing meets the limits, the nearest case is named with what it misses" {
    tuning 'limits = { loss = "<= 0.02"; speed = ">= 150"; };' 'v = ["100 0 1", "300 0.5 1", "200 0.025 1"];'
    search tune
    [[ $status == 1 ]]
    holds "$output" '.best == [] and .nearest[0].case == 2'
    holds "$output" '.conclusions == ["No case meets the limits. The nearest is v=200 0.025 1: loss is 0.0250 where the limit is <= 0.02."]'
}

@test "a limit on a probe's metric that was not measured is not met" {
    tuning 'limits = { vram_bytes = "<= 22G"; };' 'v = ["100 0 1", "200 0 1"];'
    search tune
    holds "$output" '.best == [] and (.conclusions[0] | contains("vram_bytes is not measured"))'
}

@test "the front holds the cases that no other beats on all aims" {
    tuning 'aims = ["speed", "loss"];' 'v = ["100 0 1", "300 0.5 1", "200 0.1 1", "150 0.2 1", "200 0.3 1"];'
    search tune
    holds "$output" '.best[0] | .case == 1 and (.front | sort) == [0, 1, 2]'
    first=$output
    rm calls
    search tune
    [[ $(calls) == 0 && $output == "$first" ]]
}

@test "an aim below zero keeps its order on the front" {
    tuning 'aims = ["speed", "loss"];' 'v = ["300 -1.5 1", "100 -3.5 1", "200 -0.5 1", "400 0 1"];'
    search tune
    [[ $status == 0 ]]
    holds "$output" '(.best[0].front | sort) == [0, 1, 3]'
}

@test "one slow run does not take a case off the front" {
    sed -i '3a [[ $1 == 200* ]] && (($(grep -c ^200 calls) == 1)) && set -- 50 0.1 1' engine
    tuning 'aims = ["speed", "loss"];' 'v = ["100 0 1", "300 0.5 1", "200 0.1 1", "290 0.4 1"];'
    search tune
    holds "$output" '(.best[0].front | sort) == [0, 1, 2, 3]'
}

@test "a case that noise hides stays on the front" {
    engine 'read -r speed loss memory <<<"$*"; echo "speed $((speed + n * 37 % 100)).000 loss $loss memory 1"'
    tuning 'aims = ["speed", "loss"];' 'v = ["1000 0.1", "1000 0.2"];'
    search tune
    holds "$output" '(.best[0].front | sort) == [0, 1]'
}

@test "a search by model keeps its limits and finds the front" {
    engine 'echo "speed $(((100 + 30 * $1) * (100 + 5 * $2))).000 loss 0.0$1 memory $((1000 * $2))"'
    tuning 'aims = ["speed", "loss"]; limits = { loss = "<= 0.03"; memory = "<= 6500"; };' \
        "bits = [0, 1, 2, 3, 4, 5]; layers = [$(seq -s, 10)];"
    sed -i 's/${v}/${bits} ${layers}/' t.cfg
    search tune --set measure.search_runs=40
    holds "$output" '.best[0].axes == {bits: 3, layers: 6}'
    holds "$output" '[.cases[.best[0].front[]].axes | [.bits, .layers]] | sort == [[0, 6], [1, 6], [2, 6], [3, 6]]'
}

@test "a bad limit or aim is refused before anything runs" {
    while IFS='|' read -r setting message; do
        tuning "$setting" 'v = ["1 0 1", "2 0 1"];'
        run -2 bfw tune -c t.cfg
        contains "$output" "t.cfg:9: $message"
    done <<'TABLE'
limits = { los = "<= 1"; };|unknown metric "los" (did you mean "loss"?)
limits = { loss = 0.02; };|a limit is a text
limits = { loss = "0.02"; };|the limit "0.02" of loss needs <=, <, >= or > in front
limits = { loss = "<= 0,02"; };|"0,02" is no limit for loss
limits = { memory = "<= 2s"; };|"2s" is no limit for memory; write a number in MiB
aims = ["speed", "speed"];|aims names up to 8 metrics, each once
aims = ["sped"];|unknown metric "sped"
TABLE
    [[ ! -e calls ]]
}

@test "the conclusion names the winner's settings once, and a rival by what sets it apart" {
    tuning 'metric = "speed";' 'v = ["100 0 1"]; a = [1, 2]; b = [0, 4]; c = [0, 1];'
    sed -i 's/engine ${v}/engine ${a}${b}${c} 0 1/; s/v = \["100 0 1"\];//' t.cfg
    search tune
    holds "$output" '.conclusions[0] | startswith("The best is the case with a=2, b=4 and c=1; ") and
        contains(" the one with c=0 (") and contains(" the one with a=1, b=0 and c=0 (")'
}

@test "how much an axis mattered is not taken from a case outside the limits" {
    engine 'echo "speed $(($1 * $2 * 100)).000 size $1"'
    cat >t.cfg <<'CONFIG'
runner = "command";
params = {
  command = "./engine ${b} ${t}";
  metrics = ( { name = "speed"; pattern = "speed (\S+)"; better = "higher"; },
              { name = "size"; pattern = "size (\S+)"; better = "lower"; exact = true; } );
};
matrix = { b = [1, 2, 8]; t = [1, 3]; };
compare = { limits = { size = "<= 2"; }; };
CONFIG
    search tune
    [[ $status == 0 ]]
    holds "$output" 'any(.conclusions[]; endswith("what mattered was t (200% over t=1), b (100% over b=1)."))'
}

@test "a figure at a bound in another scale meets it" {
    tuning 'limits = { memory = "<= 0.7s"; };' 'v = ["100 0 100", "200 0 700", "300 0 701"];'
    sed -i 's/"MiB"/"ms"/' t.cfg
    search tune
    [[ $status == 0 ]]
    holds "$output" '.best[0].case == 1 and [.cases[].misses[0].value] == [null, null, 701]'
}

@test "a winner that lacks a limited or aimed figure in one test gets a note" {
    engine 'echo "short speed $1.000 wait 100"; echo "long speed $1.000 wait $2"'
    cat >t.cfg <<'CONFIG'
runner = "command";
params = {
  command = ["sh", "-c", "./engine ${v}"];
  metrics = ( { name = "speed"; pattern = "(?<t>\w+) speed (?<value>\S+)"; better = "higher"; },
              { name = "wait"; pattern = "^(?<t>\w+) .* wait (?<value>\d+)"; unit = "ms"; } );
};
matrix = { v = ["100 400", "200 timeout"]; };
measure = { seed = 1; };
CONFIG
    local goal gaps='[.notes[] | select(contains("no limit or aim"))]'
    for goal in 'limits.wait=<= 500' 'aims=["speed", "wait"]'; do
        search tune --set "compare.$goal"
        [[ $status == 0 ]]
        holds "$output" ".best[0].case == 1 and ($gaps | map(split(\",\")[0])) ==
            [\"the best has no wait at t=long\"]"
    done
    search tune --set 'compare.limits.wait=<= 500' --set compare.labels.t=short
    holds "$output" "$gaps == []"
    search tune --set 'compare.limits.wait=<= 500' --set 'v=100 none,200 none'
    holds "$output" ".best[0].case == 1 and $gaps == []"
}
