# Real llama.cpp builds and tiny models, for the suites that need them. Load it after common.

# need_llama [BUILD]: sets LLAMA_BIN to the programs of that build (default 9222).
need_llama() {
    export LLAMA_BIN=$TOOLS/llama-${1:-9222}/bin
    [[ -x $LLAMA_BIN/llama-bench ]] || missing "llama.cpp ${1:-9222}"
}

# tiny_model [OPTION...]: prints the path of a model made with these options of make_tiny_gguf.py.
# It is kept for later tests, so copy it before changing it.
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
