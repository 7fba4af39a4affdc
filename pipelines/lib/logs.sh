# shellcheck shell=bash
# shellcheck disable=SC2154 # the scripts set $operands
# What the commands share that turn logs into a report. The logs are in $operands.

# need_scratch NAME...: as make_scratch, unless there is one.
need_scratch() { [ "$work" ] || make_scratch "$@"; }

find_own_logs() {
    local file
    for file in "${SA_DIR:-/var/log/sysstat}"/sa[0-9]* "${SA_DIR:-/var/log/sa}"/sa[0-9]*; do
        [[ ! -s $file || ${operands[*]} == *"$file"* ]] || operands+=("$file")
    done
    ! compgen -G "$own_history/*-*.zst" >/dev/null || [ ! -r "$own_history" ] || operands+=("$own_history")
    need_scratch "the journal"
    if journalctl -q --since -31d -o json _TRANSPORT=kernel >"$work/journal" 2>/dev/null && [ -s "$work/journal" ]; then
        operands+=("$work/journal")
    elif [[ -r /var/log/kern.log && -s /var/log/kern.log ]]; then
        operands+=(/var/log/kern.log)
    elif [ ${#operands[@]} -gt 0 ] && can_read_kernel_log; then
        operands+=(/dev/kmsg)
    fi
}

# A log is read more than once, so a pipe is kept in a file.
keep_pipes() {
    local i pipes=()
    for i in "${!operands[@]}"; do
        [[ ${operands[i]} != - && ! -p ${operands[i]} ]] || pipes[i]=${operands[i]}
    done
    [ ${#pipes[@]} = 0 ] || need_scratch "${pipes[@]}"
    for i in "${!pipes[@]}"; do
        operands[i]=$work/$i/${pipes[i]##*/}
        [ "${pipes[i]}" != - ] || operands[i]=$work/$i/stdin
        { mkdir "$work/$i" && cat -- "${pipes[i]}" >"${operands[i]}"; } ||
            die "cannot keep ${pipes[i]} in ${TMPDIR:-/tmp}; make room there, or give a file"
    done
}

# Every report starts with these lines.
is_report() {
    [[ -f $1 && ! -L $1 && $(head -n 4 -- "$1" | tr -d '\0') == $'<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n<meta http-equiv=Content-Security-Policy '* ]]
}

# Succeeds if some log, or a folder on the way to it, is closed to others.
has_private_log() {
    local paths
    mapfile -td '' paths < <(realpath -zms -- "${operands[@]}" 2>/dev/null)
    LC_ALL=C grep -qE '^ +(d.{8}[-T]|-.{6}-..) ' < <(find -L "${paths[@]}" -exec namei -m {} + 2>/dev/null)
}

# The page has a name that no one chose, so it takes the place of nothing else, and shows others no more than the logs do.
choose_page() {
    local number=1
    page=forensics.html
    while [[ -e $page || -L $page ]] && ! { [ -O "$page" ] && is_report "$page"; }; do page=forensics-$((++number)).html; done
    has_private_log || [ "${prometheus:-}" ] || return 0
    umask 077
    [ ! -e "$page" ] || chmod go= "$page"
}

# diagnose SAMPLER REPORTER: runs the second function, with the verdicts of $models on the first's samples.
diagnose() {
    local others=''
    [ ${#models[@]} != 0 ] || { "$2" && return || exit; }
    [ ${#models[@]} = 2 ] || others=' and others'
    "$1" | tswin "${windowing[@]}" "${models[@]}" | tsfeat "${models[@]}" | rfpredict "${models[@]}" --explain 16 |
        tsassess "${rule_options[@]}" | "$2" --verdicts - --remark "Diagnosed with ${models[1]##*/}$others." || fail_as_pipeline "${PIPESTATUS[@]}"
}
