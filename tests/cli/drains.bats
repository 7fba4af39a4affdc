#!/usr/bin/env bats
load helpers
load checks

T=1800000000
drains() { "$ROOT/pipelines/drains" "$@"; }
outcomes() { drains --to frames "$@" | tscat --print node --print outcome --print verdict | sed 's/\t$//' | tr '\t' ' '; }

# nodes COUNT FS_USED CELSIUS: three days at a sample in five minutes, by the node n and the hour h.
nodes() {
    awk "BEGIN { print \"time,node,/tmp:fs.used,temp.cpu\"
        for (m = 0; (h = m / 12) < 72; m++) for (n = 1; n <= $1; n++) print $T + 300 * m \",n\" n \",\" ($2) \",\" ($3) }" >samples.csv
}

# event NODE FROM_HOUR TO_HOUR [STATE]
event() {
    [ -e events.txt ] || echo 'NodeName|TimeStart|TimeEnd|State|Reason' >events.txt
    echo "$1|$((T + 3600 * $2))|$((T + 3600 * $3))|${4:-DRAIN}|by hand" >>events.txt
}

@test "each drain is foreseen, late, warned of, missed or added, with its lead and its hours" {
    nodes 7 'n == 1 && h >= 10 && h < 14 || n == 2 && h >= 11 && h < 13 || n == 5 && h >= 40 && h < 43 ? 1 : 0.5' 'n == 3 && h >= 8 && h < 9 ? 97 : 50'
    event n1 12 13 && event n1 13 14 DOWN && event n2 10 14 && event n3 10 12 && event n4 10 12 && event n6 -5 2
    event n7 10 12 MAINT && event n9 10 12 && event '' 0 70
    is "$(outcomes samples.csv events.txt)" 'n1 foreseen disk-filling' 'n2 late disk-filling' 'n3 warned overheating' 'n4 missed' \
        'n5 added disk-filling' 'n6 unjudged'
    # The check needs two samples, and speaks at the end of the second's step.
    is "$(drains --to frames samples.csv events.txt | tscat --where node=n1 --print lead_seconds)" 6600
    drains samples.csv events.txt >told
    is "$(head -n 1 told)" "The checks foresaw 1 of the site's 4 drains, and would have added 1."
    grep -F 'Added: 1, with 2.8 node-hours' told
    grep 'So few drains' told
}

@test "drains also come from a plain table and from Nagios, and the kernel's line counts as it would live" {
    nodes 2 0.5 50
    echo "$((T + 3600)).0 n1 kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus." >syslog
    lines node,start,end n1,$((T + 7200)),$((T + 9000)) >table.csv
    is "$(outcomes samples.csv syslog table.csv)" 'n1 foreseen gpu-lost'
    lines "[$((T + 7200))] HOST DOWNTIME ALERT: n1;STARTED; begun" "[$((T + 9000))] HOST DOWNTIME ALERT: n1;STOPPED; over" >nagios.log
    is "$(drains --to frames samples.csv syslog nagios.log | tscat --print outcome --print end)" "foreseen	$((T + 9000))"
    drains samples.csv syslog | grep 'There is no drain to compare with'
    lines node,start,end n1,$((T + 9)),$T >table.csv
    refuses 1 'table.csv:2: the drain ends before it starts' drains samples.csv table.csv
}

@test "it proposes to drain for what the site drains for, and not for what it never does" {
    nodes 9 'n > 5 && h >= 50 && h < 52 ? 1 : 0.5' 'n <= 5 && h >= 3 * n && h < 3 * n + 2 ? 97 : 50'
    for n in 1 2 3 4 5; do event n$n $((3 * n + 1)) $((3 * n + 2)); done
    drains -o site.rules samples.csv events.txt | tee told
    grep -E '^   TrueExplain +5 +0 +1.00' told
    is "$(cut -d'#' -f1 site.rules)" 'amend disk-filling critical notify ' 'amend overheating warning drain '
    drains --add-rules site.rules samples.csv events.txt | grep "^The checks foresaw 5 of the site's 5 drains, and would have added 0."
    head -n 3 events.txt >few.txt
    drains -o none.rules samples.csv few.txt | grep 'too few to learn from'
    [[ -e none.rules && ! -s none.rules ]]
}

@test "amend changes one severity of a check, and never makes a job's fault drain" {
    echo 'amend overheating warning drain' >site.rules
    log 5 900 'temp.cpu=f ? 97 : 50' >hot.csv
    is "$(tscheck --add-rules site.rules hot.csv | said overheating action)" drain
    is "$(tscheck --rules <(tscheck --list --add-rules site.rules) hot.csv | said overheating action)" drain
    is "$(log 5 900 'temp.cpu=f ? 103 : 50' | tscheck --add-rules site.rules | said overheating action)" notify
    echo 'amend memory-leak warning drain' >site.rules
    refuses 1 "site.rules:1: 'memory-leak' has no condition above of that severity and of the scope node" tscheck --add-rules site.rules hot.csv
}
