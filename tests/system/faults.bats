#!/usr/bin/env bats
load ../cli/helpers
load jobs

export FAULTS=$BATS_FILE_TMPDIR/faults.so

setup_file() { "${CC:-cc}" -D_GNU_SOURCE -O1 -shared -fPIC -o "$FAULTS" "$BATS_TEST_DIRNAME/faults.c"; }

# sweep FAULT
sweep() {
    local command wrong=0
    make_inputs
    mkdir old
    echo old >old/result
    cp states.model state old
    lines node,start,end,label n9,0,4,hog >old/labels.csv
    while read -ra command; do
        python3 "$BATS_TEST_DIRNAME/sweep.py" "$1" "${command[@]}" | tee -a swept || wrong=1
    done < <(jobs_of_every_tool)
    awk '/^[a-z]/ { faults += $2 } END { print "# " faults " faults" }' swept >&3
    [ $wrong = 0 ]
}

@test "every tool is in the sweep, but tsproc, whose result is never twice the same" {
    is "$( (jobs_of_every_tool && echo tsproc) | cut -d' ' -f1 | sort -u)" "$(basename -s .c "$ROOT"/cmd/*.c)"
}

@test "each allocation fails in turn" { sweep memory; }

@test "the disk fills at each write in turn" { sweep disk; }

@test "a kill at each step of writing leaves every file whole, and the next run clears up" { sweep kill; }

@test "Ctrl-C at each step of writing leaves every file whole, and nothing else" { sweep interrupt; }

@test "on NFS too, runs that write one file at once leave each other's temporary files alone" {
    mkfifo slow
    on_nfs() { FAULT_NFS=1 LD_PRELOAD=$FAULTS "$@"; }
    on_nfs tscat --to csv -o result slow 3>&- &
    exec 5>slow
    lines a 1 | on_nfs tscat --to csv -o result 5>&-
    is "$(ls result*)" result result.vitals-0.tmp
    lines a 2 >&5
    exec 5>&-
    wait $!
    is "$(cat result*)" a 2
}

@test "the next pipeline clears the folder of one that was killed, and not of one that runs" {
    mkdir tmp
    mkfifo waiting killed
    export TMPDIR=$PWD/tmp
    "$ROOT/pipelines/crossval" --folds 2 waiting >predictions 3>&- &
    exec 5>waiting
    running=$! own=$(ls tmp)
    setsid "$ROOT/pipelines/crossval" killed 3>&- 5>&- &
    exec 6>killed
    kill -KILL -- -$!
    for lock in tmp/*/.claimed; do [[ $lock == */$own/* ]] || flock "$lock" true; done
    is "$(find tmp -name .claimed | wc -l)" 2
    lines label,a x,1 x,1 y,2 y,2 >rows.csv
    "$ROOT/pipelines/crossval" --folds 2 rows.csv >expected
    is "$(ls tmp)" "$own"
    cat rows.csv >&5
    exec 5>&-
    wait "$running"
    cmp expected predictions
    is_empty "$(ls tmp)"
}
