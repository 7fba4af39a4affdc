#!/usr/bin/env bats
# atop, nmon, collectd, PCP and InfluxDB's CSV. `make test-collectors` runs the real programs.
load helpers

SAMPLES=$DATA/collectors

@test "atop's counts become rates, its ticks cores, and its pages bytes" {
    tscat -o rows "$SAMPLES/atop.txt" 2>err
    grep -q 'atop.txt:1: skipped: the first sample, which holds totals since boot' err
    is "$(columns time,node,CPU_user,MEM_free,PAG_swap_out/s,PAG_oom_kills/s,sda:DSK_busy_ms/s,eth0:NET_tx_bytes/s,NET_tcp_retransmits/s <rows | head -n 1)" \
        1772402410,n07,1,1638400,8192,NaN,500,3000,3
    is "$(tssignal rows | columns cpu.user,mem.available,disk.busy,io.write | head -n 1)" 0.5,0.505,0.5,12288
    run ! grep -q PSI < <(tscat --to csv rows)
}

@test "atop's processes lead by their names, whatever those hold, and threads count once" {
    is "$(tscat "$SAMPLES/atop.txt" | columns cpu_command::top,cpu_value::top,io_command::top,io_value::top,memory_value::top)" \
        'my (odd) job,1,rsync,16384,0' ,0,,0,102400
}

@test "atop is read from any line on, and without its separators" {
    is "$(tail -n 3 "$SAMPLES/atop.txt" | columns time,CPU_user)" 1772402420,2
    is "$(grep -v SEP "$SAMPLES/atop.txt" | columns time)" 1772402410 1772402420
}

@test "nmon's sections become columns, with -1 missing and VM's counts as rates" {
    is "$(columns 'time,node,CPU_ALL:User%,MEM:bigfree,MEM:hightotal,VM:nr_dirty,VM:pgfault/s,br-lan:read-KB/s,eth0:write-KB/s,sdfa:DISKBUSY,/:JFSFILE' < <(tscat "$SAMPLES/nmon.txt") | head -n 1)" \
        1772409590,n07,10,NaN,NaN,7,NaN,0,2,2,19.3
    is "$(tscat --since 1772409600 "$SAMPLES/nmon.txt" | columns VM:pgfault/s,cpu_command::top,cpu_pid::top)" 50,lmp,4242
    is "$(tssignal "$SAMPLES/nmon.txt" | columns cpu.busy,mem.available,disk.busy | tail -n 1)" 0.75,0.5,0.5
}

@test "nmon's tail needs --header, and a sorted file is refused" {
    refuses 1 'its lines have no header' tscat < <(tail -n 12 "$SAMPLES/nmon.txt")
    is "$(tail -n 12 "$SAMPLES/nmon.txt" | tscat --header "$SAMPLES/nmon.txt" | columns node,time,VM:pgfault/s)" n07,1772409600,50
    refuses 1 'give the file as nmon wrote it, not sorted' tscat < <(sort "$SAMPLES/nmon.txt")
}

@test "collectd's lines become a row an interval, and its counters are known" {
    is "$(columns 'time,node,cpu-0/cpu-user,load/load.shortterm,df-my data/df_complex-used' <"$SAMPLES/collectd.txt")" \
        1772402400.001,n07,1000,0.5,300 1772402410.001,n07,1750,0.7,NaN
    is "$(tssignal "$SAMPLES/collectd.txt" | columns cpu.user,net.send | tail -n 1)" 0.75,200
}

@test "collectd's folder is read as one table, over its days and hosts" {
    for host in n07 n08; do
        mkdir -p "c[s]v/$host/"{memory,interface-eth0}
        lines epoch,value 1772409590.001,5.000000 >"c[s]v/$host/memory/memory-free-2026-03-01"
        lines epoch,value 1772409600.001,4.000000 | gzip >"c[s]v/$host/memory/memory-free-2026-03-02.gz"
        lines epoch,rx,tx 1772409590.2,nan,nan 1772409600.2,1.500000,2.000000 >"c[s]v/$host/interface-eth0/if_octets-2026-03-01"
    done
    is "$(tscat 'c[s]v' | columns node,time,memory/memory-free | sort)" n07,1772409590.001,5 n07,1772409600.001,4 n08,1772409590.001,5 n08,1772409600.001,4
    is "$(tssignal 'c[s]v/n08' | columns node,net.receive | tail -n 1)" n08,1.5
    is "$(tscat --to csv 'c[s]v/n07/memory/memory-free-2026-03-01')" time,node,memory/memory-free 1772409590.001,n07,5
    lines 1772409610,lots >>'c[s]v/n07/memory/memory-free-2026-03-01'
    refuses 1 "memory-free-2026-03-01:3: 'lots' is not a number" tscat 'c[s]v'
}

@test "pmrep's CSV has signals" {
    lines 'Time,"hinv.ncpu","kernel.all.cpu.user","kernel.all.cpu.idle","kernel.all.load-1 minute","disk.dev.avactive-sda"' \
        '2026-03-01 22:00:00,2,,,1.000,' '2026-03-01 22:00:10,2,1500.000,500.000,3.000,250.000' >pmrep.csv
    is "$(tssignal pmrep.csv | columns cpu.user,cpu.load,disk.busy | tail -n 1)" 0.75,1.5,0.25
}

@test "InfluxDB's tables become the columns of its line protocol" {
    is "$(tscat --to csv "$SAMPLES/influx_csv.txt")" 'time,node,cpu_usage_idle{cpu=cpu-total},mem_free' \
        1772402400,n07,90,500 1772402400,n08,70,NaN 1772402410,n07,80,400
    is "$(grep -v '^#' "$SAMPLES/influx_csv.txt" | columns mem_free)" 500 NaN 400
    refuses 1 "InfluxDB's answer ends in an error" tscat < <(cat "$SAMPLES/influx_csv.txt" && lines '#datatype,string,string' ,error,reference ,timeout,)
}

@test "InfluxDB's lone measurement names its fields too" {
    is "$(tswin -w 3 "$DATA/cases/influx.csv" | columns 'node,cpu_usage_user[1]' | head -n 1)" n1,10.39
    tscat "$DATA/cases/influx.csv" | columns cpu_usage_idle
}

@test "Prometheus's TYPE tells counters from gauges, through other tools too" {
    for t in 1 2 3; do
        lines '# TYPE done counter' "done{q=\"a\"} $((t * 10)) 177240240${t}000" '# TYPE slots_total gauge' "slots_total{q=\"a\"} $t" \
            '# TYPE wait histogram' "wait_count $((t * 5))" '# TYPE other untyped' "other $((t * 2))"
    done >scrapes
    is "$(tswin -w 2 scrapes | tscat --to jsonl | grep -o '\[[^]]*\]' | xargs)" '[10,10] [2,3] [5,5] [4,6]'
    is "$(tsjoin scrapes | tscat | tswin -w 2 | tscat --to jsonl | grep -o '\[[^]]*\]' | xargs)" '[10,10] [2,3] [5,5] [4,6]'
    run ! grep -q wait_count < <(tswin -w 2 scrapes | tscat --info --to csv | grep ^recipe)
}

@test "each gives a row while its pipe is open" {
    for format in atop nmon collectd pidstat iostat; do
        mkfifo $format
        tscat --to jsonl $format >$format.out 2>/dev/null 3>&- &
        { cat "$SAMPLES/$format.txt"; eventually has_lines 2 $format.out; } >$format
        wait $!
    done
}

@test "each reads the same from gzip, from Windows, and with a last line that is cut short" {
    for format in atop nmon collectd pidstat iostat influx_csv; do
        tscat --to csv "$SAMPLES/$format.txt" >expected
        sed 's/$/\r/' "$SAMPLES/$format.txt" | gzip >saved
        tscat --to csv saved | cmp - expected
        { cat "$SAMPLES/$format.txt" && grep '[0-9]' "$SAMPLES/$format.txt" | tail -n 1 | head -c 12; } >./cut
        tscat --to csv cut 2>err | cmp - expected
        grep -q 'the last line is cut short' err
    done
}
