#!/usr/bin/env bats
# The programs for slurmd, with stand-ins for Slurm. make test-drains has the real one.
# shellcheck disable=SC2016 # the stand-ins expand them
load helpers
load checks
load present

export VITALS_HISTORY=history SLURMD_NODENAME=n1

# slurm STATE [REASON]: of this node, beside three that are idle.
slurm() {
    echo "$1 ${2:-none}" >state
    lines "n1 ${2:-none}" 'n2 none' 'n3 none' 'n4 none' >nodes
    : >updates
    stand_in sinfo 'if [[ $* == *--nodes=n1* ]]; then cat state; else cat nodes; fi'
    stand_in scontrol 'echo "$*" >>updates'
    stand_in logger 'echo "${*: -1}" >>syslog'
}

health_check() { "$ROOT/pipelines/slurm/health-check" "$@"; }

# leaves WORDS
leaves() {
    run health_check
    [[ $output == *"n1 is left as it is: "*"$1"* && ! -s updates ]]
}

FULL='vitals: disk-filling: A file system (/tmp) is full'

@test "a fault of the node drains it, with the cause, the part and the next step" {
    present /tmp:fs.used=0.995
    slurm alloc
    health_check
    grep -x 'update NodeName=n1 State=DRAIN Reason=vitals: disk-filling: A file system (/tmp) .*full.*Look at what takes the space.*' updates
    grep 'has asked Slurm to drain n1' syslog
    slurm drng "$FULL"
    leaves 'drained for disk-filling already'
}

@test "a dry run only says what it would do" {
    present /tmp:fs.used=0.995
    slurm idle
    health_check --dry-run | grep 'would drain n1: vitals: disk-filling'
    mkdir site && echo DRY_RUN=yes >site/slurm.env
    VITALS_RULES_DIR=site health_check
    is "$(grep -c 'would drain' syslog)" 2
    [ ! -s updates ]
}

@test "a job's fault and a shared service's drain nothing" {
    slurm idle
    present mem.pressure=0.9 mem.recent_pressure=0.9
    leaves 'memory-pressure is no cause for a drain'
    present /home:fs.unanswered=1 /home:fs.remote=1 /home:fs.hung=1
    leaves 'hung-io is no cause for a drain'
    present /home:fs.used=1 /home:fs.remote=1
    leaves 'disk-filling is no cause for a drain'
}

@test "it resumes its own drain once the cause is gone, and not while that is near or unseen" {
    slurm drain "$FULL"
    present /tmp:fs.used=0.985
    leaves 'disk-filling may still hold'
    present '/tmp:fs.used=""'
    leaves 'disk-filling may still hold'
    present /home:fs.unanswered=1 /home:fs.remote=1 /home:fs.hung=1
    leaves 'it has hung-io'
    present
    health_check
    is "$(cat updates)" 'update NodeName=n1 State=RESUME'
}

@test "a drain that needs a repair is marked, replaces a lesser one, and stays" {
    present gpu3:gpu.uncorrected_count=2
    slurm drain "$FULL"
    health_check
    grep 'Reason=vitals: hardware-error (needs repair): .*gpu3' updates
    slurm drain "$(sed 's/.*Reason=//' updates)"
    present gpu3:gpu.uncorrected_count=0
    leaves 'it waits for a repair'
}

@test "another's drain, and a node that is down or boots, are left alone" {
    for used in 0.5 0.995; do
        present /tmp:fs.used=$used
        slurm drain 'new BIOS; vitals: disk-filling: no'
        leaves 'someone else has drained it'
        for state in down 'drain*' boot 'idle#' 'idle~' 'drain@' fail; do
            slurm "$state" "$FULL"
            leaves "its state is $state"
        done
    done
}

@test "a drain that comes while it decides is kept" {
    present /tmp:fs.used=0.995
    slurm idle
    stand_in sinfo 'if [[ $* == *--nodes=n1* ]]; then cat state; echo drain mine >state; else cat nodes; fi'
    leaves 'someone else has drained it (mine)'
}

@test "it stops draining at half of the nodes" {
    present /tmp:fs.used=0.995
    slurm idle
    lines 'n1 none' 'n1 none' 'n2 none' "n3 $FULL" "n4 $FULL" >nodes
    leaves '50% of the nodes are drained by vitals already'
}

@test "it changes nothing when it cannot tell" {
    slurm drain "$FULL"
    present
    watched 300 /tmp:fs.used=0.5
    leaves 'its watch has stopped'
    rm -r history
    stand_in sinfo 'exit 1'
    leaves 'Slurm does not tell its state'
    slurm drain "$FULL"
    stand_in tsproc 'exit 1'
    leaves 'nothing could be judged'
}

@test "the epilog names a leftover, and succeeds whatever happens" {
    slurm idle
    present leftover_count::processes=2 leftover_{command::top=\"nc\",pid::top=77,owner::top=\"job\ 12\",user::top=\"u7\"}
    SLURM_JOB_ID=12 "$ROOT/pipelines/slurm/epilog"
    is "$(cat syslog)" 'after job 12, ended jobs have left 2 of their processes running (nc, pid 77, job 12, user u7)'
    stand_in tsproc 'exit 1'
    is_empty "$("$ROOT/pipelines/slurm/epilog")"
    mkdir site && echo 'exit 9' >site/slurm.env
    VITALS_RULES_DIR=site "$ROOT/pipelines/slurm/epilog"
}

@test "the program for an unkillable step says which process waits for what" {
    slurm idle
    present stuck_count::processes=1 stuck_{command::top=\"lmp\",pid::top=77,owner::top=\"job\ 12\",user::top=\"u7\",wait::top=\"rpc_wait\ on\ /home\"}
    SLURM_JOB_ID=12 SLURM_STEP_ID=0 "$ROOT/pipelines/slurm/unkillable-step"
    is "$(cat syslog)" 'step 12.0 cannot be killed: a process (lmp, pid 77, job 12, user u7) waits for rpc_wait on /home; stuck processes: 1'
}
