#!/usr/bin/env bats
load helpers

# Runs of twelve applications, each at its own level of `heap`, to which a fault adds 30.
# applications SEED FAULTY: every FAULTYth application also has a run with the fault.
applications() {
    awk -v OFS=, -v seed="$1" -v faulty="$2" 'BEGIN {
        srand(seed); print "run,label,heap__median,heap__mean,load__median"
        for (app = 1; app <= 12; app++) for (run = 1; run <= 2 + (app % faulty == 0); run++)
            for (i = 0; i < 12; i++)
                print app "-" run, (run > 2 ? "fault" : "healthy"), 1000 * app + 30 * (run > 2) + int(rand() * 5),
                    rand(), (i ? 20 : "") }'
}

@test "a small fault is found in applications that were only seen healthy" {
    applications 1 3 >train.csv
    applications 2 1 >test.csv
    gbtrain --leaves 4 -o plain train.csv
    gbtrain --leaves 4 --relative -o relative train.csv
    holds "$(rfpredict -m plain test.csv | figure macro_f1) < 0.8"
    holds "$(rfpredict -m relative test.csv | figure macro_f1) > 0.85"
    is "$(rfpredict -m relative test.csv | figure false_alarm_rate)" 0
    is "$(rfpredict -m relative --explain 1 test.csv | tscat --where predicted=fault | columns reason1,feature1 | sort -u)" heap,median
    is "$(tscat --info --to csv relative | sed -n 's/^metric,\([a-z]*\),.*/\1/p' | head -n 1)" heap
}

@test "an unfamiliar row is judged and explained by the usual trees" {
    applications 1 3 >train.csv
    gbtrain -o plain train.csv
    gbtrain --relative -o relative train.csv
    lines heap__median,heap__mean,load__median 3500,0.5,20 1e9,0.5,20 -inf,0.5,20 >far.csv
    rfpredict -m relative --explain 2 --to csv far.csv | diff - <(rfpredict -m plain --explain 2 --to csv far.csv)
    lines heap__median,heap__mean,load__median 4028,0.5,20 >near.csv
    is "$(rfpredict -m plain -m relative near.csv | columns p1_fault,p2_fault | awk -F, '{ print ($1 < 0.5), ($2 > 0.5) }')" '1 1'
}

@test "the model is the same on any threads and instruction set" {
    applications 1 3 >train.csv
    gbtrain --relative -j 1 -o model train.csv
    for level in $(instruction_sets); do
        VITALS_CPU=$level gbtrain --relative -j 3 train.csv | cmp - model
    done
}

@test "data that cannot give anchors gets the usual trees, and is told why" {
    says() {
        lines key:copy,run,label,x "${@:2}" >rows.csv
        gbtrain --relative -o model rows.csv 2>said
        grep "they need $1" said
        gbtrain rows.csv | cmp - model
    }
    says 'a class called healthy' ,1,a,1 ,2,a,2 ,3,b,3
    says 'healthy rows of two runs' ,1,healthy,1 ,1,healthy,2 ,3,b,3
    says 'a level that varies' ,1,healthy,1 ,2,healthy,1 ,2,healthy, ,3,b,3
    says 'rows of each class that are not copies' ,1,healthy,1 ,2,healthy,2 1,3,b,3
}
