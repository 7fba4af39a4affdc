#!/usr/bin/env bats
load helpers

FILES=$DATA/collectors

long() {
    lines time,host,metric,value 1,n1,a,10 1,n1,b,11 1,n2,a,12 1,n2,b,13 2,n1,a,20 2,n1,b,21 2,n2,b,23 2,n2,a,22
}

by_metric() { long | sed -n 1p; long | sed 1d | sort -t, -k3,3 -k2,2; }

@test "sadf's activities and devices become one row an instant" {
    is "$(tscat --to csv "$FILES/sadf.txt" 2>err)" \
        'node,interval,time,%user,%idle,LINUX-RESTART,cpu0:%user,cpu0:%idle,intr/s,kbmemfree,sda:tps,sdb:tps' \
        n07,10,1772402400,15,85,1,10,90,300,900,1,NaN n07,10,1772402410,25.5,74.5,0,20,80,500,800,2,3
    run -1 grep restart err
    sed y/./,/ "$FILES/sadf.txt" | tscat | cmp - <(tscat "$FILES/sadf.txt")
}

@test "sadf's lone device keeps its prefix, and it is a plain table if an option names a column" {
    sed -n '2,3p;5p' "$FILES/sadf.txt" >one
    is "$(tscat --to csv one | head -n 2)" node,interval,time,%user,%idle,LINUX-RESTART n07,10,1772402400,15,85,0
    is "$(sed -n '13,15p' "$FILES/sadf.txt" | columns sda:tps)" 1 2
    is "$(sed -n 2,6p "$FILES/sadf.txt" | tscat --where CPU=0 | columns %user)" 10 20
    refuses 1 'run sadf without -h' tscat < <(lines '# hostname;interval;timestamp;CPU;%user[...]' 'n;1;5;0;1.0;1;2.0')
}

@test "vmstat is read in the zone that it names, without its means since boot" {
    is "$(tscat "$FILES/vmstat.txt" 2>err | columns time,r,free,id)" 1772402400,2,900,95 1772402401,3,800,100
    grep -q 'vmstat.txt:3: skipped: the first row' err
    sed s/PST/CST/ "$FILES/vmstat.txt" >cst
    refuses 1 "cst:3: '2026-03-01 13:59:59 CST' has a zone that is not known or not unique; set TZ" tscat cst
    is "$(TZ=CST-8 tscat cst | columns time)" 1772344800 1772344801
}

@test "this machine's vmstat is read" {
    is "$(vmstat -t -w 1 2 | columns time,free | awk -F, -v now="$(date +%s)" '{ print ($1 >= now && $2 > 0) }')" 1
}

@test "dstat and dool get their year, across its end and across appended runs" {
    is "$(tscat "$FILES/dstat.csv" | columns 'time,node,memory usage:free,dsk/sdb:writ')" \
        1767221999,n07,900,4 1767222000,n07,800,8 1772402400,n07,700,NaN
}

@test "collectl names its host and zone, or counts from the epoch" {
    is "$(tscat "$FILES/collectl.tab" | columns 'time,node,[MEM]Free,[DSK:sda]Name')" \
        1772402400,n07,900,sda 1772402401.5,n07,800,sda
    is "$(lines '#UTC [CPU]User%' '1772402400 3' | tscat --to csv)" 'time,[CPU]User%' 1772402400,3
}

@test "nvidia-smi gives each GPU its columns, and numbers without their units" {
    is "$(tscat "$FILES/nvidia-smi.csv" | columns 'time,gpu0:power.draw [W],gpu1:memory.used [MiB],gpu1:power.draw [W],gpu1:pstate')" \
        1772402400,70.25,1,NaN,P8 1772402401,71.5,2,NaN,P8
    is "$(grep -v P8 "$FILES/nvidia-smi.csv" | columns 'gpu0:memory.used [MiB]')" 512 640
    is "$(cut -d, -f1,4 "$FILES/nvidia-smi.csv" | sed s/.125/.002/ | columns 'gpu1:memory.used [MiB]')" 1 2
}

@test "Prometheus's series become rows by time, and its errors ours" {
    is "$(tscat --to csv "$FILES/prometheus.json")" 'time,node,load,cpu{mode=é😀}' \
        1772402400,n07,0.5,NaN 1772402400,n08,1.5,NaN 1772402415,n07,inf,3 1772402415,n08,NaN,NaN
    python -m json.tool "$FILES/prometheus.json" | tscat | cmp - <(tscat "$FILES/prometheus.json")
    is "$(sed s/n08:9100/n07:9200/ "$FILES/prometheus.json" | tscat --to csv | sed 1q)" \
        'time,node,load,"load{instance=n07:9200,job=node}",cpu{mode=é😀}'
    refuses 1 'Prometheus answered with an error: too many points' tscat <<<'{"status":"error","error":"too many points"}'
    refuses 1 'holds no samples' tscat <<<'{"status":"success","data":{"resultType":"matrix","result":[]}}'
    refuses 1 'stdin:2: the JSON is cut short' tscat < <(head -c 150 "$FILES/prometheus.json")
    refuses 1 'this is JSON, but no answer of Prometheus' tscat <<<'[[1,2]]'
}

@test "each format reads the same from gzip, from Windows, and a byte at a time" {
    for file in "$FILES"/*; do
        tscat "$file" >clean
        gzip <"$file" | dd bs=1 status=none | tscat | cmp - clean
        sed 's/$/\r/' "$file" | iconv -f UTF-8 -t UTF-16 | dd bs=1 status=none | tscat | cmp - clean
        sed 's/$/ /' "$file" | tscat | cmp - clean
    done
}

@test "a collector's bad line is named, and its cut last line skipped" {
    sed 's/ 800 / many /' "$FILES/collectl.tab" >bad
    refuses 1 "bad:8: column '[MEM]Free' holds numbers, but here has 'many'" tscat bad
    is "$(tscat --skip-bad bad | columns time)" 1772402400
    is "$(head -c -4 "$FILES/vmstat.txt" | columns r 2>err)" 2
    grep -q 'stdin:7: skipped: the last line is cut short' err
}

@test "gzip files may follow each other, and a cut one is refused or salvaged" {
    is "$({ lines time,a 1,2 | gzip; lines 3,4 | gzip; } | columns a)" 2 4
    is "$({ lines a 1 | tscat; lines a 2 | tscat | gzip; } | columns a)" 1 2
    { echo a,b; seq -f %g,123456 9000; } | gzip | head -c 9000 >cut.gz || true
    refuses 1 'cut.gz: the gzip data is cut short' tscat cut.gz
    is "$(tscat --salvage cut.gz | columns b | uniq)" 123456
}

@test "a long table is made wide where samples are needed, whatever its order" {
    by_metric >by_metric.csv
    for rows in <(long | tscat --wide) <(by_metric | tscat | tscat --wide) <(tscat --wide by_metric.csv); do
        is "$(tscat --to csv "$rows" | sort)" 1,n1,10,11 1,n2,12,13 2,n1,20,21 2,n2,22,23 time,node,a,b
    done
    is "$(tswin -w 2 by_metric.csv | columns 'node,b[1]')" n1,21 n2,23
    is "$(tsjoin m=by_metric.csv | columns a::m | xargs)" '10 12 20 22'
}

@test "a long table passes through tscat, and one of a single metric is samples already" {
    is "$(long | tscat --to csv | sed 2q)" time,node,metric,value 1,n1,a,10
    is "$(long | tscat --where metric=b | tswin -w 2 | columns 'value[1]')" 21 23
    is "$(lines time,name,value,other 1,a,2,3 1,b,4,5 | tscat --wide | columns value)" 2 4
}

@test "a long table's devices, labels, jitter and repeats" {
    lines time,label,cpu,metric,unit,value 1.001,ok,0,t,C,50 1.002,ok,1,t,C,60 2,hot,0,t,C,70 2,hot,0,t,C,71 >x.csv
    is "$(tscat --wide --to csv x.csv 2>err)" time,cpu0:t,label,cpu1:t 1.001,50,ok,60 2,71,hot,NaN
    grep -q "'cpu0:t' has two values at time 2; kept the later" err
}

@test "rows of a live pipe leave while it is open" {
    mkfifo pipe
    live() { # LINES TOOL...
        rm -f out
        "${@:2}" --to csv pipe >out 3>&- &
        { cat; eventually has_lines "$1" out; } >pipe
        wait $!
    }
    live 3 tscat <"$FILES/vmstat.txt"
    live 3 tscat <"$FILES/collectl.tab"
    live 4 tscat <"$FILES/dstat.csv"
    live 3 tscat <"$FILES/nvidia-smi.csv"
    live 5 tscat --wide < <(long)
    live 2 tscat --wide < <(long | sed 2q)
}
