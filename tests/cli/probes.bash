# Scripted sensors, for the suites of the probes. Load it after common and scripted.
# shellcheck disable=SC2016,SC2119,SC2120,SC2154

setup() {
    common_setup
    export BFW_SYSROOT=$PWD/root FAKE_NVML=$PWD/gpu LD_LIBRARY_PATH=$BFW_BUILD/fake-nvml
    export BFW_PLUGIN_PATH=$BFW_BUILD/test-plugins/fickle
    mkdir -p root/sys/class/{drm,powercap,kfd/kfd/proc}
}

# fake PATH LINE...: replaces a file of /sys or /proc in one step.
fake() {
    mkdir -p "$(dirname "root$1")"
    printf '%s\n' "${@:2}" >"next.$$" && mv "next.$$" "root$1"
}

# nvml LINE...: replaces the state of the stand-in for NVIDIA's library in one step.
nvml() { printf '%s\n' "$@" >"next.$$" && mv "next.$$" gpu; }

# work BODY: an engine that can script the sensors, and that prints a speed after BODY.
work() { engine "$(declare -f fake nvml)"$'\n'"$1"$'\necho "speed 1"'; }

# once PROBES [VALUES]: t.cfg runs the engine once for each value of `v`, under these probes.
once() { config "matrix = { v = [${2:-1}]; }; measure = { rounds = 1; warmup = 0; probes = $1; };"; }

# figure METRIC JQ_CONDITION [CASE]: holds for the figure of the last report.
figure() { holds "$output" ".cases[${3:-0}].series[0].metrics.$1.median | $2"; }

# near METRIC VALUE SHARE [CASE]: the figure is within that share of the value.
near() { figure "$1" ". != null and (. / $2 - 1 | fabs) <= $3" "${4:-0}"; }

no_figure() { figure "$1" '. == null' "${2:-0}"; }

# warnings [CASE]: what the last report's runs, or those of one case, were warned of.
warnings() { jq -r ".cases[${1:-}].runs[].warnings[]?" <<<"$output"; }

# said_once TEXT: one run of the last report was warned of it, and the table says it once.
said_once() {
    local table
    table=$(bfw report)
    [[ $(warnings | grep -cF "$1") == 1 && $(grep -cF "$1" <<<"$table") == 1 ]] && return
    printf 'expected once: %s\nin: %s\n' "$1" "$table" >&2
    return 1
}
