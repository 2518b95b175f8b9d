#!/usr/bin/env bats
# `bfw compare` and `bfw report` on results that others measured: sides, gaps and doubts.
load common
load llama-rows

AB=(-b aaaa111 -c bbbb222)

# sweep PREFILL DECODE: a table of llama-sweep-bench.
sweep() { printf '%s\n' '| PP | TG | N_KV | S_PP t/s | S_TG t/s |' "| 512 | 128 | 0 | $1 | $2 |" ''; }

@test "the columns of a before-and-after table are the sides" {
    compare "$SAMPLES/classic/main.show-backends.txt"
    speedups_are '[100, 108, 110]'
    contains "$stderr" "3c585b3 against the baseline 23b5058"
}

@test "two tables of one post are the sides, and a sweep is compared on both of its speeds" {
    { echo 'Before:' && sweep 100.00 50.00 && echo 'After:' && sweep 300.00 50.50; } >post.md
    compare post.md
    holds "$output" '[.comparisons[] | [.baseline, .variant, .metric, (.speedup * 100 | round)]] | sort ==
        [["Before", "After", "prefill_tok_s", 300], ["Before", "After", "tok_s", 101]]'
    run -0 bfw compare post.md
    grep -E 'prefill_tok_s.* 100\.00 \| +300\.00 \| +3\.00' <<<"$output"
}

@test "the changed side is never the baseline, wherever it stands" {
    printf '%s\n' '| test | After (t/s) | Before (t/s) |' '| tg128 | 25.00 ± 0.1 | 50.00 ± 0.1 |' >columns.md
    printf '%s\n' 'With this PR:' '| test | t/s |' '| tg128 | 25.00 ± 0.1 |' '' \
        'Master:' '| test | t/s |' '| tg128 | 50.00 ± 0.1 |' >tables.md
    printf '%s\n' '| test | t/s (optimized) | t/s (baseline) |' '| tg128 | 25.00 ± 0.1 | 50.00 ± 0.1 |' >baseline.md
    printf '%s\n' '| test | fix | original |' '| tg128 | 25.00 ± 0.1 | 50.00 ± 0.1 |' >original.md
    for post in columns.md tables.md baseline.md original.md; do
        compare "$post"
        speedups_are '[50]'
        run -3 bfw compare "$post" --gate 2
    done
}

@test "captions say which of two commits is the change, wherever it stands" {
    # table TEST SPEED COMMIT
    table() { printf '%s\n' '| test | t/s |' "| $1 | $2 ± 0.1 |" '' "build: $3 (5000)" ''; }
    new() { echo "$1:" && table tg128 25.00 bbbb222 && table tg64 25.00 bbbb222; }
    old() { echo "$1:" && table tg128 50.00 aaaa111 && table tg64 50.00 aaaa111; }
    { new After && old Before; } >after.md
    { new 'This PR' && old master; } >pr.md
    { old Before && new After; } >before.md
    for post in after.md pr.md before.md; do
        compare "$post"
        speedups_are '[50, 50]'
        contains "$stderr" 'bbbb222 against the baseline aaaa111'
        run -3 bfw compare "$post" --gate 2
    done
}

@test "a side that is named by the change that it lacks is the baseline" {
    local header='| test | t/s |' old='| tg128 | 50.00 ± 0.1 |' new='| tg128 | 25.00 ± 0.1 |'
    for name in 'without PR' 'w/o this PR' pre-PR 'no patch' 'PR reverted'; do
        printf '%s\n' "| test | t/s $name | t/s 1234abc |" "$old 25.00 ± 0.1 |" >first.md
        printf '%s\n' "| test | t/s with PR | t/s $name |" "$new 50.00 ± 0.1 |" >second.md
        printf '%s\n' 'With PR:' "$header" "$new" '' "$name:" "$header" "$old" >tables.md
        printf '%s\n' "$header" "$new (with PR)" "$old ($name)" >remarks.md
        for post in first.md second.md tables.md remarks.md; do
            compare "$post"
            speedups_are '[50]'
            run -3 bfw compare "$post" --gate 2
        done
    done
}

@test "rows that a diff, a remark or a subheading tells apart are two sides, and are not pooled" {
    local header='| test | t/s |' old='| tg128 | 50.00 ± 0.1 |' new='| tg128 | 51.50 ± 0.1 |'
    printf '%s\n' " $header" ' | --- | --- |' "-$old" "+$new" >diff.md
    printf '%s\n' "$header" "$new <- this PR" "$old (master)" >remarks.md
    printf '%s\n' "$header" '| **Before** | |' "$old" '| After: | |' "$new" >subheadings.md
    for post in diff.md remarks.md subheadings.md; do
        compare "$post"
        speedups_are '[103]'
    done
}

@test "the speeds of reading and of writing are no sides" {
    printf '%s\n' '| GPU | PP t/s | decode tok/s |' '| a | 500.10 | 20.20 |' >post.md
    run -2 bfw compare post.md
    sed -i 's|PP t/s|Input tok/s|; s/decode/Output/' post.md
    run -2 bfw compare post.md
    printf '%s\n' '| GPU | PP t/s (main) | TG t/s (main) | PP t/s (PR) | TG t/s (PR) |' \
        '| a | 500.00 | 20.00 | 1000.00 | 22.00 |' >post.md
    compare post.md
    speedups_are '[110, 200]'
}

@test "a column that only one commit has is named, whatever its default" {
    { row aaaa111 50 '{"flash_attn": null}' && row bbbb222 60 '{"flash_attn": -1}'; } >rows.jsonl
    compare rows.jsonl "${AB[@]}"
    speedups_are '[120]'
    holds "$output" 'any(.notes[]; contains("only bbbb222 has flash_attn (-1, where the default is 0)"))'
    run -0 --separate-stderr bfw compare rows.jsonl "${AB[@]}" --classic
    contains "$stderr" "only bbbb222 has flash_attn"
    run -4 bfw compare rows.jsonl "${AB[@]}" --gate 2
    run -0 bfw compare rows.jsonl "${AB[@]}" --gate 2 --ignore flash_attn
}

@test "a row that omits a default is a run of the same case as one that shows it" {
    { row aaaa111 50 '{"flash_attn": null}' && row aaaa111 50.1; } >rows.jsonl
    read_report rows.jsonl
    holds "$output" '[.cases[] | [.series[].metrics.tok_s.values, .warnings]] == [[[50, 50.1], []]]'
}

@test "rows that disagree far beyond their deviations are pooled with a warning" {
    { row aaaa111 50 && row aaaa111 30 && row bbbb222 90; } >rows.jsonl
    read_report rows.jsonl
    holds "$output" '[.cases[].warnings[]] | length == 1 and (.[0] | test("tg128.* 30.00 to 50.00"))'
    compare rows.jsonl "${AB[@]}"
    holds "$output" 'any(.notes[]; test("30.00 to 50.00"))'
}

@test "an unreadable input is named and the rest are reported" {
    row aaaa111 50 >good.jsonl
    echo 'terminate called' >died.log
    run -1 --separate-stderr bfw report died.log good.jsonl -r json
    holds "$output" '[.cases[].series[].metrics.tok_s.median] == [50] and any(.notes[]; contains("died.log"))'
    contains "$stderr" "died.log holds no results"
    
    run -2 bfw report died.log missing.log
}

@test "no gate passes while an input is unreadable" {
    row aaaa111 50 >before.jsonl
    row bbbb222 90 >after.jsonl
    echo '{"build_commit": "bbbb222", "avg_ts": ' >cut.jsonl
    run -1 --separate-stderr bfw compare before.jsonl cut.jsonl after.jsonl "${AB[@]}" -r json
    speedups_are '[180]'
    run -4 bfw compare before.jsonl cut.jsonl after.jsonl "${AB[@]}" --gate 2
    contains "$output" cut.jsonl
}

@test "sides that are in another unit than a speed's are not taken for speeds" {
    sides() { printf '%s\n' "| test | $1 | $2 |" '| tg128 | 50.00 ± 0.1 | 100.00 ± 0.1 |' >post.md; }
    for unit in µs ns s msec ms/op MiB W PPL KLD VRAM; do
        sides "master $unit" "PR $unit"
        run -2 bfw compare post.md --gate 3%
        contains "$output" 'no column is in t/s'
    done
    sides master_ms PR_ms
    run -2 bfw compare post.md --gate 3%
    for side in 'Q4_K_S' '4060 8 GB' '250 W' "Ann's" 'w/ FA' 'shared memory'; do
        sides "master $side" "PR $side"
        compare post.md
        speedups_are '[200]'
    done
}
