#!/usr/bin/env bats
load helpers

KILL='Out of memory: Killed process 42 (lmp) total-vm:9kB'

# fields NAMES: of the stream on standard input, joined by bars.
fields() {
    tscat --to jsonl | python -c '
import json, sys
for row in map(json.loads, sys.stdin.buffer):
    text = "|".join("" if row[name] is None else str(row[name]) for name in sys.argv[1].split(","))
    sys.stdout.buffer.write(text.encode() + b"\n")' "$1"
}

# stamped [SECONDS]: makes the messages on standard input a syslog, with this step between lines.
stamped() { awk -v step="${1:-200}" '{ printf "%.3f n07 kernel: %s\n", 1772323200 + NR * step, $0 }'; }

entry() { printf '{"__REALTIME_TIMESTAMP":"%s000000","_HOSTNAME":"%s","_BOOT_ID":"%s",%s}\n' "$@"; }

@test "each known message gives its event, and the healthy ones among them give none" {
    stamped <"$DATA/events/messages.txt" | tsevents --to csv | diff - "$DATA/events/expected.csv"
}

@test "a kern.log gives its OOM kill and its corrected error, compressed or not" {
    lines '2026-12-25T18:46:30+0000 vm kernel: Out of memory: Killed process 4242 (lmp) total-vm:3145728kB' \
        '2026-12-25T18:46:31+0000 vm kernel: EDAC MC0: 1 CE memory read error' >kern.log
    gzip -k kern.log
    zstd -q kern.log
    for file in kern.log*; do
        is "$(tsevents "$file" 2>&1 | fields time,node,event,verdict,culprit)" \
            '1798224390|vm|oom-kill|oom-kill|lmp, pid 4242' \
            '1798224391|vm|corrected-memory-error||memory controller 0'
    done
}

@test "every form of stamp gives the same time" {
    while IFS='~' read -r stamp expected; do
        echo "$stamp"
        is "$(lines "$stamp$KILL" | tsevents --boot 1772323200 --written 2026-06-01 | fields time,node)" "$expected"
    done <<'END'
[   12.500000] ~1772323212.5|
[1000012.500000] ~1773323212.5|
[   12.500000 <    0.250000>] ~1772323212.5|
[   12.500000][  T881] ~1772323212.5|
<3>[   12.500000] ~1772323212.5|
kern  :err   : [   12.500000] ~1772323212.5|
3,811,12500000,-;~1772323212.5|
[Sun Mar  1 00:00:12 2026] ~1772323212|
kern  :err   : [Sun Mar  1 00:00:12 2026] ~1772323212|
2026-03-01T01:00:12,500000+01:00 ~1772323212.5|
Mar  1 00:00:12 n07 kernel: [   99.000000] ~1772323212|n07
Mar 01 00:00:12.500000 n07 kernel: ~1772323212.5|n07
Mar  1 00:00:12 kernel: ~1772323212|
2026-03-01T01:00:12.500000+01:00 n07 kernel: [   99.000000] [ T12] ~1772323212.5|n07
2026-02-28T19:00:12-0500 n07 kernel: ~1772323212|n07
1772323212.500000 n07 kernel: ~1772323212.5|n07
[   12.500000] n07 kernel: ~1772323212.5|n07
END
}

@test "uptimes with no boot time stay uptimes, and a note says so" {
    lines "[   12.500000] $KILL" >dmesg.txt
    is "$(tsevents n07=dmesg.txt 2>err | fields time,node)" '12.5|n07'
    grep -q 'seconds since the boot.*--boot' err
    booted=$(awk '$1 == "btime" { print $2 }' /proc/stat)
    time=$(tsevents --boot local dmesg.txt | fields time)
    holds "$time > $booted && $time < $(date +%s) + 14"
    refuses 2 "--boot takes Unix seconds" tsevents --boot noon dmesg.txt
    refuses 2 "--written takes a time" tsevents --written 2025 dmesg.txt
}

@test "one boot time does not date a second boot" {
    lines '[    0.000000] n07 kernel: Linux version 6.1.0 (a@b)' "[    2.000000] n07 kernel: $KILL" '-- Reboot --' \
        '[    0.000000] n07 kernel: Linux version 6.1.0 (a@b)' "[    2.000000] n07 kernel: $KILL" >log
    is "$(tsevents --boot 1772323200 log 2>err | fields time,event)" \
        '1772323200|boot' '1772323202|oom-kill' '|boot' '|oom-kill'
    grep -q 'only its first boot' err
    is "$(tsevents log | fields event | xargs)" 'boot oom-kill boot oom-kill'
}

@test "dates with no year cross New Year, by the file's time or by --written" {
    lines "Dec 31 23:59:00 n07 kernel: $KILL" "Jan  1 00:01:00 n07 kernel: $KILL" >log
    touch -d '2026-01-01 00:01' log
    is "$(tsevents log 2>err | fields time)" 1767225540 1767225660
    grep -q 'no year; took the twelve months up to 2026-01-01' err
    is "$(tsevents --written 2025-07-01 log 2>&1 | fields time)" 1735689540 1735689660
    is "$(lines "Feb 29 00:00:00 n07 kernel: $KILL" | tsevents --written 2026-03-01 | fields time)" 1709164800
}

@test "the order of the lines tells the passes of a repeated hour apart" {
    lines "Oct 25 02:30:00 n07 kernel: $KILL" 'Oct 25 02:59:00 n07 cron[1]: a' 'Oct 25 02:01:00 n07 cron[1]: b' \
        "Oct 25 02:40:00 n07 kernel: $KILL" >log
    is "$(TZ=CET-1CEST,M3.5.0,M10.5.0/3 tsevents --written 2026-11-01 log | fields time)" 1792888200 1792892400
}

@test "an event whose stamp cannot be read is kept" {
    is "$(lines "[So Mär  1 00:00:12 2026] $KILL" | tsevents 2>err | fields time,event)" '|oom-kill'
    grep -q 'LC_ALL=C' err
}

@test "an OOM report is one event, with its Slurm job and its cause" {
    stamped 0.001 >log <<'END'
lmp invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0
[    42]   501    42   900   800   4096   0   0 lmp
oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=task_0,mems_allowed=0,oom_memcg=/system.slice/slurmstepd.scope/job_88,task_memcg=/system.slice/slurmstepd.scope/job_88/step_0/user/task_0,task=lmp,pid=42,uid=501
Memory cgroup out of memory: Killed process 42 (lmp) total-vm:9kB, anon-rss:2048kB, file-rss:0kB
Tasks in /system.slice/slurmstepd.scope/job_88 are going to be killed due to memory.oom.group set
Memory cgroup out of memory: Killed process 42 (lmp) total-vm:9kB, anon-rss:2048kB, file-rss:0kB
Memory cgroup out of memory: Killed process 43 (sh) total-vm:9kB, anon-rss:1024kB, file-rss:0kB
oom_reaper: reaped process 42 (lmp), now anon-rss:0kB, file-rss:0kB, shmem-rss:0kB
wrf invoked oom-killer: gfp_mask=0xd0, order=0, oom_score_adj=0
Task in /slurm/uid_501/job_89/step_0 killed as a result of limit of /slurm/uid_501/job_89
Memory cgroup out of memory: Kill process 50 (bash) score 999 or sacrifice child
Killed process 51 (wrf) total-vm:9kB, anon-rss:1024kB, file-rss:0kB
oom-kill:constraint=CONSTRAINT_NONE,nodemask=(null),global_oom,task_memcg=/user.slice/slurm/job_90/a,task=x,pid=60,uid=501
Out of memory: Killed process 60 (x) total-vm:9kB, anon-rss:1024kB, file-rss:0kB
END
    is "$(tsevents log | fields job,evidence)" \
        '88|Killed lmp, which held 2 MiB, as its cgroup reached its memory limit' \
        '88|Killed sh, which held 1 MiB, as its cgroup reached its memory limit' \
        '89|Killed wrf, which held 1 MiB, as its cgroup reached its memory limit' \
        '|Killed x, which held 1 MiB, as the node ran out of memory'
}

@test "the interleaved lines of two nodes are kept apart" {
    lines '1772323200.0 n1 kernel: Task in /slurm/uid_501/job_89/step_0 killed as a result of limit of /slurm' \
        "1772323200.1 n2 kernel: $KILL" '1772323200.2 n1 kernel: Killed process 42 (lmp) total-vm:9kB' >log
    is "$(tsevents log | fields node,job)" 'n2|' 'n1|89'
}

@test "repeats are one event, but other Xids and each change of a link are not" {
    stamped 0.1 >log <<'END'
NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus.
NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.
NVRM: Xid (PCI:0000:5e:00): 48, pid=1, DBE
NVRM: Xid (PCI:0000:5e:00): 63, pid=1, Row Remapper
CPU0: Core temperature above threshold, cpu clock throttled (total events = 1)
CPU1: Package temperature above threshold, cpu clock throttled (total events = 1)
tg3 0000:01:00.0 eth0: Link is down
tg3 0000:01:00.0 eth0: Link is up at 1000 Mbps, full duplex
tg3 0000:01:00.0 eth0: Link is down
END
    is "$(tsevents log 2>err | fields event | xargs)" 'gpu-lost gpu-error gpu-error throttling link-down link-up link-down'
    grep -q 'left out 2 lines' err
}

@test "corrected errors are a hardware error only in a storm, and a port is not lost at boot" {
    errors() { for _ in $(seq 30); do echo 'EDAC MC0: 1 CE memory read error'; done | stamped "$1" | tsevents; }
    is_empty "$(errors 60 | fields verdict | uniq)"
    is "$(errors 0.1 | fields verdict,evidence)" '|Corrected 1 memory error on controller 0' \
        'hardware-error|Corrected 1 memory error on controller 0; the node has had 20 within 2 min'
    down='mlx5_core 0000:41:00.0 ens1: Link down'
    is "$(lines 'Linux version 6.1.0 (a@b)' "$down" "$down" | stamped 100 | tsevents | fields severity,verdict)" \
        'warning|reboot' 'info|' 'warning|network-loss'
}

@test "a boot is one event, with or without the kernel's first line" {
    lines '-- Journal begins at Sun 2026-03-01 00:00:00 UTC. --' '1772323200.0 n07 cron[1]: a' \
        '-- Boot 0123456789abcdef0123456789abcdef --' '1772323300.0 n07 kernel: Booting Linux on physical CPU 0x0' \
        '1772323300.1 n07 kernel: Linux version 6.1.0 (a@b)' '-- Reboot --' '1772323400.0 n07 systemd[1]: b' >log
    printf '1772323450.0 n07 cro\0\0\0\0001772323500.0 n07 kernel: Linux version 6.1.0 (a@b)\n' >>log
    is "$(tsevents log | fields time,verdict)" '1772323300|reboot' '1772323400|reboot' '1772323500|reboot'
}

@test "the journal's JSON gives bytes as text and new boots, and only the kernel's own entries count" {
    bytes=$(printf 'Killed process 7 (a\033\351) total-vm:9kB' | od -An -v -tu1 | xargs | tr ' ' ,)
    {
        entry 1772323201 n1 a "\"_TRANSPORT\":\"kernel\",\"MESSAGE\":[$bytes]"
        entry 1772323202 n2 b "\"_TRANSPORT\":\"syslog\",\"SYSLOG_IDENTIFIER\":\"kernel\",\"MESSAGE\":\"$KILL\""
        entry 1772323203 n1 a "\"_TRANSPORT\":\"kernel\",\"SYSLOG_FACILITY\":\"1\",\"MESSAGE\":\"$KILL\""
        entry 1772323204 n2 c '"_TRANSPORT":"kernel","MESSAGE":null,"X":{"MESSAGE":["a"]}'
    } >log
    is "$(tsevents log | fields time,node,event,culprit)" $'1772323201|n1|oom-kill|a\033é, pid 7' '1772323204|n2|boot|'
    head -c -9 log >short
    refuses 1 'short:4: the JSON is cut short' tsevents short
    refuses 1 '__REALTIME_TIMESTAMP' tsevents "$DATA/collectors/prometheus.json"
}

@test "other programs' lines are not the kernel's" {
    lines "Mar  1 00:00:01 n07 sshd[9]: $KILL" "Mar  1 00:00:02 n07 kernel[9]: $KILL" \
        "Mar  1 00:00:03 n07 me: n07 kernel: $KILL" "Mar  1 00:00:04 n07 notkernel: $KILL" \
        "      Mar  1 00:00:05 n07 kernel: $KILL" "$KILL" >syslog
    lines "<12>[    1.000000] $KILL" "user  :warn  : [    2.000000] $KILL" "12,5,3000000,-;$KILL" >dmesg.txt
    lines "[    1.000000] n07 me[9]: $KILL" "[    2.000000] n07 me: $KILL" >journal
    is "$(tsevents --to csv syslog dmesg.txt journal 2>err)" time,node,job,event,severity,verdict,culprit,evidence,scope,action
    is "$(grep -c "none of its lines is the kernel's" err)" 3
}

@test "a process's name is only ever a name" {
    for name in 'a b) total-vm:1' 'x[1]: segfault ' 'Linux version 5' 'EDAC MC0: 1 UE ' 'a b c: Link up' 'n1 kernel: ' \
        'x:1 blocked for' '%c%t<a|b>$' '=1+"2",' '\x1b[2J\x1b[H#033[1mab' 'XFS (a): ' ''; do
        echo "$name"
        lines '[  100.0] random: crng init done' \
            "[  200.0] ${name}[7]: segfault at 0 ip 1 sp 2 error 4 in Shutting down filesystem[1+2]" \
            "[  300.0] $name invoked oom-killer: gfp_mask=0xd0" "[  400.0] $name (7): drop_caches: 3" \
            "[  450.0] $name: page allocation failure: order:4, mode:0x40cc0(GFP_KERNEL)" \
            "[  500.0] Out of memory: Killed process 8 ($name) total-vm:9kB, anon-rss:1kB" \
            "[  600.0] INFO: task $name:9 blocked for more than 120 seconds." >log
        is "$(tsevents log | fields node,event,culprit)" \
            "|segfault|$name, pid 7" "|oom-kill|$name, pid 8" "|hung-task|$name, pid 9"
    done
    is "$(lines '[ 1.0] Out of memory: Killed process 8 (a' '   b) total-vm:9kB' | tsevents | fields culprit)" 'a, pid 8'
    is_empty "$(lines '[ 1.0] NVRM: Xid (PCI:0000:3b:00): 13, pid=1, name=): 79, x' | tsevents | fields verdict)"
}

@test "Nagios's alerts are events, and its current states are not" {
    lines '[1772323200] CURRENT HOST STATE: n1;DOWN;HARD;1;no reply' \
        '[1772323201] INITIAL SERVICE STATE: n1;ssh;OK;HARD;1;fine' \
        '[1772323202] SERVICE ALERT: n1;ssh;CRITICAL;SOFT;1;no answer' \
        '[1772323203] SERVICE ALERT: n1;ssh;CRITICAL;HARD;2;no answer; twice' '[1772323204] HOST ALERT: n1' \
        '[1772323205] HOST ALERT: n2;UP;HARD;1;' '[1772323206] HOST DOWNTIME ALERT: n1;STARTED; repair' >log
    is "$(tsevents log 2>err | fields node,event,severity,culprit,evidence)" \
        'n1|service-state|info|ssh|ssh is CRITICAL (SOFT): no answer' \
        'n1|service-state|critical|ssh|ssh is CRITICAL: no answer; twice' \
        'n2|host-state|info||The host is UP' 'n1|downtime|info||Scheduled downtime is on: repair'
    grep -q 'log:5: skipped' err
}

@test "sacct gives starts and ends on each node, in order of time, whatever the job's name" {
    lines 'JobID|JobName|User|State|ExitCode|Start|End|NodeList' \
        '100|"a|b|ann|FAILED|1:0|1772323200|1772323800|n[1-2]' '100.0|step||FAILED|1:0|1772323200|1772323800|n1' \
        '101|big|bob|OUT_OF_MEMORY|0:125|1772323300|1772323330|n3' '102|on|bob|RUNNING|0:0|1772323400|Unknown|n3' \
        '103|never|bob|CANCELLED by 5|0:0|None|1772323400|None assigned' '104|cut' >jobs.txt
    is "$(tsevents jobs.txt 2>err | fields node,job,verdict,evidence)" \
        'n1|100||Job 100 ("a|b) of ann started on 2 nodes' 'n2|100||Job 100 ("a|b) of ann started on 2 nodes' \
        'n3|101||Job 101 (big) of bob started on 1 node' \
        'n3|101|oom-kill|Job 101 (big) of bob ran out of memory after 30 s, with exit code 0:125' \
        'n3|102||Job 102 (on) of bob started on 1 node' \
        'n1|100||Job 100 ("a|b) of ann failed after 10 min, with exit code 1:0' \
        'n2|100||Job 100 ("a|b) of ann failed after 10 min, with exit code 1:0'
    is "$(cat err)" "tsevents: jobs.txt:7: skipped: the line has 2 of the header's 8 fields"
    tail -n +2 jobs.txt | tsevents --header jobs.txt | cmp - <(tsevents jobs.txt)
    refuses 1 'stdin:1: a column is missing' tsevents <<<'JobID|Start'
}

@test "tslabel too takes a bar in a job's name" {
    lines 'JobID|JobName|Start|End|NodeList' '100|a|b|1|9|n07' '101|ok|1|9|n08' >jobs.txt
    is "$(lines time,node,m 5,n07,1 5,n08,1 | tslabel jobs.txt | fields job,app)" '100|a|b' '101|ok'
}

@test "a job that spans the end of summer time lasts 20 minutes, here and in tslabel" {
    export TZ=CET-1CEST,M3.5.0,M10.5.0/3
    lines 'JobID|JobName|Start|End|NodeList' '100|x|2026-10-25T02:50:00|2026-10-25T02:10:00|n07' >jobs.txt
    is "$(tsevents jobs.txt | fields time)" 1792889400 1792890600
    lines time,node,m 1792889399,n07,1 1792889400,n07,1 1792890599,n07,1 1792890601,n07,1 >samples.csv
    is "$(tslabel jobs.txt samples.csv | fields job)" '' 100 100
}

@test "many events of several files come out in order of time, in flat memory" {
    kills() { awk -v n="$1" -v step="$2" 'BEGIN { for (i = 0; i < n; i++)
        printf "%d.0 n%d kernel: Killed process %d (a) total-vm:9kB\n", 1772323200 + i * step % n, i % 9, i }'; }
    for count in 30000 300000; do
        kills $count 7919 >a
        kills $count 1 >b
        peak_kib tsevents a b >peak.$count
    done
    tsevents a b | columns time >sorted
    cut -d. -f1 a b | sort -n | cmp - sorted
    tsevents --sort <a | columns time | sort -nc
    needs_true_memory
    holds "$(cat peak.300000) < $(cat peak.30000) + 1536"
}

@test "a live pipe gives each event at once, alone or among others, and SIGTERM ends it properly" {
    lines "1772323100.0 n0 kernel: $KILL" >old
    mkfifo text json
    tsevents --to csv text >alone 3>&- &
    exec 5>text
    lines "1772323200.0 n1 kernel: $KILL" >&5
    eventually has_lines 2 alone
    exec 5>&-
    wait $!

    tsevents --to csv text json old >several 3>&- &
    exec 5>text 6>json
    entry 1772323200 n2 a "\"_TRANSPORT\":\"kernel\",\"MESSAGE\":\"$KILL\"" >&6
    eventually has_lines 3 several
    lines "1772323300.0 n1 kernel: $KILL" >&5
    printf '{"MESS' >&6
    eventually has_lines 4 several
    kill -TERM $!
    wait $!
    is "$(cut -d, -f2 several | tail -n +2 | sort | xargs)" 'n0 n1 n2'
}

@test "the bytes do not depend on how the input arrives, nor on colours and line ends" {
    stamped <"$DATA/events/messages.txt" >log
    dd if=log bs=7 status=none | tsevents --set app=x | cmp - <(sed 's/kernel:/\x1b[1;31m&\x1b[0m/; s/$/ \r/' log | tsevents --set app=x)
}

@test "what is no log is refused, and an empty log has no events" {
    refuses 1 'not a log of a known form' tsevents "$FIXTURES/meminfo"
    refuses 1 'not a log of a known form' tsevents <<<"$KILL"
    refuses 1 'journalctl -o json --file' tsevents <<<LPKSHHRH
    refuses 1 'missing: cannot open' tsevents missing
    is "$(tsevents --to csv /dev/null)" time,node,job,event,severity,verdict,culprit,evidence,scope,action
}
