#!/usr/bin/env bats
# tsproc, tsjoin --follow, Slurm's tables, tsalert and vitals-watch
# shellcheck disable=SC2016 # a node is named like a command
load helpers

teardown() { [ -z "${running:-}" ] || pkill -P "$running" || kill "$running" 2>/dev/null || true; }

fake_proc() {
    mkdir -p proc
    lines 'MemFree:   100 kB' 'Active(anon):   7 kB' >proc/meminfo
    lines 'pgfault 18446744073709551615' >proc/vmstat
    lines 'cpu  1 2 3 4 5 6 7 8 9 10' 'cpu0 11 12 13 14 15 16 17 18 19 20' 'intr 21 0 0' 'ctxt 22' 'btime 5' >proc/stat
}

@test "tsproc gives LDMS's long names and exact values, on whole periods" {
    fake_proc
    tsproc --proc proc -n 3 -p 20ms --set node=n1 --set job=7 -o samples
    is "$(columns 'node,job,Active(anon)::meminfo,pgfault::vmstat' <samples | uniq -c | xargs)" '3 n1,7,7,18446744073709551615'
    is "$(columns sys::procstat,per_core_softirqd0::procstat,hwintr_count::procstat,cores_up::procstat <samples | uniq)" 3,17,21,1
    is "$(columns time <samples | uniq | wc -l)" 3
    refuses 1 'nowhere/meminfo: cannot read' tsproc --proc nowhere -p 0.01
}

@test "tsproc has our recording's metrics of the CPUs, and ends its stream on SIGTERM" {
    tsproc -p 0.02 >samples 3>&- &
    running=$!
    eventually test -s samples
    kill "$running"
    wait "$running"
    names=$(head -n 1 "$FIXTURES/procstat" | tr , '\n' | sed '1,6d; /per_core/d; s/$/::procstat/' | paste -sd,)
    columns "$names,MemFree::meminfo" <samples | grep -E '^[0-9,]+$'
}

rows() { for t; do echo "$t.001,1000,n1,$t"; done; }
header() { echo '#Time,Time_usec,ProducerName,v'; }
has_row() { grep -q "^$1.001,n1,$1,$1\$" out; }

@test "--follow goes through half lines, rollovers, a restart, truncation and a late source" {
    mkdir store
    { header && rows 1 2; } >store/a.100
    tsjoin --follow store/a store/b --to csv >out 2>err 3>&- &
    running=$!
    eventually grep -q 'store/b: waiting' err
    header >store/b.HEADER
    rows 1 2 3 4 5 >store/b
    eventually has_row 2
    printf 3.001,10 >>store/a.100
    printf '00,n1,3\n4.0' >>store/a.100
    eventually has_row 3
    { header && rows 4 && printf 5.001,1; } >>store/a.100
    { header && rows 5 6 7; } >store/a.105
    eventually has_row 5
    rows 6 7 8 9 10 11 12 >store/b
    eventually has_row 7
    rows 8 >store/new && cat <(header) store/new >store/a.new && mv store/a.new store/a.105
    eventually has_row 8
    kill "$running"
    wait "$running"
    is "$(awk -F, '$3 == $4' out | wc -l)" 8
    grep -q 'store/b: was truncated' err
    grep -q 'store/a: skipped: a last line that was never finished' err
}

@test "following a store gives the rows of a batch run; --newest leaves out old files" {
    mkdir store
    for source in a b; do
        { header && rows 1 2; } >store/$source.9
        { header && rows 3 4; } >store/$source.10
    done
    for option in --follow --newest; do
        rm -f out
        tsjoin --follow $option store --to csv >out 3>&- &
        running=$!
        eventually has_row 4
        kill "$running"
        wait "$running"
        mv out out$option
    done
    tsjoin store/?.9 store/?.10 --to csv | cmp - out--follow
    is "$(columns v::a <out--newest | xargs)" '3 4'
}

@test "a directory is followed past a source that never starts" {
    mkdir store
    { header && rows {1..70}; } >store/a
    : >store/dead
    tsjoin --follow store --to csv >out 2>err 3>&- &
    running=$!
    eventually grep -q '^7.001,n1,7$' out
    grep -q 'dead is quiet; going on without it' err
}

@test "after a pause of all sources, the first to go on waits for the others" {
    mkfifo a b
    tsjoin a b --to csv >out 3>&- &
    running=$!
    exec 5<>a 6<>b
    { header && rows {1..9}; } | tee /dev/fd/5 >&6
    eventually has_row 9
    sleep 7
    rows {10..99} >&5
    sleep 0.2
    rows {10..99} >&6
    exec 5>&- 6>&-
    wait "$running"
    is "$(awk -F, '$3 == $4' out | wc -l)" 99
}

@test "sacct gives samples their job and application, by node list and time" {
    cat >jobs.txt <<'END'
JobID|JobName|State|Start|End|NodeList
88|lulesh, v2|COMPLETED|1970-01-01T00:00:10|1970-01-01T00:00:20|n[01-02,07],gpu1
88.batch|batch|COMPLETED|1970-01-01T00:00:10|1970-01-01T00:00:20|n01
88.0|step|COMPLETED|1970-01-01T00:00:10|1970-01-01T00:00:20|n01
89_3|xz|RUNNING|20|Unknown|r[1-2]n[8-10]
90|later|PENDING|Unknown|Unknown|None assigned
END
    lines time,node,job_id,a 9,n01,0,1 10,n01,0,1 19,n07,0,1 15,n03,0,1 15,gpu1,0,1 99,r2n10,0,1 >x.csv
    is "$(tslabel jobs.txt x.csv | columns job | xargs)" '0 88 88 0 88 89_3'
    tslabel jobs.txt x.csv --to jsonl | sed -n 2p | grep -F '"app":"lulesh, v2"'
    for list in 'n[3-1]' 'n[1' 'n[1-999999999]' 'n[a]'; do
        lines 'JobID|Start|End|NodeList' "1|0|9|$list" >jobs.txt
        refuses 1 "jobs.txt:2: '$list' is not a list" tslabel jobs.txt x.csv
    done
}

@test "sacctmgr's events label drains" {
    lines 'NodeName|TimeStart|TimeEnd|State|Reason' 'n1|1970-01-01T00:00:10|Unknown|DRAIN|fan' >events.txt
    is "$(lines time,node,label 5,n1,healthy 15,n1,healthy | tslabel events.txt | columns label | xargs)" 'healthy DRAIN'
}

verdicts() { lines node,end,predicted n1,60,healthy n1,75,memleak n1,90,memleak '"a""b;\c",90,silent'; }

@test "the Prometheus file has each node's latest verdict, while the pipe is open" {
    mkfifo live
    tsalert --prometheus vitals.prom live >passed 3>&- &
    running=$!
    exec 5>live
    verdicts >&5
    eventually grep -qs silent vitals.prom
    is "$(grep -v '^#' vitals.prom)" 'vitals_anomalous{node="n1",verdict="memleak"} 1' \
        'vitals_anomalous{node="a\"b;\\c",verdict="silent"} 1' \
        'vitals_verdict_timestamp_seconds{node="n1"} 90' 'vitals_verdict_timestamp_seconds{node="a\"b;\\c"} 90' \
        'vitals_alarm{node="n1",verdict="memleak",severity="critical",action="notify"} 1' \
        'vitals_alarm{node="a\"b;\\c",verdict="silent",severity="warning",scope="node",action="notify"} 1'
    exec 5>&-
    wait "$running"
    cmp passed <(verdicts | tscat)
}

@test "Nagios gets a passive check a row, and its absence is no error" {
    : >commands
    verdicts | tsalert --nagios commands --service health >/dev/null
    is "$(sed -n 's/^\[[0-9]*\] PROCESS_SERVICE_CHECK_RESULT;//p' commands | uniq)" \
        'n1;health;0;healthy' 'n1;health;2;memleak' 'a"b_\c;health;3;silent'
    mkfifo unread
    refuses 0 'a verdict for n1 is lost' tsalert --nagios unread < <(verdicts)
}

@test "--run is given each change as it is, with no shell" {
    { verdicts && lines '$(touch x),9,-'; } | tsalert --run printf --arg '%s/%s/%s\n' 2>ran >/dev/null
    is "$(cat ran)" n1/memleak/healthy 'a"b;\c/silent/healthy' '$(touch x)/-/healthy'
    [ ! -e x ]
    refuses 1 'cannot run no-such-program' tsalert --run no-such-program < <(verdicts)
}

@test "vitals-watch turns a store into verdicts" {
    "$ROOT/pipelines/watch" "$FIXTURES/node.model" "$FIXTURES/store" --prometheus vitals.prom >changes 3>&- &
    running=$!
    eventually grep -qs '^vitals_anomalous{node="node1"' vitals.prom
    eventually grep -q '"predicted":"memleak"' changes
    pkill -f "^tsjoin --follow --newest $FIXTURES/store"
    wait "$running"
}
