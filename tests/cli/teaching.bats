#!/usr/bin/env bats
# From a site's own samples and a handful of answers to a model under the watch.
load helpers
load checks

RARE=$DATA/cases/rare
train() { "$ROOT/pipelines/train" "$@"; }
learn() { "$ROOT/pipelines/learn" "$@"; }
predict() { tswin -m "$@" | tsfeat -m "$1" | rfpredict -m "$1"; }

# day PERIOD: four hours in which the run queue is long for ten minutes of each hour, and the CPU hot for ten others.
day() {
    log "$1" 14400 cpu.cores=4 'cpu.busy=0.6 + rand() / 50 + 0.38 * (q = t % 3600 >= 600 && t % 3600 < 1200)' 'cpu.runnable=0.7 + 4 * q' \
        'cpu.pressure=0.8 * q' 'temp.cpu=(t % 3600 >= 2400 && t % 3600 < 3000 ? 97 : 50) + rand()'
}

day_labels() {
    echo start,end,label && echo ,,healthy
    for hour in 0 1 2 3; do
        lines "$((1800000600 + 3600 * hour)),$((1800001200 + 3600 * hour)),crowd" "$((1800002400 + 3600 * hour)),$((1800003000 + 3600 * hour)),fan"
    done
}

@test "the window fits brief faults, and a class with few windows is named" {
    train -o rare.model "$RARE-train-labels.csv" "$RARE-train.csv.zst" 2>notes
    grep 'a window has .* samples, to fit faults of' notes
    holds "$(tswin -m rare.model "$RARE-other.csv.zst" | tslabel "$RARE-other-labels.csv" | tsfeat -m rare.model | rfpredict -m rare.model | figure macro_f1) >= 0.9"
    train -w 60 -o rare.model "$RARE-train-labels.csv" "$RARE-train.csv.zst" 2>notes
    grep "the class 'slowdisk' has [0-9] windows\?, too few to learn it" notes
    run -1 grep "'healthy' has" notes
}

@test "a rare anomaly is asked about in the first ten" {
    learn --oracle "$RARE-train-labels.csv" --budget 10 "$RARE-train.csv.zst" answers.csv rare.model
    grep slowdisk answers.csv
}

@test "one answer for each kind teaches all its like, by the recommended recipe" {
    day 5 >day.csv && day_labels >labels.csv
    learn --oracle labels.csv --budget 3 day.csv answers.csv day.model 2>notes
    is "$(tscat --print label answers.csv | sort)" crowd fan healthy
    holds "$(predict day.model day.csv | tslabel labels.csv | figure macro_f1) >= 0.97"
    is "$(tscat --info --to frames day.model | tscat --where name=features --print value)" robust
    grep -F "vitals watch --checks 'day.model' 'day.csv'" notes
}

@test "a class is as grave as the check that it refines, unless the site says otherwise" {
    day 5 >day.csv && day_labels >labels.csv
    train -o day.model labels.csv day.csv
    assessed() { tscat --where 'predicted!=healthy' --print predicted --print severity --print scope --print action | sort -u | xargs; }
    is "$(predict day.model day.csv | vote | tsassess | assessed)" 'crowd warning job notify fan warning node notify'
    echo 'class fan critical node drain' >site.rules
    is "$(forensics --to frames -m day.model --add-rules site.rules day.csv | assessed)" 'crowd warning job notify fan critical node drain'
    mkdir store && sed -n 1,560p day.csv >store/meminfo
    "$ROOT/pipelines/watch" --add-rules site.rules day.model store >alarms 3>&- &
    eventually grep -q '"predicted":"fan".*"severity":"critical","scope":"node","action":"drain"' alarms
    kill $!
    echo 'class fan critical job drain' >site.rules
    refuses 1 'site.rules:1: only a fault of the node may drain' tsassess --add-rules site.rules /dev/null
}

@test "a model of signals reads samples that come faster or slower, and raw ones" {
    day_labels >labels.csv
    day 5 | train -o day.model labels.csv
    for period in 1 2 15 60; do
        holds "$(day $period | predict day.model | tslabel labels.csv | figure macro_f1) >= 0.95"
    done
    tssignal "$FIXTURES"/runs/1/* | train -o signals.model "$FIXTURES/labels.csv"
    cmp <(tssignal "$FIXTURES"/new/1/* | predict signals.model | tscat --print predicted) <(predict signals.model "$FIXTURES"/new/1/* | tscat --print predicted)
}

@test "what was no fault gets the narrowest silence, if the operator takes it" {
    day 5 | sed '1s/$/,cpu_value::top,cpu_command::top,cpu_pid::top,cpu_user::top/; 2,$s/$/,3,my build*,77,ann/' |
        tscat --drop temp.cpu --to csv >day.csv
    tswin --fit 120 -o windows day.csv
    alstretch windows | tscat --where predicted=cpu-contention --drop '*' --to csv | sed -n 1,2p |
        sed '1s/$/,predicted/; 2s/$/,healthy/' >query.csv
    ask() { printf %s "$1" >keys && allabel --keys keys --windows windows --samples day.csv --silences site.rules answers.csv query.csv 2>screen; }
    ask y0n
    run -1 grep '^y healthy' screen
    [[ ! -e site.rules && $(tscat --print label answers.csv) == healthy ]]
    rm answers.csv && ask 0y
    is "$(cat site.rules)" 'silence cpu-contention node=n1 program="my build[*]" user=ann'
    is "$(tscheck --add-rules site.rules day.csv | tscat --print predicted | uniq)" healthy
    sed 's/my build\*/my builder/' day.csv | tscheck --add-rules site.rules | said cpu-contention culprit | grep builder
}

@test "with a labels file of only drains, trueexplain takes all other time for healthy" {
    awk 'BEGIN { print "time,node,disk,ping"; for (i = 0; i < 800; i++) print 1800000000 + 900 * i ",n1," (i % 200 >= 195 ? "CRITICAL" : "OK") ",OK" }' >states.csv
    awk 'BEGIN { print "node,start,end,label"; for (i = 195; i < 800; i += 200) print "n1," 1800000000 + 900 * i "," 1800000000 + 900 * (i + 5) ",drained" }' >drains.csv
    tsstates states.csv | tslabel drains.csv | trueexplain train -o drain.model
    is "$(trueexplain predict -m drain.model states.csv | tsgroup --by predicted | tscat --print predicted --print count | xargs)" 'healthy 780 drained 20'
}
