#!/usr/bin/env bats
# chisel, rftrain and rfpredict
load helpers

two_classes() { lines label,a,b x,1,5 x,2,6 x,3,5 y,11,6 y,12,5 y,13,6; }

@test "chi-square equals scikit-learn's on scaled columns" {
    chisel --rank "$DATA/expected/chi_square_input.csv" | columns feature,score | sort >ours
    sed 1d "$DATA/expected/chi_square.csv" | sort | join -t, - ours >both
    is "$(awk -F, '($2 - $3) ^ 2 <= ($2 * 1e-9) ^ 2' both | wc -l)" 12
}

@test "a constant column ranks last, even below one that scores 0" {
    is "$(lines label,zero,spread,good A,0,0,0 A,0,1,0 A,0,0,0 A,0,1,0 B,0,.5,1 B,0,.5,1 B,0,.5,1 B,0,.5,1 | chisel --rank --to csv)" \
        rank,feature,score 1,good,4 2,spread,0 3,zero,0
}

@test "chisel learns from labelled rows, and passes on every row unscaled" {
    is "$(lines label,a,b x,10,1 ,99,500 skip,98,-7 y,30,1 | chisel -k 1 --to csv)" label,a x,10 ,99 skip,98 y,30
}

@test "one class or no labels is an error that says so" {
    for tool in chisel rftrain; do
        refuses 1 "only one class, 'x'" $tool < <(lines label,a x,1 x,2 skip,3)
        refuses 1 'none of the 2 rows has a label' $tool < <(lines a 1 2)
    done
}

@test "columns are matched by name, and a missing one is named" {
    two_classes | rftrain -o model
    lines a,b 2,5 12,6 | rfpredict -m model --to csv >expected
    is "$(columns predicted <expected)" x y
    lines b,a,c 5,2,0 6,12,0 | rfpredict -m model --to csv | cmp - expected
    refuses 1 "no column 'a', which the model needs" rfpredict -m model < <(lines b,c 1,2)
}

@test "awkward column and class names survive training, saving and prediction" {
    lines 'label,"q""x,[1]"' '"a,b",1' '"a,b",2' '0,8' '0,9' >x.csv
    rftrain --no-bootstrap -o model x.csv
    is "$(rfpredict -m model --to csv x.csv | sed -n '1,2p;$p')" 'label,predicted,confidence,p_0,"p_a,b"' '"a,b","a,b",1,0,1' 0,0,1,1,0
}

@test "NaN and infinities are values that a split can use" {
    lines label,a gap,NaN gap, low,-inf mid,1 mid,2 high,inf >x.csv
    rftrain --no-bootstrap --trees 1 -o model x.csv
    is "$(rfpredict -m model x.csv | columns predicted | xargs)" 'gap gap low mid mid high'
}

@test "--depth, --leaf and --balanced shape the leaves" {
    lines label,a x,1 x,1 x,1 y,1 x,2 y,3 >x.csv
    chance() { rftrain --no-bootstrap --trees 1 -o model "$@" x.csv && rfpredict -m model x.csv | columns p_y | sed -n '1p;5,6p' | xargs; }
    is "$(chance)" '0.25 0 1'
    is "$(chance --depth 1 --criterion entropy)" '0.2 0.2 1'
    is "$(chance --leaf 2)" '0.25 0.5 0.5'
    is "$(chance --balanced)" '0.4 0 1'
}

@test "--seed and --columns change the forest, and the out-of-bag score is honest" {
    awk 'BEGIN { srand(1); print "label,a,b,c"; for (i = 0; i < 600; i++) print i % 2 "," rand() "," rand() "," rand() }' >noise.csv
    for options in '' '--seed 1' '--columns all'; do
        # shellcheck disable=SC2086 # several words
        rftrain $options -o model noise.csv
        rfpredict -m model noise.csv | cksum
    done >sums
    is "$(sort -u sums | wc -l)" 3
    holds "$(rfpredict -m model noise.csv | figure accuracy) > 0.99"
    holds "$(tscat --info --to csv model | sed -n 's/^recipe,oob_accuracy,//p') < 0.6"
}

@test "a conflicting recipe is named" {
    cd "$BATS_TEST_TMPDIR"
    tswin "$FIXTURES/runs/1/vmstat" --keep 'pg*' | tslabel "$FIXTURES/labels.csv" | tsfeat -f minimal | rftrain --trees 3 -o model
    features() { tswin "$FIXTURES/vmstat" "$@" | tsfeat -f minimal; }
    refuses 1 'the window length is 30 samples, but the model has 60' rfpredict -m model < <(features -w 30)
    refuses 1 'the period is 0.2 s, but the model has 0.1' rfpredict -m model < <(features --period 0.2)
    refuses 1 'differencing differs' rfpredict -m model < <(features --counters none)
    features | tscat --to csv | rfpredict -m model --to csv | cmp - <(features | rfpredict -m model --to csv)
}

@test "a committee gives the mean, and each member's probabilities" {
    lines label,a x,1 y,9 | rftrain --no-bootstrap -o first
    lines label,b y,1 z,9 | rftrain --no-bootstrap -o second
    is "$(lines a,b 9,9 | rfpredict -m first -m second --to csv)" \
        predicted,confidence,p_x,p_y,p_z,p1_x,p1_y,p1_z,p2_x,p2_y,p2_z y,0.5,0,0.5,0.5,0,1,0,0,0,1
}

@test "a large file, which is mapped, gives what a pipe gives, and its faults are found" {
    chisel -k 200 -o narrow "$FIXTURES/features.zst"
    # shellcheck disable=SC2046 # several words
    tscat -o large $(yes narrow | head -n 40)
    holds "$(stat -c %s large) > 6 * 2 ^ 20"
    cat large "$FIXTURES/features.zst" >then-compressed
    tscat -o then-wider large "$FIXTURES/features.zst" "$FIXTURES/features.zst" large
    cat large large >twice
    predict() { rfpredict -m "$FIXTURES/node.model" "$@"; }
    for file in large then-compressed then-wider twice; do
        predict <(cat $file) >expected
        predict -j 3 $file | cmp - expected
        predict -j 1 <$file | cmp - expected
    done
    is "$(predict --set app=a large | columns app | sort -u)" a
    head -c -5000 large >short
    refuses 1 "short: after row $(($(tscat --to csv large | wc -l) - 4)): the stream is cut short" predict short
    cp large changed
    printf '\377\376' | dd of=changed bs=1 seek=$(($(stat -c %s large) - 500)) conv=notrunc status=none
    refuses 1 'checksum is wrong' predict changed
}

@test "training on a large file, in place, gives what a pipe gives, and its faults are found" {
    chisel -k 200 -o narrow "$FIXTURES/features.zst"
    # shellcheck disable=SC2046 # several words
    tscat -o large $(yes narrow | head -n 40)
    tslabel --clear -o unlabelled large
    cat large narrow >then-more
    cat unlabelled large >labelled-later
    for file in large then-more labelled-later; do
        rftrain --trees 3 <(cat $file) >expected
        rftrain --trees 3 -j 3 $file | cmp - expected
        rftrain --trees 3 -j 1 <$file | cmp - expected
    done
    head -c -5000 large >short
    refuses 1 'the stream is cut short' rftrain short
    printf '\377\376' | dd of=large bs=1 seek=$(($(stat -c %s large) - 500)) conv=notrunc status=none
    refuses 1 'checksum is wrong' rftrain large
}

@test "memory does not grow with a file of features" {
    needs_true_memory
    tscat -o small "$FIXTURES/features.zst" "$FIXTURES/features.zst" "$FIXTURES/features.zst"
    tscat -o large small small small small small
    peak() { peak_kib rfpredict -j 1 -m "$FIXTURES/node.model" "$1"; }
    holds "$(peak large) < $(peak small) + 8192"
}

@test "a cut model is refused by every stage that reads it" {
    head -c -40 "$FIXTURES/node.model" >model
    for tool in tswin tsfeat rfpredict; do refuses 1 'cut short' $tool -m model </dev/null; done
}

@test "the demo diagnoses runs that it has not seen" {
    "$ROOT/pipelines/demo" "$DATA/node" out >shown
    grep -q macro_f1 shown
    holds "$(figure macro_f1 <out/predictions) > 0.85"
}
