#!/usr/bin/env bats
load helpers

train() { "$ROOT/pipelines/train" "$@"; }

# Samples of four jobs, under names that no collector has. In jobs 3 and 4 `heap` grows.
# made_up LEVEL PERIOD SEED
made_up() {
    [ -f labels.csv ] || lines job,label 1,healthy 2,healthy 3,leak 4,leak >labels.csv
    awk -v level="$1" -v period="$2" -v seed="$3" 'BEGIN {
        srand(seed); print "time,job,heap,load,total,per_core_x"
        for (job = 1; job <= 4; job++) for (i = 0; i < 150; i++)
            printf "%.2f,%d,%d,%.2f,64000,%d\n", 1700000000 + (job * 1000 + i) * period, job,
                level + (job > 2) * (300 + 3 * i) + rand() * 8, rand(), rand() * 9 }'
}

# judged MODEL: the samples on standard input.
judged() { tswin -m "$1" | tslabel labels.csv | tsfeat -m "$1" | rfpredict -m "$1"; }

metrics_of() { tscat --info --to csv "$1" | sed -n 's/__.*//; T; s/.*,//p' | sort -u; }

@test "the robust set, by hand" {
    lines x 1 4 2 8 7 3 5 6 6 9 0 12 | tswin -w 12 | tsfeat -f robust -o features
    is "$(columns x__lower_quartile,x__median,x__upper_quartile,x__mean <features)" 2.75,5.5,7.25,5.25
    is "$(columns x__change_over_sixth__q_0.25,x__change_over_sixth__q_0.5,x__change_over_sixth__q_0.75 <features)" -1.25,2,3
    is "$(columns x__change_over_half__q_0.5 <features)" 3
    is "$(lines x 1 2 2 3 0 | tswin -w 5 | tsfeat -f robust | columns x__share_rising,x__share_falling)" 0.5,0.25
    is "$(lines x 7 | tswin -w 1 | tsfeat -f robust | columns x__median,x__change_over_half__q_0.5,x__share_rising)" 7,NaN,NaN
    is "$(tsfeat --list -f robust --to csv | sed 1d | wc -l)" 10
}

@test "tsaugment moves large metrics as a whole, within their share, and leaves all else" {
    lines label,big,small a,10000,20 a,10007,21 a,-5,22 a,10001,23 | tswin -w 4 -o window
    tsaugment --copies 100 window -o copies
    names='label,big[0],big[1],big[2],big[3],small[0],small[3]'
    is "$(tscat --where copy= copies | columns "$names")" "$(columns "$names" <window)"
    is "$(columns key:copy <copies)" '' {1..100}
    is "$(columns "$names" <copies | awk -F, '{ print $1, $3 - $2, $4 - $2, $5 - $2, $6, $7 }' | uniq)" 'a 7 -10005 1 20 23'
    columns 'big[0]' <copies | sort -n >levels
    holds "$(head -n 1 levels) >= 9000 && $(head -n 1 levels) < 9200 && $(tail -n 1 levels) > 10800 && $(tail -n 1 levels) <= 11000"
    [ "$(tsaugment --copies 9 --least 0 --shift 1 window | columns 'small[0]' | sort -u | wc -l)" -gt 3 ]
    tsaugment --copies 100 window | cmp - copies
    run ! cmp -s copies <(tsaugment --copies 100 --seed 1 window)
}

@test "tsaugment copies only labelled windows, and keeps their holes" {
    lines label,x,y a,5000, a,, ,5000,1 ,5000,1 skip,5000,1 skip,5000,1 | tswin -w 2 -s 2 --max-gap 0 -o windows
    is "$(tsaugment windows | columns 'label,key:copy,x[1],y[0]')" a,,NaN,NaN a,1,NaN,NaN ,,5000,1 skip,,5000,1
    tslabel --clear windows | tsaugment 2>&1 >/dev/null | grep 'none was copied'
    refuses 1 'expected windows but found features' tsaugment "$FIXTURES/features.zst"
    tsaugment windows -o once
    refuses 1 'augment windows only once' tsaugment once
}

@test "chisel --varying keeps what varies or has holes in real labelled rows" {
    lines label,key:copy,same,moves,holed,empty a,,1,1,5, b,,1,2,, b,1,9,2,5, ,,7,2,5,3 >rows.csv
    is "$(chisel --varying --to csv rows.csv | sed -n 1p)" label,key:copy,moves,holed
    is "$(chisel --varying rows.csv | columns moves)" 1 2 2 2
    is "$(chisel --varying -k 1 --rank rows.csv | columns feature)" moves
    chisel --statistics -o sums rows.csv
    chisel --using sums --varying rows.csv | cmp - <(chisel --varying rows.csv)
    refuses 2 'give --varying with --using or --rank' chisel --statistics --varying rows.csv
    lines label,x a,1 b,1 >flat.csv
    refuses 1 'every column is the same in all labelled rows' chisel --varying flat.csv
}

@test "the recipe learns any metrics at any period, and holds at another level" {
    for period in 0.25 900; do
        made_up 500000 "$period" 1 >samples.csv
        train labels.csv <samples.csv >model
        for level in 500000 490000 8000000; do
            is "$(made_up "$level" "$period" 2 | judged model | figure macro_f1)" 1
        done
    done
    is "$(metrics_of model)" heap load
}

@test "the healthy range beside a reason is that of real windows" {
    made_up 500000 1 1 >samples.csv
    tswin --keep heap samples.csv | tslabel labels.csv -o windows
    lines heap__median >wanted
    tsaugment windows | tsfeat --select wanted | rftrain -o model
    IFS=, read -r low high < <(tsfeat -m model windows | rfpredict -m model --explain 1 | columns low1,high1 | tail -n 1)
    holds "$low >= 500000 && $high >= $low && $high < 500008"
}

@test "the recipe learns a class that has one window" {
    made_up 500000 1 1 >samples.csv
    lines job,start,end,label 1,0,2000000000,healthy 2,0,2000000000,healthy 3,1700003000,1700003060,leak >few.csv
    train few.csv samples.csv -o model
    is "$(made_up 500000 1 2 | judged model | figure macro_f1)" 1
}

@test "the recipe passes its options on, and gives the same model on any threads" {
    made_up 500000 1 1 >samples.csv
    train -w30 --step=10 --keep 'per_core_*' --keep heap -j 1 -o model labels.csv samples.csv
    is "$(tscat --info --to csv model | grep -E '^recipe,(window|step),')" recipe,window,30 recipe,step,10
    is "$(metrics_of model)" heap per_core_x
    train -w 30 -s 10 --keep 'per_core_*' --keep heap -j 3 labels.csv - <samples.csv | cmp - model
}

@test "the recipe fails with the cause, and leaves the old model" {
    made_up 500000 1 1 >samples.csv
    echo old >model
    lines job,label 1,healthy >one.csv
    lines job,label 9,healthy >none.csv
    refuses 1 "only one class, 'healthy'" train -o model one.csv samples.csv
    refuses 1 'the labels cover none' train -o model none.csv samples.csv
    refuses 1 'absent.csv' train -o model absent.csv samples.csv
    refuses 1 'absent.csv' train -o model labels.csv absent.csv
    refuses 2 'name a labels file' train
    refuses 2 'unknown option --bogus' train --bogus labels.csv
    refuses 2 '-w needs a value' train labels.csv -w
    is "$(cat model)" old
}
