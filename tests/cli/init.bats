#!/usr/bin/env bats
# What `bfw init` says to run next.
# shellcheck disable=SC2016 # backticks are the message's
load common

@test "init names the command that starts the copy it wrote" {
    run -0 bfw init llama-tune
    contains "$output" 'run `bfw tune -c llama-tune.cfg --set model='
    run -0 bfw init glm-ab
    contains "$output" 'run `bfw -c glm-ab.cfg --set engine=PATH --set model=DIR`'
    run -0 bfw init context-depth
    contains "$output" 'run `bfw -c context-depth.cfg`'
}
