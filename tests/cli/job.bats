#!/usr/bin/env bats
# shellcheck disable=SC2016 # the commands and the stand-ins expand them
load helpers
load checks
load present

CASE=$DATA/cases/job-report
job() { "$ROOT/pipelines/job" "$@"; }
cause() { job --to frames "$@" | tscat --print cause --print verdict | xargs; }

# record STATE EXIT_CODE [CPU_TIME [MAX_RSS]]: job 7 of ann has n1's 4 CPUs and 8 GiB from 100 s to 700 s.
record() {
    lines 'JobID|JobName|User|State|ExitCode|Start|End|NodeList|AllocCPUS|ReqMem|Timelimit|TotalCPU|MaxRSS|NTasks' \
        "7|sim|ann|$1|$2|1800000100|1800000700|n1|4|8G|01:00:00|${3:-38:00.000}||" \
        "7.batch|batch||$1|$2|1800000100|1800000700|n1|4|||${3:-38:00.000}|${4:-6291456K}|1" >sacct.txt
}

samples() { log 5 900 cpu.cores=4 cpu.busy=0.95 "${MEMORY[@]}" mem.anon=0.3 mem.available=0.6 "$@" >samples.csv; }

# with_text COLUMN=TEXT...: adds them to every sample.
with_text() {
    local column
    for column; do sed -i "1s|\$|,${column%%=*}|; 2,\$s|\$|,${column#*=}|" samples.csv; done
}

@test "a crash is told in one sentence, with its node, and by forensics of that job alone" {
    job -o job.html 2 "$CASE"/* >told
    is "$(head -n 1 told)" 'Job 2 (sim) failed after 59 min, killed by signal 11 (Segmentation fault): on n2, lmp crashed with a segmentation fault at address 0x0, in lmp; the cause was the job itself.'
    grep -F 'n2 is the odd one' told
    is "$(grep -c 'class=odd' job.html)" 1
    forensics --where job=2 -o found.html "$CASE"/* >found
    grep '^1. job-crash (lmp, pid 999) on n2' found
    run -1 grep -E 'bob|secret|Job 1|home01|x0a' told job.html found found.html
    is "$(cause 1 "$CASE"/*)" none
}

@test "its use is set against its request, with what to ask for" {
    record COMPLETED 0:0 10:00.000 1048576K
    samples
    job 7 samples.csv sacct.txt >told
    grep -F 'but used only 1 of its 4 CPUs; the cause was the job itself.' told
    grep -F 'CPUs: 1 of its 4 CPUs busy on average (25%). Ask for 1' told
    grep -F 'Memory: 1 GiB at its peak, of 8 GiB (12%). Ask for --mem=2G.' told
    grep -F 'Time: 10 min of 60 min (17%). Ask for --time=0:15:00.' told
    record COMPLETED 0:0
    is "$(job --to frames 7 samples.csv sacct.txt | tscat --print cause --print cpu_efficiency --print memory_efficiency | xargs)" 'none 0.95 0.75'
    job 7 samples.csv sacct.txt >told
    run -1 grep -E '(CPUs|Memory):.*Ask' told
}

@test "GPUs that stand idle are waste, and idle CPUs beside busy GPUs are not" {
    record COMPLETED 0:0 10:00.000
    sed -i '1s/$/|AllocTRES/; 2,$s|$|\|cpu=4,gres/gpu=2,mem=8G|' sacct.txt
    samples gpu0:gpu.busy=0.9 gpu1:gpu.busy=0
    job 7 samples.csv sacct.txt | grep -F 'GPUs: 1 of its 2 GPUs at work, and 45% busy on average. Ask for --gpus=1.'
    samples gpu0:gpu.busy=0.9 gpu1:gpu.busy=0.9
    is "$(cause 7 samples.csv sacct.txt)" none
}

@test "time that Slurm lost with the processes that it killed comes from the samples" {
    record TIMEOUT 0:0 00:00.010
    samples
    job 7 samples.csv sacct.txt >told
    grep -F 'no fault slowed it, so it needs more time' told
    grep -F '(95%)' told
}

@test "each party gets its own faults" {
    record COMPLETED 0:0
    samples 'temp.cpu=f ? 98 : 60'
    is "$(cause 7 samples.csv sacct.txt)" 'node overheating'
    samples 'cpu.steal=f * 0.3'
    is "$(cause 7 samples.csv sacct.txt)" 'shared cpu-steal'
    samples 'cpu.runnable=f ? 5 : 1' 'cpu.pressure=f * 0.8'
    is "$(cause 7 samples.csv sacct.txt)" 'job cpu-contention'
    echo '8|theirs|bob|COMPLETED|0:0|1800000300|1800000600|n1|2|1G|01:00:00|||' >>sacct.txt
    is "$(cause 7 samples.csv sacct.txt)" 'neighbour cpu-contention'
}

@test "a fault that had long ended, or came after the job, is not why it failed" {
    record FAILED 1:0
    samples 'temp.cpu=t > 150 && t < 250 || t > 780 ? 103 : 60'
    is "$(cause 7 samples.csv sacct.txt)" job
    samples
    lines '1800000690.0 n1 kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus.' \
        '1800000695.0 n1 kernel: sim[9]: segfault at 0 ip 55 sp 7f error 4 in sim[40+10]' >kern.log
    is "$(cause 7 samples.csv sacct.txt kern.log)" 'node gpu-lost'
    is "$(cause 7 sacct.txt)" unknown
}

@test "no other user's name, job, command or path reaches the text, the row or the page" {
    record FAILED 0:9
    echo '31337|privatename|mallory|FAILED|139:0|1800000000|1800000699|n1|2|1G|01:00:00|||' >>sacct.txt
    samples 'cpu.runnable=f ? 5 : 1' 'cpu.pressure=f * 0.8' cpu_value::top=3 newcomer_value::top=3 cpu_group_value::top=3 \
        'job 31337:job.memory=f ? 0.95 : 0.1' 'job 31337:job.memory_pressure=f * 0.5' '/home/mallory/x:fs.used=t > 200 ? 1 : 0.5' \
        'queue{user:mallory}=f * 900'
    with_text {cpu,newcomer}_{command::top=privatecmd,pid::top=424242,'owner::top=job 31337',user::top=mallory,'group::top=job 31337'} \
        commands::processes=/privatecmd/
    lines '1800000400.0 n1 kernel: INFO: task privatecmd:424242 blocked for more than 120 seconds.' \
        '1800000650.0 n1 kernel: Out of memory: Killed process 424242 (privatecmd) total-vm:9kB, anon-rss:9kB' \
        '1800000698.0 n1 kernel: privatecmd[424242]: segfault at 0 ip 55 sp 7f error 4 in privatelib[40+10]' >kern.log
    echo '[1800000500] SERVICE ALERT: n1;procs;CRITICAL;HARD;1;privatecmd of mallory' >nagios.log
    logs=(samples.csv sacct.txt kern.log nagios.log)
    forensics -o all.html "${logs[@]}" >/dev/null
    for word in mallory privatecmd 31337 424242 /home/mallory; do grep -q -- $word all.html; done
    job -o job.html 7 "${logs[@]}" >told
    job --to csv 7 "${logs[@]}" >row
    grep -F 'another job' job.html
    grep -F '/home/...' job.html
    run -1 grep -E 'mallory|private|31337|424242' told row job.html
}

@test "a name stays text on the page and in the row" {
    record FAILED 1:0
    sed -i 's/|sim|/|<script>\x1b[2J|/' sacct.txt
    samples
    job -o job.html 7 samples.csv sacct.txt >told
    grep -F '&#60;script&#62;' job.html
    run -1 grep -E $'\033|<script' job.html
    run -1 grep $'\033' told
}

@test "it runs sacct unless a file has the job, and takes a task of an array" {
    record COMPLETED 0:0
    samples
    sed '1s/^JobID/JobID|JobIDRaw/; s/^7\(.batch\)\?/5_2\1|7\1/; s/|sim|/|asked|/' sacct.txt >answer
    stand_in sacct 'echo "$*" >>asked; [ "$1" = --helpformat ] || cat answer'
    job 5_2 samples.csv | grep '^Job 5_2 (asked) completed after 10 min'
    grep -- '--jobs 5_2' asked
    job 7 samples.csv sacct.txt | grep '^Job 7 (sim)'
    job 5_2 | grep 'no samples of its nodes'
}

@test "with no sacct it finds the job by its key or its cgroup, and says what it cannot find" {
    samples 'job=f ? 7 : 0'
    job 7 samples.csv | grep '^Job 7 ran for 5 min'
    refuses 1 'job 9 is in neither' job 9 samples.csv
    log 5 300 cpu.cores=8 cpu.busy=1 'job 9:job_cpu_us::jobs=t * 2e6' 'job 9:job_cpus::jobs=4' >samples.csv
    job 9 samples.csv | grep -F 'CPUs: 2 of its 4 CPUs'
    lines 'JobID|Start|End|NodeList' '5|Unknown|Unknown|None assigned' >sacct.txt
    refuses 1 'job 5 has not run' job 5 sacct.txt
    refuses 2 'name a job' job
}

@test "a model adds its diagnosis" {
    read -r id class < <(rfpredict -m "$FIXTURES/node.model" "$FIXTURES/test.zst" | tscat --where 'predicted!=healthy' |
        tsgroup --by job --by predicted | tscat --where 'count>5' --print job --print predicted | sed -n 1p)
    job -m "$FIXTURES/node.model" "$id" "$FIXTURES/store" >told
    grep 'Diagnosed with node.model' told
    grep "The model says $class" told
}

@test "a command's input, output, environment and status pass through, and the report follows" {
    run -3 --separate-stderr job -o job.html -- sh -c 'cat; echo "$PATH ${VITALS_SCRIPT_PID-unset}"; exit 3' <<<given
    is "$output" given "$PATH unset"
    # shellcheck disable=SC2154 # run sets it
    [[ $stderr == *'The command sh failed after '*'with exit code 3'* && -s job.html ]]
    run -127 job -- ./absent
    is "$(job -- ls /proc/self/fd 2>/dev/null)" "$(ls /proc/self/fd)"
}

@test "a signal reaches the command once, and its own end by one is passed on" {
    "$ROOT/pipelines/job" -- bash -c 'trap "echo got" USR1; : >ready; while :; do sleep 0.05; done' >out 2>told 3>&- &
    eventually test -e ready
    kill -USR1 $!
    eventually test -s out
    kill $!
    wait $! || echo $? >status
    is "$(cat out status)" got 143
    grep 'The command bash was cancelled' told
}

@test "a command's memory is that of its processes together" {
    job --to csv -- sh -c 'for i in 1 2; do tsinject --rate 1000 --limit 100 --seconds 2.5 memory >/dev/null & done; wait' 2>row
    peak=$(tscat --print memory_efficiency --print memory_bytes row | awk '{ printf "%d", $1 * $2 / 2^20 }')
    holds "$peak >= 200"
}

@test "the epilog leaves the report for the owner alone, and never in a folder that others can write to" {
    record FAILED 1:0
    samples
    mkdir history reports && tscat -z -o history/samples-1.zst samples.csv
    stand_in sacct "cat '$PWD/sacct.txt'"
    stand_in logger :
    export VITALS_HISTORY=$PWD/history SLURM_JOB_ID=7 SLURM_JOB_UID=$UID SLURMD_NODENAME=n1 SLURM_JOB_STDOUT=$PWD/chosen
    JOB_REPORTS=reports "$ROOT/pipelines/slurm/epilog"
    grep '^Job 7 (sim) failed' reports/7.n1.txt
    is "$(stat -c %a reports/*)" 400 400
    rm -f reports/* && chmod 1777 reports && ln -s ../chosen reports/7.n1.txt
    JOB_REPORTS=reports "$ROOT/pipelines/slurm/epilog" | grep 'leaves no report'
    [[ ! -e chosen && ! -e reports/7.n1.html ]]
}
