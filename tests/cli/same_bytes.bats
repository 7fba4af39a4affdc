#!/usr/bin/env bats
load helpers

# random_samples SEED: of an odd size, with constant, huge, tiny, tied and missing values.
random_samples() {
    awk -v state="$1" 'function below(n) { state = state * 16807 % 2147483647; return state % n }
        BEGIN { below(1); metrics = 1 + below(19); rows = 150 + below(100)
                printf "label"; for (m = 0; m < metrics; m++) { printf ",m%d", m; kind[m] = below(5) }; print ""
                for (row = 0; row < rows; row++) {
                    printf "%s", row % 150 < 50 ? "healthy" : "c" int(row / 50 % 3)
                    for (m = 0; m < metrics; m++)
                        printf ",%s", kind[m] == 0 ? 7 : kind[m] == 1 ? below(3) : kind[m] == 2 ? below(999) "e" (below(60) - 30) : \
                            kind[m] == 3 && row % 70 < 9 ? "" : (below(2000) - row) / 8
                    print "" } }'
}

@test "random samples give the same bytes at every stage, for any -j and instruction set" {
    stages() {
        tsfeat -j "$1" -f mvts,efficient -o features windows
        chisel -k 61 features -o chosen
        rftrain -j "$1" --trees 7 -o forest chosen 2>/dev/null
        gbtrain -j "$1" --trees 3 --relative -o boosted chosen 2>/dev/null
        rfpredict -j "$1" -m forest -m boosted --explain 2 chosen -o predictions
        cksum features chosen forest boosted predictions
    }
    for seed in 101 2002 30003; do
        random_samples $seed | tswin -w $((9 + seed % 23)) -s 3 -o windows
        VITALS_CPU=scalar stages 1 >expected
        threads=$((seed % 3))
        for level in $(instruction_sets); do
            VITALS_CPU=$level stages $((threads += 2)) | diff expected -
        done
    done
}
