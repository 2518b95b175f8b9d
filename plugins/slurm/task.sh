# shellcheck shell=bash disable=SC2154
# A task of the array.

# Each attempt has its own store, for a lost node's attempt may go on and keep its lock.
task=$SLURM_ARRAY_TASK_ID
attempt=$folder/task-$task.${SLURM_RESTART_COUNT:-0}

# Slurm signals bfw too, and bash runs a trap only after bfw has ended.
trap 'exit 143' TERM
trap 'echo $? >"$attempt.exit"' EXIT
enter_directory || exit 2

# Start from all that is known. The other tasks of this array hold only other groups.
attempts=("$folder/task-$task".*.sqlite)
for other in "${folder%/*}"/*/task-*.sqlite; do
    [[ $other == "$folder"/* ]] || attempts+=("$other")
done
if ((${#attempts[@]})); then
    "$bfw" import -q --store "$attempt.sqlite" "${attempts[@]}" || say "going on without that"
fi
if [[ -e $store ]]; then
    "$bfw" import -q --store "$attempt.sqlite" "$store" || exit 2
fi

# With --as-of, a requeued --fresh or --retry spares what earlier attempts have measured.
"$bfw" run "${campaign[@]}" "${options[@]}" --store "$attempt.sqlite" \
    --shard "$task/$tasks" --any-machine --as-of "$submitted" >/dev/null
code=$?

# A 1 that the stored results do not explain means that the store failed before the shard's end.
if ((code == 1)); then
    "$bfw" report -q "${campaign[@]}" --store "$attempt.sqlite" --shard "$task/$tasks" \
        --exit-code >/dev/null
    (($? == 1)) || code=2
fi
exit $code
