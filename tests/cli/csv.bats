#!/usr/bin/env bats
load helpers

ldms() {
    lines '#Time,Time_usec,ProducerName,component_id,job_id,app_id,a,b' \
        1700000001.002113,2113,n07,7,4412,0,1,1000 1700000002.002,2000,n07,7,4412,0,2,1000
}

@test "LDMS's key columns are found, and its bookkeeping is no metric" {
    is "$(ldms | columns time,node,job,a)" 1700000001.002113,n07,4412,1 1700000002.002,n07,4412,2
    is "$(ldms | tswin -w 2 --to csv | head -n 1)" 'node,job,segment,start,end,a[0],a[1],b[0],b[1]'
}

@test "a header quoted after its hash is read" {
    is "$(lines '#"Time","Time_usec","ProducerName","a"' 5,0,n1,2 | columns time,node,a)" 5,n1,2
}

@test "LDMS's other forms: milliseconds, user data, arrays, lists, no producer" {
    is "$(lines '#Time_msec,Time_usec,component_id,a.userdata,a.value,v' '1500,3,7,0,4,"3:9:4"' | tscat --to csv)" \
        time,Time_usec,node,a,v0,v1,v2 1.5,3,7,4,3,9,4
    is "$(lines '#Time,Time_usec,n,cpu_entry_idx,cpu_user' 1,0,5,0,10 1,0,5,1,11 2,0,6,0,12 2,0,6,1,13 | tscat --to csv)" \
        time,Time_usec,n,cpu_user0,cpu_user1 1,0,5,10,11 2,0,6,12,13
}

@test "a cut last line is skipped and reported; a whole one is read" {
    is "$(printf 'time,a,b\n1,2,3\n2,4' | columns a 2>err)" 2
    grep -q 'stdin:3: skipped: the last line is cut short' err
    is "$(printf 'time,a,b\n1,2,3\n2,4,5' | columns b 2>err)" 3 5
    [ ! -s err ]
}

@test "an LDMS line cut inside its last value is skipped" {
    is "$({ ldms; printf 1700000003.0,0,n07,7,4412,0,3,10; } | columns a)" 1 2
    is "$({ ldms; printf 1700000003.0,0,n07,7,4412,0,3,1000; } | columns a)" 1 2 3
}

@test "columns follow their names after a second header, even one glued to a cut line" {
    is "$(lines time,a,b 1,2,3 b,time,a 6,4,5 | columns time,a,b)" 1,2,3 4,5,6
    is "$(lines '#Time,a,b' 1,2,3 '2,9#Time,b,a' 4,6,5 | columns time,a,b 2>err)" 1,2,3 4,5,6
    grep -q 'stdin:3: skipped' err
    is "$(lines a,b 2,3 9a,b 5,6 | columns a,b)" 2,3 5,6
}

@test "--header names the columns, and LDMS's HEADER file is found beside the data" {
    ldms | sed -n 1p >meminfo.HEADER.17
    ldms | sed 1d >meminfo.17
    is "$(tscat --header meminfo.HEADER.17 <meminfo.17 | columns a)" 1 2
    is "$(ldms | tscat --header meminfo.HEADER.17 | columns a)" 1 2
    is "$(tail -c +30 meminfo.17 | tscat --header meminfo.HEADER.17 | columns a)" 2
    is "$(tsjoin meminfo.* | columns a::meminfo)" 1 2
    refuses 1 'stdin:1: the first line is data, not a header; name the columns with --header' tscat <meminfo.17
}

@test "files as spreadsheets and Windows save them read like the clean one" {
    for form in '\xef\xbb\xbftime,node,a\r\n1,n1,2.5\r\n' 'time,node,a\r1,n1,2.5\r' \
        'time;node;a\n1;n1;2,5\n' 'time\tnode\ta\n1\tn1\t2.5\n' '\n"Time", Node ,a,\n\n"1", n1 , 2.5,\n,,,\n' \
        'Telemetry\ntime,node,a\n1,n1,2.5\n' '# made by hand\ntime,node,a\n1,n1,2.5\n'; do
        is "$(printf %b "$form" | tscat --to csv)" time,node,a 1,n1,2.5
    done
}

@test "restyled headings, and jobs as pandas writes them" {
    is "$(lines '"#Time",TIME USEC,Producer Name,Job ID,a' 1,0,n1,4412.0,5 2,0,n1,4412.0,6 | tscat --to csv)" \
        time,Time_usec,node,job,a 1,0,n1,4412,5 2,0,n1,4412,6
}

@test "times may be dates, with or without a zone" {
    is "$(lines timestamp,a '2026-03-01 22:00:01.5,1' 2026-03-01T23:00:00+01:00,2 1772402400000,3 | columns time)" \
        1772402401.5 1772402400 1772402400
    refuses 1 "stdin:2: 'noon' in column 'time' is not a time" tscat < <(lines time,a noon,1)
}

@test "--time, --node, --job and --set give the keys" {
    is "$(lines t,box,run_no,a 5,x,9,1 | tscat --time t --node box --job run_no --set rack=r1 --to csv)" \
        time,node,job,a,key:rack 5,x,9,1,r1
    refuses 1 "no column 'when', which --time names" tscat --time when < <(lines t,a 1,2)
}

@test "a bad line is named, and --skip-bad counts it" {
    lines time,a 1,2 2,oops 3,4,5 4,6 >x.csv
    refuses 1 "tscat: x.csv:3: column 'a' holds numbers, but here has 'oops'" tscat x.csv
    is "$(tscat --skip-bad x.csv 2>err | columns a)" 2 6
    grep -q 'x.csv:4: skipped: the line has 3 fields, but the header has 2' err
}

@test "what is not CSV is refused with the cause" {
    refuses 1 'the input is empty' tscat </dev/null
    refuses 1 "two columns are named 'a'" tscat < <(lines a,a 1,2)
    refuses 1 'stdin:2: a quote is never closed' tscat < <(lines a,b '"x,1' y,2)
    refuses 1 'a workbook; save it as CSV' tscat < <(printf 'PK\3\4\n')
    refuses 1 'limit of 1 MiB' tscat < <(echo a; head -c 2000000 /dev/zero | tr '\0' x; echo)
    refuses 1 'nothing.csv: cannot open' tscat nothing.csv
}

@test "numbers, 64-bit counters and missing values come back from CSV unchanged" {
    lines time,label,x,c 1,,0.1,18446744073709551615 2,a,-1.7976931348623157e+308,NaN 3,b,inf,3 >x.csv
    tscat x.csv | tscat --to csv | cmp - x.csv
    tscat --to csv "$FIXTURES/test.zst" | tscat --to csv | cmp - <(tscat --to csv "$FIXTURES/test.zst")
}

@test "text stays text: no formula in CSV, no control character in a table, valid JSON" {
    printf 'label,"=a,""b"""\n"=cmd|x\n\033[2J",1\n' >x.csv
    tscat --to csv x.csv >out.csv
    grep -qF "\"'=cmd|x" out.csv
    tscat out.csv | cmp - <(tscat x.csv)
    tscat --to table x.csv | grep -qF '=cmd|x\x0a\x1b[2J'
    tscat --to jsonl x.csv | python -c '
import json, sys
assert json.load(sys.stdin) == {"label": "=cmd|x\n\033[2J", "=a,\"b\"": 1}'
}

@test "--skip-bad does not pass over a fault of the header" {
    refuses 1 "two columns are named 'a'" tscat --skip-bad < <(lines a,a 1,2 3,4)
}
