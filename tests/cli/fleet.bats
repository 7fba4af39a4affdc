#!/usr/bin/env bats
# shellcheck disable=SC2016 # the stand-ins expand them
load helpers
load checks
load present

setup_file() { python3 "$ROOT/tests/cli/simulate_week.py" 7 "$BATS_FILE_TMPDIR" 2 6; }

week() { forensics "$@" "$BATS_FILE_TMPDIR"/{store.csv,sacct.txt,syslog}; }

# fleet NODES SKIP [TEMPERATURE]: a day at a sample a minute, but where SKIP holds of the node n and the minute m.
fleet() {
    awk "BEGIN { print \"time,node,cpu.busy,temp.cpu\"
        for (m = 0; m < 1440; m++) for (n = 1; n <= $1; n++) if (!($2)) printf \"%d,n%02d,0.5,%d\\n\", 1800000000 + 60 * m, n, ${3:-60} }"
}

# The nodes of each incident, a line each.
groups() { tscat --print incident --print node "$@" | sort -k2 | awk '{ all[$1] = all[$1] " " $2 } END { for (i in all) print substr(all[i], 2) }' | sort; }

@test "each planted cause is one incident, and each failed or slowed job has the right party" {
    read -r causes whole others jobs right < <(python3 "$ROOT/tests/cli/score_week.py" "$BATS_FILE_TMPDIR")
    holds "$causes >= 8 && $whole == $causes && $others <= 1 && $jobs >= 15 && $right >= 0.95 * $jobs"
}

@test "the findings are the same on one thread and on several" {
    for threads in 1 4; do tsfindings -j $threads --to csv "$BATS_FILE_TMPDIR"/{store.csv,sacct.txt,syslog} >$threads.csv; done
    grep -c ",temp.cpu,.*,fall," 1.csv
    cmp 1.csv 4.csv
}

@test "the morning round has the dead node, the rack and the repeat offender" {
    week >told
    planted() { grep -m 1 "^$1," "$BATS_FILE_TMPDIR/causes.csv" | cut -d, -f2; }
    grep -A 1 '^Wrong now:' told | grep "no-data on $(planted dead), since"
    grep -A 1 '^Nodes that keep failing:' told | grep "$(planted offender): 4 faults of its own, the gravest hardware-error; .* jobs failed"
    grep -F 'r3n[01-06] lost power together' told
    grep '^New since yesterday:$' told
}

@test "nodes that fall silent or come back together are one incident, and others are not" {
    fleet 12 'n <= 3 && m >= 100 && m < 120 + 9 * n || n >= 9 && m >= 600 + 9 * n && m < 800 || n == 5 && m >= 300 && m < 400 || n == 6 && m >= 350 && m < 450' >day.csv
    forensics --to frames day.csv >found
    is "$(groups found)" 'n01 n02 n03' n05 n06 'n09 n10 n11 n12'
    is "$(tscat --where scope=node --print node found | sort)" n05 n06
    forensics day.csv | grep -F 'n[01-03] fell silent together'
}

@test "faults are joined if they start together, unless they are so common that chance does it" {
    fleet 12 0 '(n <= 3 && m >= 500 && m < 520 ? 98 : 60)' | forensics --to frames - >found
    is "$(groups found)" 'n01 n02 n03'
    fleet 60 0 '(m >= 20 * (n - (n == 2)) && m < 20 * n + 10 ? 98 : 60)' | forensics --to frames - >found
    is "$(groups found | wc -l)" 60
}

@test "a file server that several nodes lose is a finding, and one client's blip is not" {
    lost() { echo "$((1800000000 + $2)).0 $1 kernel: Lustre: fs-OST0001-osc-ffff: Connection to fs-OST0001 (at 10.0.0.1@o2ib) was lost; in progress operations will wait"; }
    { lost n1 0 && lost n2 9000 && lost n3 9010 && lost n4 9100; } >syslog
    forensics --to frames syslog >found
    is "$(groups found)" 'n2 n3 n4'
    is "$(tscat --print predicted --print scope found | uniq)" $'hung-io\tshared'
}

@test "users whose jobs repeat a fault are listed, as is a node that fails many users' jobs" {
    awk 'BEGIN { print "JobID|User|State|ExitCode|Start|End|NodeList"
        for (j = 1; j <= 400; j++) { n = j % 10; t = 1800000000 + 1000 * j; bug = j % 97 == 0 && j < 300
            state = bug ? "FAILED|139:0" : n == 3 && j % 20 == 3 ? "FAILED|1:0" : "COMPLETED|0:0"
            print j "|" (bug ? "ann" : "u" j % 7) "|" state "|" t "|" t + 900 "|n" n
            if (bug) print t + 899 ".0 n" n " kernel: a.out[9]: segfault at 0 ip 55 sp 7f error 4 in a.out[40+10]" >"syslog" } }' >sacct.txt
    forensics sacct.txt syslog >told
    is "$(grep -A 3 '^Nodes that' told)" 'Nodes that keep failing:' "   n3: 20 of its 40 jobs failed, and 1% of the other nodes'" \
        'Users whose jobs repeat a fault:' '   ann: job-crash in 3 jobs, such as 97 (1)'
}

@test "each node's own findings merge into the incidents of the whole, in any form" {
    week --to frames >whole
    dead=$(grep '^dead' "$BATS_FILE_TMPDIR/causes.csv" | cut -d, -f2)
    for node in r{1..4}n0{1..6}; do
        forensics --to csv -o /dev/null --where "node=$node" "$BATS_FILE_TMPDIR"/{store.csv,syslog}
    done >findings.csv
    forensics --to frames findings.csv >merged
    for verdict in reboot hung-io; do
        is "$(groups --where predicted=$verdict merged)" "$(groups --where predicted=$verdict whole)"
    done
    tscat --to jsonl whole >whole.jsonl
    is "$(forensics --to frames whole.jsonl whole | groups)" "$(groups whole)"
    forensics whole.jsonl | grep "no-data on $dead, since"
    head -n 1 findings.csv | forensics - | grep '^Nothing unusual'
    sed '2s/,179[0-9.]*,/,,/' findings.csv >cut.csv
    refuses 1 'cut.csv:2: a finding needs' forensics cut.csv
}

@test "the page has a row and a timeline for each node, and only its own script may run" {
    week >/dev/null
    is "$(grep -o '<details[^>]* data-t' forensics.html | wc -l) $(grep -o 'aria-label=timeline' forensics.html | wc -l)" '24 24'
    hash=$(sed -n 's|^<script>\(.*\)</script>$|\1|p' forensics.html | tr -d '\n' | sha256sum | cut -c1-64 | tr a-f A-F | basenc -d --base16 | base64)
    grep -F "script-src 'sha256-$hash'\">" forensics.html
    run -1 grep -E 'src=|https?:' forensics.html
}

@test "the page of 10,000 nodes with a finding each is under 5 MB" {
    awk 'BEGIN { for (n = 0; n < 10000; n++) printf "%d.0 node%05d kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus.\n", 1800000000 + 700 * n, n }' >syslog
    forensics syslog | grep '^10000 findings on 10000 of 10000 nodes'
    is "$(grep -o ' data-t=' forensics.html | wc -l)" 10000
    holds "$(wc -c <forensics.html) < 5000000"
}

@test "tsboard shows what holds at the end, and the watch of a store shows it on a terminal" {
    fleet 12 'm > 30' '(n >= 3 && n <= 6 && m > 20 || n == 1 && m < 10 ? 98 : 60)' >day.csv
    tscheck day.csv | tsboard >board
    is "$(sed 's/, at .*//' board)" '12 nodes: 0 critical, 4 with a warning, 8 with no alarm' '' \
        'overheating on n[03-06], for 10 min. Warning, a fault of the node: notify' '   n03: A CPU has been at up to 98 °C for 10 min'
    mkdir store && cp day.csv store/meminfo
    TERM=xterm script -qec "stty cols 60 rows 20; exec '$ROOT/pipelines/watch' store" /dev/null >screen 3>&- &
    eventually grep -qF 'overheating on n[03-06]' screen
    kill $!
    grep -F $'\033[H\033[J12 nodes' screen
}

@test "Prometheus is asked for each node under its name, in pieces that it accepts" {
    stand_in curl 'while [ $# -gt 0 ]; do case $1 in --output) out=$2 ;; time=*) to=${1#*=} ;; query=*) query=$1 ;; esac; shift; done
        echo "$query" >>queries
        range=${query##*[} && range=$(((${range%%[ms]*} + 1) / 1000))
        answer() { echo "{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":[$1]}}" >"$out"; printf 200; }
        case $query in
        *uname*) answer "{\"metric\":{\"node\":\"10.0.0.7:9100 n7\"},\"value\":[$to,\"1\"]}" ;;
        *DCGM*) answer "" ;;
        *) ((range <= 4000)) || { printf 422; exit; }
            answer "{\"metric\":{\"__name__\":\"node_hwmon_temp_celsius\",\"instance\":\"10.0.0.7:9100\"},\"values\":[$(
                seq $((to - range + 60)) 60 "$to" | awk "{ printf \"%s[%d,\\\"%d\\\"]\", (NR > 1 ? \",\" : \"\"), \$1, (\$1 > 1800007200 ? 105 : 50) }")]}" ;;
        esac'
    is "$(findings node,predicted --prometheus http://localhost:9090 --since 1800000000 --until 1800010800)" $'n7\toverheating'
    grep -F 'node_memory_MemAvailable_bytes' queries | grep -F '[3599999ms]'
    refuses 1 'no samples of those nodes' forensics --prometheus http://localhost:9090 --where node=other
    stand_in curl 'echo "curl: (7) Failed to connect" >&2; exit 7'
    refuses 1 'cannot ask Prometheus' forensics --prometheus http://localhost:9090
}
