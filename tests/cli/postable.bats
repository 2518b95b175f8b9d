#!/usr/bin/env bats
# A report can be posted as it is: it says what was measured, and reads well in any window.
# shellcheck disable=SC2016,SC2154
load common
load reporters
load html
load llama

setup() {
    common_setup
    cat >engine <<'END'
#!/bin/sh
set -- $1
echo "speed $1.000 first $2 kld $3 memory $4"
END
    chmod +x engine
}

# cases SETTINGS VALUE...: writes t.cfg. A value is "SPEED FIRST_TOKEN KLD MEMORY_IN_MiB".
cases() {
    cat >t.cfg <<END
runner = "command";
params = {
  command = "./engine \${v} \${constant}";
  metrics = ( { name = "tok_s"; pattern = "speed (\S+)"; unit = "tok/s"; better = "higher"; },
              { name = "ttft_ms"; pattern = "first (\S+)"; unit = "ms"; better = "lower"; exact = true; },
              { name = "kld"; pattern = "kld (\S+)"; better = "lower"; exact = true; },
              { name = "memory"; pattern = "memory (\S+)"; unit = "MiB"; better = "lower"; exact = true; } );
};
matrix = { v = $(jq -nc '$ARGS.positional' --args "${@:2}"); constant = 7; };
$1
END
}

@test "a narrow window drops Min and Max before the first token and the KLD" {
    need_python
    cases 'compare = { axis = "v"; }; measure = { rounds = 4; probes = "none"; };' \
        '100 250 0.0000 4096' '200 125 0.0004 512'
    bfw -q -c t.cfg >wide
    contains "$(<wide)" 'Speed in tok/s (tok_s), higher is better'
    contains "$(<wide)" 'In all rows: constant = 7'
    [[ $(grep -m 1 '^200 ' wide | xargs) == *' faster 125.00 0.0004 512.0 MiB' ]]
    NO_COLOR=1 helper window 80 bfw report >narrow
    [[ $(grep -m 1 '^200 ' narrow | xargs) == *' faster 125.00 0.0004'* ]]
    contains "$(grep 'A wider window also shows' narrow)" 'Min, Max'
}

@test "a conclusion leaves out the axes that do not vary" {
    cases 'measure = { rounds = 1; };' '100 1 0 1' '200 1 0 1'
    run -0 --separate-stderr bfw -q -c t.cfg -r json
    holds "$output" '.conclusions == ["Measured 2 of 2 cases; the best median, without a verdict, is 200.00 tok/s with v=200 1 0 1."]'
}

@test "a size that is the compared metric is in MiB too" {
    cases 'compare = { metric = "memory"; }; measure = { rounds = 1; };' '100 1 0 41943040'
    sed -i 's/"MiB"/"B"/' t.cfg
    run -0 --separate-stderr bfw -q -c t.cfg
    contains "$output" 'Measured 1 of 1 case: 40.0 MiB memory.'
    lacks "$(grep -v '^In all rows' <<<"$output")" 41943040
}

@test "the heading of imported rows names their model, build and device, once" {
    jq -n '[{build_commit: "abc1234", build_number: 9000, cpu_info: "A CPU", gpu_info: "A GPU", backends: "CUDA",
        model_filename: "m.gguf", model_type: "llama 8B Q4_0", model_size: 4294967296, model_n_params: 8000000000,
        n_prompt: 0, n_gen: 128, test_time: "2026-01-02T03:04:05Z", avg_ts: 50, stddev_ts: 0.1}]' >rows.json
    run -0 --separate-stderr bfw report -i rows.json -r table,format=pipe
    contains "$output" $'- Model: llama 8B Q4_0 (4.0 GiB)\n- Engine: llama-bench abc1234\n- Ran on A GPU\n'
    [[ $(grep -c 'A GPU' <<<"$output") == 1 ]]
}

# bats test_tags=once
@test "the heading of a real run names the model, the build, and only the settings that all cases share" {
    need_llama
    llama_config 'args = "-t 1 -p 0 -n 1 -r 1 -ub ${ub}";' 'matrix = { ub = [16, 32]; }; measure = { rounds = 1; };'
    bfw -q -c case.cfg >measured
    bfw report >stored
    for report in measured stored; do
        grep -Fx 'Model: model.gguf (2.8 MiB)' $report
        grep -Ex 'Engine: llama-bench b[0-9]+-[0-9a-f]+' $report
        grep -Fx 'Settings: -t 1, -p 0, -n 1, -r 1' $report
    done
}

@test "the page rings the cases that no other beats in speed and memory, and folds the rounds away" {
    cases 'compare = { axis = "v"; }; measure = { rounds = 3; probes = "none"; };' \
        '100 1 0 1000000000' '300 1 0 3000000000' '200 1 0 4000000000'
    sed -i 's/name = "memory"/name = "vram_bytes"/; s/"MiB"/"B"/' t.cfg
    bfw -q -c t.cfg -r html,path=page.html
    look 'eval=[".ring", ".rounds details:not([open])", "header + [data-table=results]"].map(
        (selector) => document.querySelectorAll(selector).length)'
    holds "$seen" '. == [[2, 1, 1]]'
    holds "$(chart tradeoff)" '.title == "Speed against memory" and (.panels[0] | .x_title == "peak VRAM (GiB)"
        and [.marks[].tip | contains("on the front")] == [true, true, false])'
}

@test "the page ranks a search's finalists, and not the cases that ran once" {
    cases 'measure = { seed = 1; search_runs = 8; };' '1'{0..9}{0,5}' 1 0 1'
    bfw tune -q -c t.cfg -r html,path=page.html -r json,path=report.json
    holds "$(<report.json)" '.best[0].method == "model" and (.best[0].finalists | length) < (.cases | length)'
    look
    holds "$(chart bars)" "(.rows | length) == $(jq '.best[0].finalists | length' report.json)"
    holds "$page" '.tables | has("finalists") and has("tried")'
}
