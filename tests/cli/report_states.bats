#!/usr/bin/env bats
# tsreport shows a reason that is a state as that state.
load helpers

alarms() {
    tsstates "$DATA/nagios/nagios.log" | tslabel "$DATA/nagios/drains.csv" -o states
    trueexplain train -o model states
    trueexplain predict -m model states
}

@test "trueexplain's reasons are states in the text, the page and the rows" {
    alarms >predictions
    tsreport --html page predictions >text
    grep -qx '   memory=CRITICAL  100% of the evidence' text
    grep -qF '<b>memory=CRITICAL</b> 100% of the evidence' page
    grep -qF '<td class=gist>memory=CRITICAL' page
    run -1 grep 'has no value' text page
    tsreport --to csv predictions >rows.csv
    is "$(columns node,reason1,share1 <rows.csv | sed -n 1p)" n01,memory=CRITICAL,1
    tsreport --least 1 rows.csv >again
    grep -qx '   memory=CRITICAL  100% of the evidence' again
}

@test "a state's share is its mean over the episode, and may be left out" {
    lines time,predicted,reason1,share1,reason2,share2 1,1,ssh=CRITICAL,0.8,fs=WARNING,0.2 \
        2,1,ssh=CRITICAL,0.6,fs=WARNING,0.4 3,0,,,, >in.csv
    is "$(tsreport in.csv | tail -n 2)" '   ssh=CRITICAL  70% of the evidence' '   fs=WARNING    30% of the evidence'
    is "$(cut -d, -f1-3 in.csv | tsreport | tail -n 1)" '   ssh=CRITICAL'
}

@test "a feature whose value is missing is not taken for a state" {
    lines time,predicted,reason1,share1,effect1,feature1,value1 1,leak,Active,1,0.5,mean, >in.csv
    is "$(tsreport in.csv | tail -n 1)" '   Active  mean has no value'
}
