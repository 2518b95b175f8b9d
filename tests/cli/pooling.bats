#!/usr/bin/env bats
# Imported rows that differ are never averaged in silence.
load common

# row COMMIT SPEED [MORE_FIELDS]
row() { printf '{"build_commit": "%s", "model_type": "m", "n_prompt": 0, "n_gen": 8, "avg_ts": %s, "stddev_ts": 1%s}\n' "$@"; }

@test "a column that one side lacks leaves the key, where that merges no rows" {
    { row aaaaaaa 100 '' && row bbbbbbb 100 ', "new": 0'; } >rows.jsonl
    holds "$(bfw compare rows.jsonl -r json)" '(.comparisons | length) == 1 and any(.notes[]; contains("only one side has new"))'
}

@test "a column that one side lacks stays in the key, where it tells the other's rows apart" {
    { row aaaaaaa 100 '' && row bbbbbbb 100 ', "new": 0' && row bbbbbbb 300 ', "new": 1'; } >rows.jsonl
    run -2 bfw compare rows.jsonl
    contains "$output" 'they differ in new'
    contains "$(bfw compare rows.jsonl --ignore new)" 'averages rows of one side that differ in new'
    holds "$(bfw report rows.jsonl -r json)" '[.cases[].axes.new] == [null, 0, 1]'
}

@test "equal settings in two files stay two cases" {
    row aaaaaaa 27 '' >a.jsonl
    row aaaaaaa 65 '' >b.jsonl
    holds "$(bfw report a.jsonl b.jsonl -r json)" '[.cases[] | [.axes.file, .series[0].metrics.tok_s.median]] == [["a.jsonl", 27], ["b.jsonl", 65]]'
}

@test "a file that is rewritten between two imports is another file, and one that grew is not" {
    timed() { jq -n "{results: [{command: \"job\", times: $1}]}"; }
    figures() { bfw report -r json "$@" | jq -c '[.cases[] | [.axes.file, .series[0].metrics.wall_s.values]]'; }
    for times in '[1, 1.1]' '[1, 1.1, 1.2]' '[2, 2.1]' '[2, 2.1, 2.2]' '[2, 2.1, 2.2]'; do
        timed "$times" >h.json
        bfw import h.json
    done
    [[ $(figures) == '[["h.json",[1,1.1,1.2]],["h.json #2",[2,2.1,2.2]]]' ]]
    timed '[1]' | bfw import - --store piped.sqlite
    timed '[2]' | bfw import - --store piped.sqlite
    [[ $(figures --store piped.sqlite) == '[["-",[1]],["- #2",[2]]]' ]]
}

@test "compare says when it pools the single runs of files that disagree" {
    timed() { jq -n "{results: [{command: \"a\", times: $1}, {command: \"b\", times: $2}]}"; }
    timed '[1.99, 2.01]' '[0.99, 1.01]' >before.json
    timed '[2.99, 3.01]' '[0.98, 1.02]' >after.json
    run -0 --separate-stderr bfw compare before.json after.json -r json
    holds "$output" '[.notes[] | select(contains("several files"))] | length == 1 and (.[0] | test("^in a, .* 2.00 to 3.00"))'
}

@test "a figure that another file has by chance is not dropped in silence, and joins no files" {
    echo '{"a": {"runs_tok_s": [2.02, 2.5, 2.6]}}' >h.json
    run -0 bfw import h.json
    run -0 bfw import h.json
    [ "$output" = "h.json: 0 new runs" ]
    echo '{"a": {"runs_tok_s": [2.02, 2.5, 2.6, 2.7]}}' >h.json
    run -0 bfw import h.json
    [ "$output" = "h.json: 1 new run" ]
    cp h.json first.json
    echo '{"a": {"runs_tok_s": [2.02, 1.5]}}' >h.json
    run -0 bfw import h.json
    contains "$output" "h.json: rows that equal those of another file are left out (1 of 2)"
    holds "$(bfw report -r json)" '[.cases[].series[0].metrics.tok_s.values] == [[2.02, 2.5, 2.6, 2.7], [1.5]]'
    run -0 bfw report first.json h.json
    contains "$output" "left out (1 of 2)"
    run -0 --separate-stderr bfw compare first.json h.json --by file -r json
    [[ $stderr != *"left out"* ]]
    holds "$output" '[.cases[].series[0].metrics.tok_s.n] == [4, 2]'
}
