#!/usr/bin/env bats
load helpers

learn() { "$ROOT/pipelines/learn" -n 2 -k 20 -f minimal --class hog --keys "$@" windows asked.csv asked.model; }

@test "the loop asks until its budget is spent, and resumes where it stopped" {
    tslabel --clear "$FIXTURES/windows.zst" -o windows
    mkfifo keys
    exec 5<>keys
    printf 122q >&5
    learn keys --budget 5 2>log
    grep -q 'stopped; the same command goes on' log
    is "$(columns label <asked.csv)" healthy hog hog
    printf 1111 >&5
    learn keys --budget 5 2>log
    grep -q 'the budget is spent' log
    is "$(columns job,start <asked.csv | sort -u | wc -l)" 5
    tsfeat -m asked.model windows | rfpredict -m asked.model | columns p_hog >/dev/null
}

@test "the loop stops at its target" {
    cp "$FIXTURES/windows.zst" windows
    tsfeat -f minimal -o test windows
    learn /dev/null --target 0.5 --test test 2>&1 | grep 'the target is reached'
    learn /dev/null 2>&1 | grep 'nothing is left to ask'
    refuses 2 '--target needs --test' learn /dev/null --target 0.5
}

@test "an answer spreads to the windows that are half inside it, and overrides no other" {
    (echo time,node,x && seq 0 39 | sed 's/.*/&,"n,1",0/') | tswin -w 4 -s 1 -o windows
    lines node,start,end,label '"n,1",'{'4,8,a','16,20,b','20,24,skip','28,36,c'} >answers.csv
    "$ROOT/pipelines/spread" windows answers.csv >spread.csv
    is "$(tslabel spread.csv windows | tscat --where label!= --drop node | columns start,label)" \
        {2..6},a {14..16},b 20,skip {28..32},c
}

@test "cross-validation predicts every row once, and shows up wrong labels" {
    awk 'BEGIN { print "run,time,label,x"; for (i = 0; i < 200; i++)
        print int(i / 5) "," i "," ((i < 100) != (i % 50 == 25) ? "a" : "b") "," (i < 100) }' >noisy.csv
    "$ROOT/pipelines/crossval" noisy.csv rftrain --trees 10 >predictions
    is "$(columns time <predictions | sort -n)" "$(seq 0 199)"
    is "$(alquery --suspect -n 4 predictions | columns time | sort -n)" 25 75 125 175
    run -1 "$ROOT/pipelines/crossval" --folds 41 noisy.csv
    "$ROOT/pipelines/crossval" --folds 41 noisy.csv >failed || true
    refuses 1 'only 40 runs' alquery --suspect failed
}

@test "cross-validation never trains on the run that it predicts" {
    (echo run,label,x && for i in {0..9}; do lines "$i,c$i,$i"{,,}; done) >unique.csv
    is "$("$ROOT/pipelines/crossval" unique.csv | figure accuracy)" 0
    holds "$("$ROOT/pipelines/crossval" --by row unique.csv | figure accuracy) > 0.8"
}

@test "the experiments run in parallel from where they are installed, and only once" {
    build=$(dirname "$(dirname "$(command -v tscat)")")
    make -s -C "$ROOT" -o all install BUILD="$build" DESTDIR="$PWD/stage" PREFIX=/v
    mkdir -p 'my data'/{train,test}
    for part in train test; do
        awk -v part=$part 'BEGIN { print "time,job,load,free"; first = part == "test" ? 101 : 1
            for (job = first; job < first + 16; job++) {
                print job "," (job % 2 ? "\"a, `b`\"" : "c") "," int(job / 2) % 2 "," \
                    (int(job / 4) % 2 ? "hog" : "healthy") >>"labels"
                for (t = 0; t < 16; t++) print job * 100 + t "," job "," int(job / 4) % 2 * 9 + t % 3 "," t } }' \
            >"my data/$part/samples.csv"
    done
    (echo job,app,input,label && cat labels) >'my data/labels.csv'
    experiment() {
        stage/v/bin/vitals-experiment 'my data' 'my results' -j 3 WINDOW=4 STEP=4 TRIM=0 WINDOWS=4 SETS=minimal \
            KEEPS='5 9' FOLDS=2 GRID=rftrain,--trees,5 LEARNER=rftrain,--trees,9 COMMITTEE='rftrain rftrain,--depth,1' \
            STRATEGIES='margin random+runs vote-entropy+spread' BEST=margin VOTES='1 2' SEEDS=1 BATCH=4 BUDGET=8 LONG_BUDGET=8 ANOMALIES=0.3 "$@"
    }
    experiment
    cd 'my results'
    is "$(grep -E '^(all|margin),' curves.csv | cut -d, -f1,2)" all,64 margin,4 margin,8
    grep -q '^all,yes,64,16,1.0000' needed.csv
    is "$(grep ^margin unseen-apps.csv | cut -d, -f2,8)" 2,2 6,2 10,2
    is "$(grep ^windows, wrong-labels.csv)" windows,1,64,7,10,7,1.0000
    # shellcheck disable=SC2016 # the backquotes are the application's name
    grep -qF 'app,"a, `b`",' asked.csv
    is "$(find . -maxdepth 1 -name '*.png' -size +1 | wc -l)" 8
    cd "$BATS_TEST_TMPDIR"
    is_empty "$(experiment)"
    is "$(experiment STRATEGIES=margin curves.csv)" curves.csv
    experiment STRATEGIES=margin BUDGET=12 curves.csv
    grep -q ^margin,12, 'my results/curves.csv'
}
