# Set-up shared by examples/quickstart.sh, tests/run.sh and .ci/run.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
TOOLS=${BFW_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/bfw-tests}

say() { printf '== %s\n' "$*" >&2; }

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || printf '%s\n' "$output" >&2
    return "$status"
}

# packages_in GROUP: its names in packages.txt, one a line.
packages_in() {
    awk -v group="$1" '$1 == group { for (i = 2; i <= NF; i++) print $i }' \
        "$ROOT/core/packaging/packages.txt"
}

# packages_absent: those of the names on standard input that are not installed.
packages_absent() {
    local name
    while read -r name; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$name" 2>/dev/null) =~ [ih]i ]] || echo "$name"
    done
}

# packages_offered: those of the names on standard input that the distribution has.
packages_offered() {
    local name
    while read -r name; do
        if [[ $(LC_ALL=C apt-cache policy "$name") =~ Candidate:\ [0-9] ]]; then
            echo "$name"
        fi
    done
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# apt_install PACKAGE...: the tests start their own servers, so the packages' services are kept
# from starting now and at boot.
apt_install() (
    local policy=/usr/sbin/policy-rc.d units='/etc/systemd/system/multi-user.target.wants'
    local before unit
    before=$(ls "$units" 2>/dev/null || true)
    if [[ ! -e $policy ]]; then
        trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
        as_root chmod +x "$policy"
    fi
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        --no-install-recommends -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" || exit
    for unit in postgresql slurmctld slurmd munge; do
        [[ $before == *"$unit.service"* ]] || as_root rm -f "$units/$unit.service"
    done
)

# setup_packages GROUP...: installs what is missing, or says what to install and goes on.
setup_packages() {
    local group needed=() optional=()
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu; if a step fails, install your system's equivalents of:"
        for group; do packages_in "$group"; done | fmt >&2
        return
    fi
    for group; do
        if [[ $group == real ]]; then
            mapfile -t optional < <(packages_in "$group" | packages_absent)
        else
            mapfile -t -O "${#needed[@]}" needed < <(packages_in "$group" | packages_absent)
        fi
    done
    ((${#needed[@]} + ${#optional[@]})) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        ((${#needed[@]})) || return 0
        die "packages are missing and there is no sudo; as root, run: apt-get install ${needed[*]}"
    fi
    as_root apt-get update -qq || say "could not update the package lists; trying the old ones"
    ((${#optional[@]} == 0)) ||
        mapfile -t -O "${#needed[@]}" needed < <(printf '%s\n' "${optional[@]}" | packages_offered)
    ((${#needed[@]})) || return 0
    say "installing ${needed[*]}"
    apt_install "${needed[@]}" || die "could not install the packages; see apt-get's message above"
}

# setup_conda DIRECTORY PACKAGE PROOF: installs PACKAGE from conda-forge unless DIRECTORY/PROOF
# exists. Fails where there is no conda client.
setup_conda() {
    local directory=$1 package=$2 proof=$3 client
    [[ -e $directory/$proof && ! -e $directory.unfinished ]] && return
    client=$(type -P micromamba mamba conda | head -n 1) || true
    [[ -n $client ]] || return 1
    say "installing $package from conda-forge into $directory"
    rm -rf "$directory"
    mkdir -p "${directory%/*}"
    touch "$directory.unfinished"
    quietly "$client" create -q -y -p "$directory" --override-channels -c conda-forge "$package" &&
        rm "$directory.unfinished"
}

# setup_llama BUILD_NUMBER: real llama.cpp in $TOOLS/llama-BUILD_NUMBER.
setup_llama() {
    setup_conda "$TOOLS/llama-$1" "llama.cpp=$1" bin/llama-bench
}

# build_tree DIRECTORY [CMAKE_OPTION...]
build_tree() {
    local directory=$1
    shift
    say "building in $directory"
    if command -v ninja >/dev/null; then
        local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    if (($#)) || [[ ! -f $directory/cmake_install.cmake ]]; then
        quietly cmake -S "$ROOT" -B "$directory" --log-level=WARNING "$@" ||
            die "could not configure the build; see cmake's message above"
    fi
    quietly cmake --build "$directory" --parallel "$(nproc)" ||
        die "the build failed; see its output above"
}
