#!/usr/bin/env bats
load helpers

# Whatever started the tests may have had SIGINT ignored, which a shell cannot undo.
record() {
    exec env --default-signal=INT "$ROOT/pipelines/record" --rounds 1 --period 0.05 --workers 1 --leak 96 "$@" 3>&-
}

# Whatever the recording starts inherits its lock.
all_have_ended() { flock -n out/.lock true; }

@test "a recording has each anomaly under its label, grows by another call, and trains a model" {
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>%s/stressed\nexec %s "$@"\n' "$PWD" "$(command -v stress-ng)" >bin/stress-ng
    chmod +x bin/stress-ng
    (PATH=$PWD/bin:$PATH record --seconds 1 --anomaly memleak --app 'my "app", 2' out sh -c 'echo >>started; sleep 0.1')
    eventually all_have_ended
    has_lines 4 started
    grep -qE -- '--vm-bytes (10922|21845|32768)K' stressed
    (record --seconds 1 --anomaly 'busy=--cpu 1' out -- sleep 99)
    eventually all_have_ended
    is "$(columns job <out/labels.csv)" {1..6}
    is "$(tscat --where 'app=my "app", 2' --drop app out/labels.csv | columns label | sort)" healthy healthy memleak
    is "$(tscat --where app=sleep out/labels.csv | columns label | sort)" busy healthy healthy
    grep -q '1 cpu' out/stress-ng.log
    tswin -w 4 -s 2 --keep 'Mem*' --keep user out/runs/* | tslabel out/labels.csv | tsfeat -f minimal | rftrain -o model
    tscat out/runs/* | tswin -m model | tsfeat -m model | rfpredict -m model | columns p_busy,p_memleak,p_healthy
}

@test "Ctrl-C ends the command, its children and stress-ng, and keeps no part of a run" {
    for signal in INT TERM; do
        rm -rf out
        # Job control gives it a process group of its own.
        set -m
        record --seconds 60 --seed "$(seed_that_injects_first)" --anomaly cpuoccupy out sh -c 'sleep 99 & sleep 99' 2>log &
        set +m
        eventually grep -qs dispatching out/stress-ng.log || { cat log out/*.log && false; }
        kill -$signal -- -$!
        wait $! || status=$?
        is "$(kill -l "$status")" $signal
        eventually all_have_ended
        is "$(ls -A out/runs && ls -A out)" .lock command.log runs stress-ng.log
    done
}

# The order depends on awk's random numbers.
seed_that_injects_first() {
    for seed in {0..99}; do
        if [[ $(record --seed "$seed" --anomaly cpuoccupy probe false 2>&1) == *'run 1 of 3: cpuoccupy'* ]]; then
            echo "$seed" && return
        fi
    done
}

@test "a run in which the command or stress-ng fails is not kept" {
    run -1 record --seconds 60 out sh -c 'echo no licence; exit 3'
    [[ $output == *'no licence'*'sh failed, so the run is not kept'* ]]
    is_empty "$(ls out/runs)"
    run -1 record --seconds 60 --seed "$(seed_that_injects_first)" --anomaly odd=--no-such-stressor out sleep 99
    [[ $output == *'stress-ng failed'* ]]
    is_empty "$(ls out/runs)"
    run -2 record --anomaly memleek out true
    [[ $output == *"no anomaly 'memleek'"* ]]
}
