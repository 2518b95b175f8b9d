#!/usr/bin/env bats
# bats file_tags=once,slow
# Every sh block of the manual, a page at a time. Other suites test the features in depth.
load common
load llama
load hub
load manual

setup() {
    common_setup
    start_hub # it is empty, so no example can download a model
}

teardown() { stop_hub; }

@test "every page that has commands is followed here" {
    for page in $(pages); do
        [[ -z $(blocks sh "$page") ]] || contains "$(<"$BATS_TEST_FILENAME")" "follow $page"
    done
}

@test "README" {
    use_llama
    follow README.md
    contains "$(<report.html)" tg16
}

@test "getting started" {
    use_llama
    follow docs/getting-started.md
    holds "$(bfw report results.tar.gz -r json)" \
        '[.cases[] | select(.status == "ok") | .name] | unique == ["cache", "command-ab", "kv"]'
}

@test "installing" {
    follow docs/install.md
    contains "$output" cpu_pin
}

@test "one line" {
    follow docs/lines.md
    contains "$output" 'gzip -9 -c big'
    contains "$(<tails.cfg)" 'sort big | tail -1'
}

@test "configuration" {
    follow docs/configuration.md
    contains "$output" 'takes too long'
    contains "$output" 'dd if=/dev/urandom of=/dev/null count=20 bs=64k conv=swab'
    [[ -s copy.html ]]
}

@test "commands: the gate passes a faster working tree, and fails a slower one" {
    engine_history 10
    engine_work 1
    follow docs/commands.md
    contains "$output" 'The gate at 3% passed'

    git update-ref refs/remotes/origin/main main
    engine_work 60
    job=$(blocks yaml docs/commands.md | sed -n 's/.*- run: //p')
    GITHUB_STEP_SUMMARY=summary.md run -3 bash -ec "$job"
    contains "$(<summary.md)" 'failed'
    bfw verify gate.tar.gz
}

@test "verdicts" {
    follow docs/verdicts.md
    contains "$output" 'A/A test'
}

@test "runners" {
    follow docs/runners.md
    contains "$output" cpu_pin
}

@test "quality" {
    use_llama
    follow docs/quality.md
    contains "$output" 'against model.gguf with an f16 cache, on 4 chunks of 64 tokens'
}

@test "reporters" {
    bfw -q -c command-ab --set measure.rounds=2 --set args=count=9
    follow docs/reporters.md
    contains "$(<results.csv)" large
    contains "$(blocks sql docs/reporters.md | sqlite3 results.db)" large
}

@test "importing" {
    use_llama
    follow docs/import.md
    contains "$output" 'before.jsonl: 2 new runs'
}

@test "comparing" {
    two_llamas
    follow docs/compare.md
    contains "$output" pp64
    contains "$output" 'comparing by sitting'
}

@test "tune and bisect" {
    engine_history 1 1 1 10 10 10
    follow docs/search.md
    contains "$output" 'The best for target=scratch is size='
    holds "$(bfw report --name commits -r json)" '.first_bad[0].subject == "change 4"'
}

@test "the store" {
    follow docs/store.md
    contains "$output" 'nothing to run'
    contains "$output" 'counts again'
    holds "$(bfw history -r json)" '[.sittings[].runs] == [3, 3]'
}

@test "bundles" {
    BFW_HOST=other bfw -q -c command-ab --store other.sqlite --set measure.rounds=2 --set args=count=9 \
        --bundle laptop.tar.gz --label laptop
    follow docs/bundles.md
    contains "$output" 'reports/report.html: OK'
    contains "$output" 'comparing by host'
}

@test "clusters" {
    follow docs/clusters.md
    contains "$output" sbatch
    holds "$(bfw report -r json)" '[.cases[].status] == ["ok", "ok", "ok", "ok"]'
}

@test "coming from a script" {
    two_llamas
    follow docs/migrating.md
    contains "$output" median_tok_s
    contains "$output" tg16
}

@test "writing a plugin" {
    cmake --install "$BFW_BUILD" --prefix "$BATS_TEST_TMPDIR/prefix" >/dev/null
    PATH=$BATS_TEST_TMPDIR/prefix/bin:$PATH
    blocks c docs/plugins.md >hello.c
    PKG_CONFIG_PATH=$BATS_TEST_TMPDIR/prefix/share/pkgconfig follow docs/plugins.md
    contains "$output" 42.5
}

@test "the commands that need a GPU or a large download have valid options and configurations" {
    engine_history 1 1
    git tag b9000 v1.0
    git branch master
    for page in $(pages); do
        blocks console "$page" |
            sed -nE 's/^\$ bfw ((run|plan|tune|bisect) )?-c /bfw plan --check -c /p'
    done >checks.sh
    (($(wc -l <checks.sh) >= 8))
    bash -ex checks.sh
}

@test "the configurations that a page only shows are valid" {
    for page in docs/{runners,llama,docker}.md; do
        blocks '' "$page" >shown.cfg
        bfw plan --check -c shown.cfg
    done
}

@test "every link leads to a file, and to a heading that it has" {
    for page in $(pages); do
        while IFS='#' read -r path anchor; do
            target=$ROOT/$(dirname "$page")/${path:-${page##*/}}
            [[ -e $target ]] && { [[ -z $anchor ]] || anchors "$target" | grep -qxe "$anchor"; } ||
                echo "$page: $path#$anchor"
        done < <(grep -oP '\]\(\K(?!https?:)[^) ]+' "$ROOT/$page")
    done >broken
    diff /dev/null broken
}
