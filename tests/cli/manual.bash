# Runs the manual as a reader would type it. Load it after common and llama.

# pages: every page, relative to the checkout.
pages() { (cd "$ROOT" && printf '%s\n' README.md docs/*.md docs/*/*.md); }

# blocks LANGUAGE PAGE: the text of the page's code blocks in that language.
blocks() {
    awk -v fence="\`\`\`$1" '/^```/ { on = !open && $0 == fence; open = !open; next } on' "$ROOT/$2"
}

# follow PAGE: runs the page's sh blocks here, in order and in one shell, and fails if any command
# does. What they printed is left in $output.
follow() {
    blocks sh "$1" >"$BATS_TEST_TMPDIR/page.sh"
    run -0 bash -o pipefail -e "$BATS_TEST_TMPDIR/page.sh" </dev/null
}

# use_llama: real llama.cpp on the PATH, and a tiny model.gguf.
use_llama() {
    need_llama
    PATH=$PATH:$LLAMA_BIN
    cp "$(tiny_model --layers 1 --width 64 --ff 128 --heads 2)" model.gguf
    export OMP_THREAD_LIMIT=1 # its threads spin, which on a busy machine takes minutes
    export GGML_DISABLE_VULKAN=1 # so that all builds have the same backends
}

# two_llamas: also an older and a newer build, in old/ and new/.
two_llamas() {
    need_llama 7423
    ln -s "$LLAMA_BIN" old
    use_llama
    ln -s "$LLAMA_BIN" new
}

# engine_history WORK...: makes this a checkout of engine.c, with a commit on main for each amount
# of work. The first has the tag v1.0.
engine_history() {
    export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
    export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
    git init -q -b main
    local work number=0
    for work; do
        engine_work "$work"
        git add engine.c
        git commit -q --allow-empty -m "change $((++number))"
        ((number > 1)) || git tag v1.0
    done
}

# engine_work WORK: writes engine.c.
engine_work() { sed "s/WORK/$1/" "$DATA/manual/engine.c.in" >engine.c; }

# anchors PAGE: the anchors of its headings, as GitHub makes them.
anchors() {
    awk '/^```/ { open = !open } !open && sub(/^#+ /, "")' "$1" |
        tr '[:upper:]' '[:lower:]' | tr -cd 'a-z0-9 _\n-' | tr ' ' -
}
