#!/usr/bin/env bats
# gbtrain, mlptrain and svmtrain, and what all four trainers have in common
load helpers

TRAINERS=(rftrain gbtrain mlptrain svmtrain)

# blobs SEED ROWS SPREAD: three classes around the corners of a triangle, half of the rows in x.
blobs() {
    awk -v seed="$1" -v rows="$2" -v spread="$3" 'function noise() { return spread * (rand() + rand() + rand() - 1.5) }
        BEGIN { srand(seed); print "label,a,b,idle"
                for (i = 0; i < rows; i++) { k = i % 4; print substr("xxyz", k + 1, 1) "," 1e6 * ((k == 2) + noise()) "," (k == 3) + noise() "," rand() } }'
}

# agree TOLERANCE FILE: the CSV of numbers on standard input is the file's, row for row.
agree() {
    paste -d, - "$2" | awk -F, -v most="$1" -v rows="$(wc -l <"$2")" '
        { for (i = 1; i <= NF / 2; i++) if (NF % 2 || !(($i - $(i + NF / 2)) ^ 2 <= most ^ 2)) { print; bad = 1 } }
        END { exit bad || NR != rows }'
}

setting() { tscat --info --to csv "$1" | sed -n "s/^recipe,$2,//p"; }

@test "every trainer diagnoses rows that it has not seen, and ranks a column of noise last" {
    blobs 1 400 0.5 >train.csv
    for tool in "${TRAINERS[@]}"; do
        $tool -o model train.csv
        holds "$(blobs 2 400 0.5 | rfpredict -m model | figure macro_f1) > 0.9"
        tscat --info --to csv model | tail -n 1 | grep '^importance,idle,'
    done
}

@test "models and predictions are the same bytes for any -j and instruction set" {
    chisel -k 300 -o features "$FIXTURES/features.zst"
    for command in 'rftrain --trees 9' 'gbtrain --trees 3' 'mlptrain --epochs 2 --batch 200 --hidden 300,9' svmtrain; do
        $command -j 1 -o first features
        rfpredict -j 1 -m first features >expected
        for level in $(instruction_sets); do
            VITALS_CPU=$level $command -j 11 features | cmp - first
            VITALS_CPU=$level rfpredict -j 3 -m first features | cmp - expected
        done
    done
}

@test "--seed changes the model" {
    blobs 1 60 1 >x.csv
    for command in 'gbtrain --columns 1' 'mlptrain --epochs 2' svmtrain; do
        for seed in 0 1; do $command --seed $seed -o model x.csv && rfpredict -m model x.csv | cksum; done >sums
        is "$(sort -u sums | wc -l)" 2
    done
}

@test "eight rows, each of its own kind, with awkward names, are learnt" {
    lines 'label,"q""x,[1]",a b,c,d' '"a,b",9,0,0,0' '"a,b",8,1,0,0' 0,0,9,0,1 0,1,8,0,0 é,0,0,9,0 é,0,1,8,1 z,0,0,1,9 z,1,0,0,8 >x.csv
    for tool in "${TRAINERS[@]}"; do
        $tool -o model x.csv
        is "$(rfpredict -m model x.csv | figure accuracy)" 1
        is "$(rfpredict -m model --to csv x.csv | sed -n 1p)" 'label,predicted,confidence,p_0,"p_a,b",p_z,p_é'
    done
}

@test "one row of each class, or columns that say nothing, still give a model" {
    for tool in gbtrain mlptrain svmtrain; do
        lines label,a x,1 y,2 | $tool -o model
        is "$(lines a 1 2 | rfpredict -m model | columns predicted)" x y
        lines label,a x,1 y,1 y,1 y,1 | $tool -o model
        is "$(lines a 7 | rfpredict -m model | columns predicted)" y
        refuses 1 "only one class, 'x'" $tool < <(lines label,a x,1 x,2)
    done
}

@test "NaN, infinities and the largest numbers give probabilities that sum to 1" {
    lines label,a,wild,none,tiny x,1,inf,,0 x,2,-1.7e308,,5e-324 x,,1.7e308,,0 x,-inf,,,0 y,8,1.7e308,,0 y,9,-inf,,5e-324 y,inf,,,0 y,7,0,,0 >x.csv
    for tool in "${TRAINERS[@]}"; do
        $tool -o model x.csv
        is "$(rfpredict -m model x.csv | columns predicted | sed 3d | xargs)" 'x x x y y y y'
        is "$(lines a,wild,none,tiny NaN,,, inf,inf,inf,inf -1e308,-1e308,1,1e308 | rfpredict -m model |
            columns p_x,p_y | awk -F, '/^[0-9]/ && ($1 + $2 - 1) ^ 2 < 1e-20' | wc -l)" 3
    done
}

@test "--balanced gives a rare class its due" {
    { lines label,a && for _ in $(seq 10); do lines x,0 x,0 x,0 x,0 x,0 x,0 x,1 x,1 y,1; done; } >x.csv
    for tool in "${TRAINERS[@]}"; do
        for option in --seed=0 --balanced; do $tool $option -o model x.csv && lines a 1 | rfpredict -m model | columns predicted; done >found
        is "$(cat found)" x y
    done
}

@test "the four kinds of model make one committee" {
    blobs 1 80 0.5 >x.csv
    for tool in "${TRAINERS[@]}"; do $tool -o "$tool" x.csv; done
    rfpredict -m rftrain -m gbtrain -m mlptrain -m svmtrain -o all x.csv
    for i in 1 2 3 4; do
        is "$(columns p${i}_y <all)" "$(rfpredict -m "${TRAINERS[i - 1]}" x.csv | columns p_y)"
    done
}

@test "boosting takes Newton's step from the prior, within --leaves, --depth, --leaf and --l2" {
    lines label,a x,1 x,1 y,2 y,2 >x.csv
    chance() { gbtrain --trees 1 --rate 0.5 -o model "$@" x.csv && rfpredict -m model x.csv | columns p_y | sort -u; }
    lines 0.268941421 0.731058579 >expected
    chance | agree 1e-9 expected
    lines 0.377540669 0.622459331 >expected
    chance --l2 0.5 | agree 1e-9 expected
    is "$(chance --leaf 3)" 0.5
    blobs 1 400 2 | sed s/^z/y/ >x.csv
    is "$(chance --leaves 5 | wc -l)" 5
    is "$(chance --depth 2 | wc -l)" 4
}

@test "boosting grows the trees that LightGBM grows" {
    gbtrain --trees 4 --leaves 5 --leaf 3 -o ours "$DATA/expected/lightgbm_rows.csv"
    gbtrain --import "$DATA/expected/lightgbm_multiclass.txt" -o theirs "$DATA/expected/lightgbm_rows.csv"
    rfpredict -m theirs "$DATA/expected/lightgbm_rows.csv" | columns p_2,p_9,p_10 >expected
    rfpredict -m ours "$DATA/expected/lightgbm_rows.csv" | columns p_2,p_9,p_10 | agree 1e-6 expected
    # With this many rows, histograms come from subtraction.
    for _ in $(seq 50); do cat "$DATA/expected/lightgbm_rows.csv"; done | gbtrain --trees 4 --leaves 5 --leaf 125 -o ours
    rfpredict -m ours "$DATA/expected/lightgbm_rows.csv" | columns p_2,p_9,p_10 | agree 1e-6 expected
}

@test "an imported LightGBM model gives LightGBM's probabilities" {
    at=$DATA/expected/lightgbm
    gbtrain --import "${at}_multiclass.txt" -o model "${at}_rows.csv"
    rfpredict -m model "${at}_probes.csv" | columns p_2,p_9,p_10 | agree 1e-14 "${at}_multiclass.csv"
    for kind in binary averaged; do
        sed 's/$/ \r/' "${at}_$kind.txt" | gbtrain --import - --classes well,ill -o model "${at}_rows.csv"
        rfpredict -m model "${at}_probes.csv" | columns p_well,p_ill | agree 1e-14 "${at}_$kind.csv"
    done
    gbtrain --import "${at}_multiclass.txt" -o model
    sed 1s/.*/freemem,page_faults,c,label/ "${at}_probes.csv" | rfpredict -m model | columns p_0,p_1,p_2 | agree 1e-14 "${at}_multiclass.csv"
}

@test "a LightGBM model that cannot be reproduced is refused, with its line" {
    model=$DATA/expected/lightgbm_binary.txt
    edited() { sed "$1" "$model" >edited.txt && refuses 1 "$2" gbtrain --import edited.txt; }
    edited 's/^objective=.*/objective=regression/' "edited.txt:7: the objective is 'regression'"
    edited 's/^decision_type=[0-9]*/decision_type=1/' 'categorical features'
    edited 's/^decision_type=[0-9]*/decision_type=6/' zero_as_missing
    edited 's/^is_linear=0/is_linear=1/' 'linear trees'
    edited 's/^left_child=[-0-9]*/left_child=0/' 'a node leads nowhere'
    edited 's/^split_feature=[0-9]*/split_feature=3/' 'a split is not valid'
    edited 's/^threshold=[^ ]* /threshold=/' 'lists of different lengths'
    edited 30q 'cut short'
    edited 1d 'not a LightGBM text model'
    refuses 1 'has 2 classes, but 3 are named' gbtrain --import "$model" --classes a,b,c
    refuses 1 "no one column matches the model's 'Column_0'" gbtrain --import "$model" - < <(lines a,b 1,2)
}

@test "a perceptron learns what no plane can part" {
    awk 'BEGIN { srand(1); print "label,a,b"; for (i = 0; i < 200; i++) print (i + int(i / 2)) % 2 "," i % 2 + rand() / 2 "," int(i / 2) % 2 + rand() / 2 }' >x.csv
    mlptrain --hidden 20,10 --rate 0.01 -o model x.csv
    is "$(rfpredict -m model x.csv | figure accuracy)" 1
    holds "$(setting model epochs_run) < 200"
    svmtrain -o model x.csv
    holds "$(rfpredict -m model x.csv | figure accuracy) < 0.8"
    for bad in 0 '10,' 1.5 '' 5x; do refuses 2 '--hidden takes' mlptrain --hidden "$bad" x.csv; done
}

@test "an SVM is as sure as it is right, even where it can learn the noise by heart" {
    excess() { rfpredict -m model | columns label,predicted,confidence | awk -F, '{ sum += $3 - ($1 == $2) } END { print sum / NR }'; }
    blobs 1 1000 1 | svmtrain -o model
    holds "($(blobs 2 3000 1 | excess)) ^ 2 < 0.04 ^ 2"
    # Each run has a label by chance, and five rows that are the same.
    noise() {
        awk -v seed="$1" 'BEGIN { srand(seed); printf "run,label"; for (k = 0; k < 80; k++) printf ",c%d", k; print ""
            for (run = 0; run < 60; run++) { row[run] = run "," run % 2; for (k = 0; k < 80; k++) row[run] = row[run] "," rand() }
            for (i = 0; i < 300; i++) print row[i % 60] }'
    }
    noise 1 | svmtrain -o model
    holds "$(noise 2 | excess) < 0.25"
    noise 1 | svmtrain --folds 1 -o model
    holds "$(noise 2 | excess) > 0.25"
}

@test "--penalty l1 leaves a column of noise out" {
    blobs 1 200 0.5 >x.csv
    svmtrain --penalty l1 --cost 0.02 x.csv | tscat --info --to csv | grep -x importance,idle,0
    svmtrain --loss hinge -o model x.csv
    holds "$(rfpredict -m model x.csv | figure accuracy) > 0.9"
    refuses 2 'only with --loss squared-hinge' svmtrain --penalty l1 --loss hinge x.csv
}

@test "a network whose layers do not fit is refused" {
    blobs 1 40 1 | mlptrain --hidden 2 --epochs 1 -o model
    without_row() {
        python -c 'import msgpack, sys, zlib
frames = list(msgpack.Unpacker(open("model", "rb")))[:-1]
del frames[int(sys.argv[1])]
data = b"".join(map(msgpack.packb, frames))
rows = sum(isinstance(frame, list) for frame in frames)
sys.stdout.buffer.write(data + msgpack.packb({"end": rows, "crc32": zlib.crc32(data)}))' "$1"
    }
    for row in 1 5 9 14 -1; do
        without_row $row >damaged
        refuses 1 'its layers do not fit together' rfpredict -m damaged </dev/null
    done
}

@test "every kind of model of format version 1 gives what it gave" {
    cd "$DATA/v1"
    for kind in boosting relative perceptron svm; do
        tswin -m $kind.model samples.zst | tsfeat -m $kind.model | rfpredict -m $kind.model |
            columns p_cachecopy,p_healthy,p_memleak | agree 1e-12 $kind.csv
    done
}
