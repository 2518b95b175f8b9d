#!/usr/bin/env bats
# `bfw compare` on llama-bench's rows: inputs, matching, verdicts and the gate.
load common
load llama-rows

AB=(-b aaaa111 -c bbbb222)

two_commits() {
    row aaaa111 50
    row bbbb222 "$1"
}

@test "--check succeeds without any input" {
    run -0 bfw compare --check
}

@test "the input is llama-bench.sqlite, or else the only database" {
    run -2 bfw compare "${AB[@]}"
    contains "$output" "-i"
    two_commits 60 | as_sql | sqlite3 only.sqlite
    compare "${AB[@]}" --verbose
    speedups_are '[120]'
    contains "$stderr" only.sqlite
    cp only.sqlite second.sqlite
    run -2 bfw compare "${AB[@]}"
    two_commits 70 | as_sql | sqlite3 llama-bench.sqlite
    compare "${AB[@]}"
    speedups_are '[140]'
    [[ ! -e bfw.sqlite ]]
}

@test "imported rows are compared from the store, and rows from standard input" {
    two_commits 60 >rows.jsonl
    compare "${AB[@]}" -i - <rows.jsonl
    speedups_are '[120]'
    bfw import rows.jsonl
    compare --baseline aaaa111 --compare bbbb222
    speedups_are '[120]'
}

@test "a commit without rows, and commits without common rows, are explained" {
    { row aaaa111 50 && row bbbb222 60 '{"n_threads": 4}'; } >rows.jsonl
    run -2 bfw compare -i rows.jsonl -b zzz -c bbbb222
    contains "$output" zzz
    contains "$output" aaaa111
    run ! bfw compare -i rows.jsonl "${AB[@]}"
    contains "$output" "--ignore"
    [[ $output == *n_threads* || $output == *Threads* ]]
}

@test "the table has the script's columns, and an interval and a verdict" {
    run -0 --separate-stderr bfw compare -b 23b5058 -c 3c585b3 \
        -i "$SAMPLES/classic/main-b7423.sql" -i "$SAMPLES/classic/main-b9222.sql"
    local table
    table=$(tr -s ' ' <<<"$output")
    contains "$table" "| Model | FlashAttention | Test | t/s 23b5058 | t/s 3c585b3 | Speedup |"
    grep -E '^\| llama \?B F16 \| No \| pp16 \| 780\.2.* 1\.74.*faster' <<<"$table"
    grep -E '^\| llama \?B F16 \| Yes \| pp16 \|.*inconclusive' <<<"$table"
    contains "$output$stderr" "default of 5"
}

@test "the unpaired verdict states its assumption, which --drift sets" {
    two_commits 52.5 >rows.jsonl
    compare -i rows.jsonl "${AB[@]}"
    # 1.05 exp(+-1.96 sqrt(2) 3%), and a little for the repetitions.
    holds "$output" '.comparisons[0] | .paired == false and .verdict == "inconclusive" and
        (.ci | map(. * 100 | round)) == [97, 114]'
    contains "$output" "--drift"
    contains "$output" "ref=aaaa111,bbbb222"
    compare -i rows.jsonl "${AB[@]}" --drift 0.5
    holds "$output" '.comparisons[0].verdict == "faster"'
}

@test "a single repetition gives no interval" {
    two_commits 100 | jq -c '.stddev_ts = 0' >rows.jsonl
    compare -i rows.jsonl "${AB[@]}"
    speedups_are '[200]'
    holds "$output" '.comparisons[0] | .ci == null and .verdict == "inconclusive"'
}

@test "one model under two paths matches, and another of that name does not" {
    compare -i "$SAMPLES/faults/two-paths.jsonl" -b aaaa111 -c bbbb2222
    speedups_are '[110]'
    contains "$output" "file name, size and parameter count"
    run -0 bfw compare -i "$SAMPLES/faults/two-paths.jsonl" -b aaaa111 -c bbbb2222
    contains "${output#*without a partner}" 900000000
}

@test "a Windows path matches by its file name too" {
    { row aaaa111 50 && row bbbb222 60 '{"model_filename": "C:\\models\\tiny.gguf"}'; } >rows.jsonl
    compare -i rows.jsonl "${AB[@]}"
    speedups_are '[120]'
}

@test "an unknown column keeps rows apart until it is ignored" {
    {
        row aaaa111 50 '{"novelty": 1}' && row bbbb222 60 '{"novelty": 1}'
        row aaaa111 10 '{"novelty": 2, "n_gen": 8}' && row bbbb222 30 '{"novelty": 3, "n_gen": 8}'
    } >rows.jsonl
    compare -i rows.jsonl "${AB[@]}"
    speedups_are '[120]'
    compare -i rows.jsonl "${AB[@]}" --ignore novelty
    speedups_are '[120, 300]'
}

@test "a column that one side lacks takes its default" {
    {
        row aaaa111 50
        row bbbb222 60 '{"n_cpu_moe": 0}'
        row bbbb222 10 '{"n_cpu_moe": 8}'
    } >rows.jsonl
    compare -i rows.jsonl "${AB[@]}"
    speedups_are '[120]'
}

@test "a column without a default that one side lacks is reported" {
    { row aaaa111 50 && row bbbb222 60 '{"novelty": 1}'; } >rows.jsonl
    run bfw compare -i rows.jsonl "${AB[@]}"
    contains "$output" novelty
}

@test "real builds of three generations match" {
    compare -i "$SAMPLES/builds/b5649.sql" -i "$SAMPLES/builds/b9222.csv" -b cb07e12 -c 3c585b3
    holds "$output" '(.comparisons | length) == 6'
    # The newest has load_mode and -ngl -1, but also another backend and `-fa auto`.
    compare -i "$SAMPLES/builds/b9222.json" -i "$SAMPLES/builds/2026-08.csv" -b 3c585b3 -c d32676d77 \
        --ignore backends,cpu_info,flash_attn
    holds "$output" '(.comparisons | length) == 4'
}

@test "--by compares on a column, and names those that change with it" {
    { row aaaa111 50 && row aaaa111 40 '{"backends": "Vulkan", "gpu_info": "Example (RADV)"}'; } >rows.jsonl
    compare -i rows.jsonl --by backends -b CUDA -c Vulkan
    speedups_are '[80]'
    holds "$output" '.notes | any(test("gpu_info"))'
}

@test "--by takes a switch as 0 and 1, whichever way it was printed" {
    { row aaaa111 50 && row aaaa111 60 '{"flash_attn": 1}'; } >rows.jsonl
    compare -i rows.jsonl --by flash_attn -b 0 -c 1
    speedups_are '[120]'
}

@test "--by file and --by sitting compare two runs of one commit" {
    row aaaa111 50 >before.jsonl
    row aaaa111 25 '{"test_time": "2026-01-02T00:00:00Z"}' >after.jsonl
    compare -i before.jsonl -i after.jsonl --by file
    speedups_are '[50]'
    bfw import before.jsonl
    bfw import after.jsonl
    compare --by sitting
    speedups_are '[50]'
}

@test "-s chooses columns, and rows are still not averaged" {
    { two_commits 60 && two_commits 70 | jq -c '.n_threads = 4'; } >rows.jsonl
    run -0 --separate-stderr bfw compare -i rows.jsonl "${AB[@]}" -s backends,model_size
    contains "$(tr -s ' ' <<<"$output")" "| Backends | Model size [GiB] |"
    contains "$output" 16.45
    contains "$output" 1.20
    contains "$output" 1.40
}

@test "the gate passes, fails or cannot decide" {
    two_commits 60 >faster.jsonl
    run -0 bfw compare -i faster.jsonl "${AB[@]}" --gate 2
    two_commits 40 >slower.jsonl
    run -3 bfw compare -i slower.jsonl "${AB[@]}" --gate 2
    run -3 bfw compare -i slower.jsonl "${AB[@]}" --gate 2 --classic
    two_commits 50 >level.jsonl
    run -4 bfw compare -i level.jsonl "${AB[@]}" --gate 2
    run -0 bfw compare -i level.jsonl "${AB[@]}" --gate 2 --drift 0.1
}

@test "the gate fails where the variant lacks a row of the baseline" {
    { two_commits 60 && row aaaa111 900 '{"n_prompt": 512, "n_gen": 0}'; } >rows.jsonl
    run -3 bfw compare -i rows.jsonl "${AB[@]}" --gate 2
}

@test "a database gives the same document whether it is read or imported first" {
    # The commits' rows alternate, and one is there twice.
    for threads in 1 2 2 4; do
        for commit in aaaa111 cccc333 bbbb222; do
            row "$commit" "$((threads * 10 + ${commit:4:1}))" "{\"n_threads\": $threads}"
        done
    done | as_sql | sqlite3 rows.sqlite
    compare "${AB[@]}" -i rows.sqlite
    speedups_are '[102, 105, 109]'
    holds "$output" '[.cases[].runs | length] == [1, 1, 2, 2, 1, 1]'
    direct=$output
    bfw import rows.sqlite
    compare "${AB[@]}"
    [[ $output == "$direct" ]]
}

@test "a link to a database that is being written gives its newest rows" {
    two_commits 60 | as_sql | sqlite3 rows.db
    sqlite3 rows.db 'PRAGMA journal_mode = WAL' '.dbconfig no_ckpt_on_close on' \
        'UPDATE llama_bench SET avg_ts = 25 WHERE avg_ts = 60'
    [[ -s rows.db-wal ]]
    ln -s rows.db link.db
    compare "${AB[@]}" link.db
    speedups_are '[50]'
}

@test "commits of any type are found, in a table with or without row ids" {
    columns='build_commit, n_prompt, n_gen, avg_ts'
    for shape in "($columns, rowid)" "($columns, rowid, PRIMARY KEY (avg_ts)) WITHOUT ROWID"; do
        sqlite3 rows.db "DROP TABLE IF EXISTS odd; CREATE TABLE odd $shape" \
            "INSERT INTO odd VALUES (1234567, 0, 8, 50, NULL), (CAST('bbbb222' AS BLOB), 0, 8, 70, NULL)"
        compare -b 1234567 -c bbbb222 rows.db
        speedups_are '[140]'
    done
}

@test "a mistyped --name or --only is named" {
    two_commits 60 | as_sql | sqlite3 rows.db
    run -2 bfw compare rows.db --only test=tg12
    contains "$output" 'did you mean "tg128"'
    bfw import rows.db --name nightly
    run -2 bfw compare --name nighty
    contains "$output" 'did you mean "nightly"'
}

@test "a file that has grown does not pass against its earlier copy" {
    row aaaa111 50 >before.jsonl
    { cat before.jsonl && row bbbb222 25; } >after.jsonl
    run -4 bfw compare before.jsonl after.jsonl --by file --gate 10
    contains "$output" "also holds the baseline's own rows"
    run -3 bfw compare before.jsonl after.jsonl "${AB[@]}" --gate 10
    contains "$output" "(speedup 0.50"
}

@test "a file that was rewritten between two imports is compared as it stood last" {
    row aaaa111 100 >before.jsonl
    row aaaa111 101 >after.jsonl
    bfw import before.jsonl after.jsonl
    row aaaa111 97 >after.jsonl
    bfw import after.jsonl
    compare --by file
    speedups_are '[97]'
    contains "$output" "1 older are left out"
    row aaaa111 99 >>after.jsonl
    bfw import after.jsonl
    compare --by file
    speedups_are '[98]'
}
