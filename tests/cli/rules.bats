#!/usr/bin/env bats
# A site's own checks and silences, in tscheck, the watch and forensics.
load helpers
load checks

@test "a site can copy, change and extend the rules" {
    log 1 900 'cpu.steal=f ? 0.05 : 0' 'queue::app=t > 700 ? 120 : 3' >log.csv
    tscheck --list >site.rules
    cmp <(tscheck log.csv) <(tscheck --rules site.rules log.csv)
    sed -i 's/cpu.steal > 10%/cpu.steal > 4%/; s/$/\r/' site.rules
    lines 'check backlog # of our own daemon' ' critical "queue" > 100' ' say {"queue"} requests wait[ for {mem.total}]' >>site.rules
    is "$(changes --rules site.rules log.csv | cut -d' ' -f2 | xargs)" 'healthy cpu-steal healthy backlog'
    is "$(tscheck --rules site.rules log.csv | tscat --print evidence | tail -n 1)" '120 requests wait'
}

@test "a mistake in the rules gets its line" {
    log 1 5 cpu.steal=0 >log.csv
    wrong() {
        lines '# A site' 'check a' ' warning cpu.busy > 1' "${@:2}" >rules
        refuses 1 "tscheck: rules:$1" tscheck --rules rules log.csv
    }
    wrong "4: 'cpu.bussy' is no signal" 'warning cpu.bussy > 1'
    wrong "4: expected a length of time such as 30s, 5m or 2h, not '30'" 'warning cpu.busy > 1 for 30'
    wrong "4: expected ')' at the end of the line" 'warning (cpu.busy > 1'
    wrong "4: there is no function 'avg'" 'warning avg(cpu.busy, 1m)'
    wrong '4: this mixes two kinds of device' 'warning disk.busy > fs.used'
    wrong '4: this is about other devices' 'say {disk.busy}'
    wrong "6: expected let, check" "warning cpu.busy \\" '  > 2' 'alert now'
    wrong "4: there is a check 'a' already" 'check a'
    wrong "4: expected node, job or shared, not 'me'" 'scope me'
    wrong "2: the check 'a' has a condition with no 'action'" 'scope job'
    wrong "2: the check 'a' has a condition with no 'advice'" 'scope job' 'action none'
    wrong "2: the check 'a' drains for a fault whose scope is 'job'" 'scope job' 'action drain' 'advice top'
    wrong "4: expected a signal of tssignal --list, not 'cpu.bussy'" 'signals cpu.busy cpu.bussy'
    wrong "4: 'on' needs a condition on disks" 'on sda'
    wrong "4: average(), peak() and rate() are only for 'say'" 'warning peak(cpu.busy) > 1'
    wrong "4: average(), peak() and rate() cannot stand within" 'say {mean(peak(cpu.busy), 1m)}'
    wrong "4: there is no check 'memory-lek' to silence" 'silence memory-lek'
    wrong "4: expected node=, program=, user=, device= or until=, not 'host'" 'silence a host=n1'
    wrong "4: until= takes a time" 'silence a until=soon'
    wrong "4: a silence starts with the name of a check" 'silence node=n1'
    wrong "4: the check 'b' has no" 'check b' 'check c' 'warning 1'
    wrong "5: these conditions have a 'say' already" 'say x' 'say y'
    wrong "4: expected '}'" 'say {cpu.busy'
    wrong '4: nested more than 64 deep' "warning $(printf '(%.0s' $(seq 99))"
    : >rules
    refuses 1 'rules: there is no check' tscheck --rules rules log.csv
    refuses 2 '--memory takes a size' tscheck --memory 256 log.csv
}

@test "added rules add checks and replace their namesakes, and their listing has the same effect" {
    log 1 900 'cpu.steal=f ? 0.05 : 0' 'queue=t > 700 ? 120 : 3' "${MEMORY[@]}" mem.anon=0.5 >log.csv
    lines 'let room = 100' 'check backlog' ' scope node' ' action drain' ' advice the daemon' ' critical "queue" > room' \
        'check cpu-steal' ' warning cpu.steal > 4% and memory > 0 for 10s' >site.rules
    tscheck --add-rules site.rules log.csv >verdicts
    is "$(tscat --print predicted --print scope --print action verdicts | uniq | xargs)" 'healthy none cpu-steal shared notify healthy none backlog node drain'
    tscheck --add-rules site.rules --list >all.rules
    cmp verdicts <(tscheck --rules all.rules log.csv)
    is "$(findings predicted,action,advice --add-rules site.rules log.csv | cut -c1-24)" $'backlog\tdrain\tthe daemon' $'cpu-steal\tnotify\tthe loa'
    mkdir etc && mv site.rules etc/
    is "$(VITALS_RULES_DIR=etc findings predicted log.csv)" backlog cpu-steal
}

@test "the rules file of the last release still runs, is described, and never drains" {
    log 1 900 "${MEMORY[@]}" 'mem.anon=0.1 + r * 10 / 16384' 'gpu0:gpu.xid=t < 700 ? 0 : 79' >log.csv
    is "$(tscheck --rules "$DATA/v2/checks.rules" log.csv | tscat --print predicted --print severity --print scope --print action | uniq | xargs)" \
        'healthy none memory-leak warning job notify healthy none hardware-error critical node notify healthy none'
}

@test "a silence lowers to info only what it matches, and only until its time" {
    log 10 900 'sda:disk.busy=f' 'sda:disk.await=2 * f' io_value::top=1e6 'io_command::top="backup tool"' 'io_user::top="ann"' >log.csv
    verdicts() {
        lines "$@" >site.rules
        tscheck --add-rules site.rules log.csv | tscat --since 1800000400 --until 1800000590 --print predicted --print info | uniq | xargs
    }
    for silence in io-saturation '* node=n?' 'io-* program=backup*' 'io-saturation program="backup tool" user=ann device=sd[ab]' 'io-saturation until=2030-01-01'; do
        is "$(verdicts "silence $silence")" 'healthy io-saturation'
    done
    for silence in cpu-steal 'io-saturation node=n2' 'io-saturation program=lmp' 'io-saturation program=backup* user=bob' 'io-saturation device=sdb' 'io-saturation until=2020-01-01'; do
        is "$(verdicts "silence $silence")" io-saturation
    done
    is "$(verdicts 'silence io-saturation until=1800000500')" 'healthy io-saturation io-saturation'
}

@test "a silenced device hides no other, and forensics keeps it among its context" {
    log 10 900 gpu0:gpu.temp=99 'gpu1:gpu.temp=f ? 89 : 60' >log.csv
    lines '1800000100.0 n1 kernel: Out of memory: Killed process 7 (probe) total-vm:9kB' >kern.log
    lines 'silence overheating device=gpu0' 'silence oom-kill program=probe' >site.rules
    is "$(tscheck --add-rules site.rules log.csv | tscat --where predicted=overheating --print culprit --print action | uniq | xargs)" 'gpu1 notify'
    is "$(findings predicted,culprit --add-rules site.rules log.csv kern.log | xargs)" 'overheating gpu1'
    lines 'silence overheating' >>site.rules
    forensics --add-rules site.rules log.csv kern.log >summary
    grep '^Nothing unusual' summary
    grep '^Info, overheating.*gpu0.*(silenced)' summary
    grep 'Killed probe' summary
}

@test "the watch takes added rules, and those of the site's folder" {
    mkdir store etc
    log 1 400 cpu.steal=0.2 queue=120 >store/procstat
    lines 'silence cpu-steal' >etc/known.rules
    lines 'check backlog' 'warning "queue" > 100 for 2m' >site.rules
    VITALS_RULES_DIR=etc "$ROOT/pipelines/watch" --add-rules site.rules store >out 3>&- &
    eventually has_lines 2 out
    kill $!
    wait $! || [ $? = 143 ]
    is "$(tscat --print predicted --print info out | xargs)" 'healthy backlog cpu-steal'
}

@test "a rule on a column of text is refused" {
    log 1 20 cpu.steal=0 'state="down"' >log.csv
    lines 'check down' 'critical "state" == "down"' >site.rules
    refuses 1 "the column 'state', which holds text" tscheck --add-rules site.rules log.csv
}

@test "every built-in check is described in full" {
    tscheck --list | awk '$1 == "check" { name = $2; checks++ } $1 ~ /^(scope|action|advice|needs)$/ && !has[name, $1]++ { count++ }
        END { exit !(checks > 15 && count == 4 * checks) }'
}
