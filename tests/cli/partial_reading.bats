#!/usr/bin/env bats
load helpers

# large_log [AWK_TIME]: 20 MB of two nodes, of which the second writes 3 s late.
large_log() {
    awk 'BEGIN { print "time,node,x,note"; pad = sprintf("%0150d", 0); gsub(0, "a", pad)
        for (t = 0; t < 60000; t++) for (n = 0; n < 2; n++) print ('"${1:-t - 3 * n}"') ",n" n "," t "," pad }'
}

same_as_when_read_whole() { cmp <(tscat --to csv "$@" log.csv) <(tscat log.csv | tscat --to csv "$@"); }

@test "a span of a large log is what reading it whole gives, and a bad line in it is named" {
    large_log >log.csv
    same_as_when_read_whole --since 30000 --until 30100
    same_as_when_read_whole --until 7
    same_as_when_read_whole --since 59990
    sed -i '110000s/,n0,/,n0,bad/' log.csv
    refuses 1 'log.csv:110000: column' tscat --since 54000 log.csv
}

@test "a span has its late rows, wherever they lie" {
    large_log '(t >= 41000 && t < 41003 ? t - 36000 : t)' >log.csv
    is "$(tscat --since 5000 --until 5001 --print x log.csv | uniq)" 5000 41000
}

@test "a header that swaps two columns counts, though it is far from the span" {
    awk 'BEGIN { for (t = 0; t < 90000; t++) {
        if (t == 0 || t == 30011) print t ? "time,b,a" : "time,a,b"
        print t (t < 30011 ? ",1,2" : ",2,1") } }' >log.csv
    is "$(tscat --since 80000 --until 80002 --print a log.csv)" 1 1
}

@test "a span is found among clock times and Windows line ends" {
    large_log 'sprintf("2026-03-01 %02d:%02d:%02d", t / 3600, t / 60 % 60, t % 60)' | sed 's/$/\r/' >log.csv
    is "$(tscat --since '2026-03-01 08:00' --until '2026-03-01 08:01' --print x log.csv | wc -l)" 120
}

@test "a time may be relative to the present" {
    now=$(date +%s)
    lines time,x $((now - 300000)),1 $((now - 5400)),2 $((now - 60)),3 >log.csv
    is "$(tscat --since -2h --print x log.csv)" 2 3
    is "$(tscat --since yesterday --until '1h ago' --print x log.csv)" 2
    is "$(tscat --since "$(date -d @$((now - 600)) +%H:%M)" --until now --print x log.csv)" 3
    refuses 2 "not 'tomorrow'" tscat --since tomorrow log.csv
}

@test "tsjoin -m passes on just the model's metrics, and the windows are the same" {
    model=$FIXTURES/node.model
    tsjoin -m "$model" "$FIXTURES"/store/* -o some
    tsjoin "$FIXTURES"/store/* -o all
    holds "2 * $(wc -c <some) < $(wc -c <all)"
    cmp <(tswin -m "$model" some) <(tswin -m "$model" all)
}

@test "tswin gives the same windows where it parses only some columns" {
    for options in '--keep pgfault --keep nr_[a-f]*' '--drop nr_*' '--keep *e'; do
        read -ra words <<<"$options"
        cmp <(tswin "${words[@]}" "$FIXTURES/vmstat") <(tscat "$FIXTURES/vmstat" | tswin "${words[@]}")
    done
}
