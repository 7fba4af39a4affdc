#!/usr/bin/env bats
# A real Prometheus and node_exporter as the source, on the tests' own loopback.
load ../cli/helpers
load ../cli/checks

URL=http://127.0.0.1:19090
teardown() { kill "${started[@]}"; }

start() {
    "$@" >>log 2>&1 3>&- &
    started+=($!)
}

start_prometheus() {
    start prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address="${URL#*//}" "$@"
    eventually curl -sf $URL/-/ready
}

@test "a day of two nodes gives the findings of the same scrapes in a file, under a low limit of samples" {
    first=$((EPOCHSECONDS / 3600 * 3600 - 86400))
    awk -v first=$first 'function put(name, labels, value) {
            printf "%s{%sinstance=\"10.0.0.%d:9100\"} %.0f %d\n", name, labels, n, value, first + 60 * m >"stored"
            printf "%s{%sinstance=\"n%d\"} %.0f %d000\n", name, labels, n, value, first + 60 * m }
        BEGIN { for (m = 0; m < 1200; m++) for (n = 1; n <= 2; n++) {
            if (n == 2 && m >= 900 && m < 960) continue
            leak = n == 1 && m > 340 && m <= 400 ? (m - 340) / 70 : 0
            put("node_uname_info", "nodename=\"n" n "\",", 1)
            put("node_boot_time_seconds", "", n == 2 && m >= 960 ? first + 57500 : 1700000000)
            put("node_memory_MemTotal_bytes", "", 2^36)
            put("node_memory_AnonPages_bytes", "", 2^36 * (0.1 + leak))
            put("node_memory_MemAvailable_bytes", "", 2^36 * (0.88 - leak)) } }' >scrapes
    { sort -s -k1,1 stored && echo '# EOF'; } >blocks
    promtool tsdb create-blocks-from openmetrics blocks data >/dev/null
    : >prometheus.yml
    start_prometheus --query.max-samples=1300
    span=(--since $((first + 3600 - 30)) --until $((first + 72000)))
    findings node,predicted,start,end,evidence "${span[@]}" scrapes | tee expected
    is "$(cut -f 1,2 expected | sort)" $'n1\tmemory-leak' $'n2\treboot'
    is "$(findings node,predicted,start,end,evidence "${span[@]}" --prometheus $URL)" "$(cat expected)"
    lines 'JobID|State|Start|End|NodeList' "5|OUT_OF_MEMORY|$((first + 20400))|$((first + 24000))|n1" >sacct.txt
    "$ROOT/pipelines/job" --prometheus $URL 5 sacct.txt | grep 'Memory grew'
}

@test "a real exporter's node has its name and its signals" {
    start prometheus-node-exporter --web.listen-address=127.0.0.1:19100 --no-collector.systemd
    lines 'global: {scrape_interval: 1s}' "scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:19100']}]}]" >prometheus.yml
    start_prometheus
    sleep 70
    forensics --prometheus $URL | tee told
    grep '^Nothing unusual on localhost' told
    grep '^Checked: .*memory-pressure.*disk-filling.*cpu-contention' told
}
