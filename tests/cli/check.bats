#!/usr/bin/env bats
load helpers
load checks
load present

export VITALS_HISTORY=history

# answer COLUMN...: the status of vitals-check, and then these.
answer() {
    local status=0
    check --to csv >answer.csv || status=$?
    echo "$status $(tscat "${@/#/--print=}" answer.csv | xargs)"
}

@test "a healthy node is OK, and the screen says what two seconds cannot show" {
    present
    run -0 check
    is "${lines[0]}" 'OK: no fault found on n1'
    grep '^Memory .* 4 GiB of 16 GiB' <<<"$output"
    grep 'Too early to judge .*memory-leak.*Could not check .*gpu-lost' <<<"$output"
}

@test "a state that does not pass is named at once, and the status says how grave it is" {
    present /tmp:fs.used=0.995
    is "$(answer predicted action basis)" '2 disk-filling drain samples'
    run -2 check
    [[ ${lines[0]} == 'CRITICAL: disk-filling on n1. A file system (/tmp) has been up to 100% full'* ]]
    present /tmp:fs.read_only=1 /tmp:fs.locked=1
    is "$(answer predicted action)" '2 mount-lost drain'
    present /:fs.read_only=1 /:fs.locked=2
    is "$(answer predicted action)" '2 mount-lost drain'
    present gpu0:gpu.braked=1 gpu1:gpu.braked=0
    is "$(answer predicted action)" '1 gpu-slowdown notify'
}

@test "an image for a root, and a disk that is nearly full, are no faults" {
    present /:fs.read_only=1 /:fs.locked=1 /opt:fs.read_only=1 /opt:fs.locked=2 /tmp:fs.used=0.95
    is "$(answer predicted info)" '0 healthy disk-filling'
}

@test "a queue counts only if the kernel's own mean has it too" {
    local queue=(cpu.busy=1 cpu.runnable=4 cpu.pressure=0.99 mem.pressure=0.5)
    present "${queue[@]}" cpu.recent_pressure=0.9
    is "$(answer predicted scope)" '1 cpu-contention job'
    present "${queue[@]}" cpu.recent_pressure=0.9 mem.recent_pressure=0.5
    is "$(answer predicted)" '2 memory-pressure'
    run -2 check
    grep '^  Also cpu-contention (warning): Up to 16 tasks wanted 4 cores' <<<"$output"
    present "${queue[@]}" cpu.recent_pressure=0.15 mem.recent_pressure=0.08
    is "$(answer predicted)" '0 healthy'
    tscat --print early answer.csv | grep 'memory-pressure.*cpu-contention'
}

@test "the watch answers with its trends, and a stale one is not believed" {
    present
    watched 0 "${MEMORY[@]}" 'mem.available=0.9 - t / 800'
    is "$(answer predicted basis)" '1 memory-leak watch'
    run -0 check --sample
    rm -r history
    watched 60 "${MEMORY[@]}" 'mem.available=0.9 - t / 800'
    is "$(answer predicted basis)" '0 healthy stale-watch'
    check | grep 'the watch has given no verdict lately'
}

@test "the site's rules and silences count" {
    present /tmp:fs.used=0.995
    mkdir site && echo 'silence disk-filling device=/tmp' >site/a.rules
    VITALS_RULES_DIR=site run -0 check
    echo 'expect cpus 8' >more.rules
    run -2 check --add-rules more.rules
    grep 'missing-hardware.* 4 CPUs, and should have 8' <<<"$output"
}

@test "whatever keeps it from judging has the status 3, and a first line for Nagios" {
    present
    echo nonsense >bad.rules
    run -3 check --add-rules bad.rules
    [[ ${lines[0]} == 'UNKNOWN: '*bad.rules:1* ]]
    refuses 3 'unknown option --bogus' check --bogus
    refuses 3 "--to takes csv" check --to frames
    log 0.25 2.25 other=1 >present.csv
    run -3 check
    [[ ${lines[0]} == 'UNKNOWN: no-data on n1'* ]]
}

@test "a history that hangs is passed over" {
    present
    mkdir history && mkfifo history/verdicts-20270101T000000Z.zst
    is "$(answer predicted basis)" '0 healthy stale-watch'
}

@test "a real hung mount is named, and hangs nothing" {
    cat >hang <<'EOF'
mkdir -p hung && exec {fuse}<>/dev/fuse && mount -n -i -t fuse -o "fd=$fuse,rootmode=40000,user_id=0,group_id=0" none hung || exit
"$@" {fuse}>&- | cat
EOF
    unshare -Urm bash hang true || skip "FUSE cannot be mounted in a user namespace"
    # LeakSanitizer would wait at the exit for the thread that hangs.
    ASAN_OPTIONS=detect_leaks=0 timeout 60 unshare -Urm bash hang "$ROOT/pipelines/check" --history hung/history >screen
    grep "hung-io.*/hung) has not answered" screen
}

@test "real hogs are listed by program and user, and their names stay text" {
    unshare -Urpf --mount-proc true || skip "no user namespaces"
    cat >hogs <<'EOF'
for _ in 1 2 3; do (printf 'a|\033[2Jb' >/proc/self/comm && while :; do :; done) & done
tsproc --usage -p 0.25 -n 5 >samples
EOF
    unshare -Urpf --mount-proc --kill-child bash hogs
    tscheck --now --detail samples >verdicts
    tsstatus samples verdicts >screen || [ $? -lt 3 ]
    grep -A 1 ^PROGRAM screen | grep -E '^a_.*b +root +3 +[0-9]'
    run -1 grep $'[|\033]' screen
}

@test "on a terminal it fits one screen, and wraps at its width" {
    present /tmp:fs.used=0.995 cpu.busy=1 cpu.runnable=4 cpu.pressure=0.99 cpu.recent_pressure=0.9
    NO_COLOR=1 script -qec "stty cols 80; $ROOT/pipelines/check" /dev/null | tr -d '\r' >screen || [ $? = 2 ]
    is "$(head -n 1 screen)" 'CRITICAL: disk-filling on n1'
    holds "$(wc -L <screen) <= 80 && $(wc -l <screen) <= 24"
}

@test "forensics reads the history, and with nothing to read shows the present" {
    present /tmp:fs.used=0.995
    stand_in journalctl 'exit 1'
    [ ! -r /var/log/kern.log ] || skip "this machine has a kernel log"
    SA_DIR=none run -0 forensics
    grep '^CRITICAL: disk-filling' <<<"$output"
    watched 3600 cpu.steal='0.5 * f'
    SA_DIR=none forensics --until -30m --to csv 2>notes | tscat --where node=n1 --print predicted | grep -x cpu-steal
    run -1 grep 'Left out' notes
}
