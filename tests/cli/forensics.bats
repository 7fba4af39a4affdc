#!/usr/bin/env bats
# pipelines/forensics, and tsfindings through it
# shellcheck disable=SC2016 # the dollars are awk's
load helpers
load checks

T=1772402400 # 2026-03-01 22:00 UTC

# night SAMPLES PERIOD FROM UNTIL [NODE [HEADER]]: memory is high from one sample until another.
night() {
    NODE=${5:-n07} HEADER=${6:-used,load} awk -v start=$T -v count="$1" -v period="$2" -v from="$3" -v until="$4" 'BEGIN {
        srand(1); print "time,node," ENVIRON["HEADER"]
        for (i = 0; i < count; i++) printf "%.0f,%s,%.1f,%.3f\n", start + i * period, ENVIRON["NODE"], 1000 + 20 * rand() + 4000 * (i >= from && i < until), 5 + rand() }'
}

# near TOLERANCE START END: the only finding on standard input has about that span, in seconds from T.
near() {
    awk -F, -v most="$1" -v start=$((T + $2)) -v end=$((T + $3)) '
        { print } NR == 2 { good = ($2 - start) ^ 2 <= most ^ 2 && ($3 - end) ^ 2 <= most ^ 2 } END { exit !(good && NR == 2) }'
}

@test "with no labels, a fault is found, timed and described" {
    night 3000 1 2000 2400 >log.csv
    forensics log.csv >text
    cat text
    grep -x '1 finding on n07, 2026-03-01 22:00:00 to 22:50:00 (50 min)' text
    grep -E '^ +used _+:?#+:?_+ rose to 5,0[0-9]{2} \(usually 1,00[0-9] to 1,0[12][0-9]\)$' text
    forensics --to csv log.csv | near 0 2000 2400
    grep -q '<path class=line d="M' forensics.html
    is "$(grep -ciE '<script|https?:|src=|url\(' forensics.html)" 0
}

@test "a leak that fills a quarter of the log does not hide in its own spread" {
    awk -v start=$T 'BEGIN { srand(1); print "time,used,switches"
        for (i = 0; i < 2000; i++) print start + i "," 1e7 + 9000 * rand() + (i >= 1000 && i < 1500) * (i - 960) * 5e4 "," (i % 700 < 300 ? 350 : 1000) + 20 * rand() }' >log.csv
    forensics --to csv log.csv | near 5 1000 1500
}

@test "of metrics in step only the clearest is a reason, and one that is flat is none" {
    awk -v start=$T 'BEGIN { srand(1); print "time,flat,queue,latency,twice"
        for (i = 0; i < 600; i++) { f = i >= 300 && i < 400; q = 10 + rand() + 90 * f
            print start + i ",7," q "," 5 + rand() + (i >= 330 && f) * 9 "," 2 * q + 500 } }' |
        forensics --to csv - | columns reason1,feature1,reason2,effect3 >found
    is "$(cat found)" queue,rise,latency,NaN
}

@test "a calm log gives no finding, and still a page" {
    night 3000 1 0 0 | forensics -o calm.html - >text
    grep '^Nothing unusual on n07' text
    grep '^Not checked, for lack of data: the known faults' text
    forensics "$DATA"/faults/lookalikes/{tsproc.zst,sacct.txt} >text
    grep '^Nothing unusual' text
    grep '^Checked: .*memory-leak.*the logs. events' text
    grep '^Not checked.* gpu-lost (GPUs)' text
    grep -q '<path class=line d="M' calm.html
}

@test "short logs and slow periods work, and one too short is refused" {
    night 12 600 7 8 | forensics --to csv - | near 0 4200 4800
    night 3 5 0 0 | forensics - | grep 'only 3 samples'
    refuses 1 'it takes three samples' forensics <(night 2 1 0 0)
    night 400 10 300 330 | forensics -w 2m --to csv - | near 30 3000 3300
}

@test "a healthy span finds a fault that fills most of the log, even outside the times looked at" {
    night 3000 1 600 3000 >log.csv
    forensics --healthy-until '2026-03-01 22:09' --to csv log.csv | near 15 600 3000
    forensics --healthy-until '2026-03-01 22:09' --since '2026-03-01 22:30' --to csv log.csv | near 15 1800 3000
    refuses 1 'healthy span' forensics --healthy-since 2027-01-01 log.csv
}

@test "files with the same columns are read in turn, and others are joined" {
    night 3000 1 2000 2400 >log.csv
    mkdir logs
    head -n 1501 log.csv | cut -d, -f1-3 >'logs/mem early.csv'
    sed 2,1501d log.csv | cut -d, -f1-3 | gzip >'logs/mem=late.csv.gz'
    cut -d, -f1,2,4 log.csv >logs/cpu.csv
    forensics --to csv logs >found
    near 15 2000 2400 <found
    is "$(columns reason1 <found)" 'used::mem early'
    cut -d, -f1-3 log.csv >n07.mem.csv
    mv logs/cpu.csv n07.cpu.csv
    forensics --to csv n07.* | near 15 2000 2400
}

@test "nodes may have different periods, and a flag that drops is found" {
    { lines time,node,up && seq $T 20 $((T + 6000)) | sed 's/$/,a,1/' &&
        seq $T 60 $((T + 6000)) | awk '{ print $1 ",b," (NR < 50 || NR > 59) }'; } | forensics - >text
    grep '^1. anomalous on b, 2026-03-01 22:49:00 to 22:59:00' text
}

@test "every collector's sample gives a report" {
    for log in "$DATA"/collectors/*; do
        echo "$log"
        rm -f forensics.html
        forensics "$log" 2>said && grep -q '</html>' forensics.html || grep -E "it takes three samples|beside pidstat's log" said
    done
}

@test "with a model it diagnoses, and with a healthy span too it marks what is unknown" {
    lines start,end,label $T,$((T + 1000)),healthy $((T + 1000)),$((T + 2000)),leak >labels.csv
    night 2000 1 1000 2000 | tswin --keep used --keep load | tslabel labels.csv | tsfeat -f minimal | rftrain --columns all -o model
    night 3000 1 2000 2400 | awk -F, -v OFS=, 'NR > 1000 && NR <= 1300 { $4 = 50 } 1' >log.csv
    is "$(forensics -m model --to frames log.csv | columns predicted,reason1)" leak,used anomalous,load
    is "$(forensics -m model --healthy-until $((T + 900)) --to frames log.csv | columns predicted,reason1)" unknown,load leak,used
    refuses 1 "no column 'used'" forensics -m model <(night 100 1 0 0 n07 a,b)
    is "$(wc -l <refused.err)" 1
}

@test "names that hold <, quotes or = stay text" {
    metric='</b><img src=x onerror="a">'\''&amp;' node='<script>n="1"</script>' class='"><svg onload=b>'
    quoted() { echo "\"${1//\"/\"\"}\""; }
    lines start,end,label $T,$((T + 300)),healthy $((T + 300)),$((T + 600)),"$(quoted "$class")" >labels.csv
    night 600 1 300 600 "$(quoted "$node")" "$(quoted "$metric"),load" >log.csv
    tswin log.csv | tslabel labels.csv | tsfeat -f minimal | rftrain --columns all -o '<m>'
    night 600 1 0 0 $'\e[2J<b>' "$(quoted "$metric"),load" | sed 1d >>log.csv
    forensics -m '<m>' log.csv >text
    grep -F "1. $class on $node" text
    is "$(grep -c $'\e' text)" 0
    python - "$metric" "$node" "$class" '<m>' <<'END'
import html.parser, sys
class Page(html.parser.HTMLParser):
    text, names = "", set()
    def handle_starttag(self, tag, attributes):
        self.names |= {tag} | {name for name, _ in attributes}
    def handle_data(self, data):
        self.text += data
page = Page()
page.feed(open("forensics.html", encoding="utf-8").read())
assert not page.names & {"img", "onload", "onerror", "src", "m"}, page.names
assert open("forensics.html", encoding="utf-8").read().count("<script") == 1  # the map's own
assert all(name in page.text for name in sys.argv[1:])
END
}

@test "bad usage is refused, and a log is never taken for the report" {
    night 100 1 0 0 >log.csv
    refuses 2 'unknown option --fast' forensics --fast 1 log.csv
    refuses 2 'would replace the log' forensics -o log.csv log.csv
    refuses 2 'threshold' forensics --threshold high log.csv
    refuses 2 'window' forensics -w soon log.csv
    refuses 1 'No such file' forensics absent.csv
    [ ! -e forensics.html ]
}

# found ARGUMENT...: each finding's start and end, in seconds from midnight on 1 March, and its verdict.
found() { forensics --to frames "$@" | columns start,end,predicted | awk -F, '{ printf "%.0f,%.0f,%s\n", $1 - 1772323200, $2 - 1772323200, $3 }'; }

@test "heat is found with a healthy span or without, and a bogus reading in the span hides nothing" {
    is "$(found "$DATA/cases/hot100.csv")" 18000,19800,overheating
    is "$(found --healthy-until 1772335200 "$DATA/cases/hot100.csv")" 18000,19800,overheating
    sed '1s/gpu_temp/probe/; 50s/,.*/,511/' "$DATA/cases/hot100.csv" >probe.csv
    is "$(found --healthy-until 1772335200 probe.csv)" 18000,19800,anomalous
}

@test "a change in the last digit is nothing, and a daily job is one line" {
    is_empty "$(found "$DATA/cases/lastdigit.csv")"
    is "$(found "$DATA/cases/cron.csv")" 600000,601500,anomalous
    is "$(forensics "$DATA/cases/cron.csv" | grep -c '^Every day at about 06:00, 14 times: cpu rose to')" 1
}

@test "a kill, a lost GPU, an outage and a reboot that loses a CPU are named" {
    is "$(found "$DATA/cases/oom.csv")" 24000,24060,oom-kill
    is "$(forensics --to frames "$DATA/cases/smi-lost.csv" | columns predicted,culprit)" gpu-lost,gpu1
    is "$(found "$DATA/cases/outage.csv")" 3000,4200,no-data
    is_empty "$(found --max-gap 200 "$DATA/cases/outage.csv")"
    forensics "$DATA/cases/reboot.csv" | grep 'The node has rebooted, and 1 of its 2 CPUs did not come back'
}

@test "a source that pauses or stops is a finding, and a slower one is not" {
    night 600 10 0 0 n07 a,b >fast.csv
    night 100 60 0 0 n07 c,d >slow.csv
    is_empty "$(found fast.csv slow.csv)"
    sed -i '31,40d; 81,$d' slow.csv
    is "$(forensics --to frames fast.csv slow.csv | columns predicted,culprit,start | sort)" no-data,slow,$((T + 1740)) no-data,slow,$((T + 4740))
}

@test "one incident in samples, the kernel's log and sacct is one finding, told in order" {
    awk -v start=$T 'BEGIN { print "time,node,MemTotal,MemAvailable,AnonPages"
        for (i = 0; i < 900; i++) { used = 2e6 + (i >= 300 && i < 600) * (i - 300) * 5e4; printf "%d,n07,18000000,%d,%d\n", start + i, 17.5e6 - used, used } }' >meminfo
    lines "$((T + 600)).0 n07.hpc kernel: Out of memory: Killed process 4242 (lmp) total-vm:9kB" \
        "$((T + 800)).0 n07.hpc kernel: EDAC MC0: 1 CE memory read error" "$((T + 5)).0 n08 kernel: Kernel panic - not syncing: x" >kern.log
    lines 'JobID|JobName|State|Start|End|NodeList' "88|melt|FAILED|$((T + 100))|$((T + 601))|n[07-08]" >./jobs
    forensics . >text
    cat text
    is "$(grep -A3 '^1\. ' text | cut -c1-25)" '1. oom-kill (lmp, pid 424' '   22:05:01  Memory grew ' '   22:10:00  Killed lmp, ' '   22:10:01  Job 88 (melt'
    grep -x '   Job 88 (melt) was running, and failed after 8 min.' text
    grep "^   Critical, a program's own doing: notify. Look at the kernel" text
    grep '^At 22:13:20: Corrected 1 memory error' text
    forensics --to csv meminfo kern.log | near 2 300 600
    is "$(forensics --to frames <(cat kern.log) - <meminfo | columns predicted)" oom-kill
    is "$(forensics --to frames kern.log | columns node,predicted)" n08,kernel-fault n07.hpc,oom-kill
}

@test "a table of states gives the service behind a drain, and one that flaps is a line" {
    awk -v start=$T 'BEGIN { print "time,drained,ssh,gpu::memory,load"
        for (i = 0; i < 400; i++) print start + 900 * i "," (i >= 203 && i < 300) "," 2 * (i >= 220 && i < 290) "," 2 * (i >= 202 && i < 295) "," 2 * (i % 50 == 10 && i < 190) }' >nagios.csv
    is "$(forensics --to frames nagios.csv | columns start,end,predicted,culprit)" $((T + 900 * 202)),$((T + 900 * 300)),hardware-error,gpu::memory
    forensics nagios.csv >text
    grep -A1 'gpu::memory went CRITICAL' text | grep 'An operator drained the node'
    grep '^load failed 4 times' text
}

@test "rotated files are read in order of time, and other files in a folder are left out" {
    night 3000 1 2000 2400 >all
    mkdir -p store/node/logs
    cd store/node/logs
    sed 1001q ../../../all | gzip >used.2.gz
    sed -n '1p; 1002,2201p' ../../../all >used.1
    sed 2,2201d ../../../all >used
    lines 'About these' 'They are logs.' >README
    cd ../../..
    forensics --to csv store 2>said | near 0 2000 2400
    is_empty "$(cat said)"
    forensics store | grep '^Left out: store/node/logs/README'
}

@test "files of several nodes that name none are told apart by their names, and ranked" {
    for n in 1 2 3; do night 600 1 300 $((n == 2 ? 400 : 0)) | cut -d, -f1,3 >"mem-node$n.csv"; done
    forensics mem-* >text
    grep '^1 finding on 1 of 3 nodes' text
    grep -o '<summary><span>[^<]*' forensics.html | head -n 1 | grep node2
}

@test "the odd node of a job is found by its peers, though it never changes" {
    awk -v start=$T 'BEGIN { srand(1); print "time,node,job,latency"
        for (i = 0; i < 300; i++) for (n = 1; n <= 6; n++) print start + i ",n" n ",7," 10 + rand() + 30 * (n == 4) }' >job.csv
    is "$(forensics --to frames job.csv | columns node,predicted)" n4,anomalous
    grep -q 'Among the nodes of a job' forensics.html
    is_empty "$(cut -d, -f1,2,4 job.csv | found -)"
}

@test "--around ranks what changed there, even if it is no finding" {
    awk -v start=$T 'BEGIN { srand(1); print "time,flat,noisy,slight,clear"
        for (i = 0; i < 3000; i++) print start + i "," 5 + rand() "," 100 * rand() "," 10 + rand() + 2 * (i >= 1500) "," 10 + rand() + 50 * (i >= 1500) }' >log.csv
    is "$(forensics --around $((T + 1520)) --to frames log.csv | columns start,reason1,reason2,effect3)" $((T + 1500)),clear,slight,NaN
    forensics --around $((T + 700)) log.csv | grep '^Nothing changed around 2026-03-01 22:11:40'
    refuses 1 'is outside it' forensics --around 2027-01-01 log.csv
}

@test "our recorded faults are named with their processes, to within seconds, on one screen" {
    forensics --to frames "$DATA/faults/second/tsproc.zst" | tscat --print start --print end --print predicted --print culprit >rows
    awk -F'[,\t]' 'NR == FNR { if ($9 == "fault") { start[$4] = $1; end[$4] = $2; label[$4] = $3 } next }
        label[$4] == $3 && ($1 - start[$4]) ^ 2 < 9 && ($2 - end[$4]) ^ 2 < 9 { print $4 }' "$DATA/faults/second/labels.csv" rows | sort >named
    is "$(xargs <named)" 'coredump journal miner model.py respawn ringbuf'
    forensics "$DATA/faults/second" >text
    holds "$(wc -l <text) <= 36"
    grep '^Info, memory-leak from 10:06:2.: Memory grew 9.9 MiB/s for .. s (cached, pid 112)' text
}

@test "a model adds to the findings, and hides none" {
    lines "$(tscat --print time "$FIXTURES/meminfo" | sed -n 500p) node1 kernel: Out of memory: Killed process 1 (x) total-vm:9kB" >kern.log
    forensics -m "$FIXTURES/node.model" --to frames "$FIXTURES/store" kern.log | columns predicted >verdicts
    is "$(sed 1q verdicts)" oom-kill
    grep -x memleak verdicts
}

@test "with no file it reads this machine's own sa files" {
    mkdir sa bin
    lines '#!/bin/sh' 'exit 1' >bin/journalctl
    chmod +x bin/journalctl
    sar -A -o sa/sa01 1 3 >/dev/null
    lines '#!/bin/sh' "echo '{\"__REALTIME_TIMESTAMP\":\"$(date +%s)000000\",\"_TRANSPORT\":\"kernel\",\"MESSAGE\":\"Out of memory: Killed process 7 (own) total-vm:9kB\"}'" >bin/journalctl
    SA_DIR=sa PATH=$PWD/bin:$PATH forensics >text
    grep "finding.* on $(uname -n)" text
    grep -F '1. oom-kill (own, pid 7)' text
}

@test "the summary comes with no TMPDIR, and with a page that cannot be written" {
    night 600 1 300 400 >log.csv
    TMPDIR=absent forensics log.csv | grep '^1 finding'
    refuses 1 'absent/page.html' forensics -o absent/page.html log.csv
    grep '^1 finding' refused.out
    TMPDIR=absent refuses 1 absent forensics - < <(cat log.csv)
}

@test "a log too large to keep is averaged, and its fault still found" {
    needs_true_memory
    awk -v start=$T 'BEGIN { printf "time"; for (m = 0; m < 600; m++) { printf ",m%d", m; if (m) rest = rest ",5" } print ""
        for (i = 0; i < 70000; i++) print start + i "," 10 + i % 2 + 90 * (i >= 9000 && i < 9600) rest }' | zstd -1q >wide.zst
    holds "$(peak_kib tsfindings --to csv -o found wide.zst) < 400000"
    near 10 9000 9600 <found
}
