# shellcheck shell=bash
# A Slurm cluster of two nodes with accounting, on the loopback of the tests' own network namespace.

cluster=$BATS_FILE_TMPDIR/cluster
export SLURM_CONF=$cluster/slurm.conf PATH=$PATH:/usr/sbin

write_configuration() {
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/%n
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MaxArraySize=5
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=16819
AccountingStoragePass=$cluster/munge.socket
NodeName=n[01-02] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=2 ${node_settings:-}
PartitionName=all Nodes=ALL Default=YES
${more_settings:-}
END
    install -m 600 /dev/stdin "$cluster/slurmdbd.conf" <<END
AuthInfo=socket=$cluster/munge.socket
DbdHost=localhost
DbdPort=16819
PidFile=$cluster/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=13306
StorageUser=root
END
}

daemon() {
    "$@" >>"$cluster/$1.log" 2>&1 </dev/null 3>&- &
    echo $! >>"$cluster/pids"
}

listens() { [ -n "$(ss -Hltn "sport = $1")" ]; }
nodes_are_idle() { [ "$(sinfo -h -t idle -o %N)" = 'n[01-02]' ]; }

start_cluster() {
    # Slurm's daemons listen on every address, so there must be no other.
    is "$(ip -o link show up | cut -d: -f2)" ' lo'
    mkdir -p "$cluster"/{state,n01,n02,database}
    write_configuration
    mungekey --keyfile "$cluster/munge.key"
    daemon munged --foreground --force --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
        --pid-file "$cluster/munged.pid" --seed-file "$cluster/munge.seed"
    daemon mariadbd --no-defaults --user=root --skip-grant-tables --datadir="$cluster/database" \
        --socket="$cluster/database.socket" --bind-address=127.0.0.1 --port=13306 --innodb-flush-log-at-trx-commit=0
    eventually test -S "$cluster/munge.socket"
    eventually listens 13306
    daemon slurmdbd -D
    eventually listens 16819
    daemon slurmctld -D
    eventually listens 16817
    daemon slurmd -D -N n01
    daemon slurmd -D -N n02
    eventually nodes_are_idle
}

stop_cluster() {
    local pid
    while read -r pid; do
        if kill "$pid"; then eventually test ! -e "/proc/$pid/fd/1"; fi
    done < <(tac "$cluster/pids")
    tail -n 10 "$cluster"/*.log # shown if the start failed
}
