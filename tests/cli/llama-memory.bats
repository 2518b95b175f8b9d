#!/usr/bin/env bats
# The memory figures of a llama-bench process that gives several rows.
# bats file_tags=once
load common
load llama

# measure_with FLAGS: one run, which lasts long enough for the probes.
measure_with() {
    need_llama 9222
    ln -s "$(tiny_model)" model.gguf
    printf '#!/bin/sh\nsleep 0.5\nexec "$@"\n' >slow
    chmod +x slow
    llama_config "wrap = \"./slow\"; args = \"-t 1 -p 0 -n 1 -r 1 $1\";" \
        'measure = { rounds = 1; warmup = 0; probes = ( "memory" ); };'
    llama_report 0 run
}

@test "settings that are swept in one process are not all given its peak" {
    measure_with '-ctk f16,bf16'
    holds "$output" '[.cases[0].series[].metrics.ram_bytes.median] == [null, null]'
    holds "$output" 'any(.notes[]; contains("make them an axis"))'
}

@test "depths share the peak of their run, and the report says so" {
    measure_with '-d 0,8'
    holds "$output" '[.cases[0].series[].metrics.ram_bytes.median > 0] == [true, true]'
    holds "$output" 'any(.notes[]; contains("not of each row"))'
}
