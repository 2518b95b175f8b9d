# Real llama.cpp builds and tiny models, for the suites that need them. Load it after common.

# need_llama [BUILD]: sets LLAMA_BIN to the programs of that build (default 9222).
need_llama() {
    export LLAMA_BIN=$TOOLS/llama-${1:-9222}/bin
    [[ -x $LLAMA_BIN/llama-bench ]] || missing "llama.cpp ${1:-9222}"
}

# tiny_model [OPTION...]: prints the path of a model made with these options of make_tiny_gguf.py.
# It is kept for later tests, so copy it before changing it.
# shellcheck disable=SC2120
tiny_model() {
    local maker=$ROOT/tests/make_tiny_gguf.py directory
    directory=$TOOLS/models/$({ cat "$maker" && echo "$*"; } | sha256sum | cut -c1-12)
    if [[ ! -f $directory/tiny.gguf ]]; then
        mkdir -p "$directory"
        python3 "$maker" "$directory/$BASHPID.part" "$@" || return
        mv "$directory/$BASHPID.part" "$directory/tiny.gguf"
    fi
    echo "$directory/tiny.gguf"
}

# llama_config SETTINGS [MORE]: writes case.cfg, for the programs in LLAMA_BIN and ./model.gguf.
# SETTINGS are further parameters, and MORE further top-level settings.
llama_config() {
    [[ -e model.gguf ]] || ln -s "$(tiny_model)" model.gguf
    cat >case.cfg <<EOF
runner = "native-llama-bench";
params = { bin_dir = "$LLAMA_BIN"; model = "model.gguf"; models_dir = "models"; $1 };
${2:-}
EOF
}

# llama_report EXIT_CODE COMMAND [ARGUMENT...]: runs bfw on case.cfg. The report is in $output.
llama_report() {
    run --separate-stderr bfw "$2" -c case.cfg -r json "${@:3}"
    # shellcheck disable=SC2154
    [[ $status -eq $1 ]] && return
    # shellcheck disable=SC2154
    printf 'exit code %s, not %s\n%s\n%.4000s\n' "$status" "$1" "$stderr" "$output" >&2
    return 1
}

# replayed [PROGRAM]: sets LLAMA_BIN to ./bin, where PROGRAM (default llama-bench) replays the files
# beside it; see data/llama/replay. llama-bench starts with the --help of August 2026.
replayed() {
    export LLAMA_BIN=$PWD/bin
    mkdir -p bin
    cp "$DATA/llama/replay" "bin/${1:-llama-bench}"
    cp "$DATA/llama/2026-08/help.stdout" bin/llama-bench.help
}

# command_of INDEX: that case's command in $output, without the program and bfw's own flags.
command_of() { jq -r ".cases[$1].command[6:] | join(\" \")" <<<"$output"; }
