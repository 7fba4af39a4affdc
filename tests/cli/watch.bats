#!/usr/bin/env bats
# The rows of tscheck in vote, tsalert, tsreport, tsscore and on a terminal; and vitals-watch with them.
# shellcheck disable=SC2016 # a process is named like a command
load helpers

teardown() { [ -z "${running:-}" ] || kill -- "-$running" 2>/dev/null || true; }

# watch ARGUMENT...: starts it in a process group of its own, as a shell at a terminal would.
watch() {
    set -m
    "$ROOT/pipelines/watch" "$@" >printed 2>notes 3>&- &
    running=$!
    set +m
}

interrupt() {
    kill -INT -- "-$running"
    wait "$running"
}

has_ended() { ! pgrep --pgroup "$running" --runstates D,R,S --exact "$1"; }

HEADER=node,job,start,end,predicted,confidence,faults,since,culprit,evidence

# checks VERDICT...: rows of node n1, five seconds each, from time 0.
checks() {
    local start=0 verdict
    echo $HEADER
    for verdict; do
        case $verdict in
        healthy) echo "n1,1,$start,$((start += 5)),healthy,1,,,,All clear" ;;
        no-data) echo "n1,1,$start,$((start += 5)),no-data,1,,0,,No sample" ;;
        *) echo "n1,1,$start,$((start += 5)),$verdict,1,$verdict,2,lmp,Seen at $start" ;;
        esac
    done
}

# model VERDICT...: windows of ten seconds, from time 0.
model() {
    local start=0 verdict
    echo node,start,end,predicted
    for verdict; do echo "n1,$start,$((start += 10)),$verdict"; done
}

# A node whose CPUs are stolen from 100 s to 200 s of 400.
stolen() {
    awk 'BEGIN { print "time,node,cpu.steal"
        for (t = 0; t < 400; t++) print 1800000000 + t ",n1," (t >= 100 && t < 200 ? 0.5 : 0) }'
}

@test "vote keeps a row's evidence, unless the row is outvoted" {
    is "$(checks healthy fd-leak fd-leak | vote -c 1 --changes | columns predicted,since,evidence)" \
        'healthy,NaN,All clear' 'fd-leak,2,Seen at 10'
    is "$(checks healthy healthy fd-leak fd-leak healthy | vote | columns predicted,faults,since,culprit,evidence | sed -n '3p; 5p')" \
        healthy,,NaN,, fd-leak,,NaN,,
}

@test "vote follows a node's checks from one job to the next, and back" {
    is "$(checks healthy healthy fd-leak healthy | sed '3,4s/^n1,1/n1,7/' | vote -c 1 --changes | columns job,predicted)" \
        1,healthy 7,fd-leak 1,healthy
}

@test "a node that stops is no-data, whatever the vote, and never silent as well" {
    awk 'BEGIN { print "time,node,cpu.steal"; for (t = 0; t < 300; t++) { print t ",a,0"; if (t < 100) print t ",b,0" } }' |
        tscheck >rows
    for count in 1 5; do
        is "$(vote -c $count --changes rows | columns node,predicted)" a,healthy b,healthy b,no-data
    done
    is "$(tscat --keep predicted rows | vote --silence 60 --changes | columns node,predicted)" a,healthy b,healthy b,no-data
}

@test "merged, neither stream's healthy clears the other's fault" {
    checks healthy healthy fd-leak fd-leak fd-leak fd-leak healthy healthy healthy healthy no-data no-data >a.csv
    model idle idle 'slow disk' 'slow disk' idle idle >b.csv
    is "$(vote --merge -c 1 --healthy idle a.csv b.csv | columns end,predicted,faults,since)" \
        5,idle,,NaN 10,idle,,NaN 15,fd-leak,fd-leak,2 20,fd-leak,fd-leak,2 25,fd-leak,fd-leak,2 '30,fd-leak,fd-leak slow_disk,2' \
        '35,slow disk,slow_disk,20' '40,slow disk,slow_disk,20' '45,slow disk,slow_disk,20' 50,idle,,NaN 55,no-data,,0 60,no-data,,0
    is "$(vote --merge -c 1 --changes <(checks healthy fd-leak fd-leak healthy) <(model 0 1) | columns predicted)" healthy fd-leak 1
    refuses 2 'needs two files' vote --merge a.csv
}

@test "merged, a verdict that is not renewed lapses, and a stream that fails stops no other" {
    mapfile -t calm < <(yes healthy | head -n 20)
    checks "${calm[@]}" fd-leak >a.csv
    is "$(vote --merge -c 1 --changes a.csv <(model bad) | columns end,predicted)" 5,healthy 10,bad 75,silent 105,fd-leak
    model healthy '' >b.csv
    refuses 1 'b.csv:3: the row has no prediction' vote --merge -c 1 --changes --to csv a.csv b.csv
    is "$(columns predicted <refused.out)" healthy silent fd-leak
}

@test "merged, a pipe that gives nothing holds up no other" {
    mkfifo stalled
    exec 5<>stalled
    vote --merge -c 1 --to csv <(checks healthy fd-leak) stalled >merged 3>&- 5>&- &
    eventually grep -q fd-leak merged
    model healthy bad >&5
    exec 5>&-
    wait $!
    is "$(columns faults <merged | tail -n 1)" 'fd-leak bad'
}

@test "Nagios is told the evidence and the culprit as text, and no-data is UNKNOWN" {
    : >commands
    { checks fd-leak no-data && lines 'n1,1,10,15,oom-kill,1,oom-kill fd-leak,9,"a|b;$(c)\n' '<d>",Killed; twice'; } |
        tsalert --nagios commands >/dev/null
    is "$(cut -d';' -f4- commands)" '2;fd-leak: Seen at 5. Culprit: lmp' '3;no-data: No sample' \
        '2;oom-kill: Killed, twice. Culprit: a_b,_(c)_n__d_. Also: fd-leak'
    : >commands
    lines node,predicted,evidence "n1,bad,$(printf 'é%.0s' {1..3000})" | tsalert --nagios commands >/dev/null
    holds "$(wc -c <commands) >= 4095 && $(wc -c <commands) <= 4096"
    iconv -f UTF-8 -t UTF-8 commands >/dev/null
}

@test "a Nagios that reads nothing loses its checks, and stops nothing else" {
    mkfifo commands
    exec 5<>commands
    { echo node,end,predicted && seq -f 'n%g,60,memleak' 30000; } >x.csv
    refuses 0 'verdicts not delivered' tsalert --nagios commands --prometheus vitals.prom --to csv x.csv
    is "$(wc -l <refused.out) $(grep -c ^vitals_anomalous vitals.prom)" '30001 30000'
}

@test "--run has the evidence in its environment, and the same arguments" {
    checks fd-leak healthy | sed 's/lmp/$(touch x)/' |
        tsalert --run sh --arg -c --arg 'echo "$*/$VITALS_FAULTS/$VITALS_SINCE/$VITALS_CULPRIT/$VITALS_EVIDENCE"' --arg sh 2>ran >/dev/null
    is "$(cat ran)" 'n1 fd-leak healthy/fd-leak/2/$(touch x)/Seen at 5' 'n1 healthy fd-leak////All clear'
    [ ! -e x ]
}

@test "the Prometheus file keeps when each fault last held" {
    checks oom-kill fd-leak healthy | sed 's/1,fd-leak/& memory-leak/' | tsalert --prometheus vitals.prom >/dev/null
    is "$(sed -n 's/^vitals_fault_timestamp_seconds{node="n1",verdict=//p' vitals.prom)" '"oom-kill"} 5' '"fd-leak"} 10' '"memory-leak"} 10'
}

@test "tsreport gives an episode its evidence and culprit, from when the fault began" {
    checks healthy fd-leak fd-leak healthy oom-kill healthy | sed 's/lmp/<b>/' >x.csv
    is "$(tsreport --to csv x.csv | columns start,end,predicted,evidence,culprit)" \
        '2,15,fd-leak,Seen at 15,<b>' '15,25,oom-kill,Seen at 25,<b>'
    tsreport --html page.html x.csv >text
    grep -B 1 -x '   Seen at 15' text | grep -F '1. fd-leak (<b>)'
    grep -F 'Seen at 15' page.html
    grep -F 'fd-leak (&#60;b&#62;)' page.html
    is "$(checks fd-leak fd-leak fd-leak | sed '$s/lmp/cron/' | tsreport --to csv | columns evidence,culprit)" 'Seen at 10,lmp'
    checks healthy healthy | tsreport | grep -x 'All clear'
}

@test "tscheck's rows are scored and reported as they are, in frames or CSV" {
    lines start,end,label 1800000000,1800000100,healthy 1800000150,1800000200,cpu-steal >labels.csv
    for format in frames csv; do
        stolen | tscheck --to $format >rows
        is "$(tslabel labels.csv rows | figure accuracy)" 1
        is "$(tsreport --to csv rows | columns predicted)" cpu-steal
        is "$(vote -c 1 --changes rows | columns predicted)" healthy cpu-steal healthy
    done
}

# on_terminal COLUMNS COMMAND: what it shows there.
on_terminal() {
    python - "$@" <<'END' | tr -d '\r'
import pty, sys
pty.spawn(["sh", "-c", f"stty cols {sys.argv[1]}; {sys.argv[2]}"])
END
}

@test "a table shows since as a time, and on a terminal wraps the evidence" {
    stolen | tscheck >rows
    tscat --to table rows | grep -E ' cpu-steal +2027-01-15 08:0.:.. '
    for width in 60 80 160; do
        on_terminal $width 'tscat rows' >shown
        holds "$(wc -L <shown) <= $width"
        xargs -d '\n' <shown | tr -s ' ' | grep -F "$(tscat --print evidence rows | sed -n 1p)"
        is "$(grep -c 'No sign of' shown)" 2
    done
    grep -E ' cpu-steal +2027-01-15 08:0.:..  [A-Z]' shown
    checks fd-leak | sed 's/lmp/\x1b[2J/' >x.csv
    on_terminal 80 'tscat x.csv' | grep -xF '    Culprit: \x1b[2J'
}

@test "vitals-watch with no model prints the changes, keeps Prometheus fresh, and ends on Ctrl-C" {
    mkdir store
    { echo '#Time,Time_usec,ProducerName,cpu.steal' && stolen | sed '1d; s/,/,0,/'; } >store/cpu
    watch store --prometheus vitals.prom -s 10
    eventually grep -qsx 'vitals_verdict_timestamp_seconds{node="n1"} 1800000400' vitals.prom
    interrupt
    is "$(grep -o '"predicted":"[^"]*' printed | cut -d'"' -f4)" healthy cpu-steal healthy
    is_empty "$(cat notes)"
}

@test "on SIGTERM, to its group or to it alone, vitals-watch ends after its stages" {
    for group in - ''; do
        watch --checks "$FIXTURES/node.model" "$FIXTURES/store" --prometheus "vitals$group.prom"
        eventually test -s "vitals$group.prom"
        kill -TERM -- "$group$running"
        wait "$running" || [ $? = 143 ]
        has_ended tsalert
        eventually has_ended '.*'
    done
}

@test "vitals-watch /proc needs no option, and takes a site's rules" {
    watch /proc
    eventually grep -q '^{"node":.*"evidence":"' printed
    interrupt
    watch --alarms -s 1 --rules <(lines 'check alive' 'critical mem.total > 0' 'say It is on') /proc
    eventually grep -q '"predicted":"alive".*It is on' printed
    interrupt
}

@test "vitals-watch --checks gives the model's alarms and the checks' in one stream" {
    lines 'check alive' 'critical mem.total > 0' 'say It is on' >site.rules
    watch --checks --rules site.rules "$FIXTURES/node.model" "$FIXTURES/store" --prometheus vitals.prom
    eventually grep -q '"predicted":"alive".*"faults":"alive memleak"' printed
    eventually grep -qs '^vitals_fault_timestamp_seconds{node="node1",verdict="memleak"}' vitals.prom
    interrupt
    run -1 grep '"predicted":"healthy"' printed
}

@test "vitals-watch --checks goes on with the checks when the model cannot read the store" {
    mkdir store
    { echo '#Time,Time_usec,ProducerName,cpu.steal' && stolen | sed '1d; s/,/,0,/'; } >store/cpu
    watch --checks "$FIXTURES/node.model" store
    eventually grep -q '"predicted":"cpu-steal"' printed
    eventually grep -q 'going on with the other verdicts' notes
}

@test "vitals-watch refuses what it cannot do before it starts" {
    lines 'check a' 'nonsense' >bad.rules
    refuses 1 bad.rules:2 "$ROOT/pipelines/watch" --rules bad.rules /proc
    refuses 2 '--memory takes a size' "$ROOT/pipelines/watch" --memory lots /proc
    refuses 2 '--cores needs --checks' "$ROOT/pipelines/watch" --cores 4 "$FIXTURES/node.model" /proc
    refuses 2 '--healthy names a class of a model' "$ROOT/pipelines/watch" --healthy ok /proc
}

@test "vitals-watch --detect warns of the unusual and of the odd node, and a named fault outranks that" {
    mkdir store
    awk -v OFS=, 'BEGIN { print "#Time,Time_usec,ProducerName,cpu.steal,queue,latency"
        for (t = 0; t < 900; t++) for (n = 1; n <= 5; n++)
            print 1800000000 + t, 0, "n" n, (n == 1 && t > 700 ? 0.5 : 0.01), (n == 1 && t > 500 ? 900 : 20) + t % 3, (n == 2 ? 90 : 30) + t % 4 }' >store/app
    touch nagios
    watch --detect --state baseline --prometheus vitals.prom --nagios nagios store
    eventually grep -qs '^vitals_anomalous{node="n1",verdict="cpu-steal"} 1' vitals.prom
    eventually grep -qs '^vitals_warning{node="n2",verdict="anomalous"} 1' vitals.prom
    eventually grep -qsx 'vitals_verdict_timestamp_seconds{node="n5"} 1800000900' vitals.prom
    interrupt
    is "$(grep '"node":"n1"' printed | grep -o '"predicted":"[^"]*' | cut -d'"' -f4)" healthy anomalous cpu-steal
    is "$(grep '"node":"n3"' printed | grep -o '"predicted":"[^"]*' | cut -d'"' -f4)" healthy
    grep '"node":"n2".*latency is up at' printed
    is "$(grep ';n1;' nagios | cut -d';' -f4 | tail -n 1)" 2
    eventually test -s baseline
    refuses 2 '--state needs --detect' "$ROOT/pipelines/watch" --state baseline /proc
}

@test "--changes writes each node's first verdict and its changes" {
    awk 'BEGIN { print "time,node,job,cpu.busy,/:fs.used"
        for (t = 0; t < 900; t++) for (n = 1; n <= 4; n++) { bad = n == 1 && t > 700
            print t ",n" n ",7," (bad ? 0.1 : 0.9) + t % 3 / 100 "," (bad ? 1 : 0.2) } }' >fleet.csv
    for tool in tscheck tsdetect tspeers; do
        "$tool" fleet.csv | tscat --print node --print end --print predicted | awk '$3 != last[$1] { print } { last[$1] = $3 }' >expected
        "$tool" --changes fleet.csv | tscat --print node --print end --print predicted | diff - expected
        holds "$(wc -l <expected) > 4"
    done
    refuses 2 'leave out --changes' tscheck --states --changes fleet.csv
}

@test "vitals-watch reads its source once, and goes on when a stage fails" {
    watch --detect -s 1 /proc
    eventually grep -q predicted printed
    is "$(pgrep --pgroup "$running" --count --exact tsproc)" 1
    pkill -KILL --pgroup "$running" --exact tsdetect
    eventually grep -q 'going on with the other verdicts' notes
    run -1 has_ended tscheck
}
