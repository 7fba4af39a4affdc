# shellcheck shell=bash
# What the programs that slurmd runs source first. It gives them no PATH, no arguments and no
# terminal, so they take their settings from a file and speak to syslog.

export PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
# shellcheck source=pipelines/lib/common.sh
. "${BASH_SOURCE[0]%/*}/common.sh"

# Installed, the commands are in the bin beside share.
PATH+=:$share/../../bin
manual='vitals-slurm(7)' synopsis=''

settings=${VITALS_RULES_DIR:-/etc/vitals}/slurm.env
set -a
# shellcheck source=/dev/null
[ ! -e "$settings" ] || . "$settings"
set +a

report() {
    echo "$name: $*"
    timeout -s KILL 2 logger -t "$name" -p daemon.notice -- "$*" 2>/dev/null || true
}

# leader KIND COUNT: samples so many times, and sets $leader to the process that leads in that kind
# of tsproc(1), with its job and user, and $count to the number of its like. Fails if there is none.
leader() {
    local row part
    local -A parts
    # Nothing waits for tsproc, which a hung mount may keep from ending.
    row=$(timeout -s KILL 20 base64 < <(exec tsproc --all --period 0.25 --count "$2" 2>/dev/null))
    for part in {command,pid,owner,user,wait}::top count::processes; do
        parts[${part%::*}]=$(base64 -d < <(echo "$row") | tscat --print "$1_$part" 2>/dev/null | tail -n 1 | tr -d '\000-\037') || true
    done
    # shellcheck disable=SC2034 # the callers use them
    count=${parts[count]} wait=${parts[wait]} leader="${parts[command]}, pid ${parts[pid]}${parts[owner]:+, ${parts[owner]}}, user ${parts[user]}"
    [ "${parts[pid]}" ]
}
