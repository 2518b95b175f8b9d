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
words() { printf 'runner = "command";\n%s\n' "$1" >t.cfg; }

@test "a misspelt name gets its file, line and the nearest known name" {
    config 'matrix = { v = 1; }; measure = { round = 3; };'
    refused 't.cfg:7: unknown setting "round" (did you mean "rounds"?)'
    config 'matrix = { v = 1; };' 'pas_env = "X";'
    refused 't.cfg:5: unknown parameter "pas_env" (did you mean "pass_env"?)'
    config 'matrix = { v = 1; };' 'args = "${host.core}";'
    refused 'unknown variable "host.core" (did you mean "host.cores"?)'
    config 'matrix = { v = 1; }; compare = { axis = "w"; };'
    refused 'unknown axis "w"'
    versus '1, 2' 'vars = { unused = 1; };'
    refused 'nothing reads the variable "unused"'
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
    refused 't.cfg:7: cannot write no/such/r.json'
    refused 'which is the store' -r json,path=bfw.sqlite
    refused 'must end in .tar.gz' -r json --bundle out.zip
    refused 'cannot write the store' -r json --store no/such/store
}

@test "integers are decimal and 64-bit, and lists may mix types" {
    words 'params = { command = ["echo", 5000000000, 010, 0xFFFFFFFF, 2.5, "\d\b",]; };'
    holds "$(planned)" '.cases[0].command == ["echo", "5000000000", "10", "4294967295", "2.5", "\\d\\b"]'
}

@test "what libconfig would lose in silence is refused" {
    words 'params = { command = "true"; }; /* open'
    refused 't.cfg:2: this comment is never closed'
    words 'params = { command = "true"; }; " name = 1;'
    refused 't.cfg:2: this string is never closed'
    words 'params = { command = ["-t" "4"]; };'
    refused 'two strings stand side by side'
    words $'params = { command = ["-t"\n"4"]; };'
    refused 't.cfg:3: two strings stand side by side'
    words 'params = { command = ["echo", 9999999999999999999]; };'
    refused 'does not fit in 64 bits'
    words 'params = { command = ["echo", 1e999]; };'
    refused '1e999 is not a number'
    words 'params = { command = "a\x00z"; };'
    refused 'a string cannot hold \x00'
    words 'matrix = { size = { 7b = {}; }; };'
    refused '7b cannot be a name'
    words 'params = { command = “true”; };'
    refused 'straight double quotes'
    words $'# caf\xe9'
    refused 't.cfg:2: a byte that is not UTF-8'
    words '@include "."'
    refused 'it is a directory'
    words '@include "t.cfg"'
    refused 'does a file include itself?'
}

@test "a file as Windows saves it reads the same" {
    versus '1, 2'
    clean=$(planned)
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' t.cfg && printf '# no final newline'; } >windows
    cp windows t.cfg
    [[ $(planned) == "$clean" ]]
    tail -c +4 windows | iconv -t UTF-16 >t.cfg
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

@test "the stated limits are refused" {
    head -c 1100000 /dev/zero | tr '\0' '#' >t.cfg
    refused 'larger than the limit of 1.0 MiB'
    words "vars = $(printf '(%.0s' {1..40})"
    refused 'deeper than the limit of 32'
    words "vars = { $(printf 'a%d = 1; ' {1..2001}) };"
    refused 'more than the limit of 2000 settings'
    words "name = \"$(head -c 70000 /dev/zero | tr '\0' x)\";"
    refused 'longer than the limit of 64 KiB'
    list="[$(seq -s, 101)]"
    config "matrix = { v = $list; args = $list; wrap = $list; };"
    refused '1030301 cases, more than the limit of 1000000'
    config 'vars = { v = "${w}"; w = "${v}"; };'
    refused 'refers to itself'
    config "vars = { v = \"\${a0}\"; $(for i in {0..39}; do echo "a$i = \"\${a$((i + 1))}\${a$((i + 1))}\";"; done) a40 = \"\"; };"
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

@test "a matrix is a product with the first axis outermost, and a list of them their union" {
    for sizes in '1 1' '2 3' '4 1' '3 5'; do
        read -r a b <<<"$sizes"
        config "matrix = ( { v = [$(seq -s, "$a")]; args = [$(seq -s, -f '"%g"' "$b")]; }, { v = 0; } );"
        holds "$(planned)" "[.cases[].command[1:]] == [range(1; $a + 1) as \$v | range(1; $b + 1) | [\$v, .] | map(tostring)] + [[\"0\"]]"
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
    versus '1, 2'
    holds "$(planned --set v=5,6,7)" '[.cases[].axes.v] == [5, 6, 7]'
}

@test "skip rules match values, lists and bounds, and --only keeps the baseline" {
    versus '1, 2, 3, 4, 5' 'skip = ( { v = [2, 3]; reason = "listed"; }, { v = ">= 5"; reason = "over ${v}"; } );'
    holds "$(planned)" '[.cases[].reason] == [null, "listed", "listed", null, "over 5"]'
    holds "$(planned --only v=4)" '[.cases[].axes.v] == [1, 4]'
}

@test "host.cpus honours the affinity mask" {
    config 'vars = { v = "${host.cpus}"; };'
    first=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
    holds "$(taskset -c "$first" bfw plan -c t.cfg -r json)" '.cases[0].command[1] == "1"'
}

@test "plan creates no store and no report, and init writes an example that runs" {
    versus '1, 2' 'reports = ( { reporter = "json"; path = "r.json"; } );'
    run -0 bfw plan -c t.cfg
    [[ ! -e bfw.sqlite && ! -e r.json && ! -e calls ]]
    bfw init
    run -2 bfw init
    holds "$(bfw -q -c command-ab.cfg --set measure.rounds=1 -r json)" '[.cases[].status] == ["ok", "ok"]'
}
