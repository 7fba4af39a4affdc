#!/usr/bin/env bats
# Which columns tswin differences, and what it makes of a counter's bad readings.
load helpers

cells() { tswin --to csv "$@" | sed 1d | cut -d, -f6-; }
differenced() { tswin "$@" | tscat --info --to frames | tscat --where value=difference --print name | xargs; }

# samples COUNT NAME=EXPRESSION...: a CSV, with the sample's number as t in the awk expressions.
samples() {
    local names=("${@:2}") values=("${@:2}")
    names=("${names[@]%%=*}") values=("${values[@]#*=}")
    awk -v OFS=, -v OFMT=%.17g -v CONVFMT=%.17g "BEGIN { print \"time,$(IFS=, && echo "${names[*]}")\"
        for (t = 0; t < $1; t++) print 1800000000 + t, $(printf '(%s) "",' "${values[@]}" | sed 's/,$//') }"
}

@test "a name alone makes no counter" {
    is_empty "$(samples 40 'user=20 + t % 3' iowait=0 'idle=80 - t % 3' | differenced -w 2 2>err)"
    is "$(lines time,sys::rvitals 0,0 900,2 1800,2 2700,2 3600,0 | cells -w 1 -s 1 2>>err | xargs)" '0 2 2 2 0'
    is_empty "$(samples 12 'user=20.5 + t' | differenced -w 2 2>>err)"
    is_empty "$(samples 40 processes=312 | differenced -w 2 2>>err)"
    [ ! -s err ]
}

@test "procstat's counters are differenced apart from their neighbours too, with a note" {
    tscat --keep user --keep nice --keep idle "$FIXTURES/procstat" >apart
    cmp <(cells apart 2>err) <(cells --keep user --keep nice --keep idle "$FIXTURES/procstat")
    grep -F "took 'user' for a counter" err
    is_empty "$(differenced --counters none apart)"
    is "$(samples 20 'user=100 * t' steal=0 | differenced -w 2)" 'user steal'
    is "$(samples 20 idle=5000000 'processes=300 + t % 2' | differenced -w 2)" idle
}

@test "the table's counters are differenced, whichever collector wrote them" {
    for name in ctxt::procstat2 node_netstat_Tcp_RetransSegs node_vmstat_oom_kill process_cpu_seconds_total bytes_recv; do
        is "$name $(samples 3 "$name=900000 + 10 * t" | cells -w 2)" "$name 10,10"
    done
}

@test "a counter that reads 0 and then goes on gives no spike" {
    is "$(lines pgfault 1000100 1000200 0 1000400 1000500 | cells -w 4)" 100,100,100,100
    is "$(lines pgfault 1000100 0 1000300 | cells -w 2)" 100,100
    is "$(lines pgfault 7 7 0 7 7 | cells -w 4)" 0,0,0,0
    is "$(lines time,pgfault 0,1000100 1,1000200 2,0 3, 4,1000500 | cells -w 4)" 100,100,100,100
    is "$(lines pgfault 1000100 1000200 0 0 1000500 | cells -w 4 | cut -d, -f4)" 100
    is "$(lines pgfault 1000100 1000200 0 1000400 1000500 | cells -w 4 --max-gap 0)" 100,NaN,NaN,100
    is "$(lines pgfault 18014398509481985 0 18014398509481991 | cells -w 2)" 3,3
}

@test "a real reset to 0 is a missing sample, and a wrap too" {
    is "$(lines pgfault 1000100 1000200 0 50 100 | cells -w 4)" 100,75,50,50
    is "$(lines pgfault 0 10 0 10 20 | cells -w 4)" 10,10,10,10
    is "$(lines pgfault 1 1 0 0 0 0 0 0 0 0 1 | cells -w 10)" 0,0,0,0,0,0,0,0,0,1
    is "$(lines pgfault 0 3000000000 1705032704 4294967000 | cells -w 3 | cut -d, -f3)" 2589934296
}

@test "an unknown column that looks cumulative is named, and left as it is" {
    samples 40 'sent=5 * t' 'queue=t % 7' limit=900000 'MemFree=900000 + t' >x.csv
    is_empty "$(differenced -w 2 x.csv 2>err)"
    is "$(cat err)" "tswin: 'sent' looks cumulative; if it is, difference it with --counters 'sent'"
    is "$(differenced -w 2 --counters sent x.csv 2>err)" sent
    tswin -w 2 --counters none x.csv 2>>err >/dev/null
    [ ! -s err ]
    refuses 0 "'sent' looks cumulative" tswin -w 2 < <(samples 12 'sent=900000 + t')
}

@test "looking for such columns delays no window" {
    mkfifo live
    tswin -w 3 --to csv live >windows 3>&- &
    exec 5>live
    samples 3 'sent=900000 + t' >&5
    eventually has_lines 2 windows
    exec 5>&-
    wait $!
}

@test "a model keeps its own differencing" {
    samples 60 'user=20 + t % 3' 'pgfault=100 * t' >x.csv
    lines start,end,label 1800000000,1800000030,healthy 1800000030,1800000060,bad >labels.csv
    tswin -w 3 -s 3 --counters none --counters user x.csv | tslabel labels.csv | tsfeat -f minimal | rftrain --trees 3 -o model
    is "$(differenced -m model x.csv 2>err)" user
    [ ! -s err ]
}

@test "vitals-forensics finds the stall of a counter" {
    samples 600 'bytes_recv=5e9 + (sum += (t >= 300 && t < 360) ? 0 : 1e6 + t % 7 * 1e4)' 'load1=1 + t % 5 / 100' >x.csv
    "$ROOT/pipelines/forensics" --to csv x.csv >found
    is "$(columns reason1 <found)" bytes_recv
    holds "($(columns start <found) - 1800000300) ^ 2 < 15 ^ 2"
}

@test "signals are never differenced, and a model of them serves another collector" {
    tssignal "$FIXTURES"/runs/1/* >signals
    is_empty "$(differenced --counters auto signals)"
    "$ROOT/pipelines/train" -o portable.model "$FIXTURES/labels.csv" <signals
    diagnose() { tswin -m portable.model | tsfeat -m portable.model | rfpredict -m portable.model; }
    holds "$(tssignal "$FIXTURES"/new/1/* | diagnose | tslabel "$FIXTURES/labels.csv" | figure accuracy) > 0.7"
    samples 100 node_memory_MemTotal_bytes=8e9 node_memory_AnonPages_bytes=1e9 |
        cut -d, -f2- | tssignal --period 0.1 | diagnose >other
    is "$(tscat --print predicted other | wc -l)" 3
}
