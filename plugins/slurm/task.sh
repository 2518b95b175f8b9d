# shellcheck shell=bash disable=SC2154
# A task of the array.

# Each attempt has its own store, for a lost node's attempt may go on and keep its lock.
task=$SLURM_ARRAY_TASK_ID
attempt=$folder/task-$task.${SLURM_RESTART_COUNT:-0}

# Slurm signals bfw too, and bash runs a trap only after bfw has ended.
trap 'exit 143' TERM
trap 'echo $? >"$attempt.exit"' EXIT
enter_directory || exit 2

known=("$folder/task-$task".*.sqlite)
if ! $fresh; then
    for other in "${folder%/*}"/*/task-*.sqlite; do
        [[ $other == "$folder"/* ]] || known+=("$other")
    done
    [[ -e $store ]] && known+=("$store")
fi
if ((${#known[@]})); then
    # Exit code 1 is a damaged store, whose groups are simply measured again.
    "$bfw" import -q --store "$attempt.sqlite" "${known[@]}" || (($? == 1)) || exit 2
fi

"$bfw" run "${campaign[@]}" "${options[@]}" --store "$attempt.sqlite" \
    --shard "$task/$tasks" --any-machine >/dev/null
