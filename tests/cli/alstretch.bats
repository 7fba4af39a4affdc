#!/usr/bin/env bats
load helpers

# Four nodes of four cores. Each has twelve runnable processes from 300 to 600, and n4 is hot from 600.
make_windows() {
    awk 'BEGIN { print "time,node,cpu.cores,cpu.busy,cpu.runnable,fan"
        for (t = 0; t < 900; t++) for (n = 1; n <= 4; n++) { hog = t >= 300 && t < 600
            print t ",n" n ",4," (hog ? 1 : .5) "," (hog ? 3 : .5) "," (n == 4 && t >= 600 ? 90 : 40) + t % 2 } }' |
        tswin -w 60 -s 30 -o windows
    alstretch -o stretches windows
    tsfeat -f minimal -o pool windows
}

@test "a series is cut at its steps, and not at noise or a burst" {
    awk 'BEGIN { print "time,node,load"
        for (t = 0; t < 600; t++) print t ",n1," (t >= 200 && t < 400 || t == 100 || t == 101 ? 90 : 10) + t * 7 % 3 }' |
        tswin -w 20 -s 10 -o windows
    is "$(alstretch windows | columns start,end)" 0,200 200,400 400,600
}

@test "a stretch stays within its job, and has the checks' verdict" {
    lines time,node,job,x {0..39},n1,7,1 {40..79},n1,8,1 | tswin -w 10 -s 5 -o jobs
    is "$(alstretch jobs | columns job,start,end)" 7,0,40 8,40,80
    make_windows
    is "$(tscat --where node=n1 stretches | columns start,end,predicted)" 0,300, 300,600,cpu-contention 600,900,
}

@test "the first questions are unlike each other, and have the edges of stretches" {
    make_windows
    alquery --stretches stretches -n 3 -o queries pool
    is "$(columns start,end <queries | head -n 1)" 300,600
    tscat --where node=n4 --where start=600 queries | columns end | grep -x 900
    lines start,end,label 0,600,healthy >answers.csv
    is "$(alquery --stretches stretches --asked answers.csv pool | columns start | uniq -c | xargs)" '4 600'
    refuses 2 'goes with none of' alquery --stretches stretches --start pool
}

@test "one answer settles the stretches of its verdict, until another or a model disagrees" {
    make_windows
    lines node,start,end,label n1,300,600,hog >answers.csv
    is "$(alstretch --infer answers.csv stretches | columns node,start,end,label)" n{2,3,4},300,600,hog
    lines node,start,end,predicted,p_hog n2,300,360,hog,0.6 n3,300,360,other,0.05 >predictions.csv
    is "$(alstretch --infer answers.csv --verdicts predictions.csv stretches | columns node)" n2 n4
    lines n3,300,600,other >>answers.csv
    is_empty "$(alstretch --infer answers.csv stretches | columns label)"
}

@test "answers do not settle a stretch that looks different" {
    make_windows
    lines node,start,end,label n{1,2,3},0,300,healthy >answers.csv
    is "$(alstretch --infer answers.csv stretches | columns node,start)" n{1,2,3},600 n4,0
}

@test "the check's name is the first guess, and the screen has its evidence and a healthy stretch" {
    make_windows
    alquery --stretches stretches -n 1 pool | allabel --keys <(printf y) -w windows answers.csv 2>screen
    is "$(columns start,end,label <answers.csv)" 300,600,cpu-contention
    grep -q '^  cpu-contention in .*12' screen
    grep -q '^Beside healthy node n.*by the checks' screen
}

@test "an oracle teaches the loop from no labels" {
    make_windows
    lines start,end,label 0,300,healthy 300,600,hog 600,900,healthy >truth.csv
    tslabel truth.csv pool -o test
    "$ROOT/pipelines/learn" -n 2 -f minimal --oracle truth.csv --test test --target 1 windows asked.csv model 2>log
    grep -q 'the target is reached' log
    is "$(wc -l <asked.csv)" 3
}

@test "windows with no times are asked about one by one" {
    lines node,x n{1,1,1,1},1 n{2,2,2,2},9 | tswin -w 4 -o windows
    "$ROOT/pipelines/learn" -f minimal --keys <(printf 12) --class hog --budget 2 windows asked.csv model 2>log
    is "$(columns label <asked.csv)" healthy hog
}
