#!/usr/bin/env bats
# Files as Windows, a spreadsheet or a person saves them. property_test.c tries the forms in combination.
load helpers

samples() { lines time,node,a 1773525600,n1,1 1773525601,n1,2 1773525602,n1,3 1773525603,n1,4; }

# resaved FORM: of standard input.
resaved() {
    case $1 in
    utf16) sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16 ;;
    utf16be) iconv -f UTF-8 -t UTF-16BE ;;
    gzip) gzip ;;
    mac) tr '\n' '\r' ;;
    german) tr ,. ';,' ;;
    tabs) printf '\xef\xbb\xbf' && tr , '\t' ;;
    title) lines 'Night report' 'Exported,2026-03-15' '' && cat ;;
    capitals) sed '1s/.*/\U&/' ;;
    spaced) sed 's/,/ , /g; s/$/ \n/' ;;
    esac
}

# reads_alike FORMS FILE COMMAND...: the command reads `input`.
reads_alike() {
    cp "$2" input
    "${@:3}" >clean
    [ "$(tscat --to csv clean | wc -l)" -gt 1 ]
    for form in $1; do
        echo "$2 as $form"
        resaved "$form" <"$2" >input
        "${@:3}" | cmp - clean
    done
}

@test "each kind of file reads alike in each form" {
    text='utf16 utf16be gzip mac'
    table="$text german tabs title spaced"
    samples >samples.csv
    reads_alike "$table" samples.csv tswin -w 2 input
    lines node,start,end,label n1,1773525600.5,1773525602,leak >labels.csv
    reads_alike "$table capitals" labels.csv tslabel input samples.csv
    lines label,a__mean,b__mean x,0.5,1 y,1.5,0 x,0.25,1 y,2.5,0 >features.csv
    rftrain --trees 3 -o model features.csv
    reads_alike "$table capitals" features.csv rfpredict -m model input
    lines predicted,confidence,p_x,p_y x,0.75,0.75,0.25 y,0.5,0.5,0.5 >predictions.csv
    reads_alike "$table capitals" predictions.csv alquery -n 2 input
    lines time,node,service,state 1,n1,ssh,OK 2,n1,ssh,CRITICAL >states.csv
    reads_alike "$table capitals" states.csv tsstates input
    sed 30q "$DATA/nagios/nagios.log" >nagios.log
    reads_alike "$text" nagios.log tsstates input
    tswin -w 2 samples.csv >windows
    lines a__mean a__maximum >list
    reads_alike "$text title spaced" list tsfeat --select input windows
    lines feature,score a__mean,2.5 a__maximum,1.5 >ranking
    reads_alike "$table capitals" ranking tsfeat --select input windows
}

@test "a date that may be read two ways is settled by the file, or by --dates" {
    lines time,a 01/02/2026,1 >x.csv
    refuses 1 "x.csv:2: '01/02/2026' in column 'time' may have the day or the month first; say which with --dates" tscat x.csv
    is "$(tscat --dates dmy x.csv | columns time) $(tscat --dates mdy x.csv | columns time)" '1769904000 1767312000'
    echo 13/02/2026,2 >>x.csv
    is "$(tscat x.csv | columns time)" 1769904000 1770940800
    refuses 1 "'02/14/2026' in column 'time' is not a time" tscat < <(sed 2d x.csv; echo 02/14/2026,3)
    lines start,label '1/2/26 0:00,leak' >labels.csv
    refuses 1 --dates tslabel labels.csv x.csv
    is "$(tslabel --dates dmy labels.csv x.csv | columns label)" leak leak
    refuses 2 --dates tscat --since 01/02/2026 x.csv
}

@test "a number that may be read two ways is settled by the file, or by --decimal" {
    lines 'a;b' '1.234;1' '12,5;2' >x.csv
    is "$(tscat x.csv | columns a)" 1234 12.5
    refuses 1 "'1.234' may be a fraction or have its thousands set off; name the decimal mark with --decimal" tscat < <(cat x.csv)
    is "$(tscat --decimal comma < <(cat x.csv) | columns a)" 1234 12.5
    is "$(sed 2q x.csv | columns a 2>err)" 1.234
    grep -q "took '1.234' and the like for fractions; if they are thousands, give --decimal comma" err
    refuses 1 --decimal tscat < <(printf 'a\tb\n1,234\t1\n')
    refuses 1 'give --decimal comma' tscat < <(lines a,b 1,1 '"12,5",2')
    is "$(lines a,b '"12,5",1' 1.234,2 1.234,2 1.234,2 | tscat --decimal comma | columns a | uniq)" 12.5 1234
    is "$(lines a,b '"1,234.5",−2' '"1,234",1 000' | columns a,b)" 1234.5,-2 1234,1000
}

@test "lists and addresses stay text" {
    lines cpus,a '"0,1",1' '"0,1,2",2' >x.csv
    tscat --to csv x.csv | cmp - x.csv
    is "$(lines 'ip;a' '192.168.100.200;1.125' | columns ip,a)" 192.168.100.200,1.125
}

@test "a date and a clock may have a column each, and a zone its name" {
    is "$(lines Date,Time,a '14.03.2026,11:00 PM,1' | columns time)" 1773529200
    is "$(lines time '2026-10-25 02:30 CEST' '2026-10-25 02:30 CET' | TZ=CET-1CEST,M3.5.0,M10.5.0/3 columns time)" 1792888200 1792891800
    refuses 1 'set TZ' tscat < <(lines time '2026-03-14 22:00 IST')
}

@test "rows of units and of totals are skipped and reported" {
    is "$(lines time,node,a s,,kB 1,n1,2 2,n1,3 3,n1,4 Total,,9 | columns a 2>err)" 2 3 4
    grep -q 'stdin:2: skipped: a row of units' err
    grep -q 'stdin:6: skipped: a row of totals' err
}

@test "a slip that makes a column text, or a time a count of days, is reported" {
    lines time,a '46095.9166666667,about 5' 46095.9173611111,6 | tscat 2>err >/dev/null
    grep -q "stdin:3: column 'a' is read as text, but here has '6'" err
    grep -q "took '46095.9173611111' for seconds" err
}

@test "a spreadsheet's errors are missing values, and so is a label of NA" {
    is "$(lines a,label '#N/A,NA' '#DIV/0!,None' 1,x 2,x 3,NA | columns a,label)" NaN, NaN,None 1,x 2,x 3,
}

@test "text of Windows-1252 becomes UTF-8" {
    is "$(printf 'label\n\x93caf\xe9\x94\n' | columns label)" '“café”'
}

@test "labels that differ only in case or spaces are reported, in any file" {
    samples >samples.csv
    lines start,label '1773525600,mem leak' 1773525601,MemLeak 1773525602,Skip >labels.csv
    tslabel labels.csv samples.csv 2>err >/dev/null
    grep -q "labels.csv:3: the label 'MemLeak' is not the same as 'mem leak'" err
    grep -q "labels.csv:4: the label 'Skip' is not the same as 'skip'" err
    lines label,a x,1 y,2 x,3 '"x ",4' 1,5 -1,6 | chisel 2>err >/dev/null
    is "$(grep -o "the label '.*' is" err)" "the label 'x ' is"
}

@test "label rows that match nothing are reported, and those that a later row hides are not" {
    samples >samples.csv
    lines node,start,end,label ,,,ok n1,1773525601,1773525602,a n1,1773525600,1773525603,b >labels.csv
    tslabel labels.csv samples.csv 2>err >/dev/null
    [ ! -s err ]
    lines N1,,,c n1,1773525604,1773525609,d >>labels.csv
    tslabel labels.csv samples.csv 2>err >/dev/null
    is "$(cat err)" 'tslabel: labels.csv: 2 of its 5 rows matched nothing, the first being row 4 (node N1, job any, start any)'
}

@test "a span of labels may be headed in other words" {
    lines 'Host,Start Time,End Time,Label' n1,1773525601,1773525602,leak >labels.csv
    is "$(samples | tslabel labels.csv | columns label | paste -sd,)" ,leak,,
}

@test "sacct's raw job number wins over its name for a task" {
    lines 'JobID|JobIDRaw|Start|End|NodeList' '6_2|8|1773525600|1773525609|n1' >jobs.txt
    is "$(samples | tslabel jobs.txt | columns job | uniq)" 8
}

@test "allabel adds to a file in any form, and keeps what it cannot add to" {
    lines node,start,end,predicted,p_x,p_y n1,10.125,14,y,.4,.6 >queries.csv
    lines node,start,end,label n1,0.5,4,x >clean.csv
    for form in utf16 utf16be mac german tabs title capitals spaced; do
        resaved $form <clean.csv | tee before >$form.csv
        allabel --keys <(printf y) $form.csv queries.csv
        is "$(tscat $form.csv | columns start,label)" 0.5,x 10.125,y
        cmp before $form.csv.~1~ || cmp -n "$(wc -c <before)" before $form.csv
    done
    is "$(tail -n 1 german.csv)" 'n1;10,125;14;y'
    gzip <clean.csv | tee before >labels.gz
    refuses 1 'unpack it with gzip -d' allabel --keys <(printf y) labels.gz queries.csv
    cmp before labels.gz
}

@test "no control character reaches a terminal, in any format or message" {
    printf 'label,\033[1ma\n\033]0;x\a\xc2\x9b\x7f\x9d,1\n' >x.csv
    printf 'a\n1\n\033[2J\n' >$'\033[2J.csv'
    for command in tscat\ --to\ {table,csv,jsonl}\ x.csv 'tscat --info x.csv' 'tscat --to csv -o /dev/tty x.csv' 'tscat ./*2J.csv'; do
        TERM=dumb script -qc "$command" /dev/null </dev/null >shown
        grep -qE '\\(x|u00)1b' shown
        is "$(tr -d '\r\n' <shown | grep -caP '[\x00-\x1f\x7f]|\xc2[\x80-\x9f]')" 0
    done
}
