# shellcheck shell=bash disable=SC2154
# The start of both job scripts. script.c puts the variables before it.

shopt -s nullglob
say() { printf 'bfw submit: %s\n' "$*" >&2; }

enter_directory() {
    local needed
    for needed in "$directory" "$bfw"; do
        [[ -e $needed ]] && continue
        say "${SLURMD_NODENAME:-$HOSTNAME} cannot see $needed: move it to a shared file system"
        return 1
    done
    cd "$directory" || return
}

# Results carry the node's name in Slurm, never one inherited from the login node.
unset BFW_HOST
host=$(uname -n) # Slurm sets $HOSTNAME to its own name for the node
if [[ -n ${SLURMD_NODENAME:-} && $SLURMD_NODENAME != "$host" ]]; then
    export BFW_HOST=$SLURMD_NODENAME
fi
