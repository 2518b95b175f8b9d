#!/usr/bin/env bats
# Signals, full disks and engines that misbehave.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    # The sixth call stalls, with a child in a session of its own.
    engine 'if ((n == 6)); then setsid sleep 300 & echo $! >stray; echo $$ >stalled; wait; fi; echo "speed $1.000"'
    versus '100, 120' 'measure = { rounds = 4; warmup = 0; };'
}

teardown() {
    [[ -z ${bfw:-} ]] || kill -9 "$bfw" 2>/dev/null || true
    ! mountpoint -q disk || umount -l disk
}

start_until_stalled() {
    bfw -c t.cfg -r json >first.json 2>first.log 3>&- &
    bfw=$!
    eventually test -s stalled
}

finishes_the_rest() {
    measure
    [[ $status == 0 && $(calls) == 10 ]]
    gone "$(<stalled)"
    gone "$(<stray)"
    # The third round was broken: its finished run stays, and is paired with nothing.
    holds "$output" '.comparisons[0].rounds == 4 and ([.cases[].runs | length] | add) == 9'
}

@test "kill -9 loses only the run in flight and leaves no process" {
    start_until_stalled
    kill -9 "$bfw"
    finishes_the_rest
}

@test "Ctrl-C stops the run in flight and still writes the reports" {
    start_until_stalled
    kill -INT "$bfw"
    wait "$bfw" || code=$?
    [[ $code == 130 ]]
    gone "$(<stray)"
    holds "$(<first.json)" '.comparisons[0].rounds == 2'
    finishes_the_rest
}

@test "a second bfw cannot write, but can report on the running campaign" {
    start_until_stalled
    run -2 bfw -c t.cfg
    contains "$output" 'another bfw is writing'
    holds "$(bfw report -r json)" '.comparisons[0].rounds == 2 and any(.notes[]; contains("not all rounds"))'
    kill -HUP "$bfw"
    wait "$bfw" || code=$?
    [[ $code == 129 ]]
}

@test "a daemon that an engine leaves behind neither holds the run up nor survives it" {
    engine '(setsid sleep 300 & echo $! >stray); echo "speed 1"'
    config 'vars = { v = 1; };'
    measure
    holds "$output" '.cases[0].runs[0] | .status == "ok" and .wall_s < 100'
    gone "$(<stray)"
}

@test "an engine that prints without end costs its run, and a bounded log" {
    engine '[[ $1 == 100 ]] && exec yes "$(printf %01000d 0)"; echo "speed 1"'
    versus '100, 120' 'measure = { rounds = 1; warmup = 0; timeout = "500ms"; };'
    measure
    holds "$output" '.cases[0].status != "ok" and .cases[1].status == "ok"'
    [[ $(stat -c %s bfw.sqlite) -lt 400000 ]]
    contains "$(bfw log)" 'more times]'
}

@test "an engine gets no input and no stray descriptor" {
    engine 'ls /proc/self/fd >descriptors; cat; exit 1'
    config 'vars = { v = 1; };'
    run -1 bfw -c t.cfg <<<'typed'
    [[ $(xargs <descriptors) == '0 1 2 3' ]] # the last is the listing's own
    lacks "$(bfw log)" typed
}

@test "an engine's escapes do not reach the terminal" {
    engine 'printf "\033]0;title\007\377\n" >&2; exit 1'
    config 'vars = { v = 1; };'
    run -1 bfw -c t.cfg
    lacks "$output$(bfw log)" $'\033'
}

# lose_terminal SIGHUP_HANDLER: closes bfw's terminal during the third run. Prints the exit code.
lose_terminal() {
    engine '((n == 3)) && touch waiting && until [[ -e lost ]]; do sleep 0.05; done; echo "speed $1"'
    python3 - "$1" <<'PYTHON'
import os, pathlib, pty, signal, sys, time
child, terminal = pty.fork()
if not child:
    signal.signal(signal.SIGHUP, getattr(signal, sys.argv[1]))
    os.execvpe("bfw", "bfw -c t.cfg -r json,path=r.json".split(), os.environ | {"TERM": "xterm"})
while not os.path.exists("waiting"):
    time.sleep(0.01)
os.close(terminal)
pathlib.Path("lost").touch()
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
PYTHON
}

@test "a lost terminal ends the campaign with its reports written" {
    [[ $(lose_terminal SIG_DFL) == 129 ]]
    holds "$(<r.json)" '.cases[0].finished == false'
}

@test "under nohup, a lost terminal ends nothing" {
    [[ $(lose_terminal SIG_IGN) == 0 ]]
    holds "$(<r.json)" '.cases[0].finished == true'
}

@test "a full disk keeps every finished run, and the same command finishes the rest" {
    small_disk 600k
    steady_engine
    measure --store disk/s.sqlite --set measure.rounds=40
    [[ $status == 1 ]]
    contains "$stderr" 'the disk is full'
    stored=$(grep -c ': ok in' <<<"$stderr")
    lost=$(($(calls) - stored))
    ((lost <= 1 && stored > 0))
    mount -o remount,size=20m disk
    holds "$(bfw report --store disk/s.sqlite -r json)" "([.cases[].runs | length] | add) == $stored"
    measure --store disk/s.sqlite --set measure.rounds=40
    holds "$output" '.comparisons[0].rounds == 40'
}

@test "a store on a read-only disk gives reports, and refuses runs" {
    small_disk 20m
    steady_engine
    measure --store disk/s.sqlite
    mount -o remount,ro disk
    holds "$(bfw report --store disk/s.sqlite -r json)" '.comparisons[0].rounds == 4'
    run -2 bfw -c t.cfg --store disk/s.sqlite
    contains "$output" 'Read-only file system'
}

@test "a full disk leaves an old report and bundle whole, and no draft" {
    small_disk 8k
    steady_engine
    echo old >disk/r.json
    echo old >disk/b.tar
    run -1 bfw -c t.cfg -r json,path=disk/r.json --bundle disk/b.tar
    contains "$output" 'cannot write disk/r.json: No space left'
    contains "$output" 'cannot write disk/b.tar: No space left'
    [[ $(<disk/r.json) == old && $(<disk/b.tar) == old ]]
    [[ $(find disk -type f | wc -l) == 2 ]]
}

@test "a report that standard output cannot take is a failure" {
    steady_engine
    measure
    run -1 sh -c 'bfw report >/dev/full'
    contains "$output" 'cannot write to standard output'
}

@test "a closed pipe stops no campaign and costs no file" {
    steady_engine
    (
        sleep 0.2
        bfw -c t.cfg -r table -r json,path=r.json 2>&1 || echo $? >code
    ) | true
    holds "$(<r.json)" '.comparisons[0].rounds == 4'
    [[ $(<code) == 141 ]]
}

@test "a decimal-comma locale changes nothing" {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8" || missing "the locales package"
    engine 'echo "speed $(/usr/bin/printf %.2f 50.39)"'
    LOCPATH=$PWD LANG=de_DE.UTF-8 LC_ALL=de_DE.UTF-8 run -0 bfw -c t.cfg --set pass_env=LOCPATH
    contains "$output" ' 50.39 '
}

@test "results from a clock that was ahead do not outrank new ones" {
    steady_engine
    measure
    for table in sittings takes outcomes runs; do
        sqlite3 bfw.sqlite "UPDATE $table SET stamp = stamp + 86400000000"
    done
    measure --fresh --set measure.rounds=2
    holds "$(bfw report -r json)" '.comparisons[0].rounds == 2'
}
