#!/usr/bin/env bats
# Which files are one source, which node a row is of, and what an all-clear owns up to.
load helpers
load checks

CASES=$DATA/cases
STEAL='cpu.steal=f ? 0.3 : 0'

header() { tscat --to csv | sed -n 1p; }

# part FIRST LAST: those lines of log.csv, under its header.
part() { sed -n "1p; $1,$2p" log.csv; }

@test "the files of each hour are one source to every tool, in any order" {
    log 5 3000 "$STEAL" 'load=t % 7' >log.csv
    part 2 200 >h9.csv && part 201 400 | gzip >h10.csv.gz && part 390 601 >h11.csv
    for tool in tscheck tsdetect tssignal tswin; do
        cmp <($tool log.csv) <($tool h11.csv h10.csv.gz h9.csv)
    done
    cmp <(tsjoin h=log.csv) <(tsjoin h1*.csv* h9.csv)
}

@test "files of the same metrics at the same times are joined, and tswin takes them in turn" {
    log 5 300 latency=1 >alpha.csv && log 5 300 latency=2 | sed 2,3d >beta.csv
    is "$(tsjoin alpha.csv beta.csv | header)" time,node,latency::alpha,latency::beta
    cp alpha.csv disk0.csv && cp beta.csv disk1.csv
    is "$(tsjoin disk?.csv | header)" time,node,latency::disk0,latency::disk1
    is "$(tswin -w 50 -s 50 alpha.csv beta.csv | columns 'latency[0]')" 1 2
}

@test "files of other metrics are joined, though their names start alike, and a folder stands for its files" {
    mkdir logs
    log 5 300 a=1 >logs/sar.cpu.out && log 5 300 b=2 >logs/sar.memory.out && echo 'Our logs' >logs/README
    is "$(tsjoin logs | header)" time,node,a::sar_cpu_out,b::sar_memory_out
    is "$(tswin -w 60 logs/sar.* | columns 'a::sar_cpu_out[0],b::sar_memory_out[0]')" 1,2
}

@test "a report and the binary file that it was made from count once" {
    sar -A -o sa01 1 3 >/dev/null
    S_TIME_FORMAT=ISO sar -A -f sa01 >sar01
    is "$(tssignal sa01 sar01 | columns time | wc -l)" 3
}

@test "more nodes than open files, each with two sources, and one that stops" {
    awk 'BEGIN { for (n = 0; n < 100; n++) for (s = 0; s < 2; s++) {
        file = (s ? "steal" : "load") "-n" n ".csv"; print "time,node," (s ? "cpu.steal" : "load") >file
        for (t = 0; t < (n == 99 ? 40 : 80); t++) print 1800000000 + 5 * t ",n" n "," (n == 7 && t > 20) * 0.3 >file
        close(file) } }'
    ulimit -n 40
    is "$(tscheck ./*.csv | vote -c 1 --changes | tscat --where 'predicted!=healthy' | columns node,predicted)" n7,cpu-steal n99,no-data
    is "$(findings node,predicted ./*.csv | sort)" $'n7\tcpu-steal' $'n99\tno-data'
    is "$(tsjoin ./*.csv | header)" time,node,load::load-n,cpu.steal::steal-n
}

@test "a file of the whole fleet is joined with one for each node" {
    for n in 1 2 3; do log 1 300 "own=$n" | sed "s/n1/n$n/" >own$n.csv; done
    { echo time,node,shared && sed -s 1d own?.csv | sort -n; } >fleet.csv
    is "$(tsjoin own?.csv fleet.csv | columns own::own,shared::fleet | sort | uniq -c | xargs)" '300 1,1 300 2,2 300 3,3'
}

@test "a node is one with its domain or without, and two with two domains" {
    log 5 900 "$STEAL" >a.csv && log 5 900 load=1 | sed s/n1/n1.cluster/ >b.csv
    is "$(tsjoin b.csv a.csv | columns node,load::b | uniq)" n1,1
    is "$(sed '100,$s/n1/n1.cluster/' a.csv | tscheck | columns node | uniq)" n1
    is "$(sed '2~2s/n1/n1.a/; 3~2s/n1/n1.b/' a.csv | tscheck | columns node | sort -u)" n1.a n1.b
}

@test "a clock that is ahead hides no fault, makes no other node no-data, and is told" {
    awk 'BEGIN { print "time,node,cpu.steal"; for (t = 0; t < 600; t++) for (n = 1; n <= 8; n++)
        print 1800000000 + t + 120 * (n == 3) ",n" n "," 0.4 * (n == 3 && t > 200) }' >arrived.csv
    { sed 1q arrived.csv && sed 1d arrived.csv | sort -s -n -t, -k1,1; } >sorted.csv
    for case in 'tscheck arrived.csv' 'tscheck sorted.csv' 'tspeers arrived.csv'; do
        is "$($case 2>err | vote -c 1 --changes | tscat --where 'predicted!=healthy' | columns node)" n3
        grep "node n3: its clock is .* ahead of the others'" err
    done
    is_empty "$(awk -F, '$2 != "n3"' arrived.csv | tspeers 2>&1 >/dev/null)"
}

@test "a lone last row is stray, unless the node has booted" {
    { log 5 300 uptime_seconds=9000+t cpu.steal=0 && echo 1800009000,n1,18000,0; } >log.csv
    no_alarm log.csv
    grep -x 'Left out 1 row with a wrong time, or none.' summary
    sed -i '$s/18000,0$/20,0/' log.csv
    is "$(findings predicted log.csv)" reboot
}

@test "an all-clear owns up to lines that could not be read" {
    log 5 300 cpu.steal=0 | sed '9s/$/,7,7/' >log.csv
    forensics --skip-bad log.csv | grep -A 1 '^Nothing unusual' | grep -x 'Left out 1 line that could not be read.'
    log 5 300 cpu.steal=0 | forensics - >summary
    run -1 grep 'Left out' summary
}

@test "a header in another case or with another separator gives the same verdicts" {
    log 5 900 MemTotal=16e6 'MemAvailable=15e6 - 45000 * r' 'AnonPages=1e6 + 45000 * r' >leak.csv
    tscat --to csv "$DATA/faults/second/tsproc.zst" >tsproc.csv
    for file in leak.csv tsproc.csv "$CASES/smi-lost.csv" "$CASES/reboot.csv"; do
        tscheck "$file" | tscat --print predicted | uniq >expected
        grep -v 'healthy\|no-data' expected
        for change in '/^#\|^time/s/.*/\L&/' '/^#\|^time/s/.*/\U&/' '/RESTART/!s/[,;] \?/\t/g'; do
            sed "$change" "$file" | tscheck | tscat --print predicted | uniq | diff - expected
        done
    done
    is "$(lines time,cached,buffers,mem_free 1,1,1,1 | tssignal --memory 1G | columns mem.available)" NaN
}

@test "stacked disks and links count once" {
    is "$(tssignal "$CASES/iostat-lvm.txt" | columns io.read | uniq)" 1048576
    traffic() { lines "time,$1" "1,$2" | tssignal | columns net.receive; }
    is "$(traffic bond0:rxkB/s,eth0:rxkB/s,eth1:rxkB/s,bond0.7:rxkB/s 3,1,2,2)" 3072
    is "$(traffic bond0:rxkB/s 3)" 3072
    lines time,ib0:rx_bytes,eth0:rx_bytes,mlx5_0.1:port_rcv_data 1,0,0,0 2,300,5,100 >fabric.csv
    is "$(tssignal fabric.csv | columns net.receive | tail -n 1)" 405
    is "$(cut -d, -f1-3 fabric.csv | tssignal | columns net.receive | tail -n 1)" 305
}

@test "pages are of 64 KiB where the log shows that" {
    swapped() { lines "time,pswpin,$1" "1,0,$2" "2,1,$2" | tssignal | columns mem.swap_in | tail -n 1; }
    is "$(swapped MemFree,nr_free_pages 6400,100) $(swapped MemFree,nr_free_pages 400,100)" '65536 4096'
    is "$(swapped Hugepagesize 524288) $(swapped Hugepagesize 1048576)" '65536 4096'
    is "$(printf 'Linux 5.14.0 (n1) \t2026-03-01 \t_ppc64le_\t(2 CPU)\n\n10:00:00  pswpin/s\n10:00:01  1.00\n' | tssignal | columns mem.swap_in)" 65536
}

@test "processes that are listed less often still name the culprit" {
    log 1 900 cpu.cores=2 cpu.busy=1 'cpu.runnable=f ? 2 : 1' 'cpu.pressure=f ? 0.9 : 0' >node.csv
    log 5 900 'cpu_value::top=f ? 1.5 : 0' 'cpu_command::top="miner"' cpu_pid::top=20 >processes.csv
    is "$(tscheck node.csv processes.csv | said cpu-contention culprit)" 'miner, pid 20'
}

@test "a name that ends in _total is a counter, unless it falls or is a size" {
    log 5 300 'written_bytes_total=7e9 + 10 * t' mem_total=8e9 'jobs_total=20 + t % 3' retries_total=4 >log.csv
    is "$(tswin -w 40 log.csv | columns 'written_bytes_total[1],mem_total[1],jobs_total[1],retries_total[1]' | sed 1q)" 50,8000000000,21,0
    is "$(tswin -w 40 --counters none log.csv | columns 'retries_total[1]' | sed 1q)" 4
}

@test "a capacity that only grows is no counter, and a count of its lack is one" {
    log 60 180000 'mem_capacity_kb=4e6 + 10 * t + (t > 170000) * 2e6' 'out_of_capacity=4e6 + 10 * t + (t > 170000) * 2e6' >log.csv
    told() { tscat --keep "$1" log.csv | tsdetect | tscat --where predicted=anomalous --print evidence | sed -n 1p; }
    [[ $(told mem_capacity_kb) == 'mem_capacity_kb is up at 7,700,000 '* ]]
    [[ $(told out_of_capacity) == 'out_of_capacity is up at '*/s* ]]
}

@test "the compact form keeps the rises of a large counter" {
    log 5 300 'bytes=7e9 + t' >log.csv
    cmp <(tscat --to compact log.csv | tscat --to csv) <(tscat --to csv log.csv)
}

@test "a job's name may hold quotes" {
    is "$(tslabel "$CASES/sacct-quote" "$CASES/nodes.csv" | tscat --print job --print app | sed 2q)" $'7\trun "a' $'8\t"b'
}

@test "journalctl's short-full and RFC 5424 are read, and another language gets advice" {
    for form in short-full rfc5424; do
        is "$(tsevents "$CASES/$form.log" | columns node,event,culprit)" n1,fs-unreachable,fs1
    done
    is "$(tsevents "$CASES/short-full.log" | columns time)" 1789984800
    is "$(sed 's/- - - /- - [a b="\\]"] /' "$CASES/rfc5424.log" | tsevents | columns culprit)" fs1
    is_empty "$(sed 's/^<4>/<12>/' "$CASES/rfc5424.log" | tsevents | tscat --print event)"
    refuses 1 LC_ALL=C tsevents "$CASES/locale.log"
    refuses 1 LC_ALL=C forensics "$CASES/locale.log"
}

@test "a log with no event still has its node and its span" {
    printf '2026-03-01T%s:00:00+00:00 n1 kernel: usb 1-1: new device\n' 10 11 12 >kern.log
    forensics kern.log | grep '^Nothing unusual on n1, 2026-03-01 10:00:00 to 12:00:00'
}

@test "a second run on one state is refused" {
    log 5 300 a=1 >log.csv
    mkfifo pipe
    tsdetect --state state --to csv pipe >out 3>&- &
    exec 5>pipe
    cat log.csv >&5
    eventually has_lines 2 out
    refuses 1 'state: another run is using it' tsdetect --state state log.csv
    exec 5>&-
    wait $!
    tsdetect --state state log.csv >/dev/null
    is "$(echo state*)" state
}

@test "a vote tells each of many nodes once, though they come in bursts" {
    awk 'BEGIN { print "node,start,end,predicted"; for (b = 0; b < 2; b++) for (n = 0; n < 5000; n++)
        for (t = 2 * b; t < 2 * b + 2; t++) print "n" n "," 15 * t "," 15 * t + 60 ",healthy" }' >verdicts.csv
    is "$(vote --changes verdicts.csv | columns node | wc -l)" 5000
}

@test "every reader drops the columns of devices that have gone, and loses no value" {
    awk 'BEGIN { print "#Time,Time_usec,ProducerName,net_entry_idx,net_name,net_rx_bytes" >"list"
        print "# hostname;interval;timestamp;IFACE;rxkB/s" >"sadf"
        for (t = 1800000000; t < 1800000900; t++) {
            printf "%d,0,n1,0,eth0,1\n%d,0,n1,1,veth%d,7\n", t, t, t >"list"
            printf "n1;1;%d;eth0;1\nn1;1;%d;veth%d;7\n", t, t, t >"sadf"
            printf "net,host=n1,interface=eth0 a=1 %d000000000\nnet,host=n1,interface=veth%d a=7 %d000000000\n", t, t, t >"influx"
            printf "{\"time\":%d,\"eth0:a\":1,\"veth%d:a\":7}\n", t, t >"json" } }'
    for file in list sadf influx json; do
        tscat --to jsonl $file >rows
        holds "$(tail -n 1 rows | grep -o veth | wc -l) < 300"
        is "$(grep -c 'veth[^"]*":7' rows) $(grep -c 'eth0[^"]*":1' rows)" '900 900'
    done
}

@test "a mount that takes the number of one that has gone has none of its past" {
    awk 'BEGIN { for (t = 0; t < 3000; t++) { job = int(t / 10)
        printf "{\"time\":%d,\"/job%d:fs.used\":%s,\"/:fs.used\":0.1}\n", 1800000000 + 15 * t, job, job == 290 ? 1 : job % 80 / 100 } }' >log
    tscheck log | tscat --where 'predicted!=healthy' --print predicted --print culprit >alarms
    is "$(sort -u alarms)" $'disk-filling\t/job290'
}

@test "models of the release before find their columns under the new names" {
    verdicts() { tscat --print start --print predicted --print confidence; }
    for log in "$DATA"/v2/former_names/*.log; do
        model=${log%.log}.model
        tsjoin -m "$model" "$log" | tswin -m "$model" | tsfeat -m "$model" | rfpredict -m "$model" | verdicts | cmp - "${log%.log}.expected"
        tswin -w 5 -s 5 "$log" | tsfeat -f minimal | rfpredict -m "$model" | verdicts | cmp - "${log%.log}.expected"
    done
    sed '1!{p; s/sda/sdb/}' "$DATA/v2/former_names/disk.log" >disk.log
    refuses 1 "no column 'tps::disk'" tswin -m "$DATA/v2/former_names/disk.model" disk.log
}
