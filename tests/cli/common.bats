#!/usr/bin/env bats
load helpers

tools() { basename -s .c "$ROOT"/cmd/*.c; }

@test "every tool has help with an example, a version, and a page that has each of its options" {
    for tool in $(tools); do
        "$tool" --help >help
        grep -q '^Example:' help
        "$tool" --version | grep -q "^$tool (vitals) [0-9]"
        # Nagios would take a 2 for a critical fault.
        [ "$tool" = tsstatus ] && refusal=3 || refusal=2
        refuses "$refusal" "$tool: unknown option --bogus; see $tool --help" "$tool" --bogus
        page=$ROOT/man/$("$ROOT/pipelines/vitals" --pages | sed -n "s/^$tool //p")
        sed -n '1,/^In every tool/s/^  ....--\([a-z0-9-]*\).*/\1/p' help | while read -r option; do
            grep -q -- "Fl -$option\\b" "$page" || { echo "$tool's page lacks --$option"; false; }
        done
    done
}

@test "a bad value names its option" {
    refuses 2 "--keep takes a whole number from 1 to 1000000, not '0'" chisel -k 0
    refuses 2 "--to takes frames, csv, jsonl, table or compact, not 'xml'" tscat --to xml
    refuses 2 "--window takes 1 to 1000000 samples" tswin -w 1000001
    refuses 2 "--set takes KEY=VALUE" tscat --set node "$FIXTURES/meminfo"
    VITALS_CPU=z80 refuses 2 VITALS_CPU tsfeat
}

@test "a terminal gets a table, and never binary" {
    lines time,node,a 1700000000,n1,0.5 >x.csv
    script -qec 'tscat x.csv' /dev/null </dev/null | grep -E '2023-11-14 22:13:20 +n1 +0.5000'
    run -2 script -qec 'tscat -z x.csv' /dev/null </dev/null
    [[ $output == *'would go to a terminal'* ]]
}

@test "a closed pipe ends a tool quietly, and a full disk with an error" {
    tscat --to csv "$FIXTURES/vmstat" 2>err | head -n 1 >/dev/null || true
    [ ! -s err ]
    refuses 1 'cannot write: No space left on device' tscat -o /dev/full "$FIXTURES/vmstat"
}

@test "the bytes do not depend on threads, instruction set or how the input arrives" {
    cd "$FIXTURES"
    line() {
        tswin --trim 20 | tslabel labels.csv | tsfeat -j "$1" -f mvts,minimal | chisel -k 99 |
            rftrain -j "$1" --trees 9 | cksum
    }
    expected=$(line 1 <meminfo)
    for level in $(instruction_sets); do
        is "$(VITALS_CPU=$level line 3 <meminfo)" "$expected"
    done
    is "$(dd if=meminfo bs=61 status=none | line 2)" "$expected"
}

@test "a verdict comes as soon as its window's last sample has, with the pipes still open" {
    model=$FIXTURES/node.model
    mkfifo meminfo vmstat procstat
    tsjoin meminfo vmstat procstat 3>&- | tswin -m "$model" 3>&- | tsfeat -m "$model" -z 3>&- |
        rfpredict -m "$model" 3>&- | vote --changes --to csv >verdicts 3>&- &
    exec 5>meminfo 6>vmstat 7>procstat
    head -n 62 "$FIXTURES/meminfo" >&5
    head -n 62 "$FIXTURES/vmstat" >&6
    head -n 62 "$FIXTURES/procstat" >&7
    eventually has_lines 2 verdicts
    exec 5>&- 6>&- 7>&-
    wait $!
    is "$(wc -l <verdicts)" 2
}

@test "on SIGTERM a live source ends its stream properly, and a trainer keeps the old model" {
    mkfifo live
    tswin -w 2 -s 2 live >windows 3>&- &
    exec 5>live
    printf 'time,a\n0,1\n1,2\n2,3' >&5
    eventually test -s windows
    kill -TERM $!
    wait $!
    is "$(columns start <windows)" 0

    echo old >model
    mkfifo slow
    rftrain -o model slow 3>&- 5>&- &
    exec 6>slow
    lines label,a x,1 y,2 >&6
    kill -TERM $!
    wait $! || status=$?
    is "$status $(cat model)" '143 old'
}

@test "memory stays flat over a million rows, as jobs come and go" {
    needs_true_memory
    samples() { awk -v rows="$1" 'BEGIN { print "time,node,job,a,b"; for (i = 0; i < rows; i++) print int(i / 2) ",n" i % 2 "," int(i / 400) "," i % 7 "," i % 13 }'; }
    lines job,label 0,x 1,y >labels.csv
    samples 1000 | tswin | tslabel labels.csv | tsfeat -f minimal | rftrain --trees 3 -o model
    # Both files are large enough to be parsed in pieces.
    for rows in 250000 1000000; do
        samples $rows >samples.csv
        tswin samples.csv -o windows
        tsfeat -f minimal windows -o features
        rfpredict -m model features -o predictions
        {
            peak_kib tsjoin a=samples.csv b=samples.csv
            peak_kib tswin samples.csv
            peak_kib tslabel labels.csv windows
            peak_kib tsfeat -j 1 < <(cat windows)
            peak_kib rfpredict -j 1 -m model < <(cat features)
            peak_kib vote predictions
        } >peaks.$rows
    done
    paste peaks.250000 peaks.1000000 | while read -r short long; do holds "$long < $short + 1536"; done
    # A large file is mapped, and let go of as it is read.
    holds "$(peak_kib tsfeat -j 1 windows) < $(wc -c <windows) / 1024 / 3"
}
