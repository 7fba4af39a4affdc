#!/usr/bin/env bats
load ../cli/helpers

# Those that can start a thread other than to parse a file, which tscat does for all.
threaded() {
    for tool in "$BUILT"/bin/*; do
        if [[ $tool == */tscat || $(objdump -d "$tool" | grep -cE 'call.*<pthread_create|<step_batches_new>:') -gt 1 ]]; then echo "${tool##*/}"; fi
    done
}

setup_file() {
    local tools
    mapfile -t tools < <(threaded)
    make -s -C "$ROOT" -j "$(nproc)" BUILD="$BUILT/threads" CFLAGS='-O1 -g -fsanitize=thread' "${tools[@]/#/$BUILT/threads/bin/}"
}

# checked TOOL ARGUMENT...: it has no race on four threads, and gives the bytes of one.
checked() {
    echo "$1" >>"$BATS_FILE_TMPDIR/checked"
    # ThreadSanitizer cannot place its memory under the address randomisation of newer kernels.
    TSAN_OPTIONS='halt_on_error=1 exitcode=99' setarch -R "$BUILT/threads/bin/$1" -j 4 "${@:2}" >result
}

same() {
    "$1" -j 1 "${@:2}" >expected
    checked "$@"
    cmp expected result
}

@test "features, from a file, from a pipe and from a stream that is cut" {
    tscat -o windows "$FIXTURES/windows.zst"
    same tswin -m "$FIXTURES/mem.model" "$FIXTURES/meminfo"
    same tsjoin -m "$FIXTURES/mem.model" "$FIXTURES/meminfo"
    same tsexamples "$FIXTURES/labels.csv" "$FIXTURES/runs/1/meminfo"
    tscat --to compact -o compact windows
    same tsfeat compact
    same tsfeat windows
    checked tsfeat < <(dd if=windows bs=9973 status=none)
    cmp expected result
    tscat --keep 'Mem*' -o few windows
    same tsfeat -f efficient -z few
    head -c 3000000 windows >partial
    run -1 checked tsfeat partial
}

@test "a large file, in pieces" {
    seq -f '%.0f,1,2,3,4,5' 500000 | sed '1i time,a,b,c,d,e' >large.csv
    same tscat large.csv
}

@test "training and prediction" {
    chisel -k 300 -o selected "$FIXTURES/features.zst"
    for _ in {1..40}; do cat selected; done | tscat -o many
    for rows in selected many; do
        same rftrain --trees 8 $rows
        same rftrain --trees 8 --thresholds random $rows
        same gbtrain --trees 3 $rows
    done
    mv result boosted
    same mlptrain --epochs 2 selected
    mv result perceptron
    same svmtrain --cost 0.01 "$FIXTURES/features.zst"
    same rfpredict -m boosted -m perceptron -m "$FIXTURES/node.model" "$FIXTURES/features.zst"
    same rfpredict -m boosted --explain 2 selected
}

@test "a model of what is normal" {
    same normtrain "$FIXTURES/features.zst"
    mv result normal
    same rfpredict -m normal -m "$FIXTURES/node.model" --explain 2 "$FIXTURES/features.zst"
}

@test "a followed store, through a rollover and up to SIGTERM" {
    mkdir store
    for source in meminfo vmstat; do head -n 101 "$FIXTURES/$source" >store/$source.100; done
    checked tsjoin --follow store --to csv 3>&- &
    eventually has_lines 101 result
    for source in meminfo vmstat; do sed -n '1p; 102,201p' "$FIXTURES/$source" >store/$source.200; done
    eventually has_lines 201 result
    pkill -P $!
    wait $!
}

@test "sampling under the watchdog, and injecting from several workers" {
    checked tsproc --all -p 0.1 -n 5 --to csv
    has_lines 6 result
    for stressor in spin switch threads; do
        checked tsinject --seconds 0.3 --workers 2 --rate 20 --to csv $stressor
        grep "^$stressor," result
    done
}

@test "nodes shared out among threads, and the history's writer" {
    python3 "$ROOT/tests/cli/simulate_week.py" 7 week 2 6
    for tool in tscheck tsdetect tspeers; do same $tool week/store.csv; done
    same tsfindings week/{store.csv,sacct.txt,syslog}
    same tsjob 1031 week/{store.csv,sacct.txt,syslog}
    same tsdrains week/{store.csv,syslog,events.txt}
    same alstretch "$FIXTURES/windows.zst"
    alquery --start -n 3 -o queries "$FIXTURES/features.zst"
    checked allabel --oracle "$FIXTURES/labels.csv" answers.csv queries
    checked tsstore history "$FIXTURES/meminfo"
    [ "$(tscat --to csv history/* | wc -l)" -gt 100 ]
}

@test "no tool with threads was left out" {
    is_empty "$(threaded | sort -u | comm -23 - <(sort -u "$BATS_FILE_TMPDIR/checked"))"
}
