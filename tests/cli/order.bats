#!/usr/bin/env bats
# Stray rows, files that run backwards or overlap, and compression change no verdict.
load helpers
load checks

setup_file() { tscat --to jsonl "$DATA/faults/second/tsproc.zst" >"$BATS_FILE_TMPDIR/log.jsonl"; }

LOG() { cat "$BATS_FILE_TMPDIR/log.jsonl"; }

# shift_row NUMBER SECONDS
shift_row() { awk -v row="$1" -v by="$2" 'NR == row { match($0, /"time":[0-9]+/); sub(/"time":[0-9]+/, sprintf("\"time\":%.0f", substr($0, RSTART + 7, RLENGTH - 7) + by)) } 1'; }

verdicts() { tscheck "$@" | tscat --print predicted | uniq | grep -v 'healthy\|no-data'; }
found() { "$ROOT/pipelines/forensics" --to frames "$@" | tscat --print predicted --print severity | sort; }

@test "one row with a wrong time costs that row" {
    LOG >log.jsonl
    verdicts log.jsonl >expected && found log.jsonl >findings
    holds "$(wc -l <findings) > 10"
    RANDOM=7
    for row in 1 2 3 4 $((RANDOM % 1700 + 5)) $((RANDOM % 1700 + 5)); do
        for by in -3600 600; do
            LOG | shift_row "$row" "$by" >shifted.jsonl
            verdicts shifted.jsonl 2>err | diff - expected
            grep 'shifted.jsonl: skipped a row at .*far from those around it' err
            found shifted.jsonl | diff - findings
            verdicts < <(cat shifted.jsonl) | diff - expected
        done
    done
}

@test "a real gap and a real step back lose no row" {
    for times in "$(seq 0 20; seq 900 920)" "$(seq 900 920; seq 0 20)" "$(seq 0 20; lines 500 900; seq 1500 1520; echo 9000)"; do
        lines time "$times" | sed '1s/$/,cpu.busy/; 1!s/$/,0.5/' >log.csv
        tssignal log.csv 2>err | tscat --print time | diff - <(sed '1d; s/,.*//' log.csv)
        run -1 grep skipped err
    done
}

@test "a file that is newest first is read, and such a pipe is refused" {
    LOG >log.jsonl
    tac log.jsonl >reversed.jsonl
    cmp <(tscheck log.jsonl) <(tscheck reversed.jsonl)
    diff <(found log.jsonl) <(found reversed.jsonl)
    refuses 1 'stdin: the rows are newest first' tscheck < <(cat reversed.jsonl)
}

@test "nodes whose samples of one instant come in falling order are not newest first" {
    awk 'BEGIN { print "time,node,cpu.busy"; for (t = 0; t < 9; t++) for (n = 9; n > 0; n--) print t "." n ",n" n ",0.5" }' >log.csv
    tssignal < <(cat log.csv) | tscat --print time | diff - <(tscat --print time log.csv)
}

@test "what two files both hold counts once, and a file that fills another's gap is kept" {
    log 15 3000 'cpu.steal=f ? 0.3 : 0' >log.csv
    gzip -k log.csv
    cmp <(tscheck log.csv) <(tscheck log.csv log.csv.gz 2>err)
    is "$(found log.csv log.csv.gz 2>err)" $'cpu-steal\twarning'
    grep 'skipped 200 rows of times that an earlier file has' err
    cut -d, -f1,3 log.csv | tee unnamed.csv | xz >unnamed.csv.xz
    is "$(tssignal unnamed.csv unnamed.csv.xz | tscat --print time | wc -l)" 200
    sed 50,99d log.csv >part.1 && sed -n '1p; 40,109p' log.csv >part.2
    is "$(tssignal part.1 part.2 | tscat --print time | wc -l)" 200
}

@test "when the period falls, the steps soon follow" {
    { lines time,cpu.steal && seq -f %g,0 0 600 6000 && seq -f %g,0.3 6010 10 7000; } >log.csv
    holds "$(tscheck log.csv | said cpu-steal end) <= 6700"
}

@test "xz and bzip2 are read, whole or not at all, and zeros may follow them" {
    { echo a,b && seq -f %g,123456 30000; } >log.csv
    for packer in gzip xz bzip2 zstd; do
        { head -n 9 log.csv | $packer && sed 1,9d log.csv | $packer && head -c 512 /dev/zero; } >packed
        cmp <(tscat packed) <(tscat log.csv)
        $packer <log.csv | head -c -20 >short
        refuses 1 "short: the $packer data is cut short" tscat short
        { head -c 30 packed && printf 'damage, damage' && tail -c +45 packed; } >damaged
        run -1 tscat damaged
    done
    is "$(printf 'BZ\n1\n' | tscat --print BZ)" 1
}

@test "the columns of containers that have gone are dropped, and a fault goes on through that" {
    awk 'BEGIN { for (t = 0; t < 700; t++) {
        print "# TYPE node_time_seconds gauge\nnode_time_seconds " 1800000000 + 15 * t
        print "node_network_up{device=\"eth0\"} " (t < 50)
        print "node_network_receive_packets_total{device=\"eth0\"} " 1000 * (t < 50 ? t : 50)
        print "node_network_transmit_packets_total{device=\"eth0\"} 0"
        print "node_network_up{device=\"veth" t "\"} 1" } }' >scrapes
    holds "$(tscat --to jsonl scrapes | tail -n 1 | tr -cd : | wc -c) < 300"
    is "$(tscat --to jsonl scrapes | grep -c 'veth[0-9]*}":1')" 700
    is "$(tscheck scrapes | tscat --print predicted | uniq | tail -n 2)" healthy network-loss
}

@test "an event in two logs is told once, and another node's is left out" {
    log 10 900 cpu.steal=0 >log.csv
    kill='kernel: Out of memory: Killed process 7 (lmp) total-vm:9kB'
    lines "1800000100.2 n1-ib $kill" >kern.log
    lines "1800000100.0 n1-ib $kill" "1800000500.0 n2 $kill" >syslog
    is "$(found log.csv kern.log syslog)" $'oom-kill\tcritical'
    "$ROOT/pipelines/forensics" log.csv kern.log syslog >text
    grep -x 'Left out 1 event of other nodes.' text
    run -1 grep times text
    sed -i 1d syslog
    "$ROOT/pipelines/forensics" log.csv syslog | grep -A 1 '^Nothing unusual' | grep 'None of the 1 event'
}
