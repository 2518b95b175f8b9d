#!/usr/bin/env bats
# Every way in which a plugin can be wrong: the message names its file, and the others work.
# bats file_tags=slow
load common

setup() {
    common_setup
    PLUGINS=$BFW_BUILD/test-plugins
    FAULTY=$PLUGINS/faulty/faulty.so
    mkdir plugins
    export BFW_PLUGIN_PATH=$PWD/plugins
    echo 'runner = "command"; params = { command = "true"; };' >healthy.cfg
    echo 'runner = "faulty";' >faulty.cfg
    cat >both.cfg <<'CFG'
matrix = { kind = { bad = { runner = "faulty"; };
                    good = { runner = "command"; command = "true"; }; }; };
CFG
    printf 'faulty rows\n' >rows.txt
}

# refused FILE CAUSE: FILE is in plugins/, and is turned away for CAUSE.
refused() {
    run -1 bfw plugins --check "plugins/$1"
    contains "$output" "$1"
    contains "$output" "$2"
    run --separate-stderr bfw plugins
    contains "$stderr" "$1"
    contains "$stderr" "$2"
    contains "$output" custom-engine
    run -0 --separate-stderr bfw -c healthy.cfg --fresh -r json
    holds "$output" '.cases[0].status == "ok"'
}

# flawed FAULT CAUSE
flawed() {
    cp "$FAULTY" plugins
    export FAULT=$1
    refused faulty.so "$2"
}

# each_way PLACE COMMAND...: runs COMMAND, with the way's cause, under each fault at PLACE.
each_way() {
    local place=$1 way
    shift
    cp "$FAULTY" plugins
    for way in 'segv=Segmentation fault' 'abort=Aborted' 'exit=exit' 'hang=hung'; do
        echo "with $place:${way%=*}"
        rm -f bfw.sqlite*
        export FAULT=$place:${way%=*} BFW_HOOK_TIMEOUT=60
        [[ $way != hang* ]] || BFW_HOOK_TIMEOUT=1
        "$@" "${way#*=}"
    done
}

@test "a sound plugin passes the check" {
    run -0 bfw plugins --check "$FAULTY"
    contains "$output" faulty
    cp "$FAULTY" .
    run -0 bfw plugins --check faulty.so
}

@test "the check names a file that is not there" {
    run -1 bfw plugins --check absent.so
    contains "$output" absent.so
    contains "$output" 'No such file'
}

@test "not a library" {
    seq 100 >plugins/text.so
    refused text.so ELF
}

@test "an empty file" {
    touch plugins/empty.so
    refused empty.so 'too short'
}

@test "a library cut short" {
    head -c 2000 "$FAULTY" >plugins/cut.so
    ASAN_OPTIONS=handle_sigbus=0 refused cut.so 'Bus error'
}

@test "no entry point" {
    cp "$PLUGINS/no-symbol/no-symbol.so" plugins
    refused no-symbol.so bfw_plugin_v1
}

@test "the entry point of a later ABI" {
    cp "$PLUGINS/next-abi/next-abi.so" plugins
    refused next-abi.so newer
}

@test "a missing library" {
    cp "$PLUGINS/dependent/dependent.so" plugins
    refused dependent.so libabsent.so
}

@test "an undefined symbol" {
    cp "$PLUGINS/undefined/undefined.so" plugins
    refused undefined.so nowhere_defined
}

@test "it needs a newer host" { flawed newer newer; }
@test "it returns no description" { flawed null NULL; }
@test "it lacks BFW_PLUGIN_INIT" { flawed no-init BFW_PLUGIN_INIT; }
@test "it has no name" { flawed no-name name; }
@test "its name has capitals and blanks" { flawed bad-name name; }
@test "its name is a wild pointer" { ASAN_OPTIONS=handle_segv=0 flawed wild-name 'Segmentation fault'; }
@test "it has no hooks" { flawed no-hooks run; }
@test "a default is not JSON" { flawed default depth; }
@test "a default has the wrong type" { flawed mistyped depth; }
@test "a parameter has no type" { flawed untyped depth; }
@test "a parameter is declared twice" { flawed twice depth; }
@test "a parameter belongs to the host" { flawed reserved env; }
@test "its tools are not JSON" { flawed tools tools; }

@test "a plugin that 1.0 bundled wins over one of the same name" {
    flawed duplicate table.so
    run -0 --separate-stderr bfw -c healthy.cfg -r table
    contains "$output" wall_s
    lacks "$output" 'first half'
}

@test "a user's runner keeps every name that 1.0 left free" {
    local file free=0
    cp "$FAULTY" plugins
    for file in "$BFW_BUILD"/lib/bfw/plugins/*.so; do
        FAULTY_NAME=$(basename "$file" .so)
        export FAULTY_NAME
        case $FAULTY_NAME in
        command | custom-engine | *-llama-bench | html | import-llama | json | sql | table)
            run -1 bfw plugins --check plugins/faulty.so
            contains "$output" 'is a duplicate'
            continue
            ;;
        esac
        run -0 bfw plugins --check plugins/faulty.so
        echo "runner = \"$FAULTY_NAME\"; measure = { rounds = 1; };" >"$FAULTY_NAME.cfg"
        run -0 --separate-stderr bfw -c "$FAULTY_NAME.cfg" -q -r json
        [[ -z $stderr ]]
        holds "$output" '.cases[0].series[0].metrics.score.values == [1]'
        free=$((free + 1))
    done
    ((free >= 12))
}

@test "a bundled probe works beside a user's runner of its name" {
    cp "$FAULTY" plugins
    echo 'runner = "command"; params = { command = "sleep 0.6"; };
          measure = { rounds = 1; warmup = 0; probes = ["memory"]; };' >slow.cfg
    FAULTY_NAME=memory run -0 --separate-stderr bfw -c slow.cfg -r json
    holds "$output" '.cases[0].series[0].metrics.ram_bytes.values[0] > 0'
}

@test "of two other plugins with one name, the first in the path wins" {
    mkdir later
    cp "$FAULTY" plugins/first.so
    cp "$FAULTY" later/second.so
    BFW_PLUGIN_PATH=$PWD/plugins:$PWD/later run --separate-stderr bfw plugins
    [[ $stderr == *second.so*first.so* ]]
    contains "$output" 'goes wrong on request'
}

@test "a configuration that needs a broken plugin is told of its file" {
    cp "$FAULTY" plugins
    FAULT=newer run -2 bfw -c faulty.cfg
    contains "$output" faulty.so
    contains "$output" newer
}

@test "plugins in the current directory are loaded only when asked for" {
    cp "$FAULTY" .
    cp "$FAULTY" plugins
    mkdir -p lib/bfw/plugins
    cp "$FAULTY" lib/bfw/plugins
    touch unloaded
    export FAULT=load:chatter FAULT_ONCE=$PWD/unloaded
    for path in '' : /nonexistent: :/nonexistent; do
        BFW_PLUGIN_PATH=$path run -2 bfw -c faulty.cfg
        BFW_PLUGIN_PATH=$path run bfw plugins
        [[ -e unloaded ]]
    done
    BFW_PLUGIN_PATH='' run -0 bfw -c faulty.cfg --plugin-dir .
    [[ ! -e unloaded ]]
}

@test "a fault while it is loaded" { each_way load refused faulty.so; }
@test "a fault in its entry point" { each_way entry refused faulty.so; }

stops_before_running() {
    run -2 bfw -c faulty.cfg
    contains "$output" faulty.so
    contains "$output" "$1"
    [[ ! -e bfw.sqlite ]]
}

@test "a fault in check stops bfw before anything runs" { each_way check stops_before_running; }

costs_its_case() {
    run -1 --separate-stderr bfw -c both.cfg -r json
    holds "$output" '[.cases[].status] == ["failed", "ok"]'
    contains "$(jq -r '.cases[0].reason' <<<"$output")" faulty.so
    contains "$(jq -r '.cases[0].reason' <<<"$output")" "$1"
}

@test "a fault in describe costs its case" { each_way describe costs_its_case; }
@test "a fault in prepare costs its case" { each_way prepare costs_its_case; }
@test "a fault in run costs its case" { each_way run costs_its_case; }

@test "a single crash costs a single run" {
    cp "$FAULTY" plugins
    touch once
    FAULT=run:segv FAULT_ONCE=$PWD/once run -0 --separate-stderr \
        bfw -c faulty.cfg --set measure.rounds=3 -r json
    holds "$output" '.cases[0] | .status == "ok" and .failed_runs == 1'
    holds "$output" '.cases[0].series[0].metrics.score.n >= 2'
}

@test "no result, a status that does not exist, or a fingerprint that never comes, is a failure" {
    cp "$FAULTY" plugins
    for fault in silent status unprepared; do
        FAULT=$fault run -1 --separate-stderr bfw -c both.cfg -r json
        holds "$output" '[.cases[].status] == ["failed", "ok"] and (.cases[0].reason | length) > 0'
    done
}

@test "what a plugin prints stays out of the results" {
    cp "$FAULTY" plugins
    for place in load entry describe run; do
        FAULT=$place:chatter run -0 --separate-stderr bfw -c faulty.cfg --fresh -r json
        holds "$output" '.cases[0].status == "ok"'
    done
}

costs_its_report() {
    echo earlier >faulty.txt
    rm -f other.json
    run -1 bfw -c healthy.cfg -r faulty,path=faulty.txt -r json,path=other.json
    contains "$output" faulty.so
    contains "$output" "$1"
    [[ $(<faulty.txt) == earlier ]]
    holds "$(<other.json)" '.cases[0].status == "ok"'
}

@test "a fault in report leaves the earlier file, and the other reports" {
    each_way report costs_its_report
}

imports_nothing() {
    run -2 bfw import rows.txt
    contains "$output" faulty.so
    contains "$output" "$1"
    run bfw report -r json
    lacks "$output" '"score"'
}

@test "a fault in recognise" { each_way recognise imports_nothing; }
@test "a fault in read imports none of the file" { each_way read imports_nothing; }

@test "an importer that crashes on every file does not keep the others from theirs" {
    cp "$FAULTY" plugins
    bfw -q -c healthy.cfg --store other.sqlite >/dev/null
    FAULT=recognise:segv run -0 bfw import other.sqlite
}

# compare_exits CODE CAUSE
compare_exits() {
    run "-$1" bfw compare -i rows.txt -b r1 -c r2
    contains "$output" faulty.so
    contains "$output" "$2"
}

@test "a fault in list_revisions costs a warning" { each_way list_revisions compare_exits 0; }
@test "a fault in arrange costs the comparison" { each_way arrange compare_exits 2; }

# find_hooks_parent [OPTION]: sets $parent to that of the process in which the hook ran.
find_hooks_parent() {
    cp "$FAULTY" plugins
    bfw -q -c faulty.cfg "$@" -r json >report.json &
    wait $!
    parent=$(jq -e '.cases[0].details.parent' report.json)
}

@test "hooks run in a process of their own" {
    find_hooks_parent
    [[ $parent != "$BASHPID" ]]
}

@test "--no-fork runs hooks in bfw's own process, for a debugger" {
    find_hooks_parent --no-fork
    [[ $parent == "$BASHPID" ]]
}
