#!/usr/bin/env bats
# What the scripts share: their options, their independence of awk and the locale, and their layout.
load helpers

# check has the statuses of Nagios, and tests of its own.
SCRIPTS=(compare-states crossval drains experiment forensics gaussians job learn record spread train watch)

vitals() { "$ROOT/pipelines/$1" "${@:2}"; }

setup_file() {
    localedef -i de_DE -f UTF-8 "$BATS_FILE_TMPDIR/de_DE.UTF-8"
    for awk in mawk gawk; do
        mkdir "$BATS_FILE_TMPDIR/$awk"
        ln -s "$(command -v $awk)" "$BATS_FILE_TMPDIR/$awk/awk"
    done
}

in_german() { env PATH="$BATS_FILE_TMPDIR/mawk:$PATH" LOCPATH="$BATS_FILE_TMPDIR" LC_ALL=de_DE.UTF-8 "$@"; }

# same_in_german FILE SCRIPT ARGUMENT...: mawk in a German locale writes the FILE that gawk does in C.
same_in_german() {
    PATH=$BATS_FILE_TMPDIR/gawk:$PATH vitals "${@:2}" >stdout
    mv "$1" expected
    in_german "$ROOT/pipelines/$2" "${@:3}" >stdout
    cmp expected "$1"
}

# two_nodes NORMAL FAULT: a fault in every fifth row, which a service with an awkward name gives away.
two_nodes() {
    echo 'time,node,label,"disk, ""a""",ping'
    for node in '"n,1"' '"n ""2"""'; do
        for time in {1..30}; do
            if ((time % 5)); then echo "$time,$node,$1,\"ok, fine\",$((time % 3))"; else echo "$time,$node,$2,CRITICAL,0"; fi
        done
    done
}

@test "every script has the tools' help, version and refusals" {
    version=$(tscat --version)
    for script in "${SCRIPTS[@]}"; do
        vitals "$script" -h >help
        grep -q "^Usage: vitals-$script " help
        vitals "$script" operand --help | cmp - help
        is "$(vitals "$script" --version)" "vitals-$script ${version#* }"
        refuses 2 "option --bogus; see vitals-$script --help" vitals "$script" --bogus
        refuses 2 "option -Z; see vitals-$script --help" vitals "$script" -Zq
        refuses 2 '--help takes no value' vitals "$script" --help=me
        [ "$script" = forensics ] || refuses 2 "; see vitals-$script --help" vitals "$script"
    done
    is "$(ls)" help refused.err refused.out
}

@test "each option of each script takes its value in every form, and refuses to go without" {
    checked=0
    for script in "${SCRIPTS[@]}"; do
        for option in $(vitals "$script" -h | sed -En 's/^ {2,6}((-., )?-[a-z-]+) [A-Z].*/\1/p' | tr -d ,); do
            refuses 2 "vitals-$script: $option needs a value; see" vitals "$script" "$option"
            [[ $option == --* ]] && attached=$option=--bogus || attached=$option--bogus
            vitals "$script" "$option" --bogus "$attached" operand --help >/dev/null
            checked=$((checked + 1))
        done
    done
    holds "$checked > 70"
}

@test "the forms of an option mean the same, before or after the operands" {
    cp "$FIXTURES/labels.csv" ./-labels.csv
    samples=$FIXTURES/runs/1/meminfo
    vitals train -z -w 30 --seed 1 --keep MemFree -o expected ./-labels.csv "$samples"
    vitals train -zw30 --seed=1 --keep=MemFree -omodel -- -labels.csv "$samples"
    cmp expected model
    vitals train ./-labels.csv --win 30 "$samples" --zstd --seed 1 --keep MemFree | cmp - expected
    is "$(tscat --info --to frames model | tscat --where name=window --print value)" 30

    (echo run,label,x && for i in {0..11}; do echo "$i,c$((i % 2)),$((i % 2))"; done) >rows.csv
    vitals crossval --folds 3 -k 1 rows.csv rftrain --trees 2 >expected
    vitals crossval rows.csv --folds=3 -k1 -- rftrain --trees 2 | cmp - expected
    is "$(tscat --print fold expected | uniq)" 1 2 3
}

@test "a bad value has status 2, whether the script or a tool finds it" {
    lines label,x a,1 a,1 b,2 b,2 >rows.csv
    refuses 2 "--folds takes a whole number from 1, not 'x'" vitals crossval --folds=x rows.csv
    refuses 2 "-n takes a whole number from 1 to 99, not '100'" vitals gaussians -n100 model x.svg
    refuses 2 'rftrain: unknown option --bogus' vitals crossval --folds 2 rows.csv rftrain --bogus
    refuses 2 '--window takes' vitals train -w soon "$FIXTURES/labels.csv" "$FIXTURES/meminfo"
    refuses 2 'vitals-watch: unknown option --bogus' vitals watch "$FIXTURES/node.model" /proc --bogus
}

@test "vitals-experiment gives sbatch the options after --slurm, and make those after the folders" {
    mkdir -p bin data/{train,test}
    touch data/labels.csv
    # This make has one step, which it queues and which is then done.
    cat >bin/make <<'END'
#!/bin/sh
echo "$*" >make.args
case $* in *QUEUE=*) [ -e sbatch.args ] || { (cd work/slurm/queue && touch a b c d e f) && exit 1; } ;; esac
END
    printf '#!/bin/sh\necho "$*" >>sbatch.args\n' >bin/sbatch
    printf '#!/bin/sh\necho "MaxArraySize   = 9"; echo "SchedulerParameters = bf_window=1,max_array_tasks=4"\n' >bin/scontrol
    printf '#!/bin/sh\necho "$*" >squeue.args\n' >bin/squeue
    chmod +x bin/*
    experiment() { PATH=$PWD/bin:$PATH vitals experiment "$@"; }
    experiment data out -j 2 --keep-going -sB KEEP=5 -- votes.csv
    grep -- ' -j 2 --keep-going -sB KEEP=5 -- votes.csv$' out/make.args
    experiment --slurm --time=30 --exclusive data out --keep-going
    grep -- 'append --time=30 --exclusive --export' out/sbatch.args
    is "$(grep -o -m 1 -- '--array [^ ]*' out/sbatch.args)" '--array 0-3'
    grep -w -- --all out/squeue.args
    grep -- 'scripts/ --keep-going -k QUEUE' out/make.args
}

@test "the German locale of these tests makes mawk write decimal commas" {
    is "$(in_german awk 'BEGIN { print 1 / 2 }')" 0,5
}

@test "vitals-spread writes decimal points in any locale, and keeps commas, quotes and line breaks" {
    lines start,end,x 0.5,4.5,1 >windows.csv
    lines node,start,end,label '"n,""1""",4.5,8.5,"a' 'b"' n2,0,9,long n3,0,4,skip >answers.csv
    same_in_german stdout spread windows.csv answers.csv
    is "$(sed -n 6,7p stdout)" '"n,""1""",2.496000,10.504000,"a' 'b"'
    is "$(tscat --print node stdout)" 'n,"1"' n2 n3 'n,"1"' 'n,"1"' n2 n3
    refuses 1 'no row with a start and an end' vitals spread <(lines time,x 1,1) answers.csv
}

@test "vitals-compare-states writes decimal points in any locale, and finds the normal class" {
    two_nodes normal '"down, hard"' >states.csv
    same_in_german stdout compare-states --reruns=1 states.csv
    grep -x unseen-node,tree,12,1.000,1.000,1.000 stdout
    grep -x unseen-node,rule,12,0.600,0.600,0.600 stdout
    refuses 1 'give NODE=FILE, and --label' vitals compare-states <(lines time,a 1,OK)
}

@test "vitals-gaussians and vitals-forensics give the same in any locale" {
    two_nodes 0 1 | trueexplain train --by node -o model
    same_in_german plot.svg gaussians -n3 --node='n,1' model plot.svg
    grep -F 'disk,  a  = CRITICAL' plot.svg
    (echo time,x && seq 1800000000 0.5 1800000400 | sed '500,600s/$/,90/; /,/!s/\.5$/&,1/; /,/!s/$/,2/') >log.csv
    same_in_german stdout forensics -w2.5s --to=csv log.csv
    grep -q anomalous stdout
}

@test "vitals-record has one order of runs for a seed, in any locale" {
    first_runs() {
        for seed in {1..6}; do
            "$@" "$ROOT/pipelines/record" --seed "$seed" --seconds 1 --period 0.5 --workers 1 --leak 9 \
                --anomaly a=--version --anomaly b=--version out false 2>&1 | grep 'run 1 of' || true
        done
    }
    is "$(first_runs in_german)" "$(first_runs env PATH="$BATS_FILE_TMPDIR/gawk:$PATH")"
    holds "$(first_runs env | sort -u | wc -l) > 1"
}

@test "the scripts pass --healthy on, and leave the normal class to the tools without it" {
    sed s/healthy/idle/ "$FIXTURES/labels.csv" >idle.csv
    vitals train --healthy idle --keep 'Mem*' -o model idle.csv "$FIXTURES/runs/1/meminfo"
    normal_class() { tscat --info --to frames "$1" | tscat --where section=recipe --where name=healthy --print value; }
    is "$(normal_class model)" idle

    tslabel idle.csv "$FIXTURES/windows.zst" -o windows
    vitals learn --healthy=idle -fminimal -k20 --keys /dev/null windows asked.csv learnt
    is "$(normal_class learnt)" idle

    vitals forensics -m model --to csv "$FIXTURES/meminfo" >episodes
    grep -q memleak episodes
    run -1 grep -w idle episodes

    mkdir store && cp "$FIXTURES/meminfo" store
    mkdir bin
    # This source ends with the store's file, where tsjoin would wait for more.
    printf '#!/bin/sh\nexec tscat store/meminfo\n' >bin/tsjoin
    chmod +x bin/tsjoin
    PATH=$PWD/bin:$PATH vitals watch model store --prometheus vitals.prom >alarms
    grep -q '"predicted":"memleak"' alarms
    run -1 grep '"predicted":"idle"' alarms
}

@test "vitals lists every verb, runs it, and shows each name's page, in the tree and installed" {
    build=$(dirname "$(dirname "$(command -v tscat)")")
    make -s -C "$ROOT" -o all install BUILD="$build" DESTDIR="$PWD/stage" PREFIX=/v
    mkdir bin
    # shellcheck disable=SC2016 # the stand-in expands them
    printf '#!/bin/sh\n[ "$1" = --version ] && echo man 2 || grep -h ^.Dt "$2"\n' >bin/man
    printf '#!/bin/sh\necho "own $*"\n' >bin/vitals-site
    chmod +x bin/*
    for front in "$ROOT/pipelines/vitals" stage/v/bin/vitals; do
        is "$("$front" | sed -En 's/^  ([a-z-]+)  .*/\1/p' | grep -vx help | sort)" check "${SCRIPTS[@]}"
        for script in "${SCRIPTS[@]}"; do "$front" "$script" -h | cmp - <(vitals "$script" -h); done
        is "$(PATH=$PWD/bin:$PATH "$front" site 'a b')" 'own a b'
        is "$(for topic in '' watch vitals-watch tsgroup rules; do PATH=$PWD/bin:$PATH "$front" help $topic; done)" \
            '.Dt VITALS 1' '.Dt VITALS-WATCH 1' '.Dt VITALS-WATCH 1' '.Dt VITALS-STEPS 1' '.Dt VITALS-RULES 5'
        refuses 2 "the manual has nothing on 'x'" "$front" help x
        refuses 2 'tscheck is a filter' "$front" tscheck
        for verb in bogus lib ../bin/tscat -x; do refuses 2 "no verb '$verb'" "$front" $verb; done
    done
    is "$(env PATH=/usr/bin:/bin stage/v/bin/vitals train --version)" "$(vitals train --version)"
    for command in stage/v/bin/*; do grep -q "^.Nm ${command##*/}\b" "stage/v/share/man/man1/${command##*/}.1"; done
    cmp stage/v/share/bash-completion/completions/vitals "$ROOT/pipelines/deploy/completion.bash"
}

group_is_empty() { ! pgrep --list-full --pgroup "$1" --runstates D,R,S; }
group_has() { pgrep --pgroup "$1" --exact "$2"; }

@test "no stage outlives a script that is killed" {
    mkfifo endless
    exec 5<>endless
    for signal in TERM HUP KILL; do
        for use in 'tsproc watch /proc' 'tsproc watch --detect /proc' "gbtrain train $FIXTURES/labels.csv endless" \
            'tssplit crossval endless' 'cat forensics endless'; do
            # Only the tools know how to end with their script.
            [[ $signal != KILL || $use != cat* ]] || continue
            set -m
            # shellcheck disable=SC2086 # the words of a command
            "$ROOT"/pipelines/${use#* } >out 2>err 3>&- 5>&- &
            set +m
            eventually group_has $! "${use%% *}"
            kill -$signal $!
            eventually group_is_empty $!
        done
    done
}

@test "a stage that was still starting ends with its script, and a batch job goes on" {
    mkfifo endless in out
    exec 5<>endless
    # shellcheck disable=SC2016 # the inner shell expands them
    late='. "$0"; { sleep 0.5 && exec tscat endless; } & between_pipes in out cat &
        { sleep 0.5 && exec setsid sh -c "echo time | tscat --to csv >batch"; } & kill -KILL $$'
    set -m
    bash -c "$late" "$ROOT/pipelines/lib/common.sh" >printed 3>&- 5>&- &
    set +m
    wait $! || [ $? = 137 ]
    eventually group_is_empty $!
    eventually grep -qsx time batch
}

@test "a signal that comes just before a script waits for its stages ends them too" {
    # shellcheck disable=SC2016 # the inner shell expands them
    run -143 timeout -s KILL 60 bash -c '. "$0"; wait_for() { kill $$ && wait "$1"; }; sleep 100 & await_pipeline' \
        "$ROOT/pipelines/lib/common.sh" 3>&-
}

@test "a signal that comes while a script is starting a pipeline ends it" {
    # shellcheck disable=SC2016 # the inner shell expands them
    run -143 timeout -s KILL 60 bash -c '. "$0"; { kill $$ && exec sleep 100; } | '"$(printf 'sleep 100 | %.0s' {1..100}) cat" \
        "$ROOT/pipelines/lib/common.sh" 3>&-
}

@test "a failure writes no frame where the output is text" {
    for command in 'vitals forensics none' 'vitals forensics --threshold x none' 'tsreport none' 'tsreport --bogus'; do
        # shellcheck disable=SC2086 # the words of a command
        run ! --separate-stderr $command
        [ -z "$output" ] && [ "$stderr" ]
    done
}

@test "the default report replaces only a report, and is as private as its logs" {
    umask 022
    cp "$FIXTURES/meminfo" log
    echo mine >forensics.html
    ln -s elsewhere forensics-2.html
    for _ in 1 2; do is "$(vitals forensics log | tail -n 1)" 'Report: forensics-3.html'; done
    is "$(cat forensics.html)" mine
    [ ! -e elsewhere ]
    rm forensics*
    public=$(mktemp -p /tmp)
    install -m 644 log "$public"
    vitals forensics "$public" >out
    rm "$public"
    is "$(stat -c %a forensics.html)" 644
    chmod 640 log
    vitals forensics log >out
    is "$(stat -c %a forensics.html)" 600
    vitals forensics -o chosen.html log >out
    is "$(stat -c %a chosen.html)" 644
}
