#!/usr/bin/env bats
# iostat, mpstat and pidstat, and any of sysstat's reports from its middle.
# shellcheck disable=SC2016 # the dollars are awk's
load helpers

SAMPLES=$DATA/collectors

# live FILE COMMAND...: gives its output to tscat, and keeps the pipe open until two rows have left.
live() {
    mkfifo pipe
    tscat --to jsonl pipe >rows 2>notes 3>&- &
    { "${@:2}" | tee "$1"; eventually has_lines 2 rows; } >pipe
    wait $!
    rm pipe
}

@test "iostat's intervals are rows, less the first, over midnight" {
    is "$(columns time,node,%user,sda:%util,dm-0:wkB/s <"$SAMPLES/iostat.txt" 2>err)" \
        1774483199,n07,50,75,800 1774483200,n07,60,25,0
    grep -q 'stdin:3: skipped: the first interval, which holds means since boot' err
    is "$(tssignal "$SAMPLES/iostat.txt" | columns cpu.user,disk.await,io.write,cpu.cores | head -n 1)" 0.5,0.008,819200,2
}

@test "iostat's times are read in its other forms, and an old log with none is given none" {
    for form in '2026-03-25T\1+0000' '25.03.2026 \1' 'Time: \1' '03/25/2026 \1'; do
        is "$(sed -E "/^03.26/,\$d; s|^03/25/26 (.*)|$form|" "$SAMPLES/iostat.txt" | columns time)" 1774483199
    done
    is "$(sed -E 's/ 23:(.*)/ 11:\1 PM/; s/ 00:(.*)/ 12:\1 AM/' "$SAMPLES/iostat.txt" | columns time)" 1774483199 1774483200
    is "$(sed '/^03/d; s/^Device /Device:/' "$SAMPLES/iostat.txt" | tscat --keep %user --to csv)" node,%user n07,50 n07,60
    refuses 1 "stdin:14: '50.0%' is not a plain number" tscat < <(sed 's/ 50.00/ 50.0%/' "$SAMPLES/iostat.txt")
}

@test "this machine's iostat is read live and from a file, with each of its layouts" {
    for options in -xt '-t --pretty' -xtm; do
        # shellcheck disable=SC2086 # the options are several words
        live log env S_TIME_FORMAT=ISO iostat $options 1 3
        is "$(columns %idle <rows)" "$(awk 'after { if (seen++) print $NF + 0 } { after = /^avg-cpu/ }' log)"
        diff <(tscat --to jsonl log) rows
    done
    live log iostat -x 1 3
    grep -q 'has the time of its arrival' notes
    holds "$(columns time <rows | tail -n 1) > $(date +%s) - 600"
}

@test "this machine's mpstat is read live and from a file" {
    live log env S_TIME_FORMAT=ISO mpstat -A 1 2
    diff <(columns time,%idle,cpu0:%usr,intr/s <rows) <(tscat log | columns time,%idle,cpu0:%usr,intr/s)
    is "$(columns cpu0:%idle <rows)" "$(awk '/^[0-9]/ && /%idle|\/s/ { wanted = $2 == "CPU" && /%idle/ } wanted && /^[0-9]/ && $2 == "0" { print $NF + 0 }' log)"
}

@test "pidstat sums each program, and names those that lead" {
    is "$(columns 'time,lmp:%CPU,kworker:%CPU,Web Content:RSS' < <(tscat "$SAMPLES/pidstat.txt") | head -n 1)" 1774483199,120,1,3000
    tscat --keep '*::top' --to csv "$SAMPLES/pidstat.txt" | sed 's/::top//g' >leaders.csv
    is "$(columns time,cpu_command,cpu_pid,cpu_value,newcomer_command,size_command,memory_value <leaders.csv)" \
        '1774483199,lmp,4242,1.2,lmp,Web Content,0' 1774483200,lmp,4242,0.7,gzip,lmp,1024000
}

@test "pidstat -h has epochs, arguments, threads, and -1 for what it may not read" {
    lines '#      Time   UID      TGID       TID    %CPU   kB_rd/s  Command' \
        ' 1448481504     0         1         0    5.00     -1.00  /usr/lib/systemd/systemd --system' \
        ' 1448481504     0         0         1    5.00     -1.00  |__systemd' >log
    is "$(tscat --drop '*::top' --to csv log)" time,systemd:%CPU 1448481504,5
}

@test "this machine's pidstat is read live and from a file" {
    sleep 60 3>&- &
    sleeper=$!
    for options in -ur '-h -H -ur -l'; do
        # shellcheck disable=SC2086 # the options are several words
        live log env S_TIME_FORMAT=ISO pidstat $options -p $sleeper 1 2
        diff <(tscat --to jsonl log) rows
        is "$(columns size_value::top,size_pid::top <rows | sed -n 1p)" "$(awk -v pid=$sleeper '
            at { print $at * 1024 "," pid; exit }
            { for (i = 1; i <= NF; i++) if ($i == "RSS") at = i - /^#/ }' log)"
    done
    kill $sleeper
}

@test "pidstat's processes name the culprit of a fault that sar shows" {
    awk 'BEGIN { print "Linux 6.1.0 (n07) \t2026-03-01 \t_x86_64_\t(2 CPU)" >"sar"; print "Linux 6.1.0 (n07) \t2026-03-01 \t_x86_64_\t(2 CPU)" >"pidstat"
        for (i = 1; i < 300; i++) { before = t ? t : "22:00:00"; t = sprintf("22:%02d:%02d", i / 60, i % 60); bad = i > 120
            printf "%s  CPU  %%user  %%system  %%idle\n%s  all  100  0  0\n%s  runq-sz\n%s  %d\n", before, t, before, t, bad ? 6 : 2 >"sar"
            printf "%s  UID  PID  %%CPU  Command\n%s  0  10  %d  lmp\n", before, t, bad ? 120 : 200 >"pidstat"
            if (bad) printf "%s  0  20  80  miner\n", t >"pidstat" } }'
    is "$(tscheck sar pidstat | tscat --where predicted!=healthy --print predicted --print culprit | sort -u)" $'cpu-contention\tminer, pid 20'
}

@test "a report that starts in the middle is read from its next header on" {
    is "$(sed 1,7d "$SAMPLES/iostat.txt" | columns time,%user 2>err)" 1774483199,50 1774483200,60
    grep -q 'skipped until its next header' err
    is "$(sed 1,14d "$SAMPLES/iostat.txt" | columns time,%user | tail -n 1)" 1774483200,60
    sed 1,9d "$SAMPLES/pidstat.txt" >./tail
    touch -d '2026-03-26 00:00:30' tail
    is "$(tscat tail 2>err | columns time,gzip:%CPU)" 1774483200,30
    grep -q 'tail: its lines have no date; took the first for 2026-03-26 00:00:00' err
}

@test "a report that never repeats its header is read with --header" {
    lines $'Linux 6.1.0 (n07) \t2026-03-01 \t_x86_64_\t(2 CPU)' '' '13:00:00  CPU  %user  %idle' \
        '13:00:05  all  1.00  99.00' '13:00:10  all  2.00  98.00' >log
    tail -n 1 log >./tail
    refuses 1 'tail: its lines have no header; name a file that has it with --header' tscat tail
    is "$(tscat --header log tail | columns node,time,%user)" n07,1772370010,2
    # Which activity a line is of is not known until the next header.
    lines '13:00:10  CPU  a/s  b/s' '13:00:15  all  7.00  8.00' >>log
    refuses 1 'its lines have no header' tscat --header log tail
}
