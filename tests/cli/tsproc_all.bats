#!/usr/bin/env bats
# tsproc --all: the node's columns from made-up trees, and real processes and mounts.
load helpers

teardown() {
    # shellcheck disable=SC2046 # one word a job
    kill $(jobs -p) 2>/dev/null || true
}

# put FILE LINE...
put() {
    mkdir -p "$(dirname "$1")"
    lines "${@:2}" >"$1"
}

bare_tree() {
    put proc/meminfo 'MemTotal: 1024 kB'
    put proc/vmstat 'pgfault 1'
    put proc/stat 'cpu 1 2 3 4' 'cpu0 1 2 3 4'
    mkdir sys
}

sample() { tsproc --all --proc proc --sys sys -p 0.01 -n "${1:-1}"; }

# devices METRIC: those that have the column, of the stream on standard input.
devices() { tscat --to csv | sed -n 1p | tr , '\n' | sed -n "s/:$1::.*//p" | paste -sd '|'; }

@test "--all keeps the plain columns, and needs none of its other files" {
    bare_tree
    plain=$(tsproc --proc proc -p 0.01 -n 1 --to csv | cut -d, -f 3-)
    is "$(sample | columns "$(head -n 1 <<<"$plain")")" "$(tail -n 1 <<<"$plain")"
    sample | tscat --to jsonl | grep '"open_files::kernel":null.*"zombie_count::processes":null'
}

@test "pressure, tasks, files, TCP, whole disks and real links" {
    bare_tree
    put proc/pressure/io 'some avg10=0.00 total=11' 'full avg10=0.00 total=7'
    put proc/loadavg '1.50 0.20 0.10 3/140 999'
    put proc/uptime '77.25 100.00'
    put proc/sys/fs/file-nr $'333\t0\t1000'
    put proc/sys/kernel/pid_max 32768
    put proc/sys/kernel/threads-max 90000
    put proc/net/snmp 'Ip: OutSegs' 'Ip: 1' 'Tcp: MaxConn OutSegs RetransSegs' 'Tcp: -1 500 5'
    for disk in loop0 sda sda1 sdaa nvme0n1 nvme0n1p1 nvme0n10 sda; do
        echo "8 0 $disk 1 2 3 4 5 6 7 8 9 10 11"
    done >proc/diskstats
    echo '8 0 sdz 0 0 0 0 0 0 0 0 0 0 0' >>proc/diskstats
    for link in lo eth0 veth1a2b3c4 docker0; do echo "  $link:$(seq -s ' ' 16)"; done >proc/net/dev
    put sys/class/net/eth0/operstate down
    sample >samples
    is "$(devices disk_reads <samples)" 'sda|sdaa|nvme0n1|nvme0n10'
    is "$(devices link_up <samples)" eth0
    is "$(columns io_some_us::pressure,io_full_us::pressure,uptime_seconds::kernel,tcp_retransmits::tcp <samples)" 11,7,77.25,5
    is "$(columns sda:disk_write_sectors::disk,sda:disk_queue_ms::disk,eth0:link_tx_drops::net <samples)" 7,11,12
    is "$(tssignal samples | columns cpu.load,proc.threads,proc.thread_limit,proc.files,proc.file_limit,net.up)" 1.5,140,32768,333,1000,0
}

@test "any number of links gives a row of bounded width" {
    bare_tree
    mkdir proc/net
    for link in $(seq 500); do echo "eth$link: $(seq -s ' ' 16)"; done >proc/net/dev
    is "$(sample 2>err | devices link_up)" "$(seq -f eth%g -s '|' 32)"
    grep 'only the first 32 links are sampled' err
}

@test "each real file system is there once, and none of an automounter" {
    bare_tree
    mkdir 'a b'
    put proc/self/mountinfo \
        '1 0 8:1 /sub /usr/bin rw - ext4 /dev/sda1 rw' \
        '2 0 8:1 / / ro shared:1 - ext4 /dev/sda1 rw' \
        '3 2 0:2 / /proc rw - proc proc rw' \
        '4 2 8:2 / /usr rw - ext4 /dev/sda2 ro' \
        '5 2 0:3 / /home rw - autofs auto.home rw' \
        '6 5 0:4 / /home/ann rw - nfs server:/ann rw' \
        '7 2 0:5 / /var/lib/docker/x/shm rw - tmpfs shm rw' \
        '8 2 0:6 / /gone rw - lustre server:/gone rw' \
        '9 2 0:7 / /etc rw - tmpfs hidden rw' \
        '10 9 0:8 / /etc rw - squashfs /dev/loop0 ro' \
        "11 2 0:9 / $PWD/a\\040b rw - tmpfs  rw"
    sample >samples
    is "$(devices fs_size_bytes <samples)" "/|/usr|$PWD/a b|/gone"
    is "$(columns /usr:fs_locked::fs <samples)" 2
    is "$(columns /:fs_size_bytes::fs <samples)" "$(($(stat -f -c '%b * %S' /)))"
    tscat --to jsonl samples | grep '"/gone:fs_size_bytes::fs":null'
}

@test "InfiniBand, EDAC, temperatures and throttling" {
    bare_tree
    put sys/class/infiniband/mlx5_0/ports/1/state '4: ACTIVE'
    put sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data 18446744073709551615
    put sys/devices/system/edac/mc/mc1/ce_count 3
    for cpu in 0 1 2 3; do
        put sys/devices/system/cpu/cpu$cpu/thermal_throttle/core_throttle_count 10
        put sys/devices/system/cpu/cpu$cpu/thermal_throttle/package_throttle_count 7
        put sys/devices/system/cpu/cpu$cpu/topology/physical_package_id 0
        put sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list $((cpu % 2)),$((cpu % 2 + 2))
        put sys/class/hwmon/hwmon0/temp${cpu}_label "Core $cpu"
        put sys/class/hwmon/hwmon0/temp${cpu}_input 6${cpu}500
        put sys/class/hwmon/hwmon0/temp${cpu}_crit 100000
    done
    put sys/class/hwmon/hwmon0/name coretemp
    for chip in 1 2; do
        put sys/class/hwmon/hwmon$chip/name nvme
        put sys/class/hwmon/hwmon$chip/temp1_input -${chip}000
    done
    sample >samples
    is "$(devices temp_celsius <samples)" 'coretemp.0/Cores|nvme.0/temp1|nvme.1/temp1'
    is "$(columns nvme.1/temp1:temp_celsius::thermal,core_throttles::thermal,package_throttles::thermal <samples)" -2,20,7
    is "$(columns mlx5_0/1:ib_rx_words::infiniband,mc1:edac_corrected::edac <samples)" 18446744073709551615,3
    is "$(tssignal samples | columns temp.cpu,temp.margin,net.up)" 63.5,36.5,1
}

@test "thermal zones serve where hwmon has no sensor" {
    bare_tree
    zone=sys/class/thermal/thermal_zone0
    put $zone/temp 50000
    put $zone/trip_point_0_type passive
    put $zone/trip_point_1_type critical
    put $zone/trip_point_1_temp 90000
    is "$(sample | tssignal | columns temp.sensor,temp.margin)" 50,40
}

@test "a sensor and a process that never answer hold up nothing else" {
    bare_tree
    put sys/class/hwmon/hwmon0/temp2_input 40000
    put proc/3/stat "3 (well) S $(seq -s ' ' 21)"
    mkdir proc/2
    mkfifo sys/class/hwmon/hwmon0/temp1_input proc/2/stat
    is "$(sample 5 | columns hwmon.0/temp2:temp_celsius::thermal,size_command::top | uniq -c | xargs)" '5 40,well'
}

@test "hung mounts are marked, take a bounded number of threads, and spare the local ones" {
    # A FUSE mount whose daemon never answers.
    cat >hang <<'EOF'
mkdir -p local && mount -t tmpfs -o size=1m none local || exit
for i in $(seq "$1"); do
    mkdir -p "hung$i" && exec {fuse}<>/dev/fuse || exit
    mount -n -i -t fuse -o "fd=$fuse,rootmode=40000,user_id=0,group_id=0" none "hung$i" || exit
done
exec "${@:2}"
EOF
    unshare -Urm bash hang 1 true || skip "FUSE cannot be mounted in a user namespace"
    # LeakSanitizer would wait at the exit for the threads that hang.
    ASAN_OPTIONS=detect_leaks=0 unshare -Urm bash hang 12 tsproc --all -p 0.05 --to jsonl >rows 3>&- &
    running=$!
    eventually has_lines 5 rows
    threads=(/proc/"$running"/task/*)
    kill "$running"
    wait "$running"
    holds "${#threads[@]} > 8 && ${#threads[@]} <= 14"
    sed -n 5p rows | grep '/local:fs_size_bytes::fs":1048576.*/hung12:fs_size_bytes::fs":null'
    sed -n 5p rows | grep '/local:fs_hung::fs":0.*/hung1:fs_hung::fs":1'
}

# Runs a command in a pid namespace, where no other test's processes are seen.
isolated() { unshare -Urpf --mount-proc --kill-child "$@"; }

@test "the parent of a real fork storm leads, under a name of any bytes" {
    isolated true || skip "no user namespaces"
    cat >storm <<'EOF'
(printf 'a) \351\n' >/proc/self/comm; while :; do (:); done) &
tsproc --all -p 0.25 --to jsonl | grep -m 1 "\"forks_command::top\":\"a) é[^,]*\",\"forks_pid::top\":\"$!\""
EOF
    isolated timeout 60 bash storm
}

@test "an unprivileged user sees the node" {
    as_nobody=()
    [ "$(id -u)" != 0 ] || as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${as_nobody[@]}" /proc/self/fd/4 --all -p 0.25 -n 2 4<"$(command -v tsproc)" >samples
    columns thread_count::kernel,open_files::kernel <samples | grep -cE '^[0-9]+,[0-9]+$' | grep -x 2
}

@test "any number of mounts is sampled" {
    bare_tree
    mkdir proc/self m{1..100}
    for i in {1..100}; do echo "$i 0 8:$i / $PWD/m$i rw - ext4 /dev/sd$i rw"; done >proc/self/mountinfo
    is "$(sample | devices fs_size_bytes | tr '|' '\n' | wc -l)" 100
}

@test "each job's use of its own limits, in every layout of Slurm's cgroups" {
    bare_tree
    root=sys/fs/cgroup
    for job in system.slice/slurmstepd.scope/job_1 hpc.slice/n1_slurmstepd.scope/job_2 slurmstepd.scope/job_3 \
        system.slice/docker-a.scope/system.slice/slurmstepd.scope/job_4 system.slice/slurmstepd.scope/s5K1KKYAYG5D00 \
        user.slice/user-9.slice/slurmstepd.scope/job_666; do
        put $root/$job/memory.max 1000
        put $root/$job/memory.current 900
        put $root/$job/memory.stat 'anon 1' 'inactive_file 300' 'active_file 100'
        put $root/$job/pids.current 9
        put $root/$job/pids.max max
    done
    put $root/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0/slurm/cgroup.procs 77
    put proc/77/cmdline 'slurmstepd: [5.0]'
    for job in 6:1000 7:9223372036854771712; do
        folder=slurm_n1/uid_9/job_${job%:*}
        put "$root/memory/$folder/memory.limit_in_bytes" "${job#*:}"
        put "$root/memory/$folder/memory.usage_in_bytes" 900
        put "$root/memory/$folder/memory.stat" 'cache 1' 'inactive_file 1' 'total_inactive_file 100' 'total_active_file 100'
        put "$root/pids/$folder/pids.current" 9
        put "$root/pids/$folder/pids.max" 36
    done
    sample | tssignal --detail >signals
    is "$(columns "$(seq -s , -f 'job %g:job.memory' 7)" <signals)" 0.5,0.5,0.5,0.5,0.5,0.7,NaN
    is "$(columns 'job 1:job.tasks,job 6:job.tasks' <signals)" NaN,0.25
    run -1 grep 666 <(sample | devices job_tasks)
}

# process PID COMMAND STATE PARENT [CGROUP]
process() {
    put "proc/$1/stat" "$1 ($2) $3 $4 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0 0 $1"
    put "proc/$1/cgroup" "${5:-0::/}"
}

@test "a job's CPUs, and its largest process with its user, also under a SLUID" {
    bare_tree
    scope=/system.slice/slurmstepd.scope/s5K1KKYAYG5D00
    put sys/fs/cgroup$scope/cpuset.cpus.effective 0-3,8,10-11
    put sys/fs/cgroup$scope/cpu.stat 'usage_usec 5000'
    put sys/fs/cgroup$scope/step_0/slurm/cgroup.procs 77
    process 1 init S 0
    process 77 slurmstepd S 1 0::$scope/step_0/slurm
    put proc/77/cmdline 'slurmstepd: [5.0]'
    process 70 lmp R 77 0::$scope/step_0/user/task_0
    sample >samples
    is "$(columns 'job,job 5:job_cpus::jobs,job 5:job_cpu_us::jobs,job 5:holder_command::top,job 5:holder_user::top,leftover_count::processes' <samples)" "5,7,5000,lmp,$(id -un),0"
    put sys/fs/cgroup/cpuset/slurm/uid_9/job_6/cpuset.cpus 4-5
    put sys/fs/cgroup/cpuacct/slurm/uid_9/job_6/cpuacct.usage 9000
    is "$(sample | columns 'job 6:job_cpus::jobs,job 6:job_cpu_us::jobs')" 2,9
}

@test "a task of an ended job is a leftover, and a login shell, a prolog and a running job's task are not" {
    bare_tree
    process 1 init S 0
    process 2 slurmd S 1
    process 3 slurmstepd S 1
    put proc/3/cmdline 'slurmstepd: [8.batch]'
    with_variables() { process "$1" "$2" S "$3" && printf '%s\0' PATH=/bin "${@:4}" >"proc/$1/environ"; }
    with_variables 10 solver 1 SLURM_JOB_ID=8 SLURM_TASK_PID=10
    with_variables 11 bash 1 SLURM_JOB_ID=6
    with_variables 12 epilog 2 SLURM_JOB_ID=6 SLURMD_NODENAME=n1
    last() { tsproc --all --proc proc --sys sys -p 0.25 -n 3 | tscat --print job --print leftover_count::processes --print leftover_command::top --print leftover_owner::top | tail -n 1 | xargs; }
    is "$(last)" '8 0'
    with_variables 13 server 1 SLURM_JOB_ID=7 SLURM_TASK_PID=13
    is "$(last)" '8 1 server job 7'
}

@test "a task that stays in state D is stuck, with its function and mount; a frozen one is not" {
    bare_tree
    process 1 init S 0
    process 5 dd D 1 $'4:freezer:/paused\n0::/'
    put proc/5/wchan percpu_rwsem_wait
    put proc/5/syscall "$(printf '#include <sys/syscall.h>\nSYS_write' | cc -E - | tail -n 1) 0x3 0x7f 0x200"
    put proc/5/fdinfo/3 $'pos:\t0' $'mnt_id:\t31'
    put proc/5/mountinfo '3 1 8:1 / / rw - ext4 /dev/sda1 rw' '31 3 8:2 / /local rw - ext4 /dev/sda2 rw'
    last() { tsproc --all --proc proc --sys sys -p 0.5 -n 6 | tscat --print stuck_count::processes --print stuck_pid::top --print stuck_wait::top | tail -n 1 | xargs; }
    is "$(last)" '1 5 percpu_rwsem_wait on /local'
    put sys/fs/cgroup/freezer/paused/freezer.state FROZEN
    is "$(last)" 0
}

@test "a card's link is held to the lesser of the card and its port" {
    bare_tree
    # card ADDRESS CLASS LANES OWN PORT
    card() {
        put "sys/devices/port$1/max_link_width" "$5"
        for file in class="$2" current_link_width="$3" max_link_width="$4"; do put "sys/devices/port$1/$1/${file%=*}" "${file#*=}"; done
        mkdir -p sys/bus/pci/devices && ln -s "../../../devices/port$1/$1" sys/bus/pci/devices
    }
    card 0000:3b:00.0 0x030200 4 16 16
    card 0000:5e:00.0 0x020700 8 16 8
    card 0000:00:01.0 0x060400 0 16 16
    sample >samples
    is "$(devices pcie_lanes <samples)" '0000:3b:00.0|0000:5e:00.0'
    is "$(tscheck samples | columns predicted,culprit)" link-degraded,0000:3b:00.0
}
