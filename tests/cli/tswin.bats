#!/usr/bin/env bats
load helpers

ramp() { echo time,a; for t; do echo "$t,$t"; done; }
cells() { tswin --to csv "$@" | sed 1d | cut -d, -f6-; }

@test "windows include their start, exclude their end, and are never short" {
    is "$(ramp {0..10} | tswin -w 4 -s 2 --to csv | cut -d, -f4-)" 'start,end,a[0],a[1],a[2],a[3]' \
        0,4,0,1,2,3 2,6,2,3,4,5 4,8,4,5,6,7 6,10,6,7,8,9
    is "$(ramp {0..9} | cells -w 2 -s 7)" 0,1 7,8
    is "$(lines a 5 6 7 | tswin -w 2 -s 1 | columns start,end)" 0,2 1,3
}

@test "times snap to the period, and a window may be given in time" {
    is "$(ramp 100.004 100.497 101.01 101.5 101.993 102.502 | tswin -w 1.5s -s 1500ms | columns start,end)" 100,101.5 101.5,103
    is "$(ramp 3 13 23 33 | tswin -w 2 -s 2 | columns start,end)" 3,23 23,43
    is "$(ramp 0.49 1.51 2.49 3.51 4.49 5.51 6.49 7.51 | cells -w 8)" 0.49,1.51,2.49,3.51,4.49,5.51,6.49,7.51
}

@test "jitter of a fifth of the period changes nothing, even for short windows" {
    jittered() { awk -v seed="$1" 'BEGIN { srand(seed); print "time,a"; for (i = 0; i < 40; i++) printf "%.4f,%d\n", 1000 + i + (seed > 0) * (rand() - 0.5) * 0.4, i }'; }
    for seed in {1..20}; do
        jittered "$seed" | tswin -w 4 -s 2 | cmp - <(jittered 0 | tswin -w 4 -s 2)
    done
}

@test "a sample over half a period late keeps its place" {
    is "$(ramp {0..11} 12.7 13 14 | cells -w 15)" 0,1,2,3,4,5,6,7,8,9,10,11,12.7,13,14
}

@test "short gaps and empty cells are filled linearly; a long hole stays missing" {
    is "$(ramp 0 1 2 3 9 10 | cells -w 11 --period 1)" 0,1,2,3,4,5,6,7,8,9,10
    is "$(lines time,a 0, 1,1 2, 3, 4,7 5, | cells -w 6)" 1,1,3,5,7,7
    is "$(lines time,a 0,1 1, 2, 3,7 | cells -w 4 --max-gap 1)" 1,NaN,NaN,7
}

@test "a long gap or step back starts a segment, which --trim shortens at both ends" {
    is "$(ramp {0..3} {10..13} {1..4} | tswin -w 3 -s 1 | columns segment,start)" 0,0 0,1 10,10 10,11 1,1 1,2
    is "$(ramp {0..5} {20..25} | cells -w 2 -s 2 --trim 1)" 1,2 3,4 21,22 23,24
}

@test "one node of three is silent for 120 s: no window spans it, it is reported, the others go on" {
    awk 'BEGIN { print "time,node,a"; for (t = 0; t < 300; t++) for (n = 1; n <= 3; n++) if (n != 2 || t < 90 || t >= 210) print t ",n" n "," t }' >x.csv
    tswin -w 60 -s 30 x.csv 2>err >windows
    is "$(tscat --where node=n2 windows | columns start | xargs)" '0 30 210 240'
    is "$(tscat --where node=n3 windows | columns start | xargs)" '0 30 60 90 120 150 180 210 240'
    grep -q 'node n2 has been silent since 89' err
    grep -q 'node n2: a gap of 120 s' err
}

@test "a counter's reset is a missing sample, and 64-bit differences are exact" {
    is "$(lines pgfault 100 110 120 5 15 | cells -w 4)" 10,10,10,10
    is "$(lines c 18014398509481985 18014398509481988 | cells -w 1 --counters c)" 3
    is "$(lines c 9007199254740990 9007199254740993 18446744073709551611 18446744073709551615 | cells -w 1 -s 2 --counters c)" 3 4
    is "$(lines time,c 0,0 1,10 2,20 5,80 6,90 | cells -w 6 --counters c)" 10,10,20,20,20,10
}

@test "counters are known by name, and --counters adds to them, guesses or turns them off" {
    counters() { lines nr_dirty,nr_dirtied,x 1,10,100 2,20,200 3,30,300; }
    is "$(counters | cells -w 2)" 2,3,10,10,200,300
    is "$(counters | cells -w 2 --counters 'x*')" 2,3,10,10,100,100
    is "$(counters | cells -w 2 --counters auto)" 2,3,10,10,100,100
    is "$(counters | cells -w 2 --counters none)" 1,2,10,20,100,200
    is "$(lines 'node_forks_total,io_total{at=/},pgpgin/s' 1,10,100 3,30,300 | cells -w 1)" 2,20,300
}

@test "a repeated row and two swapped rows change nothing, and are counted" {
    ramp {0..19} | tswin -w 4 -s 2 >clean
    ramp 1 0 {2..7} 7 8 9 11 10 {12..19} | tswin -w 4 -s 2 2>err | cmp - clean
    is "$(cat err)" 'tswin: skipped 1 duplicate or late row' 'tswin: put 2 out-of-order rows in place'
}

@test "a series is one node in one job, and a window has the keys on which its samples agree" {
    is "$(lines time,node,job,a 0,a,1,1 0,b,1,5 1,a,1,2 1,b,2,6 2,b,2,7 | tswin -w 2 | columns 'node,job,a[0],a[1]')" a,1,1,2 b,2,6,7
    is "$(lines label,run,a x,r,1 x,r,2 y,r,3 y,r,4 | tswin -w 2 -s 1 | columns label,run)" x,r ,r y,r
}

@test "a job that its node left for another goes on where it stopped" {
    job() { for t in $(seq "$2" "$3"); do echo "$t,n1,$1,$((t * t))"; done; }
    windows() { { echo time,node,job,a && cat; } | tswin -w 20 -s 5 | tscat --where job=1 --to csv; }
    { job 1 0 29 && job 2 0 99 && job 1 30 59; } | windows | cmp - <(job 1 0 59 | windows)
}

@test "when every node starts a new job, memory does not double" {
    needs_true_memory
    fleet() {
        awk -v span="$1" 'BEGIN { printf "time,node,job"; for (m = 0; m < 100; m++) { printf ",m%d", m; cells = cells "," m }
            for (t = 0; t < 160; t++) for (n = 0; n < 400; n++) printf "\n%d,n%d,%d%s", t, n, t / span, cells; print "" }'
    }
    fleet 160 >steady.csv
    fleet 80 >turnover.csv
    holds "$(peak_kib tswin turnover.csv) < 1.4 * $(peak_kib tswin steady.csv)"
}

@test "a column that a later header adds is missing before it" {
    is "$(lines time,a 0,1 1,2 2,3 time,b,a 3,9,4 | tswin -w 2 -s 2 --to jsonl | grep -o '"a".*')" '"a":[1,2]}' '"a":[3,4],"b":[null,9]}'
}

@test "--keep and --drop match a bare name too" {
    lines time,a::m,b::m,c::v 0,1,2,3 >x.csv
    is "$(cells -w 1 --drop a x.csv)" 2,3
    is "$(cells -w 1 --keep '*::m' x.csv)" 1,2
    refuses 1 "no column matches --keep 'z'" tswin --keep z x.csv
}

@test "-m refuses another period, another window and a missing metric" {
    cd "$BATS_TEST_TMPDIR"
    model=$FIXTURES/mem.model
    refuses 1 'the period is 0.2 s, but the model has 0.1 s' tswin -m "$model" < <(awk 'NR % 2' "$FIXTURES/meminfo")
    refuses 1 'the window length is 30 samples, but the model has 60' tswin -m "$model" -w 30 "$FIXTURES/meminfo"
    refuses 1 'which the model needs' tswin -m "$model" "$FIXTURES/vmstat"
    refuses 1 'a period of about 2 s here, not 1 s' tswin -w 4 < <(ramp {0..20} {100..140..2})
}

@test "a model of bare names reads joined samples, and the reverse" {
    cd "$FIXTURES"
    tsjoin meminfo vmstat | tswin -m mem.model | cmp - <(tswin -m mem.model meminfo)
    tsjoin runs/1/meminfo | tswin | tslabel labels.csv | tsfeat -f minimal | rftrain --trees 3 -o "$BATS_TEST_TMPDIR/m"
    is "$(tswin meminfo | tsfeat -f minimal | rfpredict -m "$BATS_TEST_TMPDIR/m" | columns predicted | wc -l)" 160
    cd "$BATS_TEST_TMPDIR"
    refuses 1 ambiguous tswin -m "$FIXTURES/mem.model" < <(tsjoin a="$FIXTURES/meminfo" b="$FIXTURES/meminfo")
}
