#!/usr/bin/env bats
# bats file_tags=once
# The benchmarks' own runner still works with bfw. Nothing here is timed.
load common

@test "the benchmark of accuracy finds a gain of 50% under mild noise" {
    [[ -x $TOOLS/venv/bin/python ]] || missing "the test tools"
    run -0 "$TOOLS/venv/bin/python" -B "$ROOT/tests/bench/accuracy.py" --quick
    contains "$output" '| 50% | iid | 100.0 '
}
