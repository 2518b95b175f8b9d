# shellcheck shell=bash
# Gives a suite its own two-node Slurm. Load it after common and shard.

cluster() { "$BATS_TEST_DIRNAME/slurm-cluster.sh" "$1" "$CLUSTER" "${@:2}"; }

setup_file() {
    [[ $EUID == 0 ]] && PATH=$PATH:/usr/sbin hash slurmctld slurmd sbatch munged || return 0
    CLUSTER=$(mktemp -d /tmp/bfw-slurm.XXXXXX)
    export CLUSTER SLURM_CONF=$CLUSTER/slurm.conf
    cluster start
}

teardown_file() {
    [[ -n ${CLUSTER:-} ]] || return 0
    cluster stop
    rm -r "$CLUSTER"
}

setup() {
    [[ -n ${CLUSTER:-} ]] || missing "Slurm and munge, as root"
    common_setup
}

teardown() {
    [[ -n ${CLUSTER:-} ]] || return 0
    rm -f held-*
    cluster revive n1
    cluster revive n2
    scancel --partition=main
    eventually queue_is_empty
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

# submit_and_wait JOBS [OPTION]...
submit_and_wait() { timeout 120 bfw submit -c lab.cfg --wait --jobs "$@"; }

# submit JOBS [OPTION]...: sets ARRAY and MERGE to the jobs' ids.
submit() {
    local ids
    ids=$(bfw submit -c lab.cfg --jobs "$@")
    export ARRAY=${ids% *} MERGE=${ids#* }
}

# in_state JOB STATE
in_state() { [[ $(squeue --noheader --states=all --jobs="$1" --format=%T) == "$2" ]]; }

# move_to_n2 JOB: starts a job that was requeued from n1 without Slurm's usual pause, during which
# n1 would refuse it.
move_to_n2() {
    eventually in_state "$1" PENDING
    scontrol update JobId="$1" ExcNodeList=n1
    scontrol update JobId="$1" StartTime=now
}
