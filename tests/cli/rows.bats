#!/usr/bin/env bats
# tslabel and tscat
load helpers

windows() { lines node,job,start,end,f n1,1,0,10,1 n1,1,5,15,2 n1,1,10,20,3 n2,2,0,10,4; }

@test "a window across two labels has none, but keeps its run" {
    lines start,end,label,run 0,10,healthy,r1 10,20,memleak,r1 >labels.csv
    is "$(windows | tslabel labels.csv | columns label,run)" healthy,r1 ,r1 memleak,r1 healthy,r1
}

@test "the last row that covers an instant wins, by node, job or span" {
    lines node,job,start,end,label ,,,,healthy n1,,12,,leak ,2,,,007 n1,1,12,15,healthy >labels.csv
    is "$(windows | tslabel labels.csv | columns label | xargs)" 'healthy healthy 007'
    is "$(lines time,node,job 14,n1,1 15,n1,1 | tslabel labels.csv | columns label)" healthy leak
}

@test "spans that touch make one label, and an uncovered instant makes none" {
    lines start,end,label 0,7,x 7,16,x >labels.csv
    is "$(windows | tslabel labels.csv | columns f,label)" 1,x 2,x 3, 4,x
}

@test "rows that the labels do not cover keep theirs, and --clear hides them" {
    lines node,label,rack n2,new,r9 >labels.csv
    is "$(windows | tslabel --set label=old labels.csv | columns label,key:rack | uniq)" old, new,r9
    is "$(windows | tslabel labels.csv | tslabel --clear | columns label,key:rack | uniq)" , ,r9
}

@test "a bad labels file is named, and one that covers nothing is reported" {
    lines node,class n1,x >labels.csv
    refuses 1 "labels.csv:2: no column 'label'" tslabel labels.csv < <(windows)
    lines start,end,label 0,5,x 9,3,x >labels.csv
    refuses 1 'labels.csv:3: the span ends before it starts' tslabel labels.csv < <(windows)
    lines node,label n9,x >labels.csv
    refuses 0 'the labels cover none of the 4 rows' tslabel labels.csv < <(windows)
}

@test "--where tests texts, patterns, numbers and missing values" {
    is "$(windows | tscat --where node=n1 --where 'f>=2' | columns f | xargs)" '2 3'
    is "$(windows | tscat --where 'node!=*1' | columns f)" 4
    is "$(lines label,a x,1 ,2 | tscat --where label= | columns a)" 2
    refuses 1 "no column 'nod', which --where needs" tscat --where nod=n1 < <(windows)
    refuses 2 '--where takes NAME=VALUE' tscat --where node < <(windows)
}

@test "--since includes its time and --until excludes it, in the local zone" {
    lines time,a 1772402399,1 1772402400,2 1772402460,3 >x.csv
    is "$(tscat --since '2026-03-01 22:00' --until '2026-03-01 22:01' x.csv | columns a)" 2
    is "$(TZ=CET-1 tscat --until '2026-03-01 23:00' x.csv | columns a)" 1
    refuses 2 '--since takes' tscat --since tomorrow x.csv
}

@test "--keep and --drop pick columns, of windows too" {
    is "$(windows | tscat --drop job --drop 'e*' --to csv | head -n 1)" node,start,end,f
    is "$(lines a,b 1,5 2,6 | tswin -w 2 | tscat --keep b --to jsonl | grep -o '"end".*')" '"end":2,"b":[5,6]}'
}

@test "--info gives the kind, size, recipe and labels" {
    tscat --info --to csv "$FIXTURES/windows.zst" >info
    for line in stream,kind,windows stream,rows,112 recipe,period,0.1 column,pgfault::vmstat,difference; do
        grep -qx "$line" info
    done
    is "$(awk -F, '$1 == "label" { sum += $3 } END { print sum }' info)" 112
    tscat --info --to csv "$FIXTURES/node.model" >info
    grep -qx recipe,trees,30 info
    grep -q '^class,healthy,' info
    is "$(grep -c ^importance, info)" 200
}
