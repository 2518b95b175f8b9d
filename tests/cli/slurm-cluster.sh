#!/usr/bin/env bash
# A real Slurm with the nodes n1 and n2, on loopback, with all its state in one directory.
#   slurm-cluster.sh start|stop DIR     clients then need SLURM_CONF=DIR/slurm.conf
#   slurm-cluster.sh lose|revive DIR NODE
# It needs root. Keep DIR short, for it holds Unix sockets.
set -eu
action=$1 dir=$2
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin

await() {
    local try
    for ((try = 0; try < 600; try++)); do
        "$@" && return
        sleep 0.1
    done
    echo "never succeeded: $*" >&2
    tail -n 5 "$dir"/*.log >&2
    return 1
}

# Below the range that the kernel gives to outgoing connections, so it stays free.
free_port() {
    local port
    while port=$((10000 + RANDOM % 7000 * 3 + $1)); do
        grep -qs ":$(printf %04X $port) " /proc/net/tcp /proc/net/tcp6 || break
    done
    echo $port
}

configure() {
    local host=${HOSTNAME%%.*}
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$(free_port 0)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$dir/munge.sock,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/%n
SlurmctldPidFile=$dir/controller.own-pid
SlurmdPidFile=$dir/%n.own-pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1
ReturnToService=2
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 Port=$(free_port 1) CPUs=2
NodeName=n2 NodeHostname=$host NodeAddr=127.0.0.1 Port=$(free_port 2) CPUs=2
PartitionName=main Nodes=n1,n2 Default=YES State=UP
CONF
}

# launch NAME COMMAND...: descriptor 3 belongs to bats, which waits until it is closed.
launch() {
    "${@:2}" </dev/null >>"$dir/$1.log" 2>&1 3>&- &
    echo $! >"$dir/$1.pid"
}

gone() { [[ $(ps -o state= -p "$1") != [^Z]* ]]; }

# halt NAME SIGNAL
halt() {
    [[ -e $dir/$1.pid ]] || return 0
    local pid
    pid=$(<"$dir/$1.pid")
    rm "$dir/$1.pid"
    kill "-$2" "$pid" || return 0
    await gone "$pid"
}

idle() { [[ $(sinfo --noheader --Node --nodes="$1" --format=%T) == idle ]]; }
drained() { [[ -z $(squeue --noheader) ]]; }

case $action in
start)
    mkdir -p "$dir"/{state,n1,n2}
    configure
    mungekey --create --keyfile="$dir/munge.key"
    launch munge munged --foreground --force --key-file="$dir/munge.key" \
        --socket="$dir/munge.sock" --pid-file="$dir/munge.own-pid" --seed-file="$dir/munge.seed"
    await test -S "$dir/munge.sock"
    launch controller slurmctld -D -c
    await grep -qs 'Running as primary' "$dir/controller.log"
    launch n1 slurmd -D -N n1
    launch n2 slurmd -D -N n2
    await idle n1
    await idle n2
    ;;
lose)
    # The node's task goes on running. Slurm would notice by itself, but only after half a minute.
    halt "$3" KILL
    scontrol update NodeName="$3" State=DOWN Reason=lost
    ;;
revive)
    [[ -e $dir/$3.pid ]] || launch "$3" slurmd -D -N "$3"
    await idle "$3"
    ;;
stop)
    # Jobs would outlive their slurmd.
    if [[ -e $dir/controller.pid ]]; then
        scancel --partition=main || true
        await drained || true
    fi
    for daemon in n1 n2 controller munge; do
        halt $daemon KILL
    done
    ;;
esac
