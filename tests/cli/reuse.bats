#!/usr/bin/env bats
# A result is reused only while bfw can vouch for it, and never in silence.
# shellcheck disable=SC2016,SC2154
load common
load scripted

# program PATH SPEED
program() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\necho speed %s.0\n' "$2" >"$1"
    chmod +x "$1"
}

median() { bfw -q -c t.cfg -r json "$@" | jq '[.cases[0].series[].metrics.speed.median | numbers][0]'; }
runs() { sqlite3 bfw.sqlite "SELECT count(*) FROM runs"; }

# follows_the_program ARGUMENTS: bin/fast changes between two runs, and the second shows it.
follows_the_program() {
    program bin/fast 100
    [[ $(median "$@") == 100 ]]
    program bin/fast 50
    [[ $(median "$@") == 50 ]]
}

# Makes the store look as release 1.0 would have written it.
as_of_the_first_release() {
    sqlite3 bfw.sqlite "UPDATE takes SET definition = json_remove(definition, '\$.method'),
        fingerprint = json_remove(fingerprint, '\$.\"named programs\"', '\$.\"their libraries\"');
        UPDATE runs SET records = json_remove(records, '\$[0].schedule')"
}

setup() {
    common_setup
    PATH=$PWD/bin:$PATH
    config 'vars = { v = 100; };'
}

@test "a program behind env counts" {
    follows_the_program --set 'command=env X=1 fast'
}

@test "a program behind a launcher that bfw has never heard of counts" {
    mkdir bin && printf '#!/bin/sh\nshift; exec "$@"\n' >bin/launch && chmod +x bin/launch
    follows_the_program --set 'command=launch --fast fast'
}

@test "a program in a shell's pipeline counts" {
    follows_the_program --set 'command=sh -c "true; ./bin/fast | tail -1"'
}

@test "a program that a shell finds after cd, or through a variable, counts" {
    follows_the_program --set 'command=sh -c "cd bin && ./fast"'
    follows_the_program --set 'command=sh -c "$TOOLS/fast"' --set "env.TOOLS=$PWD/bin"
}

@test "a program that env finds in another directory counts" {
    follows_the_program --set 'command=env -C bin ./fast'
    follows_the_program --set 'command=env -Cbin ./fast'
}

@test "a library that the dynamic loader is pointed to counts" {
    library() { cc -shared -fPIC -xc - -o lib/libspeed.so <<<"int speed(void) { return $1; }"; }
    mkdir lib && library 100
    cc -xc - -Llib -lspeed -o fast <<<$'#include <stdio.h>\nint speed(void); int main(void) { printf("speed %d\\n", speed()); }'
    loader=$(ldd fast | grep -o '/\S*/ld-\S*')
    [[ $(median --set "command=$loader --library-path lib ./fast") == 100 ]]
    library 50
    [[ $(median --set "command=$loader --library-path lib ./fast") == 50 ]]
}

@test "a program that wrap names counts" {
    follows_the_program --set command=true --set 'wrap=sh -c fast'
}

@test "a file that a shell writes to does not count" {
    program log.sh 1
    run -0 bfw -c t.cfg --set 'command=sh -c "echo speed 1; echo \# >> log.sh"' --set measure.rounds=2
}

@test "a venv counts by its place and its packages" {
    for name in one two; do python3 -m venv --without-pip $name; done
    in_venv() { PATH=$PWD/$1/bin:$PATH median --set "command=python3 -c 'print(\"speed 1\")'"; }
    in_venv one && in_venv one
    [[ $(runs) == 1 ]]
    in_venv two
    [[ $(runs) == 2 ]]
    mkdir "$(echo two/lib/python*/site-packages)/kernels-2.0.dist-info"
    in_venv two
    [[ $(runs) == 3 ]]
}

@test "a value with a secret-looking name counts, and is not stored" {
    engine 'echo "speed ${#MAX_TOKEN}"'
    [[ $(median --set env.MAX_TOKEN=abcdefgh) == 8 && $(median --set env.MAX_TOKEN=abcdefghi) == 9 ]]
    [[ $(median --set env.MAX_TOKEN=abcdefgh) == 8 && $(calls) == 2 ]]
    lacks "$(sqlite3 bfw.sqlite .dump)" abcdefgh
}

@test "so does one that comes from bfw's environment" {
    steady_engine
    [[ $(SORT_KEY=100 median --set 'v=${env.SORT_KEY}') == 100 ]]
    [[ $(SORT_KEY=50 median --set 'v=${env.SORT_KEY}') == 50 ]]
}

@test "a known credential does not count" {
    steady_engine
    measure --set env.HF_TOKEN=hf_first_one
    measure --set env.HF_TOKEN=hf_second_one
    [[ $(calls) == 1 ]]
}

@test "a new hard link condemns no run" {
    engine 'ln engine "link$n"; echo "speed 1"'
    measure --set measure.rounds=2
    holds "$output" '.cases[0] | .status == "ok" and (.runs | length) == 2'
}

@test "an input that changes in mid-campaign makes the run invalid" {
    echo 100 >model
    engine '((n == 2)) && echo 50.0 >model; echo "speed $(<model)"'
    measure --set inputs=model --set measure.rounds=3
    holds "$output" '.cases[0] | .status == "invalid" and .series[0].metrics.speed.values == [100]'
    holds "$output" '.cases[0].reason | startswith("model changed while bfw ran")'
}

@test "so does a program in wrap" {
    printf '#!/bin/sh\nexec "$@"\n' >wrapper && chmod +x wrapper
    engine '((n == 2)) && echo "# edited" >>wrapper; echo "speed 1"'
    measure --set wrap=./wrapper --set measure.rounds=3
    holds "$output" '.cases[0].status == "invalid"'
}

@test "--keep-stale starts a new take rather than extend a stale one" {
    program engine 100 && median
    program engine 50
    measure --keep-stale --set measure.rounds=3
    holds "$output" '.cases[0] | .series[0].metrics.speed.values == [50, 50, 50] and .stale == null'
    program engine 100
    [[ $(median) == 100 && $(runs) == 4 ]]
}

@test "reuse says when the runs were measured, and what a shell may hide" {
    steady_engine
    measure
    holds "$output" '.notes == []'
    measure
    holds "$output" '.cases[0].measured[:16] as $time | any(.notes[]; contains("reused, measured at \($time)"))'
    holds "$output" 'any(.notes[]; contains("cannot see what bash"))'
}

@test "reuse is said once, also where the report has no place for notes" {
    steady_engine
    measure
    run -0 bfw -c t.cfg -r table,format=csv
    [[ $(grep -c 'are reused' <<<"$output") == 1 ]]
    run -0 bfw -c t.cfg
    [[ $(grep -c 'are reused' <<<"$output") == 1 ]]
}

@test "a take of 1.0 that lacks a part is reused with a note" {
    program bin/fast 100
    median --set 'command=env fast'
    as_of_the_first_release
    measure --set 'command=env fast'
    [[ $(runs) == 1 ]]
    holds "$output" 'any(.notes[]; contains("1.0 stored") and contains("named programs"))'
}

@test "such a take is never extended" {
    program bin/fast 100
    median --set 'command=env fast'
    as_of_the_first_release
    program bin/fast 50
    measure --set 'command=env fast' --set measure.rounds=2
    holds "$output" '.cases[0].series[0].metrics.speed.values == [50, 50]'
}

@test "a take of 1.0 that lacks nothing is extended" {
    steady_engine
    measure
    as_of_the_first_release
    again --set measure.rounds=3
    [[ $(calls) == 2 ]]
}

@test "whatever one thing changes between two runs, bfw measures again or says what it cannot see" {
    "$ROOT/tests/faults/one_change.py" 39 --seed 1
}

@test "a library that the prefix or the directory leads to counts" {
    library() { echo "int speed(void) { return $1; }" | cc -shared -fPIC -xc - -o place/lib/libspeed.so; }
    mkdir -p place/lib && library 1
    echo 'int printf(const char *, ...), speed(void); int main(void) { printf("speed %d", speed()); }' |
        cc -xc - -Lplace/lib -lspeed -o place/linked
    in_place=(--set command=./linked --set cwd=place --set env.LD_LIBRARY_PATH=lib)
    wrapped=(--set command=place/linked --set 'wrap=env LD_LIBRARY_PATH=place/lib')
    for speed in 100 50; do
        library $speed
        [[ $(median "${in_place[@]}") == "$speed" && $(median "${wrapped[@]}") == "$speed" ]]
    done
}

@test "a program that a setup's shell runs into the work directory counts" {
    config 'vars = { v = 1; }; setup = ( { command = ["sh", "-c", "fast >${work}/m"]; } );'
    sed -i 's|"./engine ${v}"|"sed -n ${v}p ${work}/m"|' t.cfg
    follows_the_program
}

@test "a setup's own inputs and variables count" {
    config 'vars = { v = 1; }; setup = ( { command = ["sh", "-c", "echo speed $(cat source)$TENS >${work}/m"];
                                           inputs = ["source"]; pass_env = ["TENS"]; } );'
    sed -i 's|"./engine ${v}"|"sed -n ${v}p ${work}/m"|' t.cfg
    echo 1 >source
    [[ $(TENS=0 median) == 10 && $(TENS=5 median) == 15 ]]
    echo 22 >source
    [[ $(TENS=5 median) == 225 ]]
}

@test "the names of an input's subdirectories count" {
    mkdir -p models/current models/next
    echo 100 >models/current/weights && echo 50 >models/next/weights
    engine 'echo "speed $(<models/current/weights)"'
    [[ $(median --set inputs=models) == 100 ]]
    mv models/current models/backup && mv models/next models/current
    [[ $(median --set inputs=models) == 50 ]]
}

@test "a subdirectory that is renamed during a run makes it invalid" {
    mkdir -p models/a && touch models/a/weights
    engine 'mv models/a models/b; echo "speed 1"'
    measure --set inputs=models
    holds "$output" '.cases[0].status == "invalid"'
}

@test "Python's bytecode in an input condemns no run" {
    mkdir -p package/__pycache__
    engine 'touch "package/__pycache__/$n.pyc"; echo "speed 1"'
    measure --set inputs=package --set measure.rounds=2
    holds "$output" '.cases[0].status == "ok"'
}

@test "a report of cases that ran on two versions of a program says so, and passes no gate" {
    steady_engine
    config 'matrix = { size = [1, 2]; v = [100, 120]; }; compare = { axis = "v"; };' 'args = "${size}";'
    measure --gate 3
    edit engine
    measure --gate 3 --only size=1
    run -4 bfw report --gate 3
    contains "$output" './engine changed between these cases'
}

@test "a program that appears earlier on the PATH in mid-campaign is not pooled" {
    mkdir bin late
    printf '#!/bin/sh\ncp "$0" bin; echo speed 1\n' >late/fast && chmod +x late/fast
    PATH=$PATH:$PWD/late measure --set 'command=env fast' --set measure.rounds=2
    holds "$output" '.cases[0].reason | contains("bin/fast changed while bfw ran")'
}

@test "reuse says that a compiled program's files are unseen too" {
    echo 'speed 100.0' >model
    config 'matrix = { v = [1]; };'
    measure --set 'command=cat model'
    measure --set 'command=cat model'
    holds "$output" 'any(.notes[]; contains("cannot see what cat goes on to read"))'
}

@test "a module that Python runs with -m counts by content" {
    mkdir -p bench/tool
    config 'matrix = { v = [1]; };'
    for module in bench/run.py:bench.run bench/tool/__main__.py:bench.tool; do
        for speed in 100 5; do
            echo "print('speed $speed.0')" >"${module%:*}"
            [[ $(median --set "command=python3 -B -m ${module#*:}") == "$speed" ]]
        done
    done
}

@test "an inherited LD_LIBRARY_PATH that replaces a program's own library gets a warning" {
    mkdir -p own/bin own/lib other
    echo 'int f(void) { return 0; }' | cc -shared -xc - -o own/lib/libf.so
    echo 'int g; int f(void) { return 0; }' | cc -shared -xc - -o other/libf.so
    echo 'int f(void); int main(void) { return f(); }' |
        cc -xc - -Lown/lib -lf -Wl,--enable-new-dtags,-rpath,"$PWD/own/lib" -o own/bin/engine
    echo 'runner = "command"; params = { command = "own/bin/engine"; };' >own.cfg
    under() { LD_LIBRARY_PATH=$PWD/$1 bfw -q -c own.cfg "${@:2}"; }
    contains "$(under other)" "makes engine load $PWD/other/libf.so"
    contains "$(bfw report)" 'in place of its own library'
    contains "$(under other --set 'command=env own/bin/engine')" 'in place of its own library'
    lacks "$(under own/lib)" 'in place of its own library'
    lacks "$(under other --set "env.LD_LIBRARY_PATH=$PWD/other")" 'in place of its own library'
}

@test "a library that an empty entry of LD_LIBRARY_PATH leads to counts, and gets the warning" {
    library() { echo "int speed(void) { return $1; }" | cc -shared -fPIC -xc - -o "$2/libspeed.so"; }
    mkdir -p own/bin && library 7 own/bin
    echo 'int printf(const char *, ...), speed(void); int main(void) { printf("speed %d", speed()); }' |
        cc -xc - -Lown/bin -lspeed -Wl,--enable-new-dtags,-rpath,"$PWD/own/bin" -o own/bin/linked
    for speed in 100 50; do
        library $speed .
        [[ $(LD_LIBRARY_PATH=:/nowhere median --set command=own/bin/linked) == "$speed" ]]
    done
    run -0 bfw report
    contains "$output" 'makes linked load ./libspeed.so in place of its own library'
}

@test "a program that both cwd and the current directory have gets a warning" {
    mkdir old empty
    printf '#!/bin/sh\nexec "$@"\n' | tee twin >old/twin
    chmod +x twin old/twin
    echo 'runner = "command"; params = { command = "./twin"; cwd = "old"; };' >twin.cfg
    said="./twin runs from the current directory"
    contains "$(bfw -q -c twin.cfg)" "$said"
    contains "$(bfw -q -c twin.cfg --set command=env --set wrap=./twin)" "$said"
    contains "$(bfw -q -c twin.cfg --set command=env --set before=./twin)" "$said"
    lacks "$(bfw -q -c twin.cfg --set cwd=empty)" "$said"
    lacks "$(bfw -q -c twin.cfg --set cwd=.)" "$said"
    lacks "$(bfw -q -c twin.cfg --set command=old/twin)" "$said"
}

@test "args that a shell drops get a warning" {
    shell() {
        echo "runner = \"command\"; params = { command = [$1]; args = \"${2---flash}\"; };" >shell.cfg
        bfw -q -c shell.cfg -r json | jq '.cases[0].warnings | map(select(contains("the shell drops"))) | length'
    }
    [[ $(shell '"sh", "-c", "true | cat"') == 1 ]]
    [[ $(shell '"env", "bash", "-o", "pipefail", "-ec", "true", "sh"') == 1 ]]
    [[ $(shell '"sh", "-c", "true $@"') == 1 ]]
    [[ $(shell '"sh", "-c", "true $@", "sh"') == 0 ]]
    [[ $(shell '"sh", "-c", "true $0"') == 0 ]]
    [[ $(shell '"sh", "-c", "true"' '') == 0 ]]
    [[ $(shell '"echo", "-c", "512"') == 0 ]]
}

# set_up_by SCRIPT [SETTINGS] [PARAMS]: the case reports what the script has left in ${work}/data/m.
set_up_by() {
    config "${2:-vars = { v = 1; \};} setup = ( { command = [\"sh\", \"-c\", \"$1\"]; } );" "${3:-}"
    sed -i 's|"./engine ${v}"|"sed -n 1,${v}p ${work}/data/m"|' t.cfg
    mkdir -p data
    echo speed 100 >data/m
}

@test "a setup runs again, in an empty directory, whenever the runs start afresh" {
    set_up_by 'cp -r data ${work}/data'
    [[ $(median) == 100 ]]
    echo speed 50 >data/m
    [[ $(median --fresh) == 50 ]]
    echo speed 25 >data/m
    [[ $(median --store other.sqlite) == 25 ]]
    run -0 bfw -c t.cfg --fresh
}

@test "a changed input of a setup replaces its old copy" {
    set_up_by 'cp -r data ${work}/data' '' 'inputs = ["data"];'
    [[ $(median) == 100 ]]
    echo speed 50 >data/m
    [[ $(median) == 50 ]]
}

@test "two projects with one configuration do not share a setup's files" {
    set_up_by 'cp -r data ${work}/data'
    mkdir -p other/data && cp t.cfg other && echo speed 50 >other/data/m
    [[ $(median) == 100 && $(cd other && median) == 50 ]]
    [[ $(median --set measure.rounds=3) == 100 ]]
}

@test "a changed setup runs again where the baseline is skipped" {
    local settings='matrix = { v = [1, 2]; }; compare = { axis = "v"; }; measure = { rounds = 1; };
                    skip = ( { v = 1; reason = "too slow"; } );'
    for speed in 100 50; do
        set_up_by "mkdir -p \${work}/data; echo speed $speed >\${work}/data/m" "$settings"
        measure
        [[ $status == 0 ]]
        holds "$output" "[.cases[].series[].metrics.speed.median | numbers] == [$speed]"
    done
}

@test "work that a setup or before leaves in the background gets a warning" {
    steady_engine
    config 'vars = { v = 100; }; setup = ( { command = ["sh", "-c", "sleep 600 &"]; } );'
    run -0 bfw -q -c t.cfg
    contains "$output" '`setup` left work in the background'
    run -0 bfw -q -c t.cfg --set measure.rounds=9
    contains "$output" '`setup` left work in the background'
    run -0 bfw -q -c t.cfg --set measure.rounds=9
    contains "$output" '`setup` left work in the background'
    config 'vars = { v = 100; };' 'before = ["sh", "-c", "sleep 600 &"];'
    run -0 bfw -q -c t.cfg
    contains "$output" '`before` left work in the background'
}

@test "a program that a shell finds through its working directory counts" {
    for path in '$PWD/bin' '$(pwd)/bin' '`pwd`/bin' 'cd bin; $PWD'; do
        follows_the_program --set "command=[\"sh\", \"-c\", \"$path/fast | cat\"]"
    done
}

@test "an engine's PWD is its working directory" {
    mkdir sub && touch sub/{a,b,c}.dat
    printf 'all:\n\t@echo speed $(words $(wildcard $(PWD)/*.dat)).0\n' >sub/Makefile
    [[ $(median --set command=make --set cwd=sub) == 3 ]]
    [[ $(median --set command=make --set cwd=sub --set pass_env=PWD) == 3 ]]
}

@test "hard links of one program each count with the libraries beside them" {
    library() { rm -f "$2/libspeed.so" && echo "int speed(void) { return $1; }" | cc -shared -fPIC -xc - -o "$2/libspeed.so"; }
    mkdir old && library 100 old
    echo 'int printf(const char *, ...), speed(void); int main(void) { printf("speed %d", speed()); }' |
        cc -xc - -Lold -lspeed -Wl,-rpath,'$ORIGIN' -o old/linked
    cp -al old new
    config 'matrix = { v = ["old", "new"]; }; compare = { axis = "v"; }; measure = { seed = 1; };'
    both=(-q -c t.cfg --set 'command=${v}/linked' --gate 3%)
    run -0 bfw "${both[@]}"
    library 50 new
    run -3 --separate-stderr bfw "${both[@]}" -r json
    holds "$output" '[.cases[].series[].metrics.speed.median] == [100, 50]'
}

@test "a script counts after a shell's -e, and a module that is joined to -m" {
    for speed in 100 50; do
        echo "echo speed $speed" >bench
        echo "print('speed $speed')" >joined.py
        for line in 'sh -e bench' 'bash --norc -u -e bench' 'python3 -B -mjoined'; do
            [[ $(median --set "command=$line") == "$speed" ]]
        done
    done
}
