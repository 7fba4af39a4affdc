#!/usr/bin/env bats
# tsreport, and pipelines/forensics
load helpers

forensics() { "$ROOT/pipelines/forensics" "$@"; }

T=1772402400 # 2026-03-01 22:00 UTC

# night SAMPLES PERIOD FROM UNTIL [NODE [HEADER]]: memory is high from one sample until another.
night() {
    NODE=${5:-n07} HEADER=${6:-used,load} awk -v start=$T -v count="$1" -v period="$2" -v from="$3" -v until="$4" 'BEGIN {
        srand(1); print "time,node," ENVIRON["HEADER"]
        for (i = 0; i < count; i++) printf "%.0f,%s,%.1f,%.3f\n", start + i * period, ENVIRON["NODE"], 1000 + 20 * rand() + 4000 * (i >= from && i < until), 5 + rand() }'
}

# verdicts LETTERS: one window of 4 s each second; a dot is healthy, and a space leaves a long gap.
verdicts() {
    awk -v letters="$1" 'BEGIN { print "start,end,predicted,confidence"
        for (i = 1; i <= length(letters); i++) { v = substr(letters, i, 1); t += v == " " ? 100 : 1
            if (v != " ") print t "," t + 4 "," (v == "." ? "healthy" : v) ",0.5" } }'
}

episodes() { tsreport --to frames "$@" | columns start,end,predicted; }

# near TOLERANCE START END: the only episode on standard input has about that span, in seconds from T.
near() {
    awk -F, -v most="$1" -v start=$((T + $2)) -v end=$((T + $3)) '
        { print } NR == 2 { good = ($2 - start) ^ 2 <= most ^ 2 && ($3 - end) ^ 2 <= most ^ 2 } END { exit !(good && NR == 2) }'
}

@test "an episode is a spell of one anomaly, over short lapses but not over gaps" {
    is "$(verdicts ...aaa... | episodes)" 5.5,8.5,a
    is "$(verdicts aa.abaa..a.. | episodes)" 1,9.5,a
    is "$(verdicts ..aaabbb | episodes)" 4.5,7.5,a 7.5,12,b
    is "$(verdicts '.aa aa.' | episodes)" 3.5,7,a 104,107.5,a
    is "$(verdicts .a.a. | episodes --least 1)" 3.5,4.5,a 5.5,6.5,a
    verdicts ..a..b.. | tsreport | grep '2 alarms were too brief'
    verdicts aa..aaaa..aa | tsreport -n 1 >text
    is "$(grep -o '^[0-9]\. a' text)" '2. a'
}

@test "a feature is put in words that keep apart from its value" {
    finding() {
        lines start,end,predicted,confidence,reason1,share1,effect1,feature1,value1,low1,high1 \
            "0,4,leak,1,Active::meminfo,1,1,$1,6144,0,1024" | tsreport | sed -n 's/^ *Active::meminfo *//p'
    }
    is "$(finding change_over_half__q_0.5)" 'typical change over half a window up to 6 MiB; healthy 0 to 1 MiB'
    is "$(finding ar_coefficient__coeff_1__k_10)" 'ar coefficient (coeff 1, k 10) 6,144; healthy 0 to 1,024'
}

@test "tsreport refuses what it cannot report, and leaves the old page" {
    echo old >page
    refuses 1 "no column 'predicted'" tsreport --html page <(lines time,a 1,2)
    refuses 1 'has no time' tsreport --html page <(lines predicted a)
    refuses 1 'no verdict' tsreport --html page <(lines time,predicted)
    refuses 1 'expected windows' tsreport --html page --windows "$FIXTURES/features.zst" <(verdicts aaa)
    is "$(cat page)" old
}

@test "with no labels, a fault is found, timed and described" {
    night 3000 1 2000 2400 >log.csv
    forensics log.csv >text
    cat text
    grep -x '1 episode on n07, 2026-03-01 22:00:00 to 22:50:00 (50 min)' text
    grep -E '^ +used +median up to 5,0[0-9]{2}; healthy 1,00[0-9] to 1,0[1-4][0-9]$' text
    forensics --to csv log.csv | near 15 2000 2400
    grep -q '<path class=line d="M' forensics.html
    is "$(grep -ciE '<script|https?:|src=|url\(' forensics.html)" 0
}

@test "a leak that fills a quarter of the log does not hide in its own spread" {
    awk -v start=$T 'BEGIN { srand(1); print "time,used,switches"
        for (i = 0; i < 2000; i++) print start + i "," 1e7 + 9000 * rand() + (i >= 1000 && i < 1500) * (i - 960) * 5e4 "," (i % 700 < 300 ? 350 : 1000) + 20 * rand() }' >log.csv
    forensics --to csv log.csv | near 45 1000 1500
}

@test "of metrics in step, one with a known unit speaks for its equal, and not for a greater" {
    step() {
        awk -v start=$T -v header="$1" -v calm="$2" -v fault="$3" 'BEGIN { print "time," header
            for (i = 0; i < 600; i++) print start + i "," (i >= 300 && i < 400 ? fault : calm) }' |
            forensics --to csv - | columns reason1
    }
    is "$(step busy,PageTables::meminfo 0,7600 40,8500)" busy
    is "$(step pages,PageTables::meminfo 1900,7600 2125,8500)" PageTables::meminfo
}

@test "a calm log gives no episode, and still a page" {
    night 3000 1 0 0 | forensics -o calm.html - | grep '^Nothing unusual on n07'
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

@test "nodes of different periods are read at the slowest, and a flag that drops is found" {
    { lines time,node,up && seq $T 20 $((T + 6000)) | sed 's/$/,a,1/' &&
        seq $T 60 $((T + 6000)) | awk '{ print $1 ",b," (NR < 50 || NR > 59) }'; } | forensics - >text
    grep 'all were read every 60 s' text
    grep '^1. anomalous on b, 2026-03-01 22:49:00 to 22:59:00' text
}

@test "every collector's sample gives a report" {
    for log in "$DATA"/collectors/*; do
        echo "$log"
        rm -f forensics.html
        forensics "$log" 2>said && grep -q '</html>' forensics.html || grep 'it takes three samples' said
    done
}

@test "with a model it diagnoses, and with a healthy span too it marks what is unknown" {
    lines start,end,label $T,$((T + 1000)),healthy $((T + 1000)),$((T + 2000)),leak >labels.csv
    night 2000 1 1000 2000 | tswin --keep used --keep load | tslabel labels.csv | tsfeat -f minimal | rftrain --columns all -o model
    night 3000 1 2000 2400 | awk -F, -v OFS=, 'NR > 1000 && NR <= 1300 { $4 = 50 } 1' >log.csv
    is "$(forensics -m model --to frames log.csv | columns predicted,reason1)" leak,used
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
assert not page.names & {"img", "script", "onload", "onerror", "src", "m"}, page.names
assert all(name in page.text for name in sys.argv[1:])
END
}

@test "bad usage is refused, and a log is never taken for the report" {
    night 100 1 0 0 >log.csv
    refuses 2 'name a log' forensics
    refuses 2 'no option --fast' forensics --fast 1 log.csv
    refuses 2 'would replace the log' forensics -o log.csv log.csv
    refuses 2 'threshold' forensics --threshold high log.csv
    refuses 2 'window' forensics -w soon log.csv
    refuses 1 'No such file' forensics absent.csv
    [ ! -e forensics.html ]
}
