#!/usr/bin/env bats
load helpers
load checks

@test "each fault is named within a minute, once, and clears" {
    names cpu-contention cpu.cores=20 'cpu.runnable=f ? 1.05 : 1'
    names cpu-steal 'cpu.steal=f ? 0.15 : 0.02'
    names kernel-overhead 'cpu.system=f ? 0.5 : 0.02' 'cpu.switches=f ? 80000 : 500'
    names memory-leak "${MEMORY[@]}" 'mem.anon=0.1 + r * 20 / 16384'
    names memory-pressure 'mem.pressure=f ? 0.2 : 0'
    names memory-pressure 'mem.available=0.03' 'mem.major_faults=f ? 900 : 0'
    names oom-kill 'mem.oom_kills=t == 320'
    names io-saturation 'io.pressure=f ? 0.6 : 0.01'
    names io-saturation 'sda:disk.busy=f' 'sda:disk.queue=f ? 30 : 1' 'sda:disk.await=f ? 2 : 0.001'
    names io-saturation 'cpu.iowait=f ? 0.71 : 0.16'
    names disk-filling '/scratch:fs.used=0.3 + r / 1000' /:fs.used=0.85
    names disk-filling '/scratch:fs.inodes=f ? 1 : 0.5'
    names fork-storm cpu.cores=2 'proc.forks=f ? 1500 : 3'
    names process-leak 'proc.threads=400 + 40 * r' proc.thread_limit=32768
    names fd-leak 'proc.files=1000 + 100 * r' proc.file_limit=65536
    names network-loss tcp.segments=5000 'tcp.retransmits=f ? 150 : 0'
    names network-loss ib0:net.packets=5000 'ib0:net.up=!f'
    names overheating 'gpu0:gpu.temp=f ? 100 : 60'
    names overheating 'cpu:temp.sensor=f ? 101 : 70' 'cpu:temp.margin=f ? -1 : 30'
    names hardware-error 'ecc.uncorrected=t == 320'
    names hardware-error 'gpu0:gpu.xid=f ? 79 : 0'
    names hardware-error 'ps1:power.supply=f ? 0 : 230'
    names hardware-error 'ps1:power.output=f ? 0 : 12'
    names gpu-lost gpu0:gpu.series=19 'gpu1:gpu.series=f ? 12 : 19'
    names reboot 'node.restarts=t == 320'
}

@test "a shape with no harm yet is info, and no verdict" {
    notes memory-leak "${MEMORY[@]}" 'mem.anon=0.1 + r * 5 / 16384'
    notes memory-pressure mem.available=0.05 mem.major_faults=0
    notes process-leak 'proc.threads=400 + 10 * r' proc.thread_limit=4000000
    notes process-leak 'proc.zombies=3 * r'
    notes fd-leak 'proc.files=1000 + 50 * r' proc.file_limit=9e18
    notes fork-storm cpu.cores=64 'proc.forks=f ? 1500 : 3'
    notes io-saturation cpu.cores=56 cpu.iowait=0.35 io.blocked=41
    notes io-saturation cpu.cores=64 io.pressure=0.9 io.blocked=1 sda:disk.busy=0.95 sda:disk.await=0.001
    notes disk-filling /:fs.used=0.93
    notes overheating aux:temp.sensor=127
    notes cpu-steal cpu.steal=0.06
    notes network-loss tcp.segments=5000 tcp.retransmits=60
    log 1 400 cpu.steal=0.06 | tscheck >verdicts
    is "$(tscat --print severity --print action --print faults verdicts | uniq)" $'\tnone\t'
    [[ $(tscat --print evidence verdicts | tail -n 1) == *'. Info: The hypervisor took 6% of the CPU time for 7 min' ]]
}

@test "each verdict says how grave it is, whose, and what to do" {
    assessed() { log 1 500 "$@" | tscheck | tscat --print predicted --print severity --print scope --print action | tail -n 1 | xargs; }
    is "$(assessed "${MEMORY[@]}" 'mem.anon=0.1 + r / 500')" 'memory-leak warning job notify'
    is "$(assessed "${MEMORY[@]}" 'mem.anon=0.1 + r / 230')" 'memory-leak critical job notify'
    is "$(assessed cpu.cores=2 cpu.busy=1 cpu.runnable=4)" 'cpu-contention warning job notify'
    is "$(assessed cpu.steal=0.2)" 'cpu-steal warning shared notify'
    is "$(assessed gpu0:gpu.xid=79)" 'hardware-error critical node drain'
    is "$(assessed /tmp:fs.used=1)" 'disk-filling critical node drain'
    is "$(assessed /archive:fs.used=1)" 'disk-filling critical node notify'
    is "$(assessed /tmp:fs.used=1 /tmp:fs.remote=1)" 'disk-filling critical shared notify'
    is "$(assessed temp.inlet=42)" 'overheating warning shared notify'
    is "$(assessed eth0:net.packets=900 'eth1:net.packets=f ? 0 : 5' 'eth1:net.up=!f')" 'network-loss critical node notify'
    is "$(assessed eth0:net.packets=5 'eth1:net.packets=f ? 0 : 900' 'eth1:net.up=!f')" 'network-loss critical node drain'
    # No other fault hides a drain.
    is "$(assessed 'mem.oom_kills=f' /tmp:fs.used=1)" 'disk-filling critical node drain'
    log 1 500 /tmp:fs.used=1 | tscheck | said disk-filling advice | grep 'du -x'
}

@test "no sign is claimed before it could have shown, or while a fault waits to be named" {
    log 1 200 cpu.cores=2 cpu.busy=1 cpu.runnable=2 "${MEMORY[@]}" mem.anon=0.2 mem.oom_kills=0 | tscheck >verdicts
    [[ $(said healthy evidence <verdicts) == 'No sign of oom-kill; too early to judge memory-leak, cpu-binding, cpu-contention; could not check '* ]]
    log 1 900 cpu.cores=2 cpu.busy=1 'cpu.runnable=f ? 2 : 1' "${MEMORY[@]}" mem.anon=0.2 | tscheck | tscat --print evidence | cut -d';' -f1 | uniq | sed -n 1,5p >said
    is "$(cat said)" 'Too early to judge memory-leak, cpu-binding, cpu-contention' 'No sign of cpu-binding' 'No sign of cpu-binding, cpu-contention' \
        'No sign of memory-leak, cpu-binding, cpu-contention' 'No sign of memory-leak, cpu-binding'
}

@test "a fault lasts while its evidence does, and counts if it held from the start" {
    lasts() { is "$(log 60 864000 "${@:2}" | changes | cut -d' ' -f2 | uniq | tail -n 1)" "$1"; }
    lasts network-loss 'ib0:net.packets=t < 600 ? 5000 : 0' 'ib0:net.up=t < 600'
    lasts hardware-error gpu0:gpu.xid=79
    lasts hardware-error gpu0:gpu.uncorrected_count=1
    lasts memory-pressure "mem.total=64 * $GIB" mem.available=0.0003
    lasts healthy ib1:net.packets=0 ib1:net.up=0
    log 60 7200 "mem.total=64 * $GIB" mem.available=0.0003 >log.csv
    is "$(findings predicted,start,end log.csv | xargs)" 'memory-pressure 1800000000 1800007200'
}

@test "every device that has the fault is blamed" {
    log 10 900 gpu{0,1,3}':gpu.xid=t < 300 ? 0 : 79' gpu2:gpu.xid=0 >log.csv
    is "$(tscheck log.csv | said hardware-error evidence)" 'A GPU (gpu0) reported Xid 79; the same fault on gpu1, gpu3'
    is "$(findings culprit log.csv)" 'gpu0, gpu1, gpu3'
}

@test "scaling a node's cores and memory, and its load with them, changes no verdict" {
    for seed in $(seq 12); do
        for scale in 1 8 64; do
            awk -v seed="$seed" -v k=$scale -f "$BATS_TEST_DIRNAME/scaled_node.awk" |
                tscheck | tscat --print predicted --print severity --print action --print faults --print info >"scale$scale"
        done
        cmp scale1 scale8
        cmp scale1 scale64
        cut -f1 scale1 >>seen
    done
    is "$(sort -u seen | xargs)" 'cpu-contention cpu-steal fd-leak fork-storm healthy io-saturation kernel-overhead memory-leak memory-pressure process-leak'
}

@test "the healthy look-alikes stay quiet" {
    stays_healthy cpu.cores=2 cpu.busy=0.01 cpu.runnable=2.5 cpu.load=0.01
    stays_healthy cpu.cores=4 cpu.iowait=0.95 io.blocked=4 cpu.load=0.01
    stays_healthy eth0:net.packets=90000 eth0:net.drops=0 eth1:net.packets=80 eth1:net.drops=80
    stays_healthy cpu.cores=20 'cpu.runnable=t % 7 ? 1 : 1.1'
    stays_healthy cpu.cores=4 'cpu.runnable=t % 100 < 12 ? 3 : 0.9'
    stays_healthy cpu.cores=2 cpu.runnable=2 cpu.pressure=0.02
    stays_healthy cpu.steal=0.02
    stays_healthy cpu.system=0.5 cpu.switches=4000
    stays_healthy "${MEMORY[@]}" 'mem.anon=0.1 + (r < 20 ? r : 20) / 100'
    stays_healthy "${MEMORY[@]}" mem.anon=0.1 'mem.cache=r / 400'
    stays_healthy mem.available=0.05 mem.major_faults=0
    stays_healthy 'io.pressure=r > 0 && r < 20 ? 0.9 : 0'
    stays_healthy nvme0:disk.busy=1 nvme0:disk.queue=8 nvme0:disk.await=0.0001
    stays_healthy /:fs.used=0.85
    stays_healthy proc.forks=100
    stays_healthy 'proc.threads=400 + 50 * (r < 10 ? r : 10)' 'proc.files=1000 + 300 * (r < 10 ? r : 10)'
    stays_healthy 'tcp.segments=t == 320' 'tcp.retransmits=t == 320'
    stays_healthy gpu0:gpu.temp=80 gpu0:gpu.xid=94
    stays_healthy 'gpu0:gpu.xid=f ? 31 : 0'
}

@test "a job that does nothing is named, and a node with no job is not" {
    log 10 900 job=77 cpu.cores=8 'cpu.busy=t < 300' | tscheck >verdicts
    is "$(said idle-job culprit <verdicts)" 'job 77'
    is "$(said idle-job since <verdicts)" 1800000300
    is "$(log 10 900 job=77 cpu.cores=128 'cpu.busy=1 / 128' 'cpu.runnable=1 / 128' | changes)" '10 healthy'
    is "$(log 10 900 job=0 cpu.cores=8 cpu.busy=0 | changes)" '10 healthy'
    is "$(log 10 900 job=77 cpu.cores=8 cpu.busy=0 gpu0:gpu.busy=0.9 | changes)" '10 healthy'
}

@test "a blatant fault is named sooner than a slight one" {
    named_at() { log 1 900 "$@" | changes | sed -n '2s/ .*//p'; }
    holds "$(named_at cpu.cores=8 'cpu.runnable=f ? 4 : 1') < $(named_at cpu.cores=8 'cpu.runnable=f ? 1.125 : 1')"
    holds "$(named_at "${MEMORY[@]}" 'mem.anon=0.1 + (r < 40 ? r : 40) / 50') < $(named_at "${MEMORY[@]}" 'mem.anon=0.1 + r / 1000')"
}

@test "a value around its threshold gives one alarm" {
    names cpu-steal 'cpu.steal=!f ? 0 : r < 60 ? 0.15 : int(t / 20) % 2 ? 0.09 : 0.11'
}

@test "it works at any period from 0.1 s to 15 minutes" {
    for period in 0.1 3 15 60 900; do
        unit=$(awk "BEGIN { print ($period < 5 ? 5 : $period) }")
        fault="(t >= 40 * $unit && t < 70 * $unit)"
        log $period "100 * $unit" cpu.cores=8 "cpu.runnable=$fault ? 1.5 : 1" >log.csv
        is "$(changes log.csv | cut -d' ' -f2)" healthy cpu-contention healthy
        is "$(tscheck log.csv | tscat --print start --print end | awk '{ print $2 - $1 }' | sort | uniq -c | xargs)" "100 $unit"
        log $period "100 * $unit" "mem.total=4096 * $GIB" "mem.anon=0.1 + (t > 40 * $unit) * (t / $unit - 40) / 72" |
            changes | cut -d' ' -f2 | tail -n 1 | grep -x memory-leak
    done
}

@test "a leak that would take hours is found in a longer log, with the time left" {
    log 60 70000 "mem.total=256 * $GIB" 'mem.anon=0.3 + (t > 10000) * (t - 10000) / 100000' | tscheck >verdicts
    is "$(tscat --since 1800018000 --where info=memory-leak --print predicted verdicts | uniq)" healthy
    is "$(said memory-leak evidence <verdicts)" 'Memory grew 9.2 GiB an hour for 14 h; full in 6 h'
}

@test "evidence has words, units and the time left; faults has all that hold" {
    log 1 500 "${MEMORY[@]}" 'mem.anon=0.25 + r * 49 / 16384' cpu.cores=4 'cpu.runnable=f ? 1.5 : 1' | tscheck >verdicts
    is "$(said memory-leak evidence <verdicts)" 'Memory grew 49 MiB/s for 50 s; full in 3 min'
    is "$(said memory-leak faults <verdicts)" 'memory-leak cpu-contention'
    holds "($(said memory-leak since <verdicts) - 1800000300) ^ 2 <= 100"
    log 1 500 '/scratch:fs.used=0.3 + r / 1000' /:fs.used=0.85 | tscheck >verdicts
    is "$(said disk-filling culprit <verdicts)" /scratch
}

@test "the culprit is the process that has led, not one that passes, and its name stays text" {
    name='=1+{x}%s'
    log 1 500 "${MEMORY[@]}" 'mem.anon=0.25 + r * 20 / 16384' \
        'memory_value::top=!f ? 0 : t % 5 == 4 ? 3e7 : 2e7' "memory_command::top=t % 5 == 4 ? \"cc1\" : \"$name\"" \
        'memory_pid::top=t % 5 == 4 ? t : 4242' 'memory_owner::top="job 77"' 'memory_user::top="ann"' >log.csv
    is "$(tscheck log.csv | said memory-leak culprit)" "$name, pid 4242, job 77, user ann"
    tscheck log.csv --to csv | grep -qF "\"'$name, pid 4242"
    cmp <(tssignal --detail log.csv | tscheck) <(tscheck log.csv)
    # A leak in the kernel is no process's fault.
    log 1 500 "${MEMORY[@]}" mem.anon=0.25 'mem.slab=r * 20 / 16384' memory_value::top=1e4 'memory_command::top="sshd"' >log.csv
    is "$(tscheck log.csv | tscat --print predicted --print culprit | tail -n 1)" $'memory-leak\t'
}

@test "contention stays blamed on the newcomer that began it" {
    log 1 600 cpu.cores=4 'cpu.runnable=f ? 1.5 : 1' newcomer_value::top=1 \
        'newcomer_command::top=t < 300 ? "lmp" : t < 450 ? "miner" : "cron"' | tscheck >verdicts
    is "$(tscat --where predicted=cpu-contention --print culprit verdicts | uniq)" miner
}

@test "a newcomer to a node that was overloaded already is not its culprit" {
    blamed() {
        log 1 600 cpu.cores=2 cpu.busy=1 "cpu.runnable=t >= $1 ? 3 : 1" cpu_value::top=1.8 'cpu_command::top="hog"' newcomer_value::top=0.3 \
            "newcomer_command::top=t >= $1 + 12 && t < $1 + 40 ? \"grep\" : \"hog\"" | tscheck | tscat --where predicted=cpu-contention --print culprit | uniq
    }
    is "$(blamed 0)" hog
    is "$(blamed 300)" hog
}

@test "without its signals a check is UNKNOWN, and with none the verdict is no-data" {
    log 1 60 cpu.steal=0 >log.csv
    is "$(tscheck --states log.csv | columns cpu-steal,memory-leak | uniq)" UNKNOWN,UNKNOWN OK,UNKNOWN
    [[ $(tscheck log.csv | tscat --print evidence | tail -n 1) == 'No sign of cpu-steal; could not check reboot, '* ]]
    is "$(log 1 20 widgets=3 | changes 2>err)" '5 no-data'
    grep -q 'no column is a metric that vitals knows' err
    is "$(log 1 900 'cpu.steal=f ? "" : 0' | changes)" '5 healthy' '305 no-data' '605 healthy'
    is "$(log 1 900 'cpu.steal=f ? 0.5 : 0' | tscheck --states | columns cpu-steal | uniq | xargs)" 'UNKNOWN OK CRITICAL OK'
}

@test "a gap is no-data from its start, but one missed sample is not" {
    log 10 900 cpu.steal=0 | sed '32,61d' | tscheck >verdicts
    is "$(vote -c 1 --changes verdicts | columns predicted | xargs)" 'healthy no-data healthy'
    is "$(said no-data since <verdicts)" 1800000300
    is "$(columns start <verdicts | wc -l)" 90
    is "$(log 10 900 cpu.steal=0 | sed 32d | changes)" '10 healthy'
    holds "$(lines time,cpu.steal 0,0 1,0 2,0 1800000000,0 | tscheck | columns start | wc -l) < 1010"
}

@test "a node that stops while others go on is no-data, and one that goes away whole has lost no GPU" {
    { log 10 300 cpu.steal=0 | sed s/n1/n2/ && log 10 900 cpu.steal=0 | sed 1d; } | sort -n -s >log.csv
    is "$(tscheck log.csv | tscat --where node=n2 | columns predicted | uniq -c | xargs)" '31 healthy 1 no-data'
    is "$(log 60 900 'mem.available=f ? "" : 0.5' 'gpu0:gpu.series=f ? 0 : 19' | changes --memory 8G | cut -d' ' -f2 | xargs)" 'healthy no-data healthy'
    is "$(log 60 900 'mem.available=t < 600 ? 0.5 : ""' 'gpu0:gpu.series=t < 300 ? 19 : 0' | changes | xargs)" '60 healthy 420 gpu-lost 660 no-data'
}

@test "a row depends on no later sample, and leaves as soon as its last sample has come" {
    tsjoin "$FIXTURES"/new/1/* --to csv >joined.csv
    tscheck --to csv joined.csv >whole
    head -n 1500 joined.csv | tscheck --to csv | sed '$d' >part
    cmp part <(head -n "$(wc -l <part)" whole)
    mkfifo live
    tscheck --to csv live >verdicts 3>&- &
    exec 5>live
    log 1 10 cpu.steal=0 >&5
    eventually has_lines 3 verdicts
    exec 5>&-
}

@test "raw samples, joined samples and signals give the same verdicts" {
    files=("$FIXTURES"/new/1/*)
    cmp <(tscheck "${files[@]}") <(tsjoin "${files[@]}" | tscheck)
    cmp <(tscheck "${files[@]}") <(tssignal "${files[@]}" | tscheck)
}

@test "counters that restart together are a reboot, and one that wraps is not" {
    header=(pgfault='5e6 + 900 * t' pgpgin='7e6 + 40 * t')
    stays_healthy "${header[@]}" 'pgpgout=t < 300 ? 4e9 + t : t'
    names reboot 'pgfault=t < 310 ? 5e6 + 900 * t : t' 'pgpgin=t < 310 ? 7e6 + 40 * t : t'
    is "$(log 60 900 'oom_kill=3' | changes)" '120 healthy'
}

@test "the other tools take its rows as they are" {
    log 1 900 'cpu.steal=f ? 0.5 : 0' >log.csv
    lines start,end,label 1800000000,1800000900,healthy 1800000300,1800000600,cpu-steal >labels.csv
    holds "$(tscheck log.csv | tslabel labels.csv | figure accuracy) > 0.95"
    tscheck log.csv | tsalert --prometheus vitals.prom >/dev/null
    grep -q healthy vitals.prom
    tscheck log.csv | tsreport | grep -q cpu-steal
    tscheck --states log.csv | tslabel labels.csv | trueexplain train -o model
    trueexplain show -m model --to csv | grep -q cpu-steal,CRITICAL
}

@test "a real recording gives one verdict from three collectors, and the process from tsproc" {
    cd "$DATA/faults/second"
    IFS=, read -r start end _ < <(grep -m 1 ,fork-storm, labels.csv)
    for file in tsproc.zst sadf.txt.zst node_exporter.txt.zst; do
        is "$(tscheck $file | tscat --since "$start" --until "$end" --print predicted | tail -n 1)" fork-storm
    done
    is "$(tscheck tsproc.zst | said fork-storm culprit | cut -d, -f1)" stress-ng-fork
}

@test "memory does not grow with the log" {
    needs_true_memory
    log 1 2000 cpu.steal=0 "${MEMORY[@]}" mem.anon=0.5 >short.csv
    log 1 400000 cpu.steal=0 "${MEMORY[@]}" mem.anon=0.5 >long.csv
    holds "$(peak_kib tscheck -j 1 <(cat long.csv)) < $(peak_kib tscheck -j 1 <(cat short.csv)) + 3072"
    # Threads have buffers, which only a long log fills.
    holds "$(peak_kib tscheck -j 2 <(cat long.csv)) < $(peak_kib tscheck -j 2 <(head -n 100000 long.csv)) + 3072"
}
