#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # one test has its own START
load helpers

START=1799971200 HOUR=3600 DAY=86400 # a midnight

# log PERIOD SECONDS NAME=EXPRESSION...: a CSV of one node. In the awk expressions t counts seconds,
# h hours and d days, and e() is noise from -1 to 1, the same in every awk.
log() {
    local names=("${@:3}") values=("${@:3}")
    names=("${names[@]%%=*}") values=("${values[@]#*=}")
    awk -v OFS=, -v OFMT=%.12g "function e() { seed = seed * 16807 % 2147483647; return int(seed / 1073741.8) / 1000 - 1 }
        BEGIN { seed = 42; print \"time,node,$(IFS=, && echo "${names[*]}")\"
        for (i = 0; (t = i * $1) < $2; i++) { h = t / 3600; d = h / 24
            print $START + t, \"n1\", $(printf '(%s),' "${values[@]}" | sed 's/,$//') } }"
}

# Each alarm, as the seconds at which it starts and ends.
alarms() {
    tsdetect "$@" | columns start,end,predicted | awk -F, -v zero=$START '
        $3 == "anomalous" { if (!open) from = $1; open = 1; last = $2; next }
        open { print from - zero, last - zero; open = 0 }
        END { if (open) print from - zero, last - zero; exit !NR }'
}

# one_alarm EARLIEST LATEST [LEAST_END MOST_END]: of the alarms on standard input.
one_alarm() {
    local from until
    tee found
    is "$(wc -l <found)" 1
    read -r from until <found
    holds "$from >= $1 && $from <= $2 && $until >= ${3:-0} && $until <= ${4:-1e12}"
}

# said COLUMNS: in the third row of an alarm.
said() { tscat --where predicted=anomalous | columns "$1" | sed -n 3p; }

@test "it learns for minutes, and then finds a spike and a shift at 1 Hz" {
    log 1 1800 'a=50 + 2 * e()' 'b=7 + e()' >calm.csv
    is "$(tsdetect calm.csv | vote -c 1 --changes | columns start,predicted)" $START,learning $((START + 240)),healthy
    log 1 1800 'a=50 + 2 * e() + (t >= 600 && t < 605) * 150' 'b=7 + e()' | alarms | one_alarm 600 600 605 660
    log 1 1800 'a=50 + 2 * e() - (t >= 600 && t < 1200) * 25' 'b=7 + e()' | alarms | one_alarm 600 610 1200 1260
}

@test "a slow drift, a freeze, a lost metric and metrics that part ways are each one alarm" {
    log 60 $((4 * DAY)) 'a=50 + 2 * e() + (d > 3) * (h - 72) * 1.5' | alarms --accept 2d | one_alarm $((3 * DAY)) $((3 * DAY + 16 * HOUR))
    log 60 $DAY 'a=h > 20 ? 50.5 : 50 + 2 * e()' 'b=e()' >frozen.csv
    alarms frozen.csv | one_alarm $((20 * HOUR)) $((20 * HOUR + 2700)) $DAY
    is "$(tsdetect --explain 1 frozen.csv | said reason1,feature1,value1)" a,freeze,50.5
    log 60 $DAY 'a=50 + 2 * e()' 'b=h > 20 ? "" : e()' >lost.csv
    alarms lost.csv | one_alarm $((20 * HOUR)) $((20 * HOUR + 300)) $DAY
    is "$(tsdetect --explain 1 lost.csv | said reason1,feature1,value1)" b,absence,NaN
    log 60 $((2 * DAY)) 'a=(x = 50 + 40 * e()) + e()' 'b=(h > 40 && h < 41 ? 100 - x : x) + e()' | alarms |
        one_alarm $((40 * HOUR)) $((40 * HOUR + 600))
}

@test "a daily and a weekly habit become usual, but not at another hour" {
    log 300 $((6 * DAY)) 'a=10 + e() + 50 * (h % 24 >= 6 && h % 24 < 7 || h >= 112 && h < 113)' | alarms | awk "\$1 > $DAY" |
        one_alarm $((112 * HOUR)) $((112 * HOUR + 300))
    log 300 $((28 * DAY)) 'a=10 + e() + 50 * (h % 168 >= 100 && h % 168 < 102)' | alarms | one_alarm $((100 * HOUR)) $((100 * HOUR + 300))
    is_empty "$(log 300 $((28 * DAY)) 'a=(d % 7 < 5 ? 50 : 10) + 5 * sin(h / 3.82) + e()' | alarms | awk "\$1 > 8 * $DAY")"
}

@test "the baseline is kept while a fault lasts, until the change is accepted in so many words" {
    log 60 $((3 * DAY)) 'a=50 + 2 * e() + 40 * (h >= 24) + 60 * (h >= 60 && h < 60.5)' >shift.csv
    alarms shift.csv >both
    head -n 1 both | one_alarm $DAY $DAY $((2 * DAY - 60)) $((2 * DAY + 60))
    tail -n +2 both | one_alarm $((60 * HOUR)) $((60 * HOUR + 120))
    tsdetect shift.csv | tscat --print evidence | grep '^Accepted as the new normal after 24 h: a is up at'
    alarms --accept 20h shift.csv | sed -n 1p | one_alarm $DAY $DAY $((44 * HOUR - 60)) $((44 * HOUR + 60))
}

@test "a small change is none, and one bogus reading hides no later fault" {
    is_empty "$(log 60 $DAY 'a=1000 + e() / 100 + (h > 20) * 5' | alarms)"
    log 60 $DAY 'a=t == 300 || t == 1200 + 9 * 3600 ? 1e30 : 60 + e() + 40 * (h >= 12 && h < 13)' | alarms | tail -n 1 |
        one_alarm $((12 * HOUR)) $((12 * HOUR + 120))
}

@test "the small cases come out right" {
    cd "$DATA/cases"
    START=1772323200
    is_empty "$(alarms lastdigit.csv)"
    alarms hot100.csv >"$OLDPWD/hot"
    alarms cron.csv | awk "\$1 > $DAY" >"$OLDPWD/cron"
    alarms netstall.csv >"$OLDPWD/stall"
    cd "$OLDPWD"
    one_alarm $((5 * HOUR)) $((5 * HOUR)) $((5 * HOUR + 1800)) $((5 * HOUR + 2100)) <hot
    one_alarm $((6 * DAY + 81600)) $((6 * DAY + 81600)) <cron
    is "$(wc -l <stall)" 1
    is "$(tsdetect --explain 1 "$DATA/cases/netstall.csv" | said reason1,value1)" bytes_recv,0
}

@test "an unknown counter is judged by its rate, through a reset" {
    log 10 7200 'sent=n = (t == 3000 ? 0 : n + (t >= 5000 && t < 5600 ? 0 : int(1000 + 50 * e())))' 'b=e()' >counter.csv
    alarms counter.csv | one_alarm 5000 5020 5600 5700
    tsdetect counter.csv | said evidence | grep -E 'sent is down at 0/s \(usually 9[0-9.]+/s to 10[0-9]/s\)'
}

@test "--explain gives direction, value and range, and metrics that move together count as one" {
    log 60 $DAY 'a=(x = 50 + 5 * e()) + (f = h > 20) * 300' 'a2=2 * x + f * 600' 'a3=x + 1 + f * 290' \
        'b=100 + 2 * e() - f * 90' 'calm=9 + e()' >five.csv
    tsdetect --explain 5 five.csv >rows
    [[ $(said reason1,feature1,reason2,feature2,reason5 <rows) == a*,rise,b,fall,calm ]]
    IFS=, read -r value low high < <(said value2,low2,high2 <rows)
    holds "$value < 13 && $low > 97 && $low < 99 && $high > 101 && $high < 103"
    tscat --where predicted=anomalous --print evidence rows | sed -n 3p | grep -E '^a.? is up at .*, with a.?, a.?; b is down at'
    tsreport rows | grep -E '^   b +down to'
}

@test "--false-alarms sets how many a noisy node gives" {
    log 60 $((30 * DAY)) 'a=exp(3 * e() * e() * e()) * 10' 'b=1 / (1.001 + e())' >noisy.csv
    few=$(alarms --false-alarms 0.05 noisy.csv | wc -l) usual=$(alarms noisy.csv | wc -l) many=$(alarms --false-alarms 10 noisy.csv | wc -l)
    holds "$few <= 3 && $usual <= 15 && $many > 2 * $usual && $many <= 300"
}

@test "no data is not health" {
    log 60 $DAY 'a=h >= 10 && h < 11 ? "" : 50 + e()' | awk -F, "\$1 < $START + 15 * 3600 || \$1 >= $START + 16 * 3600 || NR == 1" >gaps.csv
    is "$(tsdetect gaps.csv | vote -c 1 --changes | columns predicted)" learning healthy no-data healthy no-data healthy
    refuses 1 'no column holds numbers' tsdetect <(lines time,name 1,x)
}

two_nodes() {
    log 1 3000 'a=50 + 2 * e() + 40 * (t > 1500 && t < 2100)' 'sent=n += int(100 + 9 * e())' 'c=t > 2500 ? "" : e()' |
        awk -F, -v OFS=, '{ print } NR > 1 { $2 = "n2"; $3 = 100 - $3; print }'
}

@test "cutting the input short changes no earlier row, on any instruction set" {
    two_nodes >all.csv
    tsdetect --explain 2 --to csv all.csv >whole
    grep -q anomalous whole
    head -n 3401 all.csv | tsdetect --explain 2 --to csv >part
    cmp part <(head -n "$(wc -l <part)" whole)
    for level in $(instruction_sets); do VITALS_CPU=$level tsdetect --explain 2 --to csv all.csv | cmp - whole; done
}

@test "restarts from --state give the rows of an unbroken run, also if the log is read again" {
    two_nodes >all.csv
    tsdetect --explain 2 --accept 5m --to csv all.csv | tail -n +2 >whole
    from=2
    for until in 2 4 25 700 3104 3333 4500 5203 6001; do
        sed -n "1p;$from,${until}p" all.csv | tsdetect --explain 2 --accept 5m --state parts --to csv | tail -n +2 >>in-parts
        head -n $until all.csv | tsdetect --explain 2 --accept 5m --state again --to csv 2>notes | tail -n +2 >>read-again
        from=$((until + 1))
    done
    cmp whole in-parts
    cmp whole read-again
    grep 'skipped 5202 samples from before the end of the earlier run' notes
    tscat --info parts | grep tsdetect
}

@test "a state of version 1 still opens" {
    cp "$DATA/v1/baseline.state" state
    is "$(lines time,node,load,sent 12000,n1,20,20000 12060,n1,900,20100 | tsdetect --state state | columns predicted)" healthy anomalous
}

@test "a file that is no state, or a damaged one, is refused and left as it is" {
    log 60 $HOUR 'a=e()' >log.csv
    cp log.csv precious.csv
    refuses 1 'precious.csv' tsdetect --state precious.csv log.csv
    cmp log.csv precious.csv
    refuses 1 'not a state that tsdetect wrote' tsdetect --state "$FIXTURES/node.model" log.csv
    tsdetect --state state log.csv >/dev/null
    head -c 900 state >short
    refuses 1 short tsdetect --state short log.csv
    is "$(wc -c <short)" 900
    refuses 1 'no --step' tsdetect -s 120 --state state log.csv
    refuses 1 nowhere/state tsdetect --state nowhere/state log.csv
}

@test "a live run that is stopped keeps its state" {
    mkfifo live
    tsdetect --state state --to csv <live >rows &
    exec 5>live
    log 60 $((2 * HOUR)) 'a=50 + e()' >&5
    eventually has_lines 121 rows
    kill $!
    wait $! || true
    exec 5>&-
    is "$(lines time,node,a $((START + 2 * HOUR)),n1,500 | tsdetect --state state | columns predicted)" anomalous
}

@test "learning is no alarm, and anomalous only warns" {
    log 60 $((5 * HOUR)) 'a=50 + e() + 40 * (h >= 4)' | tsdetect >rows
    printf '#!/bin/sh\necho "$@" >>calls\n' >hook && chmod +x hook && touch nagios
    is "$(tsalert --alarms --run ./hook --nagios nagios --prometheus prom rows | columns predicted | uniq)" anomalous
    is "$(cat calls)" 'n1 anomalous healthy'
    is "$(cut -d';' -f4 nagios | uniq)" 0 1
    grep -Fx 'vitals_warning{node="n1",verdict="anomalous"} 1' prom
    is "$(tsreport --to csv rows | columns predicted)" anomalous
    lines start,end,label $START,$((START + 4 * HOUR)),healthy $((START + 4 * HOUR)),$((START + DAY)),anomalous >labels.csv
    is "$(tslabel labels.csv rows | figure macro_f1)" 1
}

@test "merged, a named fault outranks anomalous, and a detector that cannot tell hides no all-clear" {
    log 5 1800 'cpu.steal=t >= 1200 ? 0.5 : 0.01' 'app=50 + e() + 90 * (t >= 900)' >log.csv
    vote --merge -c 1 <(tscheck log.csv) <(tsdetect log.csv) <(tspeers log.csv) | vote -c 1 --changes >merged
    is "$(columns predicted,faults <merged)" healthy, anomalous,anomalous 'cpu-steal,cpu-steal anomalous'
}

@test "memory does not grow with the log" {
    needs_true_memory
    log 60 $((2 * DAY)) 'a=e()' 'b=(i % 500 == 0) * i' >short.csv
    log 60 $((200 * DAY)) 'a=e()' 'b=(i % 500 == 0) * i' >long.csv
    holds "$(peak_kib tsdetect -j 1 <long.csv) < $(peak_kib tsdetect -j 1 <short.csv) + 1500"
    # Threads have buffers, which only a long log fills.
    log 60 $((1000 * DAY)) 'a=e()' 'b=(i % 500 == 0) * i' >longer.csv
    holds "$(peak_kib tsdetect -j 2 <longer.csv) < $(peak_kib tsdetect -j 2 <long.csv) + 3000"
}

@test "a node that has been gone for a month is forgotten, and the others are not" {
    awk 'BEGIN { print "time,node,load"
        for (t = 0; t < 800; t++) { print t * 3600 ",stays," t % 3; if (t < 60) print t * 3600 ",goes," t % 3 } }' >log.csv
    head -n 700 log.csv | tsdetect --state early >rows
    tsdetect --state late log.csv >rows
    nodes() { zstd -dcf "$1" | grep -aoE 'stays|goes' | sort -u; }
    is "$(nodes early)" goes stays
    is "$(nodes late)" stays
}
