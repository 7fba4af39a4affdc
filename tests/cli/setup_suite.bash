# shellcheck shell=bash
# Makes the files that the tests and the manual's examples share, from the first runs of our recording.

# first_runs ROUND DIRECTORY
first_runs() {
    mkdir -p "$2"
    for source in meminfo vmstat procstat; do
        zstd -dc "$data/node/$1/$source.zst" | sed -n 1,3201p >"$2/$source"
    done
}

setup_suite() {
    set -o pipefail
    data=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../data")
    mkdir "$BATS_SUITE_TMPDIR/fixtures"
    cd "$BATS_SUITE_TMPDIR/fixtures" || return
    cp "$data/node/labels.csv" "$data"/nagios/* .
    first_runs train runs/1
    first_runs test new/1
    cp new/1/* .
    ln -s new/1 store
    tscat --print time --print node meminfo | sed -n '1p; 200p' | xargs |
        awk '{ print "JobID|State|Start|End|NodeList\n4412|COMPLETED|" $1 "|" $3 "|" $2 }' >sacct.txt
    tsjoin runs/1/* | tswin --trim 20 | tslabel labels.csv -z -o windows.zst
    tsfeat -z -o features.zst windows.zst
    tslabel --clear -z -o pool.zst features.zst
    chisel -k 200 features.zst | rftrain --trees 30 -o node.model
    tswin --trim 20 runs/1/meminfo | tslabel labels.csv | tsfeat | chisel -k 50 | rftrain --trees 30 -o mem.model
    tsjoin new/1/* | tswin -m node.model | tslabel labels.csv | tsfeat -m node.model -z -o test.zst
    cd - >/dev/null || return
}
