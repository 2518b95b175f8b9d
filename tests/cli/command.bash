# For the suites of the `command` runner.

# shellcheck disable=SC2034,SC2154 # shared with the suites and with bats

# measure PARAMS [SETTINGS]: runs ./engine.sh; the report is in $output and its first case in $first.
measure() {
    printf 'runner = "command";\nparams = { command = "sh engine.sh"; %s };\n%s\n' "$1" "${2:-}" >t.cfg
    run --separate-stderr bfw -c t.cfg --fresh -r json
    first=$(jq '.cases[0]' <<<"$output")
}

# prints LINE...: an engine that prints these lines.
prints() {
    printf '%s\n' "$@" >out.txt
    echo 'cat out.txt' >engine.sh
}
