#!/usr/bin/env bats
# A third party's view: an installed bfw, and nothing of the checkout.
load common

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/prefix
    cmake --install "$BFW_BUILD" --prefix "$PREFIX" >/dev/null
    export PKG_CONFIG_PATH=$PREFIX/share/pkgconfig
}

setup() {
    common_setup
    PATH=$PREFIX/bin:$PATH
    cp -r "$PREFIX/share/bfw/examples/plugin/." .
    head -c 4M /dev/zero >weights
}

# compile COMPILER SOURCE [OPTION...]: builds it in build/ by way of pkg-config.
compile() {
    local compiler=$1 source=$2 name=${2##*/} flags
    shift 2
    read -ra flags < <(pkg-config --cflags bfw)
    mkdir -p build
    "$compiler" -shared -fPIC -Wall -Werror "${flags[@]}" "$@" "$source" -o "build/${name%.*}.so"
}

@test "the example builds through find_package, and its runner and reporter work" {
    cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    cmake --build build
    contains "$(<build/compile_commands.json)" "$PREFIX/include"
    for name in read-speed verdicts; do
        run -0 bfw plugins --check "build/$name.so"
        [[ $(nm -D --defined-only --format=just-symbols "build/$name.so") == bfw_plugin_v1 ]]
    done
    run -0 bfw -c blocks.cfg --plugin-dir build --set file=weights --set block=16,1M \
        --set measure.rounds=8
    contains "$output" mib_s
    holds "$(<verdicts.jsonl)" 'keys == ["baseline", "speedup", "variant", "verdict"]'
    holds "$(<verdicts.jsonl)" '.variant == "1M" and .speedup > 1'
    run -0 --separate-stderr bfw report --plugin-dir build -r verdicts,only=slower
    [[ -z $output ]]
}

@test "the example builds through pkg-config, and is found in its plugindir" {
    compile cc read-speed.c
    cp -r "$PREFIX" own
    cp build/read-speed.so "$(PKG_CONFIG_PATH=own/share/pkgconfig pkg-config --variable=plugindir bfw)"
    run -0 own/bin/bfw plugins read-speed
    contains "$output" 'bytes to read at a time'
    contains "$output" MiB/s
    [[ "bfw $(pkg-config --modversion bfw)" == "$(bfw --version)" ]]
}

@test "the example runner refuses, invalidates and goes stale as the tutorial says" {
    compile cc read-speed.c
    export BFW_PLUGIN_PATH=$PWD/build
    printf 'runner = "read-speed";\nparams = { file = "weights"; };\n' >one.cfg
    run -2 bfw -c one.cfg --set block=0
    contains "$output" 'at least one byte'
    bfw -q -c one.cfg
    truncate -s 0 weights
    run -0 --separate-stderr bfw plan -c one.cfg -r json
    holds "$output" '.cases[0].stale | contains("file")'
    run -1 --separate-stderr bfw -c one.cfg -r json
    holds "$output" '.cases[0] | .status == "invalid" and (.reason | contains("not empty"))'
}

@test "the tutorial's first runner builds and measures" {
    awk '/^```c$/ && !seen { seen = on = 1; next } /^```$/ { on = 0 } on' \
        "$ROOT/docs/internals/plugins.md" >hello.c
    compile cc hello.c
    echo 'runner = "hello";' >hello.cfg
    run -0 --separate-stderr bfw -c hello.cfg --plugin-dir build -r json
    holds "$output" '.cases[0].series[0].metrics.tok_s.median == 42.5'
}

@test "a plugin in C++ loads, throws and catches" {
    compile c++ "$ROOT/tests/plugins/cxx-runner.cpp" -std=c++20
    echo 'runner = "cxx-runner"; matrix = { count = [100, 0]; };' >sum.cfg
    run -1 --separate-stderr bfw -c sum.cfg --plugin-dir build -r json
    holds "$output" '.cases[0].series[0].metrics.sum.median == 5050'
    holds "$output" '.cases[1] | .status == "failed" and (.reason | contains("nothing to add up"))'
}

@test "the header compiles alone and strictly, as C99 to C17 and C++11 to C++20" {
    for standard in c99 c11 c17 c++11 c++17 c++20; do
        cc -x "${standard%??}" -std="$standard" -pedantic-errors -Wall -Wextra -Werror -fsyntax-only \
            -I"$PREFIX/include" - <<<'#include <bfw/plugin.h>'
    done
}
