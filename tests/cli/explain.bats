#!/usr/bin/env bats
# rfpredict --explain, and what tscat --info says of a model
load helpers

# A leak raises used's mean, and a hog raises cpu's maximum. Healthy values are from 100 to 110.
faults() {
    awk 'BEGIN { srand(1); print "label,used__mean,used__minimum,cpu__maximum,fan__mean"
        for (i = 0; i < 300; i++) { k = i % 3
            print (k == 1 ? "leak" : k == 2 ? "hog" : "healthy") "," 100 + 10 * rand() + 50 * (k == 1) "," rand() "," 100 + 10 * rand() + 50 * (k == 2) "," rand() } }'
}

probes() { lines used__mean,used__minimum,cpu__maximum,fan__mean "$@"; }

@test "the effects on an imported LightGBM model are the shap package's values" {
    for kind in multiclass binary; do
        gbtrain --import "$DATA/expected/shap_$kind.txt" -o model
        rfpredict -m model --explain 4 "$DATA/expected/shap_rows.csv" |
            columns reason1,effect1,share1,reason2,effect2,share2,reason3,effect3,share3,reason4,effect4,share4 >ours
        sed 1d "$DATA/expected/shap_$kind.csv" | paste -d, - ours | awk -F, '
            BEGIN { at["free"] = 1; at["faults"] = 2; at["user"] = 3; at["idle"] = 4 }
            { total = favouring = 0; before = 1e9
              for (i = 1; i <= 4; i++) if ($i > 0) { total += $i; favouring++ }
              for (i = 5; i <= 14 && $i != ""; i += 3) {
                  favouring--
                  if (($(i + 1) - $at[$i]) ^ 2 > 1e-22 || ($(i + 2) - $at[$i] / total) ^ 2 > 1e-22 || $(i + 1) > before) bad = 1
                  before = $(i + 1) }
              if (favouring || bad) { print; exit 1 } }
            END { exit NR != 40 || favouring || bad }'
    done
}

@test "every kind of model, and a committee, names the metric with its value and healthy range" {
    faults >x.csv
    for tool in rftrain gbtrain mlptrain svmtrain; do $tool -o $tool.model x.csv; done
    for models in {rf,gb,mlp,svm}train.model 'rftrain.model -m svmtrain.model'; do
        # shellcheck disable=SC2086
        probes 155,0.5,105,0.5 105,0.5,156,0.5 | rfpredict --explain 1 -m $models >verdicts
        is "$(columns predicted,reason1,feature1,value1 <verdicts)" leak,used,mean,155 hog,cpu,maximum,156
        is "$(tscat --where 'low1>100' --where 'low1<101' --where 'high1>109' --where 'high1<110' verdicts | columns reason1)" used cpu
    done
}

@test "a forest's first reason is from the source that weighs most, though its metrics share the credit" {
    lines label,a::mem,b::mem,c::mem,d::mem,x::cpu__mean,x::cpu__maximum healthy,0,0,0,0,0,0 leak,1,1,1,1,1,1 >x.csv
    rftrain --no-bootstrap --columns 1 --trees 300 -o model x.csv
    rfpredict -m model --explain 2 x.csv | tscat --where predicted=leak >verdict
    columns reason1,reason2 <verdict | grep -x '[a-d]::mem,x::cpu'
    holds "$(columns share1 <verdict) < $(columns share2 <verdict)"
}

@test "reasons leave the verdicts as they were, and are the same bytes for any -j" {
    rfpredict -j 1 -m "$FIXTURES/node.model" --explain 3 "$FIXTURES/test.zst" >explained
    rfpredict -j 3 -m "$FIXTURES/node.model" --explain 3 "$FIXTURES/test.zst" | cmp - explained
    diff <(columns start,predicted,confidence <explained) <(rfpredict -m "$FIXTURES/node.model" "$FIXTURES/test.zst" | columns start,predicted,confidence)
}

@test "the models of format version 1 give reasons, with no range" {
    for model in "$DATA"/v1/{forest,boosting,perceptron,svm}.model; do
        tswin -m "$model" "$DATA/v1/samples.zst" | tsfeat -m "$model" | rfpredict -m "$model" --explain 1 >verdicts
        is "$(columns low1,high1 <verdicts | sort -u)" NaN,NaN
        tscat --where 'share1>0' verdicts | columns reason1 | grep -q .
    done
}

@test "vote keeps a row's reasons, unless it is outvoted" {
    faults | rftrain -o model
    leak=155,0.5,105,0.5 hog=105,0.5,156,0.5
    probes $leak $leak $hog $hog | rfpredict -m model --explain 1 >verdicts
    is "$(vote --changes verdicts | columns predicted,reason1,value1)" leak,used,155 hog,cpu,156
    is "$(vote verdicts | columns predicted,reason1,feature1 | sed -n 3p)" leak,,
}

@test "tscat --info sums a model's importance by metric" {
    faults | rftrain --columns all | tscat --info --to csv >info
    is "$(sed -n 's/^metric,\(.*\),.*/\1/p' info | tail -n 1)" fan
    holds "($(sed -n 's/^metric,used,//p' info) - $(sed -n 's/^importance,used__.*,//p' info | paste -sd-)) ^ 2 < 1e-10"
    is "$(grep -c ^metric, info)" 3
}
