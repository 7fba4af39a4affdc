#!/usr/bin/env bats
# The faults that stop nodes and jobs, each beside its healthy look-alikes.
load helpers
load checks

CASES=$DATA/cases

# named_by SECONDS VERDICT NAME=EXPRESSION...: for a fault that takes longer than a minute to name.
named_by() {
    log 1 900 "${@:3}" | changes - | tee found
    is "$(cut -d' ' -f2 found | uniq)" healthy "$2" healthy
    holds "$(sed -n '2s/ .*//p' found) <= 300 + $1"
}

@test "a mount that hangs is named with its scope, and so are stuck tasks with no mount to blame" {
    is "$(findings predicted,start,culprit,scope,action "$CASES/nfs-hang.json.zst" | xargs)" 'hung-io 1793614200 /home shared notify'
    names hung-io /local:fs.unanswered=f
    names hung-io cpu.cores=2 cpu.busy=0.01 cpu.runnable=0 'cpu.load=f ? 4 * (1 - exp(-r / 60)) + 1 : 0'
}

@test "a mount that may not be looked at, a load that decays and a busy file server are no hang" {
    stays_healthy /run/user/1/gvfs:fs.unanswered=1 /run/user/1/gvfs:fs.remote=1
    stays_healthy '/home:fs.unanswered=t % 100 < 10' /home:fs.remote=1
    stays_healthy cpu.cores=128 'cpu.busy=t < 300' 'cpu.runnable=t < 300' 'cpu.load=t < 300 ? 1 : exp((300 - t) / 60)'
    stays_healthy cpu.cores=64 cpu.busy=0.1 cpu.runnable=0.1 cpu.load=1 "lustre.read=$GIB" lustre.write=0
}

@test "a mount that turns read-only is lost, and drains only if the next job would write there" {
    is "$(findings predicted,culprit,action "$CASES/read-only.json.zst" | xargs)" 'mount-lost /local drain'
    is "$(findings predicted,action "$CASES/read-only-ctl.log" | xargs)" 'mount-lost notify'
    names mount-lost /archive:fs.read_only=f
    is "$(log 1 400 /archive:fs.read_only=f | tscheck | said mount-lost action)" notify
    is "$(log 1 400 /scratch:fs.read_only=f /scratch:fs.remote=1 | tscheck | said mount-lost scope)" shared
    stays_healthy /opt:fs.read_only=1 /:fs.read_only=0
    for t in {0..59}; do
        echo "disk,host=n1,path=/local,fstype=ext4,mode=$( ((t < 30)) && echo rw || echo ro) used_percent=9 $((1800000000 + 10 * t))000000000"
    done >telegraf
    is "$(changes telegraf | cut -d' ' -f2)" healthy mount-lost
}

@test "tasks that queue for a few of the cores are bound, whichever collector shows it" {
    is "$(findings predicted,scope "$CASES/bound-core.sar.zst" | xargs)" 'cpu-binding job'
    names cpu-binding cpu.cores=2 cpu.busy=0.5 'cpu.runnable=f ? 1 : 0.5' 'cpu.pressure=f * 0.9'
    names cpu-binding cpu.cores=64 'cpu.busy=1 / 64' 'cpu.runnable=f ? 1 : 1 / 64'
    stays_healthy cpu.cores=64 'cpu.busy=4 / 64' 'cpu.runnable=4 / 64' 'cpu.load=4 / 64'
    # Samplers that wake together see each other.
    stays_healthy cpu.cores=8 'cpu.busy=1 / 8' 'cpu.runnable=4 / 8' 'cpu.load=1 / 8'
    stays_healthy cpu.cores=8 'cpu.busy=1 / 8' 'cpu.runnable=4 / 8'
}

@test "a GPU under a brake is slow, heat stays overheating, and a power cap is neither" {
    is "$(findings predicted,start,culprit,action "$CASES/power-brake-onset.csv.zst" | xargs)" 'gpu-slowdown 1793617200.1 gpu2, gpu3 drain'
    is "$(findings predicted "$CASES/smi-throttled.csv")" overheating
    tscheck "$CASES/telegraf-gpu-faults.influx" | tscat --print faults | grep -x 'hardware-error overheating'
    reasons() { log 10 900 "DCGM_FI_DEV_CLOCKS_EVENT_REASONS_GPU=f * $1" | sed '1s/_GPU/{gpu=0}/' | tscheck | tscat --print predicted --print action | sort -u | xargs; }
    is "$(reasons 128)" 'gpu-slowdown notify healthy none'
    is "$(reasons 72)" 'healthy none overheating notify'
    is "$(reasons 5)" 'healthy none'
    # A table of means has no reasons to decode.
    run -1 grep gpu-slowdown <(reasons 9.4)
    busy=(gpu{0,1}:gpu.busy=1 gpu0:gpu.clock=1980 gpu0:gpu.power=600 'gpu1:gpu.clock=f ? 600 : 1980')
    named_by 130 gpu-slowdown "${busy[@]}" 'gpu1:gpu.power=f ? 200 : 600'
    stays_healthy "${busy[@]}" gpu1:gpu.power=700
}

@test "GPUs that spin with no traffic are a hung job, and the idle one is blamed" {
    findings node,predicted,culprit "$CASES/nccl-rank.json.zst" >found
    is "$(cut -f2 found | uniq -c | xargs)" '6 hung-job'
    grep -x $'gpu004\thung-job\tgpu5' found
    spinning=(gpu0:gpu.busy=1 'gpu0:gpu.memory_busy=f ? 0 : 0.5' 'gpu0:gpu.power=f ? 120 : 600')
    named_by 180 hung-job "${spinning[@]}"
    # A checkpoint, a rank that still computes, and a kernel that needs no memory.
    stays_healthy "${spinning[@]}" io.read=0 "io.write=f * $GIB"
    stays_healthy "${spinning[@]}" gpu1:gpu.busy=1 gpu1:gpu.memory_busy=0.4 gpu1:gpu.power=600
    stays_healthy gpu0:gpu.busy=1 'gpu0:gpu.memory_busy=f ? 0 : 0.5' gpu0:gpu.power=600
}

@test "a link is degraded if it falls below its own past while it is in use" {
    names link-degraded gpu0:gpu.busy=1 'gpu0:gpu.lanes=f ? 4 : 16'
    names link-degraded ib0:net.packets=900 'ib0:net.speed=f ? 6.25e9 : 25e9'
    is "$(log 10 1800 'gpu0:gpu.replays=t > 300 ? 50 : 0' | changes | cut -d' ' -f2)" healthy link-degraded
    stays_healthy gpu0:gpu.busy=1 gpu0:gpu.lanes=8 gpu1:gpu.busy=1 gpu1:gpu.lanes=16
    stays_healthy 'gpu0:gpu.busy=!f' 'gpu0:gpu.lanes=f ? 1 : 16'
    stays_healthy eth1:net.packets=0 'eth1:net.speed=f ? 1.25e6 : 125e6'
    stays_healthy 'gpu0:gpu.replays=t == 320 ? 900 : 0'
}

@test "each fault in these logs is an event, with its action" {
    told() { tsevents "$CASES/$1.log" | tscat --print verdict --print action --print culprit | uniq | xargs; }
    is "$(told xid-fatal)" 'none GPU 0008:01:00 hardware-error drain GPU 0009:01:00'
    is "$(told edac-ghes)" 'none BANK 3 DIMM 2 hardware-error notify BANK 3 DIMM 2 hardware-error drain unknown memory'
    is "$(told disk-dead)" 'none nvme1 hardware-error drain nvme1 hardware-error drain sdc'
    is "$(told gpu-unmatched)" 'gpu-lost drain hardware-error drain NVSwitch 0000:c6:00 hardware-error drain GPU 0000:c1:00'
    is "$(told other-unmatched)" 'hardware-error drain 0000:a1:00.0 hardware-error notify notify MGS'
    is "$(told oom-el6)" 'oom-kill notify solver, pid 5120'
    is "$(told earlyoom)" 'oom-kill notify gromacs, pid 77120'
    is "$(tsevents "$CASES/oom-slurm-slice.log" | tscat --print job)" 77
    sed -n 's/to 0x1 (GPU Reset Required)/to 0x0 (None)/p' "$CASES/xid-fatal.log" >recovered.log
    is "$(tsevents recovered.log | tscat --print action)" none
}

@test "tsproc tells a mount that is read-only, whenever it became so" {
    cat >remount <<'END'
mkdir turns image && mount -t tmpfs none turns && mount -t tmpfs -o ro none image || exit
tsproc --all -p 0.05 -n 20 --to jsonl | { head -n 1 >/dev/null && mount -o remount,ro turns && tail -n 1; }
END
    unshare -Urm true || skip "no user namespace can be made"
    unshare -Urm bash remount >row
    grep -F '/turns:fs_read_only::fs":1' row
    grep -F '/turns:fs_locked::fs":1' row
    grep -F '/image:fs_locked::fs":1' row
}

@test "a job at its own limit is named among the others, and one that only fills its cache is not" {
    other=('job 8:job.memory=0.95' 'job 8:job.memory_pressure=0')
    names job-limit "${other[@]}" 'job 7:job.memory=0.5 + r / 620'
    is "$(log 1 500 "${other[@]}" 'job 7:job.memory=0.5 + r / 620' | tscheck | said job-limit culprit)" 'job 7'
    names job-limit 'job 7:job.memory=0.99' 'job 7:job.memory_pressure=f * 0.2'
    names job-limit 'job 7:job.throttled=f * 0.9'
    names job-limit 'job 7:job.tasks=f ? 1 : 0.1'
    is "$(log 1 400 'mem.oom_kills=t == 320' 'job 7:job.oom_kills=t == 320' | tscheck | said oom-kill culprit)" 'job 7'
    stays_healthy "job 7:job_memory_limit=$GIB" "job 7:job_memory_bytes=$GIB * (0.1 + r / 334)" "job 7:job_cache_bytes=$GIB * r / 334"
    stays_healthy 'job 7:job.memory=0.1 + (r < 20 ? r : 20) / 25' 'job 7:job.throttled=t % 100 < 10'
}

@test "a job that grows until it ends is a finding, and one that levels off is not" {
    log 1 900 'job 7:job.memory=t < 600 ? 0.5 + r / 620 : ""' 'job 8:job.memory=0.3' >ends.csv
    is "$(findings predicted,culprit ends.csv | xargs)" 'job-limit job 7'
    log 1 900 'job 7:job.memory=0.5 + r / 620' >stays.csv
    forensics stays.csv | grep '^Nothing unusual'
}

@test "a task that stays stuck is named with what it waits for, and one that flushes is given time" {
    stuck=('proc.stuck_time=f * r' 'stuck_value::top=f * r' 'stuck_command::top="dd"' stuck_pid::top=9 'stuck_wait::top="percpu_rwsem_wait on /local"')
    names hung-io "${stuck[@]}" sda:disk.busy=1 io.read=0 io.write=0
    is "$(log 1 400 "${stuck[@]}" | tscheck | said hung-io culprit)" 'dd, pid 9, waiting in percpu_rwsem_wait on /local'
    stays_healthy "${stuck[@]}" sda:disk.busy=1 io.read=0 io.write=2e8
}

@test "a job that is bound on a shared node is named, in the key too" {
    shared=(cpu.cores=64 cpu.busy=0.9 'job 7:job.cpus=8' 'job 7:job.cores=1' 'job 7:holder_command::top="lmp"' 'job 7:holder_pid::top=42'
        'job 7:holder_owner::top="job 7"' 'job 8:job.cpus=56' 'job 8:job.cores=56' 'job 8:job.waiting=1' 'job=""')
    names cpu-binding "${shared[@]}" 'job 7:job.waiting=7 * f'
    is "$(log 1 400 "${shared[@]}" 'job 7:job.cpu_pressure=f' | tscheck --changes | tscat --where predicted=cpu-binding --print job --print culprit | xargs)" '7 lmp, pid 42, job 7'
    stays_healthy "${shared[@]}" 'job 7:job.waiting=0.05'
    stays_healthy cpu.cores=8 cpu.busy=1 'job 7:job.cpus=8' 'job 7:job.cores=2' 'job 7:job.waiting=2'
}

@test "ranks that spin with no output or traffic are a hung job, unless something still moves" {
    named_by 130 hung-job 'proc.spin_time=f * r'
    stays_healthy 'proc.spin_time=f * r' "ib0:net.receive=$GIB" ib0:net.send=0
    stays_healthy 'proc.spin_time=f * r' gpu0:gpu.memory_busy=0.4
    named_by 130 hung-job cpu.busy=1 "ib0:net.receive=f ? 0 : $GIB" ib0:net.send=0
    stays_healthy cpu.busy=1 "ib0:net.receive=t % 200 < 30 ? $GIB : 0" ib0:net.send=0
    stays_healthy 'cpu.busy=t < 300 || t > 330' "ib0:net.receive=t < 300 ? $GIB : 0" ib0:net.send=0
    stays_healthy cpu.busy=1 "ib0:net.receive=f ? 0 : $GIB" ib0:net.send=0 io.read=0 "io.write=f * $GIB"
}

@test "what outlives a job is a leftover, but a workstation's GPU is none" {
    names leftover-process proc.leftovers=f
    named_by 130 leftover-process 'node.jobs=t < 300' 'gpu0:gpu.memory=t < 600 ? 0.8 : 0'
    stays_healthy node.jobs=0 gpu0:gpu.memory=0.8
    stays_healthy 'proc.leftovers=t % 100 < 4'
}

@test "a card below its slot, and a fabric that errs or flaps, are degraded links" {
    names link-degraded '0000:3b:00.0:pcie.lanes=f ? 8 : 16' 0000:3b:00.0:pcie.possible_lanes=16
    names link-degraded '0000:3b:00.0:pcie.speed=f ? 8 : 16' 0000:3b:00.0:pcie.possible_speed=16
    stays_healthy 0000:3b:00.0:pcie.lanes=8 0000:3b:00.0:pcie.possible_lanes=8 0000:c1:00.0:pcie.lanes=2
    verdicts() { log 5 1800 "$@" | changes | cut -d' ' -f2 | xargs; }
    is "$(verdicts 'ib0:net.symbol_errors=t > 300')" 'healthy link-degraded'
    is "$(verdicts 'ib0:net.symbol_errors=t == 300 ? 900 : 0')" healthy
    is "$(verdicts 'ib0:net.recoveries=t > 300 ? 0.2 : 0')" 'healthy link-degraded'
    is "$(verdicts 'ib0:net.link_downs=t == 300 || t == 500')" 'healthy network-loss healthy network-loss healthy'
    verdicts 'ib0:net.link_downs=t == 300 || t == 500 || t == 700' | grep 'network-loss link-degraded healthy$'
}
