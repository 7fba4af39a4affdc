#!/usr/bin/env bats
load helpers

# job NODES SECONDS NAME=EXPRESSION...: a CSV at 1 Hz. In the awk expressions t counts seconds and n
# nodes from 0, and e() is noise from -1 to 1.
job() {
    local names=("${@:3}") values=("${@:3}")
    names=("${names[@]%%=*}") values=("${values[@]#*=}")
    awk -v OFS=, -v OFMT=%.12g "function e() { seed = seed * 16807 % 2147483647; return int(seed / 1073741.8) / 1000 - 1 }
        BEGIN { seed = 42; print \"time,node,$(IFS=, && echo "${names[*]}")\"
        for (t = 0; t < $2; t++) for (n = 0; n < $1; n++)
            print 1700000000 + t, \"n\" n, $(printf '(%s),' "${values[@]}" | sed 's/,$//') }"
}

named() {
    tspeers "$@" | columns node,predicted | awk -F, '$2 == "anomalous" { print $1 } END { exit !NR }' | sort -u
}

@test "a node that is slow from the start is named, with its reason" {
    job 8 200 job=7 'steps=(n == 3 ? 50 : 100) + 3 * e()' 'temp=60 + e()' >job.csv
    is "$(named job.csv)" n3
    tspeers --explain 2 job.csv | tscat --where node=n3 | columns predicted,reason1,feature1,value1,low1 | tail -n 1 >last
    IFS=, read -r verdict metric direction value low <last
    is "$verdict $metric $direction" 'anomalous steps fall'
    holds "$value < 54 && $low > 96"
    is "$(tspeers job.csv | tscat --print node | wc -l)" 320
}

@test "phases, a rank 0 with more memory, a brief outlier and a small difference are no faults" {
    is_empty "$(job 8 400 'cpu.busy=(t % 100 < 50 ? 0.9 : 0.1) + e() / 100' | named)"
    is_empty "$(job 8 400 'mem.anon=(n == 0 ? 0.6 : 0.2) + e() / 10000' 'app_rss=(n == 0 ? 9e9 : 2e9) + 1e5 * e()' | named)"
    is_empty "$(job 8 400 'latency=(n == 2 && t > 100 && t < 120 ? 9000 : 10) + e()' | named)"
    is_empty "$(job 8 400 'clock=n == 2 ? 2410 : 2400' 'wait=n == 5 ? 0.002 : 0.001' | named)"
}

@test "a leak is found on any rank, by its growth" {
    is "$(job 8 200 'mem.anon=(n == 0 ? 0.6 : 0.2) + (n == 4) * t / 1000' | named)" n4
    is "$(job 8 200 'app_rss=2e9 + (n == 0) * t * 1e7' | named)" n0
}

@test "counters are compared by their rates, whatever the uptime" {
    job 6 200 'done=n * n * 1e7 + t * (n == 1 ? 30 : 100)' >counter.csv
    is "$(named counter.csv)" n1
    tspeers counter.csv | tscat --where node=n1 --print evidence | tail -n 1 | grep -Fx 'done is down at 30/s (its peers: 100/s)'
}

@test "known metrics are compared as signals" {
    job 5 200 'MemTotal=64e6' 'MemFree=(30 + n) * 1e6' 'Cached=n * n * 1e6' 'AnonPages=1e7 + (n == 2) * t * 50000' >ldms.csv
    is "$(tspeers --explain 1 ldms.csv | tscat --where predicted=anomalous | columns node,reason1 | sort -u)" n2,mem.anon
}

@test "peers are the nodes of one job, or of one value of --by" {
    job 12 200 'job=n < 8 ? 1 : 2' 'rack=n % 2' 'load=(n < 8 ? 10 : n == 9 ? 10 : 90) + e()' >jobs.csv
    is "$(named jobs.csv)" n9
    job 12 200 'rack=n < 8 ? 1 : 2' 'room=n < 8 ? "a" : "b"' 'load=(n < 8 ? 10 : 90) + e()' >racks.csv
    is "$(named racks.csv | wc -l)" 4
    is_empty "$(named --by rack racks.csv)"
    is_empty "$(named --by room racks.csv)"
    refuses 1 "no column 'row'" tspeers --by row racks.csv
}

@test "with fewer than three it says that it cannot tell" {
    job 2 100 job=7 'load=n * 100' | tspeers 2>notes | tscat --print predicted --print evidence | sort -u >rows
    is "$(cat rows)" $'no-data\tCannot tell: there are only two nodes of job 7, and it takes three'
    grep 'it takes three' notes
}

@test "one node after another, or a file for each, gives the same verdicts" {
    job 5 200 'steps=(n == 3 ? 50 : 100) + 3 * e()' >job.csv
    tspeers --to csv job.csv | sort >expected
    for n in 0 1 2 3 4; do grep -E "^time|,n$n," job.csv >n$n.csv; done
    tscat n?.csv | tspeers --to csv | sort | cmp - expected
    tspeers --to csv n?.csv | sort | cmp - expected
}

@test "a node that stops is no-data, and neither it nor a wrong clock holds up the others" {
    job 6 300 'steps=(n == 3 ? 50 : 100) + 3 * e()' |
        awk -F, -v OFS=, '$2 == "n1" && $1 > 1700000100 { next } $2 == "n5" { $1 += 86400 } 1' >job.csv
    tspeers job.csv | vote -c 1 --changes | columns node,predicted | sort -s -t, -k1,1 >changes
    is "$(cat changes)" n0,healthy n1,healthy n1,no-data n2,healthy n3,healthy n3,anomalous n4,healthy n5,no-data
    mkfifo live
    tspeers --to csv <live >rows &
    exec 5>live
    cat job.csv >&5
    eventually grep -q '^n3,1700000280,' rows
    exec 5>&-
    wait $!
}

@test "cutting the input short changes no earlier row" {
    job 5 200 'steps=(n == 3 ? 50 : 100) + 3 * e()' >job.csv
    head -n 751 job.csv | tspeers --explain 1 --to csv >part
    grep -q anomalous part
    tspeers --explain 1 --to csv job.csv >whole
    head -n 151 whole | cmp - part
}

@test "on a terminal and through tsreport, the nodes are ranked" {
    job 14 300 'steps=(n == 3 || n == 7 && t > 150 ? 50 : 100) + 3 * e()' >job.csv
    script -qec 'tspeers job.csv' /dev/null | tr -d '\r' | tee shown
    is "$(awk 'NR <= 3 { print $1 }' shown)" node n3 n7
    grep -E '^n3 +4 min \(8[0-9]%\) +1\.[0-9]+ +steps is down at [0-9.]+ \(its peers: ' shown
    grep -Fx 'Never anomalous, with lower scores: 4 more' shown
    tspeers job.csv | tsreport | sed -n 3,14p | cmp - shown
}
