#!/usr/bin/env bats
# docker-llama-server on a real Docker Engine, with real llama.cpp in the image.
# bats file_tags=docker,slow,once
# shellcheck disable=SC2016,SC2154 # ${...} in single quotes is for bfw; bats sets $stderr
load common
load llama
load llama-server
load trained

setup() {
    common_setup
    docker version &>/dev/null || missing "a Docker daemon"
    LABEL=bfw-test=$$-$RANDOM
}

teardown() { [[ -z ${LABEL:-} ]] || containers | xargs -r docker rm -f; }

containers() { docker ps -aq --filter "label=$LABEL"; }
none_left() { [[ -z $(containers) ]]; }

# configure BUILD SETTINGS [DOCKER_ARGS]
configure() {
    need_llama "$1"
    local image
    image=$("$ROOT/tests/llama_image.sh" "$LLAMA_BIN")
    RUNNER=docker-llama-server LLAMA_BIN=/app server_config \
        "image = \"$image\"; offload = \"none\"; docker_args = \"--label $LABEL ${3:-}\"; $2"
}

@test "each build serves a trained model from a container" {
    need_trained_model
    ln -s "$TRAINED_MODEL" model.gguf
    for build in 5649 7423 9222; do
        configure "$build" 'args = "-t 1";'
        llama_report 0 run --set prompt=12 --set output=4
        holds "$output" '.cases[0] | .details.placement == ["CPU"] and .details.use.command[3] == "llama-server"
            and (.series[0].metrics | .prompt_tokens.median == 12 and .output_tokens.median == 4 and .tok_s.median > 0)'
        none_left
    done
}

@test "a container with a network of its own is reached, with its draft and the files of args" {
    cp "$(talking_model)" draft.gguf
    echo '{{ messages[0].content }}' >template.jinja
    configure 9222 'args = "-t 1 --draft-p-min 0 --chat-template-file template.jinja"; draft = "draft.gguf";' \
        '--network bridge'
    llama_report 0 run
    holds "$output" '.cases[0].series[0].metrics.accept_pct.median == 100'
}

@test "no container outlives a timeout, Ctrl-C or kill -9, nor does the file with its id" {
    mkdir signals
    configure 9222 'args = "-t 1"; volumes = "./signals:/signals";
        wrap = ["/bin/sh", "-c", "exec \"$@\" 2>/signals/log", "sh"];'
    endless_load
    llama_report 1 run --set measure.timeout=2s
    holds "$output" '.cases[0].status == "timeout"'
    none_left
    for signal in INT KILL; do
        rm -f bfw.sqlite* signals/log
        set -m # or the shell has it ignore SIGINT
        bfw -q -c case.cfg >/dev/null 3>&- &
        set +m
        eventually grep -qs "processing task" signals/log
        id_file=/tmp$(docker inspect -f '{{.Name}}' "$(containers)").cid
        [[ $(<"$id_file") == "$(containers)"* ]]
        kill "-$signal" -- "-$!"
        wait "$!" || true
        eventually none_left
        eventually test ! -e "$id_file"
    done
}
