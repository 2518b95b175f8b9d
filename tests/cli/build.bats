#!/usr/bin/env bats
# The `build` parameter, and bisecting commits.
# shellcheck disable=SC2016,SC2154
load common
load scripted

export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# commit SPEED [SUBJECT]: "broken" does not build.
commit() {
    echo "$1" >src/speed
    git -C src add -A
    git -C src commit -q --allow-empty -m "${2:-speed $1}"
}

setup() {
    common_setup
    git init -q -b master src
    cat >src/make <<SCRIPT
#!/bin/sh
git rev-parse HEAD >>"$PWD/builds"
grep -q broken speed && { echo 'speed:1: error: broken' >&2; exit 1; }
printf '#!/bin/sh\necho speed %s.000\n' "\$(cat speed)" >"\$1/engine"
chmod +x "\$1/engine"
SCRIPT
    chmod +x src/make
    commit 100
    cat >t.cfg <<'CONFIG'
runner = "command";
params = {
  build = { source = "src"; ref = "${ref}"; steps = ( "./make ${build.dir}" ); };
  command = "${build.dir}/engine";
  metrics = ( { name = "speed"; pattern = "speed (.+)"; better = "higher"; } );
};
matrix = { ref = ["master", "."]; };
compare = { axis = "ref"; };
CONFIG
}

builds() { lines_in builds; }
built_twice() { sort builds | uniq -d; }
checksums_of() { find "$1" -type f -exec md5sum {} + | sort; }

@test "plan builds nothing" {
    echo 120 >src/speed
    holds "$(bfw plan -c t.cfg -r json)" '[.cases[].status] == ["pending", "pending"]'
    [[ ! -e builds ]]
}

@test "the working tree is built as it stands, and the checkout is not changed" {
    echo 120 >src/speed
    before=$(checksums_of src)
    bfw plan -c t.cfg
    measure
    holds "$output" '.comparisons[0].verdict == "faster" and (.cases[1].fingerprint.build | contains("-dirty"))'
    [[ $(checksums_of src) == "$before" ]]
    holds "$(bfw compare -r json)" '.comparisons[0] | .paired and (.variant + .baseline | contains("-dirty"))'
}

@test "a new source file builds the working tree again, and a new log does not" {
    echo 120 >src/speed
    measure
    echo notes >src/out.log
    measure --fresh
    [[ $(builds) == 2 ]]
    holds "$(bfw compare -r json)" '.comparisons[0] | .paired and (.variant + .baseline | contains("-dirty"))'
    echo new >'src/new "file".h'
    measure
    [[ $(builds) == 3 && -n $(find "$BFW_CACHE" -name 'new "file".h') ]]
}

@test "a failed build fails its cases with its log, and the others go on" {
    git -C src tag good
    commit broken
    measure --set ref=good,master,nowhere
    [[ $status == 1 ]]
    holds "$output" '[.cases[].status] == ["ok", "failed", "failed"] and (.cases[2].reason | contains("no branch, tag or commit"))'
    contains "$(bfw log)" 'speed:1: error: broken'
}

@test "bfw cache lists builds, and --prune removes them but keeps the results" {
    measure --set ref=master
    contains "$(bfw cache)" "$BFW_CACHE/builds/"
    bfw cache --prune
    [[ -z $(ls "$BFW_CACHE/builds") ]]
    measure --set ref=master
    contains "$stderr" 'nothing to run'
}

@test "the demo engine builds from a plain directory" {
    cp -r "$ROOT/examples/engine" demo
    cat >t.cfg <<'CONFIG'
runner = "command";
params = {
  build = { source = "demo"; steps = ( "cmake -S ${build.source} -B ${build.dir}", "cmake --build ${build.dir}" ); };
  command = "${build.dir}/bfw-demo-engine --make-model ${work}/model";
};
CONFIG
    measure
    holds "$output" '.cases[0].status == "ok"'
}

@test "bisect names the commit, steps around a broken one and builds each once" {
    git -C src tag start
    for speed in 100 100 100 100 100 100 broken 100 100; do commit "$speed"; done
    commit 90 'the culprit'
    culprit=$(git -C src rev-parse HEAD)
    for speed in 90 90 90 90; do commit "$speed"; done
    holds "$(bfw plan -c t.cfg --range start..master -r json)" '(.cases | length) == 15 and .estimate.runs == 22'
    contains "$(bfw plan -c t.cfg --range start..master)" 'a bisection tries about 6 of them'
    run -0 --separate-stderr bfw bisect -c t.cfg --range start..master -r json
    holds "$output" ".first_bad[0] | .value == \"$culprit\" and .subject == \"the culprit\" and .probability >= 0.99 and (.speedup * 100 | round) == 90"
    holds "$output" 'any(.cases[]; .status == "failed")'
    first=$output
    run -0 --separate-stderr bfw bisect -c t.cfg --range start..master -r json
    contains "$stderr" 'nothing to run'
    [[ $(jq .first_bad <<<"$output") == "$(jq .first_bad <<<"$first")" ]]
    [[ -z $(built_twice) ]]
}

@test "bisect lists the suspects that a broken commit hides" {
    for speed in 100 broken 120 120; do commit "$speed"; done
    run -0 --separate-stderr bfw bisect -c t.cfg --range master~4..master -r json
    holds "$output" '.first_bad[0] | .value == null and [.suspects[].subject] == ["speed broken", "speed 120"] and .speedup > 1'
}

@test "a wrong range is refused before anything is built" {
    commit 100
    for range in master..master master..master~1 nowhere..master master; do
        run -2 bfw bisect -c t.cfg --range "$range"
        contains "$output" --range
    done
    [[ ! -e builds ]]
}

@test "bisect refuses a single commit" {
    run -2 bfw bisect -c t.cfg --set ref=master
    contains "$output" 'only one value'
    [[ ! -e builds ]]
}

@test "compare's gate follows a commit under any name" {
    git -C src tag base
    commit 120
    measure --set ref=base,.
    measure --set ref=base,master --gate 5
    run -0 bfw compare --gate 5
}

@test "compare's gate fails on a later commit that does not build" {
    git -C src tag base
    commit 120
    measure --set ref=base,master
    sleep 1 # so that the next is later by git's clock
    commit broken
    measure --set ref=base,master
    run -3 bfw compare --gate 5 -b "$(git -C src rev-parse base)"
}

@test "a source whose path begins like the cache's keeps its new files" {
    git -C src rm -q speed
    git -C src commit -qm 'No speed'
    echo 130 >src/speed
    BFW_CACHE=$PWD/sr measure --set ref=.
    holds "$output" '.cases[0].series[0].metrics.speed.median == 130'
}

# hook NAME [OPTIONS]: a hook of src that measures, and leaves its report in report.json.
hook() {
    printf '#!/bin/sh\ncd "%s" && bfw -q -c t.cfg %s -r json >report.json\n' "$PWD" "$2" \
        >"src/.git/hooks/$1"
    chmod +x "src/.git/hooks/$1"
}

@test "a hook in a linked worktree builds whole commits, and leaves the worktree alone" {
    # The engine is slower without a file that no commit changes.
    echo 5 >src/boost
    echo 'echo "echo speed $(($(cat speed) * $(cat boost || echo 1))).000" >"$1/engine"' >>src/make
    commit 100
    git -C src worktree add -q ../linked -b change
    echo 50 >linked/speed
    git -C linked commit -qam slower
    sed -i 's|"./make|"sh '"$PWD"'/src/make|; s|command = "|command = "sh |' t.cfg
    git init -q --bare remote
    hook pre-push '--set ref=master,change'
    git -C linked push -q ../remote change
    holds "$(<report.json)" '[.cases[].series[0].metrics.speed.median] == [500, 250]'
    [ "$(git -C linked status -sb)" = '## change' ]
    [ "$(sort builds)" = "$(git -C src rev-parse master change | sort)" ]
}

@test "a hook of commit -a builds both sides, and leaves the commit alone" {
    echo 50 >src/speed
    hook pre-commit
    git -C src commit -qam slower
    holds "$(<report.json)" '[.cases[].series[0].metrics.speed.median] == [100, 50]'
    [ "$(git -C src show HEAD:speed)" = 50 ]
}

@test "the working tree includes edits that git was told to pass over" {
    for mark in assume-unchanged skip-worktree; do
        git -C src update-index "--$mark" speed
        measure --set ref=.
        holds "$output" '.cases[0].series[0].metrics.speed.median == 100'
        echo 50 >src/speed
        measure --set ref=.
        holds "$output" '.cases[0].series[0].metrics.speed.median == 50'
        echo 100 >src/speed
        git -C src update-index "--no-$mark" speed
    done
    # What a sparse checkout leaves out is not deleted.
    git -C src update-index --skip-worktree speed
    rm src/speed
    measure --set ref=.
    holds "$output" '.cases[0].series[0].metrics.speed.median == 100'
    [ "$(builds)" = 2 ]
}
