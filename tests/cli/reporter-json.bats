#!/usr/bin/env bats
load common
load reporters

@test "the report is the default layout, and names come back as they were" {
    local name=$'pat\'s "best"\\ 通义\e[1m\xc2\x9b'
    measure a "$name"
    name=$name holds "$(cat report.json)" '.format == "bfw-report/1" and .cases[1].axes.model == env.name'
    lacks "$(cat report.json)" $'\e'
    lacks "$(cat report.json)" $'\xc2\x9b'
}

@test "rows are the engine's own" {
    run -0 --separate-stderr bfw report -i "$BUILDS/b9222.json" -r json,layout=rows
    diff <(jq 'sort_by(.avg_ns)' <<<"$output") <(jq 'sort_by(.avg_ns)' "$BUILDS/b9222.json")
}

@test "rows never mix tools" {
    local inputs=(-i "$BUILDS/b9222.json" -i "$BUILDS/ops.sql")
    run -0 --separate-stderr bfw report "${inputs[@]}" -r json,layout=rows
    holds "$output" 'length > 0 and all(has("avg_ts"))'
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" 'set "tool" for those of test-backend-ops'
    run -0 --separate-stderr bfw report "${inputs[@]}" -r json,layout=rows,tool=test-backend-ops
    holds "$output" 'length > 0 and all(has("op_name"))'
    run ! bfw report "${inputs[@]}" -r json,layout=rows,tool=llama,path=out.json
    contains "$output" 'choose from llama-bench, test-backend-ops'
    [[ ! -e out.json ]]
}

@test "medians of the GLM example are keyed by the modes that ran" {
    bfw-demo-engine --make-model model
    bfw -q -c "$ROOT/examples/glm-ab.cfg" --set engine=bfw-demo-engine --set model=model \
        --set threads=1 --set measure.rounds=3 --set measure.warmup=0
    holds "$(cat glm-ab.json)" 'keys_unsorted == ["cpu_stream", "cpu_pin"] and all(.[];
        keys_unsorted[:3] == ["runs_tok_s", "median_tok_s", "median_profile_s"]
        and (.median_profile_s | keys_unsorted[:5]) == ["disk", "expert_matmul", "attention", "lm_head", "other"]
        and (.runs_tok_s | length) == 3 and .median_tok_s == (.runs_tok_s | sort[1]))'
}

@test "medians tell groups, labels and equal variants apart" {
    cat >labels.cfg <<'CFG'
runner = "command";
vars = { mode = ""; size = 0; fixed = 0; };
params = {
  command = ["printf", "pp ${size}\ntg 7\n", "${mode}", "${fixed}"];
  metrics = ( { name = "rate"; pattern = "^(?<test>pp|tg) (?<value>\\d+)"; better = "higher"; } );
};
matrix = { fixed = 1; size = [1, 2]; mode = ["a", "b", "b"]; };
compare = { axis = "mode"; };
measure = { rounds = 1; warmup = 0; };
CFG
    run -0 --separate-stderr bfw -q -c labels.cfg -r json,layout=medians
    holds "$output" '[.[] | select(.median_rate)] | length == 12'
    holds "$output" '.["a size=2 test=pp"].runs_rate == [2] and .["b size=1 test=tg"].median_rate == 7'
    run -0 --separate-stderr bfw -q -c labels.cfg -r json,layout=medians --store other.sqlite \
        --set size=1 --set 'mode=a,a test=pp'
    holds "$output" '.["a test=pp"].median_rate == 1 and .["a test=pp #2"].median_wall_s > 0'
}

@test "cases hold their details and their rows" {
    jq '[{hf_model: "a/b:Q4_0", context_size: 4096, params: {fit: [["-fa", "on"]], bench: []}, perf: .}]' \
        "$QUOTES" >cache.json
    run -0 --separate-stderr bfw report -i cache.json -r json,layout=cases
    diff <(jq '.[].perf' <<<"$output") <(jq '.[].perf' cache.json)
}

@test "wrong options are refused" {
    measure a b
    run -2 bfw report -r json,layout=median
    contains "$output" 'did you mean "medians"?'
    run -2 bfw report -r json,tool=llama-bench
    contains "$output" 'choose the layout "rows"'
}
