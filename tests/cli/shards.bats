#!/usr/bin/env bats
load helpers

# same_scores RANKING RANKING: each feature has the same score in both, but for rounding.
same_scores() {
    awk -F, 'NR == FNR { score[$1] = $2; count++; next }
        !($1 in score) || ($2 - score[$1]) ^ 2 > 1e-18 * (1 + $2) ^ 2 { print; wrong = 1 }
        END { exit wrong || count != FNR }' <(columns feature,score <"$1") <(columns feature,score <"$2")
}

@test "merged statistics score as one pass does, even if each shard has one class" {
    tscat --keep 'Mem*' --keep 'pg*' -o features "$FIXTURES/features.zst"
    for class in $(columns label <features | sort -u); do
        tscat --where "label=$class" features | chisel --statistics -o "$class.sums"
    done
    chisel --rank -o whole features
    chisel --merge --rank -o merged ./*.sums
    same_scores whole merged
    chisel --merge ./*.sums | chisel --merge --rank | cmp - merged
    cat ./*.sums >all
    cmp <(chisel --using all -k 1 features) <(chisel -k 1 features)
}

@test "shards may lack labels, rows or a column's values, and lie far from zero" {
    lines label,a,b,c x,,1e15,7 x,inf,1000000000000001,7 >1.csv
    lines c,label,b,a 7,y,1000000000000005,-3 7,x,1000000000000002,4 7,y,1000000000000004,1 >2.csv
    lines label,a,b,c ,1,2,3 >3.csv
    lines label,a,b,c >4.csv
    for shard in 1 2 3 4; do chisel --statistics --to csv -o $shard.sums $shard.csv; done
    tscat --where label=none 1.csv | tscat | chisel --statistics -o 5.sums
    chisel --rank -o whole {1..4}.csv
    chisel --merge --rank -o merged {1..5}.sums
    same_scores whole merged
    is "$(columns feature <merged)" b a c
    chisel --merge -o all {1..5}.sums
    is "$(chisel --using all -k 1 --to csv 3.csv)" label,b ,2
}

@test "statistics of the first release that wrote them still open" {
    is "$(lines a,b 1,2 | chisel --using "$DATA/v1/statistics" -k 1 --to csv)" b 2
}

@test "statistics and features are not taken for each other, nor unlike shards merged" {
    lines label,a x,1 >features.csv
    chisel --statistics -o sums features.csv
    refuses 1 'these are not statistics' chisel --merge features.csv
    refuses 1 'these are statistics' chisel sums
    refuses 1 'has a label' rftrain sums
    refuses 1 "sums: the labelled rows have only one class" chisel --using sums features.csv
    refuses 2 'give -k with --using' chisel --merge -k 1 sums
    for length in 10 20; do
        tswin -w $length --keep MemFree "$FIXTURES/meminfo" | tsfeat -f minimal | chisel --statistics -o $length.sums
    done
    refuses 1 'the window length is 20' chisel --merge 10.sums 20.sums
}
