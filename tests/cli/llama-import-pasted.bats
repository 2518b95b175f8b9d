#!/usr/bin/env bats
# Tables as people paste them into posts, chats and logs.
load common
load llama-rows

# table SPEED [HEADING VALUE]: a table of one row, perhaps with one more column.
table() {
    echo "| model | ngl |${2:+ $2 |} test | t/s |"
    echo "| --- | --: |${2:+ --- |} ---: | --: |"
    echo "| m | 99 |${2:+ $3 |} pp512 | $1 ± 1.00 |"
    echo
}

# cases_are FILTER JSON: what FILTER gives for each case of read_report, sorted. `speeds` helps.
cases_are() {
    holds "$output" "def speeds: [.series[].metrics.tok_s.values[]]; ([.cases[] | $1] | sort) == $2"
}

# commits_are JSON: of paste.md, from the slowest row to the fastest.
commits_are() {
    read_rows paste.md
    holds "$output" "(sort_by(.avg_ts) | map(.build_commit)) == $1"
}

@test "a prefix, tabs, fences and backticks change nothing" {
    read_rows "$SAMPLES/builds/b9222.md"
    local clean=$output edit
    local tabs='/^| -/d; s/^| //; s/ *|$//; s/ *| */\t/g'
    # shellcheck disable=SC2016 # The backticks are text.
    for edit in 's/^/> > /' 's/^/# /' 's/^/bench-1  | /' 's/^/job\tstep\t2026-01-01T12:00:00.1Z /' \
        '1~2s/^/[9.5] /; 2~2s/^/[10.25] /' '1s/^/ann: ```/; 8s/$/``` see?/' 's/^|.*/`&`/' \
        's/^| //; s/ |$//' "$tabs" "$tabs; s/^/12:00:01 /" '1s/[a-z/]\+/**&**/g' \
        '1s/$/ old/; 4s/$/ <- best/'; do
        sed "$edit" "$SAMPLES/builds/b9222.md" >pasted.txt
        read_rows pasted.txt
        [[ $output == "$clean" && -z $stderr ]] || { echo "after $edit: $stderr" && false; }
    done
}

@test "a table without borders that breaks off loses its last row" {
    printf 'model\ttest\tt/s\nm\tpp1\t120.50 ± 1.00\nm\tpp2\t13' >cut.txt
    read_rows cut.txt
    speeds_are '[120.5]'
    contains "$stderr" "cut.txt:3: the row is cut off"
}

@test "other text raises no alarm" {
    {
        table 100.00 | sed '2a ggml_vulkan: 0 = Example (radv) | uma: 1 | fp16: 1'
        printf '%s\n' 'CPU(s):   20' 'I get 45 t/s | he gets 50.' '| Part | Price |' '|--|--|' '| GPU | 250 |'
    } >post.md
    read_rows post.md
    speeds_are '[100]'
    [[ -z $stderr ]]
}

@test "a table of speeds that cannot be read is named" {
    { table 100.00 && printf '%s\n' '| GPU | t/s |' '|--|--|' '| a | 5.00 |' '' 'model   test   t/s'; } >post.md
    read_rows post.md
    contains "$stderr" "post.md:5: this table is not read"
    contains "$stderr" "post.md:9: this table is not read"
}

@test "a column of figures is a figure, unless it is what tells rows apart" {
    cat >post.md <<'TEXT'
| model | driver | limit (W) | test | t/s | drawn (W) | PPL | VRAM |
| m | 6.4 | 200 | tg128 | 50.00 ± 0.10 | 198 | 6.23 ± 0.04 | 7.5 GiB |
| m | 6.4 | 300 | tg128 | 60.00 ± 0.10 | 287 | lost | 7.5 GiB |
TEXT
    read_report post.md
    cases_are '[.params.driver, .params["limit (W)"], (.series[0].metrics | map_values(.median))]' \
        '[[6.4, 200, {"tok_s": 50, "drawn_w": 198, "ppl": 6.23, "vram_gib": 7.5}],
          [6.4, 300, {"tok_s": 60, "drawn_w": 287, "vram_gib": 7.5}]]'
    contains "$stderr" 'post.md:3: PPL is "lost"'
}

@test "tests may head the columns" {
    printf '%s\n' '| Chip | pp512 t/s | TG 128 (t/s) |' '|--|--|--|' '| A | 1,200.50 | 40.25 |' '| B | 900.00 | - |' >board.md
    read_rows board.md
    holds "$output" 'sort_by(.avg_ts) | map([.Chip, .n_prompt, .n_gen, .avg_ts]) ==
        [["A", 0, 128, 40.25], ["B", 512, 0, 900], ["A", 512, 0, 1200.5]]'
}

@test "a before-and-after table has two sides" {
    local titles
    for titles in 't/s (main) | t/s (PR)' 'main t/s | PR t/s' 'main | PR'; do
        printf '%s\n' "| model | test | $titles | Speedup |" '| m | pp512 | 47.17 ± 0.04 | 152.80 ± 0.12 | 3.239 |' >pr.md
        read_report pr.md
        cases_are '[.params.side, speeds]' '[["PR", [152.8]], ["main", [47.17]]]'
    done
}

@test "the comparison script's titles are llama-bench's columns" {
    read_rows "$SAMPLES/classic/main.tsv.txt"
    holds "$output" '.[] | select(.avg_ts == 1805.87) |
        [.model_type, .flash_attn, .n_prompt, .side] == ["llama ?B F16", true, 16, "3c585b3"]'
}

@test "a build line below a table is that table's alone" {
    { table 1.00 && table 2.00 && echo 'backend: closing' && echo 'build: aaaa111 (1)'; } >paste.md
    commits_are '[null, "aaaa111"]'
    { table 1.00 && echo 'build: aaaa111 (1)' && table 2.00; } >paste.md
    commits_are '["aaaa111", null]'
}

@test "build lines are headings in a text that opens with one and ends with a table" {
    { echo 'build: aaaa111 (1)' && table 1.00 && table 2.00 fa 1 && echo 'build: bbbb222 (2)' && table 3.00; } >paste.md
    commits_are '["aaaa111", "aaaa111", "bbbb222"]'
}

@test "a build line that may be either table's goes to neither" {
    { table 1.00 && echo 'With my patch:' && echo 'build: bbbb222 (2)' && table 2.00; } >paste.md
    commits_are '[null, null]'
    contains "$stderr" "paste.md:6: this build may be that of the table above or below"
}

@test "tables that disagree are kept apart, and those that agree are runs of one case" {
    local speed
    for speed in 100.00 101.00; do table "$speed" && echo 'build: aaaa111 (1)'; done >paste.md
    read_report paste.md
    cases_are speeds '[[100, 101]]'
    [[ -z $stderr ]]
    { echo '## Two nodes' && table 80.00 && echo 'build: aaaa111 (1)'; } >>paste.md
    read_report paste.md
    cases_are '[(.params.table | tostring), speeds]' '[["1", [100]], ["2", [101]], ["Two nodes", [80]]]'
    contains "$stderr" "paste.md:14: line 3 has the same test at 100 against 80"
}

@test "a table that shows only the usual default proves that its build has another" {
    { table 5.00 && echo 'build: aaaa111 (4100)' && table 4.00 'fa | mmap' '0 | 1' | sed '2s/$/ - |/' &&
        echo 'build: aaaa111 (4100)' && table 3.00 && echo 'build: bbbb222 (4100)'; } >paste.md
    read_report paste.md
    cases_are '[speeds[0], .params.flash_attn, .params.load_mode]' '[[3, 0, "mmap"], [4, 0, "mmap"], [5, 1, "unknown"]]'
    contains "$stderr" "paste.md:1: this table omits flash_attn"
}

@test "ik_llama.cpp's tg64@pp512 is generation at a depth, in a table and in JSON" {
    table 10.00 mla 3 | sed 's/pp512/tg64@pp512/' >fork.md
    read_report fork.md
    cases_are '[.series[0].labels.test, .params.mla_attn, .params.flash_attn]' '[["tg64@d512", 3, "unknown"]]'
    row aaaa111 10 '{"n_prompt": 512, "n_gen": 64, "n_depth": null, "test": "tg64@pp512",
        "override_tensor": "exps=CPU", "rss_hwm_mib": 900.5, "vram_delta_mib": -1}' >fork.json
    read_report fork.json
    cases_are '[.series[0].labels.test, .params.test, .params.tensor_buft_overrides, (.series[0].metrics | keys)]' \
        '[["tg64@d512", null, "exps=CPU", ["rss_hwm_mib", "tok_s"]]]'
}

@test "a comparison does not show an unknown switch as off" {
    table 10.00 mla 3 >a.md
    table 20.00 mla 3 >b.md
    run -0 bfw compare a.md b.md --by file --classic --show flash_attn
    contains "$(tr -s ' ' <<<"$output")" '| unknown | pp512 | 10.00 | 20.00 | 2.00 |'
}

@test "a before-and-after table need not name its test" {
    printf '%s\n' '| type | t/s (main) | t/s (PR) |' '| --- | --- | --- |' '| Q4_0 | 10.00 | 20.00 |' '| Q8_0 | 5.00 | n/a |' >pr.md
    read_report pr.md
    cases_are '[.params.type, .params.side, speeds]' '[["Q4_0", "PR", [20]], ["Q4_0", "main", [10]], ["Q8_0", "main", [5]]]'
}

@test "a row whose first cell is empty belongs to the model above it" {
    printf '%s\n' '| model | test | t/s |' '| a | pp1 | 1.00 |' '| | tg1 | 2.00 |' '| b | pp1 | 3.00 |' '| | tg1 | 4.00 |' >post.md
    read_report post.md
    cases_are '[.params.model_type, speeds]' '[["a", [1, 2]], ["b", [3, 4]]]'
}

@test "a mangled ± is read, but no arrow or blank passes for one" {
    {
        printf '| test | t/s |\n'
        printf '| tg1 | 50.00 %s 0.10 |\n' 'Â±' '┬▒' '卤' $'\xb1' $'\xe2\x80\x89±'
        printf '| tg2 | 40.10 %s 44.20 |\n' '➔' '➡️' '⟶' '≈' '／' '👉'
        printf '| tg3 | 1\xe2\x80\xaf234.56 |\n'
    } >post.md
    read_report post.md
    holds "$output" '[.cases[].series[].metrics.tok_s.values] == [[50, 50, 50, 50, 50]]'
    [[ $(grep -c 'left out' <<<"$stderr") == 7 ]]
}

@test "a test in a title is read whole" {
    for test in pp8k pp1,024 'tg128 @ d32K'; do
        printf '%s\n' "| model | pp512 t/s | $test t/s |" '| m | 50.00 | 30.00 |' >post.md
        read_rows post.md
        speeds_are '[50]'
        contains "$stderr" "\"${test,,}\" is no test"
    done
    printf '%s\n' '| gpu | TG 7B t/s | TG 13B t/s |' '| g | 50.00 | 30.00 |' >post.md
    read_report post.md
    cases_are '[.params.phase, .params.side, speeds]' '[["tg", "13B", [30]], ["tg", "7B", [50]]]'
}

@test "a column in another unit is not taken for t/s" {
    for unit in 'ms/t' 'kt/s' 'k t/s' 'latency'; do
        printf '%s\n' '| test | t/s |' '| tg1 | 50.00 ± 0.1 |' '' "| test | $unit |" '| tg2 | 20.00 ± 0.1 |' >post.md
        read_rows post.md
        speeds_are '[50]'
        contains "$stderr" 'post.md:4: this table is not read'
    done
}

@test "a table of more than 64 columns is left out, where its cells could shift" {
    printf '%s\n' '| test | t/s |' '| tg1 | 50.00 |' '' "| test | ot | t/s |$(printf ' c%d |' {1..62})" \
        "| tg2 | a=CPU | 20.00 |$(printf ' %d.00 |' {1..62})" >post.md
    read_rows post.md
    speeds_are '[50]'
    contains "$stderr" 'post.md:4: this table has more than the limit of 64 columns'
}

@test "empty cells repeat the row right above, at every level" {
    printf '%s\n' '| model | quant | test | t/s |' '| A | Q4 | pp512 | 100.00 |' '| | | tg128 | 50.00 |' \
        '| | Q8 | pp512 | 90.00 |' '| | | tg128 | 48.00 |' '| B | Q4 | pp512 | 20.00 |' '| | | tg128 | 10.00 |' >post.md
    read_rows post.md
    holds "$output" 'sort_by(-.avg_ts) | map(.model_type + .quant) == ["AQ4", "AQ8", "AQ4", "AQ8", "BQ4", "BQ4"]'
}

@test "no gate passes over a table of tests that was not read" {
    for file in a b; do table 200.00 >$file.md; done
    run -0 bfw compare a.md b.md --by file --gate 20%
    printf '%s\n' 'model   test   t/s' 'm   tg128   5.00 ± 0.10' >>b.md
    run -4 bfw compare a.md b.md --by file --gate 20%
}

@test "a column without a title of its own still tells rows apart" {
    for titles in '| | os | test | t/s |' '| | | test | t/s |' '| os | os | test | t/s |' \
        '| test | os | fs | tg128 t/s |' '| n_depth | os | test | t/s |'; do
        printf '%s\n' "$titles" '|-|-|-|-|' '| A | x | tg128 | 30.00 |' '| B | x | tg128 | 33.00 |' >post.md
        read_report post.md
        cases_are '[(.params | .column_1 // .os_1 // .test_1 // .n_depth_1), speeds]' '[["A", [30]], ["B", [33]]]'
    done
    printf '%s\n' '| | test | t/s |' '| 0 | pp512 | 300.00 |' '| 1 | tg128 | 33.00 |' >post.md
    read_report post.md
    cases_are '.params.column_1' '[null]'
}
