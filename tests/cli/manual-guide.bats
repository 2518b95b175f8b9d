#!/usr/bin/env bats
# bats file_tags=once
# The commands of the README, of installing and of the guide. Other suites test the features in depth.
load common
load llama
load llama-server
load hub
load manual

setup() {
    common_setup
    start_hub # it is empty, so no example can download a model
}

teardown() { stop_hub; }

# two_models: llama.cpp, with a tiny model as f16.gguf and as q8.gguf.
two_models() {
    use_llama
    mv model.gguf f16.gguf
    llama-quantize f16.gguf q8.gguf Q8_0 1 &>quantize.log
}

# has_columns PAGE: what was printed has every column of the tables that the page shows. Memory is
# sampled, so a tiny model's run may end without any, and a commit's name is the build's.
has_columns() {
    local column
    blocks text "$1" | grep -B1 -E '^(--|\|:-)' | grep -vE '^(--|\|:-)' |
        sed -E 's/ *\| *|  +/\n/g' | grep -vxE 'RAM|t/s .*|' >columns
    while read -r column; do contains "$output" "$column"; done <columns
}

@test "README" {
    use_llama
    follow README.md
    has_columns README.md
}

@test "installing" {
    follow docs/install.md
    contains "$output" cpu_pin
}

@test "a first comparison" {
    two_models
    follow docs/guide/first-comparison.md
    has_columns docs/guide/first-comparison.md
    contains "$output" '2 cases, 2 stored'
    contains "$(<report.html)" tg16
    holds "$(bfw report -r json)" \
        '[.cases[] | select(.status == "ok") | .name] | unique == ["ab", "cache", "llama-bench"]'
}

@test "what to serve" {
    two_models
    follow docs/guide/what-to-serve.md
    has_columns docs/guide/what-to-serve.md
    contains "$output" 'against f16.gguf with an f16 cache, on 4 chunks of 64 tokens'
}

@test "a server under load" {
    use_llama
    cp "$(talking_model)" model.gguf
    follow docs/guide/server-under-load.md
    contains "$output" 'First token (ms)'
    holds "$(bfw report -r json)" '[.cases[] | .status, .series[].labels.users] == ["ok", 1, 4]'
}

@test "the lines that would take minutes stand for valid configurations" {
    use_llama
    for page in docs/guide/{what-to-serve,server-under-load}.md; do
        line=$(blocks console "$page" | sed -nE '/ -c /d; s/^\$ bfw (advise )?/bfw \1--print-config /p')
        bash -ec "$line" >line.cfg
        bfw plan --check -c line.cfg
    done
}

@test "the gate passes a faster working tree, and the job fails a slower one" {
    engine_history 10
    engine_work 1
    follow docs/guide/gate.md
    has_columns docs/guide/gate.md
    contains "$output" 'The gate at 3% passed'

    git update-ref refs/remotes/origin/main main
    engine_work 60
    job=$(blocks yaml docs/guide/gate.md | sed -n '/- run: >/,/- uses/p' | sed '1d;$d' | tr -d '\n')
    GITHUB_STEP_SUMMARY=summary.md run -3 bash -ec "$job"
    contains "$(<summary.md)" 'failed'
    bfw verify speed.tar.gz
}

@test "the commit that lost speed" {
    engine_history 1 1 1 10 10 10
    blocks sh docs/guide/gate.md | sed '/^bfw /d' | bash -e
    follow docs/guide/bisect.md
    has_columns docs/guide/bisect.md
    holds "$(bfw report -r json)" '.first_bad[0].subject == "change 4"'
}

@test "other people's results" {
    two_llamas
    BFW_HOST=other bfw -q -c command-ab --store other.sqlite --set measure.rounds=2 \
        --bundle laptop.tar.gz --label laptop
    follow docs/guide/other-results.md
    has_columns docs/guide/other-results.md
    contains "$output" 'comparing by host'
    contains "$(<post.html)" tg16
}
