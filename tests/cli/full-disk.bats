#!/usr/bin/env bats
# A disk that fills up under servers, shared processes, quality and one-line forms.
# bats file_tags=once
# shellcheck disable=SC2016,SC2154
load common
load scripted
load llama
load quality

teardown() { ! mountpoint -q disk || umount -l disk; }

runs() { sqlite3 -readonly disk/s.sqlite "SELECT count(*) FROM runs WHERE ${1:-1}"; }
more_room() { mount -o remount,size=40m disk; }
all_gone() { while read -r pid; do gone "$pid" || return; done <pids; }

# fills_up ARGUMENT...: bfw ends for want of room, with the runs that it announced, which are `kept`.
fills_up() {
    run -1 --separate-stderr bfw --store disk/s.sqlite "$@"
    contains "$stderr" 'the disk is full'
    more_room
    kept=$(runs)
    ((kept > 0 && kept == $(grep -c ': ok in' <<<"$stderr")))
}

# finishes ARGUMENT...: the report is in $output.
finishes() {
    run -0 --separate-stderr bfw --store disk/s.sqlite -r json "$@"
    [[ $(runs "status != 'ok'") == 0 ]]
}

@test "a server's log that fills the store ends the server, and costs only its run" {
    small_disk 1m
    engine 'echo $$ >>pids; seq 100000 >&2; ((n != 3)) || cat /dev/zero >disk/filler
            exec python3 "'"$ROOT"'/tests/oracle_server.py" --latency 0 --decode-rate 1000 "$@"'
    echo 'runner = "openai-server"; measure = { rounds = 3; warmup = 0; };
          params = { command = "./engine --port {port}"; prompt = 8; output = 2; requests = 1; };
          compare = { metric = "total_tok_s"; };' >t.cfg
    fills_up -c t.cfg
    all_gone
    finishes -c t.cfg
    [[ $kept == 2 && $(runs) == 3 && $(calls) == 4 ]]
}

@test "a shared process ends when its turns cannot be stored, and the rest are added" {
    small_disk 1m
    export BFW_PLUGIN_PATH=$BFW_BUILD/test-plugins/beside
    engine 'echo $$ >>pids
            for v; do
                if ((n == 1 && ++turn == 4)); then
                    until (($(sqlite3 -readonly disk/s.sqlite "SELECT count(*) FROM runs") == 3)); do sleep 0.05; done
                    cat /dev/zero >disk/filler
                fi
                echo "speed $v"
            done
            exec sleep 600'
    echo 'runner = "beside"; params = { v = "${v}"; }; matrix = { v = [100, 200]; };
          compare = { axis = "v"; }; measure = { seed = 1; };' >t.cfg
    fills_up -c t.cfg
    all_gone
    finishes -c t.cfg
    holds "$output" '.comparisons[0] | .verdict == "faster" and .speedup == 2 and .loads == 2'
}

@test "a line that fills its store goes on from there" {
    small_disk 1m
    engine '((n != 5)) || cat /dev/zero >disk/filler; true'
    line=(ab './engine a' './engine b' --set measure.rounds=4 --set measure.warmup=0)
    fills_up "${line[@]}"
    finishes "${line[@]}"
    contains "$stderr" 'was interrupted, and goes on'
    [[ $kept == 4 && $(runs) == 8 ]]
}

@test "a line whose bundle and cache find no room keeps its results" {
    small_disk 4k
    echo old >disk/b.tar
    BFW_CACHE=$PWD/disk/cache run -1 bfw ab true 'true again' --set measure.rounds=2 --bundle disk/b.tar
    contains "$output" 'cannot write disk/b.tar: No space left'
    [[ $(<disk/b.tar) == old && $(find disk -type f -size +0) == disk/b.tar ]]
    bfw bundle b.tar
    holds "$(bfw report -i b.tar -r json)" '.comparisons[0].rounds == 2'
}

@test "a cache that fills up while quality is measured gives the same figures once it has room" {
    need_llama
    small_disk 2m
    meddle ''
    quality_config "$SMALL" '' '' "$(comparing quantize '"Q8_0", "Q4_0"')"
    llama_report 0 run
    expected=$(figures_of ppl)$(figures_of kld)
    export BFW_CACHE=$PWD/disk/cache
    for full in reference sample compare; do
        rm -rf disk/cache bfw.sqlite
        echo "[[ \$step != $full ]] || cat /dev/zero >>disk/filler 2>&-" >meddling
        llama_report 1 run
        holds "$output" 'all(.cases[]; .status == "failed" and (.reason | contains("free some space")))'
        rm disk/filler
        : >meddling
        llama_report 0 run
        [[ $(figures_of ppl)$(figures_of kld) == "$expected" ]]
    done
}
