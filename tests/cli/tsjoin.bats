#!/usr/bin/env bats
load helpers

ramp() { echo time,v; for t; do echo "$t,$t"; done; }
joined() { tsjoin a b | columns v::a,v::b | xargs; }

@test "columns are METRIC::SOURCE, and rows meet despite jitter" {
    lines '#Time,Time_usec,ProducerName,component_id,job_id,x' 1.001,1000,n1,1,7,10 2.001,1000,n1,1,7,20 >meminfo.1700.csv
    lines '#Time,Time_usec,ProducerName,component_id,job_id,x' 0.8,0,n1,2,7,11 1.8,0,n1,2,7,21 >other
    is "$(tsjoin meminfo.1700.csv vm=other --to csv)" time,node,job,x::meminfo,x::vm 1.001,n1,7,10,11 2.001,n1,7,20,21
}

@test "a row that a source lacks is kept, and counted" {
    ramp 0 1 2 3 4 >a
    ramp 1 2 4 5 >b
    is "$(joined 2>err)" '0,NaN 1,1 2,2 3,NaN 4,4 NaN,5'
    grep -q 'rows have nothing from b' err
}

@test "repeated and swapped rows of one source still meet their match" {
    ramp {0..9} >a
    ramp 0 1 2 3 4 4 6 5 7 8 9 >b
    is "$(joined 2>err)" '0,0 1,1 2,2 3,3 4,4 5,5 6,6 7,7 8,8 9,9'
    grep -q 'skipped 1 duplicate' err
}

@test "runs of unequal length, with time stepping back between them, stay in step" {
    ramp {100..105} {0..3} >a
    ramp {100..103} {0..3} >b
    is "$(joined)" '100,100 101,101 102,102 103,103 104,NaN 105,NaN 0,0 1,1 2,2 3,3'
}

@test "a stretch that only one source repeats does not part the sources for good" {
    ramp {0..199} >a
    ramp {0..49} {20..199} >b
    is "$(tsjoin a b | columns v::a,v::b | awk -F, '$1 == $2' | wc -l)" 200
}

@test "nodes may come in any order, and a node may be in one source only" {
    awk 'BEGIN { print "time,node,v"; for (t = 0; t < 500; t++) for (n = 1; n <= 3; n++) print t ",n" n "," t * 10 + n }' >a
    awk 'BEGIN { print "time,node,v"; for (t = 0; t < 500; t++) for (n = 2; n >= 1; n--) print t ",n" n "," t * 10 + n }' >b
    tsjoin a b | columns node,v::a,v::b >out
    is "$(awk -F, '$2 == $3' out | wc -l) $(grep -c '^n3,.*,NaN$' out) $(wc -l <out)" '1000 500 1500'
    for file in a b; do (sed 1q $file && sed 1d $file | sort -s -t, -k2,2) >grouped && mv grouped $file; done
    is "$(tsjoin a b | columns v::a,v::b | awk -F, '$1 == $2' | wc -l)" 1000
}

@test "a source's rollover files are read in turn" {
    ramp 0 1 >a.100
    ramp 2 3 >a.102
    ramp 0 1 2 3 >b
    is "$(tsjoin a.* b | columns v::a,v::b | xargs)" '0,0 1,1 2,2 3,3'
}

@test "pipes give the same bytes as files" {
    cd "$FIXTURES"
    tsjoin meminfo=<(dd if=meminfo bs=997 status=none) vmstat=<(sleep 0.1; zstd -c vmstat) | cmp - <(tsjoin meminfo vmstat)
}

@test "a live source that dies does not hold up the others" {
    mkfifo a b
    tsjoin a b --to csv >out 3>&- &
    exec 5>a 6>b
    ramp {0..99} >&5
    ramp {0..4} >&6
    eventually grep -q '^30,30,NaN$' out
    exec 5>&- 6>&-
    wait $!
    is "$(wc -l <out)" 101
}

@test "a missing file or no file is an error" {
    ramp 0 >a
    refuses 1 'b: cannot open' tsjoin a b
    refuses 2 'name the files' tsjoin
}
