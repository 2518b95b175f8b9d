#!/usr/bin/env bats
# The core and the bundled plugins meet in plugin.h and nowhere else.
load common

bundled() { printf '%s\n' "$BFW_BUILD"/lib/bfw/plugins/*.so; }

@test "every runner and reporter is a bundled shared object" {
    for name in command custom-engine native-llama-bench docker-llama-bench import-llama table json sql html; do
        run -0 bfw plugins --check "$BFW_BUILD/lib/bfw/plugins/$name.so"
    done
}

@test "each bundled plugin exports one symbol" {
    while read -r plugin; do
        run -0 nm -D --defined-only --format=just-symbols "$plugin"
        [[ $output == bfw_plugin_v1 ]]
    done < <(bundled)
}

@test "each bundled plugin gets all its symbols from system libraries" {
    while read -r plugin; do
        run -0 ldd -r "$plugin"
        lacks "$output" "$BFW_BUILD/core"
        run -1 grep -P 'undefined symbol: (?!_+(asan|ubsan|sanitizer)_)' <<<"$output"
    done < <(bundled)
}

@test "no plugin is compiled with a file of the core" {
    run -0 jq -r --arg root "$ROOT" \
        '.[] | select(.file | startswith($root + "/plugins/")) | .command | select(test("/fuzz-") | not)' \
        "$BFW_BUILD/compile_commands.json"
    contains "$output" plugins/command
    lacks "$output" "$ROOT/core"
    run -1 grep -rE '#include.*core/|\.\./core|/core\b' "$ROOT/plugins" \
        --include='*.[ch]' --include=CMakeLists.txt
}

@test "no bundled plugin starts a process itself" {
    while read -r plugin; do
        run -0 nm -D --undefined-only --format=just-symbols "$plugin"
        run -1 grep -E '^(v?fork|clone3?|system|popen|posix_spawnp?|exec[lv]p?e?)(@|$)' <<<"$output"
    done < <(bundled)
}

@test "the core names no engine outside its help text" {
    cd "$ROOT"
    run -1 grep -rniE 'llama|gguf|docker|slurm|PROFILO' core include \
        --exclude-dir=packaging --exclude='help*' --exclude=options.c
}
