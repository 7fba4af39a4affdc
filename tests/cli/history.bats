#!/usr/bin/env bats
# tsstore, and the history of vitals-watch.
load helpers
load checks

teardown() { [ -z "${running:-}" ] || kill "$running" 2>/dev/null || true; }

counting() { awk -v n="$1" 'BEGIN { print "time,node,a,b"; for (t = 1; t <= n; t++) print t ",n1," t "," rand() }'; }
kept() { tscat --print a history/samples-*; }
has_kept() { [ "$(kept 2>/dev/null | wc -l)" -ge "$1" ]; }
has_file() { compgen -G "$1" >/dev/null; }

@test "it passes every row on, and keeps what it is told to" {
    is "$(counting 12 | tsstore --every 5 --drop b --withhold a history | tscat --to csv | awk -F, 'NR == 1; END { print NR }')" time,node,b 13
    is "$(tscat --to csv history/*)" time,node,a 1,n1,1 5,n1,5 10,n1,10
    zstd -t history/*
}

@test "the folder stays within its size, and loses its oldest rows and no other file" {
    mkdir history && echo mine >history/notes.zst
    counting 200000 | tsstore --max-size 256K history >/dev/null
    holds "$(du -cb history/samples-* | sed -n '$s/\t.*//p') <= 256 * 1024"
    kept >rows
    holds "$(wc -l <rows) > 5000"
    diff rows <(seq "$(head -n 1 rows)" 200000)
    is "$(cat history/notes.zst)" mine
}

@test "old files go" {
    counting 3 | tsstore --name old history >/dev/null
    counting 3 | tsstore --name recent history >/dev/null
    touch -d '31 days ago' history/old-* && touch -d '29 days ago' history/recent-*
    counting 3 | tsstore history >/dev/null
    is "$(basename -a history/* | sed 's/-.*//')" recent samples
}

@test "a kill at any moment leaves files that open, with every row that a reader had seen" {
    RANDOM=26
    for _ in $(seq 8); do
        rm -rf history
        tsstore --max-size 4M history < <(counting 100000000 3>&-) >/dev/null 3>&- &
        running=$!
        eventually has_kept 1
        kill -STOP $running
        seen=$(kept | tail -n 1)
        kill -CONT $running
        sleep 0.0$((RANDOM % 10))
        kill -KILL $running
        wait $running || true
        kept >rows 2>notes
        is_empty "$(cat notes)"
        diff rows <(seq "$(head -n 1 rows)" "$(tail -n 1 rows)")
        holds "$(tail -n 1 rows) >= $seen"
    done
}

@test "a file that a crash has cut or padded keeps its first rows, and the next file is read" {
    counting 50000 | tsstore history >/dev/null
    for size in 3000 100001; do
        head -c $size history/* >cut.zst
        { cat cut.zst && head -c 4096 /dev/zero; } >padded.zst
        for file in cut.zst padded.zst; do
            tscat --print a $file history/* >rows
            holds "$(wc -l <rows) > 50000"
        done
    done
    is "$(tscat --print a "$DATA/history-killed.zst")" 1 2 3
}

@test "a full disk stops the history and not the rows, and the history goes on afterwards" {
    cat >fill <<'EOF'
set -e
mkdir history && mount -t tmpfs -o size=256k none history
rows() { for ((t = $1; t <= $2; t++)); do echo "$t,$t,$SRANDOM$SRANDOM" && sleep "${3:-0}"; done; }
await() { until "$@" >/dev/null 2>&1; do rows $((++time)) $time 0.01; done; }
{
    echo time,a,b && time=0
    await eval 'tscat history/samples-*'
    cat /dev/zero >history/filler 2>/dev/null || true
    await grep 'No space left' notes
    rm history/filler
    await grep 'is written again' notes
    echo $time >last
} | tsstore history 2>notes | tscat --print a >passed || true
tscat --print a history/samples-* >rows
EOF
    unshare -Urm true || skip "no user namespaces"
    timeout 100 unshare -Urm bash fill
    diff passed <(seq "$(cat last)")
    is "$(sed -n '1p; $p' rows)" 1 "$(cat last)"
    is "$(grep -c 'No space left' notes)" 1
}

@test "bad limits are refused before the watch starts" {
    refuses 2 '--max-size takes a size' "$ROOT/pipelines/watch" /proc --history history --max-size 5
    refuses 2 '--max-age needs --history' "$ROOT/pipelines/watch" /proc --max-age 5d
    refuses 2 '--history is for /proc' "$ROOT/pipelines/watch" . --history history
}

@test "a real watch keeps its samples and verdicts for every tool, and its folder to itself" {
    "$ROOT/pipelines/watch" /proc --history history --step 1 >printed 3>&- &
    running=$!
    eventually has_file 'history/verdicts-*'
    eventually has_lines 1 printed
    refuses 1 'another watch keeps its history' "$ROOT/pipelines/watch" /proc --history history
    "$ROOT/pipelines/check" --history history --to csv >answer || [ $? -lt 3 ]
    is "$(tscat --print basis answer)" watch
    kill $running
    wait $running || [ $? = 143 ]
    run -1 grep resumable printed
    tscheck history 2>notes | tscat --print node | grep -x "$HOSTNAME"
    run -1 grep 'Left out' notes
    is "$(stat -c %a history/samples-* history/.lock)" "$(printf %o $((0666 & ~$(umask))))" 600
}

@test "where /proc hides processes, the history is private" {
    unshare -Urpfm mount -t proc -o hidepid=2 proc /proc || skip "no user namespaces"
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare -Urpfm --kill-child bash -c 'mount -t proc -o hidepid=2 proc /proc && exec "$0" /proc --history history --step 1' \
        "$ROOT/pipelines/watch" >/dev/null 3>&- &
    eventually has_file 'history/verdicts-*'
    kill -KILL $!
    is "$(stat -c %a history/{samples,verdicts}-*)" 600 600
}

@test "the checks remember the boot before, and write nothing of it" {
    log 5 900 "mem.total=(t < 600 ? 16 : 12) * $GIB" 'node.restarts=t == 600' >samples
    tscheck --from 1800000700 samples | tscat --print start --print predicted >rows
    is "$(head -n 1 rows | xargs)" '1800000700 missing-hardware'
}
