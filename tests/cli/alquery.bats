#!/usr/bin/env bats
load helpers

paper() { lines time,p_a,p_b,p_c 1,0.1,0.85,0.05 2,0.6,0.3,0.1 3,0.39,0.61,0; }

# pool ROWS: windows of 60 every 15, a hundred a job, with scattered probabilities.
pool() {
    awk -v rows="$1" 'BEGIN { print "job,start,end,p_a,p_b"
        for (i = 0; i < rows; i++) { p = (i * 7919 % 1000003) / 2000006
            printf "%d,%d,%d,%.7f,%.7f\n", 1 + i / 100, i * 15, i * 15 + 60, p, 1 - p } }'
}

@test "the paper's worked example" {
    is "$(paper | alquery --strategy uncertainty | columns time)" 2 3 1
    is "$(paper | alquery --strategy entropy -n 1 | columns time)" 2
    is "$(paper | alquery --strategy margin -n 1 | columns time)" 3
}

@test "every strategy's scores are modAL's, best first" {
    for strategy in uncertainty margin entropy vote-entropy consensus-entropy max-disagreement; do
        alquery -n 60 --strategy $strategy "$DATA/expected/queries_input.csv" | columns time,score >ours
        columns time,$strategy <"$DATA/expected/queries.csv" >theirs
        sort -n ours | paste -d, - theirs |
            awk -F, '$1 != $3 || ($2 - $4) ^ 2 > 1e-24 { print; bad = 1 } END { exit bad || NR != 60 }'
        cut -d, -f2 ours | sort -c -g "$([ $strategy = margin ] && echo -s || echo -rs)"
    done
}

@test "a batch is the top of the whole ranking" {
    pool 3000 >pool.csv
    is "$(alquery -n 7 pool.csv | columns start)" "$(sed 1d pool.csv | sort -t, -k4,4gr | sed -n 1,7p | cut -d, -f2)"
}

@test "memory does not grow with the pool" {
    needs_true_memory
    pool 3000 >small.csv
    pool 300000 >large.csv
    for option in -n50 --diverse --start; do
        # Each thread has buffers that a small pool does not fill, so their number is given.
        for threads in -j1 -j2; do
            holds "$(peak_kib alquery $threads $option large.csv) < $(peak_kib alquery $threads $option small.csv) + 3000"
        done
    done
}

@test "random picks follow the seed, and not the rest of the pool" {
    pool 500 >pool.csv
    alquery --strategy random -n 6 pool.csv | columns start >six
    is "$(tscat --where "start!=$(head -n 1 six)" pool.csv | alquery --strategy random -n 5 | columns start)" "$(sed 1d six)"
    [ "$(alquery --strategy random -n 6 --seed 1 pool.csv | columns start)" != "$(cat six)" ]
}

@test "labelled and skipped rows are not offered, nor those that overlap an answer" {
    lines start,end,label,p_a,p_b 0,4,a,.5,.5 2,6,,.5,.5 4,8,,.6,.4 8,12,skip,.5,.5 >pool.csv
    is "$(alquery pool.csv | columns start)" 2 4
    lines start,end,label,run 0,99,,r1 0,4,a,r1 >asked.csv
    is "$(alquery --asked asked.csv pool.csv | columns start)" 4
}

@test "a diverse batch spans runs" {
    (echo run,start,end,p_a,p_b && seq 0 19 | sed 's/.*/r0,&,6&,0.5,0.5/' &&
        lines r1,1000,1060,.6,.4 r2,2000,2060,.7,.3 r3,3000,3060,.8,.2) >pool.csv
    is "$(alquery -n 4 pool.csv | columns run)" r0 r0 r0 r0
    is "$(alquery -n 4 --diverse pool.csv | columns run)" r0 r1 r2 r3
}

@test "a diverse batch from few runs has no overlap" {
    pool 300 | alquery -n 30 --diverse | columns job,start >picked
    is "$(cut -d, -f1 picked | sort | uniq -c | awk '{ print $1 }')" 10 10 10
    sort -t, -k2n picked | awk -F, '$1 == job && $2 - start < 60 { exit 1 } { job = $1; start = $2 }'
}

@test "--by gives one row a group, with its span, its shared keys and its means" {
    lines node,job,start,end,predicted,p_a,p_b n1,7,0,4,a,.75,.25 n1,8,10,14,a,1,0 \
        n2,7,2,6,b,0,1 n1,8,12,16,a,1,0 >pool.csv
    is "$(alquery --by job pool.csv | columns node,job,start,end,predicted,p_b,score)" ,7,0,6,b,0.625,0.75 n1,8,10,16,a,0,1
    is "$(alquery --by job --by node -n 1 pool.csv | columns node,job)" n1,7
    refuses 1 "no key 'run' for --by" alquery --by run pool.csv
}

@test "--start finds the rare kinds" {
    awk 'BEGIN { print "time,x,y,z"; for (i = 0; i < 300; i++)
        print i "," (i < 5) * 50 + i % 3 / 10 "," (i >= 295) * 50 + i % 7 / 30 ",NaN" }' >features.csv
    is "$(alquery --start -n 3 features.csv | columns time | sort -n | awk '{ print ($1 >= 5) + ($1 >= 295) }')" 0 1 2
    is "$(lines time,x 1,7 2,7 | alquery --start | columns time | sort)" 1 2
    refuses 1 '--start' alquery "$FIXTURES/features.zst"
}

@test "--suspect puts the contradicted labels first" {
    lines time,label,p_a,p_b 1,a,.75,.25 2,b,.75,.25 3,,.5,.5 4,new,1,0 5,skip,1,0 >scored.csv
    is "$(alquery --suspect scored.csv | columns time,score)" 4,1 2,0.5 1,-0.5
    paper >unlabelled.csv
    refuses 1 'has a label to doubt' alquery --suspect unlabelled.csv
}

@test "an empty pool gives an empty batch, and says so" {
    echo time,p_a,p_b >empty.csv
    is "$(alquery --to csv empty.csv 2>err)" time,p_a,p_b,score
    grep -q 'the pool is empty' err
    is_empty "$(alquery --start --to jsonl empty.csv)"
}

@test "what is not a set of probabilities is refused" {
    lines p_a 1 >bad.csv
    refuses 1 "knows only the class 'a'" alquery bad.csv
    lines p_a,p_b .5,.5 .5,.2 >bad.csv
    refuses 1 'bad.csv:3: the columns p_CLASS sum to 0.7, not 1' alquery bad.csv
    lines p_a,p_b -1,2 >bad.csv
    refuses 1 'p_a is -1' alquery bad.csv
    lines time,p_a,p_b 1,, >bad.csv
    refuses 1 'sum to 0' alquery bad.csv
    paper >single.csv
    refuses 1 'vote-entropy needs a committee' alquery --strategy vote-entropy single.csv
    is "$(lines p_a,p_b,p_c .33,.33,.33 | alquery | columns score)" 0
}

@test "a class that a member does not know has probability 0" {
    lines p1_a,p1_b,p2_b,p2_c .5,.5,.5,.5 >mixed.csv
    holds "($(alquery --strategy max-disagreement mixed.csv | columns score) - log(2) / 2) ^ 2 < 1e-24"
    lines x,label 0,a 1,b | rftrain --no-bootstrap -o ab.model
    lines x,label 0,c 1,b | rftrain --no-bootstrap -o bc.model
    is "$(lines time,x 1,1 2,0 | rfpredict -m ab.model -m bc.model | alquery --strategy vote-entropy | columns time)" 2 1
}

@test "inputs with other columns make one table" {
    lines time,p_a,p_b 1,.5,.5 >first.csv
    lines node,time,p_c,p_a n1,2,.25,.75 >second.csv
    is "$(alquery --to csv first.csv second.csv | columns time,node,p_a,score)" 1,,0.5,0 2,n1,0.75,0.5
}

@test "probabilities may be headed in upper case" {
    is "$(lines P_a,P_b 0.9,0.1 0.5,0.5 | alquery -n 1 | columns P_a)" 0.5
}
