# A scripted engine, for faults and exact figures.

# engine BODY: writes ./engine, which notes its arguments in ./calls, sets $n to the number of that
# call and then runs BODY.
engine() {
    # shellcheck disable=SC2016
    printf '#!/bin/bash\necho "$*" >>calls\nn=$(wc -l <calls)\n%s\n' "$1" >engine
    chmod +x engine
}

# shellcheck disable=SC2016
steady_engine() { engine 'echo "speed $1.000"'; }

# config SETTINGS [PARAMS]: writes t.cfg, which runs ./engine with the axis or variable `v`.
config() {
    cat >t.cfg <<CONFIG
runner = "command";
params = {
  command = "./engine \${v}";
  metrics = ( { name = "speed"; pattern = "speed (\S+)"; better = "higher"; } );
  ${2:-}
};
$1
CONFIG
}

# versus VALUES [SETTINGS] [PARAMS]: the same, comparing the values of `v`.
versus() { config "matrix = { v = [$1]; }; compare = { axis = \"v\"; }; ${2:-}" "${3:-}"; }

# speed_pattern REGEX: what t.cfg looks for in the engine's output.
speed_pattern() { sed -i "s#\"speed (.S+)\"#\"$1\"#" t.cfg; }

# line_of TEXT: the number of the line of t.cfg that holds it.
line_of() { grep -nF "$1" t.cfg | cut -d: -f1; }

# edit FILE...: changes the content of each, and not what it does.
edit() { tee -a "$@" <<<'# edited' >/dev/null; }

calls() { if [[ -e calls ]]; then wc -l <calls; else echo 0; fi; }
calls_with() { grep -cxF "$1" calls; }
called() { (($(calls) >= $1)); }
gone() { ! kill -0 "$1" 2>/dev/null; }

# small_disk SIZE: mounts one at ./disk. The suite's teardown unmounts it.
small_disk() {
    mkdir disk
    mount -t tmpfs -o "size=$1" none disk || missing "the right to mount"
}

# measure [ARGUMENTS]: runs t.cfg; the JSON report is in $output.
measure() { run --separate-stderr bfw -c t.cfg -r json "$@"; }

# again [ARGUMENTS]: the same, with the calls counted anew.
again() {
    rm -f calls
    measure "$@"
}

# refused MESSAGE [ARGUMENTS]: t.cfg ends with exit code 2 and this message, and nothing ran.
refused() {
    run -2 bfw -c t.cfg "${@:2}"
    # shellcheck disable=SC2154
    contains "$output" "$1"
    [[ ! -e calls ]]
}

# search tune|bisect [ARGUMENTS]: searches t.cfg; the JSON report is in $output.
search() { run --separate-stderr bfw "$1" -c t.cfg -r json "${@:2}"; }
