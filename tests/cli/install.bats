#!/usr/bin/env bats
# `cmake --install`, to a prefix that is then moved; the man pages and the completion.
load common

setup_file() {
    cmake --install "$BFW_BUILD" --prefix "$BATS_FILE_TMPDIR/first" >/dev/null
    export PREFIX="$BATS_FILE_TMPDIR/moved, with blanks é"
    mv "$BATS_FILE_TMPDIR/first" "$PREFIX"
}

setup() {
    common_setup
    PATH=$PREFIX/bin:$PATH
}

commands() { bfw --help | sed -nE 's/^  ([a-z][a-z-]*) .*/\1/p'; }

options_in() { grep -oP '(^| )\K--?[a-z][a-z-]*+(?!=)' | sort -u; }

manual() { mandoc -Tascii -Owidth=999 "$PREFIX/share/man/$1" | sed 's/.\x08//g'; }

@test "a moved installation does the main job from a shipped example, through a link" {
    ln -s "$PREFIX/bin/bfw" linked
    bfw-demo-engine --make-model demo
    run -0 --separate-stderr ./linked -c glm-ab --set engine=bfw-demo-engine --set model=demo \
        --set measure.rounds=2 --set threads=1 -r json
    holds "$output" '.comparisons[] | select(.variant == "cpu_pin") | .rounds == 2'
}

@test "it uses its own parts, and none of the checkout's" {
    cp -r "$PREFIX" copy
    rm copy/lib/bfw/plugins/html.so copy/share/bfw/examples/glm-ab.cfg
    run -0 copy/bin/bfw plugins
    contains "$output" custom-engine
    lacks "$output" 'html '
    run -2 copy/bin/bfw init glm-ab
    rm copy/lib/bfw/run-keeper
    echo 'runner = "command"; params = { command = "true"; };' >true.cfg
    run ! copy/bin/bfw -c true.cfg
    contains "$output" run-keeper
    run -1 grep -rIlF -e "$ROOT" -e "$BATS_FILE_TMPDIR" "$PREFIX"
    [[ -z $(find "$PREFIX" -type l) ]]
}

@test "bfw init writes each example as it is shipped" {
    for example in "$ROOT"/examples/*.cfg; do
        bfw init "$(basename "$example" .cfg)"
        cmp "$example" "${example##*/}"
    done
}

@test "the man pages are well formed" {
    mandoc -Tlint -Wwarning "$PREFIX"/share/man/man*/*
}

@test "bfw(1) and the help have the same commands and options" {
    diff <(commands | sort) \
        <(sed -nE '/^.SH COMMANDS/,/^.SH OPTIONS/s/^.IP "?\\fB([a-z-]+).*/\1/p' \
            <(sed 's/\\-/-/g' "$PREFIX/share/man/man1/bfw.1") | sort)
    diff <({ bfw --help | grep -v "^    bfw " && commands | xargs -I{} bfw {} --help; } | options_in) \
        <(manual man1/bfw.1 | sed -n '/^OPTIONS/,/^ENVIRONMENT/p' | options_in)
}

@test "the installed manual has its index, and every link leads to an installed file" {
    cd "$PREFIX/share/doc/bfw"
    for page in README.md docs/*.md docs/*/*.md; do
        grep -oP '\]\(\K(?!https?:)[^)# ]+' "$page" | sed "s|^|$(dirname "$page")/|"
    done >"$BATS_TEST_TMPDIR/links"
    grep -q docs/guide/gate.md "$BATS_TEST_TMPDIR/links"
    xargs ls -d <"$BATS_TEST_TMPDIR/links" >/dev/null
}

@test "the example in bfw.cfg(5) runs" {
    manual man5/bfw.cfg.5 | sed -n '/^EXAMPLES/,/^SEE ALSO/{/^ /p}' >gzip.cfg
    run -0 --separate-stderr bfw -c gzip.cfg --set measure.rounds=2 -r json
    holds "$output" '.comparisons[0].rounds == 2'
}

# typed TEXT EXPECTED: types TEXT and a tab in the terminal, and waits for EXPECTED on its screen.
typed() {
    tmux -S terminal send-keys C-u C-l
    tmux -S terminal send-keys -l "$1"$'\t'
    eventually screen_shows "$2" || { tmux -S terminal capture-pane -p && false; }
}

screen_shows() { [[ $(tmux -S terminal capture-pane -pN) == *"$1"* ]]; }

# completes_in SHELL_COMMAND...
completes_in() {
    touch 'my own.cfg' my-notes.txt results.sqlite
    tmux -S terminal -f /dev/null new-session -d -x 200 "$@"
    eventually screen_shows 'ready>'
    typed 'bfw bis' 'bfw bisect '
    typed 'bfw llama-b' 'bfw llama-bench '
    typed 'bfw ab --print' 'bfw ab --print-config '
    printf '#!/bin/sh\necho "  -fa, --flash-attn <0|1>"\n' >llama-bench && chmod +x llama-bench
    typed 'bfw -q ./llama-bench --fl' 'llama-bench --flash-attn '
    typed 'bfw --pri' 'bfw --print-config '
    typed 'bfw --keep' 'bfw --keep-stale '
    typed 'bfw compare --cla' 'bfw compare --classic '
    typed 'bfw plan -c glm' 'bfw plan -c glm-ab '
    typed 'bfw -c my' 'bfw -c my\ own.cfg '
    typed 'bfw init tern' 'bfw init ternary '
    typed 'bfw plugins cust' 'bfw plugins custom-engine '
    typed 'bfw report -r ht' 'bfw report -r html '
    typed 'bfw import res' 'bfw import results.sqlite '
}

teardown() { [[ ! -S terminal ]] || tmux -S terminal kill-server; }

@test "bash completes commands, options, examples, plugins and files" {
    echo 'source "$PREFIX/share/bash-completion/completions/bfw"; PS1="ready> "' >.bashrc
    completes_in env HOME="$PWD" bash --rcfile .bashrc
}

@test "zsh completes commands, options, examples, plugins and files" {
    echo 'fpath+=("$PREFIX/share/zsh/site-functions"); autoload compinit; compinit -u' >.zshrc
    echo 'bindkey -e; PS1="ready> "' >>.zshrc
    completes_in env HOME="$PWD" ZDOTDIR="$PWD" zsh -d
}

@test "every file that uses SHA-256 compiles against the interface of Nettle 4" {
    mkdir -p include/nettle
    echo '#define NETTLE_VERSION_MAJOR 4' >include/nettle/version.h
    cat >include/nettle/sha2.h <<'EOF'
#pragma once
#include_next <nettle/sha2.h>
#undef sha256_digest
void sha256_digest(struct sha256_ctx *state, uint8_t *digest);
EOF
    run -0 grep -rlE --include='*.c' 'sha256_(digest|finish)' "$ROOT/core" "$ROOT/plugins"
    cc -fsyntax-only -D_GNU_SOURCE -isystem include -I"$ROOT"/{include,core/kernel,plugins{,/lib}} \
        "${lines[@]}"
}
