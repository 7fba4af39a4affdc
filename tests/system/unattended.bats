#!/usr/bin/env bats
# The whole way with the real programs, on the tests' own loopback: Prometheus, Nagios and logrotate.
load ../cli/helpers

started=()
teardown() { kill "${started[@]}" 2>/dev/null || true; }

start() {
    "$@" >>log 2>&1 3>&- &
    started+=($!)
}

# within SECONDS COMMAND...
within() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || { tail -n 20 log && return 1; }
        sleep 1
    done
}

alerts() { curl -sf 127.0.0.1:19090/api/v1/alerts | tee alerts; }
is_firing() { alerts | grep -q '"alertname":"NodeAnomalous".*"state":"firing"'; }
is_clear() { alerts >/dev/null && ! grep -q NodeAnomalous alerts; }
nagios_says() { grep 'SERVICE ALERT' nagios/log | tail -n 1 | grep -q "localhost;vitals;$1"; }

start_nagios() {
    mkdir -p nagios/results
    lines log_file=log cfg_file=objects.cfg object_cache_file=cache status_file=status temp_file=temp lock_file=lock \
        command_file=commands query_socket=query check_result_path=results state_retention_file=retained |
        sed "s|=|=$PWD/nagios/|" >nagios/nagios.cfg
    lines nagios_user=nagios nagios_group=nagios check_external_commands=1 use_syslog=0 "temp_path=$PWD/nagios" >>nagios/nagios.cfg
    lines 'define command {' 'command_name none' 'command_line /bin/true' '}' \
        'define contact {' 'contact_name nobody' 'host_notification_commands none' 'service_notification_commands none' '}' \
        'define host {' 'host_name localhost' 'max_check_attempts 1' '}' \
        'define service {' 'host_name localhost' 'service_description vitals' 'check_command none' \
        'active_checks_enabled 0' 'max_check_attempts 1' '}' >nagios/objects.cfg
    chmod o+x "$BATS_RUN_TMPDIR"
    chown -R nagios nagios
    start nagios4 "$PWD/nagios/nagios.cfg"
    within 20 test -p nagios/commands
}

@test "a real leak goes from /proc to a firing alert in Prometheus and to Nagios, and clears in both" {
    start_nagios
    mkdir textfiles
    # This machine's limit is out of reach, so the built-in check would only call it info.
    lines 'check fd-leak' 'critical growth(proc.files, 45s) > 30' 'while slope(proc.files, 10s) > 10' 'culprit files > 10' \
        'say Open files grew by {rate(proc.files)} a second' >site.rules
    start "$ROOT/pipelines/watch" /proc --rules site.rules \
        --prometheus textfiles/vitals.prom --nagios nagios/commands
    start prometheus-node-exporter --web.listen-address=127.0.0.1:19100 --collector.disable-defaults \
        --collector.textfile --collector.textfile.directory=textfiles
    lines 'global: {scrape_interval: 2s, evaluation_interval: 2s}' "rule_files: ['$ROOT/pipelines/deploy/vitals.rules.yml']" \
        "scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:19100']}]}]" >prometheus.yml
    start prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:19090
    within 60 is_clear
    start tsinject --rate 60 --limit 18000 --seconds 300 --name leaker files
    within 100 nagios_says 'CRITICAL;HARD;1;fd-leak: Open files grew'
    within 180 is_firing
    grep '"action":"notify","culprit":"leaker, pid [0-9][^"]*","evidence":"Open files grew by .*"scope":"job","summary":"localhost is fd-leak"' alerts
    kill "${started[-1]}"
    within 60 is_clear
    nagios_says OK
}

@test "the real logrotate, by rename and by copytruncate, loses no row" {
    mkdir store
    echo '#Time,Time_usec,ProducerName,v' >store/m.HEADER
    append() { for t in $(seq "$@"); do echo "$((1772323200 + t)).001,1000,n1,$t"; done >>store/m; }
    append 1 5
    tsjoin --follow --newest store --to csv >out 3>&- &
    started+=($!)
    count=5
    for way in create copytruncate 'create compress delaycompress' 'copytruncate compress' 'create dateext' nocreate; do
        eventually has_lines $((count + 1)) out
        # shellcheck disable=SC2086 # a line for each word
        lines "$PWD/store/m {" 'rotate 3' 'su root root' $way '}' >logrotate.conf
        logrotate --force --state state logrotate.conf
        append $((count + 1)) $((count + 5))
        count=$((count + 5))
    done
    eventually has_lines $((count + 1)) out
    diff <(columns v::m <out) <(seq $count)
}

@test "a fleet's month of mishaps" {
    python "$ROOT/tests/cli/simulate_fleet.py" --seed 7 "$ROOT/pipelines/watch"
}
