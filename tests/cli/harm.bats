#!/usr/bin/env bats
# An alarm means harm: healthy look-alikes beside their true faults, and sentences that are true.
# shellcheck disable=SC2016 # the hooks expand their variables
load helpers
load checks

CASES=$DATA/cases

@test "a program that loads its data is no leak, and one that goes on to the limit is" {
    no_alarm "$CASES/job-loads.json.zst"
    grep '^Info, memory-leak.*full in 40 min' summary
    no_alarm "$CASES/job-loads-ldms.csv"
    is "$(tscheck "$CASES/job-loads-ctl.json.zst" | tscat --print predicted | uniq | xargs)" 'healthy memory-leak oom-kill healthy'
    findings evidence "$CASES/job-loads-ctl.json.zst" | grep '^Memory grew 267 MiB/s for 42 min.*for lack of memory'
}

@test "a fast load is the job's warning until it levels off, and afterwards no finding" {
    log 1 900 "${MEMORY[@]}" 'mem.anon=0.1 + (r < 100 ? r : 100) / 200' >load.csv
    is "$(changes load.csv | cut -d' ' -f2 | xargs)" 'healthy memory-leak healthy'
    is "$(tscheck load.csv | tscat --where predicted=memory-leak --print severity --print scope --print action | uniq | xargs)" 'warning job notify'
    forensics load.csv >summary
    grep '^Nothing unusual' summary
    grep '^Info, a rise that levelled off.*Memory grew 8[0-2] MiB/s' summary
    # The same rise is a leak if it is freed as soon as it ends, or is still going on.
    log 1 900 "${MEMORY[@]}" 'mem.anon=0.1 + (r < 100 ? r : 0) / 200' >freed.csv
    is "$(findings predicted freed.csv)" memory-leak
    is "$(sed 400q load.csv | findings predicted -)" memory-leak
}

@test "memory that can be reclaimed is available" {
    for file in zfs-arc.lp.zst atop-dentries.txt collectd-dentries.txt atop-available.txt old-sar-busy.sar.zst; do
        no_alarm "$CASES/$file"
    done
    is "$(tssignal "$CASES/atop-available.txt" | tscat --print mem.available | uniq)" 0.65625
}

@test "waits with idle disks, and a busy disk that nobody waits for, are no saturation" {
    no_alarm "$CASES/uring-idle.json.zst"
    no_alarm "$CASES/raid-check.json.zst"
    is "$(findings predicted,culprit "$CASES/uring-idle-ctl.json.zst" | xargs)" 'io-saturation nvme0n1'
}

@test "the phases of one I/O-bound run are one finding" {
    log 1 10800 cpu.cores=8 'cpu.iowait=t < 600 ? 0 : t % 640 < 200 ? 0.7 : 0.3' >steady.csv
    holds "$(changes steady.csv | grep -c io-saturation) > 10"
    is "$(findings predicted steady.csv)" io-saturation
    awk 'BEGIN { srand(1); print "time,cpu.iowait"; for (t = 0; t < 20000; t += 5) { if (t % 500 == 0) busy = rand() < 0.3; print 1800000000 + t "," 0.7 * busy } }' >bursts.csv
    findings evidence bursts.csv >found
    is "$(grep -c 'times)' found) $(wc -l <found)" '1 1'
}

@test "a finding is named by its worst and longest part" {
    log 1 4000 "${MEMORY[@]}" 'mem.anon=0.1 + (t >= 300 && t < 395) * r / 200' 'cpu.iowait=t >= 300 && t < 3900 ? 0.7 : 0' >log.csv
    is "$(findings predicted log.csv)" io-saturation
    is "$(findings evidence,action "$CASES/stays-full.json.zst")" $'A file system (/local) has been up to 100% full for 61 min\tdrain'
}

@test "a constant, an offset Tctl and a supply's own inlet are not heat" {
    for file in stuck-sensor.json.zst k10temp.csv ipmi-psu-inlet.prom; do no_alarm "$CASES/$file"; done
    is "$(findings predicted "$CASES/stuck-sensor-ctl.json.zst")" overheating
    is "$(cut -d, -f1,2 "$CASES/k10temp.csv" | findings predicted -)" overheating
    is "$(sed 's/} 23$/} 43/' "$CASES/ipmi-psu-inlet.prom" | findings predicted,scope - | xargs)" 'overheating shared'
    lines 'node_hwmon_temp_celsius{chip="pci0000:00_0000:00:18_3",sensor="temp'{'1"} 105','2"} 78'}' 1790000000000' |
        tssignal | tscat --print temp.sensor | grep -x 78
    lines 'sensors,chip=k10temp-pci-00c3,feature='{'tctl temp_input=105','tdie temp_input=78'}' 1790000000000000000' |
        tssignal | tscat --print temp.cpu | grep -x 78
}

@test "a container's link is no link of the node, from any collector" {
    no_alarm "$CASES/bridge-cni0.prom"
    for link in veth1a2b3c cali0123456789a flannel.1 tap101i0 eno2; do
        for columns in "$link:"{link_up,link_rx_packets} "$link:"{net.up,net.packets} "rx_errs#$link" "net_err_in{interface=$link}" "$link:rxerr/s"; do
            lines "time,$columns" 1,1 2,1 | tssignal --to jsonl | grep -cE '"net[.][a-z]+":[0-9]' | sed 's/[1-9]/1/' || true
        done | xargs
    done | uniq -c | xargs >found
    is "$(cat found)" '4 0 0 0 0 0 0 0 1 1 1 1 1 1 1 1'
}

@test "a link that stays down is a fault to the end, and the hook hears of no recovery" {
    tscheck "$CASES/stays-down.json.zst" | tsalert --run sh --arg -c --arg 'echo "$2 $VITALS_ACTION" >>told' --arg hook >/dev/null
    is "$(cat told)" 'network-loss notify' 'network-loss drain'
}

@test "the instances of a GPU under MIG are one GPU" {
    no_alarm "$CASES/mig-repartition.prom"
    is "$(tssignal "$CASES/mig-repartition.prom" | tscat --print gpu.power | uniq)" 200
}

@test "a file system with no limit of inodes, and an image, are not full" {
    no_alarm "$CASES/ceph-fuse.prom"
    log 60 900 /mnt/disc:JFSFILE=100 >cd.csv
    no_alarm cd.csv
    log 60 900 '/mnt/disc:JFSFILE=t < 300 ? 80 : 100' >disk.csv
    is "$(findings predicted disk.csv)" disk-filling
    is "$(sed 's/fuse.ceph-fuse/ext4/' "$CASES/ceph-fuse.prom" | findings predicted -)" disk-filling
}

@test "a service is classified by its words, and a report of zeros is samples" {
    is "$(findings predicted,culprit "$CASES/service-names.log" | xargs)" 'anomalous grafana anomalous queue-drainer'
    forensics "$CASES/service-names.log" >summary
    run -1 grep -i operator summary
    is "$(sed 's/grafana/Fan2 speed/' "$CASES/service-names.log" | findings predicted - | sed 1q)" hardware-error
    { lines 'Linux 2.6.32 (n1) 	2012-02-23 	_x86_64_	(2 CPU)' '' '21:29:18  pswpin/s pswpout/s' && seq -f '21:30:%02g      0.00      0.00' 59; } >swapping
    forensics swapping | grep '^Checked: .*memory-pressure'
}

@test "a node that stops in the midst of its job is no-data, and a brief pause is context" {
    is "$(findings node,predicted,start,end "$CASES/dead-node.csv" | xargs)" 'n4 no-data 1798158600 1798164000'
    log 1 900 cpu.steal=0 | sed 300,340d | forensics - >summary
    grep '^Nothing unusual' summary
    grep '^Info, no-data.*No sample came for 41 s' summary
}

@test "constants that change are found, each of them" {
    is "$(findings reason1,reason2,start "$CASES/one-error.csv" | xargs)" 'parity_errors fans_ok 1772361600'
}

@test "a leak has its true rate and direction, and noise is no reason" {
    is "$(findings evidence,reason1,feature1 "$CASES/leak-rate.lp.zst")" $'Memory grew 258 MiB/s for 20 min; full in 3 min\tmem.available\tfall'
    # With no time before it, the only reference is the plateau after it.
    tscat --since '2026-11-02 09:11' "$CASES/leak-rate.lp.zst" | forensics - >summary
    grep 'Memory grew 258 MiB/s' summary
    run -1 grep rose summary
    is "$(findings predicted,culprit,reason1 "$CASES/xid-stale.json.zst" | xargs)" 'hardware-error gpu3'
}

@test "a kill at a limit blames the limit, and not the node or its largest process" {
    tscheck "$CASES/oom-memcg.csv" | tscat --where predicted=oom-kill --print culprit --print evidence | uniq >said
    is "$(cat said)" $'\tThe kernel killed a process at a limit of memory, most likely a cgroup\'s or a NUMA node\'s: the node had 80% available'
    is "$(sed 's/,800000,/,8000,/' "$CASES/oom-memcg.csv" | tscheck | said oom-kill culprit)" 'bystander, pid 321, job 88'
    is "$(findings evidence "$CASES/oom-numa.log")" 'Killed solver, which held 7.8 MiB, as NUMA node 1, to which it was bound, ran out of memory'
}

@test "the days of one log are one source, though their devices differ" {
    for day in 1 2 3; do
        log 600 86400 cpu.steal=0 "sd$day:disk.busy=0" | awk -F, -v OFS=, -v day=$day 'NR > 1 { $1 += 86400 * day } 1' >sar0$day
    done
    forensics sar0? >summary
    grep '^Nothing unusual.*(3 d)' summary
}

@test "the severity, scope and action reach the hook, Nagios and Prometheus, and so does a change of them" {
    log 1 900 job=77 'cpu.steal=!f ? 0 : r < 150 ? 0.2 : 0.6' | tscheck >verdicts
    is "$(vote -c 1 --changes verdicts | tscat --print predicted --print severity | xargs)" 'healthy cpu-steal warning cpu-steal critical healthy'
    : >nagios.cmd
    hook=(--run sh --arg -c --arg 'echo "$2 $3 $VITALS_SEVERITY $VITALS_SCOPE $VITALS_ACTION $VITALS_JOB" >>calls' --arg hook --told told)
    tscat --until 1800000400 verdicts | tsalert "${hook[@]}" --prometheus warning.prom --nagios nagios.cmd >/dev/null
    tscat --since 1800000400 verdicts | tsalert "${hook[@]}" --prometheus after.prom --nagios nagios.cmd >/dev/null
    is "$(cat calls)" 'cpu-steal healthy warning shared notify 77' 'cpu-steal cpu-steal critical shared notify 77' 'healthy cpu-steal   none 77'
    is "$(cut -d';' -f4 nagios.cmd | uniq | xargs)" '0 1 2 0'
    grep -x 'vitals_alarm{node="n1",verdict="cpu-steal",severity="warning",scope="shared",action="notify"} 1' warning.prom
    grep '^vitals_alarm_timestamp_seconds{node="n1",verdict="cpu-steal",severity="critical"' after.prom
    run -1 grep '^vitals_alarm{' after.prom
}

@test "what the last release told is not told again" {
    cp "$DATA/v2/told" .
    lines node,end,predicted,severity,scope,action n1,120,cpu-steal,warning,shared,notify n1,180,cpu-steal,critical,shared,notify |
        tsalert --run sh --arg -c --arg 'echo "$VITALS_SEVERITY" >>calls' --told told >/dev/null
    is "$(cat calls)" critical
}

@test "a merge takes the graver of two checks' faults, and events have a scope and an action" {
    log 1 100 cpu.steal=0.2 | tscheck >first
    log 1 100 /tmp:fs.used=1 | tscheck >second
    is "$(vote --merge -c 1 first second | tscat --print predicted --print action | tail -n 1 | xargs)" 'disk-filling drain'
    for xid in 79 94 63; do echo "[ $xid.0] NVRM: Xid (PCI:0000:3b:00): $xid, pid=1, x"; done >kern.log
    is "$(tsevents kern.log | tscat --print severity --print scope --print action | xargs)" 'critical node drain warning job none warning node none'
}

@test "the highest value of a fault is still told once it has fallen" {
    log 1 900 'gpu0:gpu.temp=t < 300 ? 60 : t < 500 ? 99 : 91' >log.csv
    is "$(tscheck log.csv | tscat --print evidence | tail -n 1)" 'A GPU (gpu0) has been at up to 99 °C for 10 min'
}

@test "a limit that has overflowed to -1 is no limit" {
    stays_healthy proc.files=21000 proc.file_limit=-1
    names fd-leak 'proc.files=f ? 21000 : 900' proc.file_limit=22000
}

@test "a drift on a node that is always nearly full is no leak, but a real rise there is" {
    tight() { log 10 3600 mem.total=17179869184 "mem.anon=0.75 + t * $1" "mem.available=$2 - t * $1" | changes | cut -d' ' -f2 | xargs; }
    is "$(tight 0.000008 0.05)" healthy
    is "$(tight 0.00005 0.25)" 'healthy memory-leak'
}

@test "a leak of threads is named for them, and not for the memory that they take" {
    names process-leak mem.total=5e8 'mem.anon=0.2 + r / 1000' 'proc.threads=100 + 8 * r' proc.thread_limit=3400
}

@test "an hour of recorded heavy work is never critical, is the job's own, and has no leak in hindsight" {
    for log in "$DATA"/faults/work-[12]/tsproc.zst; do
        is "$(tscheck "$log" | tscat --print severity --print scope | LC_ALL=C sort -u | xargs)" 'warning job'
        is "$(findings predicted "$log" | sort -u)" cpu-contention
    done
}

@test "an episode of tsreport is as grave as its gravest row" {
    log 10 900 'gpu0:gpu.temp=t < 300 ? 60 : t < 500 || t > 600 ? 90 : 99' >log.csv
    is "$(tscheck log.csv | tsreport --to frames | tscat --print predicted --print severity --print action | xargs)" 'overheating critical drain'
}
