#!/usr/bin/env bats
# sar's reports, sadf's clashing names, and binary sa files.
load helpers

REPORT=$DATA/collectors/sar.txt

# report DATE CLOCK...: of one activity. The first time is the header's.
report() {
    printf 'Linux 6.1.0 (n07) \t%s \t_x86_64_\t(2 CPU)\n\n%s  proc/s\n' "$1" "$2"
    printf '%s  1,50\n' "${@:3}"
}

# Two intervals as sar prints them while it samples.
by_time() {
    printf 'Linux 6.1.0 (n07) \t2026-03-01 \t_x86_64_\t(2 CPU)\n'
    printf '\n%s  proc/s\n%s  %s\n\n%s  tps  DEV\n%s  %s  sda\n' \
        23:59:58 23:59:59 1 23:59:58 23:59:59 2 23:59:59 00:00:00 3 23:59:59 00:00:00 4
}

@test "a report of a file becomes one row an instant, over midnight" {
    is "$(tscat --to csv "$REPORT")" \
        'node,interval,time,CPUs,LINUX-RESTART,%user,%idle,cpu0:%user,cpu0:%idle,intr/s,sda:tps,/dev/sda1:MBfsfree,/my data:MBfsfree' \
        n07,10,1772409590,2,1,15,85,10,90,300,1,900,900 n07,10,1772409600,2,0,25.5,74.5,20,80,500,2,800,800
}

@test "a file system that is listed by device and by mount point gives its signals once" {
    lines time,/dev/sda1:MBfsfree,/dev/sda1:MBfsused,/:MBfsfree,/:MBfsused 1,1,3,1,3 | tssignal --detail --to csv >signals.csv
    grep ,/:fs.used signals.csv
    run -1 grep /dev/sda1 signals.csv
    lines time,/dev/sda1:MBfsfree,/dev/sda1:MBfsused,/tmpfs:MBfsfree 1,1,3,1 | tssignal --detail --to csv | grep /dev/sda1:fs.used
}

@test "a running sar's rows leave while the pipe is open" {
    mkfifo pipe
    tscat --to csv pipe >out 3>&- &
    { by_time; eventually has_lines 3 out; } >pipe
    wait $!
    is "$(cat out)" node,interval,time,CPUs,LINUX-RESTART,proc/s,sda:tps n07,1,1772409599,2,0,1,2 n07,1,1772409600,2,0,3,4
}

@test "memory stays flat over a long run of sar" {
    needs_true_memory
    run_of() {
        by_time | sed 1q
        awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++) {
            t = sprintf("%02d:%02d:%02d", i / 3600 % 24, i / 60 % 60, i % 60)
            printf "%s  proc/s\n%s  1\n%s  runq-sz\n%s  2\n", t, t, t, t } }'
    }
    holds "$(run_of 100000 | peak_kib tscat) < $(run_of 10000 | peak_kib tscat) + 2048"
}

@test "dates, clocks and decimal marks are read as locales write them" {
    for date in 03/25/26 25/03/26 25.03.2026 2026-03-25 2026年03月25日 '2026년 03월 25일'; do
        for clock in 13:00:0N '01:00:0N PM' 13時00分0N秒 '13시 00분 0N초' 13.00.0N; do
            is "$(report "$date" "${clock/N/0}" "${clock/N/5}" | columns time,proc/s)" 1774443605,1.5
        done
    done
    report 03/04/19 13:00:00 13:00:05 >either
    refuses 1 "either:3: the report's date '03/04/19' may have the day or the month first" tscat either
    is "$(tscat --dates dmy either | columns time)" 1554296405
}

@test "the order of the lines tells the repeated hour of autumn apart" {
    is "$(report 2026-10-25 01:50:00 02:10:00 02:50:00 02:10:00 03:00:00 | TZ=CET-1CEST,M3.5.0,M10.5.0/3 tscat | columns interval | xargs)" \
        '1200 2400 1200 3000'
    is "$(report 2026-03-29 01:40:00 01:50:00 03:00:00 | TZ=CET-1CEST,M3.5.0,M10.5.0/3 tscat | columns interval | xargs)" '600 600'
}

@test "rounded sizes and broken lines are refused" {
    refuses 1 "stdin:4: '1.5k' is not a plain number; make the report without --human" tscat < <(report 2026-03-01 13:00:00 13:00:05 | sed s/1,50/1.5k/)
    refuses 1 'stdin:5: the line is not part of a report of sar' tscat < <(report 2026-03-01 13:00:00 13:00:05; echo oops)
}

@test "NFS's retransmissions do not replace TCP's" {
    lines '# hostname;interval;timestamp;call/s;retrans/s' 'n07;60;1772402400;100.00;7.00' \
        '# hostname;interval;timestamp;atmptf/s;retrans/s' 'n07;60;1772402400;0.00;2.00' >both
    is "$(columns nfs_retrans/s,retrans/s <both)" 7,2
    is "$(sed 2q both | columns nfs_retrans/s)" 7
}

@test "this machine's sar, sadf and binary file agree" {
    export S_TIME_FORMAT=ISO
    sar -A -o sa 1 2 >live
    sadf -d sa -- -A | tscat --to csv >expected
    is "$(wc -l <expected)" 3
    wanted=time,node,%usr,cpu0:%idle,intr/s,kbmemfree,runq-sz,lo:rxkB/s,nfs_retrans/s
    grep -q nfs_retrans expected || wanted=${wanted%,*}
    diff <(columns "$wanted" <expected) <(columns "$wanted" <live)
    diff <(columns "$wanted" <expected) <(sar -A -f sa | columns "$wanted")
    diff <(columns "$wanted" <expected) <(tscat sa | columns "$wanted")
    diff <(columns "$wanted" <expected) <(gzip <sa | columns "$wanted")
    head -c -50 sa >short
    refuses 1 'short: sadf cannot read this binary file of sysstat' tscat short
}

@test "a binary file says that it needs sadf" {
    printf '\x96\xd5\x75\x21' >sa24
    refuses 1 'sa24: this is a binary file of sysstat, and sadf cannot be run' env PATH=/nowhere "$(command -v tscat)" sa24
}

@test "comments, a summary with no colon, and a row of negative numbers are no new header" {
    { report 2026-03-01 10:00:00 10:00:01 && lines '10:00:02  -1,00' '10:00:03  2,00' 'Summary   2,00' '## FooterEnd'; } >sar.txt
    is "$(tscat sar.txt | columns proc/s)" 1.5 -1 2
}

@test "a binary file of an older release is brought up to date first" {
    printf '\x96\xd5\x70\x21old' >sa24
    mkdir bin
    cat >bin/sadf <<END
#!/bin/sh
if [ "\$1" = -c ]; then echo new; else grep -q new /dev/stdin && cat "$DATA/collectors/sadf.txt"; fi
END
    chmod +x bin/sadf
    cmp <(PATH=$PWD/bin:$PATH tscat --to csv sa24) <(tscat --to csv "$DATA/collectors/sadf.txt")
}
