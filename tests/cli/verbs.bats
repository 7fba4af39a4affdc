#!/usr/bin/env bats
# Which options each verb of a tool takes.
load helpers

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    lines time,node,label,a 0,n1,0,0 900,n1,0,0 1800,n1,1,2 >x.csv
    trueexplain train --by node --deviation 1 -o model x.csv
}

# is_refused OPTIONS VERB ARGUMENT...: the command works, but not with those options.
is_refused() {
    trueexplain "${@:2}" >out
    # shellcheck disable=SC2086 # an option and its value
    refuses 2 "trueexplain: ${1%% *} is for " trueexplain "${@:2}" $1
}

@test "predict refuses the options of train" {
    for options in '--passes 9' '--seed 0' '--healthy 0' '--by node' '--deviation 1' '--bins 8' '--forget 5'; do
        is_refused "$options" predict -m model x.csv
    done
    grep -F -- '--forget is for train, or goes with --learn' refused.err
}

@test "train refuses the options of predict" {
    is_refused '--explain 2' train x.csv
    is_refused --sort train x.csv
}

@test "show refuses every option that is about rows" {
    for options in '--label a' '--ahead 0' '--every 1h' '--service a' '--state a' --hard --sort \
        '--forget 5' '--passes 9' '--explain 2' '--set a=b' '--header x.csv' '--time a' '--node a' \
        '--job a' '--dates dmy' '--decimal point' --skip-bad; do
        is_refused "$options" show -m model
    done
    grep -F -- '--skip-bad is for train or predict' refused.err
}

@test "options that the verb reads draw no warning" {
    trueexplain predict --learn --forget 5 --sort --hard --every 0 --explain 1 --label label \
        --skip-bad -j 1 -m model x.csv >out 2>err
    trueexplain show -m model --to csv -o out 2>>err
    is_empty "$(cat err)"
}

@test "switches of another verb, and values that contradict the model, are refused" {
    refuses 2 '--learn is for predict' trueexplain train --learn x.csv
    refuses 2 '--drop is for train' trueexplain show -m model --drop a
    refuses 2 'trained with another --deviation' trueexplain train -m model --deviation 2 x.csv
}

@test "an option's value is not taken for the verb" {
    trueexplain --label train predict -m model x.csv >out
    is "$(columns predicted <out | wc -l)" 3
}
