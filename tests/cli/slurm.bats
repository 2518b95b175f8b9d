#!/usr/bin/env bats
# `bfw submit` on a real Slurm, when all goes well or is refused.
# bats file_tags=slow
# shellcheck disable=SC2016,SC2154
load common
load shard
load slurm
load llama

@test "two nodes share a campaign and one build, and the report names them" {
    campaign 6 'reports = ({ reporter = "table"; }, { reporter = "json"; path = "all.json"; });' \
        "$(build_step 'sleep 1')"
    BFW_HOST=login run -0 --separate-stderr submit_and_wait 2 --bundle all.tar.gz
    [ "$(ran)" = "1 2 3 4 5 6" ]
    [ "$(<builds)" = built ]
    holds "$(<all.json)" '[.cases[].host] | sort == ["n1", "n1", "n1", "n2", "n2", "n2"]'
    contains "$output" 106
    contains "$output" n1
    contains "$output" n2
    contains "$stderr" "task 2/2: COMPLETED on n"
    bfw verify all.tar.gz
    [ -z "$(find bfw.sqlite.jobs -type f -name '*.sqlite*')" ]
}

@test "two nodes run llama.cpp on a model that one of them quantised" {
    need_llama
    # The real programs, with a note of each conversion.
    mkdir bin
    ln -s "$LLAMA_BIN"/llama-bench bin/
    printf '#!/bin/sh\necho "$*" >>"%s"\nsleep 1\nexec "%s" "$@"\n' \
        "$PWD/conversions" "$LLAMA_BIN/llama-quantize" >bin/llama-quantize
    chmod +x bin/llama-quantize
    LLAMA_BIN=$PWD/bin llama_config 'quantize = "Q8_0"; args = "-t 1 -r 1 -n 0 -p ${prompt}";' \
        'matrix = { prompt = [8, 16]; };'
    mv case.cfg lab.cfg
    run -0 --separate-stderr submit_and_wait 2 -r json
    holds "$output" '[.cases[] | [.status, .host]] | sort == [["ok", "n1"], ["ok", "n2"]]'
    [ "$(grep -c Q8_0 conversions)" = 1 ]
}

@test "--wait returns the campaign's exit code, and the next submission waits its turn" {
    campaign 2
    add_variants
    touch fail-1
    submit 2 -- --hold
    first=$ARRAY
    submit_and_wait 1 --gate 5% --set compare.baseline=new >out 2>err 3>&- &
    waiter=$!
    eventually grep -q "already in the queue" err
    scontrol release "$first" "$MERGE"
    wait $waiter && code=0 || code=$?
    [ "$code" = 3 ]
    in_state "$MERGE" FAILED
    [ "$(<bfw.sqlite.jobs/lab/1/merge.exit)" = 1 ]
    [ "$(grep -c 2 runs)" = 12 ]
}

@test "paths and arguments stay text" {
    odd="a b'c\"d \$(touch hacked) \`e\` %j %% * é"
    for place in "$odd" "back\\slash %a"; do
        mkdir "$BATS_TEST_TMPDIR/work/$place"
        cd "$BATS_TEST_TMPDIR/work/$place"
        campaign 1 'name = "../%x y"; vars = { note = ""; };' 'before = ["touch", "${note}"];'
        run -0 submit_and_wait 1 --set "note=$odd"$'\r\n#SBATCH' --store "$odd.db" -- --comment "$odd"
        [ -e "$odd"$'\r\n#SBATCH' ]
        [ "$(scores --store "$odd.db" --set "note=$odd"$'\r\n#SBATCH')" = 101 ]
        [ -s "$odd.db.jobs/_.__x_y/1/task-1.log" ]
        [ -e "$odd.db.jobs/_.__x_y/1/merge.log" ]
        [ ! -e hacked ]
    done
}

@test "a refusal gives Slurm's message and the remedy, and leaves nothing" {
    campaign 2
    run -2 bfw submit -c lab.cfg --jobs 2 -- --partition=absent
    contains "$output" "invalid partition specified: absent"
    contains "$output" "sinfo lists partitions"
    run -2 bfw submit -c lab.cfg --jobs 2 --merge-arg --partition=absent -- --hold
    contains "$output" "refused the merge job"
    eventually queue_is_empty
    [ ! -e bfw.sqlite.jobs ]
}

# wait_while_hidden PATH [OPTION]...: the path exists at submission, and not when the jobs start.
wait_while_hidden() {
    submit_and_wait 1 "${@:2}" -- --hold 2>"$BATS_TEST_TMPDIR/err" 3>&- &
    local waiter=$! code=0
    eventually grep -qs submitted "$BATS_TEST_TMPDIR/err"
    mv "$1" "$1.hidden"
    scontrol release "$(squeue --noheader --format=%F | paste -sd,)"
    wait $waiter || code=$?
    cat "$BATS_TEST_TMPDIR/err"
    return $code
}

@test "a store that the nodes cannot see is named, with Slurm's reason" {
    campaign 1
    mkdir private
    run -2 wait_while_hidden private --store private/bfw.sqlite
    contains "$output" "Slurm says FAILED on n"
    contains "$output" "cannot see or write $PWD/private/"
    contains "$output" "shared file system"
}

@test "a directory that the nodes cannot see is named" {
    mkdir private
    shared=$PWD
    cd private
    campaign 1
    run -2 wait_while_hidden "$PWD" --store "$shared/bfw.sqlite"
    contains "$output" "cannot see $shared/private: move it to a shared file system"
}
