#!/usr/bin/env bats
# What a node should have: by the site's word, and else by its past, its like devices and its peers.
load helpers
load checks

# verdict RULE NAME=EXPRESSION...: the last verdict and action, after a minute of those values.
verdict() {
    echo "$1" >site.rules
    log 1 60 cpu.steal=0 "${@:2}" | tscheck --add-rules site.rules | tscat --print predicted --print action | tail -n 1 | tr '\t' ,
}

@test "too few GPUs, CPUs or bytes drain the nodes that should have more" {
    is "$(verdict 'expect gpus 2' gpu0:gpu.series=9)" missing-hardware,drain
    is "$(verdict 'expect gpus 2' gpu.listed=0)" missing-hardware,drain
    is "$(verdict 'expect gpus 2' gpu{0,1}:gpu.series=9)" healthy,none
    is "$(verdict 'expect gpus 2')" healthy,none
    is "$(verdict 'expect gpus 2 node=gpu*' gpu.listed=0)" healthy,none
    is "$(verdict $'expect gpus 8\nexpect gpus 1 node=n1' gpu.listed=1)" healthy,none
    is "$(verdict 'expect cpus 64' cpu.cores=62)" missing-hardware,drain
    is "$(verdict 'expect memory 512G' "mem.total=472 * $GIB")" missing-hardware,drain
    is "$(verdict 'expect memory 512G' "mem.total=503 * $GIB")" healthy,none
}

@test "an expected mount, link or process is missed only by a collector that would list it" {
    is "$(verdict 'expect mount /scratch/' /:fs.read_only=0)" mount-lost,drain
    is "$(verdict 'expect mount /scratch' /:fs.read_only=0 /scratch:fs.mounted=1)" healthy,none
    is "$(verdict 'expect mount /scratch' /dev/sda1:fs.used=0.3)" healthy,none
    is "$(verdict 'expect link ib0 200Gb/s' ib0:net.up=1 ib0:net.speed=12.5e9)" link-degraded,drain
    is "$(verdict 'expect link ib0 200Gb/s' ib0:net.up=1 ib0:net.speed=25e9)" healthy,none
    is "$(verdict 'expect link ib0' eth0:net.up=1)" missing-hardware,drain
    is "$(verdict 'expect link ib0' eth0:net.up=1 ib0:net.up=0)" missing-hardware,drain
    is "$(verdict 'expect link ib0' eth0:net.packets=5)" healthy,none
    is "$(verdict 'expect process slurmd' 'commands::processes="/slurmdbd/sshd/"')" missing-service,notify
    is "$(verdict 'expect process systemd-timesyncd' 'commands::processes="/systemd-timesyn/"')" healthy,none
    is "$(verdict 'expect process slurmd')" healthy,none
    for t in {0..9}; do
        echo "node_systemd_unit_state{name=\"slurmd.service\",state=\"active\"} $((t < 5)) $((1800000000 + 15 * t))000"
    done >scrapes
    is "$(changes --add-rules site.rules scrapes | cut -d' ' -f2)" healthy missing-service
}

@test "this machine's processes and mounts are found" {
    lines 'expect process bash' 'expect mount /' >site.rules
    tsproc --all -p 0.25 -n 2 >samples
    run -1 grep -E 'missing-service|mount-lost' <(tscheck --add-rules site.rules samples | tscat --print faults)
    lines 'expect process no-such-daemon' 'expect mount /no/such' >site.rules
    tssignal --detail samples | tscheck --add-rules site.rules | tscat --print faults | grep 'mount-lost.* missing-service'
}

@test "a bad expectation is refused with its form" {
    for rule in 'gpus' 'gpus many' 'gpus 2.5' 'memory 512' 'mount scratch' 'link ib0 fast' 'process a b' 'process'; do
        echo "expect $rule" >site.rules
        refuses 1 "site.rules:1: write it as: expect ${rule%% *}" tscheck --add-rules site.rules --list
    done
    echo 'expect disks 2' >site.rules
    refuses 1 'site.rules:1: expect takes mount, link' tscheck --add-rules site.rules --list
}

@test "with no expectation a node is held to its last boot, but may turn SMT off" {
    after_boot() { log 5 900 'uptime_seconds=t < 300 ? 9000 + t : t - 299' "$@" | tscheck | columns predicted | tail -n 1; }
    is "$(after_boot "mem.total=(t < 300 ? 512 : 480) * $GIB")" missing-hardware
    is "$(after_boot 'cpu.cores=t < 300 ? 64 : 60')" missing-hardware
    is "$(after_boot 'cpu.cores=t < 300 ? 64 : 32' "mem.total=(t < 300 ? 512 : 511) * $GIB")" healthy
    stays_healthy uptime_seconds=9000+t "mem.total=(f ? 8 : 16) * $GIB"
}

@test "a mount vanishes only from a place where mounts stay" {
    names mount-lost /:fs.used=0.2 '/scratch:fs.used=f ? "" : 0.2'
    stays_healthy /:fs.used=0.2 '/home/ann:fs.used=f ? "" : 0.2' '/tmp/job7:fs.used=f ? 0.1 : ""'
    stays_healthy cpu.steal=0 '/:fs.used=f ? "" : 0.2' '/scratch:fs.used=f ? "" : 0.2'
}

@test "tspeers finds the one GPU or link of a job that lags" {
    fleet() {
        log 5 600 gpu{0,1,3}:gpu.busy=0.95 "gpu2:gpu.busy=$1" gpu{0,1}:gpu.clock=1980 "ib0:net.speed=$2" ib1:net.speed=25e9 >odd.csv
        log 5 600 gpu{0,1,3,2}:gpu.busy=0.95 gpu{0,1}:gpu.clock=1980 ib{0,1}:net.speed=25e9 >like.csv
        for node in 2 3 4; do sed "1d; s/,n1,/,n$node,/" like.csv; done | cat odd.csv - | tspeers --changes |
            tscat --where predicted=anomalous --print node --print evidence
    }
    fleet 0.4 25e9 | grep -x 'n1.gpu.busy of gpu2 is down at 40%.*'
    fleet 0.95 12.5e9 | grep -x 'n1.net.speed of ib0 is down at .*'
    is_empty "$(fleet 0.9 25e9)"
}
