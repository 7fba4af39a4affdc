#!/usr/bin/env bats
# rftrain: parts, merging and random thresholds
load helpers

# rows SEED COUNT: three classes that overlap, with some values missing.
rows() {
    awk -v seed="$1" -v count="$2" 'BEGIN { srand(seed); print "label,a,b,c"
        for (i = 0; i < count; i++) print "c" i % 3 "," i % 3 + 2 * rand() "," rand() "," (i % 7 ? rand() * (i % 3) : "") }'
}

# recipe MODEL NAME
recipe() {
    python -c 'import msgpack, sys; print(next(msgpack.Unpacker(open(sys.argv[1], "rb")))["recipe"].get(sys.argv[2]))' "$@"
}

@test "parts merged in any order are the whole forest" {
    rows 1 300 >rows.csv
    for options in --no-bootstrap '--no-bootstrap --thresholds random --balanced --criterion entropy' '--seed 4'; do
        read -ra words <<<"--trees 10 $options"
        rftrain "${words[@]}" -o whole rows.csv
        for k in 1 2 3; do rftrain "${words[@]}" --part $k/3 -o "$k" rows.csv; done
        rftrain --merge -o merged 3 1 2
        cmp <(tscat --to jsonl whole) <(tscat --to jsonl merged)
        [[ $options != --no-bootstrap* ]] || cmp whole merged
    done
    is "$(recipe merged oob_accuracy)" None
}

@test "forests of different rows merge, with their columns in any order" {
    rows 1 90 >one.csv
    rows 2 60 | awk -F, -v OFS=, '{ print $4, $3, $1, $2 }' >two.csv
    rftrain --trees 4 -o one one.csv
    rftrain --trees 4 --depth 2 -o two two.csv
    rftrain --merge -o both one two
    paste -d, <(rfpredict -m both one.csv | columns p_c1) <(rfpredict -m one -m two one.csv | columns p_c1) >pairs
    is "$(awk -F, '($1 - $2) ^ 2 < 1e-24' pairs | wc -l)" 90
    is "$(tscat --to jsonl both | grep -c '"rows":50')" 3
    is "$(recipe both depth)" None
    holds "$(recipe both trees) == 8"
}

@test "a merge names what does not fit, and writes nothing" {
    rows 1 30 >rows.csv
    grow() { rftrain --trees 3 -o "$@"; }
    for k in 1 2 3; do grow $k --part $k/3 rows.csv; done
    grow whole rows.csv
    grow deep --part 2/3 --depth 4 rows.csv
    cut -d, -f1-3 rows.csv | grow narrow
    grep -v c2 rows.csv | grow fewer
    gbtrain --trees 1 -o boosted rows.csv
    merge() { rftrain --merge -o merged "$@"; }
    refuses 1 'part 2 of 3 is missing' merge 1 3
    refuses 1 'part 3 of 3 is missing' merge 1 2
    refuses 1 '2: is part 2, and so is 2' merge 1 2 2 3
    refuses 1 'whole: is not one of 3 parts' merge 1 2 3 whole
    refuses 1 "deep: 'depth' is 4, but 1 has 0" merge 1 deep 3
    refuses 1 "narrow: no column 'c', which whole has" merge whole narrow
    refuses 1 "whole: has the class 'c2', which fewer lacks" merge fewer whole
    refuses 1 "boosted: its learner is 'boosting'" merge whole boosted
    refuses 1 rows.csv merge whole rows.csv
    refuses 2 'needs the files' merge
    refuses 2 'grows no trees' merge --depth 3 whole
    [ ! -e merged ]
}

@test "forests of different windows do not merge" {
    awk 'BEGIN { print "time,label,a"; for (i = 0; i < 80; i++) print i "," (i < 40) "," i }' >samples.csv
    grow() { tswin -w "$2" -s "$3" samples.csv | tsfeat | rftrain --trees 1 -o "$1"; }
    grow first 8 4
    grow longer 10 4
    grow denser 8 2
    refuses 1 'longer: the window length is 10 samples, but first has 8' rftrain --merge first longer
    refuses 1 "denser: 'step' is 2, but first has 4" rftrain --merge first denser
}

@test "--part refuses what is not a share" {
    for part in 0/2 3/2 2 1/2x 1/-2 ''; do refuses 2 '--part takes K/N' rftrain --part "$part" </dev/null; done
    refuses 2 'needs at least 5 trees' rftrain --trees 4 --part 1/5 </dev/null
}

@test "random thresholds fall evenly in a gap" {
    lines label,a x,0 x,0 y,100 y,100 | rftrain --thresholds random --no-bootstrap --trees 2000 -o model
    is "$(lines a 0 20 70 100 | rfpredict -m model | columns p_y | awk '{ printf "%.1f\n", $1 }')" 0.0 0.2 0.7 1.0
}

@test "a tree with random thresholds parts its rows as it did in training" {
    { rows 3 1500 && lines c0,inf,2,1 c1,-inf,3,1 c2,1e308,-1e308,1; } >rows.csv
    rftrain --thresholds random --no-bootstrap --trees 5 -o model rows.csv
    is "$(rfpredict -m model rows.csv | columns label,predicted,confidence | sort -u)" c0,c0,1 c1,c1,1 c2,c2,1
}
