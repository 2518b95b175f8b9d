#!/usr/bin/env bats
# `bfw submit` on a real Slurm that cancels, requeues and loses its tasks.
# bats file_tags=slow
load common
load shard
load slurm

# hold_second_run I/N: sets HELD to the case at which that shard will stop.
hold_second_run() {
    HELD=$(shard_cases "$1" | sed -n 2p)
    touch "hold-$HELD"
}

# once_each_but_held COUNT
once_each_but_held() {
    diff <(sort -n runs) <({ seq "$1" && echo "$HELD"; } | sort -n)
}

@test "scancel loses only the run in flight, and another N runs the rest" {
    campaign 6
    hold_second_run 1/2
    submit 2
    eventually test -e "held-$HELD"
    eventually in_state "${ARRAY}_2" COMPLETED
    scancel "$ARRAY"
    eventually in_state "$MERGE" FAILED
    contains "$(<bfw.sqlite.jobs/lab/1/merge.log)" "task 1 did not finish"
    contains "$(<bfw.sqlite.jobs/lab/1/report.txt)" pending
    holds "$(report)" '[.cases[].status] | sort == ["ok", "ok", "ok", "ok", "pending", "pending"]'

    submit_and_wait 3
    once_each_but_held 6
    holds "$(report)" '[.cases[].runs[].status] == [range(6) | "ok"]'
}

@test "what a cancelled merge job left is not measured again" {
    campaign 3
    submit_and_wait 1 --merge-arg --hold >out 2>err 3>&- &
    waiter=$!
    eventually grep -qs "task 1/1: COMPLETED" err
    scancel --name=lab-merge
    wait $waiter && code=0 || code=$?
    [ "$code" = 1 ]
    contains "$(<err)" "the merge job did not finish: CANCELLED"

    submit_and_wait 2
    [ "$(ran)" = "1 2 3" ]
    [ "$(scores)" = "101 102 103" ]
}

@test "a lost node's task goes on beside its requeued copy" {
    campaign 3
    hold_second_run 1/1
    submit 1 --merge-arg --exclude=n1 -- --exclude=n2
    eventually test -e "held-$HELD"
    cluster lose n1
    move_to_n2 "${ARRAY}_1"
    eventually in_state "$MERGE" COMPLETED
    once_each_but_held 3
    [ "$(scores)" = "101 102 103" ]
    holds "$(report)" '[.cases[].host] | sort == ["n1", "n2", "n2"]'

    # The first attempt now ends too, having measured two groups a second time.
    rm "held-$HELD"
    eventually test -e bfw.sqlite.jobs/lab/1/task-1.0.exit
    bash bfw.sqlite.jobs/lab/1/merge.sh
    [ "$(scores)" = "101 102 103" ]
}

@test "a requeue does not start --fresh again" {
    campaign 3
    BFW_HOST=n1 bfw run -q -c lab.cfg
    hold_second_run 1/1
    echo 100 >bonus
    submit 1 --fresh -- --exclude=n2
    eventually test -e "held-$HELD"
    scontrol requeue "${ARRAY}_1"
    move_to_n2 "${ARRAY}_1"
    eventually in_state "$MERGE" COMPLETED
    once_each_but_held 3
    [ "$(scores)" = "201 202 203" ]
}

@test "--retry tries once, however often it is requeued" {
    campaign 2
    touch oom-1 oom-2
    BFW_HOST=elsewhere bfw run -q -c lab.cfg || true
    hold_second_run 1/1
    first=$((3 - HELD))
    rm "oom-$HELD"
    submit 1 --retry -- --exclude=n2
    eventually test -e "held-$HELD"
    scontrol requeue "${ARRAY}_1"
    move_to_n2 "${ARRAY}_1"
    eventually in_state "$MERGE" COMPLETED
    [ "$(xargs <runs)" = "$first $HELD $HELD" ]
    holds "$(report)" '[.cases[].status] | sort == ["ok", "oom"]'
}

@test "a damaged attempt is named and kept, and a busy store is waited for" {
    campaign 2
    mkdir -p bfw.sqlite.jobs/lab/1
    echo damaged >bfw.sqlite.jobs/lab/1/task-1.0.sqlite
    touch hold-9
    bfw run -q -c lab.cfg --set n=9 --set name=other >/dev/null 3>&- &
    other=$!
    eventually test -e held-9
    submit 1
    eventually grep -qs "trying again" bfw.sqlite.jobs/lab/2/merge.log
    rm held-9
    wait $other
    eventually in_state "$MERGE" FAILED
    contains "$(<bfw.sqlite.jobs/lab/2/merge.log)" lab/1/task-1.0.sqlite
    [ -e bfw.sqlite.jobs/lab/1/task-1.0.sqlite ]
    [ "$(scores)" = "101 102" ]
}

@test "older results do not stand in for a task that lost its store" {
    campaign 2 '' 'before = "sh spoil";'
    echo '[ ! -e lose ] || rm -f bfw.sqlite.jobs/lab/*/task-*.sqlite' >spoil
    touch oom-2
    submit_and_wait 2
    touch lose
    run -1 submit_and_wait 1 --fresh
    contains "$output" "task 1 did not finish"
}
