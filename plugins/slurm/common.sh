# shellcheck shell=bash disable=SC2154
# The start of both job scripts. script.c puts the variables before it.

shopt -s nullglob
say() { printf 'bfw submit: %s\n' "$*" >&2; }

for needed in "$directory" "$bfw"; do
    if [[ ! -e $needed ]]; then
        say "${SLURMD_NODENAME:-$HOSTNAME} cannot see $needed: move it to a shared file system"
        exit 2
    fi
done
cd "$directory" || exit 2

# Results carry the node's name in Slurm, never one inherited from the login node.
unset BFW_HOST
if [[ ${SLURMD_NODENAME:-$HOSTNAME} != "$HOSTNAME" ]]; then
    export BFW_HOST=$SLURMD_NODENAME
fi
