#!/usr/bin/env bats
# What a build depends on: the working tree as git sees it, its tools and their variables.
# shellcheck disable=SC2016,SC2154
load common

export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

commit() { git -C "$1" add -A && git -C "$1" commit -qm change; }

# built_by STEP: the step prints a speed, which the case then reports.
built_by() {
    cat >t.cfg <<CONFIG
runner = "command";
params = {
  build = { source = "src"; steps = ( ["sh", "-c", "{ $1; } >\${build.dir}/speed"] ); };
  command = "cat \${build.dir}/speed";
  metrics = ( { name = "speed"; pattern = "^([0-9]+)"; better = "higher"; } );
};
CONFIG
}

speed() { bfw -q -c t.cfg -r json "$@" | jq '[.cases[0].series[].metrics.speed.median | numbers][0]'; }

with_submodule() {
    git init -q -b master lib && echo 100 >lib/speed && commit lib
    git -C src -c protocol.file.allow=always submodule -q add "$PWD/lib" lib
    commit src
    built_by 'cat lib/speed'
}

setup() {
    common_setup
    git init -q -b master src
    mkdir src/fast src/slow
    echo 100 >src/fast/speed
    echo 50 >src/slow/speed
    commit src
}

@test "the compiler's variables count" {
    built_by 'echo $CFLAGS$CPPFLAGS'
    [[ $(CFLAGS=100 speed) == 100 && $(CFLAGS=50 speed) == 50 ]]
    [[ $(CPPFLAGS=7 speed) == 7 && $(CPPFLAGS=8 speed) == 8 ]]
}

@test "a program outside the source that a step names counts" {
    built_by "$PWD/tool"
    printf '#!/bin/sh\necho 100\n' >tool && chmod +x tool
    [[ $(speed) == 100 ]]
    sed -i s/100/50/ tool
    [[ $(speed) == 50 ]]
}

@test "a link to a directory counts by its target" {
    built_by 'cat chosen/speed'
    ln -s fast src/chosen
    [[ $(speed) == 100 ]]
    ln -sfn slow src/chosen
    [[ $(speed) == 50 ]]
}

@test "a file that has become a directory, and the reverse, are built as they are" {
    built_by 'cat fast/speed/now slow | tail -1'
    rm -r src/fast/speed src/slow
    mkdir src/fast/speed && echo 1 >src/fast/speed/now
    echo 70 >src/slow
    [[ $(speed) == 70 ]]
}

@test "the mode of a changed file counts" {
    built_by 'test -x fast/speed && echo 2 || echo 1'
    echo 101 >src/fast/speed
    [[ $(speed) == 1 ]]
    chmod +x src/fast/speed
    [[ $(speed) == 2 ]]
}

@test "a commit is built with its submodules" {
    with_submodule
    [[ $(speed --set build.ref=master) == 100 ]]
}

@test "a submodule counts with its own commit and its own edits" {
    with_submodule
    echo 60 >src/lib/speed
    [[ $(speed) == 60 ]]
    echo 50 >src/lib/speed && commit src/lib
    [[ $(speed) == 50 && $(speed --set build.ref=master) == 100 ]]
}

@test "untracked files that are taken for notes are named" {
    built_by 'cat fast/speed'
    touch src/tuning.json
    contains "$(bfw -c t.cfg)" 'leaves out untracked files that look like results or notes (tuning.json)'
    mv src/tuning.json src/tuning.sqlite
    touch src/bfw.sqlite
    contains "$(bfw -c t.cfg --store src/own.sqlite)" 'results or notes (tuning.sqlite)'
}

@test "an input that a step names counts, and other inputs cause no build" {
    mkdir headers && echo 100 >headers/speed && echo one >data
    built_by "echo >>$PWD/builds; cat $PWD/headers/*"
    [[ $(speed --set "inputs=$PWD/headers") == 100 ]]
    echo 50 >headers/speed
    [[ $(speed --set "inputs=$PWD/headers") == 50 ]]
    speed --set inputs=data
    echo other >data
    speed --set inputs=data
    [[ $(wc -l <builds) == 3 ]]
}

@test "a static library that a step names counts" {
    built_by "cat $PWD/libk.a"
    echo 100 >libk.a
    [[ $(speed) == 100 ]]
    echo 50 >libk.a
    [[ $(speed) == 50 ]]
}

@test "new runs on an earlier build say what bfw cannot see of it" {
    built_by 'echo 100'
    lacks "$(bfw -q -c t.cfg)" 'an earlier build'
    contains "$(bfw -q -c t.cfg --fresh)" 'an earlier build'
}

@test "a build that the case does not use gets a warning" {
    built_by 'echo 100'
    holds "$(bfw -q -c t.cfg -r json)" '.cases[0].warnings == []'
    holds "$(bfw -q -c t.cfg -r json --set 'command=echo 50')" 'any(.notes[]; contains("may not be what was built"))'
    contains "$(bfw report)" 'may not be what was built'
}

@test "a compiler's variable in env gets a warning, since the build does not see it" {
    built_by 'echo 100'
    holds "$(bfw -q -c t.cfg -r json --set env.CFLAGS=-O3 --set env.THREADS=2)" \
        '.cases[0].warnings | length == 1 and (.[0] | contains("CFLAGS to the engine, and not to its build"))'
}

@test "steps that take a ref's sources from the checkout get a warning" {
    touch src/engine.c src/fast/Makefile && commit src
    touch src/driver.c
    warnings() { built_by "echo 100; : $1" && bfw -q -c t.cfg -r json --set "build.ref=$2" | jq .cases[0].warnings; }
    for words in "-S$PWD/src" '${config_dir}/src/engine.c' "-C $PWD/src/fast/"; do
        holds "$(warnings "$words" master)" 'length == 1 and (.[0] | contains("your working tree whatever"))'
    done
    holds "$(warnings "$PWD/src" .)" '. == []'
    holds "$(warnings "engine.c $PWD/src/driver.c $PWD/src/slow/speed" master)" '. == []'
    holds "$(warnings "$PWD/src/engine.c -I\${build.source}" master)" '. == []'
}

@test "a program from elsewhere that the build has too gets a warning" {
    built_by 'cp /bin/cat ${build.dir}; echo 100'
    holds "$(bfw -q -c t.cfg -r json)" 'any(.cases[0].warnings[]; endswith("own ${build.dir}/cat"))'
    holds "$(bfw -q -c t.cfg -r json --set 'env.PATH=${build.dir}')" '.cases[0].warnings == []'
}

@test "a Python module of the checkout that hides the build's gets a warning" {
    mkdir src/engine
    echo 'print(100)' >src/engine/__init__.py
    echo 'import engine' >src/bench.py
    commit src
    echo 'print(50)' >src/engine/__init__.py
    built_by true
    measured() {
        bfw -q -c t.cfg -r json --set build.ref=master --set "cwd=$1" --set "command=$2" "${@:3}" |
            jq -c '.cases[0] | [.series[0].metrics.speed.median, (.warnings | map(test("^Python finds .* before the build")))]'
    }
    local path=(--set 'env.PYTHONPATH=${build.source}')
    [[ $(measured src 'python3 -B -m bench' "${path[@]}") == '[50,[true]]' ]]
    [[ $(measured . 'python3 -B src/bench.py' "${path[@]}") == '[50,[true]]' ]]
    [[ $(measured src 'env PYTHONPATH=${build.source} python3 -B bench.py') == '[50,[true]]' ]]
    [[ $(measured '${build.source}' 'python3 -B -m bench' "${path[@]}") == '[100,[]]' ]]
    [[ $(measured src 'python3 -B ${build.source}/bench.py' "${path[@]}") == '[100,[]]' ]]
    cp src/bench.py .
    [[ $(measured . 'python3 -B bench.py' "${path[@]}") == '[100,[]]' ]]
}

# both_refs STEP COMMAND: compares master, which gives 100, with a working tree that gives 50.
both_refs() {
    mkdir -p src/lib/engine
    printf '#!/bin/sh\necho 100\n' >src/run && chmod +x src/run
    echo 'print(100)' >src/lib/engine/__init__.py
    echo 'import engine' >src/bench.py
    commit src
    sed -i s/100/50/ src/run src/lib/engine/__init__.py
    cat >t.cfg <<CONFIG
runner = "command";
params = {
  build = { source = "src"; ref = "\${ref}"; steps = ( ["sh", "-c", "$1"] ); };
  command = "$2";
  metrics = ( { name = "speed"; pattern = "^([0-9]+)"; better = "higher"; } );
};
matrix = { ref = ["master", "."]; };
compare = { axis = "ref"; };
measure = { rounds = 1; };
CONFIG
}

# warned PATTERN [OPTION]...: each case's speed, and whether it has such a warning.
warned() {
    bfw -q -c t.cfg -r json "${@:2}" |
        jq -c --arg said "$1" '[.cases[] | .series[0].metrics.speed.median, any(.warnings[]; test($said))]'
}

@test "builds that install their program in one place get a warning" {
    mkdir bin
    both_refs 'cp run ${config_dir}/bin/engine' 'bin/engine ${build.source}'
    bfw -q -c t.cfg || true
    [[ $(warned 'bin/engine changed during a build') == '[50,true,50,true]' ]]
    sed -i 's|${config_dir}/bin|${build.dir}|; s|"bin/engine|"${build.dir}/engine|' t.cfg
    [[ $(warned .) == '[100,false,50,false]' ]]
}

@test "builds that install into one venv get a warning" {
    python3 -m venv --without-pip venv
    local site=("$PWD"/venv/lib/python*/site-packages)
    both_refs "rm -rf ${site[0]}/engine; cp -r lib/engine ${site[0]}" 'venv/bin/python -B ${build.source}/bench.py'
    bfw -q -c t.cfg || true
    [[ $(warned 'site-packages changed during a build') == '[50,true,50,true]' ]]
}

@test "an editable install of the checkout gets a warning, unless the build's package comes first" {
    python3 -m venv --without-pip venv
    local site=(venv/lib/python*/site-packages) top
    top=$(realpath src)
    echo "$top/lib" >"${site[0]}/engine.pth"
    both_refs true 'venv/bin/python -B ${build.source}/bench.py'
    [[ $(warned 'editable install') == '[50,true,50,false]' ]]
    [[ $(warned . --set 'env.PYTHONPATH=${build.source}/lib') == '[100,false,50,false]' ]]
    echo "import __editable___engine_finder" >"${site[0]}/engine.pth"
    echo "import sys; sys.path.append('$top/lib/engine'[:-7])" >"${site[0]}/__editable___engine_finder.py"
    [[ $(warned 'editable install') == '[50,true,50,false]' ]]
}

@test "a name that means two commits gets a warning, and the one that git takes" {
    built_by 'cat fast/speed'
    git -C src branch release && git -C src tag -a -m release release
    git -C src branch origin/master
    [[ $(speed --set build.ref=release) == 100 ]]
    echo 50 >src/fast/speed && commit src
    git -C src branch -f release master
    git -C src update-ref refs/remotes/origin/master master
    [[ $(speed --set build.ref=release) == 100 ]]
    run -0 bfw -q -c t.cfg --set build.ref=release
    [[ $(grep -c 'git takes refs/tags/release; write that or refs/heads/release' <<<"$output") == 1 ]]
    run -0 bfw -q -c t.cfg --set 'build.ref=origin/master~0'
    contains "$output" 'git takes refs/heads/origin/master; write that or refs/remotes/origin/master'
    [[ $(speed --set build.ref=refs/tags/release) == 100 ]]
    [[ $(speed --set build.ref=refs/heads/release) == 50 ]]
    cd src
    run -0 --separate-stderr bfw compare ../bfw.sqlite -b release -c master -r json
    contains "$stderr" '"release" names two commits'
    holds "$output" '.comparisons[0] | .baseline_median == 100 and .variant_median == 50'
}

@test "reused runs keep the warnings that they were measured with, and lose a later one with its cause" {
    ambiguous() { bfw -q -c t.cfg --set build.ref=release -r json "$@" | grep -c 'names two commits'; }
    built_by 'cat fast/speed'
    git -C src tag release
    echo 50 >src/fast/speed && commit src
    run -1 ambiguous
    git -C src branch release
    run -0 ambiguous
    git -C src branch -D release
    run -1 ambiguous

    git -C src branch release
    run -0 ambiguous --fresh
    git -C src branch -D release
    run -0 ambiguous
    run -0 ambiguous
    run -1 ambiguous --fresh
}

@test "what an earlier make left in the checkout is not taken for up to date" {
    echo 'int puts(const char *); int main(void) { return !puts("100"); }' >src/main.c
    printf 'run: main.o\n\tcc main.o -o run\n' >src/Makefile
    commit src
    make -s -C src
    sed -i s/100/50/ src/main.c
    built_by 'make -s && ./run'
    [[ $(speed) == 50 ]]
    git -C src commit -qam slower
    [[ $(speed) == 50 ]]
    rm -rf src/.git
    touch src/main.o src/run
    [[ $(speed) == 50 ]]
}

@test "a generated file in the checkout is made again from its newer source" {
    printf 'made: fast/speed\n\tcp fast/speed made\n' >src/Makefile
    commit src
    make -s -C src
    touch -d '1 hour ago' src/made
    echo 70 >src/fast/speed
    built_by 'make -s && cat made'
    [[ $(speed) == 70 ]]
}

@test "a committed generated file is made again from a newer source, new or edited" {
    printf 'made: $(wildcard fast/*)\n\tcat $^ | sort -n | head -1 >made\n' >src/Makefile
    make -s -C src
    commit src
    touch -d '3 hours ago' src/fast/speed src/made
    echo 70 >src/fast/new
    built_by 'make -s && cat made'
    [[ $(speed) == 70 ]]
    make -s -C src
    touch -d '2 hours ago' src/fast/new src/made
    echo 60 >src/fast/speed
    [[ $(speed) == 60 ]]
}

@test "an edited database that git tracks counts" {
    sqlite3 src/data.sqlite 'CREATE TABLE t AS SELECT 100 AS speed'
    commit src
    built_by "sqlite3 data.sqlite 'SELECT speed FROM t'"
    [[ $(speed) == 100 ]]
    sqlite3 src/data.sqlite 'UPDATE t SET speed = 50'
    [[ $(speed) == 50 ]]
}

@test "make's PWD is the clone, and not the checkout" {
    printf 'made: $(PWD)/fast/speed\n\tcp $< $@\n' >src/Makefile
    commit src
    echo 50 >src/fast/speed
    built_by 'cat made'
    sed 's/steps = (/& "make",/' t.cfg >src/t.cfg
    cd src
    [[ $(speed --set build.source=. --set build.ref=master) == 100 ]]
}

@test "an edit is built although another ref's output in a shared directory is newer" {
    printf '%s: fast/speed\n\tcp $< $@\n' "$PWD/shared" >src/Makefile
    commit src
    echo 50 >src/fast/speed
    touch -d '2 hours ago' src/fast/speed
    built_by "make -s && touch -d '1 hour ago' $PWD/shared && cat $PWD/shared"
    [[ $(speed --set build.ref=master) == 100 ]]
    [[ $(speed) == 50 ]]
}

@test "an older commit of a partial clone is built with all its files" {
    git -C src tag old
    echo 70 >src/fast/speed && commit src
    mv src origin
    git -C origin config uploadpack.allowFilter true
    git clone -q --filter=blob:none "file://$PWD/origin" src
    built_by 'cat fast/speed || cat slow/speed'
    [[ $(speed --set build.ref=old) == 100 ]]
}

@test "a build has the files that the checkout's own filters give, and not their pointers" {
    mkdir src/.git/large
    git -C src config filter.large.clean 'read -r n; echo $n >.git/large/${#n}; echo ${#n}'
    git -C src config filter.large.smudge 'read -r n; cat .git/large/$n'
    echo 'data filter=large' >src/.gitattributes
    echo 100 >src/data && commit src
    echo 50 >src/data && commit src
    built_by 'cat data'
    [[ $(speed) == 50 && $(speed --set build.ref=HEAD~) == 100 ]]
}

@test "the compiler behind ccache's link counts" {
    mkdir links real
    printf '#!/bin/sh\nPATH=${PATH#*links:} exec cc\n' >ccache && ln -s ../ccache links/cc
    printf '#!/bin/sh\necho 100\n' >real/cc && chmod +x ccache real/cc
    PATH=$PWD/links:$PWD/real:$PATH
    built_by cc
    [[ $(speed) == 100 ]]
    sed -i s/100/50/ real/cc
    [[ $(speed) == 50 ]]
}

@test "a shallow clone builds a ref that none of its branches has" {
    git -C src checkout -q -b change
    echo 50 >src/fast/speed && commit src
    mv src origin
    git clone -q --depth 1 "file://$PWD/origin" src
    git -C src fetch -q --depth 1 origin master:refs/remotes/origin/master
    built_by 'git log >/dev/null && cat fast/speed'
    [[ $(speed --set build.ref=origin/master) == 100 && $(speed) == 50 ]]
}

@test "a setup that runs the baseline's build counts for the other refs too" {
    git -C src tag fixed
    cat >t.cfg <<'CONFIG'
runner = "command";
params = {
  build = { source = "src"; ref = "${ref}"; steps = ("true"); };
  command = "cat ${work}/speed ${build.source}/none"; before = "touch ${build.source}/none";
  metrics = ( { name = "speed"; pattern = "^([0-9]+)"; better = "higher"; } );
};
setup = ( { command = "cp ${build.source}/fast/speed ${work}"; } );
matrix = { ref = ["master", "fixed"]; }; compare = { axis = "ref"; }; measure = { rounds = 2; };
CONFIG
    values() { bfw -q -c t.cfg -r json | jq -c '[.cases[].series[].metrics.speed.values | arrays]'; }
    [[ $(values) == '[[100,100],[100,100]]' ]]
    echo 50 >src/fast/speed && commit src
    [[ $(values) == '[[50,50],[50,50]]' ]]
}

@test "a file outside the source counts, however a compiler's words name it" {
    for word in FILE.cxx FILE.S -Wl,--whole-archive,FILE.a -DLIB:FILEPATH=FILE.a; do
        built_by "true ${word/FILE./$PWD/outside.}; wc -c <$PWD/outside.size"
        printf 1 | tee outside.size >"outside.${word##*.}"
        [[ $(speed) == 1 ]]
        printf 22 | tee outside.size >"outside.${word##*.}"
        [[ $(speed) == 2 ]]
    done
}
