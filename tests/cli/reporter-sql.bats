#!/usr/bin/env bats
load common
load reporters

NAME=$'pat\'s "best"\\\'); DROP TABLE bfw_cases; --\n\\q 通义'

teardown() {
    [[ -n ${POSTGRES:-} ]] || return 0
    as_owner "$POSTGRES/pg_ctl" -D "$PGHOST/data" -m immediate stop >/dev/null || true
    rm -rf "$PGHOST"
}

as_owner() {
    if ((EUID == 0)); then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

# It listens on a socket in a directory of its own, which is short enough for one.
start_postgres() {
    local found=(/usr/lib/postgresql/*/bin/initdb)
    [[ -x ${found[0]} ]] || missing postgresql
    PGHOST=$(mktemp -d /tmp/bfw-postgres.XXXXXX)
    POSTGRES=${found[0]%/*}
    export PGHOST PGPORT=5432 PGUSER=bfw PGDATABASE=postgres PGCLIENTENCODING=UTF8
    ((EUID != 0)) || chown nobody "$PGHOST"
    as_owner "$POSTGRES/initdb" -N -A trust -U bfw -E UTF8 --no-locale "$PGHOST/data" >/dev/null
    as_owner "$POSTGRES/pg_ctl" -w -D "$PGHOST/data" -l "$PGHOST/log" \
        -o "-F -k $PGHOST -c listen_addresses=" start >/dev/null 3>&-
}

in_postgres() { "$POSTGRES/psql" -XqAt -v ON_ERROR_STOP=1; }
in_sqlite() { sqlite3 -bail out.sqlite; }

# gives DATABASE QUERY ANSWER
gives() { diff <("$1" <<<"$2;") <(echo "$3"); }

# add_rows INPUT [OPTIONS]
add_rows() { bfw report -i "$1" -r "sql,layout=rows,path=out.sqlite${2:+,$2}"; }

# Both layouts load, twice, and give back what was put in.
loads_into() {
    measure plain "$NAME"
    jq '.[0] += {model_size: 70000000000, flash_attn: true, use_mmap: false, avg_ts: 1234.567891}
        | . + .' "$QUOTES" >rows.json
    bfw report -r sql >both.sql
    bfw report -i rows.json -r sql,layout=rows >>both.sql
    "$1" <both.sql
    "$1" <both.sql
    gives "$1" "SELECT variant FROM bfw_cases WHERE baseline = 0" "$NAME"
    gives "$1" "SELECT count(*) FROM bfw_runs" 6
    gives "$1" "SELECT count(*), max(value) FROM bfw_values WHERE metric = 'tok_s'" "6|1234.5"
    gives "$1" "SELECT n, median, unit FROM bfw_metrics JOIN bfw_axes USING (case_id)
        WHERE value = 'plain' AND metric = 'tok_s'" "3|1234.5|tok/s"
    gives "$1" "SELECT c.variant, paired FROM bfw_comparisons JOIN bfw_cases c
        ON c.case_id = baseline_case_id WHERE speedup = 1" "plain|1"
    gives "$1" "SELECT count(*) FROM llama_bench" 2
    gives "$1" "SELECT DISTINCT model_size, flash_attn, use_mmap, avg_ts FROM llama_bench" \
        "70000000000|1|0|1234.567891"
    gives "$1" "SELECT DISTINCT model_filename, tensor_buft_overrides FROM llama_bench" \
        "$(jq -r '.[0] | .model_filename + "|" + .tensor_buft_overrides' rows.json)"
}

@test "the text loads into SQLite" {
    loads_into in_sqlite
}

@test "the text loads into PostgreSQL" {
    start_postgres
    loads_into in_postgres
}

@test "a database follows more rounds, and keeps old results beside fresh ones" {
    measure a b
    local query="SELECT count(*), sum(n) FROM bfw_metrics WHERE metric = 'tok_s'"
    bfw -q -c names.cfg -r sql,path=out.sqlite
    bfw -q -c names.cfg -r sql,path=out.sqlite
    gives in_sqlite "$query" "2|6"
    bfw -q -c names.cfg -r sql,path=out.sqlite --set measure.rounds=4
    gives in_sqlite "$query" "2|8"
    bfw -q -c names.cfg -r sql,path=out.sqlite --fresh
    gives in_sqlite "$query" "4|14"
}

@test "an imported file is added to a report database once" {
    bfw report -i "$BUILDS/b9222.json" -r sql,path=out.sqlite
    bfw report -i "$BUILDS/b9222.json" -r sql,path=out.sqlite
    gives in_sqlite "SELECT count(*) FROM bfw_values WHERE metric = 'tok_s'" "$(jq length "$BUILDS/b9222.json")"
}

@test "rows join a table of another generation, which llama-bench can still add to" {
    local old new
    old=$(grep -c INSERT "$BUILDS/b5649.sql")
    new=$(($(jq length "$BUILDS/b9222.json") + $(grep -c INSERT "$SAMPLES/2026-08.sql")))
    in_sqlite <"$BUILDS/b5649.sql"
    for input in "$BUILDS/b9222.json" "$SAMPLES/2026-08.sql" "$BUILDS/b5649.sql"; do
        add_rows "$input" table=test
        add_rows "$input" table=test
    done
    gives in_sqlite "SELECT count(*), count(defrag_thold), count(n_cpu_moe) FROM test" "$((old + new))|$old|$new"
    gives in_sqlite "SELECT name FROM sqlite_master" test
    gives in_sqlite "SELECT count(*) FROM pragma_table_info('test') WHERE name LIKE 'samples%'" 0
    in_sqlite <"$BUILDS/b5649.sql"
}

@test "equal rows are counted, and keep their order" {
    jq '. + . + [.[0] | .avg_ts = 1 | .test_time = "2026-01-02T00:00:00Z"]' "$QUOTES" >three.json
    add_rows "$QUOTES"
    add_rows three.json
    add_rows three.json
    add_rows "$QUOTES"
    gives in_sqlite "SELECT group_concat(avg_ts) FROM llama_bench" "50.0,50.0,1.0"
}

@test "bfw reads its own rows back" {
    bfw report -i "$QUOTES" -r sql,layout=rows,path=out.sql -r sql,layout=rows,path=out.sqlite
    for input in out.sql out.sqlite; do
        run -0 --separate-stderr bfw -q report -i "$input" -r json,layout=rows
        diff <(jq -S . <<<"$output") <(jq -S 'del(.[] | .samples_ns, .samples_ts)' "$QUOTES")
        # shellcheck disable=SC2154 # run sets it
        lacks "$stderr" "$input:"
    done
}

@test "a database that rejects a row stays as it was" {
    in_sqlite <<<"CREATE TABLE llama_bench (operator TEXT NOT NULL);"
    cp out.sqlite before
    run -1 add_rows "$QUOTES"
    contains "$output" "NOT NULL constraint failed"
    cmp out.sqlite before
    [[ $(ls -A) == $'before\nout.sqlite' ]]
}

@test "a file that writing would harm is refused" {
    echo notes >out.sqlite
    run -2 add_rows "$QUOTES"
    contains "$output" "out.sqlite is not an SQLite database"
    [[ $(cat out.sqlite) == notes ]]

    sqlite3 results.data "CREATE TABLE t (x)"
    run -2 bfw report -i "$QUOTES" -r sql,path=results.data
    contains "$output" "results.data is a database"

    rm out.sqlite
    printf '%s\n' ".dbconfig no_ckpt_on_close on" "PRAGMA journal_mode = WAL;" "CREATE TABLE t (x);" | in_sqlite
    run -2 add_rows "$QUOTES"
    contains "$output" "unfinished changes"
    in_sqlite <<<"SELECT * FROM t;"
    add_rows "$QUOTES"
    gives in_sqlite "SELECT name FROM sqlite_master" $'t\nllama_bench'
}

@test "a table's name is only a name" {
    add_rows "$QUOTES" 'table=my "rows"; --'
    gives in_sqlite "SELECT name FROM sqlite_master" 'my "rows"; --'
    run -2 add_rows "$QUOTES" table=sqlite_master
    run -2 bfw report -i "$QUOTES" -r sql,table=test
    contains "$output" 'choose the layout "rows"'
}

@test "a second machine adds its own runs, and none of the first one's again" {
    local query="SELECT count(*), count(DISTINCT id) FROM bfw_runs"
    BFW_HOST=first measure a b
    bfw report -r sql,path=out.sqlite
    BFW_HOST=reusing bfw -q -c names.cfg
    bfw report -r sql,path=out.sqlite
    gives in_sqlite "$query" "6|6"
    BFW_HOST=second bfw -q -c names.cfg --fresh
    bfw report -r sql,path=out.sqlite
    gives in_sqlite "$query" "12|12"
}
