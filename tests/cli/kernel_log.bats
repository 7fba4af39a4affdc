#!/usr/bin/env bats
# The kernel's log as an input of the checks, and a site's own messages.
load helpers
load checks

XID_79='NVRM: Xid (PCI:0000:3b:00): 79, pid=7, GPU has fallen off the bus.'
XID_48='NVRM: Xid (PCI:0000:3b:00): 48, pid=7, An uncorrectable double bit error'
KILL='Out of memory: Killed process 42 (lmp) total-vm:9kB'
BOOT='Linux version 6.1.0-1 (debian-kernel@lists.debian.org)'

# at SECONDS MESSAGE [HOST [TAG]]
at() { echo "$((1800000000 + $1)).5 ${3:-n1} ${4:-kernel}: $2"; }

idle() { log 1 900 cpu.busy=0.1 cpu.steal=0 >samples.csv; }

@test "a line is a verdict within a sample, and forensics agrees" {
    idle
    at 301 "$KILL" >kern.log
    is "$(changes samples.csv kern.log)" '5 healthy' '302 oom-kill' '370 healthy'
    is "$(tscheck samples.csv kern.log | said oom-kill culprit)" 'lmp, pid 42'
    is "$(findings predicted,start,culprit samples.csv kern.log | xargs)" 'oom-kill 1800000301.5 lmp, pid 42'
    # The rows still cover each second once.
    is_empty "$(tscheck samples.csv kern.log | tscat --print start --print end | awk 'NR > 1 && $1 != end; { end = $2 }')"
    tsevents -z -o events kern.log
    cmp <(tscheck samples.csv kern.log) <(tscheck samples.csv events)
    cmp <(tscheck samples.csv kern.log) <(tscheck samples.csv --events <(sleep 0.2 && cat kern.log))
    is "$(findings predicted samples.csv events)" oom-kill
}

@test "what drains lasts until the next boot, and counts if it came before the samples" {
    idle
    { at -5000 "$XID_79" && at 600 "$BOOT"; } >kern.log
    is "$(changes samples.csv kern.log)" '5 gpu-lost' '601 reboot' '670 healthy'
    { at -5000 'kernel BUG at mm/slub.c:379!' && at -4000 "$KILL" && at -20 "$BOOT"; } >kern.log
    is "$(changes samples.csv kern.log)" '5 healthy'
    at 100 'kernel BUG at mm/slub.c:379!' >kern.log
    is "$(changes samples.csv kern.log)" '5 healthy' '101 kernel-fault'
    log 1 900 cpu.steal=0 'uptime_seconds=t < 500 ? 9000 + t : t - 499' >samples.csv
    is "$(changes samples.csv kern.log | cut -d' ' -f2)" healthy kernel-fault reboot healthy
}

@test "a fault ends with the line that says so, or with a silence" {
    idle
    { at 100 'nfs: server fs1 not responding, still trying' && at 200 'nfs: server fs2 OK' && at 500 'nfs: server fs1 OK'; } >kern.log
    is "$(changes samples.csv kern.log)" '5 healthy' '101 hung-io' '505 healthy'
    { at 100 "$XID_48" && at 700 "$XID_48"; } >kern.log
    echo "silence hardware-error device=*3b:00 until=$((1800000000 + 400))" >site.rules
    is "$(changes --add-rules site.rules samples.csv kern.log)" '5 healthy' '701 hardware-error'
}

@test "only what the kernel wrote drains a node" {
    action() { tscheck "$@" | tscat --print action; }
    at 9 "$XID_79" >kern.log
    is "$(action kern.log)" drain
    { at 1 'Started a session' n1 'systemd[1]' && cat kern.log; } >all.log
    is "$(action all.log)" notify
    is "$(findings action all.log)" notify
    cp kern.log syslog
    is "$(action syslog)" notify
    lines "12,7,5000000,-;$XID_79" >of-program
    is_empty "$(action --boot 1800000000 of-program)"
    lines "4,7,5000000,-;$XID_79" >of-kernel
    is "$(action --boot 1800000000 of-kernel)" drain
}

@test "an event is only its own node's" {
    log 1 100 cpu.steal=0 >one.csv
    { cat one.csv && sed '1d; s/,n1,/,n2,/' one.csv; } >two.csv
    verdicts() { tscheck --changes "$@" | tscat --where action=drain --print node; }
    at 9 "$XID_79" N2-ib0.hpc >kern.log
    is "$(verdicts two.csv kern.log)" n2
    is_empty "$(verdicts one.csv kern.log 2>err)"
    grep 'left out 1 event' err
    lines "[    9.500000] $XID_79" >dmesg.txt
    is "$(verdicts --boot 1800000000 one.csv dmesg.txt)" n1
    is_empty "$(verdicts --boot 1800000000 two.csv dmesg.txt)"
    is "$(verdicts --boot 1800000000 two.csv n2=dmesg.txt)" n2
}

@test "a panic after the last sample is told, and with no log kernel-fault is not checked" {
    idle
    at 905 'Kernel panic - not syncing: Fatal exception' >kern.log
    is "$(changes samples.csv kern.log)" '5 healthy' '905.5 kernel-fault'
    is "$(tscheck --states samples.csv | columns kernel-fault | uniq)" UNKNOWN
    is "$(tscheck --states samples.csv kern.log | columns kernel-fault | uniq)" OK CRITICAL
}

@test "a live log is followed beside live samples" {
    mkfifo samples kernel
    tscheck --changes --events kernel --to csv <samples >verdicts 3>&- &
    exec 5>samples 6>kernel
    log 1 12 cpu.steal=0 >&5
    eventually has_lines 2 verdicts
    at 11 "$XID_79" >&6
    log 1 13 cpu.steal=0 | tail -n 1 >&5
    eventually grep -q gpu-lost verdicts
    exec 5>&- 6>&-
    wait $!
}

@test "a site adds messages, and gives an Xid another meaning" {
    cat >site.rules <<'END'
check pump
    scope node
    action drain
    advice the coolant
event pump-stopped
    verdict pump
    severity critical
    scope node
    action drain
    until pump-started
    message "coolant_loop: pump %n has stopped"
    culprit pump %n
    say Pump %n stands still
event pump-started
    severity info
    scope node
    action none
    message "coolant_loop: pump %n has started"
    culprit pump %n
    say Pump %n runs
event gpu-error
    verdict hardware-error
    severity critical
    scope node
    action drain
    xid 13 31
    say Xid %k is grave here
END
    idle
    { at 100 'coolant_loop: pump 2 has stopped' && at 400 'coolant_loop: pump 2 has started'; } >kern.log
    is "$(changes --add-rules site.rules samples.csv kern.log)" '5 healthy' '101 pump' '405 healthy'
    is "$(findings predicted,action,culprit --add-rules site.rules kern.log | xargs)" 'pump drain pump 2'
    tscheck --list --add-rules site.rules >all.rules
    is "$(changes --rules all.rules samples.csv kern.log | cut -d' ' -f2)" healthy pump healthy
    at 1 "${XID_48/48/13}" >kern.log
    is "$(tsevents kern.log | tscat --print action)" none
    is "$(tsevents --add-rules site.rules kern.log | tscat --print action --print evidence | xargs)" 'drain Xid 13 is grave here'
    is "$(log 1 400 gpu0:gpu.xid=13*f | changes --add-rules site.rules | cut -d' ' -f2)" healthy hardware-error
    tsevents --list >builtin.rules
    cmp <(tsevents --add-rules builtin.rules "$DATA/cases/xid-fatal.log") <(tsevents "$DATA/cases/xid-fatal.log")
}

@test "a bad message is refused with its line" {
    bad() { lines 'event e' 'severity warning' 'scope job' 'action none' "${@:2}" >bad.rules && refuses 1 "$1" tscheck --add-rules bad.rules --list; }
    bad 'bad.rules:5: put the message' 'message plain'
    bad "bad.rules:5: the pattern has no meaning from '<a|b'" 'message "x <a|b"'
    bad "bad.rules:6: the message's pattern captures no '%d'" 'message "x %n"' 'say %d'
    bad "bad.rules:6: the message's pattern captures no '%n'" 'message "x %d"' 'role storm'
    bad "bad.rules:1: the event has a message with no 'say'" 'message "x"'
    bad 'bad.rules:6: only a fault of the node' 'action drain' 'xid 5'
    bad 'bad.rules:5: expected the numbers of Xids' 'xid 5 x'
    bad "bad.rules:6: its verdict 'typo' is no check" 'verdict typo' 'xid 5' 'say x'
}
