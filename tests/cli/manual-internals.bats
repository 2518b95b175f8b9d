#!/usr/bin/env bats
# bats file_tags=once
# The commands and configurations on the manual's pages about runners, the method and plugins.
load common
load llama
load hub
load manual

setup() {
    common_setup
    start_hub # it is empty, so no example can download a model
}

teardown() { stop_hub; }

@test "runners" {
    follow docs/reference/runners.md
    contains "$output" cpu_pin
}

@test "quality" {
    use_llama
    follow docs/reference/quality.md
    contains "$output" 'against model.gguf with an f16 cache, on 4 chunks of 64 tokens'
}

@test "the method" {
    follow docs/internals/method.md
    contains "$output" 'A/A test'
}

@test "writing a plugin" {
    cmake --install "$BFW_BUILD" --prefix "$BATS_TEST_TMPDIR/prefix" >/dev/null
    PATH=$BATS_TEST_TMPDIR/prefix/bin:$PATH
    blocks c docs/internals/plugins.md >hello.c
    PKG_CONFIG_PATH=$BATS_TEST_TMPDIR/prefix/share/pkgconfig follow docs/internals/plugins.md
    contains "$output" 42.5
}

@test "the configurations that a page only shows are valid" {
    for page in runners llama servers; do
        blocks '' "docs/reference/$page.md" | csplit -szf "$page-" - '/^runner = /' '{*}'
    done
    { echo 'runner = "command"; params = { command = "true"; };' && blocks '' docs/reference/probes.md; } >probes-00
    shown=(./*-0?)
    ((${#shown[@]} == 6))
    for file in "${shown[@]}"; do
        bfw plan --check -c "$file"
    done
}
