#!/usr/bin/env bats
# What operators get, judged by their own programs: promtool, node_exporter and systemd-analyze.
load ../cli/helpers

UNIT=$ROOT/pipelines/deploy/vitals.service

teardown() { [ -z "${exporter:-}" ] || kill "$exporter"; }

publish() {
    lines node,end,predicted n1,60,healthy n1,75,memleak n2,75,healthy '"a""b;\c {é}",90,silent' |
        tsalert --prometheus vitals.prom >/dev/null
}

# Over the loopback of the tests' own network.
scrape() {
    { printf 'GET /metrics HTTP/1.0\r\n\r\n' >&5 && cat <&5; } 5<>/dev/tcp/127.0.0.1/19100 >scraped
}

@test "promtool accepts the metrics, and node_exporter serves them" {
    publish
    promtool check metrics <vitals.prom
    prometheus-node-exporter --web.listen-address=127.0.0.1:19100 --collector.disable-defaults \
        --collector.textfile --collector.textfile.directory="$PWD" 3>&- &
    exporter=$!
    eventually scrape
    grep -qx 'node_textfile_scrape_error 0' scraped
    # The exporter sorts the labels, and gives a series those of its like.
    diff <(grep ^vitals_ scraped | grep -v '^vitals_alarm{' | sort) <(grep ^vitals_ vitals.prom | grep -v '^vitals_alarm{' | sort)
    grep -Fx 'vitals_alarm{action="notify",node="n1",scope="",severity="critical",verdict="memleak"} 1' scraped
    is "$(grep -c '^vitals_alarm{' scraped)" 2
}

@test "each alert fires when it should, and not before" {
    promtool test rules "$ROOT/tests/system/rules_test.yml"
    diff <(sed -n 's/.*- alert: //p' "$ROOT/pipelines/deploy/vitals.rules.yml" | sort) \
        <(grep -B1 exp_alerts "$ROOT/tests/system/rules_test.yml" | sed -n 's/.*alertname: //p' | sort -u)
}

@test "systemd accepts the unit, and finds it little exposed" {
    for unit in "$ROOT"/pipelines/deploy/*.service; do
        is_empty "$(systemd-analyze verify --man=no "$unit" 2>&1)"
        systemd-analyze security --offline=true --threshold=25 "$unit"
    done
}

# allowed SET: its system calls, and those of the sets in it.
allowed() {
    for call in $(systemd-analyze syscall-filter "$1" | sed '1d; /#/d'); do
        if [[ $call == @* ]]; then allowed "$call"; else echo "$call"; fi
    done
}

@test "the watch makes no system call that the unit forbids, and the unit's reload reaches rfpredict" {
    strace -f -qq -c -U name -o calls "$ROOT/pipelines/watch" "$FIXTURES/node.model" "$FIXTURES/store" \
        --prometheus vitals.prom >changes 2>notes 3>&- &
    tracer=$!
    eventually grep -q memleak changes
    main=$(pgrep -P "$tracer")
    MAINPID=$main bash -c "$(sed -n 's/^ExecReload=//p' "$UNIT")"
    eventually grep -q '^rfpredict: .*node.model' notes
    pkill -f "^tsjoin --follow --newest $FIXTURES/store"
    wait "$tracer"
    grep -qx fsync calls
    is_empty "$(sed '1d; /^-/d; /^total/d' calls | sort -u | comm -23 - <(allowed "$(sed -n 's/^SystemCallFilter=//p' "$UNIT")" | sort -u))"
}
