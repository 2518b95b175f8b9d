#!/usr/bin/env bats
# llama-bench's files after a crash, a chatty backend, Windows or a spreadsheet.
load common
load llama-rows

three_rows() {
    row aaaa111 1358.581234 '{"n_gen": 1}'
    row aaaa111 20.5 '{"n_gen": 2}'
    row aaaa111 30.5 '{"n_gen": 3}'
}

# loses_line FILE LINE: of three_rows, the middle one is named by this line and alone is lost.
loses_line() {
    read_rows "$1"
    speeds_are '[30.5, 1358.581234]'
    contains "$stderr" "$1:$2: "
}

@test "stray lines are skipped, and said to be" {
    local file
    for file in before.json inside.json banner.sql; do
        read_rows "$SAMPLES/faults/$file"
        speeds_are '[50, 1000]'
        contains "$stderr" "other text"
    done
}

@test "JSON that breaks off keeps its whole rows and is called partial" {
    read_rows "$SAMPLES/faults/no-bracket.json"
    speeds_are '[50, 1000]'
    contains "$stderr" partial
    read_rows "$SAMPLES/faults/mid-row.json"
    speeds_are '[1000]'
    contains "$stderr" "mid-row.json:3: the row is cut off"
    contains "$stderr" partial
}

@test "a row cut anywhere costs that row only" {
    three_rows >rows.jsonl
    as_csv <rows.jsonl >rows.csv
    as_sql <rows.jsonl >rows.sql
    local length
    for length in 8 17 60 -21 -2; do
        { sed -n 1p rows.jsonl && sed -n 2p rows.jsonl | head -c "$length" && echo && sed -n 3p rows.jsonl; } >cut.jsonl
        loses_line cut.jsonl 2
        # The next run's output may follow on the same line.
        sed '2{N;s/\n//}' cut.jsonl >appended.jsonl
        loses_line appended.jsonl 2
    done
    sed '3s/.\{11\}$//' rows.csv >cut.csv
    loses_line cut.csv 3
    sed '3s/.\{14\}$//' rows.sql >cut.sql
    loses_line cut.sql 3
}

@test "a speed of inf or 0 costs that row only" {
    three_rows | sed 's/20.5/inf/' >inf.jsonl
    loses_line inf.jsonl 2
    contains "$stderr" "avg_ts holds inf"
    three_rows | as_csv | sed 's/20.5/inf/' >inf.csv
    loses_line inf.csv 3
    three_rows | as_sql | sed 's/20.5/0.000000/' >zero.sql
    loses_line zero.sql 3
    sqlite3 zero.sqlite <zero.sql
    read_rows zero.sqlite
    speeds_are '[30.5, 1358.581234]'
    contains "$stderr" "table llama_bench, row 2: "
}

@test "shifted rows are refused" {
    run -2 bfw report -i "$SAMPLES/faults/shifted.csv"
    contains "$output" "shifted.csv:2: 6 fields under 5 headers"
    three_rows | as_csv | sed '3s/"CUDA",//;3s/$/,"1"/' >shifted.csv
    loses_line shifted.csv 3
}

@test "a Markdown row that is cut off or not finite is named" {
    sed '4s/[0-9.]* ± [0-9.]*/inf ± -nan/;5s/.\{12\}$//' "$SAMPLES/builds/b5649.md" >bad.md
    read_rows bad.md
    speeds_are '[164.68, 282.5, 431.09, 646.69]'
    contains "$stderr" "bad.md:4: "
    contains "$stderr" "bad.md:5: "
}

@test "a Markdown speed that was edited by hand is read rightly or not at all" {
    {
        echo '| model | test | t/s |'
        printf '| m | pp%s | %s |\n' 1 '1,234 ± 12' 2 '120.5 -> 150.2' 3 '150.2 → 120.5' 4 1e3 \
            5 "1'234.50" 6 '10.50 +/- 0.20' 7 '11.50 Â± 0.20' 8 '12.50 ?? 0.20' 9 '13,50±0,20'
    } >edited.md
    read_rows edited.md
    speeds_are '[10.5, 11.5, 12.5, 13.5]'
    for line in 2 3 4 5 6; do contains "$stderr" "edited.md:$line: t/s is"; done
}

@test "two tables that name no build are not pooled in silence" {
    printf '%s\n| model | test | t/s |\n| m | pp1 | %s ± 1.00 |\n\n' Before 100.00 After 200.00 >both.md
    read_rows both.md
    speeds_are '[100, 200]'
    contains "$stderr" "both.md:7: line 3 has the same test"
}

@test "a header without rows is no measurement" {
    run -2 bfw import "$SAMPLES/faults/header-only.md"
    contains "$output" "no measurements"
}

@test "decimal commas are read as such" {
    read_rows "$SAMPLES/faults/decimal-comma.jsonl"
    holds "$output" '.[0] | .avg_ts == 50.39 and .samples_ts == [50.14, 50.64]'
    read_rows "$SAMPLES/faults/decimal-comma.md"
    holds "$output" '.[0] | .avg_ts == 50.39 and .stddev_ts == 0.25 and .model_n_params == 1e9'
}

@test "CRLF, UTF-16, titles, blank lines and standard input change nothing" {
    local format clean
    for format in json csv sql md; do
        read_rows "$SAMPLES/builds/b9222.$format"
        clean=$output
        { printf 'Results, second try\n\n' && sed G "$SAMPLES/builds/b9222.$format"; } |
            sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16 >saved.txt
        read_rows - <saved.txt
        [[ $output == "$clean" ]]
    done
}

@test "runs appended to one CSV may have different columns" {
    cat "$SAMPLES/builds/b5649.csv" "$SAMPLES/builds/2026-08.csv" >all.csv
    read_rows all.csv
    holds "$output" '(group_by(.load_mode) | map(length)) == [6, 4]'
    lacks "$stderr" "all.csv:"
}

@test "a spreadsheet's separators, numbers and dates give the same rows" {
    three_rows | as_csv >clean.csv
    read_rows clean.csv
    local clean=$output
    tr -d '"' <clean.csv | sed 's/,/;/g;s/\([0-9]\)\.\([0-9]\)/\1,\2/g;s/;0,00;/;0;/;s/$/;;/
        s/1358,/1.358,/;s/17659361280/17.659.361.280/;s/2026-01-01T\(.*\)Z/01.01.2026 \1/' >german.csv
    echo ';;;;' >>german.csv
    tr -d '"' <clean.csv | tr , '\t' | sed 's/1358\./1,358./;s/\t99\t0\t/\t99\tFALSE\t/' >tabs.csv
    local file
    for file in german.csv tabs.csv; do
        read_rows "$file"
        [[ $output == "$clean" ]]
        lacks "$stderr" "$file:"
    done
}

@test "a column of remarks may be empty at the end of a row with tabs" {
    three_rows | as_csv | tr , '\t' | sed '1s/$/\tremarks/;2s/$/\tchecked/;3,$s/$/\t/' >tabs.csv
    read_rows tabs.csv
    holds "$output" 'sort_by(.n_gen) | map([.avg_ts, .remarks]) == [[1358.581234, "checked"], [20.5, ""], [30.5, ""]]'
}

@test "what a spreadsheet lost is named" {
    three_rows | as_csv | sed 's/17659361280/1.76594E+10/;s|2026-01-01T00:00:00Z|1/2/2026 0:00|
        s/aaaa111/1.23E+59/' >lossy.csv
    read_rows lossy.csv
    speeds_are '[20.5, 30.5, 1358.581234]'
    contains "$stderr" 'model_size is "1.76594E+10", as a spreadsheet'
    contains "$stderr" 'test_time is "1/2/2026 0:00", as a spreadsheet'
    contains "$stderr" 'build_commit is "1.23E+59", as a spreadsheet'
}

@test "a speed that a spreadsheet made ambiguous is refused, not guessed" {
    local mangled
    for mangled in 20,500 20.500.000 20500000; do
        three_rows | jq -c '.avg_ns = (1e9 * .n_gen / .avg_ts | round)' | as_csv |
            sed "s/\"20.5\"/\"$mangled\"/" >mangled.csv
        loses_line mangled.csv 3
        contains "$stderr" spreadsheet
    done
}

@test "a row of totals is no measurement, and a Mac's line ends will do" {
    { three_rows | as_csv && echo 'Total,3,,,,,,3,24,297,0,,0,6,0,,1409.58,0.375'; } | tr '\n' '\r' >mac.csv
    read_rows mac.csv
    speeds_are '[20.5, 30.5, 1358.581234]'
    contains "$stderr" "mac.csv:5: it names no model"
}

@test "a table copied from a web page or a terminal is read" {
    read_rows "$SAMPLES/builds/b5649.md"
    local clean=$output
    sed 's/ /\xc2\xa0/g;s/^/\x1b[32m/;s/$/\x1b[0m/' "$SAMPLES/builds/b5649.md" >pasted.md
    read_rows pasted.md
    [[ $output == "$clean" ]]
}

@test "a time with a zone is the same instant" {
    row aaaa111 50 '{"test_time": "2026-01-01 05:00:00+05:30"}' >row.jsonl
    read_report row.jsonl
    holds "$output" '.cases[0].measured == "2025-12-31T23:30:00Z"'
}

@test "a damaged database is an error, not an empty result" {
    sqlite3 whole.sqlite <"$SAMPLES/builds/b9222.sql"
    head -c 5000 whole.sqlite >cut.sqlite
    run -2 bfw report -i cut.sqlite
    contains "$output" "cut.sqlite"
    contains "$output" malformed
}

@test "a speed that a spreadsheet rounded and grouped is not read as a thousandth of it" {
    local head='model_filename n_prompt n_gen avg_ns avg_ts'
    printf '%s\n' "$head" 'm 512 0 377025037 1,358' 'm 0 1 736377025 1,358' | tr ' ' '\t' >tabs.csv
    printf '%s\n' "$head" 'm 512 0 377025037 1.358' 'm 0 1 736377025 1,358' | tr ' ' ';' >german.csv
    printf '%s\n' "${head/avg_ns /}" 'm 512 0 1,358' 'm 0 1 1.358' | tr ' ' '\t' >timeless.csv
    for file in tabs.csv german.csv timeless.csv; do
        read_rows "$file"
        holds "$output" 'map([.n_gen, .avg_ts]) == [[1, 1.358]]'
        contains "$stderr" "$file:2: avg_ts is"
    done
}
