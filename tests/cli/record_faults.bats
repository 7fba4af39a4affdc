#!/usr/bin/env bats
load helpers

record() { exec "$ROOT/pipelines/record" --rounds 1 --seconds 1 --period 0.05 --workers 1 --leak 48 "$@" 3>&-; }

# Whatever the recording starts inherits its lock.
all_have_ended() { flock -n out/.lock true; }

needs_namespaces() { unshare --map-root-user --mount --net true || skip "user namespaces are not allowed"; }

# holding ARGUMENT...: starts a leak of 20 units in the background, and sets $pid.
holding() {
    tsinject --rate 1000 --limit 20 --name 'my leak' --to csv "$@" </dev/zero >result 3>&- &
    pid=$!
}

has_entries() { [ "$(find "$2" -mindepth 1 -maxdepth 1 "${@:3}" | wc -l)" -ge "$1" ]; }
has_zombies() { [ "$(pgrep -c -r Z -P "$2")" = "$1" ]; }
has_resident() { [ "$(awk -v field="$1:" '$1 == field { print $2 }' "/proc/$3/status")" -ge $(($2 * 1024)) ]; }
has_file_of() { [ "$(stat -Lc %s /proc/"$2"/fd/* | sort -n | tail -n 1)" = $(($1 << 20)) ]; }

finishes_with_20() {
    is "$(cat "/proc/$pid/comm")" 'my leak'
    kill "$pid"
    wait "$pid"
    is "$(columns amount <result)" 20
}

@test "each leak of tsinject shows in /proc, under its name, and stops at its limit" {
    inherited=$(find /proc/self/fd -lname /dev/null </dev/zero 3>&- | wc -l)
    holding files && eventually has_entries $((20 + inherited)) /proc/"$pid"/fd -lname /dev/null
    finishes_with_20
    holding threads && eventually has_entries 21 /proc/"$pid"/task
    finishes_with_20
    holding zombies && eventually has_zombies 20 "$pid"
    finishes_with_20
    holding shared && eventually has_resident RssShmem 20 "$pid"
    kill "$pid"
    holding --limit 200 memory && eventually has_resident RssAnon 200 "$pid"
    kill "$pid"
    mkdir space
    holding --path space space && eventually has_file_of 20 "$pid"
    kill -KILL "$pid"
    is_empty "$(ls -A space)"
}

@test "a leak takes its rate times its seconds, and the other stressors do work" {
    is "$(tsinject --rate 50 --seconds 0.2 --to csv files | columns amount)" 10
    seq 9999 >file
    for stressor in spin switch fork tcp touch 'reread --path file' 'io --path .'; do
        # shellcheck disable=SC2086 # some have an option
        holds "$(tsinject --seconds 0.3 --limit 1 --to csv $stressor | columns amount) > 0"
    done
}

@test "tsinject names what is wrong" {
    refuses 2 "no stressor 'spun'" tsinject spun
    refuses 2 'io needs --path' tsinject io
    refuses 2 '--name takes 1 to 15 bytes' tsinject --name 0123456789abcdef spin
    refuses 1 'absent: stopped after 0: No such file' tsinject --path absent space
    refuses 1 'Too many open files' bash -c 'ulimit -n 30; ASAN_OPTIONS=detect_leaks=0 tsinject --rate 1000 files'
}

@test "a fault begins part-way into its run, and its processes are named" {
    (record --anomaly fd-leak --anomaly idle-job --app 'my "app", 2' out sleep 99)
    eventually all_have_ended
    is "$(columns label,key:culprit <out/faults.csv | sort)" fd-leak,tsinject 'idle-job,bash sleep'
    is "$(head -n 1 out/labels.csv)" job,app,intensity,label,start,end
    job=$(tscat --where label=fd-leak --print job out/faults.csv)
    is "$(tslabel out/labels.csv out/runs/000"$job".zst | tscat --print label | uniq)" healthy fd-leak
    grep -qE '^files +[1-9]' out/tsinject.log
}

@test "every fault is injected, and its labels join those of an earlier call" {
    needs_namespaces
    command -v nft || PATH=/usr/sbin command -v nft || skip "nft is not installed"
    mkdir -p out/runs && touch out/runs/0001.zst
    lines job,app,intensity,label 1,old,2,membw >out/labels.csv
    (record --faults out sleep 99)
    eventually all_have_ended
    is "$(tscat --print label out/faults.csv | sort)" cpu-contention disk-filling fd-leak fork-storm idle-job \
        io-saturation kernel-overhead memory-leak network-loss process-leak
    is "$(head -n 2 out/labels.csv)" job,app,intensity,label,start,end 1,old,2,membw,,
    is "$(grep -c ^job out/labels.csv)" 1
    [ ! -e out/.unfinished ]
}

@test "a fault whose means are lacking is refused" {
    mkdir bin
    printf '#!/bin/sh\necho "unshare: Operation not permitted" >&2; exit 1\n' >bin/unshare
    chmod +x bin/unshare
    PATH=$PWD/bin:$PATH run -1 record --anomaly disk-filling out true
    is "$output" 'vitals-record: disk-filling cannot be injected here: unshare: Operation not permitted'
    PATH=$PWD/bin:$PATH run -1 record --faults out false
    [[ $output == *'skipping disk-filling'*'skipping network-loss'*'10 runs of'* ]]
}

@test "sadc and node_exporter sample each run too" {
    needs_namespaces
    { command -v sadf && command -v prometheus-node-exporter; } || skip "the collectors are not installed"
    (record --seconds 2 --anomaly fd-leak --collector sadc --collector node_exporter out sleep 99)
    eventually all_have_ended
    for run in 0001 0002 0003; do
        [ "$(zstd -dc out/sadc/$run.txt.zst | grep -c ';runq-sz;')" -gt 0 ]
        [ "$(zstd -dc out/node_exporter/$run.txt.zst | grep -c '^node_load1 ')" -gt 0 ]
    done
}

@test "all that a recording started ends when it is killed, even a suspended command" {
    # The time limit of such a run, 42 s, is beyond that of `eventually`.
    for seed in {0..99}; do
        [[ $(record --seed "$seed" --anomaly idle-job probe false 2>&1) != *'run 1 of 3: idle-job'* ]] || break
    done
    record --seconds 6 --seed "$seed" --anomaly idle-job out sleep 4321 &
    eventually pgrep -r T -fx 'sleep 4321'
    kill -KILL $!
    eventually all_have_ended
}
