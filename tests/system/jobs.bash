# shellcheck shell=bash
# Small inputs, and a use of each tool on them that writes in out/.

make_inputs() {
    awk 'BEGIN { print "time,node,pgfault,load"
        for (t = 0; t < 16; t++) for (n = 1; n <= 2; n++) print t ",n" n "," t * t * n "," n * 9 + t % 3 }' >samples.csv
    awk 'BEGIN { print "time,node,load"
        for (t = 0; t < 70; t++) for (n = 1; n <= 3; n++) print t ",n" n "," (n == 1 && t > 55 ? 900 : 20 + t % 3) }' >fleet.csv
    head -n 160 fleet.csv | tsdetect -s 1 --state state >/dev/null
    lines time,node,cpu.busy,mem.available,mem.total {0,5,10},n1,0.5,0.5,1e9 >signals.csv
    { tscat signals.csv && tscheck --detail signals.csv; } >present
    lines node,label n1,healthy n2,hog >labels.csv
    lines time,node,disk,ping,label 1,n1,OK,OK,0 2,n1,CRITICAL,OK,1 3,n1,OK,WARNING,0 4,n1,CRITICAL,OK,1 >states.csv
    lines time,node,service,state 0,n1,disk,OK 0,n1,ping,OK 900,n1,disk,CRITICAL >events.csv
    lines load__mean load__variance pgfault__maximum >selection
    lines "check busy" "warning \"load\" > 10" "say {mem.faults} for {elapsed}" >site.rules
    lines '1772323200.0 n1 kernel: Killed process 42 (lmp) total-vm:9kB' >kern.log
    lines '{"__REALTIME_TIMESTAMP":"1772323201000000","_TRANSPORT":"kernel","MESSAGE":"EDAC MC0: 1 CE memory read error"}' >journal.json
    lines 'JobID|Start|End|NodeList' '88|1772323100|1772323300|n[1-2]' >jobs.txt
    printf 12u21 >keys
    mkdir proc
    lines 'MemTotal: 9 kB' 'MemFree: 4 kB' >proc/meminfo
    lines 'pgfault 7' >proc/vmstat
    lines 'cpu  1 2 3 4 5 6 7 8 9 10' 'ctxt 5' >proc/stat
    tswin -w 4 -s 2 samples.csv | tslabel labels.csv -z -o windows
    tsfeat --select selection -o features windows
    chisel --statistics -o sums features
    rftrain --trees 2 -o model features
    for part in 1 2; do rftrain --trees 2 --part $part/2 -o $part.part features; done
    lines run,label,a__median 1,healthy,1 2,healthy,2 3,hog,8 4,hog,9 >runs.csv
    gbtrain --trees 2 --relative -o relative.model runs.csv
    rfpredict -m model -o predictions features
    rfpredict -m model --explain 2 -o explained features
    tslabel --clear predictions | alquery -n 3 --diverse -o queries
    alstretch -o stretches windows
    trueexplain train -o states.model states.csv
}

jobs_of_every_tool() {
    cat <<'END'
tscat --where node=n1 --to csv -o out/result samples.csv
tscat --info -o out/result model
tscat --print node --print load -o out/result samples.csv
tsgroup --by node -s count -s median(load):.1f -o out/result samples.csv
tsjoin -z -o out/result a=samples.csv b=samples.csv
tssignal --detail -o out/result samples.csv
tscheck --changes -o out/result samples.csv
tscheck --now --detail -o out/result samples.csv
tsstatus -o out/result present
tsstore --every 5 -o out/result history samples.csv
tstee -o out/result /dev/null
tssignal --list -o out/result
tscheck -o out/result a=samples.csv b=samples.csv
tscheck --rules site.rules --cores 2 -o out/result samples.csv
tsdetect -s 1 --explain 2 -o out/result fleet.csv
tsdetect -s 1 --state out/state -o out/result fleet.csv
tspeers --explain 2 -o out/result fleet.csv
tsfindings --to csv -o out/result fleet.csv kern.log jobs.txt states.csv
tsfindings --around 56 --html out/page --verdicts predictions samples.csv fleet.csv
tsjob --html out/page -o out/result 88 fleet.csv kern.log jobs.txt
tsdrains --states out/states --lone-states out/lone -o out/result fleet.csv kern.log states.csv
tsassess -o out/result predictions
tsexamples --from-windows --assess out/classes -o out/result labels.csv windows
tsboard -o out/result predictions
tsinject --rate 1 --seconds 0.02 -o out/result files
tsstates -o out/result events.csv
tsstates --encode one-hot -o out/result states.csv
tsevents -o out/result kern.log journal.json jobs.txt
tswin -w 4 -s 2 -o out/result samples.csv
tslabel -o out/result labels.csv windows
tslabel --spread windows -o out/result queries
tsaugment -o out/result windows
tsexamples -w 4 -s 2 --enough 2 -o out/result labels.csv samples.csv
tsfeat -m model -j 2 -o out/result windows
tssplit --by row --folds 2 -o out/result features
chisel -k 2 -o out/result features
chisel --merge --rank -o out/result sums sums
chisel --using sums -k 1 -o out/result features
rftrain --trees 2 -j 2 -o out/result features
rftrain --merge -o out/result 1.part 2.part
gbtrain --trees 2 -j 2 -o out/result features
gbtrain --trees 2 --relative -j 2 -o out/result runs.csv
mlptrain --hidden 3 --epochs 2 -o out/result features
svmtrain -o out/result features
normtrain --keep * -j 2 -o out/result features
rfpredict -m model --explain 1 -j 2 -o out/result features
rfpredict -m relative.model --explain 1 -o out/result runs.csv
vote --to jsonl -o out/result predictions
tsscore --to table -o out/result predictions
tsalert --prometheus out/vitals.prom -o out/result predictions
tsreport --windows windows --html out/page.html -o out/result explained
alstretch -o out/result windows
alstretch --infer labels.csv -o out/result stretches
alquery --stretches stretches -n 2 -o out/result queries
alquery --suspect -n 2 -o out/result predictions
allabel --oracle labels.csv out/labels.csv queries
allabel --keys keys --class hog --windows windows out/labels.csv queries
trueexplain train -o out/result states.csv
trueexplain predict --learn -m out/states.model -o out/result states.csv
trueexplain show --curves 1 -o out/result states.model
END
}
