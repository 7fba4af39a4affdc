#!/usr/bin/env bats
# Files as nodes and people write them, the nodes that their paths name, and what is said of them.
# shellcheck disable=SC2030,SC2031 # each test sets the time zone for itself
load helpers

CASES=$DATA/cases

# first_window METRIC: its samples, of the windows on standard input.
first_window() { tscat --keep "$1" --to jsonl | sed -n '1s/.*\[\(.*\)\].*/\1/p'; }

# local_times FORMAT FIRST STEP LAST: minutes from 02:00 summer time, on the night that it ends in Berlin.
local_times() { for minute in $(seq "${@:2}"); do TZ=Europe/Berlin date -d "@$((1792886400 + minute * 60))" "+$1"; done; }
minutes() { columns time | awk '{ print ($1 - 1792886400) / 60 }'; }

@test "the sets of several devices get a column each, from CSV, frames or JSON" {
    for format in csv frames jsonl; do
        tscat --to $format "$CASES/dcgm-two-gpus" | tswin -w 3 -o windows
        is "$(first_window gpu0:gpu_temp <windows) $(first_window gpu1:gpu_temp <windows)" '40,40,40 85,85,85'
    done
    is "$(tswin -w 2 "$CASES/asis-procstat2" | first_window cpu1:user)" 30,30
    lines '#Time,Time_usec,ProducerName,instance,used' 1,0,n1,n1/a,1 1,0,n1,n1/b,2 2,0,n1,n1/a,3 2,0,n1,n1/b,4 >flex
    is "$(tscat --wide flex | columns a:used,b:used)" 1,2 3,4
}

@test "a lone device has its prefix, and tscat the lines of several" {
    awk -F, '$7 != 1' "$CASES/dcgm-two-gpus" >one
    diff <(tscat --wide one | columns gpu0:gpu_temp) <(columns gpu_temp <one)
    is "$(columns gpu_id <"$CASES/dcgm-two-gpus" | sed 2q)" 1 0
    lines '#Time,Time_usec,ProducerName,instance,MemFree' 1,0,n1,n1/meminfo,1 1,0,n2,n2/meminfo,2 2,0,n1,n1/meminfo,3 >flex
    is "$(tsjoin s=flex | columns MemFree::s | sort)" 1 2 3
}

@test "an entry of a list keeps its columns as others come and go" {
    is "$(tswin -w 6 "$CASES/procnetdev2-shift" | first_window ib0:rx_bytes)" 1000,1000,1000,1000,1000,1000
    store=$DATA/cases/ldms-procnetdev2
    is "$(tscat "$store" | tsgroup | columns count)" "$(sed 1d "$store" | cut -d, -f1 | uniq | wc -l)"
    # A pipe that starts within a sample has the columns of one that does not.
    is "$(sed 2,3d "$CASES/procnetdev2-shift" | tscat --since 1772323201 --until 1772323202 | tscat --to jsonl | grep -o '"[a-z0-9]*:rx_bytes":[0-9]*' | sort | xargs)" \
        'ib0:rx_bytes:1000001000 lo:rx_bytes:101 veth1:rx_bytes:5010'
}

@test "an array may have brackets, and any separator" {
    for array in '[10:20]' '"10,20"' '{10;20}' '"(10 20)"' '10|20'; do
        is "$(lines '#Time,Time_usec,ProducerName,a' "1,0,n1,$array" | columns a0,a1)" 10,20
    done
    is "$(tswin -w 2 "$CASES/array-brackets" | first_window per_core_user1)" 20,20
}

@test "the rows' order tells the two passes of the repeated hour apart" {
    export TZ=Europe/Berlin
    is "$(tswin -w 2 -s 2 "$CASES/dst.csv" 2>err | tsgroup | columns count)" 12
    is_empty "$(cat err)"
    for minutes in '-30 10 150' '150 -10 -30' '-120 60 180' '-60 30 150' '10 10 110'; do
        # shellcheck disable=SC2086 # they are several words
        is "$({ echo time,a && local_times '%F %T,1' $minutes; } | minutes)" "$(seq $minutes)"
    done
    is "$({ echo time,node && local_times '%F %T,a%n%F %T,b' -120 60 180; } | minutes)" "$(seq -120 60 180 | sed p)"
    is "$({ echo time,node && local_times '%F %T,a' 20 20 140 && local_times '%F %T,b' 20 20 140; } | minutes)" "$(seq 20 20 140 && seq 20 20 140)"
}

@test "so it does in the collectors' formats and in JSON" {
    export TZ=Europe/Berlin
    expected=$(seq -20 20 140)
    is "$(local_times '{"time":"%F %T"}' -20 20 140 | minutes)" "$expected"
    is "$({ echo '#Date Time [CPU]User%' && local_times '%Y%m%d %T 1' -20 20 140; } | minutes)" "$expected"
    is "$({ lines AAA,progname,nmon MEM,Memory,free && local_times 'ZZZZ,T0001,%T,%d-%b-%Y%nMEM,T0001,1' -20 20 140; } | minutes)" "$expected"
    is "$({ echo 'timestamp, index, power.draw' && local_times '%Y/%m/%d %T, 0, 1%n%Y/%m/%d %T, 1, 1' -20 20 140; } | minutes)" "$expected"
    is "$({ sed 2q "$DATA/collectors/vmstat.txt" | sed s/PST/CEST/ && local_times "$(sed -n '3s/ 2026.*/ %F %T/p' "$DATA/collectors/vmstat.txt")" -40 20 140; } | minutes)" "$expected"
    is "$({ echo $'Linux 6.1 (n) \t2026-10-25' && local_times '%F %T%navg-cpu:  %%user   %%idle%n   1.00   99.00' -40 20 140; } | minutes)" "$expected"
}

@test "Grafana's units are read, and a column that only began with one stays text" {
    is "$(columns Busy,Used <"$CASES/grafana-units.csv" | sed -n 2p)" 0.4,1027604480
    is "$(lines 'time,a,b,c,d,e' '1,1.5 kB/s,250 ms,2 hours,1.2K ops/s,45 °C' | columns a,b,c,d,e)" 1500,0.25,7200,1200,45
    is "$(lines 'time;a' '1;1,5 KiB' | columns a)" 1536
    is "$(lines time,limit,size '1,30 s,8K' '2,never,4K' | tscat --to jsonl | tail -n 1)" '{"time":2,"limit":"never","size":"4K"}'
}

@test "perfmon's times have their zone, and its blank cells are missing" {
    is "$(tswin -w 2 "$CASES/perfmon-blank.csv" | first_window '*free')" 7000,6900
    is "$(sed 's|04/28|04/03|; s/(UTC)(0)/(India)(-330)/' "$CASES/perfmon-blank.csv" | tscat --print time --print '\\PC\cpu' | sed -n 2p)" $'1775175960\t13.9'
}

@test "formats that repeat no header are read from any line with --header" {
    sed 10q "$DATA/collectors/dstat.csv" >dstat.csv
    for log in dstat.csv "$DATA/collectors/collectl.tab"; do
        is "$(tail -n 1 "$log" | tscat --header "$log" --to jsonl | grep -o '"time":[0-9]*')" \
            "$(tscat --to jsonl "$log" | tail -n 1 | grep -o '"time":[0-9]*')"
    done
    smi=$DATA/collectors/nvidia-smi.csv
    diff <(sed 1d "$smi" | tscat --wide --header "$smi" --to csv) <(tscat --to csv "$smi")
    is "$(tscat --header <(sed 2q "$DATA/collectors/vmstat.txt") --to csv < <(tail -n 1 "$DATA/collectors/vmstat.txt") | wc -l)" 2
}

@test "--node-from takes the node from a file's name, its folder or a pattern" {
    mkdir n07 n08
    for node in n07 n08; do
        lines time,a 1,1 2,2 | tee $node/cpu $node.csv >cpu-$node.csv
        lines time,b 1,3 2,4 >$node-mem.csv
    done
    is "$(tscat --node-from file n07.csv n08.csv | columns node | xargs)" 'n07 n07 n08 n08'
    is "$(tscat --node-from folder n0?/cpu | columns node | xargs)" 'n07 n07 n08 n08'
    is "$(tsjoin --node-from 'n[0-9]+' cpu-n0?.csv n0?-mem.csv | columns node,a::cpu,b::mem | sort)" n07,1,3 n07,2,4 n08,1,3 n08,2,4
    is "$(tswin -w 2 --node-from 'cpu-n(..)' cpu-n0?.csv | columns node)" 07 08
    refuses 1 "n07.csv: --node-from 'x+' finds no node in this path" tscat --node-from x+ n07.csv
    refuses 2 'a regular expression' tscat --node-from '(' n07.csv
    refuses 2 'give --set node=NAME' tscat --node-from file <n07.csv
}

@test "files that name no node and cover the same time are reported" {
    lines time,a 1,1 2,2 3,3 | tee a.csv b.csv >c.csv
    lines time,a 3,3 4,4 >later.csv
    tscat --wide a.csv b.csv c.csv 2>err >/dev/null
    is "$(grep -c 'a.csv and b.csv cover the same time and name no node.*--node-from' err) $(wc -l <err)" '1 1'
    is_empty "$(tscat --wide a.csv later.csv 2>&1 >/dev/null)"
    is_empty "$(tscat --wide --node-from file a.csv b.csv 2>&1 >/dev/null)"
}

@test "what no tool reads is named, with the way to convert it" {
    refuses 1 'pass it through zstd -dc --long=31' tscat "$CASES/long31.zst"
    while IFS='~' read -r start advice; do
        refuses 1 "$advice" tscat < <(printf '%b\n' "$start" 1)
    done <<'END'
\x89HDF\r\n\x1a~this is HDF5; if pandas wrote it, convert it with python3
PAR1\x15\x04~pandas.read_parquet
\xef\xbe\xed\xfe~atop -r FILE -P ALL
top - 11:24:50 up 2 min,  2 users,  load average: 0.23, 0.22, 0.09~the output of top -b
disk- ------------reads------------ ------------writes-----------~record with iostat -xt 1
{"sysstat": {~sadf -d FILE -- -A
{"fields":{"idle":1},"name":"cpu","tags":{},"timestamp":1}~Telegraf's JSON
[1772323200] LOG VERSION: 2.0~read it with tsstates
Mar  1 02:10:00 n07 kernel: Out of memory~read it with tsevents
[   12.345678] EDAC MC0: 1 CE~read it with tsevents
88|melt|FAILED|2026-03-01T01:00:00|2026-03-01T02:10:05|n07~without --noheader
  k.a.load  m.u.free~run it with -o csv
END
}

@test "an error is printed once by a pipeline, and again by a stage that prints elsewhere" {
    lines time,a 1,1 2,x >bad.csv
    run -1 bash -o pipefail -c 'tswin bad.csv | tsfeat | chisel | rftrain -o model'
    [[ ${#lines[@]} = 1 && $output == 'tswin: bad.csv:3: '* ]]
    refuses 1 'tsfeat: an earlier stage failed: tswin: bad.csv:3' bash -c 'tswin bad.csv 2>/dev/null | tsfeat'
    refuses 1 'an earlier stage failed' bash -c 'tswin bad.csv >failed; cat failed | tsfeat'
}

@test "a remark on many files is summed up" {
    for i in $(seq 10); do printf 'time,a,b\n%s,1,2\n3' "$i" >"$i.csv"; done
    tscat ./*.csv 2>err >/dev/null
    is "$(sed 1,3d err)" 'tscat: in 7 more files: skipped: the last line is cut short'
}

@test "a script's message names its user's file" {
    lines time,state 1,a 2,b 3,c 4,d >words.csv
    refuses 1 'words.csv' "$ROOT/pipelines/forensics" words.csv
    run ! grep -q vitals-scratch refused.err
    lines label,job,a x,1,1 x,2,2 x,3,3 x,4,4 x,5,4 >one-class.csv
    run -1 "$ROOT/pipelines/crossval" one-class.csv
    [[ $output != *vitals-scratch* ]]
}

@test "a soft recovery ends a hard state" {
    is "$(tsstates --hard --every 0 "$CASES/soft-recovery.log" | tscat --since 1772325000 --print ssh | uniq)" OK
}

@test "Icinga's overlapping downtimes end with the last, and Nagios's with the first" {
    is "$(tsstates --every 0 "$CASES/icinga-overlap.log" | tscat --since 1772323500 --print downtime | xargs)" '1 1 0'
    sed 's/STARTED; .*/STARTED; Host has entered a period of scheduled downtime/' "$CASES/icinga-overlap.log" >nagios.log
    sed '3i [1772323350] Icinga 2.13 starting... (PID=7)' "$CASES/icinga-overlap.log" >restart.log
    for log in nagios.log restart.log; do
        is "$(tsstates --every 0 $log | tscat --since 1772323500 --print downtime | uniq)" 0
    done
}

@test "labels of a node that is spelt otherwise are reported" {
    lines time,node,a 1,n07,1 1,n08,1 >samples.csv
    tslabel <(lines node,label N07,down) samples.csv 2>err >/dev/null
    grep -q 'the labels cover none' err
    tslabel <(lines node,label N07,down n08,up) samples.csv 2>err >/dev/null
    grep -q 'matched nothing, the first being row 1 (node N07' err
}

@test "a label or a heading that two things share names each of them" {
    is "$(columns 'node,node_memory_numa_MemFree{node=0},node_memory_numa_MemFree{node=1}' <"$CASES/prom-numa.json")" n07,1,2 n08,3,4
    is "$(columns nfs_retrans/s,retrans/s <"$CASES/sadf-retrans.csv")" 7,0
}

@test "sacct's job may have a bar in its name, and may end in the repeated hour" {
    tsevents --to csv "$CASES/sacct-bar" | grep -F 'Job 100 (a|b) ended after 60 min'
    TZ=Europe/Berlin tsevents --to csv "$CASES/sacct-dst" | grep -F 'Job 100 (x) ended after 20 min'
}

@test "vmstat's lines with no header are refused, and read with --header" {
    refuses 1 'its lines have no header' tscat "$CASES/vmstat-midfile.txt"
    vmstat -t | sed -n 1,2p >header
    is "$(tscat --header header "$CASES/vmstat-midfile.txt" | columns bo | sed -n 1,2p)" 4 0
}
