#!/usr/bin/env bats
# bats file_tags=once
# The manual as a whole. The suites manual-*.bats follow its commands, a page at a time.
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
        [[ -z $(blocks sh "$page") ]] || contains "$(cat "$BATS_TEST_DIRNAME"/manual-*.bats)" "follow $page"
    done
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
