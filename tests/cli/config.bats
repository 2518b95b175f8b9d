#!/usr/bin/env bats
# The configuration language, and what is refused.
# shellcheck disable=SC2016
load common
load scripted

setup() {
    common_setup
    steady_engine
}

planned() { bfw plan -c t.cfg -r json "$@"; }

# words SETTINGS: writes a t.cfg that has them on its second line.
words() { printf 'runner = "command";\n%s\n' "$1" >t.cfg; }

# numbers COUNT: the list from 1 to COUNT.
numbers() { echo "[$(seq -s, "$1")]"; }

# repeated COUNT CHARACTER
repeated() { head -c "$1" /dev/zero | tr '\0' "$2"; }

@test "a misspelt setting or parameter gets its file, line and the nearest known name" {
    config 'matrix = { v = 1; }; measure = { round = 3; };'
    refused "t.cfg:$(line_of round): "'unknown setting "round" (did you mean "rounds"?)'
    config 'matrix = { v = 1; };' 'pas_env = "X";'
    refused "t.cfg:$(line_of pas_env): "'unknown parameter "pas_env" (did you mean "pass_env"?)'
}

@test "an unknown variable or axis is refused by name" {
    config 'matrix = { v = 1; };' 'args = "${host.core}";'
    refused 'unknown variable "host.core" (did you mean "host.cores"?)'
    config 'matrix = { v = 1; }; compare = { axis = "w"; };'
    refused 'unknown axis "w"'
}

@test "a variable that nothing reads is refused" {
    versus '1, 2' 'vars = { unused = 1; };'
    refused 'nothing reads the variable "unused"'
}

@test "a wrong --set or --only is refused by name" {
    versus '1, 2'
    refused 'unknown metric "sped" (did you mean "speed"?)' --set compare.metric=sped
    refused 'unknown baseline "3"' --set compare.baseline=3
    refused 'expected a percentage' --set compare.margin=2
    refused 'unknown runner "comand" (did you mean "command"?)' --set runner=comand
    refused '--set arg: unknown parameter or variable "arg"' --set arg=1
    refused '--only v: unknown value "9"' --only v=9
}

@test "output paths are checked before the first run" {
    versus '1, 2' 'reports = ( { reporter = "json"; path = "no/such/r.json"; } );'
    refused "t.cfg:$(line_of no/such): cannot write no/such/r.json"
    refused 'which is the store' -r json,path=bfw.sqlite
    refused 'must end in .tar.gz' -r json --bundle out.zip
    refused 'cannot write the store' -r json --store no/such/store
}

@test "integers are decimal and 64-bit, and lists may mix types" {
    words 'params = { command = ["echo", 5000000000, 010, 0xFFFFFFFF, 2.5, "\d\b",]; };'
    holds "$(planned)" '.cases[0].command == ["echo", "5000000000", "10", "4294967295", "2.5", "\\d\\b"]'
}

@test "a comment or string that is never closed is refused" {
    words 'params = { command = "true"; }; /* open'
    refused 't.cfg:2: this comment is never closed'
    words 'params = { command = "true"; }; " name = 1;'
    refused 't.cfg:2: this string is never closed'
}

@test "a missing comma does not join two strings" {
    words 'params = { command = ["-t" "4"]; };'
    refused 'two strings stand side by side'
    words $'params = { command = ["-t"\n"4"]; };'
    refused 't.cfg:3: two strings stand side by side'
}

@test "a value that libconfig would change in silence is refused" {
    words 'params = { command = ["echo", 9999999999999999999]; };'
    refused 'does not fit in 64 bits'
    words 'params = { command = ["echo", 1e999]; };'
    refused '1e999 is not a number'
    words 'params = { command = "a\x00z"; };'
    refused 'a string cannot hold \x00'
}

@test "a syntax error that is easy to type or paste is named" {
    words 'matrix = { size = { 7b = {}; }; };'
    refused '7b cannot be a name'
    words 'params = { command = “true”; };'
    refused 'straight double quotes'
    words $'# caf\xe9'
    refused 't.cfg:2: a byte that is not UTF-8'
}

@test "an include of a directory, or of the file itself, is refused" {
    words '@include "."'
    refused 'it is a directory'
    words '@include "t.cfg"'
    refused 'does a file include itself?'
}

@test "a file as Windows saves it reads the same" {
    versus '1, 2'
    clean=$(planned)
    { sed 's/$/\r/' t.cfg && printf '# no final newline'; } >windows
    byte_order_mark=$'\xef\xbb\xbf'
    { printf %s "$byte_order_mark" && cat windows; } >t.cfg
    [[ $(planned) == "$clean" ]]
    iconv -t UTF-16 windows >t.cfg
    [[ $(planned) == "$clean" ]]
}

@test "an include is relative to its file, and errors name it" {
    mkdir sub
    printf 'runner = "command";\n@include "more.cfg"\nname = "n";\n' >sub/a.cfg
    printf '\nparams = { command = "true"; };\n' >sub/more.cfg
    holds "$(bfw plan -c sub/a.cfg -r json)" '.cases[0].name == "n"'
    echo 'mesure = {};' >>sub/more.cfg
    run -2 bfw plan -c sub/a.cfg
    contains "$output" 'sub/more.cfg:3: unknown setting "mesure"'
}

@test "a file past a stated limit is refused" {
    repeated 1100000 '#' >t.cfg
    refused 'larger than the limit of 1.0 MiB'
    words "vars = $(repeated 40 '(')"
    refused 'deeper than the limit of 32'
    words "vars = { $(printf 'a%d = 1; ' {1..2001}) };"
    refused 'more than the limit of 2000 settings'
    words "name = \"$(repeated 70000 x)\";"
    refused 'longer than the limit of 64 KiB'
}

@test "a matrix of too many cases is refused" {
    config "matrix = { v = $(numbers 101); args = $(numbers 101); wrap = $(numbers 101); };"
    refused '1030301 cases, more than the limit of 1000000'
}

@test "variables that refer to each other in a circle are refused" {
    config 'vars = { v = "${w}"; w = "${v}"; };'
    refused 'refers to itself'
}

@test "a variable that doubles forty times is refused" {
    doublings=$(for i in {0..39}; do printf 'a%d = "${a%d}${a%d}"; ' "$i" $((i + 1)) $((i + 1)); done)
    config 'vars = { v = "${a0}"; a40 = ""; '"$doublings"' };'
    refused 'more than the limit of 4 MiB'
}

@test "commands are split before references are filled in, and no shell runs" {
    words 'vars = { one = "a b; $(touch hit)"; many = ["c", "d e"]; };
           params = { command = "echo ${one} ${many} '\''f g'\'' $${one} h\i"; };'
    holds "$(planned)" '.cases[0].command == ["echo", "a b; $(touch hit)", "c", "d e", "f g", "${one}", "h\\i"]'
    bfw -q -c t.cfg
    [[ ! -e hit ]]
}

@test "overlays merge env, append args and replace the rest, in order" {
    words 'params = { command = "env"; args = "-u A"; env = { A = 1; B = 1; }; cwd = "/"; };
           matrix = { params = { args = "-u B"; }; mode = { x = { args = "-u C"; env = ["B=2"]; cwd = "/tmp"; }; }; };'
    holds "$(planned --set args=-0 --set env.C=3)" \
        '.cases[0].params | .args == ["-u", "A", "-u", "B", "-u", "C", "-0"] and .env == {A: "1", B: "2", C: "3"} and .cwd == "/tmp"'
}

@test "a second --set args adds to the first, and a second --set env warns" {
    words 'params = { command = "echo"; args = "a"; };'
    holds "$(planned --set 'args=b "c d"' --set 'args=["e f"]' --set params.args=g)" \
        '.cases[0].command == ["echo", "a", "b", "c d", "e f", "g"]'
    run -0 bfw plan -c t.cfg --set env=A=1 --set env=B=2
    contains "$output" '--set env replaces the variables of an earlier --set'
    run -0 bfw plan -c t.cfg --set env.A=1 --set env.B=2
    lacks "$output" replaces
}

@test "a matrix is a product with the first axis outermost, and a list of them their union" {
    for sizes in '1 1' '2 3' '4 1' '3 5'; do
        read -r outer inner <<<"$sizes"
        config "matrix = ( { v = $(numbers "$outer"); args = $(numbers "$inner" | jq -c 'map(tostring)'); }, { v = 0; } );"
        expected=$(for v in $(seq "$outer"); do seq -f "$v,%g" "$inner"; done && echo 0)
        [[ $(planned | jq -r '.cases[].command[1:] | join(",")') == "$expected" ]]
    done
}

@test "random matrices match a model, in any order and over any shards" {
    run -0 "$ROOT/tests/faults/matrix.py" 8
    [[ $output == '8 matrices were as described' ]]
}

@test "--set keeps the type of what it sets" {
    config 'vars = { v = "abc"; n = 4; flags = ["x"]; };' 'args = "${n} ${flags}";'
    holds "$(planned --set v=1234e56 --set n=8 --set 'flags=["a", "b c"]')" '.cases[0].command == ["./engine", "1234e56", "8", "a", "b c"]'
    refused 'expected a number, not "0,5"' --set n=0,5
}

@test "--set gives an axis a list of values" {
    versus '1, 2'
    holds "$(planned --set v=5,6,7)" '[.cases[].axes.v] == [5, 6, 7]'
}

@test "skip rules match values, lists and bounds" {
    versus '1, 2, 3, 4, 5' 'skip = ( { v = [2, 3]; reason = "listed"; }, { v = ">= 5"; reason = "over ${v}"; } );'
    holds "$(planned)" '[.cases[].reason] == [null, "listed", "listed", null, "over 5"]'
}

@test "--only keeps the baseline" {
    versus '1, 2, 3, 4, 5' 'skip = { v = [2, 3, 5]; };'
    holds "$(planned --only v=4)" '[.cases[].axes.v] == [1, 4]'
}

@test "host.cpus honours the affinity mask" {
    config 'vars = { v = "${host.cpus}"; };'
    holds "$(on_one_cpu bfw plan -c t.cfg -r json)" '.cases[0].command[1] == "1"'
}

@test "plan creates no store and no report" {
    versus '1, 2' 'reports = ( { reporter = "json"; path = "r.json"; } );'
    run -0 bfw plan -c t.cfg
    [[ ! -e bfw.sqlite && ! -e r.json && ! -e calls ]]
}

@test "init writes an example that runs, and will not write over it" {
    bfw init
    run -2 bfw init
    holds "$(bfw -q -c command-ab.cfg --set measure.rounds=1 -r json)" '[.cases[].status] == ["ok", "ok"]'
}

@test "a version or a name that loses a zero as a number gets a warning, and a padded decimal none" {
    config 'matrix = { v = [2.9, 2.10, 007]; };'
    run -0 bfw plan -c t.cfg
    contains "$output" "t.cfg:$(line_of 2.10): 2.10 is read as the number 2.1;"
    contains "$output" '007 is read as the number 7;'
    config 'matrix = { v = [0, 0.10, 1.00, 1.05, 1.50, 2.0, 10, 0x10]; };'
    run -0 bfw plan -c t.cfg
    lacks "$output" 'is read as'
    run -0 bfw plan -c t.cfg --set v=3.9,3.20
    contains "$output" '--set v: 3.20 is read as the number 3.2;'
}

@test "an axis that a string turns into a variable warns that its parameter keeps the default" {
    planned() {
        echo "runner = \"openai-server\"; matrix = { users = [2, 4]; };
              params = { url = \"http://127.0.0.1:9\"; $1 };" >t.cfg
        run --separate-stderr bfw plan -c t.cfg -r json
    }
    planned 'model = "m-${users}";'
    contains "$stderr" 'the axis users is a variable, so the parameter of that name keeps its default'
    holds "$output" '[.cases[].params.users] == [[1], [1]]'
    for params in 'model = "m";' 'model = "m-${users}"; users = "${users}";'; do
        planned "$params"
        lacks "$stderr" 'is a variable'
        holds "$output" '[.cases[].params.users] == [[2], [4]]'
    done
}
