#!/usr/bin/env bats
# Short of rights, disk, memory or time.
# bats file_tags=once
# shellcheck disable=SC2016,SC2154
load common
load scripted
load llama-rows

teardown() {
    [[ -z ${bfw:-} ]] || kill -9 "$bfw" 2>/dev/null || true
    [[ -z ${public:-} ]] || rm -rf "$public"
    ! mountpoint -q disk || umount -l disk
}

# capped ARGUMENT...: bfw, with 256 MiB and 10 seconds of processor time for each process.
capped() (
    sanitized || ulimit -v $((256 << 10)) -t 10
    exec bfw "$@"
)

# Moves to a directory of the user nobody, with a copy of bfw that it can reach.
become_nobody() {
    ((EUID == 0)) || missing "root"
    public=$(mktemp -d /tmp/bfw-nobody-XXXXXX)
    cp -r "$BFW_BUILD"/{bfw,lib} "$public"
    chown nobody "$public"
    cd "$public" || return
}

as_nobody() {
    setpriv --reuid nobody --regid nogroup --clear-groups env -i PATH=/usr/bin:/bin HOME="$public" "$@"
}

@test "a user who is not root measures and bundles" {
    become_nobody
    steady_engine
    versus '100, 120' 'measure = { rounds = 3; };'
    run -0 --separate-stderr as_nobody ./bfw -c t.cfg -r json --bundle all.tar.gz
    holds "$output" '.comparisons[0].rounds == 3'
    lacks "$stderr" 'warning'
    as_nobody ./bfw verify all.tar.gz
}

@test "a user may read root's store, and is told before any run what they cannot write" {
    become_nobody
    steady_engine
    versus '100, 120' 'measure = { rounds = 3; };'
    as_nobody ./bfw -q -c t.cfg
    ran=$(calls)
    mkdir roots
    cp bfw.sqlite roots
    holds "$(as_nobody ./bfw report --store roots/bfw.sqlite -r json)" '.comparisons[0].rounds == 3'
    for options in '--store roots/bfw.sqlite' '-r json,path=roots/r.json' '--bundle roots/b.tar'; do
        # shellcheck disable=SC2086
        run -2 as_nobody ./bfw -c t.cfg --fresh $options
        contains "$output" 'roots/'
        contains "$output" 'Permission denied'
    done
    [[ $(calls) == "$ran" && $(ls -A roots) == bfw.sqlite ]]
}

@test "a build that fills the disk is not taken for finished" {
    small_disk 300k
    git init -q --template= src
    printf '#!/bin/sh -e\ncp "%s" "$1"\nhead -c 1M /dev/zero >"$1/library"\n' "$PWD/engine" >src/make
    chmod +x src/make
    steady_engine
    config 'vars = { v = 1; };' 'build = { source = "src"; steps = ( "./make ${build.dir}" ); };'
    sed -i 's|\./engine|${build.dir}/engine|' t.cfg
    export BFW_CACHE=$PWD/disk
    measure
    [[ $status == 1 && $(calls) == 0 ]]
    holds "$output" '.cases[0] | .status == "failed" and (.reason | contains("No space left"))'
    mount -o remount,size=5m disk
    measure
    holds "$output" '.cases[0].status == "ok"'
    [[ $(stat -c %s disk/builds/*/build/library) == 1048576 ]]
}

@test "an import that fills the disk adds nothing, and can be repeated" {
    small_disk 400k
    row aaaaaaa 1 >one.jsonl
    row bbbbbbb 2 | jq -c '.n_threads = range(1; 601)' >many.jsonl
    bfw import one.jsonl --store disk/s.sqlite
    run ! bfw import many.jsonl --store disk/s.sqlite
    contains "$output" 'the disk is full'
    holds "$(bfw report --store disk/s.sqlite -r json,layout=rows)" 'length == 1'
    mount -o remount,size=20m disk
    bfw import many.jsonl --store disk/s.sqlite
    holds "$(bfw report --store disk/s.sqlite -r json,layout=rows)" 'length == 601'
}

@test "piped input that fills the temporary directory is refused, not read in part" {
    small_disk 8k
    for count in 40 600; do
        row aaaaaaa 1 | jq -c ".n_threads = range($count)" >many.jsonl
        TMPDIR=$PWD/disk run -2 bfw import - <many.jsonl
        contains "$output" 'No space left'
    done
}

@test "a pause of bfw is not counted as the engine's time, nor against its limit" {
    engine 'if ((n == 1)); then kill -STOP "$(cat pid)"; touch paused; fi; echo "speed 1"'
    config 'vars = { v = 1; }; measure = { rounds = 2; warmup = 0; timeout = "2s"; };'
    mkfifo pid
    bfw -c t.cfg -r json >report.json 3>&- &
    bfw=$!
    echo "$bfw" >pid
    eventually test -e paused
    sleep 3.5
    kill -CONT "$bfw"
    wait "$bfw"
    holds "$(<report.json)" '[.cases[0].runs[] | .status == "ok" and .wall_s < 2] == [true, true]'
}

@test "what lies far past a limit is refused in little memory and time" {
    steady_engine
    config 'vars = { v = 1; };'
    run -2 capped -c /dev/zero
    contains "$output" 'the limit of 1.0 MiB'
    run -2 capped -c t.cfg --set measure.rounds=1000001
    contains "$output" 1000000
    versus '1, 2'
    run -2 capped bisect -c t.cfg --range 1..9000000000
    contains "$output" 'the limit of 100000 values'
    list="[$(seq -s, 1000)]"
    config "matrix = { v = $list; args = $list; wrap = $list; };"
    run -2 capped -c t.cfg
    contains "$output" 'more than the limit of 1000000'
    echo '@include "t.cfg"' >t.cfg
    run -2 capped -c t.cfg
    contains "$output" 'the limit of 100 includes'
    echo 'runner = "native-llama-bench"; params = { model = "m.gguf"; args = "-p 1-999999999 -t 1-999"; };' >t.cfg
    run -2 capped plan --check -c t.cfg
    contains "$output" 4096
    [[ ! -e calls ]]
}

@test "a configuration at its limits is taken" {
    steady_engine
    long_string=$(head -c 65000 /dev/zero | tr '\0' x)
    many_settings=$(printf 'A%d = 1; ' {1..2000})
    config "vars = { v = \"$long_string\"; };" "env = { $many_settings };"
    room=$((1024 * 1024 - $(stat -c %s t.cfg)))
    yes '# padding' | head -c "$room" >>t.cfg
    run -0 capped plan --check -c t.cfg
}

@test "a line longer than memory does not cost the result after it" {
    engine 'head -c 300M /dev/zero | tr "\0" x; printf "\nspeed 7\n"'
    config 'vars = { v = 1; }; measure = { rounds = 1; warmup = 0; };'
    run --separate-stderr capped -c t.cfg -r json
    holds "$output" '.cases[0].status == "ok"'
}

@test "inputs that cannot be walked to their end are not taken for unchanged" {
    steady_engine
    mkdir -p data/below
    config 'vars = { v = 1; };' 'inputs = "data";'
    run -1 strace -f -o /dev/null -P data/below -e trace=openat -e inject=openat:error=EIO bfw -c t.cfg
    contains "$output" 'data cannot be read to its end: Input/output error'
    [[ ! -e calls ]]
}
