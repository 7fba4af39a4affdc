#!/usr/bin/env bats
# The normal class in the trainers, their models and rfpredict's stream
load helpers

# rows NORMAL FAULT: 12 runs of each class, in which `a` is near 0 and near 10.
rows() {
    awk -v normal="$1" -v fault="$2" 'BEGIN {
        srand(1); print "run,label,a__median,b__median"
        for (i = 0; i < 120; i++) print int(i / 5) "," (i < 60 ? normal : fault) "," rand() + 10 * (i >= 60) "," rand() }'
}

# Prints the setting `healthy` of the stream on standard input.
normal_class() { tscat --info --to csv | awk -F, '$2 == "healthy" && $1 != "class" { print $3 }'; }

@test "every trainer's model carries --healthy to rfpredict, and has that class's ranges" {
    rows idle busy >train.csv
    for trainer in rftrain gbtrain mlptrain svmtrain normtrain; do
        $trainer --healthy idle -o model train.csv
        is "$(normal_class <model)" idle
        is "$(rfpredict -m model train.csv | normal_class)" idle
        is "$(lines a__median,b__median 10.5,0.5 | rfpredict -m model --explain 1 |
            tscat --where 'low1>=0' --where 'high1<=1' | columns reason1)" a
    done
}

@test "a usual name needs no setting, and naming it changes nothing" {
    rows normal leak >train.csv
    rftrain -o model train.csv
    rftrain --healthy normal train.csv | cmp - model
    is_empty "$(rfpredict -m model train.csv | normal_class)"
}

@test "--healthy must be one of the labels" {
    rows idle busy >train.csv
    for trainer in rftrain gbtrain mlptrain svmtrain; do
        refuses 1 "no row has the label 'fine'" $trainer --healthy fine -o model train.csv
    done
}

@test "gbtrain --relative can be told the normal class" {
    rows idle leak | gbtrain --relative --healthy idle -o told
    rows healthy leak | gbtrain --relative -o usual
    tscat --info --to csv told | grep reach
    is "$(rows a b | rfpredict -m told | columns p_idle)" "$(rows a b | rfpredict -m usual | columns p_healthy)"
}

@test "normtrain finds the rows of a usual name, and prefers the most usual" {
    rows normal leak | normtrain -o model 2>&1 | grep '60 normal rows of 120'
    is "$(lines a__median,b__median 0.5,0.5 10,0.5 | rfpredict -m model | columns predicted)" normal anomalous
    rows ok healthy | normtrain --threshold 3 -o model 2>&1 | grep '60 healthy rows of 120'
    is "$(lines a__median,b__median 0.5,0.5 10.5,0.5 | rfpredict -m model | columns predicted)" anomalous healthy
}

@test "a detector of unlabelled rows overrules the classifiers' normal class, whatever its name" {
    rows '' '' | head -n 61 | normtrain -o detector
    for name in normal idle; do
        rows $name leak | rftrain --columns all --healthy $name -o forest
        is "$(lines a__median,b__median 0.5,0.5 10.5,0.5 0.5,99 | rfpredict -m forest -m detector | columns predicted)" $name leak unknown
    done
}

@test "a committee and a merged forest take the normal class from the model that has one" {
    rows idle busy >train.csv
    rftrain --healthy idle -o told train.csv
    rftrain --seed 1 -o untold train.csv
    is "$(rfpredict -m untold -m told train.csv | normal_class)" idle
    is "$(rftrain --merge untold told | normal_class)" idle
    refuses 2 'takes the normal class from the forests' rftrain --merge --healthy idle -o merged untold told
}

@test "models that disagree on the normal class are refused" {
    rows idle none >train.csv
    rftrain --healthy idle -o told train.csv
    rftrain -o usual train.csv
    normtrain -o detector train.csv
    refuses 1 "usual: its normal class is 'none', but another model has 'idle'" rfpredict -m told -m usual train.csv
    refuses 1 "detector: its normal class is 'none', but a classifier has 'idle'" rfpredict -m told -m detector train.csv
    refuses 1 "usual: its normal class is 'none', but told has 'idle'" rftrain --merge -o merged told usual
}

@test "an imported model can be told its normal class" {
    gbtrain --import "$DATA/expected/lightgbm_binary.txt" --classes idle,busy --healthy idle -o model
    is "$(normal_class <model)" idle
    refuses 1 "no class 'fine'" gbtrain --import "$DATA/expected/lightgbm_binary.txt" --healthy fine -o model
}
