#!/usr/bin/env bats
load helpers

# wide ROUNDS: three nodes and three services, whose states change now and then.
wide() {
    awk -v rounds="$1" 'BEGIN { print "time,node,a,b,c"
        for (t = 0; t < rounds; t++) for (n = 1; n <= 3; n++)
            print 1700000100 + 900 * t ",n" n "," int(t / 7) * n % 3 "," (t % 11 == n) "," int(t / 29) % 4 }'
}

melt() {
    awk -F, -v OFS=, 'NR == 1 { split($0, names); print "time,node,service,state"; next }
        { for (i = 3; i <= NF; i++) print $1, $2, names[i], $i }'
}

reordered() {
    head -n 1 long.csv
    sed 1d long.csv | "$@"
}

@test "a long table in any order gives the wide one" {
    wide 9000 >wide.csv
    melt <wide.csv >long.csv
    reordered shuf --random-source=long.csv >shuffled.csv
    reordered sort -s -t, -k2,2 >by_node.csv
    reordered sort -s -t, -k3,3 >by_service.csv
    for file in long.csv shuffled.csv by_node.csv by_service.csv wide.csv; do
        tsstates --to csv $file | cmp - wide.csv
    done
    tscat long.csv | tsstates --to csv | cmp - wide.csv
    tscat --to csv by_service.csv | tsstates --sort --to csv | cmp - wide.csv
    sed 's/$/\r/' long.csv | tsstates --to csv | cmp - wide.csv
    for service in a b c; do reordered grep ",$service," >$service.csv; done
    tsstates --to csv c.csv a.csv b.csv | cmp - wide.csv
}

@test "lines that are known by heart give what parsing them gives" {
    awk 'function draw(n) { x = x * 16807 % 2147483647; return x % n }
        BEGIN { x = 1; split("OK 2 \"a,b\" A_MUCH_LONGER_STATE \"two\nlines\"", words, / /)
            print "timestamp,node,label,service,state\n0,n0,0,s0,OK"
            for (t = 0; t < 400; t++) for (n = 0; n < 4; n++) for (s = 0; s < 5; s++) {
                if (draw(20) == 0) state[n, s] = words[draw(6)]
                if (draw(50) == 0) label[n] = draw(3) ? draw(2) : ""
                if (draw(40)) print t + (draw(60) == 0) ",n" n "," label[n] ",s" s "," state[n, s] } }' >x.csv
    tsstates --to csv x.csv >rows
    has_lines 1600 rows
    tscat x.csv | tsstates --sort --to csv | cmp - rows
}

@test "an error names its line, however many went the fast way" {
    { wide 50 | melt; echo 1800000000,n1,,2; } >long.csv
    refuses 1 'long.csv:452: the row has no service' tsstates long.csv
}

@test "states are carried forward, and the later of two at one time wins" {
    lines 'Time stamp,Node,Reporting service,State' 10,n1,a,OK 10,n1,time,OK 20,n1,a,BAD 20,n1,a,WORSE 30,n2,a,OK >x.csv
    is "$(tsstates --to csv x.csv)" time,node,a,time_state 10,n1,OK,OK 20,n1,WORSE,OK 30,n2,OK,
    is "$(tsstates --every 15s x.csv | columns time,node,a)" 15,n1,OK 30,n1,WORSE 30,n2,OK
}

@test "a long table's label is a column or a service" {
    lines timestamp,value,description,nagiosdrained,node,state_type 0,0,a,0,n1,1 0,0,b,0,n1,1 9,2,a,1,n1,1 >x.csv
    is "$(tsstates --label nagiosdrained x.csv 2>err | columns label,a,b)" 0,0,0 1,2,0
    grep "left out the long table's column 'state_type'" err
    is "$(tsstates --label a --to csv x.csv)" time,node,label,b 0,n1,0,0 9,n1,2,0
    lines time,node,check,result,label 0,n1,a,0,x 0,n1,b,1, 9,n1,a,2, >y.csv
    is "$(tsstates --service check --state result y.csv | columns label,a)" x,0 ,2
    refuses 1 "no column 'probe', which --service names" tsstates --service probe y.csv
    lines when,node,service,state 0,n1,a,0 >z.csv
    refuses 1 'name its column with --time' tsstates z.csv
}

small_log() {
    lines '[900] LOG ROTATION: DAILY' \
        '[900] CURRENT HOST STATE: n1;UP;HARD;1;fine' \
        '[900] CURRENT SERVICE STATE: n1;ib link;OK;HARD;1;a "quote; and more' \
        '[1000] SERVICE ALERT: n1;ib link;CRITICAL;SOFT;1;down' \
        '[1001] SERVICE NOTIFICATION: admin;n1;ib link;WARNING;mail;down' \
        '[2000] HOST DOWNTIME ALERT: n1;STARTED; repair' \
        '[2700] HOST ALERT: n1;DOWN;HARD;3;no reply' \
        '[3000] HOST DOWNTIME ALERT: n1;STOPPED; done' \
        '[4600] Auto-save of retention data completed successfully.'
}

@test "a log is sampled every 15 minutes, from archives in any order" {
    small_log >nagios.log
    tsstates --to csv nagios.log >rows 2>err
    is "$(cat rows)" 'time,node,key:downtime,host_state,ib link' 900,n1,0,UP,OK 1800,n1,0,UP,CRITICAL \
        2700,n1,1,DOWN,CRITICAL 3600,n1,0,DOWN,CRITICAL 4500,n1,0,DOWN,CRITICAL
    grep 'skipped 3 lines of other kinds' err
    head -n 4 nagios.log | zstd >older.zst
    { printf '\xef\xbb\xbf'; sed '1,4d; s/$/\r/' nagios.log; } >newer.log
    tsstates --to csv newer.log older.zst | cmp - rows
    is "$(tsstates --hard nagios.log | columns 'ib link' | uniq)" OK
    is "$(tsstates --every 0 --label downtime --set run=r nagios.log | columns time,label,run)" \
        900,0,r 1000,0,r 2000,1,r 2700,1,r 3000,0,r
}

@test "a malformed line is named, and the rest is read" {
    { small_log; lines '[4700] SERVICE ALERT: n1;ssh' '[4700] HOST ALERT: n1;GONE;HARD;1;' 'rubbish'; } >bad.log
    tsstates bad.log 2>err | cmp - <(small_log | tsstates --sort)
    grep 'bad.log:10: skipped: the line lacks' err
    grep "bad.log:11: skipped: the line's state" err
    grep 'bad.log:12: skipped: the line does not start' err
}

@test "a wrong clock makes no flood of rows" {
    lines '[900] HOST ALERT: n1;UP;HARD;1;' '[1800000000] HOST ALERT: n1;DOWN;HARD;1;' >x.log
    is "$(tsstates x.log 2>err | columns time,host_state)" 900,UP 1800000000,DOWN
    grep 'nothing is logged from' err
}

@test "a live log's rows leave while it is open, and a step back says what to do" {
    mkfifo live
    tsstates --to csv live >rows 2>err 3>&- &
    exec 5>live
    small_log >&5
    eventually has_lines 6 rows
    lines '[1000] HOST ALERT: n1;UP;HARD;1;' >&5
    exec 5>&-
    wait $! || status=$?
    is "$status" 1
    grep 'live:10: the time goes back.*--sort' err
}

@test "memory does not grow with a table in time order" {
    needs_true_memory
    wide 20000 | melt >short.csv
    wide 150000 | melt >long.csv
    holds "$(peak_kib tsstates long.csv) < $(peak_kib tsstates short.csv) + 1024"
}
