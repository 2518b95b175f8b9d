#!/usr/bin/env bats
# What `bfw submit` does before it needs Slurm.
load common
load shard

setup() {
    common_setup
    campaign 4
    bfw=$(command -v bfw)
}

# No test here may reach a cluster that this machine belongs to.
submit() { PATH=/nonexistent "$bfw" submit "$@"; }

@test "--dry-run prints valid scripts for whole nodes, and writes nothing" {
    run -0 --separate-stderr submit -c lab.cfg --jobs 3 --dry-run -- --partition=gpu --comment "a b"
    contains "$output" $'#SBATCH --array=1-3\n#SBATCH --exclusive\n#SBATCH --mem=0\n'
    contains "$output" "--partition=gpu --comment 'a b'"
    contains "$output" --dependency=afterany:
    bash -n <<<"$output"
    [ "$(echo *)" = "bonus engine lab.cfg runs" ]
}

@test "whole nodes give way to the user's wishes" {
    run -0 submit -c lab.cfg --jobs 4%2 --dry-run --shared
    contains "$output" --array=1-4%2
    lacks "$output" --exclusive
    run -0 submit -c lab.cfg --jobs 2 --dry-run -- --mem-per-cpu=1G
    contains "$output" --exclusive
    lacks "$output" --mem=0
}

@test "there are never more tasks than groups" {
    run -0 submit -c lab.cfg --jobs 50 --dry-run
    contains "$output" $'--array=1-4\n'
}

@test "a bad configuration is refused before the queue" {
    run -2 submit -c lab.cfg --jobs 2 --gate soon
    lacks "$output" sbatch
    run -2 submit -c <(cat lab.cfg) --jobs 2
    contains "$output" "cannot read a pipe"
    echo 'mesure = { rounds = 2; };' >>lab.cfg
    run -2 submit -c lab.cfg --jobs 2
    contains "$output" 'lab.cfg:'
    contains "$output" '"measure"'
    lacks "$output" sbatch
}

@test "a store that is none is refused before the queue, and an empty one is not" {
    echo notes >notes.txt
    run -2 submit -c lab.cfg --jobs 2 --store notes.txt
    contains "$output" notes.txt
    lacks "$output" sbatch
    [ "$(<notes.txt)" = notes ]
    touch empty.sqlite
    submit -c lab.cfg --jobs 2 --store empty.sqlite --dry-run
    bfw run -q -c lab.cfg --shard 9/9 --store idle.sqlite
    submit -c lab.cfg --jobs 2 --store idle.sqlite --dry-run
}

@test "--dry-run refuses a store whose directory is missing, as a submission does" {
    run -2 submit -c lab.cfg --jobs 2 --store absent/bfw.sqlite --dry-run
    contains "$output" "absent/"
    contains "$output" "give --store a place"
    lacks "$output" "#SBATCH"
}

@test "bad usage gets a remedy" {
    for jobs in 0 -1 two 2x 2% 2%0 99999999999999999999 ""; do
        run -2 submit -c lab.cfg --jobs "$jobs"
        contains "$output" "give a number of tasks"
    done
    run -2 submit -c lab.cfg
    contains "$output" "--jobs N is missing"
    run -2 submit lab.cfg --jobs 2
    contains "$output" "follows -c"
    run -2 submit -c lab.cfg --jobs 2 --partition=gpu
    contains "$output" 'go after "--"'
    run -2 submit -c lab.cfg --jobs 2 -- -a1-9
    contains "$output" "use --jobs"
    run -0 submit --help
    contains "$output" "usage: bfw submit"
}

@test "without sbatch it points to shards, and leaves nothing behind" {
    run -2 submit -c lab.cfg --jobs 2
    contains "$output" "cannot run sbatch"
    contains "$output" "--shard I/N"
    [ ! -e bfw.sqlite.jobs ]
}
