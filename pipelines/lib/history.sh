# shellcheck shell=bash
# shellcheck disable=SC2154 # the watch sets $history and $limits
# The stages with which a watch keeps its history. Each passes on what it gets.

# Only the owner may lock it, or any user could keep the watch from starting.
claim_history() {
    if ! mkdir -p -- "$history" || ! (umask 077 && : >>"$history/.lock"); then
        say "cannot keep a history in $history yet; going on, and trying again"
        return
    fi
    exec 8<"$history/.lock"
    flock -n 8 || die "another watch keeps its history in $history; name another folder"
}

proc_is_private() { grep -qE '^[^ ]+ /proc proc [^ ]*hidepid=([124]|[inp])' /proc/self/mounts; }
kernel_log_is_private() { [ "$(</proc/sys/kernel/dmesg_restrict)" != 0 ]; } 2>/dev/null

# store NAME [OPTION]...
store() {
    ! proc_is_private || umask 077
    exec tsstore --name "$@" "${limits[@]}" -- "$history"
}

store_samples() { store samples --every 5 --drop 'per_core_*'; }
store_verdicts() { store verdicts --withhold others --withhold early --withhold unchecked --withhold repair --withhold resumable; }

store_events() {
    ! kernel_log_is_private || umask 077
    store events
}

# The checks go on from the last file of the watch before, for its trends and for what the node had
# before it booted.
recall_samples() {
    local files=("$history"/samples-*.zst)
    ! tscat -- "${files[-1]}" >/dev/null 2>&1 </dev/null || tscat -- "${files[-1]}" </dev/null
}
