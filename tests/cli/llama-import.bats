#!/usr/bin/env bats
# What llama.cpp's tools, and the scripts around them, leave behind.
load common
load llama-rows

@test "JSON and JSONL come back as they were printed" {
    local file
    for file in b5649.jsonl b9222.jsonl b9222.json 2026-08.jsonl; do
        read_rows "$SAMPLES/builds/$file"
        holds "$output" "sort == $(jq -s 'flatten(1) | sort' "$SAMPLES/builds/$file")"
    done
}

@test "CSV and SQL of each generation get the types of its JSON" {
    local file types='map(del(.samples_ns, .samples_ts) | map_values(type)) | unique'
    for file in b5649.csv b5649.sql b9222.csv b9222.sql 2026-08.csv; do
        read_rows "$SAMPLES/builds/$file"
        holds "$output" "($types) == $(jq -s "$types" "$SAMPLES/builds/${file%.*}.jsonl")"
    done
    speeds_are '[2228.18426, 2235.842667, 6148.245383, 7422.818527]'
}

@test "tests are labelled alike in every format" {
    local format
    for format in json jsonl csv sql md; do
        read_report "$SAMPLES/builds/b9222.$format"
        holds "$output" '(.cases | length) == 1 and ([.cases[].series[].labels.test] | sort) ==
            ["pp16", "pp16+tg8", "pp16+tg8@d32", "pp16@d32", "tg8", "tg8@d32"]'
    done
}

@test "the same rows as JSON, CSV, SQL, SQLite and a dump are imported once" {
    jq -c '. + {new_switch: true, new_ratio: 0.5, new_word: "x"}' \
        "$SAMPLES/builds/b5649.jsonl" >rows.jsonl
    as_csv <rows.jsonl >rows.csv
    as_sql <rows.jsonl >rows.sql
    sqlite3 rows.db <rows.sql
    sqlite3 rows.db .dump >dump.sql
    local file
    for file in rows.jsonl rows.csv rows.sql rows.db dump.sql; do
        bfw import "$file"
    done
    read_rows bfw.sqlite
    holds "$output" 'length == 6'
    read_rows dump.sql
    speeds_are "$(jq -s 'map(.avg_ts) | sort' rows.jsonl)"
}

@test "samples give the spread, and five repetitions are assumed without them" {
    read_report "$SAMPLES/faults/quotes.json"
    holds "$output" '.cases[0].series[0].metrics.tok_s.within | .n == 3 and .samples == [49, 50, 51]'
    row aaaa111 50 | as_csv >row.csv
    read_report row.csv
    holds "$output" '.cases[0].series[0].metrics.tok_s.within | .n == 5 and .stddev == 0.125'
}

@test "a cold first repetition is flagged and kept" {
    read_report "$SAMPLES/faults/cold.json"
    contains "$output$stderr" "sample 1 is unsettled"
    holds "$output" '.cases[0].series[0].metrics.tok_s | .within.median == 10000 and .within.n == 5'
    read_report "$SAMPLES/faults/quotes.json"
    lacks "$output$stderr" unsettled
}

@test "both table names are read, in one database too" {
    sqlite3 both.sqlite <"$SAMPLES/builds/b5649.sql"
    sqlite3 both.sqlite <"$SAMPLES/builds/b9222.sql"
    read_rows both.sqlite
    holds "$output" '(group_by(.build_commit) | map(length)) == [6, 6]'
}

@test "reading changes no database and leaves nothing beside it" {
    mkdir 'odd? #%41'
    local database='odd? #%41/rows.sqlite' before
    { echo 'PRAGMA journal_mode = WAL;' && cat "$SAMPLES/builds/b9222.sql"; } | sqlite3 "$database"
    before=$(sha256sum odd*/*)
    read_rows "$database"
    holds "$output" 'length == 6'
    [[ $(sha256sum odd*/*) == "$before" ]]
}

@test "imported SQL is data" {
    {
        echo "ATTACH DATABASE 'attached.db' AS other; CREATE TABLE other.t (a);"
        echo "VACUUM INTO 'copy.db';"
        echo ".shell touch ran"
        cat "$SAMPLES/builds/b9222.sql"
        echo "DELETE FROM llama_bench;"
        echo "-- $(row aaaa111 50 | as_sql | tail -n 1)"
    } >rows.sql
    read_rows rows.sql
    holds "$output" 'length == 6'
    [[ $(ls) == rows.sql ]]
}

@test "SQL may have many rows to a statement and many statements to a line" {
    cat >rows.sql <<'SQL'
create table "test" (model_type varchar(20), n_gen integer, avg_ts real, unique (n_gen, avg_ts));
insert into "test" values ('it''s, (a)', 8, 1.5),
  (NULL, 8, 2.5),
  ('c', 8, 3.5); INSERT OR IGNORE INTO test (avg_ts, n_gen) VALUES (4.5, 8), (5.5e0, 8);
INSERT INTO other (a) VALUES (1);
SQL
    read_rows rows.sql
    speeds_are '[1.5, 2.5, 3.5, 4.5, 5.5]'
    holds "$output" "any(.model_type == \"it's, (a)\")"
}

@test "a quoted value in SQL keeps its lines as they are" {
    local name=$'one\n\ntwo  \n \nthree;\n(four),\n-- it\'s\nfive'
    {
        row aaaa111 50 "$(jq -n --arg name "${name//\'/\'\'}" '{model_type: $name}')"
        row aaaa111 60
    } | as_sql >rows.sql
    read_rows rows.sql
    speeds_are '[50, 60]'
    name=$name holds "$output" '.[] | select(.avg_ts == 50) | .model_type == env.name'
    lacks "$stderr" "rows.sql:"
}

@test "names keep their quotes, commas and bars" {
    local format
    for format in csv sql; do
        read_rows "$SAMPLES/builds/odd-name.$format"
        [[ $(jq -r '.[0].model_filename' <<<"$output") == "models/it's \"q\" b\\s|é.gguf" ]]
    done
    read_rows "$SAMPLES/faults/quotes.json"
    holds "$output" ". == $(cat "$SAMPLES/faults/quotes.json")"
    read_rows "$SAMPLES/faults/unescaped.sql"
    speeds_are '[50, 60]'
}

@test "a forum post gives each table its own columns, build and GPU" {
    read_rows "$SAMPLES/forum.md"
    speeds_are '[12.75, 60.5, 99, 1800.25]'
    holds "$output" 'sort_by(.avg_ts) | map([.build_commit, .gpu_info, .n_prompt, .n_gen, .n_depth]) == [
        ["2222bbbb", "Radeon RX 7600 (RADV NAVI33)", 0, 128, 4096],
        ["1111aaaa", "NVIDIA GeForce RTX 3060", 0, 128, 0],
        [null, null, 16, 8, 0],
        ["1111aaaa", "NVIDIA GeForce RTX 3060", 512, 0, 0]]'
    holds "$output" 'min_by(.avg_ts) | .tensor_buft_overrides == "ffn_(up|down)=CPU" and
        .flash_attn == true and .stddev_ts == 0.05 and .model_n_params == 30530000000'
    lacks "$stderr" "left out"
}

@test "a table that hides flash attention has the default of its build" {
    read_report "$SAMPLES/builds/2026-08.md"
    holds "$output" '.cases[0].params.flash_attn == -1'
    read_report "$SAMPLES/builds/b5649.md"
    holds "$output" '(.cases[0].params.flash_attn // 0) == 0'
}

@test "results printed in two formats at once count once" {
    cat "$SAMPLES/builds/b9222.md" "$SAMPLES/builds/b9222.jsonl" >both.txt
    read_rows both.txt
    holds "$output" 'length == 6 and all(has("samples_ts"))'
}

@test "results are found after a long log" {
    { seq -f 'load_tensors: layer %g assigned to device CPU' 5000 && row aaaa111 50; } >long.log
    read_rows long.log
    speeds_are '[50]'
}

@test "test-backend-ops is read from its console, its SQL and a database" {
    local first='.cases[].series[] | select(.labels.params | startswith("type_a=f16,"))' file
    read_report "$SAMPLES/builds/ops.txt"
    holds "$output" "$first"' | .labels.op == "MUL_MAT" and .labels.backend == "CPU" and
        .metrics.flops.median == 6.82e9 and (.metrics.runs_s.median * 100 | round) == 5808'
    sqlite3 ops.sqlite <"$SAMPLES/builds/ops.sql"
    for file in "$SAMPLES/builds/ops.sql" ops.sqlite; do
        read_report "$file"
        holds "$output" "$first"' | (.metrics.flops.median | round) == 7058786666'
        holds "$output" '.cases[0].runner == "test-backend-ops" and ([.cases[].series[]] | length) == 2'
    done
}

@test "operations may give bandwidth, be unsupported or be cut off" {
    cat >ops.txt <<'TEXT'
Backend 1/2: CUDA0
  ADD(type=f32,ne=[4096,1,1,1]):      8190 runs -     2.50 us/run -       48 kB/run -   18.31 GB/s
  ADD(type=q4_0,ne=[4096,1,1,1]): not supported
  CPY(type=f32):      8190 runs -     2.50 us/run -       48 kB/run -   18.
TEXT
    read_report ops.txt
    holds "$output" '[.cases[].series[] | [.labels.backend, .metrics.gb_s.median, .metrics.runs_s.median]]
        == [["CUDA0", 18.31, 400000]]'
    contains "$stderr" "ops.txt:4: "
}

@test "the CSV of test-backend-ops is refused with the remedy" {
    run -2 bfw report -i "$SAMPLES/builds/ops.csv"
    contains "$output" "no timings"
    contains "$output" "--output sql"
}

@test "a context-depth cache keeps its entries apart" {
    { row aaaa111 50 && row aaaa111 40; } | jq -s --indent 2 '[to_entries[] | {
        hf_model: "owner/tiny:Q4", notes: "a {brace}", context_size: (4096 * (.key + 1)),
        base_params: "-fa on", params: {fit: [["-fa", "on"]], bench: []}, perf: [.value]}]
        + [{hf_model: "owner/empty", params: {}, perf: []}]' >cache.json
    read_report cache.json
    holds "$output" '[.cases[] | [.params.hf_model, .params.context_size, .series[0].metrics.tok_s.median]]
        | sort == [["owner/tiny:Q4", 4096, 50], ["owner/tiny:Q4", 8192, 40]]'
    lacks "$stderr" "cache.json:"
}

@test "a sweep's results are read, bare or beside the machine's description" {
    jq -s --indent 4 . "$SAMPLES/builds/b5649.jsonl" >bare.json
    jq '{cpuinfo: "Architecture: x86_64\n", mulmat_perf: "", results: .}' bare.json >wrapped.json
    local file
    for file in bare.json wrapped.json; do
        read_rows "$file"
        holds "$output" "sort == $(jq sort bare.json)"
        lacks "$stderr" "other text"
    done
}

@test "a scenario log gives what ran, and why the rest did not" {
    read_report "$SAMPLES/scenarios.log"
    holds "$output" '[.cases[] | [.params.scenario, .params.model_filename, .params.context_size, .status]]
        | sort == [["GPU only", "large-00001-of-00002.gguf", 1024, "skipped"],
                   ["GPU only", "small-Q4_0.gguf", 1024, "ok"],
                   ["GPU only", "small-Q4_0.gguf", 131072, "failed"],
                   ["full CPU", "small-Q4_0.gguf", 32768, "timeout"]]'
    holds "$output" '[.cases[].series[].metrics.tok_s.median] | sort == [120.25, 4000.5]'
    holds "$output" '.cases[] | select(.status == "failed") | .reason | test("create context")'
}

@test "an entry of a scenario log never takes the time of the one before" {
    awk '/^--- Benchmark Started/ && seen++ { $0 = "--- Benchmark Started later ---" } 1' \
        "$SAMPLES/scenarios.log" >undated.log
    read_report "$SAMPLES/scenarios.log"
    local first
    first=$(jq '[.cases[].measured] | min' <<<"$output")
    read_report undated.log
    holds "$output" "[.cases[] | select(.measured == $first) | .status] == [\"ok\"]"
}

@test "a comparison of JSON says that its samples count" {
    { row aaaa111 50 '{"samples_ts": [49, 51]}' && row bbbb222 60 '{"samples_ts": [59, 61]}'; } >rows.jsonl
    compare -i rows.jsonl -b aaaa111 -c bbbb222
    holds "$output" '[.cases[].series[0].metrics.tok_s.within.n] == [2, 2]'
    holds "$output" 'any(.notes[]; contains("-o jsonl need no such guess"))'
}

@test "bfw's own SQL and JSON rows are read back without a complaint" {
    local reporter
    for reporter in sql json; do
        bfw report -i "$SAMPLES/builds/b9222.csv" -r "$reporter,layout=rows" >again.txt
        bfw import "$SAMPLES/builds/b9222.csv"
        run -0 bfw import again.txt
        lacks "$output" "left out"
        lacks "$output" "other text"
    done
    read_rows bfw.sqlite
    holds "$output" 'length == 6'
}
