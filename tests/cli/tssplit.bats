#!/usr/bin/env bats
load helpers

# 40 runs of 5 rows: 20 healthy, 10 leak and 10 hog, of four applications in turn.
runs() {
    awk 'BEGIN { print "run,app,start,end,label,x"
        for (r = 0; r < 40; r++) for (w = 0; w < 5; w++)
            printf "r%d,a%d,%d,%d,%s,%d\n", r, r % 4, r * 100 + w, r * 100 + w + 4,
                r < 20 ? "healthy" : r < 30 ? "leak" : "hog", r * 5 + w }' >runs.csv
}

counted() { sort | uniq -c | awk '{ print $2, $1 }'; }

@test "a split keeps runs whole, and each class in proportion" {
    runs
    for seed in 0 1 2; do
        tssplit --test 0.3 --seed $seed runs.csv >marked
        is "$(columns run,key:part <marked | sort -u | wc -l)" 40
        is "$(tscat --where part=test marked | columns label | counted)" 'healthy 30' 'hog 15' 'leak 15'
        columns key:part <marked | cksum >>sums
    done
    is "$(sort -u sums | wc -l)" 3
}

@test "the two sides are the input, whatever its order" {
    runs
    is "$( (tssplit --take train runs.csv && tssplit --take test runs.csv) | columns x | sort -n)" "$(seq 0 199)"
    (head -n 1 runs.csv && sed 1d runs.csv | tac) >reversed.csv
    is "$(tssplit --take test reversed.csv | columns x | tac)" "$(tssplit --take test runs.csv | columns x)"
}

@test "folds are even, and one can be taken" {
    runs
    is "$(tssplit -k 5 --list --to csv runs.csv | sed 1d)" {1..5},40,40,20
    is "$(tssplit -k 5 --fold 2 --take test runs.csv | columns x)" \
        "$(tssplit -k 5 runs.csv | tscat --where fold=2 | columns x)"
    refuses 1 'only 40 runs for 41 parts' tssplit -k 41 runs.csv
    refuses 1 "there is no fold '6'" tssplit -k 5 --fold 6 runs.csv
    refuses 2 'name the fold' tssplit -k 5 --take test runs.csv
}

@test "any key can be left out, kept whole, or spread" {
    runs
    is "$(tssplit --leave-out app --fold a1 --fold a2 --take train runs.csv | columns app | counted)" 'a0 50' 'a3 50'
    is "$(tssplit --by app --test 0.25 --take test runs.csv | columns app | uniq | wc -l)" 1
    is "$(tssplit --stratify app --take test runs.csv | columns app | counted)" a{0..3}' 10'
    is "$(tssplit --leave-out row runs.csv | columns key:fold)" "$(seq 200)"
    refuses 1 "no key 'input' for --leave-out" tssplit --leave-out input runs.csv
    lines app,x a,1 ,2 b,3 | tssplit --leave-out app 2>err >out
    is "$(columns x <out)" 1 3
    grep -q 'left out 1 row' err
}

@test "by time, the test part is the latest, and shares no sample with the other" {
    runs
    is "$(tssplit --by time --test 0.1 --take test runs.csv | columns x)" "$(seq 180 199)"
    (echo time,x && seq 0 22 | sed 's/.*/&,&/') | tswin -w 4 -s 1 | tssplit --by time --test 0.25 >marked
    is "$(tscat --where part=train marked | columns end | tail -n 1)" 15
    is "$(tscat --where part=test marked | columns start | head -n 1)" 15
}

@test "each node can be cut at its own time" {
    lines time,node,x {1..4},a,0 {11..18},b,0 >states.csv
    is "$(tssplit --by time --each node --test 0.25 --take test states.csv | columns node,time)" a,4 b,17 b,18
}

@test "thinning gives the share asked for, and leaves the test part alone" {
    runs
    is "$(tssplit --anomalies 0.1 runs.csv | columns label | counted)" 'healthy 100' 'hog 5' 'leak 6'
    is "$(tssplit --test 0.5 --anomalies 0.1 --list --to csv runs.csv | sed 1d)" train,55,55,5 test,100,100,50
    is "$(tssplit --anomalies 0.9 runs.csv | columns x | wc -l)" 200
    refuses 1 'name the normal class' tssplit --anomalies 0.1 --healthy ok runs.csv
}

@test "too little input is an error" {
    lines run,label,x >none.csv
    refuses 1 'no rows' tssplit none.csv
    lines run,label,x a,healthy,1 a,leak,2 >one.csv
    refuses 1 'only 1 run for 2 parts' tssplit one.csv
    is "$(lines run,x a,1 b,2 | tssplit --test 0.01 | columns key:part | sort)" test train
}
