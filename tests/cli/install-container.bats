#!/usr/bin/env bats
# bats file_tags=once,slow
# A newcomer's machine: a minimal system in a container, with no compiler, library or checkout.
load common

# base_image: prints the name of an image of this system's release, made from its own package
# sources the first time.
base_image() {
    local release origin image
    # shellcheck source=/dev/null
    read -r origin release < <(. /etc/os-release && echo "${ID^} $VERSION_CODENAME")
    image=bfw-test-base:$release
    if ! docker image inspect "$image" &>/dev/null; then
        apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' \
            'Identifier: Packages' "Origin: $origin" | sort -u >sources.list
        [[ -s sources.list ]] || { echo 'no package lists; run apt-get update' >&2 && return 1; }
        mmdebstrap --quiet --variant=apt --include=passwd --dpkgopt=force-unsafe-io \
            --aptopt='Acquire::Languages "none"' "$release" base.tar sources.list >&2 || return
        docker import base.tar "$image" >&2 || return
    fi
    echo "$image"
}

setup() {
    common_setup
    docker info &>/dev/null || missing Docker
    command -v mmdebstrap >/dev/null || missing mmdebstrap
    local image
    image=$(base_image) || missing "a base image, which mmdebstrap could not make"
    CONTAINER=$(docker run -d --rm --init "$image" sleep 1500)
    inside useradd -m newcomer
}

teardown() { [[ -z ${CONTAINER:-} ]] || docker rm -f "$CONTAINER" >/dev/null; }

inside() { docker exec -e DEBIAN_FRONTEND=noninteractive "$CONTAINER" "$@"; }

as_newcomer() { docker exec -u newcomer -w /home/newcomer "$CONTAINER" "$@"; }

does_the_main_job() {
    run -0 as_newcomer bfw plugins
    lacks "$output" .so:
    for plugin in docker-llama-bench html sql table; do contains "$output" "$plugin"; done
    as_newcomer bfw-demo-engine --make-model demo
    run -0 as_newcomer bfw -c glm-ab --set engine=bfw-demo-engine --set model=demo \
        --set measure.rounds=3 --set threads=1
    contains "$output" cpu_pin
    holds "$(as_newcomer bfw report -r json)" \
        '.comparisons[] | select(.variant == "cpu_pin") | .rounds == 3 and .speedup > 0'
}

@test "the package brings its dependencies, does the main job, and goes without a trace" {
    cpack --config "$BFW_BUILD/CPackConfig.cmake" -B package
    docker cp package/bfw_*.deb "$CONTAINER:/tmp/bfw.deb"
    inside apt-get update -qq
    inside apt-get install -y -qq --no-install-recommends /tmp/bfw.deb >/dev/null
    run -1 inside sh -c 'ldd /usr/bin/bfw* $(find /usr/lib/bfw -type f) | grep "not found"'
    does_the_main_job
    run -0 as_newcomer bfw submit --help
    inside apt-get purge -y -qq bfw >/dev/null
    run -0 inside find /usr -iname '*bfw*'
    [[ -z $output ]]
}

@test "from a clone by URL, the quickstart sets all up, and the installation outlives the clone" {
    git -C "$ROOT" rev-parse HEAD &>/dev/null || missing "a git checkout"
    git clone -q --bare --depth 1 "file://$ROOT" bfw.git
    docker cp bfw.git "$CONTAINER:/srv/bfw.git"
    inside apt-get update -qq
    inside apt-get install -y -qq --no-install-recommends git sudo >/dev/null
    inside chown -R newcomer /srv/bfw.git
    inside sh -c 'echo "newcomer ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/newcomer'

    as_newcomer git clone -q file:///srv/bfw.git
    run -0 as_newcomer bfw/examples/quickstart.sh
    contains "$output" cpu_pin
    contains "$output" 'leaving out llama.cpp'
    [[ -z $(as_newcomer git -C bfw status --porcelain) ]]
    inside test ! -e /usr/sbin/policy-rc.d

    as_newcomer sudo cmake --install bfw/build
    inside rm -rf /home/newcomer/bfw /srv/bfw.git
    does_the_main_job
}
