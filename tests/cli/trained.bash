# A trained model, SmolLM2-135M-Instruct, for tests where random weights will not do. Load it after
# common.

# keep_made FILE COMMAND...: has COMMAND write FILE.part, unless an earlier test has made FILE.
keep_made() {
    mkdir -p "${1%/*}"
    (
        flock 9
        [[ -f $1 ]] || { "${@:2}" && mv "$1.part" "$1"; }
    ) 9>"$1.lock"
}

# need_trained_model [TYPE]: sets TRAINED_MODEL to its path as f16, or as Q8_0 (the default), Q4_0...
# It is kept for later tests, so copy it before changing it. Skips if the hub is out of reach.
need_trained_model() {
    local stem=$TOOLS/models/SmolLM2-135M-Instruct type=${1:-Q8_0} fault=0
    local unreachable=$BATS_RUN_TMPDIR/hub-unreachable quantize=$TOOLS/llama-9222/bin/llama-quantize
    export TRAINED_MODEL=$stem-$type.gguf
    [[ ! -f $TRAINED_MODEL ]] || return 0
    [[ -x $quantize ]] || missing "llama.cpp 9222"
    [[ -e $unreachable ]] || keep_made "$stem-f16.gguf" "$TOOLS/venv/bin/python" \
        "$ROOT/tests/support/make_trained_gguf.py" "$stem-f16.gguf.part" || fault=$?
    ((fault != 3)) || touch "$unreachable"
    [[ ! -e $unreachable ]] || skip "needs SmolLM2 from the model hub, which is out of reach"
    ((fault == 0)) || return "$fault"
    keep_made "$TRAINED_MODEL" "$quantize" "$stem-f16.gguf" "$TRAINED_MODEL.part" "$type"
}
