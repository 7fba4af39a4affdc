#!/usr/bin/env bats
# The pages in Chromium: light, dark, narrow, in print and with scripts off. The pictures stay in BUILD/pages.
load ../cli/helpers
load ../cli/checks

setup_file() { python3 "$ROOT/tests/cli/simulate_week.py" 1 "$BATS_FILE_TMPDIR"; }
setup() { mkdir -p "$BUILT/pages" && cd "$BUILT/pages" && week=("$BATS_FILE_TMPDIR"/{store.csv,sacct.txt,syslog}); }

# browse NAME ROWS
browse() {
    holds "$(wc -c <"$1.html") < 5000000"
    python3 "$ROOT/tests/system/browse.py" "$1.html" "$2"
    pdftotext -layout "$1.pdf"
}

@test "one node" {
    forensics -o 1.html --where node=r3n01 "${week[@]}"
    browse 1 0
    grep Timeline 1.txt
}

@test "8 nodes" {
    forensics -o 8.html --where 'node=r3n0[1-8]' "${week[@]}"
    browse 8 8
}

@test "128 nodes, whose print has the incidents that the screen folds away" {
    forensics -o 128.html "${week[@]}"
    browse 128 128
    is "$(grep -cE '^[[:space:]]*[0-9]+ +job-crash' 128.txt)" "$(grep -c ^crash "$BATS_FILE_TMPDIR/causes.csv")"
}

@test "10,000 nodes" {
    awk 'BEGIN { print "time,node,cpu.busy,temp.cpu"
        for (m = 0; m < 240; m++) for (n = 0; n < 10000; n++) if (n >= 64 || m < 100 || m > 130)
            printf "%d,node%05d,0.%d,%d\n", 1800000000 + 300 * m, n, 50 + (m * n) % 9, (n % 50 == 7 && (m - n / 50) ^ 2 < 9 ? 98 : 60) }' >"$BATS_TEST_TMPDIR/large.csv"
    forensics -o 10000.html "$BATS_TEST_TMPDIR/large.csv"
    browse 10000 262
    grep '9738 nodes with no finding' 10000.txt
}

@test "a job" {
    "$ROOT/pipelines/job" -o job.html "$(grep -m 1 ,hot "$BATS_FILE_TMPDIR/blame.csv" | cut -d, -f1)" "${week[@]}"
    browse job 0
    grep 'the odd one' job.txt
}
