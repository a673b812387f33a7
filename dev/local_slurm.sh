#!/usr/bin/env bash
# Run a command beside a private one-node SLURM: dev/local_slurm.sh COMMAND [ARGUMENT ...]
# Needs root, and Debian's slurm-wlm, munge and iproute2. The daemons live in namespaces of their
# own, with only loopback up, and end with the command. A job that uses more memory than it
# asked for is killed.
set -euo pipefail

if [ -z "${INSIDE_LOCAL_SLURM:-}" ]; then
    if [ "$(id -u)" != 0 ]; then
        echo "$0 needs root." >&2
        exit 1
    fi
    for program in slurmctld slurmd munged ip; do
        if ! command -v "$program" >/dev/null; then
            echo "$program is missing: apt-get install slurm-wlm munge iproute2" >&2
            exit 1
        fi
    done
    INSIDE_LOCAL_SLURM=1 exec unshare --net --mount "$0" "$@"
fi

state=$(mktemp -d)
daemons=()
stop() {
    timeout 10 scancel --user root 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap stop EXIT

ip link set lo up
ip address add 127.0.0.2/8 dev lo # name lookup ignores a host that has only 127.0.0.1
chmod 755 "$state"
mkdir "$state/etc" "$state/controller" "$state/node"
host=$(hostname -s)
cat >"$state/etc/slurm.conf" <<CONF
ClusterName=local
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=4000
PartitionName=local Nodes=$host Default=YES MaxTime=INFINITE State=UP
CONF
# Snakemake's executor clears SLURM_CONF, so the file must be at its usual path.
mount --bind "$state/etc" /etc/slurm

(umask 077 && head -c 1024 /dev/urandom >"$state/munge.key")
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" >"$state/munged.log" 2>&1 &
daemons+=($!)

await() {
    for _ in $(seq 120); do
        "$@" && return
        sleep 0.5
    done
    echo "SLURM did not start:" >&2
    tail -n 20 "$state"/*.log >&2
    exit 1
}
node_is_idle() { [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; }

await test -S "$state/munge.socket"
slurmctld -D >"$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D >"$state/slurmd.log" 2>&1 &
daemons+=($!)
await node_is_idle

timeout --kill-after 10 1500 "$@"
