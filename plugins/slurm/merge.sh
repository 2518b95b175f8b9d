# shellcheck shell=bash disable=SC2154
# The job that follows the array, however its tasks ended.

# Waits its turn while another bfw, such as another campaign's merge job, writes the store.
import() {
    local pause code itself=()
    for pause in 1 2 4 8 15 30 60 60 60 60 0; do
        # With one sound input, exit code 2 cannot mean that all of them are damaged.
        [[ -e $store ]] && itself=("$store")
        "$bfw" import -q --store "$store" "${itself[@]}" "$@"
        code=$?
        [[ $code == 2 && $pause != 0 && -e $store ]] || return $code
        say "trying again in $pause s"
        sleep $pause
    done
}

# These exit codes mean that an attempt went through its whole shard.
finished() {
    grep -qsx '[0134]' "$folder/task-$1".*.exit /dev/null
}

leave() {
    echo "$1" >"$folder/merge.exit"
    exit "$1"
}

enter_directory || leave 2
complete=true
attempts=("${folder%/*}"/*/task-*.sqlite)
ended=()
for attempt in "${attempts[@]}"; do
    [[ -e ${attempt%.sqlite}.exit ]] && ended+=("$attempt")
done
if ((${#attempts[@]} == 0)) || import "${attempts[@]}"; then
    # The store now holds all of these. An attempt that never ended may yet write more.
    for attempt in "${ended[@]}"; do
        rm -f "$attempt" "$attempt"-*
    done
else
    say "not everything was merged: mend the fault above, then run $folder/merge.sh with bash"
    complete=false
fi

for ((task = 1; task <= tasks; task++)); do
    if ! finished $task; then
        say "task $task did not finish: submit again to run what is missing"
        complete=false
    fi
done

"$bfw" report "${campaign[@]}" "${options[@]}" --store "$store" --exit-code >"$folder/report.txt"
code=$?
# Older results may stand where a task should have replaced them. Only a failed gate outranks that.
if ! $complete && ((code != 3)); then
    code=1
fi
leave $code
