#!/usr/bin/env bats
# docker-llama-bench on a real Docker Engine, with real llama.cpp in the image.
# bats file_tags=docker,slow
# shellcheck disable=SC2016 # ${...} in single quotes is for bfw
load common
load llama
load hub

setup() {
    common_setup
    need_llama
    docker version &>/dev/null || missing "a Docker daemon"
    IMAGE=$("$ROOT/tests/llama_image.sh" "$LLAMA_BIN")
    TINY=$(tiny_model)
    LABEL=bfw-test=$$-$RANDOM
    TAG=bfw-test-tag:$$-$RANDOM
}

teardown() {
    stop_hub
    [[ -n ${LABEL:-} ]] || return 0
    containers | xargs -r docker rm -f
    docker rmi "$TAG" &>/dev/null || true
}

# configure PARAMS [SETTINGS]
configure() {
    cat >m.cfg <<EOF
runner = "docker-llama-bench";
params = { image = "$IMAGE"; model = "$TINY"; args = "-t 1 -p 0 -n 1 -r 1"; offload = "none";
           docker_args = "--label $LABEL"; $1 };
${2:-}
EOF
}

report() { run --separate-stderr bfw -r json -c m.cfg "$@"; }
containers() { docker ps -aq --filter "label=$LABEL"; }
none_left() { [[ -z $(containers) ]]; }

# Starts a bfw, with its id in $BFW, whose container ignores signals and never ends.
start_endless() {
    mkdir -p signals
    configure 'volumes = "./signals:/signals";
               wrap = ["/bin/sh", "-c", "trap \"\" INT TERM; : >/signals/up; sleep 600"];' "${1:-}"
    set -m # or the shell has it ignore SIGINT
    bfw -q -c m.cfg -r json >report.json 3>&- &
    BFW=$!
    set +m
}

@test "a split hub model is measured through the cache's links, read-only, and resumed" {
    start_hub
    mkdir -p "$HUB/repos/acme/Tiny"
    "$LLAMA_BIN/llama-gguf-split" --split-max-tensors 12 "$TINY" "$HUB/repos/acme/Tiny/Tiny-F16"
    configure ''
    report --set model=hf:acme/Tiny:F16
    holds "$output" '.cases[0] | .status == "ok" and .series[0].metrics.tok_s.median > 0'
    holds "$output" '[.cases[0].command[] | select(test("source=.*/blobs/.*,readonly$"))] | length == 2'
    holds "$output" ".cases[0].fingerprint.image == \"$(docker image inspect -f '{{.Id}}' "$IMAGE")\""
    none_left
    first=$output
    report --set model=hf:acme/Tiny:F16
    same_runs "$first" "$output"
}

@test "any user and any path: a conversion belongs to the user" {
    unshare --map-user=4321 --map-group=4321 true || missing "user namespaces"
    mkdir -m 777 'a, "b": ü'
    install -m 644 "$TINY" 'a, "b": ü/my model.gguf'
    configure 'quantize = "Q8_0"; models_dir = "a, \"b\": ü";'
    sed -i "s|$TINY|my model.gguf|" m.cfg
    run --separate-stderr unshare --map-user=4321 --map-group=4321 bfw -r json -c m.cfg
    holds "$output" '.cases[0].status == "ok"'
    [[ $(stat -c %u a,*/*Q8_0.gguf) == 4321 ]]
}

@test "env, cwd and wrap apply inside the container, and secrets go by name" {
    configure 'env = { PLAIN = "a b"; PATH = "/bin"; MY_TOKEN = "${env.SESAME}"; FROM_IMAGE = false; };
               pass_env = "PASSED_*"; cwd = "${work}";
               wrap = ["/bin/sh", "-c", "env >seen; exec \"$@\"", "sh"];'
    printf '#!/bin/sh\necho "$@" >>%q/calls\nexec docker "$@"\n' "$PWD" >client
    chmod +x client
    SESAME=open-sesame PASSED_ON=1 KEPT_BACK=1 report --set client=./client
    holds "$output" '.cases[0].status == "ok"'
    seen=$(find "$BFW_CACHE" -name seen -exec cat {} +)
    for variable in "PLAIN=a b" PATH=/bin MY_TOKEN=open-sesame PASSED_ON=1; do
        contains "$seen" "$variable"
    done
    lacks "$seen" KEPT_BACK
    lacks "$seen" FROM_IMAGE
    run -1 grep -a open-sesame calls bfw.sqlite
}

@test "a build is mounted at its own path, and a changed program is stale" {
    mkdir source
    printf '#!/bin/sh\nexec /app/llama-bench "$@"\n' >source/llama-bench
    chmod +x source/llama-bench
    configure '' 'matrix = { how = {
        built = { bin_dir = "${build.dir}";
                  build = { source = "source"; steps = ("cp ${build.source}/llama-bench ${build.dir}"); }; };
        mounted = { bin_dir = "/mine"; volumes = "./source:/mine:ro"; }; }; };'
    git -C source init -q
    git -C source add .
    git -C source -c user.name=test -c user.email=test@example.org commit -qm first
    report
    holds "$output" '[.cases[].status] == ["ok", "ok"]'
    echo '# changed' >>source/llama-bench
    run --separate-stderr bfw plan -r json -c m.cfg
    holds "$output" '[.cases[].status] == ["pending", "pending"] and (.cases[1].stale | test("program"))'
}

# planned STATUS: what a plan makes of the one case.
planned() {
    run -0 --separate-stderr bfw plan -r json -c m.cfg
    holds "$output" ".cases[0].status == \"$1\""
}

@test "variables that docker_args passes count, and so does a mounted wrapper" {
    mkdir tools
    printf '#!/bin/sh\necho ran >>"$1"; shift; exec "$@"\n' >tools/wrapper
    chmod +x tools/wrapper
    printf 'WRITTEN=1\nLISTED\n' >list
    touch tools/log
    configure 'volumes = "./tools:/tools"; wrap = "/tools/wrapper /tools/log";'
    sed -i 's/--label/-e SHORT --env=LONG -e HF_TOKEN --env-file list &/' m.cfg
    export SHORT=1 LONG=1 LISTED=1 HF_TOKEN=first-token
    report
    HF_TOKEN=second-token planned ok
    SHORT=2 planned pending
    LONG=2 planned pending
    LISTED=2 planned pending
    sed -i s/=1/=2/ list
    planned pending
    sed -i s/=2/=1/ list
    planned ok
    echo '# changed' >>tools/wrapper
    planned pending
}

@test "the single program llama stands in for a missing one" {
    mkdir single
    printf '#!/bin/sh\nverb=$1\nshift\nexec "/app/llama-$verb" "$@"\n' >single/llama
    chmod +x single/llama
    configure 'bin_dir = "/mine"; volumes = "./single:/mine:ro";'
    report
    holds "$output" '.cases[0] | .status == "ok" and (.command | join(" ") | test("/mine/llama \\S+ bench -o"))'
}

@test "a mounted library counts wherever it is loaded from, even if the user cannot read it" {
    unshare --map-user=4321 --map-group=4321 true || missing "user namespaces"
    mkdir -p build/{bin,lib} more/deep
    printf '#!/bin/sh\nexec /app/llama-bench "$@"\n' >build/bin/llama-bench
    chmod +x build/bin/llama-bench
    libraries=(build/bin/libsecret.so build/lib/libbeside.so.0 more/deep/libpath.so libalone.so)
    touch "${libraries[@]}"
    chmod 0 build/bin/libsecret.so
    configure 'bin_dir = "/mine/bin"; volumes = ["./build:/mine:ro", "./more:/more"];
               env = { LD_LIBRARY_PATH = "/more/deep"; };'
    fingerprint() {
        unshare --map-user=4321 --map-group=4321 bfw plan -r json -c m.cfg \
            --set "docker_args=--mount type=bind,src=$PWD/libalone.so,dst=/lib/libalone.so" |
            jq -c '.cases[0].fingerprint'
    }
    before=$(fingerprint)
    for library in "${libraries[@]}"; do
        rm -f "$library"
        echo changed >"$library"
    done
    chmod 0 build/bin/libsecret.so
    holds "[$before, $(fingerprint)]" '. as [$a, $b] | [$a | keys[] | select($a[.] != $b[.])] == [
        "library /lib/libalone.so", "library /mine/lib libbeside.so.0",
        "library /more/deep libpath.so", "library libsecret.so"]'
}

@test "no container outlives a timeout" {
    start_endless 'measure = { timeout = "1s"; };'
    wait "$BFW" || true
    holds "$(<report.json)" '.cases[0].status == "timeout"'
    none_left
}

@test "no container outlives Ctrl-C" {
    start_endless
    eventually test -e signals/up
    kill -INT -- "-$BFW"
    wait "$BFW" || [[ $? == 130 ]]
    none_left
}

@test "no container outlives kill -9, and only bfw's own orphans are removed" {
    start_endless
    eventually test -e signals/up
    owner=$(docker inspect -f '{{index .Config.Labels "bfw.owner"}}' "$(containers)")
    kill -9 -- "-$BFW"
    eventually none_left

    suffix=$(printf %016x $$)
    docker create --label "$LABEL" --label "bfw.owner=$owner" --name "bfw-$BFW-$suffix" "$IMAGE"
    alive=$(docker create --label "$LABEL" --label "bfw.owner=$owner" --name "bfw-$$-$suffix" "$IMAGE")
    foreign=$(docker create --label "$LABEL" --name "bfw-$BFW-${suffix/0/f}" "$IMAGE")
    configure ''
    report
    [[ $(containers | sort) == "$(printf '%.12s\n' "$alive" "$foreign" | sort)" ]]
}

@test "a run that exceeds memory is oom" {
    [[ $(docker info -f '{{.MemoryLimit}}') == true ]] || missing "memory limits for containers"
    configure 'memory = "32M";'
    report --set 'args=-t 1 -p 0 -n 1 -r 1 -d 131072'
    holds "$output" '.cases[0].status == "oom"'
}

@test "a run that outgrows memory with mapped weights gets a warning" {
    [[ $(docker info -f '{{.MemoryLimit}}') == true ]] || missing "memory limits for containers"
    configure 'memory = "256M"; volumes = "./more:/more";
               wrap = ["/bin/sh", "/more/log"];' 'measure = { rounds = 1; };'
    mkdir more
    echo 'echo "load_tensors: $KIND model buffer size = $MIB MiB" >&2; exec "$@"' >more/log
    for trial in "CPU_Mapped 300 1" "CPU_Mapped 100 0" "CUDA0 300 0"; do
        read -r kind mib warnings <<<"$trial"
        report --set "env={ KIND = \"$kind\"; MIB = \"$mib\"; }" --set verify=false
        [[ $status -eq 0 ]]
        holds "$output" "[.notes[] | select(test(\"exceed .memory\"))] | length == $warnings"
    done
}

@test "a missing image is pulled once, never by plan, and pruned by bfw cache" {
    cat >client <<EOF
#!/bin/sh
[ "\$1" = pull ] || exec docker "\$@"
echo "\$2" >>"$PWD/pulls"
printf '%s\n' 'a1: Pulling fs layer' 'a1: Pull complete'
exec docker tag $IMAGE "\$2"
EOF
    chmod +x client
    configure 'client = "./client";' 'matrix = { depths = [0, 4]; };'
    run --separate-stderr bfw plan -r json -c m.cfg --set "image=$TAG"
    holds "$output" '[.cases[].status] == ["pending", "pending"]'
    [[ ! -e pulls ]]
    report --set "image=$TAG"
    holds "$output" '[.cases[].status] == ["ok", "ok"]'
    [[ $(<pulls) == "$TAG" ]]
    contains "$(bfw cache)" "$TAG"
    bfw cache --prune
    run ! docker image inspect "$TAG"
    docker image inspect "$IMAGE" >/dev/null
}

@test "Docker's own faults are explained" {
    start_hub
    configure '' "matrix = { fault = {
        pull = { image = \"127.0.0.1:$HUB_PORT/none:b1\"; };
        client = { client = \"no-such-client\"; };
        option = { docker_args = \"--no-such-option\"; };
        program = { bin_dir = \"/elsewhere\"; }; }; };"
    report
    holds "$output" 'all(.cases[]; .status == "failed")'
    contains "$(reason 0)" "cannot pull 127.0.0.1:$HUB_PORT/none:b1"
    contains "$(reason 1)" "cannot run no-such-client; install it"
    contains "$(reason 2)" "--no-such-option; check docker_args"
    contains "$(reason 3)" "has no /elsewhere/llama-bench; set bin_dir"
    run -2 bfw -c m.cfg --set 'docker_args=--name mine'
    contains "$output" '"--name" would take the container'
}

@test "without a daemon or the permission to use it, plan works and a run says what to do" {
    configure ''
    export DOCKER_HOST=unix://$PWD/docker.sock
    run -0 --separate-stderr bfw plan -r json -c m.cfg
    holds "$output" '.cases[0] | .status == "pending" and .details.weights_bytes == 2888704'
    report
    contains "$(reason 0)" "start it (systemctl start docker)"
    python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("docker.sock")'
    chmod 0 docker.sock
    run --separate-stderr unshare --map-user=4321 --map-group=4321 bfw -r json -c m.cfg
    unset DOCKER_HOST
    contains "$(reason 0)" "add yourself to the group docker"
}

# card NUMBER VENDOR_ID [BYTES]
card() {
    local device=root/sys/class/drm/card$1/device
    mkdir -p "$device/drm/renderD$((128 + $1))"
    echo "$2" >"$device/vendor"
    [[ -z ${3:-} ]] || echo "$3" >"$device/mem_info_vram_total"
}

# The command that bfw plans on the machine in ./root, with no image at hand.
planned() {
    printf '#!/bin/sh\necho "No such image" >&2\nexit 1\n' >client
    chmod +x client
    BFW_SYSROOT=$PWD/root PATH=$PWD/root:$PATH bfw plan -r json -c m.cfg --set client=./client \
        --set image=auto --set offload=all "$@" | jq -r '.cases[0].command | join(" ")'
}

@test "each vendor gets its image, devices and groups" {
    configure ''
    mkdir root
    printf '#!/bin/sh\nexit 9\n' >root/nvidia-smi
    chmod +x root/nvidia-smi
    contains "$(planned --set offload=none)" "llama.cpp:full "

    card 0 0x8086
    command=$(planned)
    contains "$command" "llama.cpp:full-intel "
    contains "$command" "--device /dev/dri/renderD128"
    contains "$command" "--group-add $(getent group video | cut -d: -f3)"

    card 1 0x1002 17163091968
    command=$(planned)
    contains "$command" "llama.cpp:full-vulkan "
    contains "$command" "--device /dev/dri/renderD129"
    lacks "$command" renderD128
    contains "$(planned --set image=ghcr.io/ggml-org/llama.cpp:full-rocm)" "--device /dev/kfd"

    printf '#!/bin/sh\necho "0, NVIDIA GeForce RTX 4090, 24564, 550.54"\n' >root/nvidia-smi
    command=$(planned --set gpus=0)
    contains "$command" "llama.cpp:full-cuda "
    contains "$command" "--gpus all"
    contains "$command" "--env CUDA_VISIBLE_DEVICES=0"
    lacks "$command" /dev/dri
    lacks "$(planned --set offload=none)" --gpus
}
