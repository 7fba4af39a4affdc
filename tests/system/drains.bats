#!/usr/bin/env bats
# The installed kit under a real Slurm. The node's fault is a small /var/tmp of the tests' own.
load ../cli/helpers
load cluster

kit=$BATS_FILE_TMPDIR/usr/share/vitals/slurm site=$BATS_FILE_TMPDIR/site

setup_file() {
    make -s -C "$ROOT" -o all install BUILD="$BUILT" DESTDIR="$BATS_FILE_TMPDIR" PREFIX=/usr
    mount -t tmpfs -o size=8m none /var/tmp
    mkdir -p "$site/bin"
    lines "PATH=$site/bin:\$PATH" "SLURM_CONF=$SLURM_CONF" "VITALS_HISTORY=$site/history" >"$site/slurm.env"
    lines '#!/bin/bash' "echo \"\${*: -1}\" >>$site/syslog" >"$site/bin/logger"
    # Both nodes are this machine, so only one is checked.
    lines '#!/bin/bash' "[ \$SLURMD_NODENAME = n02 ] || VITALS_RULES_DIR=$site exec $kit/health-check >>$site/runs 2>&1" >"$site/health-check"
    lines '#!/bin/bash' "VITALS_RULES_DIR=$site exec $kit/epilog" >"$site/epilog"
    chmod +x "$site"/{bin/logger,health-check,epilog}
    # shellcheck disable=SC2034 # cluster.bash reads it
    more_settings=$(lines "HealthCheckProgram=$site/health-check" HealthCheckInterval=4 "Epilog=$site/epilog")
    start_cluster
}

teardown_file() { stop_cluster; }

teardown() {
    tail -n 5 "$site/runs"
    pkill -f 'vitals-watch /proc' || true
    rm -rf /var/tmp/* "$site/history" "$site/bin/scontrol"
    scontrol update NodeName=n01 State=RESUME 2>/dev/null || true
}

fill() { ! cat /dev/zero >/var/tmp/filler; }
state() { sinfo -h -n n01 -o '%t %E'; }
state_is() { [[ $(state) == "$1"* ]]; }
has_said() { tail -n 1 "$site/runs" | grep -q "$1"; }
soon() { eventually "$@" || eventually "$@"; }

watch() {
    "$BATS_FILE_TMPDIR/usr/bin/vitals-watch" /proc --history "$site/history" >verdicts 3>&- &
    eventually has_lines 1 verdicts
}

@test "with no watch, a full disk drains the node with its reason, and room resumes it" {
    fill
    soon state_is drain
    state | grep -x 'drain vitals: disk-filling: A file system (/var/tmp) .* full .*Look at what takes the space.*'
    rm /var/tmp/filler
    soon state_is 'idle none'
}

@test "so it does with a watch, and a dead watch resumes nothing" {
    watch
    fill
    soon state_is 'drain vitals: disk-filling'
    rm /var/tmp/filler
    soon state_is 'idle none'
    fill
    soon state_is 'drain vitals: disk-filling'
    pkill -KILL -x tscheck
    rm /var/tmp/filler
    soon has_said 'its watch has stopped'
    state_is 'drain vitals: disk-filling'
}

@test "an administrator's drain outlasts a fault and its end" {
    scontrol update NodeName=n01 State=DRAIN Reason='new BIOS'
    fill
    : >"$site/runs" && soon has_lines 2 "$site/runs"
    rm /var/tmp/filler
    : >"$site/runs" && soon has_lines 2 "$site/runs"
    is "$(state)" 'drain new BIOS'
}

@test "a job's own leak, build and checkpoint drain nothing" {
    watch
    : >"$site/syslog" && : >"$site/runs"
    cp -r "$ROOT"/{Makefile,cmd,lib,pipelines,.ci} .
    srun -w n01 bash -c "tsinject --rate 100 --seconds 50 memory >/dev/null &
        timeout 50 make -s -j 16 & dd if=/dev/zero of=checkpoint bs=1M count=1024 conv=fsync; wait"
    grep 'is no cause for a drain' "$site/runs"
    run -1 grep drain "$site/syslog"
    soon state_is 'idle none'
}

@test "a hung mount drains nothing, and the check ends" {
    mkdir hung && exec {fuse}<>/dev/fuse
    mount -n -i -t fuse -o "fd=$fuse,rootmode=40000,user_id=0,group_id=0" none hung
    soon has_said 'hung-io is no cause for a drain'
    exec {fuse}>&-
    umount hung
    state_is 'idle none'
}

@test "a hung scontrol changes nothing, and the check ends in time" {
    lines '#!/bin/sh' 'exec sleep 600' >"$site/bin/scontrol" && chmod +x "$site/bin/scontrol"
    fill
    soon has_said 'scontrol failed to drain'
    state_is 'idle none'
}

@test "the epilog names what a job has left" {
    srun -w n01 bash -c 'setsid --fork sleep 60 </dev/null >/dev/null 2>&1; sleep 1'
    soon grep 'have left 1 of their processes running (sleep, pid .*, job .*, user root)' "$site/syslog"
    pkill -x -f 'sleep 60'
    soon state_is 'idle none'
}
