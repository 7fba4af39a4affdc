#!/usr/bin/env bats
# rfpredict takes up a new model on SIGHUP
load helpers

# train FILE COLUMN LOW HIGH: a model that tells two classes apart by one column.
train() { lines "label,$2" "$3,0" "$4,9" | rftrain --no-bootstrap --trees 1 -o "$1"; }

# Starts rfpredict on descriptor 5, and waits for its first verdict.
start() {
    mkfifo rows
    rfpredict "$@" --to jsonl rows >verdicts 2>said 3>&- &
    pid=$!
    exec 5>rows
    lines time,a 0,0 >&5
    eventually has_lines 1 verdicts
}

# hang_up TEXT: signals, and waits until rfpredict has said that.
hang_up() { kill -HUP $pid && eventually grep -q -- "$1" said; }

verdicts() { sed 's/.*"predicted":"\([^"]*\)".*/\1/' verdicts; }

@test "an idle rfpredict takes up a model with other classes at once" {
    train model a old high
    start -m model
    train model a new high
    hang_up 'reloaded model'
    lines 1,0 >&5
    exec 5>&-
    wait $pid
    is "$(verdicts)" old new
}

@test "the old model stays if the new is cut, missing, or needs another column" {
    train model a old high
    start -m model
    train new a new high
    head -c 300 new >model
    hang_up 'kept the old model: model.*cut short'
    lines 1,0 >&5
    rm model
    hang_up 'kept the old model: model.*No such file'
    lines 2,0 >&5
    train model b new high
    hang_up "kept the old model: no column 'b'"
    lines 3,0 >&5
    eventually has_lines 4 verdicts
    mv new model
    hang_up reloaded
    lines 4,0 >&5
    exec 5>&-
    wait $pid
    is "$(verdicts)" old old old old new
}

@test "a model that came through a pipe is kept" {
    train model a old high
    start -m <(cat model)
    hang_up 'cannot be read twice'
    lines 1,0 >&5
    exec 5>&-
    wait $pid
    is "$(verdicts)" old old
}

@test "no row is lost or repeated while signals come amid a flood" {
    train model a old high
    start -j 3 -m model
    for round in $(seq 20); do
        train model a "class$round" high
        seq -f %g,0 $((round * 2000 - 1999)) $((round * 2000)) >&5
        kill -HUP $pid
    done
    exec 5>&-
    wait $pid
    grep -q reloaded said
    diff <(seq 0 40000) <(sed 's/{"time":\([0-9]*\),.*/\1/' verdicts)
}
