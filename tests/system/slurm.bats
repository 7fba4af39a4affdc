#!/usr/bin/env bats
load ../cli/helpers
load cluster

setup_file() {
    start_cluster
    mkdir -p "$BATS_FILE_TMPDIR/my data"
    cd "$BATS_FILE_TMPDIR/my data" || return
    cp "$DATA/node/labels.csv" .
    for part in train test; do
        for folder in 0 1 2 3 4 5; do
            mkdir -p $part/$folder
            zstd -dc "$DATA/node/$part/meminfo.zst" |
                sed -n "1p; $((2 + folder * 800)),+799p" >$part/$folder/meminfo
        done
    done
}

teardown_file() { stop_cluster; }

# experiment OPTION... OUT [ARGUMENT]...
experiment() {
    local options=()
    while [[ $1 == --* ]]; do options+=("$1") && shift; done
    exec "$ROOT/pipelines/experiment" "${options[@]}" "$BATS_FILE_TMPDIR/my data" "$@" \
        TRIM=20 SET=minimal KEEP=50 SHARDS=6 PARTS=2 VOTES=3 3>&-
}

# before TOOL COMMANDS: the tool does that first.
before() {
    mkdir -p bin
    printf '#!/bin/bash\n%s\nexec %s "$@"\n' "$2" "$(command -v "$1")" >"bin/$1"
    chmod +x "bin/$1"
    PATH=$PWD/bin:$PATH
}

running() { [ "$(squeue -h -t running | wc -l)" -ge "$1" ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }

@test "job arrays give the files of make -j, though a shard is killed and a node is lost" {
    (experiment local -j 2 sharded.csv votes.csv)
    before tsfeat "echo \$SLURMD_NODENAME >>$PWD/nodes; mkdir $PWD/killed 2>/dev/null && kill -KILL 0"
    before rftrain "[[ \$* == *--part\ 2/2* ]] && mkdir $PWD/lost 2>/dev/null &&
        scontrol update nodename=\$SLURMD_NODENAME state=down reason='bad memory' && sleep 60"
    (experiment --slurm --time=5 cluster sharded.csv votes.csv) 2>&1 | tee log
    grep -q 'work_parts_2.model did not finish' log
    is "$(grep -c 'features did not finish' log)" 1
    is "$(sort -u nodes)" n01 n02
    for file in sharded.model sharded.csv votes.csv; do cmp local/$file cluster/$file; done
    is_empty "$(find cluster/work -name 'tmp.*')"
    is_empty "$(experiment --slurm cluster sharded.csv votes.csv 2>&1 | sed '/up to date/d')"
    scontrol update nodename="$(sinfo -h -t down -o %N)" state=resume
}

@test "a step that keeps failing stops the run, and its log is shown" {
    before tsjoin 'echo no such luck >&2; exit 1'
    run -1 experiment --slurm out work/test.samples
    is "$(grep -c ': job ' <<<"$output")" 3
    [[ $output == *'no such luck'*'work_test.samples failed 3 times'* ]]
    run -2 experiment --slurm out mistyped.csv
    [[ $output == *"No rule to make target 'mistyped.csv'"* ]]
    run -1 experiment --slurm --partition=none out work/test.samples
    [[ $output == *'invalid partition'* ]]
}

@test "an interrupt cancels the jobs, and a run that was killed is taken up" {
    before tsjoin "echo >>$PWD/tries; until [ -e $PWD/go ]; do sleep 0.1; done"
    experiment --slurm out work/test.samples &
    eventually has_lines 1 tries
    kill -TERM $!
    eventually queue_is_empty
    experiment --slurm out work/test.samples &
    eventually has_lines 2 tries
    kill -KILL $!
    experiment --slurm out work/test.samples 2>log &
    touch go
    wait $!
    tscat out/work/test.samples >/dev/null
    is_empty "$(cat log)"
}

lists_as_ended() { sacct -P -o JobID,JobName,Start,End,NodeList | tee jobs | grep "^$1|" | grep -v Unknown; }

# Samples of both nodes and a third, every second from the first time to the last.
samples() { echo time,node,x && seq "$1" "$2" | awk '{ for (n = 1; n <= 3; n++) print $1 ",n0" n ",0" }'; }

@test "tslabel reads the jobs of sacct, and the drains of sacctmgr" {
    eventually nodes_are_idle
    first=$(date +%s)
    job=$(sbatch --parsable --nodes 2 --job-name 'my app, v2' --wrap 'srun sleep 3')
    scancel "$(sbatch --parsable --hold --wrap true)"
    eventually lists_as_ended "$job"
    IFS='|' read -r start end < <(SLURM_TIME_FORMAT=%s sacct -nXP -j "$job" -o Start,End)
    samples "$first" $((end + 2)) | tslabel jobs | tscat --where "job=$job" -o labelled
    is "$(columns time,node <labelled)" "$(samples "$start" $((end - 1)) | grep 'n0[12]' | cut -d, -f1,2)"
    is "$(tscat --where 'app=my app, v2' labelled | columns job | sort -u)" "$job"

    scontrol update nodename=n02 state=drain reason='a fan, again'
    events() { sacctmgr -P show event format=NodeName,TimeStart,TimeEnd,State | tee events | grep -q DRAIN; }
    eventually events
    now=$(date +%s)
    is "$(samples "$now" "$now" | tslabel events | columns node,label)" n01, n02,DRAIN n03,
}
