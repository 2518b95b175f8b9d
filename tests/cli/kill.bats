#!/usr/bin/env bats
# A few of the random kills of tests/faults/kill.py.
# bats file_tags=once
load common
load llama

kills() {
    TMPDIR=$BATS_TEST_TMPDIR run -0 "$ROOT/tests/faults/kill.py" "$1" --only "${@:2}"
    contains "$output" "$1 kills, no damage"
}

@test "kill -9 while planning, building, running, importing, reporting or bundling harms nothing" {
    kills 18 run build plan import report bundle
}

@test "kill -9 while downloading a model or running llama-bench harms nothing" {
    need_llama
    kills 2 download llama
}

@test "kill -9 beside a server, a shared process or probes, in quality or in a line harms nothing" {
    need_llama
    kills 8 openai-server llama-server turns probes reference scoring ab llama-line
}
