#!/usr/bin/env bats
# Real jobs under a real Slurm, beside reportseff.
load ../cli/helpers
load cluster

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/reports"
    lines "JOB_REPORTS=$BATS_FILE_TMPDIR/reports" "export VITALS_HISTORY=$BATS_FILE_TMPDIR/history SLURM_CONF=$SLURM_CONF PATH=$PATH" >"$BATS_FILE_TMPDIR/slurm.env"
    printf '#!/bin/sh\nVITALS_RULES_DIR=%s exec %s\n' "$BATS_FILE_TMPDIR" "$ROOT/pipelines/slurm/epilog" | install /dev/stdin "$BATS_FILE_TMPDIR/epilog"
    more_settings=$(lines JobAcctGatherType=jobacct_gather/linux JobAcctGatherFrequency=1 "Epilog=$BATS_FILE_TMPDIR/epilog") node_settings=RealMemory=2000 start_cluster
}

teardown_file() { stop_cluster; }

job() { "$ROOT/pipelines/job" "$@"; }
has_ended() { sacct -nPj "$1" -o End | tee ends | grep -q . && ! grep -q Unknown ends; }

# agrees OPTION...: submits a job, and sets $id.
agrees() {
    id=$(sbatch --parsable --wait -o /dev/null --time=10 "$@") || true
    eventually has_ended "$id"
    ours=$(job --to frames "$id" | tscat --print cpu_efficiency --print memory_efficiency | awk '{ print 100 * $1, 100 * $2 }')
    theirs=$("$BUILT/reportseff/bin/reportseff" --parsable --no-color --format CPUEff,MemEff "$id" | tail -n 1 | tr '|' ' ')
    echo "# job $id: ours $ours, reportseff's $theirs" >&3
    awk '{ exit !($1 > 0 && $2 > 0 && ($1 / $3 - 1) ^ 2 < 0.0025 && ($2 / $4 - 1) ^ 2 < 0.0025) }' <<<"$ours $theirs"
}

@test "one busy CPU of two" {
    agrees -c 2 --mem=1000 --wrap 'tsinject --rate 100 --limit 300 --seconds 20 memory & tsinject --seconds 20 spin; wait'
    job "$id" | grep -E '^Job [0-9]+ \(wrap\) completed after 2. s'
    eventually test -s "$BATS_FILE_TMPDIR/reports/$id.n01.html"
    grep "^Job $id " "$BATS_FILE_TMPDIR/reports/$id.n01.txt"
}

@test "a step on two nodes" {
    agrees -N 2 -n 2 --mem=600 --wrap 'srun sh -c "tsinject --rate 100 --limit 200 --seconds 20 memory & tsinject --seconds 10 spin; wait"'
}

@test "a job that fails" {
    agrees --mem=500 --wrap 'tsinject --rate 100 --limit 400 --seconds 10 memory & tsinject --seconds 10 spin; wait; exit 3'
    job "$id" | grep 'failed after 1. s, with exit code 3'
}
