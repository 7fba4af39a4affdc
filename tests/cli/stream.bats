#!/usr/bin/env bats
load helpers

small() { lines time,node,a 1,n1,10 2,n1,20 3,n2,30 | tscat "$@"; }

@test "streams concatenate, compressed or not" {
    small >plain
    small -z >packed
    is "$(cat plain packed plain packed | columns a | xargs)" '10 20 30 10 20 30 10 20 30 10 20 30'
    zstd -dc packed | cmp - plain
}

@test "a cut stream fails every later stage, and leaves the old model" {
    zstd -dc "$FIXTURES/windows.zst" >whole
    head -c 1000000 whole >short
    echo old >model
    run bash -c 'tslabel --clear short | tsfeat | chisel | rftrain -o model; echo "${PIPESTATUS[*]}"'
    [ "${lines[-1]}" = '1 1 1 1' ]
    [[ ${#lines[@]} = 2 && $output == 'tslabel: short: after row '*'cut short'* ]]
    is "$(cat model)" old
    is "$(echo *)" 'model short whole'
}

@test "a changed byte is caught" {
    small >stream
    printf X | dd of=stream bs=1 seek=$(($(wc -c <stream) - 20)) conv=notrunc status=none
    refuses 1 'the stream is corrupt' tscat stream
}

@test "a stage that is stopped before any input fails none of those after it" {
    mkfifo idle
    exec 5<>idle
    tscat <idle >void 3>&- &
    eventually grep -qx tscat /proc/$!/comm
    eventually grep -q '^SigCgt:.*[4-7c-f]...$' /proc/$!/status # it catches SIGTERM
    kill -TERM $! && wait $!
    model=$FIXTURES/node.model
    for stage in tscheck tsdetect tspeers tssignal "tswin -m $model" "tsfeat -m $model" "rfpredict -m $model" vote tsassess; do
        $stage <void >passed 2>notes
        cmp passed void
        is_empty "$(cat notes)"
    done
    is "$(cat void <(lines a 1 | tscat) void | columns a)" 1
    is "$(lines a 1 2 | tscat --drop a | tsgroup | columns count)" 2
    # A header of no columns after others is part of its stream.
    tscat --drop b <(lines a 1) <(lines b) >two
    is "$(grep -ao vitals two | wc -l)" 2
    tscat two | cmp - two
    refuses 1 'holds nothing' rfpredict -m void void
}

@test "--salvage keeps the whole rows of a cut stream" {
    small >whole
    head -c -25 whole >short
    is "$(tscat --salvage short 2>err | columns a)" 10 20
    grep -q 'kept the 2 rows' err
}

@test "a stage that fails before its header still fails the next" {
    run bash -c 'tswin --bogus 2>/dev/null | tsfeat 2>/dev/null | tscat --to csv; echo "${PIPESTATUS[*]}"'
    [ "${lines[-1]}" = '2 1 1' ]
    [[ $output == *'tscat: an earlier stage failed: tswin: unknown option --bogus'* ]]
}

@test "the wrong kind of stream is named" {
    refuses 1 'expected windows but found a table; tswin makes them' tsfeat "$FIXTURES/meminfo"
    refuses 1 'expected features but found windows' rftrain -o model "$FIXTURES/windows.zst"
    refuses 1 'expected samples but found features' tswin "$FIXTURES/test.zst"
    refuses 1 'expected predictions but found features' vote "$FIXTURES/test.zst"
    refuses 1 'expected a model but found features' rfpredict -m "$FIXTURES/test.zst" "$FIXTURES/test.zst"
    [ ! -e model ]
}

@test "a frame that claims 268 million items is refused at once" {
    printf '\xdd\x10\0\0\0' >bomb
    refuses 1 'corrupt' tscat bomb
    refuses 1 'corrupt' tscat < <(small; cat bomb)
    needs_true_memory
    (ulimit -v 32768 && refuses 1 'corrupt' tscat bomb)
}

@test "Python reads a stream with msgpack alone, by the manual's own script" {
    sed -n '/^import msgpack/,/^\.Ed/p' "$ROOT/man/vitals-stream.5" | sed '$d' >read.py
    lines time,node,a,c 1,n1,0.5,18446744073709551615 | tscat >stream
    is "$(cat stream stream | python read.py | uniq -c | sed 's/^ *//')" \
        "2 {'time': 1.0, 'node': 'n1', 'a': [0.5], 'c': [18446744073709551615]}"
    lines a,b 1,5 2,6 | tswin -w 2 | python read.py | grep -qF "'a': [1.0, 2.0], 'b': [5.0, 6.0]"
    python read.py <"$FIXTURES/mem.model" | grep -F "{'name': 'healthy', 'rows': ["
    run ! python read.py < <(head -c -3 stream)
}

@test "files of format version 1 open whole" {
    cd "$DATA/v1"
    tscat --to csv samples.zst | cmp - samples.csv
    tswin -m forest.model samples.zst | tslabel labels.csv | tsfeat -m forest.model |
        rfpredict -m forest.model --to csv | cmp - predictions.csv
}

@test "the compact form rounds values to floats, keeps keys and counters, and is written only when asked" {
    lines time,node,a,b 1772323200.123456,n1,0.1,1e300 1772323201,,16777217, >rows.csv
    tscat --to compact -o compact rows.csv
    is "$(tscat --to csv compact)" time,node,a,b 1772323200.123456,n1,0.10000000149011612,inf 1772323201,,16777216,NaN
    is "$(head -c 9 compact | tail -c 1 | od -An -tu1 | xargs) $(tscat compact | head -c 9 | tail -c 1 | od -An -tu1 | xargs)" '2 1'
    is "$(lines a 18446744073709551615 | tscat --to compact | tscat --print a)" 18446744073709551615
    head -c -30 compact >short
    refuses 1 'cut short' tscat short
    refuses 2 'a model is written only as frames' rftrain --to compact rows.csv
}

@test "a file of format version 2 opens whole" {
    tscat --to csv "$DATA/v2/features" | cmp - "$DATA/v2/features.csv"
}

@test "large compact files give what their values give as doubles" {
    tscat --to compact -o windows "$FIXTURES"/windows.zst
    tsfeat --to compact -o all windows
    cmp all <(tscat windows | tsfeat --to compact)
    chisel -k 2000 --to compact -o some all
    tscat --to compact -o pool some{,,,,,,,,,,,}
    holds "$(wc -c <pool) > 5e6"
    rftrain --trees 20 -o model pool
    cmp model <(tscat pool | rftrain --trees 20)
    gbtrain --trees 3 -o boosted pool
    for options in '-m model pool' '-m model all' '-m model --explain 1 pool' '-m model -m boosted pool'; do
        read -ra words <<<"$options"
        cmp <(rfpredict "${words[@]}") <(tscat "${words[-1]}" | rfpredict "${words[@]::${#words[@]}-1}")
    done
}
