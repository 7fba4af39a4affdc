#!/usr/bin/env bats
load helpers

@test "MVTS and minimal values equal the peers' on every instruction set" {
    for level in $(instruction_sets); do
        VITALS_CPU=$level python "$BATS_TEST_DIRNAME/compare_features.py" "$DATA/expected/mvts.json.gz" mvts,minimal 1e-9
    done
}

@test "tsfresh's values, wherever they are not rounding noise, on every instruction set" {
    for level in $(instruction_sets); do
        VITALS_CPU=$level python "$BATS_TEST_DIRNAME/compare_features.py" "$DATA/expected/tsfresh.json.gz" comprehensive 1e-6
    done
    python "$BATS_TEST_DIRNAME/compare_features.py" "$DATA/expected/tsfresh_long.json.gz" efficient 1e-6
}

@test "--select takes tsfresh's names with other parameters" {
    python "$BATS_TEST_DIRNAME/compare_features.py" "$DATA/expected/tsfresh_parameters.json.gz" selected 1e-6
    lines x__quantile__q_1.5 >list
    refuses 1 'q of quantile cannot be 1.5' tsfeat --select list </dev/null
    lines x__c3 >list
    refuses 1 'c3 needs its parameter lag' tsfeat --select list </dev/null
}

@test "tsfresh's names survive CSV, a ranking and a model" {
    tscat --keep MemFree --keep pgfault "$FIXTURES/windows.zst" | tsfeat -f efficient --to csv >features.csv
    chisel --rank --to csv features.csv >ranking.csv
    tsfeat --select ranking.csv "$FIXTURES/windows.zst" | rftrain --trees 5 -o model
    tsfeat -m model "$FIXTURES/windows.zst" | rfpredict -m model --to csv | cmp - <(rfpredict -m model --to csv features.csv)
}

@test "where tsfresh has rounding noise, the documented values" {
    yes 0.1 | sed '1i x' | head -n 62 >x.csv || true
    lines 'x__fft_coefficient__attr_"angle"__coeff_3' x__fourier_entropy__bins_2 x__skewness >list
    is "$(tswin -w 61 x.csv | tsfeat --select list --to csv | sed 1d | cut -d, -f6-)" 0,NaN,0
}

@test "with a sample missing, tsfresh's features are NaN, all but the length" {
    is "$(lines t,x 0,1 0, 0,3 0,4 | tswin -w 4 --max-gap 0 --drop t | tsfeat -f comprehensive --to csv |
        sed 1d | cut -d, -f6- | tr , '\n' | sort | uniq -c | xargs)" '1 4 782 NaN'
}

@test "the worked example" {
    lines x 1 4 2 8 7 3 5 6 | tswin -w 8 | tsfeat -o features
    value() { columns "x__mvts_$1" <features; }
    holds "$(value dderivative_mean) == 5 / 7 && $(value average_absolute_change) == 19 / 7"
    holds "$(value gderivative_mean) == 0.875"
    holds "$(value slope_of_longest_mono_increase) == 3 && $(value slope_of_longest_mono_decrease) == -1"
    holds "$(value avg_mono_increase_slope) == 11 / 6 && ($(value avg_mono_decrease_slope) + 4 / 3) ^ 2 < 1e-30"
}

@test "constant metrics have the documented values, which the trainer accepts" {
    awk 'BEGIN { print "label,seven,zero,x"; for (i = 0; i < 240; i++) print (i < 120 ? "a" : "b") ",7,0," i * i % 17 + (i >= 120) * 9 }' |
        tswin -s 60 | tsfeat -o features
    is "$(columns seven__mvts_mean,seven__mvts_var,seven__mvts_skewness,zero__mvts_longest_positive_run <features | uniq)" 7,0,NaN,0
    chisel -k 200 features | rftrain --no-bootstrap -o model
    is "$(rfpredict -m model features | columns predicted | xargs)" 'a a b b'
}

@test "a model's features have the same bits as in a full run" {
    chisel -k 3 "$FIXTURES/features.zst" | rftrain --trees 1 -o model
    tsfeat -m model --to csv "$FIXTURES/windows.zst" | cmp - <(chisel -k 3 --to csv "$FIXTURES/features.zst")
}

@test "--select takes a ranking as frames or CSV, or a plain list" {
    chisel --rank -k 40 "$FIXTURES/features.zst" -o ranking
    tscat --to csv ranking >ranking.csv
    columns feature <ranking >list
    names=$(paste -sd, list)
    for file in ranking ranking.csv list; do
        tsfeat --select $file "$FIXTURES/windows.zst" -o selected
        is "$(tscat --info --to csv selected | grep -c '^column,.*__')" 40
        columns "$names" <selected | cmp - <(columns "$names" <"$FIXTURES/features.zst")
    done
}

@test "an unknown feature, set or metric is named" {
    lines MemFree__mean MemFree__mode >list
    refuses 1 "list:2: 'MemFree__mode' is not METRIC__FEATURE" tsfeat --select list "$FIXTURES/windows.zst"
    lines Nothing__mean >list
    refuses 1 "no column 'Nothing', which the selection needs" tsfeat --select list "$FIXTURES/windows.zst"
    refuses 2 "no set of features is named 'all'" tsfeat -f mvts,all
}

@test "windows saved as CSV give the same features" {
    tswin --keep 'Mem*' "$FIXTURES/meminfo" -o windows
    tscat --to csv windows | tsfeat --to csv | cmp - <(tsfeat --to csv windows)
}

@test "the manual defines each of tsfresh's calculators" {
    tsfeat --list -f comprehensive | awk 'NR > 1 { sub(/__.*/, "", $1); print $1 }' | uniq >calculators
    is "$(wc -l <calculators)" 74
    while read -r name; do grep -qw "Cm $name" "$ROOT/man/vitals-features.7"; done <calculators
}

@test "a window of a million samples has its features" {
    awk 'BEGIN { print "x"; for (i = 0; i < 1000000; i++) print (i % 4 == 0) * 8 }' | tswin -w 1000000 -o window
    lines x__quantile__q_0.9 'x__fft_coefficient__attr_"abs"__coeff_250000' >list
    is "$(tsfeat --select list --to table window | awk 'NR > 1 { printf "%g %g", $6, $7 }')" '8 2e+06'
}

@test "--list describes each feature" {
    is "$(tsfeat --list -f mvts --to csv | grep -c '^mvts_.*,mvts,.')" 47
    is "$(tsfeat --list -f minimal --to csv | sed 1d | wc -l)" 10
    is "$(tsfeat --list -f efficient --to csv | sed 1d | wc -l)" 777
    is "$(tsfeat --list -f comprehensive,minimal --to csv | sed 1d | wc -l)" 783
}
