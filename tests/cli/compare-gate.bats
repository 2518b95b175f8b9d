#!/usr/bin/env bats
# The gate of `bfw compare` decides as that of `bfw report` does, on what bfw measured.
# shellcheck disable=SC2016 # The engines' bodies are expanded when they run.
load common
load scripted

# both_say OUTCOME: the gates of `report` and `compare`, on the store.
both_say() {
    local command
    for command in report compare; do
        run --separate-stderr bfw "$command" --gate 5 -r json
        holds "$output" ".gate == \"$1\""
    done
}

@test "a faster variant passes once it has had its rounds" {
    steady_engine
    versus '100, 200'
    measure
    both_say inconclusive
    measure --gate 5
    both_say pass
}

@test "a variant that crashed in its warm-up fails" {
    engine '[[ $1 == 200 && ! -e crashed ]] && touch crashed && exit 1; echo "speed $1.000"'
    versus '100, 200' 'measure = { rounds = 4; warmup = 1; };'
    measure
    both_say fail
}

@test "a series that some of the variant's runs lack fails" {
    engine 'echo "a $1.000"; [[ $1 == 200 && $(grep -c 200 calls) == 2 ]] || echo "b $1.000"'
    versus '100, 200' 'measure = { rounds = 6; warmup = 0; };'
    speed_pattern '(?<test>[ab]) (?<value>.+)'
    measure
    both_say fail
}

@test "a case that has not run leaves the gate undecided, unless --only leaves it out" {
    steady_engine
    config 'matrix = { v = [100, 200]; size = [1, 2]; }; compare = { axis = "v"; }; measure = { rounds = 4; };' \
        'env = { SIZE = "${size}"; };'
    measure --only size=1
    both_say inconclusive
    run -0 bfw compare --gate 5 --only size=1
    run -4 bfw compare --gate 5 --only size=1,22
}

@test "a value of --only that no row has leaves the gate undecided" {
    engine '[[ $1 == 200 ]] && slow=50; echo "pp 100.000"; echo "tg ${slow:-100}.000"'
    versus '100, 200' 'measure = { rounds = 4; seed = 1; };'
    speed_pattern '(?<test>..) (?<value>.+)'
    run -3 bfw -c t.cfg --gate 5
    run -0 bfw compare --gate 5 --only test=pp
    run -3 bfw compare --gate 5 --only test=pp,tg
    run -4 bfw compare --gate 5 --only test=pp,tgg
    contains "$output" "the gate cannot decide because a value of --only is in no row"
    run -4 bfw compare --gate 5 --only test=pp --only test=tgg
    run -0 bfw compare --only test=pp,tgg
    contains "$output" '--only test: unknown value "tgg"'
}

@test "rows that compare shows count for its gate, though the campaign no longer has them" {
    engine 'case $1.$SIZE in 200.2) echo "speed 50.000" ;; 200.3) exit 1 ;; *) echo "speed $1.000" ;; esac'
    config 'matrix = { v = [100, 200]; size = [1, 2, 3]; }; compare = { axis = "v"; }; measure = { rounds = 4; seed = 10; };' \
        'env = { SIZE = "${size}"; };'
    run -3 bfw -c t.cfg --gate 5
    measure --set size=1
    run -0 bfw report --gate 5
    run -0 bfw compare --gate 5 --only size=1
    run -3 bfw compare --gate 5 --only size=1,2
    contains "$output" "200 is slower than 100 at size=2 (speedup 0.50"
    run -3 bfw compare --gate 5 --only size=1,3
    contains "$output" "200 lacks rows that the baseline has"
}

@test "a label that was named and never seen leaves the gate undecided" {
    engine 'echo "a $1.000"'
    config 'matrix = { v = [100, 200]; }; measure = { rounds = 4; };
        compare = { axis = "v"; labels = { test = ["a", "b"]; }; };'
    speed_pattern '(?<test>[ab]) (?<value>.+)'
    measure
    both_say inconclusive
}

@test "older results do not pass for a variant that now only crashes" {
    steady_engine
    versus '100, 200' 'measure = { rounds = 4; };'
    measure
    both_say pass
    engine '[[ $1 == 100 ]] && echo "speed 100.000"'
    measure
    both_say fail
    run -2 bfw compare
    [[ $output == *"no rows in common: v=200 has no figures (failed: "* ]]
}

@test "a return to an earlier engine returns to its results" {
    engine '[[ $1 == 200 ]] && echo "speed 50.000" || echo "speed 100.000"'
    versus '100, 200' 'measure = { rounds = 4; };'
    measure
    steady_engine
    measure
    both_say pass
    engine '[[ $1 == 200 ]] && echo "speed 50.000" || echo "speed 100.000"'
    measure
    both_say fail
    holds "$output" '[.comparisons[].speedup] == [0.5]'
}

@test "labels and a baseline that change decide anew on the stored runs" {
    engine 'echo "a $1.000"; echo "b $((300 - $1)).000"'
    config 'matrix = { v = [100, 200]; }; measure = { rounds = 4; };
        compare = { axis = "v"; labels = { test = "a"; }; };'
    speed_pattern '(?<test>[ab]) (?<value>.+)'
    measure
    both_say pass
    sed -i 's/test = "a"/test = "b"/' t.cfg
    measure
    both_say fail
    sed -i 's/100, 200/200, 100/' t.cfg
    measure
    both_say pass
    holds "$output" '[.cases[] | select(.baseline) | .variant] == ["200", "200"]'
}

@test "running out of memory fails a variant, and leaves one without a baseline unchecked" {
    engine '[[ $1 == "$(cat large)" ]] && echo OOM && exit 1; echo "speed $1.000"'
    config 'matrix = { v = [100, 200]; }; measure = { rounds = 4; warmup = 1; };
        compare = { axis = "v"; };' 'oom = "OOM";'
    echo 200 >large
    measure
    both_say fail
    holds "$output" '.notes | any(startswith("v=200 has no figures (oom"))'
    echo 100 >large
    measure --fresh
    both_say inconclusive
}

@test "failed runs and a failed warm-up show as they do in the report" {
    engine '[[ $1 == 200 && $(grep -c 200 calls) == [13] ]] && exit 1; echo "speed $1.000"'
    versus '100, 200' 'measure = { rounds = 6; warmup = 1; };'
    measure
    both_say fail
    holds "$output" '.cases[1] | .failed_runs == 1 and (.runs | length) == 6'
    holds "$output" '.cases[1].warnings | any(startswith("a warm-up failed"))'
}

@test "results that --keep-stale kept are called stale" {
    steady_engine
    versus '100, 200' 'measure = { rounds = 4; };'
    measure
    engine 'echo "speed 1.000"'
    measure --keep-stale
    run -0 --separate-stderr bfw compare -r json
    holds "$output" '[.cases[].stale | endswith("changed")] == [true, true]'
}

@test "machines that ran different engines are compared with a note" {
    steady_engine
    config 'matrix = { v = [100]; }; measure = { rounds = 4; };'
    BFW_HOST=one measure
    engine 'echo "speed 50.000"'
    BFW_HOST=two measure
    run -0 --separate-stderr bfw compare --by host -r json
    holds "$output" '.notes | any(startswith("the two machines also differ in what they ran"))'
}

@test "a metric that bfw measures itself can be compared" {
    steady_engine
    config 'matrix = { v = [100, 200]; }; measure = { rounds = 4; };
        compare = { axis = "v"; metric = "max_rss_bytes"; };'
    measure
    run -0 --separate-stderr bfw compare -r json
    holds "$output" '[.comparisons[].metric] == ["max_rss_bytes"]'
}

@test "of two stores with the same cases, the newer decides" {
    engine '[[ $1 == 200 && -e slow ]] && set -- 50; echo "speed $1.000"'
    versus '100, 200'
    touch slow
    run -3 bfw -q -c t.cfg --gate 5 --store old.sqlite
    rm slow
    bfw -q -c t.cfg --gate 5 --store new.sqlite
    run -0 bfw report old.sqlite new.sqlite --gate 5
    run -0 bfw compare old.sqlite new.sqlite --gate 5
}

@test "no gate passes on what is left of a file that lost a row" {
    head -n 2 "$ROOT/tests/data/llama-import/builds/b9222.jsonl" >whole.jsonl
    jq -c '.build_commit = "bbbb222" | .avg_ts *= 3 | .samples_ts[] *= 3 | del(.samples_ns)' \
        whole.jsonl >faster.jsonl
    head -c -200 whole.jsonl >cut.jsonl
    run -0 bfw compare whole.jsonl faster.jsonl --gate 5
    run -0 bfw compare cut.jsonl faster.jsonl
    run -4 bfw compare cut.jsonl faster.jsonl --gate 5
    contains "$output" 'left out: part of cut.jsonl'
}

@test "a gate that fails on a configuration whose row is not shown names it" {
    steady_engine
    for named in lost:50 kept:101; do
        cat >"${named%:*}.cfg" <<CFG
runner = "command";
params = { metrics = ( { name = "speed"; pattern = "speed (.+)"; unit = "tok/s"; } ); };
matrix = { side = { old = { command = "./engine 100"; }; new = { command = "./engine ${named#*:}"; }; }; };
compare = { axis = "side"; };
CFG
    done
    run -3 bfw -q -c lost.cfg --gate 5
    run -0 bfw -q -c kept.cfg --gate 5
    run -3 bfw compare --gate 5
    [[ $output == *'compares these sides ('@(kept, lost|lost, kept)')'* ]]
    run -0 bfw compare --gate 5 --name kept
    lacks "$output" 'each configuration'
}

# commit_speed SPEED: commits an engine with that speed, and measures it.
commit_speed() {
    git init -q -b main
    engine "echo speed $1.000"
    printf "%s\n" calls weights >.git/info/exclude
    git add engine
    git -c user.name=test -c user.email=test@localhost commit -q -m "$1"
    config 'vars = { v = 1; }; measure = { rounds = 4; };' \
        'build = { ref = "HEAD"; steps = ( "cp engine ${build.dir}/engine" ); };'
    sed -i 's#"./engine#"${build.dir}/engine#' t.cfg
    bfw -q -c t.cfg >/dev/null
}

@test "a store is set against its earlier copy as it now stands" {
    commit_speed 100
    cp bfw.sqlite before.sqlite
    commit_speed 50
    run -3 --separate-stderr bfw compare before.sqlite bfw.sqlite --by file --gate 10 -r json
    holds "$output" '[.comparisons[] | .baseline_median, .variant_median] == [100, 50]'
}

@test "commits that ran on different hardware under one host name do not pass" {
    export BFW_SYSROOT=$PWD/root
    mkdir -p root/proc
    printf 'processor\t: 0\nmodel name\t: Slow\n' >root/proc/cpuinfo
    commit_speed 100
    sed -i s/Slow/Fast/ root/proc/cpuinfo
    commit_speed 150
    local sides=(-b HEAD~ -c HEAD --gate 10)
    run -4 bfw compare "${sides[@]}"
    contains "$output" "ran on different hardware under one host name"
    run -0 bfw compare "${sides[@]}" --ignore host
    run -0 bfw compare --by sitting
    contains "$output" "ran on different hardware under one host name"
}

@test "a sitting that only added rounds does not pass against the one that began them" {
    engine 'echo "speed 100.000"'
    config 'vars = { v = 1; }; measure = { rounds = 4; };'
    measure
    engine 'echo "speed 50.000"'
    measure
    measure --set measure.rounds=8
    run -4 bfw compare --by sitting --gate 10
    contains "$output" "the newer sitting only added rounds to the other"
    run -3 bfw compare --by sitting --gate 10 -b "$(bfw history -r json | jq -r '.sittings[0].id')"
    contains "$output" "(speedup 0.50"
}

@test "report -c does not pass one machine's input for another's" {
    engine 'echo "speed $(($1 == 2 ? $(cat speed) : 100)).000"'
    versus '1, 2' 'measure = { rounds = 4; seed = 1; };'
    echo 50 >speed
    BFW_HOST=slow measure --store slow.sqlite
    echo 100 >speed
    BFW_HOST=fine measure --store fine.sqlite
    run -3 bfw report slow.sqlite fine.sqlite --gate 5
    run -4 bfw report -c t.cfg slow.sqlite fine.sqlite --gate 5
    bfw import slow.sqlite fine.sqlite
    run -0 bfw report -c t.cfg --gate 5
    contains "$output" "leaves out what slow measured"
}

@test "report -c says when it does not show the sitting or the search that was asked for" {
    steady_engine
    config 'matrix = { v = [100, 200]; }; measure = { seed = 1; };'
    search tune
    run -0 bfw report -c t.cfg
    [[ $output != *"other cases"* ]]
    run -0 bfw report -c t.cfg --set v=100,400 -r table,format=csv
    contains "$output" "the stored search had other cases than the configuration has now"
    run -0 bfw report -c t.cfg --sitting "$(bfw history -r json | jq -r '.sittings[0].id')"
    contains "$output" "--sitting and --name have no effect with -c"
}

@test "report -c says when the stored tune had another goal" {
    steady_engine
    versus '100, 200' 'measure = { seed = 1; };'
    local limit='compare.limits.speed=<= 300'
    # The second reuses the answer of the first.
    search tune --set "$limit"
    search tune --set "$limit"
    run -0 bfw report -c t.cfg --set "$limit"
    lacks "$output" "the stored search had"
    run -0 bfw report -c t.cfg --set 'compare.limits.speed=<= 150'
    contains "$output" "The best within the limits is v=200"
    contains "$output" "the stored search had other limits or aims than the configuration has now"
    run -0 bfw report -c t.cfg --set "$limit" --set compare.margin=10%
    contains "$output" "the stored search had another axis, margin or confidence"
}

@test "report -c says when the stored bisection had another metric or order" {
    steady_engine
    versus '200, 100' 'measure = { seed = 1; };'
    search bisect
    run -0 bfw report -c t.cfg
    lacks "$output" "the stored search had"
    run -0 bfw report -c t.cfg --set compare.metric=wall_s
    contains "$output" "The first slow value is 100, probability 0.99: a step of -50.0%"
    contains "$output" "the stored search had another metric or other labels"
    run -0 bfw report -c t.cfg --set v=100,200
    contains "$output" "the stored search had other cases"
}

@test "a gate names the configuration whose comparison a later tune hides" {
    steady_engine
    versus '200, 100' 'measure = { rounds = 4; seed = 1; };'
    measure
    search tune
    sed 's/200, 100/300, 400/' t.cfg >other.cfg
    bfw -q -c other.cfg
    run -0 bfw report --gate 5
    contains "$output" "in the gate, t is left unchecked"
}

@test "two configurations with equal axes each get their row" {
    engine 'echo "speed $(cat "$1").000"'
    config 'vars = { v = "decode"; }; measure = { rounds = 4; };'
    echo 900 >prefill
    for speed in 100 50; do
        echo $speed >decode
        measure --store $speed.sqlite --set name=decode
        measure --store $speed.sqlite --set name=prefill --set v=prefill
    done
    run -3 --separate-stderr bfw compare 100.sqlite 50.sqlite --by file --gate 20 -r json
    holds "$output" '[.comparisons[] | [.axes.configuration, (.speedup * 100 | round)]] ==
        [["decode", 50], ["prefill", 100]]'
}

@test "an axis or a label named file or host tells rows apart" {
    local name speed
    engine 'for one in ${1/all/a b}; do echo "$one $(cat "$one").000"; done'
    echo 900 >b
    for name in file host label; do
        if [[ $name == label ]]; then
            config 'vars = { v = "all"; }; measure = { rounds = 4; };'
            speed_pattern '(?<file>[ab]) (?<value>.+)'
        else
            config "matrix = { $name = [\"a\", \"b\"]; }; measure = { rounds = 4; };"
            sed -i "s/{v}/{$name}/" t.cfg
            speed_pattern '[ab] (.+)'
        fi
        for speed in 100 50; do
            echo $speed >a
            measure --store "$name$speed.sqlite"
        done
        run -3 --separate-stderr bfw compare "$name"{100,50}.sqlite --by file --gate 20 -r json
        holds "$output" '[.comparisons[].speedup * 100 | round] | sort == [50, 100]'
    done
}

@test "cases that stand on an older script or input pass no gate until they are measured again" {
    local changed
    steady_engine
    config 'matrix = { size = [1, 2]; v = [100, 120]; }; compare = { axis = "v"; };
        measure = { seed = 1; };' 'args = "${size}"; inputs = ["weights"];'
    sed -i 's#"./engine#"bash engine#' t.cfg
    touch weights
    measure --gate 5
    for changed in engine weights; do
        edit $changed
        measure --gate 5 --only size=1
        holds "$output" '.gate == "pass"'
        both_say inconclusive
        contains "$output" "changed between these cases"
        run -0 bfw report --gate 5 --only size=1
        measure --gate 5
        both_say pass
        lacks "$output" "changed between these cases"
    done
}

@test "a variant that stands on an older engine than its baseline passes no gate" {
    engine 'echo "speed $(($1 == 2 ? 100 : 200)).000"'
    versus '1, 2' 'measure = { rounds = 4; seed = 1; };'
    measure
    measure --set v=3,4
    run -3 bfw compare -b 3 -c 2 --gate 20
    lacks "$output" "differ in what they ran"
    engine 'echo "speed $(($1 == 2 ? 25 : 50)).000"'
    measure --set v=1,5
    run -4 --separate-stderr bfw compare -b 1 -c 2 --gate 20 -r json
    holds "$output" '[.comparisons[].speedup * 100 | round] == [200]'
    contains "$output" "the two sides also differ in what they ran (program)"
    run -0 bfw compare -b 5 -c 2
    contains "$output" "the two sides also differ in what they ran (program)"
    measure
    run -3 --separate-stderr bfw compare -b 1 -c 2 --gate 20 -r json
    holds "$output" '[.comparisons[].speedup * 100 | round] == [50]'
    lacks "$output" "differ in what they ran"
}

# built AXES REF [PARAMS]: a repository whose ./engine is built at REF, and t.cfg.
built() {
    git init -q -b main
    printf "%s\n" calls weights >.git/info/exclude
    git add engine
    git -c user.name=a -c user.email=a@example.org commit -qm first
    config "$1 measure = { seed = 1; };" \
        "build = { ref = \"$2\"; steps = ( \"cp engine \${build.dir}\" ); }; ${3:-}"
    sed -i 's#"./engine#"${build.dir}/engine#' t.cfg
}

@test "an input that changed between two commits is named" {
    engine 'echo "speed $(cat weights).000"'
    built 'vars = { v = 1; };' . 'inputs = ["weights"];'
    echo 50 >weights
    measure
    edit engine
    measure
    run -0 bfw compare
    lacks "$output" "differ in what they ran"
    echo 100 >weights
    measure
    run -0 --separate-stderr bfw compare -r json
    holds "$output" '[.comparisons[].speedup * 100 | round] == [200]'
    contains "$output" "the two sides also differ in what they ran (inputs)"
}

@test "cases that fall into one row pass no gate on the newest alone" {
    engine 'echo "speed $(($1 == 2 && SIZE == 1 ? 50 : 100)).000"'
    config 'matrix = { v = [1, 2]; size = [1, 2]; }; compare = { axis = "v"; };
        measure = { seed = 1; };' 'env = { SIZE = "${size}"; };'
    measure --gate 5
    run -3 bfw compare --gate 5
    run -4 bfw compare --gate 5 --ignore size
    contains "$output" "different cases fall into one row"
    run -0 bfw compare --gate 5 --ignore size --only size=2
    versus '1, 2' 'vars = { size = 1; }; measure = { seed = 1; };' 'env = { SIZE = "${size}"; };'
    measure --gate 5 --store a.sqlite
    measure --gate 5 --store b.sqlite --set size=2
    measure --gate 5 --store c.sqlite --set size=2
    run -4 bfw compare a.sqlite b.sqlite --gate 5
    run -0 bfw compare b.sqlite c.sqlite --gate 5
}

@test "an axis named revision tells rows apart beside the commit" {
    engine 'echo "speed 100.000"'
    built 'matrix = { ref = ["main", "."]; revision = [1, 2]; }; compare = { axis = "ref"; };' '${ref}'
    sed -i 's/{v}/{revision}/' t.cfg
    engine 'echo "speed $(($1 == 1 ? 50 : 100)).000"'
    measure --gate 5
    run -3 --separate-stderr bfw compare --gate 5 -r json
    holds "$output" '[.comparisons[] | [.axes.revision_setting, (.speedup * 100 | round)]] | sort ==
        [[1, 50], [2, 100]]'
}

@test "cases still to run keep the gate open where the axis of refs is named revision" {
    steady_engine
    built 'matrix = { revision = ["main", "."]; v = [100, 200]; }; compare = { axis = "revision"; };' \
        '${revision}'
    edit engine
    measure --gate 5 --only v=100
    both_say inconclusive
    measure --gate 5
    both_say pass
}

@test "a shard that stands on an engine which another machine has replaced passes no gate" {
    steady_engine
    config 'matrix = { size = [1, 2]; v = [100, 120]; }; compare = { axis = "v"; };
        measure = { seed = 1; };' 'args = "${size}";'
    BFW_HOST=a measure --gate 5 --shard 1/2
    BFW_HOST=b measure --gate 5 --shard 2/2
    both_say pass
    edit engine
    BFW_HOST=a measure --gate 5 --shard 1/2
    both_say inconclusive
    contains "$output" "changed between these cases"
    BFW_HOST=b measure --gate 5 --shard 2/2
    both_say pass
}
